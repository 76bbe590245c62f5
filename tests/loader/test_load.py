"""`load` changes a table as asked, or not at all."""

import pandas as pd
import pytest

from liftdb import InputError

JANUARY = "id,day,spend\n1,2024-01-10,5\n1,2024-01-10,5\n2,2024-01-20,7\n"
FEBRUARY = "Spend;ID;Day\n2,5;3;15.02.2024\n"


@pytest.fixture
def file(tmp_path):
    def write(text, name="sales.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def values(db, column, table="sales"):
    return db.sql(f"select {column} as x from {table}")["x"].tolist()


def test_the_command_reports_rows_and_types(cli, db, file):
    result = cli("load", db.store.path, "it's {{ x }};--", file(JANUARY), file(FEBRUARY, "b.csv"), "--text", "id")
    assert result.code == 0
    assert "Loaded 4 rows" in result.err
    assert result.out.split()[-6:] == ["id", "VARCHAR", "day", "DATE", "spend", "DOUBLE"]
    appended = cli("load", db.store.path, "it's {{ x }};--", file(JANUARY), "--append")
    assert (appended.code, appended.out) == (0, "") and "Added 0 rows" in appended.err


def test_append_matches_names_and_skips_files_that_it_holds(db, file):
    db.load("sales", file(JANUARY), append=True)
    db.load("Sales", [file(JANUARY.replace(",", "\t")), file(FEBRUARY, "b.csv")], append=True)
    assert values(db, "spend") == [5, 5, 7, 2.5]


def test_replace_period_corrects_a_day(db, file):
    db.load("sales", file(JANUARY))
    db.load("sales", file("id,day,spend\n2,2024-01-20 09:00,8\n"), append=True)
    db.load("sales", file("id,day,spend\n2,2024-01-20,9\n"), replace_period="DAY")
    assert values(db, "spend") == [5, 5, 9]


def test_extracts_cut_in_the_middle_of_a_day_lose_nothing(db, file):
    months = {
        "January": ["2024-01-01 10:00", "2024-02-01 00:00"],
        "February": ["2024-02-01 10:00", "2024-03-01 03:00"],
        "March": ["2024-03-01 10:00", "2024-03-20 10:00"],
    }
    with db.store.write("test"):
        for month in ("January", "March", "February"):
            rows = "".join(f"{month},{moment}\n" for moment in months[month])
            db.load("sales", file(f"id,day\n{rows}"), replace_period="day")
        assert len(values(db, "id")) == 6
        db.load("sales", file("id,day\nwhole day,2024-03-01\n"), replace_period="day")
        assert sorted(values(db, "id")) == ["February", "January", "January", "March", "whole day"]


@pytest.mark.parametrize(
    ("first", "second", "ids"),
    [
        ("7", "007", ["7", "007"]),
        ("A1", "1.10", ["A1", "1.10"]),
        ("4.2e+01", "A1", ["42", "A1"]),
        ("123456789012345678", "0.5", ["123456789012345678", "0.5"]),
        ("NA", "7", [None, 7]),
        ("7", "NA", [7, None]),
    ],
)
def test_append_loses_nothing(db, file, first, second, ids):
    db.load("sales", file(f"n,id\n1,{first}\n"))
    db.load("sales", file(f"n,id\n2,{second}\n"), append=True)
    assert [None if pd.isna(value) else value for value in values(db, "id")] == ids


def test_a_refused_load_leaves_the_table_as_it_was(db, file):
    db.load("sales", file(JANUARY))
    for table, text, options, message in [
        ("SALES", FEBRUARY, {}, "--append .* --replace"),
        ("runs", FEBRUARY, {"replace": True}, "liftdb's own"),
        ("sales", FEBRUARY, {"replace": True, "append": True}, "cannot go with"),
        ("sales", JANUARY + "3\n", {"replace": True}, "Line 5"),
        ("sales", "id,day\n1,2024-03-01\n", {"append": True}, "'spend'"),
        ("sales", "id,day,spend\nA,soon,1\n", {"append": True}, "'day' is DATE"),
        ("sales", JANUARY, {"replace_period": "spend"}, "needs dates"),
    ]:
        with pytest.raises(InputError, match=message):
            db.load(table, file(text), **options)
    assert values(db, "id") == [1, 1, 2]
    db.load("sales", file(FEBRUARY), replace=True)
    assert values(db, "id") == [3]
