"""Erase customers from the warehouse, from the file's bytes, and from the Parquet that Spark wrote for it."""

import glob
import logging
from pathlib import Path

import pandas as pd

from liftdb.campaigns.control.group import note_erasure
from liftdb.campaigns.stored import setups_in_use
from liftdb.inputs.sources import Data
from liftdb.purchases.erasures import count_rows, erase_behind, erase_numbered, erase_rows, record_erasure
from liftdb.purchases.id_columns import Column, given_id_columns, stored_columns
from liftdb.purchases.id_files import USUAL_NAMES, read_ids, require_customers_form
from liftdb.purchases.ids import known_customers, lookalikes
from liftdb.purchases.maps import with_other_ids
from liftdb.purchases.reading import erasing
from liftdb.scores.public import every_run
from liftdb.sql import listing, render
from liftdb.store.relations import Relation
from liftdb.store.schema import public_objects
from liftdb.store.session import Session

log = logging.getLogger(__name__)


def forget(session: Session, customers: Data, *, force: bool) -> pd.DataFrame:
    ids = with_other_ids(session, read_ids(session, [customers]))
    columns = [*given_id_columns(session), *(each for each in stored_columns(session) if _is_ours(each))]
    if not force and not any(count_rows(session, ids, column) for column in columns):
        require_customers_form(session, ids, known_customers(session))
    record_erasure(session, ids)
    found = erase(session, ids)
    if found.empty:
        log.warning("None of these customers is in the warehouse. Check the ids' spelling and leading zeros.")
    return found


def erase(session: Session, ids: Relation) -> pd.DataFrame:
    """Erase some ids, which must include every other id of the same customers. Return where they were found."""
    stored, given = stored_columns(session), given_id_columns(session)
    ours = [column for column in stored if _is_ours(column)]
    views = [column for column in given if column not in stored]
    id_names = sorted({*USUAL_NAMES, *(column.name for column in given)})

    session.changes.has_withheld = True
    session.run("purchases/opt_outs.make_own", ids=ids)
    session.run("campaigns/forget.count_erased_members", ids=ids)
    note_erasure(session, ids)
    with erasing(session, setups_in_use(session)):
        erased = erase_numbered(session, ids)
        erased |= {column: erase_rows(session, ids, column) for column in stored if column in [*ours, *given]}
        for view in views:
            erased |= erase_behind(session, ids, view)
    session.run("campaigns/forget.erase_texts", ids=ids, id_names=id_names)
    found = [(*column.place, rows, "erased") for column, rows in erased.items()]
    found += [
        (pattern, "customer_id", _erase_in_parquet(session, ids, pattern), "erased") for pattern in every_run(session)
    ]

    others = [column for column, kind in stored.items() if column not in erased and _could_be_id(column.name, kind)]
    left = [(*column.place, count_rows(session, ids, column)) for column in [*others, *views]]
    for schema, view in session.rows(
        "campaigns/forget.mentions", ids=ids, id_names=id_names, ours=list(public_objects())
    ):
        left.append((*Column(schema, view, "its definition").place, 1))
    if names := [f"{table}: {column}" for table, column, rows in left if rows]:
        log.warning(
            "The same values are in %s, which liftdb did not erase. If they are these customers' ids, delete those "
            "rows yourself, and then run `forget` again.",
            listing(names, 99),
        )
    found += [(*place, "not reached") for place in left]
    found += _lookalikes(session, ids, [*ours, *given])

    found = [(table, column, rows, result) for table, column, rows, result in found if rows]
    if in_place := (session.setting("in_place") or {}).values():
        log.warning(
            "Not reached: your own Parquet files %s. liftdb only reads those, so erase the customers from them "
            "yourself.",
            listing(in_place, 99),
        )
    log.warning(
        "liftdb cannot erase anyone from exported files, backups, or the files that you load from. A dashboard shows "
        "the old data until it reconnects."
    )
    return pd.DataFrame(found, columns=["Table", "Column", "Rows", "Result"])


def _erase_in_parquet(session: Session, ids: Relation, pattern: str) -> int:
    """Rewrite each file that holds one of the customers. It keeps its name, so the views still find it."""
    files = [Path(name) for name in glob.glob(pattern)]  # noqa: PTH207  (The pattern is a whole path.)
    if not files:
        log.warning("Spark's files %s are no longer there. If they were moved, they were not reached.", pattern)
    erased = 0
    for file in files:
        rows = render("scores/backends/spark.read", files=glob.escape(file.as_posix()))
        if found := session.value("purchases/erasures.rows_of", rows=rows, column="customer_id", people=ids):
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
        log.warning(
            "Kept %s, spelled nearly as an id that you asked to forget. If they are the same people, forget those "
            "ids too.",
            named,
        )
    return found


def _is_ours(column: Column) -> bool:
    return column.schema.startswith("_liftdb")


def _could_be_id(column: str, kind: str) -> bool:
    return kind == "VARCHAR" or any(word in column.casefold() for word in ("id", "customer", "key"))
