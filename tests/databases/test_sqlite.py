"""Any installed driver goes through the same code."""

import contextlib
import sqlite3
import threading

import pytest

from liftdb import InputError

pytest.importorskip("adbc_driver_sqlite")


def test_a_table_goes_there_and_back(db, tmp_path):
    url = f"sqlite:///{tmp_path / 'crm.db'}"
    db.sql("create table t as select 1 as id, 0.10::decimal(9, 2) as price, date '2024-01-31' as day")
    for _ in range(2):
        db.write_table("leads", url, query="from t")
    with pytest.raises(InputError, match="A guard"):
        db.sql("call write_table('leads', {{ url }}, query := (select 2)); select error('A guard')", url=url)
    with contextlib.closing(sqlite3.connect(tmp_path / "crm.db")) as con:
        assert con.execute("select * from leads").fetchall() == [(1, "0.10", "2024-01-31")]
        assert con.execute("select name from sqlite_master").fetchall() == [("leads",)]
    assert db.load("back", url, query="select * from leads")["Type"].tolist() == ["BIGINT", "VARCHAR", "DATE"]


def test_a_table_keeps_its_indexes_and_views(db, tmp_path):
    url = f"sqlite:///{tmp_path / 'crm.db'}"
    with contextlib.closing(sqlite3.connect(tmp_path / "crm.db")) as con:
        con.executescript(
            "create table Leads (id int); create index by_id on leads (id); create view top as select id from leads"
        )
        db.write_table("leads", url, query="select '7' as Id")
        assert con.execute("select * from top").fetchall() == [(7,)]
        assert con.execute("select name from sqlite_master where type = 'index'").fetchall() == [("by_id",)]
        for table, message in [("top", "top is a view"), ("leads", "no column 'other'")]:
            with pytest.raises(InputError, match=message):
                db.write_table(table, url, query="select 1 as other")
        assert con.execute("select * from top").fetchall() == [(7,)]


@pytest.mark.parametrize("lock", ["begin", "begin immediate"], ids=["reader", "writer"])
def test_a_write_waits_for_a_lock_and_fills_further_columns(db, tmp_path, lock):
    with contextlib.closing(sqlite3.connect(tmp_path / "crm.db", check_same_thread=False)) as con:
        con.executescript(
            "create table leads (id integer primary key, n int, state text default 'new');"
            "insert into leads values (1, 0, 'called')"
        )
        con.execute(lock).execute("select * from leads").fetchall()
        (release := threading.Timer(1, con.rollback)).start()
        db.write_table("leads", f"sqlite:///{tmp_path / 'crm.db'}", query="select 5 as n")
        release.join()
        assert con.execute("select * from leads").fetchall() == [(1, 5, "new")]


@pytest.mark.parametrize(
    ("kind", "id"),
    [("int", "007"), ("int", "12E3"), ("int", "+4930123"), ("real", 2**60 + 1), ("real", str(2**60 + 1))],
)
def test_a_columns_affinity_changes_no_id(db, tmp_path, kind, id):
    with contextlib.closing(sqlite3.connect(tmp_path / "shop.db")) as con:
        con.execute(f"create table leads (id {kind})")
        with pytest.raises(InputError, match="cannot hold"):
            db.write_table("leads", f"sqlite:///{tmp_path}/shop.db", query=f"select {id!r} as id")
        assert con.execute("select name from sqlite_master").fetchall() == [("leads",)]


def test_a_late_row_may_change_a_type(db, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "crm.db")) as con, con:
        con.execute("create table orders (amount numeric, coupon text)")
        con.executemany("insert into orders values (?, ?)", [(10, None)] * 3000 + [(2.5, "SPRING")])
    db.load("got", f"sqlite:///{tmp_path / 'crm.db'}", query="select * from orders;")
    assert db.sql("select count(*), sum(amount), max(coupon) from got").values.tolist() == [[3001, 30002.5, "SPRING"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["load", "t", "sqlite:///none.db", "--query", "select 1"], "no file none.db"),
        (["load", "t", "nosuch://host/db", "--query", "select 1"], "pip install adbc-driver-nosuch"),
        (["load", "t", "sqlite:///none.db"], "--query SQL"),
        (["load", "t", "a.csv", "--query", "select 1"], "needs one database URL"),
        (["sql", "select 1", "-o", "sqlite:///none.db"], "--table NAME"),
        (["sql", "select 1", "-o", "a.csv", "--table", "t"], "-o URL"),
    ],
)
def test_a_mistake_is_named(db, cli, arguments, message):
    result = cli(arguments[0], db.store.path, *arguments[1:])
    assert (result.code, message in result.err) == (1, True)
