"""Read a plan's offers, and refuse a bad one by its row and column."""

import logging
import math
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from liftdb.inputs.sources import Data, Source, open_source
from liftdb.loader import Options
from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.terms.costs import read_number

log = logging.getLogger(__name__)
REQUIRED = ("Offer", "CategoryCode", "Cost")
COLUMNS = (*REQUIRED, "Value", "Discount", "MinCustomers", "MaxCustomers", "Increase", "Experiment", "Arm")
MONEY = ("Value", "Discount")  # People also think of these as shares of an order.
LARGEST_USUAL_INCREASE = 5
SMALLEST_USUAL_DISCOUNT = 0.05  # As a share of Value. One below this and below 1 may be meant as a share.


@dataclass(frozen=True)
class Terms:
    """One offer. Its `basis` says where its effect comes from: assumption, experiment or own model.

    An assumption's `increase` is only the first guess, which the offer's measured mailings correct.
    """

    offer: str
    category: str
    basis: str
    cost: float
    min_customers: int | None
    max_customers: int | None
    value: float | None = None
    discount: float = 0
    increase: float | None = None
    experiment: str | None = None
    arm: str | None = None
    is_amount: bool = False


@dataclass(frozen=True)
class _Row:
    source: str
    number: int
    cells: Mapping[str, str | None]

    def fault(self, column: str, problem: str) -> InputError:
        name = f" ({self.cells['Offer']!r})" if self.cells["Offer"] else ""
        return InputError(f"Row {self.number}{name} of {self.source}, column {column}: {problem}")

    def text(self, column: str) -> str:
        if not (text := self.cells[column]):
            raise self.fault(column, "it is blank.")
        return text

    def amount(self, column: str, least: float = 0) -> float:
        amount = read_number(text := self.text(column))
        if amount is None or not least <= amount < math.inf:
            raise self.fault(column, f"{text!r} must be a number, {least:g} or more.")
        return amount

    def limit(self, column: str) -> int | None:
        if self.cells[column] and not self.amount(column).is_integer():
            raise self.fault(column, f"{self.cells[column]!r} must be a whole number.")
        return int(self.amount(column)) if self.cells[column] else None


def read_offers(session: Session, data: Data, categories: Sequence[str], *, has_gains: bool) -> list[Terms]:
    """Return them by name, so that their order cannot matter. With `has_gains`, the query gives each one's gain."""
    source = open_source(session, data)
    columns = _find_columns(source)
    rows = _read_rows(session, source, columns)
    is_file = isinstance(data, str | os.PathLike) and not source.table and Path(data).is_file()
    if is_file and any(0 < (read_number(row.cells[name]) or 0) < 1 for row in rows for name in MONEY):
        money = [column for name in MONEY if (column := columns[name])]
        _refuse_percentages(_read_rows(session, open_source(session, data, options=Options(text=money)), columns))
    first_rows: dict[str, int] = {}
    offers = []
    for row in (row for row in rows if any(row.cells.values())):
        if (first := first_rows.setdefault(row.text("Offer").casefold(), row.number)) != row.number:
            raise row.fault("Offer", f"row {first} has this name too.")
        offers.append(_read_terms(session, row, categories, has_gains))
    if not offers:
        raise InputError(f"{source.name} has no offers.")
    return sorted(offers, key=lambda terms: terms.offer)


def _read_rows(session: Session, source: Source, columns: Mapping[str, str | None]) -> list[_Row]:
    cells = session.rows("campaigns/making/plan.offer_cells", rows=source.sql, columns=list(columns.values()))
    return [_Row(source.name, number, dict(zip(columns, each, strict=True))) for number, each in enumerate(cells, 1)]


def _refuse_percentages(as_written: Sequence[_Row]) -> None:
    """The loader reads 10% as 0.1, which here would be ten cents."""
    for row in as_written:
        for column in MONEY:
            if "%" in (text := row.cells[column] or ""):
                raise row.fault(column, f"{text!r} must be money, not a share. For 10% of an order of 50, write 5.")


