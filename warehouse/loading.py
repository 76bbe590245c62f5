"""The `load` workflow: read data into a new table, in place of a table, or onto the end of one."""

import dataclasses
import logging

import pandas as pd

from liftdb import loader
from liftdb.sql import InputError, ident, listing
from liftdb.store.schema import public_objects
from liftdb.store.session import Session
from liftdb.store.sources import KEPT, Data, Source, stored_source

log = logging.getLogger(__name__)
INCOMING = "_liftdb_incoming"


def load(
    session: Session,
    table: str,
    data: Data,
    options: loader.Options,
    *,
    append: bool,
    replace: bool,
    replace_period: str | None,
) -> pd.DataFrame:
    if replace and (append or replace_period):
        raise InputError("--replace discards the table's rows, so it cannot go with --append or --replace-period.")
    if not table.strip() or table.casefold() in {name.casefold() for name in public_objects()}:
        raise InputError(f"A table cannot be named {table!r}: that is empty or one of liftdb's own. Choose another.")
    old = stored_source(session, table)
    if old and not any(name == old.name and is_table for name, is_table in session.rows("store/names")):
        raise InputError(f"{old.name} is a view, which cannot hold rows. Load into a table of another name.")
    if old and not (append or replace or replace_period):
        raise InputError(f"The table {old.name} exists. Use --append to add to it or --replace to start it anew.")
    if old and not replace:
        _append(session, old, data, options, replace_period)
    else:
        loader.read(session.con, data, table, options)
        log.info("Loaded %s rows into %s.", f"{session.value('load/count', table=table):,}", table)
    if (old and old.name,) in session.rows("load/kept", comment=KEPT):  # It now holds the user's own rows.
        session.run("load/comment", table=table, comment=None)
    return pd.DataFrame(session.columns(ident(table)).items(), columns=["Column", "Type"])


def _append(session: Session, old: Source, data: Data, options: loader.Options, period: str | None) -> None:
    blank = _blank_columns(session, old.name, old.columns)
    codes = [column for column, kind in old.columns.items() if kind == "VARCHAR" and column not in blank]
    loader.read(
        session.con, data, INCOMING, dataclasses.replace(options, codes=codes), temporary=True, number_files=True
    )
    columns = session.columns(INCOMING)
    del columns[loader.FILE]
    new = Source(loader.describe(data), INCOMING, columns, None)
    _align(session, old, new, blank)
    names = {"table": old.name, "incoming": INCOMING, "file": loader.FILE}
    columns = session.columns(old.sql)
    dates = [column for column, kind in columns.items() if _is_date(kind)]
    if period:
        if (period := old.column(period)) not in dates:
            raise InputError(f"--replace-period needs dates, and {period!r} has others. Dates: {listing(dates)}.")
        first, last, undated, stored = session.rows("load/period", **names, column=period)[0]
        if undated:
            raise InputError(f"{undated:,} rows of {new.name} have no {period!r}, so they belong to no period.")
        if gap := session.value("load/gap", **names, column=period, first=first, last=last):
            raise InputError(
                f"{new.name} runs from {first} to {last} but has no row in {gap:%Y-%m}, whose stored rows would be "
                "lost. Correct any mistyped date, or load each period on its own."
            )
        session.run("load/clear_period", table=old.name, column=period, first=first, last=last)
        log.info("Removed the %s rows from %s to %s.", f"{stored:,}", first, last)
    else:
        if known := session.value("load/skip_known", **names, columns=columns):
            log.warning("Skipped %s rows of %s: %s already holds all of that file.", f"{known:,}", new.name, old.name)
        for column in dates[:1]:
            first, last, _, stored = session.rows("load/period", **names, column=column)[0]
            if stored:
                log.warning(
                    "%s already had %s rows with %s from %s to %s. To take a corrected extract in their place, "
                    "use --replace-period.", old.name, f"{stored:,}", column, first, last
                )  # fmt: skip
    added = session.value("load/count", table=INCOMING)
    session.run("load/append", **names)
    log.info(
        "Added %s rows to %s, which has %s.", f"{added:,}", old.name, f"{session.value('load/count', table=old.name):,}"
    )


def _align(session: Session, old: Source, new: Source, blank: set[str]) -> None:
    """Give both tables the same types, so that neither loses a value."""
    if different := set(map(str.casefold, old.columns)) ^ set(map(str.casefold, new.columns)):
        raise InputError(
            f"{new.name} and the table {old.name} must have the same columns, but only one has "
            f"{listing(sorted(different))}. Rename, add or drop columns to match."
        )
    new_blank = _blank_columns(session, INCOMING, new.columns)
    for column, stored in old.columns.items():
        incoming = new.columns[new.column(column)]
        if stored == incoming:
            continue
        if new.column(column) in new_blank:
            shared = stored
        elif column in blank:
            shared = incoming
        elif _is_date(stored) != _is_date(incoming):
            raise InputError(
                f"Column {column!r} is {stored} in {old.name} but {incoming} in {new.name}: not all of it is dates."
            )
        else:
            shared = session.value(
                "load/shared_type", tables=[old.name, INCOMING], column=column, types=[stored, incoming]
            )
        if shared != stored:
            log.warning(
                "Column %r of %s changes from %s to %s to hold the new values.", column, old.name, stored, shared
            )
        for table, kind in ((old.name, stored), (INCOMING, incoming)):
            if kind != shared:
                session.run("load/retype", table=table, column=column, old=kind, new=shared)


def _blank_columns(session: Session, table: str, columns: dict[str, str]) -> set[str]:
    """Return the columns that hold no value yet, so that their type says nothing."""
    (blank,) = session.rows("load/blank", table=table, columns=columns)
    return {column for column, is_blank in zip(columns, blank, strict=True) if is_blank}


def _is_date(kind: str) -> bool:
    return kind.startswith(("DATE", "TIMESTAMP"))
