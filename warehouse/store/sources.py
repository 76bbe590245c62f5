"""Resolve a SOURCE: a table, a view, a file or a data frame."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from liftdb.sql import InputError, ident, listing, literal
from liftdb.store.session import Session

Data = str | os.PathLike[str] | pd.DataFrame | pa.Table


@dataclass(frozen=True)
class Source:
    """Rows that a query can read."""

    name: str  # For messages and the record. Never a full path.
    sql: str  # What goes after `from`.
    columns: dict[str, str]  # Each column's type.
    table: str | None  # The stored table or view, if that is where the rows are.

    def column(self, name: str) -> str:
        """Return a column's exact name, given in any letter case."""
        for column in self.columns:
            if column.casefold() == name.strip().casefold():
                return column
        raise InputError(f"{self.name} has no column {name!r}. Its columns: {listing(self.columns, 40)}.")

    def require_numbers(self, session: Session, columns: Iterable[str]) -> None:
        """Refuse features or amounts that a few stray cells turned from numbers into text. True text passes."""
        for column in map(self.column, columns):
            if self.columns[column] == "VARCHAR":
                for stray, count in session.rows("load/stray", rows=self.sql, column=column):
                    raise InputError(
                        f"Column {column!r} of {self.name} holds numbers, except for {count:,} of its cells, such as "
                        f"{stray!r}. Correct or empty those cells, or leave the column out."
                    )


def open_source(session: Session, data: Data, *, keep_as: str | None = None) -> Source:
    """Return the rows of a stored table or view, or read a file or a frame into a table.

    That table is temporary unless later runs need it, in which case `keep_as` names it.
    """
    if isinstance(data, str) and data.casefold() in {name.casefold() for name, _ in session.rows("store/names")}:
        return Source(data, ident(data), session.columns(ident(data)), data)
    table = keep_as or f"source_{id(data)}"
    if isinstance(data, str | os.PathLike):
        rows = literal(data)
    else:
        session.con.register(rows := "frame", data)
    session.con.execute(f"create or replace {'' if keep_as else 'temp'} table {ident(table)} as from {rows}")
    return Source(table, ident(table), session.columns(ident(table)), keep_as)