def _find_columns(source: Source) -> dict[str, str | None]:
    """A misspelled limit would be no limit, so every column that is not read is named."""
    by_letters = {re.sub(r"[\W_]", "", column).casefold(): column for column in source.columns}
    found = [by_letters.get(name.casefold()) or (source.column(name) if name in REQUIRED else None) for name in COLUMNS]
    if unread := [column for column in source.columns if column not in found]:
        log.warning(
            "The column %s of %s is not read. The columns of an offers file are %s.",
            listing(unread),
            source.name,
            ", ".join(COLUMNS),
        )
    return dict(zip(COLUMNS, found, strict=True))


def _read_terms(session: Session, row: _Row, categories: Sequence[str], has_gains: bool) -> Terms:
    category = _scored_category(row, categories)
    fewest, most = row.limit("MinCustomers"), row.limit("MaxCustomers")
    if fewest is not None and most is not None and fewest > most:
        raise row.fault("MinCustomers", f"{fewest:,} is above MaxCustomers, {most:,}.")
    common: dict = {"offer": row.text("Offer"), "category": category, "cost": row.amount("Cost")}
    common |= {"min_customers": fewest, "max_customers": most}
    if has_gains:
        return Terms(basis="own model", **common)
    if row.cells["Increase"] and row.cells["Experiment"]:
        raise row.fault("Increase", "the offer takes its effect from its Experiment. Leave one of the two blank.")
    common |= {"value": row.amount("Value"), "discount": row.amount("Discount") if row.cells["Discount"] else 0}
    if 0 < common["discount"] < min(1, SMALLEST_USUAL_DISCOUNT * common["value"]):
        log.warning(
            "%r has a Discount of %g, which is read as money, not a share.", common["offer"], common["discount"]
        )
    if row.cells["Experiment"]:
        arm, is_amount = _tested_arm(session, row)
        if is_amount and common["discount"]:
            raise row.fault("Discount", "the experiment measured an amount, so it has no conversions to discount.")
        return Terms(basis="experiment", experiment=row.text("Experiment"), arm=arm, is_amount=is_amount, **common)
    increase = row.amount("Increase", least=-1) if row.cells["Increase"] else None
    if increase and increase > LARGEST_USUAL_INCREASE:
        log.warning("%r has an Increase of %g. For 20%% more purchases, write 0.2.", common["offer"], increase)
    return Terms(basis="assumption", increase=increase, **common)


def _scored_category(row: _Row, categories: Sequence[str]) -> str:
    """An accent may be saved as one character or as two."""
    if (given := row.text("CategoryCode")) in categories:
        return given
    for category in categories:
        if unicodedata.normalize("NFC", category) == unicodedata.normalize("NFC", given):
            return category
    raise row.fault("CategoryCode", f"{given!r} is not scored. Found: {listing(categories)}.")


def _tested_arm(session: Session, row: _Row) -> tuple[str, bool]:
    """Return the arm whose predictions are the offer's effect, and whether they are amounts."""
    name = row.text("Experiment")
    arms = {arm: about for arm, *about in session.rows("campaigns/making/plan.arms", experiment=name)}
    if not arms:
        raise row.fault("Experiment", f"there is no experiment {name!r}. UpliftVerdicts lists those that are fitted.")
    if (arm := row.cells["Arm"] or (next(iter(arms)) if len(arms) == 1 else None)) not in arms:
        raise row.fault("Arm", f"it must be one of {listing(arms)}.")
    is_amount, is_scored, doubt, caveat, is_unwanted = arms[arm]
    if is_unwanted:
        raise row.fault(
            "Experiment",
            f"{name!r} predicts a lapse or another loss, and a plan would seek more of it. "
            "Use `liftdb uplift policy` with a negative --value, or give the query a Gain column.",
        )
    if doubt:
        raise row.fault("Experiment", f"{name!r} is in doubt, so its effects cannot be planned on. {doubt}")
    if not is_scored:
        raise row.fault("Experiment", f"{name!r} has scored no customers by id. Run `liftdb uplift score` with --id.")
    if caveat:
        log.warning("The effect of %r comes from the experiment %s. %s", row.text("Offer"), name, caveat)
    return str(arm), is_amount
