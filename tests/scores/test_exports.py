"""Sales as shops export them: the user says how to read a date, an amount and a purchase, and which weeks they keep."""

import datetime
import logging
import re
import shlex

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from shops import COLUMNS, SHOP

from liftdb import InputError

SALES = SHOP.history("2024-01", 5)
DAYS = pd.date_range("2025-01-01", periods=60)


def offered(error, option):
    """Return the first expression that a message gives for an option, as a shell would read it."""
    return shlex.split(re.search(rf"{option} (\S.*?) reads", str(error.value))[1])[0]


def own_rows(labels):
    return pd.DataFrame(
        [(label, id, id / 10, id % 2) for label in labels for id in range(10)],
        columns=["Period", "CustomerId", "Visits", "Outcome"],
    )


def test_expressions_and_where_give_the_scores_and_list_results_of_a_clean_file(db, caplog):
    db.load("clean", SALES)
    db.sql("""
        create table export as
        select CustomerId, CategoryCode, epoch(Date)::bigint as created, Amount * 4 as amount, 'paid' as status
        from clean
        union all select CustomerId, 'Void', epoch(Date)::bigint + 86400, 500, 'failed' from clean where day(Date) = 3
    """)
    db.scores.setup("clean", set="a", **COLUMNS)
    reading = {"date": "to_timestamp(created)", "amount": "amount / 4", "category": "CategoryCode"}
    db.scores.setup("export", set="b", where="status = 'paid'", **reading)
    db.scores.refresh("2024-05")
    assert_frame_equal(*(db.sql(f"from {name}.CustomerScores order by CategoryCode, CustomerId") for name in "ab"))

    for name, sent in [("may", "2024-05-02"), ("late", "2024-05-30")]:
        db.list.create(name, query="select distinct CustomerId from b.CustomerScores", set="b", sent=sent, days=7)
    db.scores.setup("export", set="b", where="status <> 'nothing'", **reading)
    assert "keep the table and columns that they were made with: 'late'" in caplog.text
    db.list.results("may")
    buyers = "select CustomerId::varchar from clean where Date between '2024-05-02' and '2024-05-08' and Amount > 0"
    right = db.sql(f"select Outcome = (CustomerId in ({buyers}))::integer as ok from ListMembers where List = 'may'")
    assert set(right["ok"]) == {True}


@pytest.mark.parametrize(
    "cells",
    [
        (DAYS - pd.Timestamp("1970-01-01")).days * 86_400,
        (DAYS - pd.Timestamp("1970-01-01")).days * 86_400_000,
        (DAYS - pd.Timestamp("1899-12-30")).days + 0.5,
        (DAYS - pd.Timestamp("1960-01-01")).days,
        DAYS.strftime("%Y-%m-%d 10:00:00 CST"),
        DAYS.strftime("%a %b %d 10:00:00 IST %Y"),
    ],
    ids=["seconds", "milliseconds", "spreadsheet", "SAS", "unclear zone", "Java"],
)
def test_a_refused_date_comes_with_an_expression_that_reads_it(db, cells):
    sales = pd.DataFrame({"CustomerId": 1, "Paid at": cells})
    with pytest.raises(InputError, match="not dates") as error:
        db.scores.setup(sales, date="Paid at")
    assert db.scores.setup(sales, date=offered(error, "--date"))["Rows"].tolist() == [31, 28, 1]


def test_a_refused_amount_shows_a_cell_and_names_its_currencies(db):
    sales = pd.DataFrame(
        {
            "CustomerId": 1,
            "Date": DAYS[:2],
            "Points": ["1.234,5 pts", "2,5 pts"],
            "Paid": ["$5", "€5"],
        }
    )
    with pytest.raises(InputError, match=r"reads '2,5 pts' as 2\.5") as error:
        db.scores.setup(sales, date="Date", amount="Points")
    assert db.sql(f"select sum({offered(error, '--amount')}) from transactions").squeeze() == 1237
    for options, message in [
        ({"amount": "Paid"}, r"several currencies: '\$', '€'"),
        ({"date": "Paid"}, "One cell is '\\$5'"),
        ({"where": "Paid"}, "--where takes a condition"),
        ({"where": "Paid = 'x'"}, "no usable rows that meet --where"),
        ({"where": "nope = 1"}, "has no column"),
        ({"where": "transactions.Paid = '$5'"}, "without their table"),
        ({"every": "4-5-4"}, "no other calendar, such as 4-5-4"),
        ({"week_start": "sunday"}, "goes with --every week"),
    ]:
        with pytest.raises(InputError, match=message):
            db.scores.setup("transactions", **{"date": "Date"} | options)


