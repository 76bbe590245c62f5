"""Resolve a SOURCE: a table or a view in any schema, a file or a data frame."""

import itertools
import logging
import os
import re
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from liftdb import loader
from liftdb.inputs import in_place, readings
from liftdb.loader import Data
from liftdb.sql import InputError, ident, listing, literal
from liftdb.sql.secrets import is_url
from liftdb.store.names import quoted, split_name
from liftdb.store.session import Session, users_sql

log = logging.getLogger(__name__)
KEPT = "Read by liftdb for later runs, and replaced when it is given new data."  # Loading into the table removes this.
NUMBER = re.compile(r"U?(BIG|HUGE)INT|FLOAT|DOUBLE|DECIMAL.*")  # The types that can hold a long id.
DATABASES = ("memory", "system", "temp", "warehouse")  # A session has these, and a schema may be named like one.
ROUNDINGS = {
    "spreadsheet": "a spreadsheet rounded them. Export them again without opening the file in one, or as text",
    "float": "they are floats too big to be exact. Read them from their origin as text or integers",
}


class Stored(NamedTuple):
    """A table or a view in the file."""

    schema: str
    name: str
    is_table: bool
    comment: str | None

    @property
    def sql(self) -> str:
        if self.schema == "main":
            return ident(self.name)
        is_ambiguous = self.schema.casefold() in DATABASES
        return ("warehouse." if is_ambiguous else "") + quoted(self.schema, self.name)

    @property
    def full_name(self) -> str:
        """The name that finds it again."""
        if self.schema == "main":
            return self.name
        plain = f"{self.schema}.{self.name}"
        return plain if split_name(plain) == (self.schema, self.name) else quoted(self.schema, self.name)


@dataclass(frozen=True)
class Source:
    """Rows that a query can read."""

    name: str  # For messages and the record. Never a full path.
    sql: str  # What goes after `from`.
    columns: dict[str, str]  # Each column's type.
    table: str | None  # The name by which `stored_source` finds the rows again, if they are in a table or view.

    def stored(self, session: Session) -> Stored | None:
        """Return the table or view that holds the rows, with its schema and its name apart."""
        return find_stored(session, self.table) if self.table else None

    def find(self, name: str | None) -> str | None:
        """Return a column's exact name, given in any letter case, if there is such a column."""
        return next((column for column in self.columns if name and column.casefold() == name.strip().casefold()), None)

    def column(self, name: str) -> str:
        if column := self.find(name):
            return column
        raise InputError(f"{self.name} has no column {name!r}. Its columns: {listing(self.columns, 40)}.")

    def note_id(self, session: Session, column: str) -> None:
        """Remember that a stored table's column holds customer ids, so that `forget` erases from it."""
        self.require_exact_ids(session, column)
        known = session.setting("id_columns") or []
        if self.table and [self.table, column] not in known:
            session.save_setting("id_columns", [*known, [self.table, column]])

    def require_ids(self, session: Session, column: str, *, allow_missing: bool = False) -> None:
        """Refuse a table that should have one row per customer and does not."""
        self.require_exact_ids(session, column)
        for id, times in session.rows("load/bad_id", rows=self.sql, id=column, allow_missing=allow_missing):
            problem = f"is missing in {times:,} of the rows" if id is None else f"is {id!r} in {times:,} rows"
            raise InputError(
                f"The id {column!r} {problem} of {self.name}. Each customer needs one row, with an id of their own."
            )

    def require_exact_ids(self, session: Session, column: str) -> None:
        """Refuse ids that have lost their last digits, which would make several customers one."""
        kind = self.columns[self.column(column)]
        if kind == "VARCHAR" or kind.startswith("ENUM") or NUMBER.fullmatch(kind):
            for id, cause in session.rows("load/rounded_id", rows=self.sql, id=self.column(column), type=kind):
                raise InputError(
                    f"The ids in {column!r} of {self.name}, such as {id}, have lost their last digits: "
                    f"{ROUNDINGS[cause]}. If they are right as they are, store them as text, with every digit."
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


def stored_relations(session: Session) -> list[Stored]:
    return [Stored(*row) for row in session.rows("load/relations")]


def find_schema(session: Session, name: str | None) -> str | None:
    """Return a schema's exact name, given in any letter case, if the file has it and it is not liftdb's own."""
    query = "select schema_name from duckdb_schemas() where database_name = current_database()"
    schemas = [schema for (schema,) in session.con.execute(query).fetchall() if not schema.startswith("_liftdb")]
    return next((schema for schema in schemas if name and schema.casefold() == name.casefold()), None)


def find_stored(session: Session, name: str) -> Stored | None:
    """Return the table or view of that name, in any letter case. A dot may be part of a name in `main`."""
    known = {(stored.schema.casefold(), stored.name.casefold()): stored for stored in stored_relations(session)}
    schema, table = split_name(name.casefold())
    return known.get(("main", name.casefold())) or known.get((schema or "main", table))


def stored_source(session: Session, name: str) -> Source | None:
    """Return the rows of the table or view of that name, if there is one."""
    if not (stored := find_stored(session, name)):
        return None
    if not stored.is_table and (pattern := parquet_pattern(session, stored.full_name)):
        in_place.require_finished(pattern)
    with users_sql(f"{stored.full_name} cannot be read."):
        return Source(stored.full_name, stored.sql, session.columns(stored.sql), stored.full_name)


def open_source(
    session: Session, data: Data, *, keep_as: str | None = None, options: loader.Options | None = None
) -> Source:
    """Return the rows of a stored table or view, or read a file or a frame into a table.

    That table is temporary unless later runs need it, in which case `keep_as` names it. If the user has a table
    of that name, a number is added.
    """
    if isinstance(data, str | os.PathLike):
        if source := stored_source(session, str(data)):
            return source
        if _is_meant_as_a_table(session, str(data)):
            tables = [stored.full_name for stored in stored_relations(session) if stored.is_table]
            raise InputError(f"There is no table, view or file {str(data)!r}. Tables: {listing(tables)}.")
    table = _free_name(session, keep_as) if keep_as else f"source_{uuid.uuid4().hex}"
    loaded = loader.read(session.con, data, table, options or loader.Options(), temporary=not keep_as)
    if keep_as:
        readings.remember(session, table, loaded.reading)
        session.con.execute(f"comment on table {ident(table)} is {literal(KEPT)}")
        log.info("Kept %s in the table %s.", loader.describe(data), table)
    return Source(loader.describe(data), ident(table), session.columns(ident(table)), keep_as and table)


def parquet_source(session: Session, data: Data, *, keep_as: str) -> Source:
    """Return a stored view of Parquet files, which stay where they are. `data` is a file, a folder or a glob."""
    if not isinstance(data, str | os.PathLike):
        raise InputError("--in-place takes Parquet files, not a data frame.")
    pattern = in_place.pattern_for(Path(data).expanduser().absolute())
    in_place.require_finished(pattern)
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


def _is_meant_as_a_table(session: Session, name: str) -> bool:
    if Path(name).expanduser().exists() or "*" in name or is_url(name):
        return False
    schema, _ = split_name(name)
    return not Path(name).suffix or find_schema(session, schema) is not None


def _free_name(session: Session, wanted: str) -> str:
    users = [stored for stored in stored_relations(session) if stored.schema == "main" and stored.comment != KEPT]
    taken = {stored.name.casefold() for stored in users}
    names = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name.casefold() not in taken)
