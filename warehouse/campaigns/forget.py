"""Erase customers from the warehouse and from the file's bytes."""

import logging

import pandas as pd

from liftdb.campaigns.ids import read_ids
from liftdb.sql import ident, listing
from liftdb.store.relations import Relation
from liftdb.store.schema import public_objects
from liftdb.store.session import Session
from liftdb.store.sources import Data, stored_source

log = logging.getLogger(__name__)
Column = tuple[str, str, str]  # Schema, table, column.


def forget(session: Session, customers: Data) -> pd.DataFrame:
    ids = read_ids(session, [customers])
    stored = {(schema, table, column): kind for schema, table, column, kind in session.rows("campaigns/forget.columns")}
    given = [
        ("main", source.name, source.column(column))
        for name, column in session.setting("id_columns") or []
        if (source := stored_source(session, name)) and source.find(column)
    ]
    erased = {key: _count(session, ids, key, erase=True) for key in stored if key[0] == "_liftdb" or key in given}
    views = [key for key in given if key not in stored]
    for view in views:
        erased |= _erase_behind(session, ids, view, list(stored))
    session.run("campaigns/forget.erase_texts", ids=ids)
    others = [key for key, kind in stored.items() if key not in erased and _could_be_id(key[2], kind)]
    left = {key: _count(session, ids, key) for key in [*others, *views, ("main", "ScoreHistory", "CustomerId")]}
    for schema, name in session.rows("campaigns/forget.mentions", ids=ids, ours=[*public_objects()]):
        left[schema, name, "its definition"] = 1
    parquet = [*(session.setting("in_place") or {}).values()]
    parquet += [pattern for month in (session.setting("parquet") or {}).values() for pattern, _ in month.values()]
    found = [
        (table if schema == "main" else f"{schema}.{table}", column, rows, result)
        for result, counts in {"erased": erased, "not reached": left}.items()
        for (schema, table, column), rows in counts.items()
        if rows
    ]
    if not found:
        log.warning("None of these customers is in the warehouse. Check the ids' spelling and leading zeros.")
    if names := [f"{name}: {column}" for name, column, _, result in found if result != "erased"]:
        log.warning("The same values are in %s. If they are ids, remove them and forget again.", listing(names, 99))
    if parquet:
        log.warning("Not reached: the Parquet files %s.", listing(parquet, 99))
    log.warning(
        "Not reached: exported files, backups, the files you load from (loading them again brings the customers "
        "back), and dashboards until they reconnect."
    )
    return pd.DataFrame(found, columns=["Table", "Column", "Rows", "Result"])


def _count(session: Session, ids: Relation, column: Column, *, erase: bool = False, others: bool = False) -> int:
    schema, table, name = column
    rows = f"{ident(schema)}.{ident(table)}"
    return session.value("campaigns/forget.matches", rows=rows, column=name, ids=ids, erase=erase, others=others)


def _erase_behind(session: Session, ids: Relation, view: Column, stored: list[Column]) -> dict[Column, int]:
    """Erase from the column behind a view's id. A view may rename it, so its name proves nothing.

    The right column is one whose erasure takes all of these customers out of the view, and nobody else.
    """
    if not _count(session, ids, view):
        return {}
    behind = {name.casefold() for name in session.con.get_table_names(f"from {ident(view[1])}")}
    everyone_else = _count(session, ids, view, others=True)
    candidates = [key for key in stored if key[1].casefold() in behind and _count(session, ids, key)]
    for candidate in sorted(candidates, key=lambda key: key[2] != view[2]):
        session.con.execute("begin")
        rows = _count(session, ids, candidate, erase=True)
        is_right = not _count(session, ids, view) and _count(session, ids, view, others=True) == everyone_else
        session.con.execute("commit" if is_right else "rollback")
        if is_right:
            return {candidate: rows}
    return {}


def _could_be_id(column: str, kind: str) -> bool:
    return kind == "VARCHAR" or any(word in column.casefold() for word in ("id", "customer", "key"))