def test_setup_shows_what_it_ignores_and_stops_on_order_totals_and_a_forgotten_where(db, caplog):
    caplog.set_level(logging.INFO)
    lines = pd.DataFrame(
        [
            (order % 7, day, order + line, 2 * order + 3, "failed" if order % 4 == 0 else "paid")
            for order, day in enumerate(DAYS)
            for line in (1, 2)
        ],
        columns=["CustomerId", "Date", "a", "b", "c"],
    )
    db.scores.setup(lines, date="Date", amount="a")
    assert "Not used: 'c', which holds 'paid' 75.0%, 'failed' 25.0%." in caplog.text
    db.scores.setup(lines, date="Date", where="c <> 'failed'")
    assert "After --where, 'c' holds 'paid' 100.0%." in caplog.text
    with pytest.raises(InputError, match=r"would count every row .* give --where true"):
        db.scores.setup(lines, date="Date", amount="a")
    assert db.scores.setup(lines.assign(a=5), date="Date", amount="a", where="true")["Rows"].sum() == len(lines)
    with pytest.raises(InputError, match=r"'b' is the same on all the lines of 100% .* --amount \"1 \* b\""):
        db.scores.setup(lines, date="Date", amount="b")
    assert db.scores.setup(lines, date="Date", amount="1 * b")["Rows"].sum() == len(lines)


def test_weeks_may_start_on_sunday(db):
    sunday = datetime.date(2024, 5, 5)
    periods = db.scores.setup(SALES, every="week", week_start="Sunday", **COLUMNS).set_index("Period")
    in_week = SALES[pd.to_datetime(SALES["Date"]).between("2024-05-05", "2024-05-11") & (SALES["Amount"] > 0)]
    assert periods.loc[sunday, "Rows"] == len(in_week)
    assert db.scores.refresh(period="2024-05-11")["Period"].iloc[-1].date() == sunday
    db.list.create("week", query="select distinct CustomerId from CustomerScores")
    db.list.record("other", pd.DataFrame({"CustomerId": in_week["CustomerId"][:1]}), sent="2024-05-19")
    db.list.results("week")
    lists = db.sql("select List, Period::varchar, count(Outcome) > 0 from ListMembers group by all order by List")
    assert lists.values.tolist()[1] == ["week", "2024-05-05", True]
    assert lists.values.tolist()[0][:2] == ["other", "2024-05-19"]
    assert db.scores.exclude("2024-04-10")["Excluded"].tolist() == ["2024-04-07"]
    with pytest.raises(InputError, match="every week from Sunday"):
        db.scores.setup("transactions", every="week", **COLUMNS)


def test_own_rows_of_another_calendar_are_named(db, caplog):
    sundays = own_rows(["2025-06-01", "2025-06-08", "2025-06-15"])
    db.scores.setup(features=sundays, every="week")
    assert "give --week-start sunday" in caplog.text
    periods = db.scores.setup(features=sundays, every="week", week_start="sunday")
    assert str(periods["Period"].max()) == "2025-06-15"
    db.scores.setup(features=own_rows(["2025-02-02", "2025-03-02", "2025-04-06"]))
    assert "four or five weeks long" in caplog.text
    with pytest.raises(InputError, match=r"dated 2025-06-01 and 2025-06-15, which both fall in the month"):
        db.scores.setup(features=sundays)
    with pytest.raises(InputError, match="only 52 weeks in 2023"):
        db.scores.setup(features=own_rows(["2023-W53", "2024-W01"]), every="week")
    assert len(db.scores.setup(features=own_rows(["2020-W53", "2021-W01"]), every="week")) == 2
    with pytest.raises(InputError, match="week 8 or month 8") as error:
        db.scores.setup(features=own_rows([202508]), every="week")
    as_week = shlex.split(re.search(r"--date (.*)\. For a month", str(error.value))[1])[0]
    assert str(db.scores.setup(features="features", every="week", date=as_week)["Period"].max()) == "2025-02-17"
