"""Erase customers from the warehouse, from the file's bytes, and from the Parquet that Spark wrote for it."""

import glob
import logging
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from liftdb.campaigns.control.group import note_erasure
from liftdb.campaigns.ids import lookalikes, read_ids
from liftdb.dialect.statements import tables_behind
from liftdb.inputs.sources import Data, find_stored, stored_source
from liftdb.scores.parquet import every_run
from liftdb.sql import ident, listing, render
from liftdb.store.relations import Relation
from liftdb.store.schema import public_objects
from liftdb.store.session import Session

log = logging.getLogger(__name__)


class Column(NamedTuple):
    schema: str
    table: str
    name: str

    @property
    def rows(self) -> str:
        return f"warehouse.{ident(self.schema)}.{ident(self.table)}"

    @property
    def place(self) -> tuple[str, str]:
        return self.table if self.schema == "main" else f"{self.schema}.{self.table}", self.name


def forget(session: Session, customers: Data) -> pd.DataFrame:
    ids = read_ids(session, [customers])
    stored = {Column(*column): kind for *column, kind in session.rows("campaigns/forget.columns")}
    given = _given_id_columns(session)
    ours = [column for column in stored if column.schema.startswith("_liftdb")]
    views = [column for column in given if column not in stored]

    session.run("campaigns/forget.count_erased_members", ids=ids)
    note_erasure(session, ids)
    erased = {column: _count(session, ids, column, erase=True) for column in stored if column in [*ours, *given]}
    for view in views:
        erased |= _erase_behind(session, ids, view, list(stored))
    session.run("campaigns/forget.erase_texts", ids=ids)
    found = [(*column.place, rows, "erased") for column, rows in erased.items()]
    found += [
        (pattern, "customer_id", _erase_in_parquet(session, ids, pattern), "erased") for pattern in every_run(session)
    ]

    others = [column for column, kind in stored.items() if column not in erased and _could_be_id(column.name, kind)]
    left = [(*column.place, _count(session, ids, column)) for column in [*others, *views]]
    for schema, view in session.rows("campaigns/forget.mentions", ids=ids, ours=list(public_objects())):
        left.append((*Column(schema, view, "its definition").place, 1))
    if names := [f"{table}: {column}" for table, column, rows in left if rows]:
        log.warning("The same values are in %s. If they are ids, remove them and forget again.", listing(names, 99))
    found += [(*place, "not reached") for place in left]
    found += _lookalikes(session, ids, [*ours, *given])

    found = [(table, column, rows, result) for table, column, rows, result in found if rows]
    if not found:
        log.warning("None of these customers is in the warehouse. Check the ids' spelling and leading zeros.")
    if in_place := (session.setting("in_place") or {}).values():
        log.warning("Not reached: your own Parquet files %s.", listing(in_place, 99))
    log.warning(
        "Not reached: exported files, backups, the files you load from (loading them again brings the customers "
        "back), and dashboards until they reconnect."
    )
    return pd.DataFrame(found, columns=["Table", "Column", "Rows", "Result"])


def _given_id_columns(session: Session) -> list[Column]:
    """Return the columns of the user's tables and views that liftdb was given as a customer id."""
    columns = []
    for name, column in session.setting("id_columns") or []:
        if (stored := find_stored(session, name)) and (source := stored_source(session, name)) and source.find(column):
            columns.append(Column(stored.schema, stored.name, source.column(column)))
    return columns


def _count(session: Session, ids: Relation, column: Column, *, erase: bool = False, others: bool = False) -> int:
    return session.value(
        "campaigns/forget.matches", rows=column.rows, column=column.name, ids=ids, erase=erase, others=others
    )


def _erase_behind(session: Session, ids: Relation, view: Column, stored: list[Column]) -> dict[Column, int]:
    """Erase from the column behind a view's id. A view may rename it, so its name proves nothing.

    The right column is one whose erasure takes all of these customers out of the view, and nobody else.
    """
    if not _count(session, ids, view):
        return {}
    behind = tables_behind(session, f"from {view.rows}")
    everyone_else = _count(session, ids, view, others=True)
    candidates = [
        column for column in stored if (column.schema, column.table) in behind and _count(session, ids, column)
    ]
    for candidate in sorted(candidates, key=lambda column: column.name != view.name):
        session.con.execute("begin")
        rows = _count(session, ids, candidate, erase=True)
        is_right = not _count(session, ids, view) and _count(session, ids, view, others=True) == everyone_else
        session.con.execute("commit" if is_right else "rollback")
        if is_right:
            return {candidate: rows}
    return {}


def _erase_in_parquet(session: Session, ids: Relation, pattern: str) -> int:
    """Rewrite each file that holds one of the customers. It keeps its name, so the views still find it."""
    files = [Path(name) for name in glob.glob(pattern)]  # noqa: PTH207  (The pattern is a whole path.)
    if not files:
        log.warning("Spark's files %s are no longer there. If they were moved, they were not reached.", pattern)
    erased = 0
    for file in files:
        rows = render("scores/backends/spark.read", files=glob.escape(file.as_posix()))
        if found := session.value("campaigns/forget.matches", rows=rows, column="customer_id", ids=ids):
            draft = file.with_name(f"_{file.stem}.draft")
            session.run("campaigns/forget.copy_without", file=glob.escape(file.as_posix()), target=draft, ids=ids)
            draft.chmod(file.stat().st_mode)
            draft.replace(file)
            file.with_name(f".{file.name}.crc").unlink(missing_ok=True)  # Hadoop's checksum of the old bytes.
            erased += found
    return erased


def _lookalikes(session: Session, ids: Relation, columns: list[Column]) -> list[tuple[str, str, int, str]]:
    """Name the ids that stay although they may be the same people, and return where they are."""
    found, spellings = [], set[str]()
    for column in columns:
        stored = session.view("campaigns/forget.ids_in", rows=column.rows, column=column.name)
        if near := [pair.other for pair in lookalikes(session, ids, stored)]:
            rows = session.value("campaigns/forget.rows_with", ids=stored, texts=near)
            found.append((*column.place, rows, "near spelling, kept"))
            spellings.update(near)
    if spellings:
        named = listing(sorted(spellings), 99)
        log.warning("Kept %s, spelled nearly as an id to forget. If they are the same people, forget them too.", named)
    return found


def _could_be_id(column: str, kind: str) -> bool:
    return kind == "VARCHAR" or any(word in column.casefold() for word in ("id", "customer", "key"))
