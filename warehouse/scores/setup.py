"""What to score and how: the settings that `scores setup` stores, and their checks."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.store.sources import Source, stored_source

log = logging.getLogger(__name__)
CHOICES = {
    "audience": ("all", "new", "lapsed"),
    "ranker": ("pooled", "per-category"),
    "calibration": ("sigmoid", "isotonic"),
}
NUMBERS = ("INT", "FLOAT", "DOUBLE", "DECIMAL", "BOOLEAN")


@dataclass(frozen=True)
class Setup:
    """Stored as JSON, so a new field needs a default and a new format. Columns are held by their exact names."""

    kind: str  # transactions, features or scores.
    source: str | None = None
    customer: str = "CustomerId"
    date: str = "Month"
    category: str | None = None
    outcome: str = "Outcome"
    amount: str | None = None
    market: str | None = None
    market_in_customers: bool = False
    customers: str | None = None
    customers_id: str | None = None
    feature_columns: dict[str, bool] = field(default_factory=dict)  # Whether each is text.
    only: Sequence[str] = ()
    audience: str = "all"
    lapsed_days: int = 90
    ranker: str = "pooled"
    calibration: str = "sigmoid"
    min_customers: int = 100
    min_conversions: int = 25
    seed: int = 0

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            if getattr(self, option) not in choices:
                raise InputError(f"--{option} must be one of {listing(choices)}, not {getattr(self, option)!r}.")
        if self.min_customers < 1 or self.min_conversions < 0 or self.lapsed_days < 1:
            raise InputError("--min-customers and --lapsed-days must be at least 1, and --min-conversions at least 0.")
        if self.kind != "transactions" and (self.audience != "all" or self.amount):
            raise InputError("--audience and --amount need --transactions. Filter your own table in a view instead.")

    @property
    def templates(self) -> str:
        return "scores/transactions" if self.kind == "transactions" else "scores/monthly"

    def fits(self, recipe: str) -> bool:
        """Return whether a model trained under the stored settings `recipe` still serves."""
        other = Setup(**json.loads(recipe))
        spline = {"min_customers": self.min_customers, "min_conversions": self.min_conversions}
        same = replace(other, source=self.source, customers=self.customers, **spline)  # type: ignore[arg-type]
        return json.dumps(asdict(same)) == json.dumps(asdict(self))


def stored_setup(session: Session) -> Setup:
    if not (stored := session.setting("scores")):
        raise InputError("Lift scores are not set up in this warehouse. Run `liftdb scores setup` first.")
    return Setup(**stored)


def resolve(session: Session, asked: Setup, rows: Source, customers: Source | None, features: Sequence[str]) -> Setup:
    """Return the settings with every column found and checked."""
    monthly = asked.kind != "transactions"
    category = rows.column(asked.category) if asked.category else rows.find("CategoryCode") if monthly else None
    market = asked.market or (rows.find("Market") if monthly else None)
    in_customers = bool(market and customers and not rows.find(market))
    setup = replace(
        asked,
        source=rows.table,
        customer=rows.column(asked.customer),
        date=rows.column(asked.date),
        category=category,
        outcome=rows.column(asked.outcome) if monthly else asked.outcome,
        amount=asked.amount and rows.column(asked.amount),
        market=market and (customers if customers and in_customers else rows).column(market),
        market_in_customers=in_customers,
        customers=customers.table if customers else None,
        customers_id=(customers.find("CustomerId") or customers.column(asked.customer)) if customers else None,
    )
    rows.note_id(session, setup.customer)
    if customers:
        customers.note_id(session, str(setup.customers_id))
    if setup.kind == "features":
        keys = {setup.customer, setup.date, setup.category, setup.outcome, setup.market}
        if setup.outcome in map(rows.column, features):
            raise InputError(f"{setup.outcome!r} is the outcome, so it cannot be a feature.")
        keys |= {
            rows.find("Market") if setup.market else None,
            rows.find("CategoryCode"),
        }  # The keys' names as features.
        names = [name for name in map(rows.column, features or rows.columns) if name not in keys]
        return replace(setup, feature_columns=feature_columns(session, rows, names))
    if not features:
        return setup
    if not customers:
        raise InputError("--feature names a column of the customer table. Give that table with --customers.")
    log.warning(
        "%s will be read as they are today, also for past months. If they change with what customers buy, as a "
        "loyalty tier does, training and backtests will look better than the truth.",
        listing(features),
    )
    return replace(setup, feature_columns=feature_columns(session, customers, list(map(customers.column, features))))


def feature_columns(session: Session, rows: Source, names: Sequence[str]) -> dict[str, bool]:
    """Return the columns that a model can read, and whether each is text."""
    rows.require_numbers(session, names)
    is_text = {name: rows.columns[name].startswith(("VARCHAR", "ENUM")) for name in names}
    usable = {name: text for name, text in is_text.items() if text or _is_number(rows.columns[name])}
    if unusable := [name for name in names if name not in usable]:
        log.warning("Left out %s: a feature must be a number or text.", listing(unusable))
    if not usable:
        raise InputError(f"{rows.name} has no column left to use as a feature.")
    return usable


def save_setup(session: Session, setup: Setup) -> None:
    """Store the settings, unless the months already published could no longer be checked under them."""
    if session.value("store/current_version") is not None:
        old = stored_setup(session)
        if (old.kind, (old.category or "").casefold()) != (setup.kind, (setup.category or "").casefold()):
            raise InputError(
                f"The published months were made from {old.kind}, by {old.category or 'no category'}, and cannot be "
                "checked against anything else. Use another warehouse, or remove them with `liftdb scores drop`."
            )
    session.save_setting("scores", asdict(setup))


def open_inputs(session: Session, setup: Setup, rows: Source | None = None) -> None:
    """Check the user's tables as they are now, and give the templates their names for them."""
    rows = rows or named_source(session, str(setup.source))
    for column in filter(None, [setup.customer, setup.date, setup.category]):
        rows.column(column)
    if setup.kind == "features":
        rows.require_numbers(session, [name for name, is_text in setup.feature_columns.items() if not is_text])
        for column in setup.feature_columns:
            rows.column(column)
    if setup.kind == "transactions" and not rows.columns[rows.column(setup.date)].startswith(("DATE", "TIMESTAMP")):
        raise InputError(
            f"Column {setup.date!r} of {rows.name} holds {rows.columns[rows.column(setup.date)]}, not dates. "
            "Correct the cells that are not dates and load it again, or convert it in a view."
        )
    for column in map(rows.column, filter(None, [setup.amount, "RawScore" if setup.kind == "scores" else None])):
        rows.require_numbers(session, [column])
        if not _is_number(rows.columns[column]):
            raise InputError(f"Column {column!r} of {rows.name} holds {rows.columns[column]}, not numbers.")
    session.con.execute(f"create or replace temp view _liftdb_rows as from {rows.sql}")
    if setup.customers:
        session.con.execute(
            f"create or replace temp view _liftdb_customers as from {named_source(session, setup.customers).sql}"
        )
    session.run(f"{setup.templates}/input", setup=setup)
    if setup.kind != "transactions" and (fault := session.value("scores/monthly/faults", setup=setup)):
        raise InputError(f"{rows.name}: {fault}")


def named_source(session: Session, table: str) -> Source:
    if source := stored_source(session, table):
        return source
    raise InputError(f"The table {table!r} is gone. Load it again, or rerun `liftdb scores setup`.")


def _is_number(kind: str) -> bool:
    return (
        any(word in kind for word in NUMBERS) and not kind.startswith(("INTERVAL", "STRUCT", "MAP")) and "[" not in kind
    )
