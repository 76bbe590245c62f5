import duckdb
import pandas as pd
import pytest

from liftdb import InputError
from liftdb.inputs.sources import Source, open_source, parquet_source, stored_source
from liftdb.store.session import Session

NUMBERS = [str(number) for number in range(100)]


def require_numbers(cells):
    session = Session(duckdb.connect())
    session.con.execute("create table t as select unnest(?) as Spend", [cells])
    Source("t", "t", session.columns("t"), "t").require_numbers(session, ["spend"])


@pytest.mark.parametrize(
    "cells",
    [[*NUMBERS, "NA", "NA", "oops"], ["1,5", "2,5", "$3", "oops"], [*NUMBERS, *["oops"] * 40]],
    ids=["one cell", "few rows", "one word often"],
)
def test_a_spoiled_column_of_numbers_is_reported(cells):
    with pytest.raises(InputError, match=r"'Spend'.*'oops'"):
        require_numbers(cells)


@pytest.mark.parametrize("cells", [[*NUMBERS, "007"], ["a", "b", "1"], NUMBERS, ["1", "2", "3+"] * 9])
def test_codes_and_labels_are_not_spoiled_numbers(cells):
    assert require_numbers(cells) is None


def test_keeping_a_source_replaces_an_earlier_one_but_never_the_users_table(db):
    db.load("Purchases", pd.DataFrame({"x": [0]}))
    for value in (1, 2):
        with db.store.write("test") as session:
            assert open_source(session, pd.DataFrame({"x": [value]}), keep_as="purchases").table == "purchases_2"
    db.load("purchases_2", pd.DataFrame({"x": [3]}), append=True)
    with db.store.write("test") as session:
        assert open_source(session, pd.DataFrame({"x": [4]}), keep_as="purchases").table == "purchases_3"
    assert db.sql("from purchases union all from purchases_2")["x"].tolist() == [0, 2, 3]


def test_a_source_is_a_table_in_any_letter_case_or_a_file(db, tmp_path):
    db.load("Sales", pd.DataFrame({"x": [0]}))
    (tmp_path / "a.csv").write_text("y\n1\n")
    with db.store.read() as session:
        assert open_source(session, "SALES").table == "Sales"
        source = open_source(session, tmp_path / "a.csv")
        assert (source.name, source.columns, source.table) == ("a.csv", {"y": "BIGINT"}, None)
        with pytest.raises(InputError, match=r"no table, view or file 'sale'.*'Sales'"):
            open_source(session, "sale")


def test_a_source_may_name_a_schema(db):
    db.sql("""
        create schema marts; create schema warehouse.temp; create schema "a.b";
        create table marts.Orders as select 1 as x; create view warehouse.temp.orders as select 2 as x;
        create table "a.b".orders as select 3 as x; create table "old.orders" as select 4 as x
    """)
    db.load("MARTS.orders", pd.DataFrame({"x": [10]}), append=True)
    db.load("temp.new", pd.DataFrame({"x": [5]}))
    with db.store.read() as session:
        for name, place, total in [
            ("Marts.ORDERS", ("marts", "Orders"), 11),
            ("temp.orders", ("temp", "orders"), 2),
            ('"a.b".orders', ("a.b", "orders"), 3),
            ("old.orders", ("main", "old.orders"), 4),
            ("temp.new", ("temp", "new"), 5),
        ]:
            source = open_source(session, open_source(session, name).table)
            assert source.stored(session)[:2] == place
            assert session.con.execute(f"select sum(x) from {source.sql}").fetchall() == [(total,)]
        with pytest.raises(InputError, match=r"no table, view or file 'marts.order'.*'marts.Orders'"):
            open_source(session, "marts.order")
        assert stored_source(session, "_liftdb.settings") is None


LONG = [6100123456789 + 7919 * number for number in range(50)]


def require_exact_ids(read, data):
    if isinstance(data, list):
        data = "Member;Spend\n" + "".join(f"{id};1\n" for id in data)
    table = read(data)
    session = Session(duckdb.connect())
    session.con.register("t", table.to_arrow_table())
    Source("t", "t", session.columns("t"), None).require_exact_ids(session, table.columns[0])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (["6.10012E+12", "6.10013E+12", "17"], "spreadsheet"),
        (["6,10012E+12", "6,10013E+12"], "spreadsheet"),
        (["6.1E+12", "A17"], "spreadsheet"),
        ([6100120000000, 6100130000000], "spreadsheet"),
        ([*LONG, "6.10012E+12", "6.10013E+12"], "spreadsheet"),
        ("CustomerId,Spend\n6100123456789,1\n6.10012E+12,2\n", "spreadsheet"),
        ([id * 1000 + 110 for id in LONG], "spreadsheet"),
        (pd.DataFrame({"id": [2.0**53 + 2, None]}), "floats"),
        (pd.DataFrame({"id": [20_000_001]}, dtype="float32"), "floats"),
        (pd.DataFrame({"id": [1.2345678901234567e18, "A1"]}), "spreadsheet"),
    ],
    ids=range(10),
)
def test_rounded_ids_are_refused(read, data, cause):
    with pytest.raises(InputError, match=f"lost their last digits: .*{cause}"):
        require_exact_ids(read, data)


@pytest.mark.parametrize(
    "data",
    [
        LONG,
        [10**12, 10**12 + 1],
        [id * 1000 + number for number, id in enumerate(LONG)],
        ["1e+05", "100001"],
        ["12E3", "a+b@example.com"],
        pd.DataFrame({"id": [*LONG, 10**12, None]}),
    ],
    ids=range(6),
)
def test_whole_ids_pass(read, data):
    assert require_exact_ids(read, data) is None


def test_a_table_loaded_earlier_is_refused_when_its_rounded_column_is_named_as_the_id(db, tmp_path):
    (file := tmp_path / "a.csv").write_text("CustomerId,Date\n6.10012E+12,2025-03-02\n6.10013E+12,2025-03-09\n")
    db.load("sales", file)
    with pytest.raises(InputError, match=r"'CustomerId' of sales, such as 6.10012E\+12"):
        db.scores.setup("sales", date="Date")


def test_parquet_in_place_is_only_the_finished_files(db, tmp_path):
    def write(name, content=None):
        (file := tmp_path / "_sales" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content or pd.DataFrame({"x": [1]}).to_parquet())

    write("month=1/part-0.parquet")
    write("_temporary/0/part-1.parquet", b"PAR1 and no more")
    with db.store.write("test") as session:
        name = parquet_source(session, tmp_path / "_sales", keep_as="sales").table
        with pytest.raises(InputError, match="unfinished"):
            parquet_source(session, tmp_path / "_sales" / "**" / "*.parquet", keep_as="sales")
    write("month=2/part-0.parquet")
    write("_temporary/part-2.parquet")
    assert db.sql(f"select month from {name} order by month")["month"].tolist() == [1, 2]
    write("part-3.parquet")
    with db.store.read() as session, pytest.raises(InputError, match="another depth"):
        stored_source(session, name)
