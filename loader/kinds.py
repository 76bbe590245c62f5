"""Decide how to read each column of text. sql/load/cells.sql says which cells each kind takes, and as what."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import duckdb

from liftdb.loader.options import Options, Reading
from liftdb.loader.rows import Rows
from liftdb.sql import InputError, listing, render

log = logging.getLogger(__name__)
DATE_NAME = re.compile(r"date|datum|fecha|day|time", re.IGNORECASE)
ID_NAME = re.compile(r"(id|no|nr|number|code|key|sku)\W*$", re.IGNORECASE)
CODE_NAME = re.compile(r"((^|[\W_])(?i:id|code|sku)|[a-z](Id|ID|Code))$")  # Surer than ID_NAME, which "paid" fits.
# The kinds for typed columns that are not stored as they come. Old drivers cannot open a file with the _NS types.
CONVERTED = {
    "FLOAT": "float",
    "DOUBLE": "float",
    "TIMESTAMP WITH TIME ZONE": "zoned",
    "TIMESTAMPTZ_NS": "zoned",
    "TIME_NS": "time",
}
NEARLY_ALL = 0.9  # If this share of a column's cells are numbers or dates, the others are strays.
WHOLE = ("INTEGER", "BIGINT")
ORDERS = ("dmy", "mdy", "ymd")
MARKS = {"point": ".", "comma": ","}


class Reader:
    """`kinds` starts as a guess from the first rows. Where a later cell does not fit, all the rows decide."""

    def __init__(
        self,
        con: duckdb.DuckDBPyConnection,
        rows: str,
        types: dict[str, str],
        parts: Sequence[Rows],
        name: str,
        options: Options,
    ) -> None:
        self.con, self.rows, self.types, self.parts, self.name, self.options = con, rows, types, parts, name, options
        self.is_typed = all(part.is_typed for part in parts)
        self.text = {column.casefold() for column in [*options.text, *options.earlier.text]}
        self.codes = {column.casefold() for column in options.codes}
        self.numbers = {column.casefold() for column in options.numbers}
        self.profiles: dict[str, dict[str, Any]] = {}
        self.kinds: dict[str, str] = {}

    def guess(self, sample: int | None) -> None:
        columns = [c for c, kind in self.types.items() if kind == "VARCHAR" or (kind in WHOLE and DATE_NAME.search(c))]
        self._profile(columns, sample)
        self._profile([column for column in columns if self._needs_every_row(column)], None)
        self._decide()

    def _needs_every_row(self, column: str) -> bool:
        """Return whether later cells could change the kind, though each of them fits it."""
        kind, *others = self._candidates(column)
        return bool(others) or kind in MARKS or (kind == "number" and bool(self.profiles[column]["long"]))

    def revise(self) -> None:
        guessed = {column: kind for column, kind in self.kinds.items() if column in self.profiles}
        (misfits,) = self.con.execute(render("load/misfits", rows=self.rows, columns=guessed)).fetchall()
        self._profile([column for column, cell in zip(guessed, misfits, strict=True) if cell is not None], None)
        self._decide()

    def _profile(self, columns: list[str], limit: int | None) -> None:
        if columns:
            found = self.con.execute(render("load/profile", rows=self.rows, columns=columns, limit=limit))
            names = [name for name, *_ in found.description]
            profiles = [dict(zip(names, row, strict=True)) for row in found.fetchall()]
            self.profiles |= {column: {"cells": 0} for column in columns}
            self.profiles |= {columns[row["position"]]: row for row in profiles}

    def _candidates(self, column: str) -> list[str]:
        """Return the kinds that fit every cell. More than one means that they give different values."""
        profile, key = self.profiles[column], column.casefold()
        if key in self.text:
            return ["verbatim"]
        if not profile["cells"]:
            return ["empty"]
        if self.options.lists_ids:
            return ["text"]
        fits = [kind for kind, count in profile["fits"].items() if count == profile["cells"]]
        if key in self.codes:
            return ["code" if "code" in fits else "text"]
        if profile["shortened"] and CODE_NAME.search(column):  # As numbers, they would pass for whole ids.
            return ["text"]
        if self._has_phone_form(column) or self._loss(column):
            return ["text"]
        if self.is_typed:  # A frame or a Parquet file could have held numbers, but dates often come as text.
            fits = [kind for kind in fits if kind in ("date", "timestamp", *ORDERS) or kind == "compact"]
        may_be_number = self.is_typed or ID_NAME.search(column)
        if "compact" in fits and (DATE_NAME.search(column) or not may_be_number):
            return ["compact"]
        for kind in ("integer", "code", "boolean", "date", "timestamp"):
            if kind in fits:
                return [kind]
        if orders := [order for order in ORDERS if order in fits]:
            if self.options.date_order in orders:
                return [self.options.date_order]
            if len(orders) > 1 and not profile["ymd_is_closer"]:  # 08-11-16 is seldom a day in 2008.
                orders = [order for order in orders if order != "ymd"]
            return orders if profile["order_matters"] else orders[:1]
        if marks := [mark for mark in MARKS if mark in fits]:
            if asked := [mark for mark in marks if MARKS[mark] == self.options.decimal]:
                return asked
            if "number" in fits and (len(marks) == 1 or not profile["mark_matters"]):
                return ["number"]
            return marks if profile["mark_matters"] else marks[:1]
        return ["text"]

    def _loss(self, column: str) -> str | None:
        """Return what the cells would lose as numbers, if they look like numbers."""
        profile = self.profiles[column]
        if profile["joined_id"]:
            return f"a number would change the digits of {profile['joined_id']!r}"
        if max(profile["fits"][mark] for mark in MARKS) < profile["cells"]:
            return None
        if profile["would_merge"]:
            return f"numbers could not tell apart values as long as {profile['long']!r}"
        if len(profile["units"] or ()) > 1:
            return f"its amounts are in several currencies or units: {listing(profile['units'])}"
        return None

    def _decide(self) -> None:
        candidates = {column: self._candidates(column) for column in self.profiles}
        telling = self._conventions(candidates)
        for column, stored in self.types.items():
            kinds, profile = candidates.get(column, ["text"]), self.profiles.get(column, {})
            kind = kinds[0] if len(kinds) == 1 else self._settle(column, kinds, telling)
            if kind in MARKS and profile["whole"][kind]:
                kind += "_whole"
            elif kind in ("number", *MARKS) and CODE_NAME.search(column) and self.kinds.get(column) != kind:
                log.warning(
                    "Column %r of %s is read as numbers, so 1.10 and 1.1 become the same value. If it holds codes, "
                    "load it with --text.",
                    column, self.name
                )  # fmt: skip
            elif kind in ORDERS and profile["has_time"]:
                kind += "_time"
            elif kind in ("text", "empty") and stored != "VARCHAR":
                kind = CONVERTED.get(stored, "stored")
            elif kind == "text" and self.is_typed:
                kind = "trimmed"
            elif kind == "text" and self.kinds.get(column) != kind and not self._is_meant_as_text(column):
                self._warn_of_strays(column)
            self.kinds[column] = "verbatim" if column.casefold() in self.text else kind

    def reading(self) -> Reading:
        """Return how the rows were read. An option overrules the earlier files, and those overrule these."""
        marks, orders, units = set(), set(), {}
        for column, profile in self.profiles.items():
            kind = self.kinds[column].partition("_")[0]
            if kind in ("number", *MARKS) and profile["mark_matters"]:
                marks.add(MARKS.get(kind, "."))
            if kind in ORDERS and profile["order_matters"]:
                orders.add(kind)
            if profile.get("units") and max(profile["fits"][mark] for mark in MARKS) == profile["cells"]:
                units[column.casefold()] = profile["units"]
        options, earlier = self.options, self.options.earlier
        return Reading(
            decimal=options.decimal or earlier.decimal or (marks.pop() if len(marks) == 1 else None),
            date_order=options.date_order or earlier.date_order or (orders.pop() if len(orders) == 1 else None),
            text=sorted(self.text),
            units=units,
        )

    def _is_meant_as_text(self, column: str) -> bool:
        return self.options.lists_ids or column.casefold() in self.codes or self._has_phone_form(column)

    def _has_phone_form(self, column: str) -> bool:
        """Return whether the cells are digits whose leading + is part of an id, as in a phone number, and no sign."""
        profile = self.profiles[column]
        is_always_there = profile["with_plus"] == profile["cells"] and column.casefold() not in self.numbers
        return bool(profile["is_digits"] and (profile["has_long_plus"] or is_always_there))

    def _conventions(self, candidates: dict[str, list[str]]) -> set[str]:
        """Return the date orders and decimal marks that some column of the file is sure to follow."""
        found = set()
        for column, (kind, *others) in candidates.items():
            evidence = "order_matters" if kind in ORDERS else "mark_matters"
            if not others and self.profiles[column].get(evidence):
                found.add("point" if kind == "number" else kind)
        return found

    def _settle(self, column: str, kinds: list[str], telling: set[str]) -> str:
        """Choose by the file's other columns, or by the table's earlier files, or ask."""
        profile, shown = self.profiles[column], [kind for kind in kinds if kind in telling]
        if len(shown) == 1:
            return shown[0]
        earlier = self.options.earlier
        if remembered := [
            kind for kind in kinds if kind == earlier.date_order or MARKS.get(kind, "") == earlier.decimal
        ]:
            return remembered[0]
        if kinds[0] in ORDERS:
            question = f"the order of day, month and year in {profile['order_matters']!r}"
            answers = " or ".join(f"--date-order {kind}" for kind in kinds)
        elif "," not in profile["mark_matters"] and all(part.decimal == "." for part in self.parts):
            return "point"
        else:
            question = f"whether the mark in {profile['mark_matters']!r} is for decimals or for thousands"
            answers = "--decimal . or --decimal ,"
        raise InputError(
            f"Nothing in column {column!r} of {self.name} tells {question}. Use `liftdb load` with {answers} first, "
            "or with --text to keep the column as written."
        )

    def _warn_of_strays(self, column: str) -> None:
        profile = self.profiles[column]
        if profile["shortened"] and CODE_NAME.search(column):
            log.warning(
                "Column %r of %s has values such as %r, which a spreadsheet rounded. They cannot serve as ids.",
                column, self.name, profile["shortened"]
            )  # fmt: skip
            return
        if loss := self._loss(column):
            log.warning("Column %r of %s is text, because %s.", column, self.name, loss)
            return
        kind = max(("point", "comma", *ORDERS), key=profile["fits"].get)
        if profile["fits"][kind] >= NEARLY_ALL * profile["cells"] and not profile["has_zeros"]:
            what = "a date" if kind in ORDERS else "a number"
            log.warning(
                "Column %r of %s is text, because %r is not %s.", column, self.name, profile["strays"][kind], what
            )
