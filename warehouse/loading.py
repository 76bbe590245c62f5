"""The `load` workflow: read data into a new table, in place of a table, or onto the end of one."""

import dataclasses
import datetime
import logging
from typing import NamedTuple

import pandas as pd

from liftdb import loader
from liftdb.inputs.sources import KEPT, Data, Source, Stored, find_schema, find_stored
from liftdb.sql import InputError, listing
from liftdb.sql.secrets import is_url
from liftdb.store.names import split_name
from liftdb.store.schema import public_objects
from liftdb.store.session import Session
from liftdb.workflow import several

log = logging.getLogger(__name__)
INCOMING = "_liftdb_incoming"


class Days(NamedTuple):
    """The days that the incoming rows cover, by one of their columns."""

    column: str
    starts: datetime.datetime
    ends: datetime.datetime
    undated: int  # Incoming rows.
    stored: int  # Rows that the table already has in these days.
    gap: datetime.date | None  # A month of those in which no row is coming.

    def __str__(self) -> str:
        return f"from {self.starts.date()} to {self.ends.date()}"


def origin(data: Data, query: str | None) -> Data | loader.Query:
    """Return what to read: the data itself, or a query's answer from the database whose URL it is."""
    if query is None:
        return data
    url, *others = several(data) or [None]
    if others or not is_url(url):
        raise InputError("--query needs one database URL in place of the files, such as postgresql://HOST/DBNAME.")
    return loader.Query(url, query)


def load(
    session: Session,
    table: str,
    data: Data | loader.Query,
    options: loader.Options,
    *,
    append: bool,
    replace: bool,
    replace_period: str | None,
) -> pd.DataFrame:
    if replace and (append or replace_period):
        raise InputError("--replace discards the table's rows, so it cannot go with --append or --replace-period.")
    old = find_stored(session, table)
    target = old or _new_table(session, table)
    name = target.full_name
    if not name.strip() or is_url(name) or name.casefold() in map(str.casefold, public_objects()):
        raise InputError(
            f"A table cannot be named {table!r}: that is empty, a URL or one of liftdb's own. Choose another."
        )
    if not target.is_table:
        raise InputError(f"{name} is a view, which cannot hold rows. Load into a table of another name.")
    if old and not (append or replace or replace_period):
        raise InputError(f"The table {name} exists. Use --append to add to it or --replace to start it anew.")
    if old and not replace:
        _append(session, Source(name, old.sql, session.columns(old.sql), name), data, options, replace_period)
    else:
        count = loader.read(session.con, data, target.name, options, schema=target.schema)
        log.info("Loaded %s rows into %s.", f"{count:,}", name)
    if target.comment == KEPT:  # It now holds the user's own rows.
        session.con.execute(f"comment on table {target.sql} is null")
    return pd.DataFrame(session.columns(target.sql).items(), columns=["Column", "Type"])


def _new_table(session: Session, name: str) -> Stored:
    """A name is split at its dot only if the file has that schema."""
    schema, table = split_name(name)
    if schema := find_schema(session, schema):
        return Stored(schema, table, is_table=True, comment=None)
    return Stored("main", name, is_table=True, comment=None)


def _append(
    session: Session, old: Source, data: Data | loader.Query, options: loader.Options, period: str | None
) -> None:
    blank = _blank_columns(session, old.sql, old.columns)
    codes = [column for column, kind in old.columns.items() if kind == "VARCHAR" and column not in blank]
    numbers = [column for column, kind in old.columns.items() if kind != "VARCHAR"]
    options = dataclasses.replace(options, codes=codes, numbers=numbers)
    loader.read(session.con, data, INCOMING, options, temporary=True, number_files=True)
    columns = session.columns(INCOMING)
    del columns[loader.FILE]
    new = Source(loader.describe(data), INCOMING, columns, None)
    _align(session, old, new, blank)
    old = dataclasses.replace(old, columns=session.columns(old.sql))

    replaced = _days_to_replace(session, old, new, old.column(period)) if period else None
    if not replaced:
        _skip_known_files(session, old, new)
    tables = {"table": old.sql, "incoming": INCOMING, "file": loader.FILE}
    ((added, total),) = session.rows("load/append", **tables, replaced=replaced)
    session.con.execute(f"drop table {INCOMING}")
    if replaced:
        log.info("Removed the %s rows %s.", f"{replaced.stored:,}", replaced)
    log.info("Added %s rows to %s, which has %s.", f"{added:,}", old.name, f"{total:,}")


def _days_to_replace(session: Session, old: Source, new: Source, column: str) -> Days:
    if column not in _dates(old):
        raise InputError(f"--replace-period needs dates, and {column!r} has others. Dates: {listing(_dates(old))}.")
    days = _days(session, old, column)
    if days.undated:
        raise InputError(f"{days.undated:,} rows of {new.name} have no {column!r}, so they belong to no period.")
    if days.gap:
        raise InputError(
            f"{new.name} runs {days} but has no row in {days.gap:%Y-%m}, whose stored rows "
            "would be lost. Correct any mistyped date, or load each period on its own."
        )
    return days


def _skip_known_files(session: Session, old: Source, new: Source) -> None:
    """Drop the incoming files that the table holds already, and warn if the others overlap it."""
    tables = {"table": old.sql, "incoming": INCOMING, "file": loader.FILE}
    if known := session.value("load/skip_known", **tables, columns=old.columns):
        log.warning("Skipped %s rows of %s: %s already holds all of that file.", f"{known:,}", new.name, old.name)
    if _dates(old) and (days := _days(session, old, _dates(old)[0])).stored:
        log.warning(
            "%s already had %s rows with %s %s. To take a corrected extract in their place, "
            "use --replace-period.", old.name, f"{days.stored:,}", days.column, days
        )  # fmt: skip


def _days(session: Session, old: Source, column: str) -> Days:
    return Days(column, *session.rows("load/period", table=old.sql, incoming=INCOMING, column=column)[0])


def _dates(source: Source) -> list[str]:
    return [column for column, kind in source.columns.items() if _is_date(kind)]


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
                "load/shared_type", tables=[old.sql, INCOMING], column=column, types=[stored, incoming]
            )
        if shared != stored:
            log.warning(
                "Column %r of %s changes from %s to %s to hold the new values.", column, old.name, stored, shared
            )
        for table, kind in ((old.sql, stored), (INCOMING, incoming)):
            if kind != shared:
                session.run("load/retype", table=table, column=column, old=kind, new=shared)


def _blank_columns(session: Session, table: str, columns: dict[str, str]) -> set[str]:
    """Return the columns that hold no value yet, so that their type says nothing."""
    (blank,) = session.rows("load/blank", table=table, columns=columns)
    return {column for column, is_blank in zip(columns, blank, strict=True) if is_blank}


def _is_date(kind: str) -> bool:
    return kind.startswith(("DATE", "TIMESTAMP"))
