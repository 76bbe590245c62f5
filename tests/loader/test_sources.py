import duckdb
import pandas as pd
import pytest

from liftdb import InputError
from liftdb.store.session import Session
from liftdb.store.sources import Source, open_source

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
