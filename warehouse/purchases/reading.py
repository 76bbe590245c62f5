"""Read the user's transactions once. The file keeps a numbered copy, and reads again only the days that changed."""

import contextlib
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from liftdb.inputs.sources import Source, parquet_pattern, stored_source
from liftdb.purchases.engine import Engine, Parts
from liftdb.purchases.erasures import without_erased
from liftdb.purchases.values import Value, condition, require_amounts, require_dates
from liftdb.sql import InputError
from liftdb.store.clock import today
from liftdb.store.relations import Relation
from liftdb.store.session import Session, users_sql
from liftdb.terms.setup import Setup

COPIES = "_liftdb_sales"  # The schema of the numbered copies.
CODES = Relation("_liftdb.category_numbers")
MOST_DAYS_HELD = 100  # More days' rows are read several times over, since to hold them would take too much memory.
SORTED_AT_ONCE = 6_000_000  # Rows.
MOST_UNSORTED = 0.25  # A copy sums up twice as fast in order of customer, so it is sorted again beyond this share.


@dataclass(frozen=True)
class Sales:
    """The transactions that have a customer and a date, up to today. A refund is a sale, but no purchase."""

    rows: Parts  # customer, category_number, market, day and amount.
    days: Relation  # One row per day, with those still to come: see `day_sums` in reading.sql.
    categories: Relation  # category_number and category.


def named_table(session: Session, name: str | None) -> Source:
    if table := stored_source(session, str(name)):
        return table
    raise InputError(f"The table {name!r} is gone. Load it again, or rerun `liftdb scores setup`.")


def read_values(session: Session, setup: Setup, table: Source) -> dict[str, str | None]:
    """Return the SQL of each thing that is read from a row. Refuse a table that lacks one, or has the wrong type."""
    for column in filter(None, [setup.customer, setup.own_market]):
        table.column(column)
    require_dates(session, table, setup.date)
    if setup.amount:
        require_amounts(session, table, setup.amount)
    given = {name: getattr(setup, name) for name in ("customer", "date", "category", "amount")}
    given["market"] = setup.own_market
    values = {name: text and Value.read(session, table, text, f"--{name}").sql for name, text in given.items()}
    return values | {"where": setup.where and condition(session, table, setup.where)}


def read_sales(engine: Engine, setup: Setup, *, keep_stamps: bool = False) -> Sales:
    """Return the table's sales as they are now. With `keep_stamps`, the days that changed keep their stamps."""
    session, table = engine.session, named_table(engine.session, setup.source)
    every_row, values = engine.read(table), read_values(session, setup, table)
    found = engine.collect("purchases/reading.fingerprints", rows=every_row, values=values)
    found = session.keep("purchases/reading.whole_fingerprints", parts=found)
    given = {"rows": without_erased(engine, setup, table, every_row), "values": values}
    if engine.numbers_customers:
        copy = _copy_of(setup, is_kept=not parquet_pattern(session, table.name))
        _renew(engine, copy, found, given, keep_stamps)
        rows, days = Parts.whole(copy["sales"]), Relation(copy["days"])
    else:
        cast = engine.recoded(engine.view("purchases/reading.cast", **given))
        session.run("purchases/numbers.add_categories", rows=engine.collect("purchases/reading.codes", sales=cast))
        rows = engine.by_customer(_numbered(engine, cast))
        sums = engine.collect("purchases/reading.day_sums", sales=rows)
        days = session.keep("purchases/reading.days", found=found, sums=sums)
    return Sales(engine.view("purchases/reading.until", sales=rows, day=today()), days, CODES)


def _numbered(engine: Engine, cast: Parts) -> Parts:
    return engine.view("purchases/reading.numbered", sales=engine.as_survivors(engine.keyed(cast)), categories=CODES)


def _key(setup: Setup) -> str:
    """Setups that read the same things from the same table share a copy."""
    read = setup.source, setup.customer, setup.date, setup.category, setup.amount, setup.own_market, setup.where
    return hashlib.sha256(repr(read).encode()).hexdigest()[:16]


def _copy_of(setup: Setup, *, is_kept: bool) -> dict[str, str]:
    """Return the names of a copy's two tables. The copy of a table that is read in place lasts one command."""
    return {table: f"{COPIES if is_kept else 'temp'}.{table}_{_key(setup)}" for table in ("sales", "days")}


def _renew(engine: Engine, copy: dict[str, str], found: Relation, given: dict, keep_stamps: bool) -> None:
    session = engine.session
    session.run("purchases/reading.create", copy=copy, is_temporary=copy["days"].startswith("temp."))
    changed = [day for (day,) in session.rows("purchases/reading.changed", copy=copy, found=found)]
    if not changed:
        return
    with session.scope():
        read = engine.keep if len(changed) <= MOST_DAYS_HELD else engine.view
        cast = engine.recoded(read("purchases/reading.cast", **given, days=changed))
        session.run("purchases/numbers.add_categories", rows=cast)
        fresh = _numbered(engine, cast)
        with engine.in_bulk():
            session.run("purchases/reading.renew_sales", copy=copy, fresh=fresh, changed=changed)
        renewed = engine.view("purchases/reading.of_days", sales=copy["sales"], days=changed)
        sums = engine.collect("purchases/reading.day_sums", sales=renewed)
        days = session.view("purchases/reading.days", found=found, sums=sums)
        session.run("purchases/reading.renew_days", copy=copy, days=days, changed=changed, keep_stamps=keep_stamps)
    [(rows, unsorted)] = session.rows("purchases/reading.unsorted", copy=copy)
    if unsorted > MOST_UNSORTED * rows:
        with engine.in_bulk():
            last = session.value("purchases/numbers.last_number")
            session.run("purchases/reading.sort", copy=copy, last=last, step=last * SORTED_AT_ONCE // rows + 1)


def drop_other_copies(session: Session, setups: Iterable[Setup]) -> None:
    wanted = set(map(_key, setups))
    for (key,) in session.rows("purchases/reading.copies", schema=COPIES):
        if key not in wanted:
            session.con.execute(f"drop table {COPIES}.sales_{key}; drop table {COPIES}.days_{key}")


def read_again(session: Session, setups: Sequence[Setup]) -> None:
    """Make every copy anew, after a change of the maps. The days that are as they were keep their stamps."""
    with erasing(session, setups):
        for (key,) in session.rows("purchases/reading.copies", schema=COPIES):
            session.run("purchases/reading.unread", days=f"{COPIES}.days_{key}")
    for setup in setups:
        for table in _copy_of(setup, is_kept=False).values():
            session.con.execute(f"drop table if exists {table}")


@contextlib.contextmanager
def erasing(session: Session, setups: Iterable[Setup]) -> Iterator[None]:
    """Erase customers in this block. What was counted from their days stays, since those keep their stamps."""
    engine, readable = Engine(session), []
    for setup in {_key(each): each for each in setups if not parquet_pattern(session, str(each.source))}.values():
        with contextlib.suppress(InputError), users_sql():  # Its copy goes, and its next reader says what is wrong.
            read_sales(engine, setup)
            readable.append(setup)
    drop_other_copies(session, readable)
    yield
    for setup in readable:
        read_sales(engine, setup, keep_stamps=True)
