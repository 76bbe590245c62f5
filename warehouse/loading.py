"""The `load` workflow: read data into a new table, in place of a table, or onto the end of one."""

import dataclasses
import logging
from collections.abc import Sequence

import pandas as pd

from liftdb import loader
from liftdb.inputs import readings
from liftdb.inputs.sources import KEPT, Data, Source, Stored, find_schema, find_stored
from liftdb.purchases.erasures import drop_erased, keep_erased_out
from liftdb.purchases.setups import setup_tables
from liftdb.sql import InputError, ident, listing
from liftdb.sql.secrets import is_url
from liftdb.store.names import split_name
from liftdb.store.schema import public_objects
from liftdb.store.session import Session
from liftdb.workflow import several

log = logging.getLogger(__name__)
INCOMING = "_liftdb_incoming"
CURRENCY_CODES = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "R$": "BRL", "zł": "PLN"}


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
    force: bool,
) -> pd.DataFrame:
    if replace and (append or replace_period):
        raise InputError("--replace discards the table's rows, so it cannot go with --append or --replace-period.")
    old = find_stored(session, table)
    target = old or _new_table(session, table)
    name = target.full_name
    if not name.strip() or is_url(name) or name.casefold() in map(str.casefold, public_objects()):
        raise InputError(
            f"A table cannot be named {table!r}. Its name must not be empty, a URL, or the name of one of liftdb's "
            "own views. Choose another."
        )
    if not target.is_table:
        raise InputError(f"{name} is a view, which cannot hold rows. Load into a table of another name.")
    if old and not (append or replace or replace_period):
        raise InputError(f"The table {name} exists. Use --append to add to it or --replace to start it anew.")
    if old and not replace:
        _append(session, old, data, options, replace_period, force=force)
    else:
        loaded = loader.read(session.con, data, target.name, options, schema=target.schema, force=force)
        readings.remember(session, name, loaded.reading)
        log.info("Loaded %s rows into %s.", f"{loaded.rows:,}", name)
    keep_erased_out(session, (target.schema, target.name), only_views=bool(old and not replace))
    if target.comment == KEPT:  # It now holds the user's own rows.
        session.con.execute(f"comment on table {target.sql} is null")
    columns = pd.DataFrame(session.columns(target.sql).items(), columns=["Column", "Type"])
    columns.attrs["is_new"] = replace or not old
    return columns


def _new_table(session: Session, name: str) -> Stored:
    """A name is split at its dot only if the file has that schema."""
    schema, table = split_name(name)
    if schema := find_schema(session, schema):
        return Stored(schema, table, is_table=True, comment=None)
    return Stored("main", name, is_table=True, comment=None)


def _append(
    session: Session,
    stored: Stored,
    data: Data | loader.Query,
    options: loader.Options,
    period: str | None,
    *,
    force: bool,
) -> None:
    old = Source(stored.full_name, stored.sql, session.columns(stored.sql), stored.full_name)
    new, files = _read_alike(session, old, data, options, force=force)
    old = dataclasses.replace(old, columns=session.columns(old.sql))
    drop_erased(session, (stored.schema, stored.name), INCOMING)

    moment: str | None
    if period:
        column, dates = old.column(period), loader.date_columns(old.columns)
        if column not in dates:
            raise InputError(
                f"--replace-period needs dates, which {column!r} does not hold. The date columns: {listing(dates)}."
            )
        table, moment = None, f"{ident(column)}::timestamp"
    else:
        table, moment = old.sql, _setups_moment(session, stored)
    repeats = loader.drop_repeats(session.con, INCOMING, files, old.columns, table=table, moment=moment, force=force)
    if period:
        loader.clear_period(session.con, old.sql, INCOMING, column, new.name, force=force)

    ((added, total),) = session.rows("load/append", table=old.sql, incoming=INCOMING, file=loader.FILE)
    session.con.execute(f"drop table {INCOMING}")
    skipped = f" Skipped {repeats:,} rows that it holds already." if repeats else ""
    log.info("Added %s rows to %s, which has %s.%s", f"{added:,}", old.name, f"{total:,}", skipped)


def _read_alike(
    session: Session, old: Source, data: Data | loader.Query, options: loader.Options, *, force: bool
) -> tuple[Source, Sequence[str]]:
    """Read the data into INCOMING as the table's earlier files were read. Return its rows and its files' names."""
    blank, earlier = _blank_columns(session, old.sql, old.columns), readings.recall(session, old.name)
    codes = [column for column, kind in old.columns.items() if kind == "VARCHAR" and column not in blank]
    numbers = [column for column, kind in old.columns.items() if kind != "VARCHAR"]
    options = dataclasses.replace(options, codes=codes, numbers=numbers, earlier=earlier)
    loaded = loader.read(session.con, data, INCOMING, options, temporary=True, number_files=True)
    columns = session.columns(INCOMING)
    del columns[loader.FILE]
    new = Source(loader.describe(data), INCOMING, columns, None)
    if not force:
        _require_same_units(old, new, earlier, loaded.reading)
    _align(session, old, new, blank)
    readings.remember(
        session, old.name, dataclasses.replace(loaded.reading, units={**loaded.reading.units, **earlier.units})
    )
    return new, loaded.files


def _require_same_units(old: Source, new: Source, earlier: loader.Reading, now: loader.Reading) -> None:
    """A column of text keeps each amount's currency, but one of numbers does not."""
    for column, kind in old.columns.items():
        stored, incoming = earlier.units.get(column.casefold(), ()), now.units.get(column.casefold(), ())
        currencies = {CURRENCY_CODES.get(sign, sign) for unit in [*stored, *incoming] for sign in unit.split()}
        if kind != "VARCHAR" and stored and set(incoming) - set(stored) and len(currencies) > 1:
            raise InputError(
                f"Column {column!r} is in {listing(stored)} in {old.name} but in {listing(incoming)} in {new.name}, "
                "so nothing was added. Convert the amounts, or load them into a table of their own. If it is one "
                "currency, add --force."
            )


def _setups_moment(session: Session, table: Stored) -> str | None:
    """Return SQL for a row's time as a setup reads it, if one reads this table."""
    readers = (each for each in setup_tables(session) if each.column[:2] == (table.schema, table.name))
    return next((each.moment for each in readers if each.moment), None)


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
        elif (column in loader.date_columns(old.columns)) != (new.column(column) in loader.date_columns(new.columns)):
            raise InputError(
                f"Column {column!r} is {stored} in {old.name} but {incoming} in {new.name}. It holds dates in only "
                "one of them, so nothing was added. Correct the values that are not dates."
            )
        elif (stored, incoming) == ("BIGINT", "VARCHAR") and (
            id := session.value("load/lost_plus", table=old.sql, incoming=INCOMING, column=column)
        ):
            raise InputError(
                f"Column {column!r} has {id!r} in {new.name}, but {old.name} stores that id as a number, without its "
                "+. Adding these rows would turn one customer into two. Load all the files again, with --replace."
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
