"""Decide which of a user's columns a model may read."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

from liftdb.inputs.sources import Source
from liftdb.sql import InputError, listing
from liftdb.store.session import Session

log = logging.getLogger(__name__)
NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|BOOLEAN|DECIMAL\([\d, ]+\)")
TEXT = re.compile(r"VARCHAR|UUID|ENUM\(.*\)", re.DOTALL)
ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|key|index|row)|unnamed.*|column_?\d+|\W*)|.*[a-z](Id|ID|Key)")
MOST_LEVELS = 200  # A rarer level counts as missing.
FEW_VALUES = 20  # A column with no more than this many is no id, however short the table.
REPEATS_EXPECTED = 10  # Whole numbers are serial if none repeats where chance would repeat this many.


def is_number(kind: str) -> bool:
    return bool(NUMBER.fullmatch(kind))


def is_text(kind: str) -> bool:
    return bool(TEXT.fullmatch(kind))


def require_number_column(session: Session, rows: Source, name: str) -> None:
    rows.require_numbers(session, [name])
    if not is_number(kind := rows.columns[rows.column(name)]):
        raise InputError(f"Column {rows.column(name)!r} of {rows.name} holds {kind}, not numbers.")


def readable_columns(session: Session, rows: Source, names: Sequence[str]) -> dict[str, bool]:
    """Return the columns whose type a model can read, and whether each is text."""
    rows.require_numbers(session, names)
    kinds = {name: rows.columns[name] for name in names}
    readable = {name: is_text(kind) for name, kind in kinds.items() if is_text(kind) or is_number(kind)}
    if others := [name for name in names if name not in readable]:
        log.warning("Left out %s: a feature must be a number or text.", listing(others))
    if not readable:
        raise InputError(f"{rows.name} has no column left to use as a feature.")
    return readable


@dataclass(frozen=True)
class Profile:
    """What one column of numbers or text holds."""

    name: str
    known: int  # Rows with a value.
    distinct: int
    has_missing: bool
    span: float | None  # For whole numbers: how many there are from the lowest to the highest.
    levels: list[str] | None  # For text: the commonest values first.

    @classmethod
    def of(cls, session: Session, rows: object, name: str, kind: str) -> "Profile":
        """`rows` is a relation, or whatever else can follow `from`."""
        [found] = session.rows("store/profile", rows=rows, column=name, is_text=is_text(kind), most_levels=MOST_LEVELS)
        return cls(name, *found)

    @property
    def is_identifier(self) -> bool:
        seldom_repeats = self.distinct > max(self.known / 2, FEW_VALUES)
        if self.levels is not None:
            return seldom_repeats
        if not self.span:
            return False
        is_serial = self.distinct == self.known and self.known**2 / (2 * self.span) > REPEATS_EXPECTED
        return is_serial or (seldom_repeats and bool(ID_NAME.fullmatch(self.name)))

    @property
    def fault(self) -> str | None:
        """Why the column says nothing about other rows, if that is so."""
        if self.distinct + self.has_missing < 2:
            return "it never varies"
        if self.is_identifier:
            return "it is a row number or an id" if self.levels is None else "it is an id or free text"
        return None
