"""Small simulated warehouses that several test modules share."""

import contextlib
import datetime
import shutil
from unittest import mock

import liftdb
from liftdb.cli import app as commands
from liftdb.demo.shop import simulate_shop

SHOP = simulate_shop(4000, categories=3)
COLUMNS = {"date": "Date", "category": "CategoryCode", "amount": "Amount"}
SCORES = "select * exclude (Outcome) from ScoreHistory where Month = '{}-01' order by CategoryCode, CustomerId"


def month(number):
    return datetime.date(2024, number, 1)


def scores_of(db, name):
    return db.sql(SCORES.format(name))


def build(path):
    """Purchases from January to July 2024, with June and July published."""
    db = liftdb.connect(path)
    db.load("sales", SHOP.history("2024-01", 7))
    db.load("people", SHOP.customers)
    db.scores.setup("sales", customers="people", market="Market", **COLUMNS)
    db.scores.refresh("2024-06")
    db.scores.refresh("2024-07")
    return db


def build_blank(path):
    with liftdb.connect(path).store.write("test"):
        pass


def copy(db, folder, name="copy.duckdb"):
    return liftdb.connect(shutil.copy(db.store.path, folder / name))


class _Discarded(BaseException):
    """It ends a write with nothing stored, not even a failed run."""


@contextlib.contextmanager
def held(db, folder, threads=1):
    """Yield a copy inside one write, which is then thrown away.

    Commands that name the copy join that write, and a list's file appears as soon as its workflow ends.
    """
    own = liftdb.connect(copy(db, folder).store.path, threads=threads)
    write, connect, depth = own.store.write, commands.connect, 0

    @contextlib.contextmanager
    def write_and_deliver(*arguments, **options):
        nonlocal depth
        depth += 1
        try:
            with write(*arguments, **options) as session:
                yield session
        finally:
            depth -= 1
        if not depth:
            outbox.files.deliver()

    def connect_to_own(path, **options):
        return own if str(path) == str(own.store.path) else connect(path, **options)

    with (
        contextlib.suppress(_Discarded),
        write("test"),
        own.store.sending() as outbox,
        mock.patch.object(own.store, "write", write_and_deliver),
        mock.patch.object(commands, "connect", connect_to_own),
    ):
        yield own
        raise _Discarded
