"""Resolve a SOURCE: a table, a view, a file or a data frame."""

import itertools
import logging
import os
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liftdb import loader
from liftdb.loader import Data
from liftdb.sql import InputError, ident, listing, literal
from liftdb.store.session import Session, users_sql

log = logging.getLogger(__name__)
KEPT = "Read by liftdb for later runs, and replaced when it is given new data."  # Loading into the table removes this.


@dataclass(frozen=True)
class Source:
    """Rows that a query can read."""

    name: str  # For messages and the record. Never a full path.
    sql: str  # What goes after `from`.
    columns: dict[str, str]  # Each column's type.
    table: str | None  # The stored table or view, if that is where the rows are.

    def find(self, name: str | None) -> str | None:
        """Return a column's exact name, given in any letter case, if there is such a column."""
        return next((column for column in self.columns if name and column.casefold() == name.strip().casefold()), None)

    def column(self, name: str) -> str:
        if column := self.find(name):
            return column
        raise InputError(f"{self.name} has no column {name!r}. Its columns: {listing(self.columns, 40)}.")

    def note_id(self, session: Session, column: str) -> None:
        """Remember that a stored table's column holds customer ids, so that `forget` erases from it."""
        known = session.setting("id_columns") or []
        if self.table and [self.table, column] not in known:
            session.save_setting("id_columns", [*known, [self.table, column]])

    def require_ids(self, session: Session, column: str, *, allow_missing: bool = False) -> None:
        """Refuse a table that should have one row per customer and does not."""
        for id, times in session.rows("load/bad_id", rows=self.sql, id=column, allow_missing=allow_missing):
            problem = f"is missing in {times:,} of the rows" if id is None else f"is {id!r} in {times:,} rows"
            raise InputError(
                f"The id {column!r} {problem} of {self.name}. Give each customer one row and their own id."
            )

    def report_unseen(self, session: Session, features: Iterable[Any]) -> None:
        """Warn of text values that a model's features did not have in training."""
        for feature in features:
            if feature.levels and (unseen := dict(session.rows("load/unseen_levels", rows=self.sql, feature=feature))):
                log.warning(
                    "%r has values unseen in training, which count as missing: %s.", feature.name, listing(unseen)
                )

    def require_numbers(self, session: Session, columns: Iterable[str]) -> None:
        """Refuse features or amounts that a few stray cells turned from numbers into text. True text passes."""
        for column in map(self.column, columns):
            if self.columns[column] == "VARCHAR":
                for stray, count in session.rows("load/stray", rows=self.sql, column=column):
                    raise InputError(
                        f"Column {column!r} of {self.name} holds numbers, except for {count:,} of its cells, such as "
                        f"{stray!r}. Correct or empty those cells, or leave the column out."
                    )


def stored_source(session: Session, name: str) -> Source | None:
    """Return the table or view of that name, given in any letter case, if there is one."""
    for stored, _ in session.rows("store/names"):
        if stored.casefold() == name.casefold():
            with users_sql(f"{stored} cannot be read."):
                return Source(stored, ident(stored), session.columns(ident(stored)), stored)
    return None


def open_source(session: Session, data: Data, *, keep_as: str | None = None) -> Source:
    """Return the rows of a stored table or view, or read a file or a frame into a table.

    That table is temporary unless later runs need it, in which case `keep_as` names it. If the user has a table
    of that name, a number is added.
    """
    if isinstance(data, str | os.PathLike):
        if source := stored_source(session, str(data)):
            return source
        if not Path(data).suffix and not Path(data).expanduser().exists() and "*" not in str(data):
            tables = sorted(name for name, is_table in session.rows("store/names") if is_table)
            raise InputError(f"There is no table, view or file {str(data)!r}. Tables: {listing(tables)}.")
    table = _free_name(session, keep_as) if keep_as else f"source_{uuid.uuid4().hex}"
    loader.read(session.con, data, table, temporary=not keep_as)
    if keep_as:
        session.run("load/comment", table=table, comment=KEPT)
        log.info("Kept %s in the table %s.", loader.describe(data), table)
    return Source(loader.describe(data), ident(table), session.columns(ident(table)), keep_as and table)


def parquet_source(session: Session, data: Data, *, keep_as: str) -> Source:
    """Return a stored view of Parquet files, which stay where they are. `data` is a file, a folder or a glob."""
    if not isinstance(data, str | os.PathLike):
        raise InputError("--in-place takes Parquet files, not a data frame.")
    path = Path(data).expanduser().absolute()
    pattern = str(path / "**" / "*.parquet" if path.is_dir() else path)
    known = session.setting("in_place") or {}
    ours = [name for name in known if name.startswith(keep_as) and parquet_pattern(session, name)]
    name = ours[0] if ours else _free_name(session, f"{keep_as}_in_place")
    session.con.execute(f"create or replace view {ident(name)} as from read_parquet({literal(pattern)})")
    session.save_setting("in_place", known | {name: pattern})
    return Source(name, ident(name), session.columns(ident(name)), name)


def parquet_pattern(session: Session, name: str) -> str | None:
    """Return the files behind a view that `parquet_source` made, unless the user has since replaced it."""
    pattern = (session.setting("in_place") or {}).get(name)
    query = "from duckdb_views() where view_name = ? and contains(sql, ?)"
    return pattern if pattern and session.con.execute(query, [name, literal(pattern)]).fetchall() else None


def _free_name(session: Session, wanted: str) -> str:
    kept = {name for (name,) in session.rows("load/kept", comment=KEPT)}
    taken = {name.casefold() for name, _ in session.rows("store/names") if name not in kept}
    names = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name.casefold() not in taken)
