"""Data that would give wrong scores, or take for ever, is named at once."""

import datetime

import duckdb
import numpy as np
import pandas as pd
import pytest
from shops import COLUMNS, SHOP

import liftdb
from liftdb import InputError
from liftdb.store import clock

SALES = SHOP.history("2024-01", 5)


def with_guests(id, share):
    is_guest = np.random.default_rng(0).random(len(SALES)) < share
    return SALES.assign(CustomerId=SALES["CustomerId"].mask(is_guest, id))


def test_a_placeholder_is_named_and_is_no_lead_unless_it_is_said_to_be_real(db, caplog):
    db.scores.setup(with_guests("0", 0.4).query("Date < '2024-04-01'"), **COLUMNS)
    db.scores.refresh()
    assert caplog.text.count("The id '0' has") == 2
    assert db.sql("from CustomerScores where CustomerId = '0'").empty
    db.scores.setup("transactions", real_id="0", **COLUMNS)
    db.scores.refresh()
    assert len(db.sql("from CustomerScores where CustomerId = '0'")) == 3


@pytest.mark.parametrize(
    ("id", "share", "is_placeholder"),
    [
        ("big buyer", 0.03, True),
        ("guest@example.org", 0.009, False),
        ("000", 0.011, True),
        ("0", 0.001, False),
    ],
)
def test_a_shared_id_is_known_by_its_rows(db, caplog, id, share, is_placeholder):
    db.scores.setup(with_guests(id, share), **COLUMNS)
    assert (f"The id {id!r}" in caplog.text) == is_placeholder


@pytest.mark.parametrize(
    ("rows", "left_out"), [([143, 33], 1), ([131, 33], 0), ([400, 300, 200, 50], 3), ([400, 300, 200, 200, 50], 0)]
)
def test_up_to_three_ids_that_are_far_ahead_are_left_out_whatever_they_are_called(db, rows, left_out):
    ids = [f"ANON-{number}" for number, count in enumerate([*rows, *[15] * 100], 1) for _ in range(count)]
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta([11 * row % 60 for row in range(len(ids))], "D")
    db.scores.setup(pd.DataFrame({"CustomerId": ids, "Date": days}), date="Date")
    db.features("as_of", as_of="2024-03-01")
    missing = set(ids) - set(db.sql("from as_of")["CustomerId"])
    assert missing == {f"ANON-{number}" for number in range(1, left_out + 1)}


def test_days_that_have_not_come_are_no_history(db, caplog, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: datetime.datetime(2024, 4, 30, 22))
    periods = db.scores.setup(SALES, **COLUMNS)
    assert periods["IsComplete"].tolist() == [True, True, True, False]
    assert f"{(SALES['Date'] > '2024-04-30').sum():,} rows of transactions are dated after today" in caplog.text
    assert db.scores.refresh()["Period"].max() == pd.Timestamp("2024-04-01")
    with pytest.raises(InputError, match="2024-04 has not ended"):
        db.scores.refresh("2024-05")


def test_the_end_of_a_small_feed_is_judged_by_its_recent_months(db):
    months = pd.date_range("2021-01", "2025-07", freq="MS")
    days = [month + pd.Timedelta(days=day) for month in months for day in ([2] if month < months[-11] else [2, 23, 26])]
    gifts = pd.DataFrame({"CustomerId": range(len(days)), "Date": days}).query("Date <= '2025-07-07'")
    assert db.scores.setup(gifts, date="Date")["IsComplete"].tolist()[-2:] == [True, False]


def test_weeks_that_are_missing_from_two_months_stop_a_refresh(db):
    db.scores.setup(SALES[~SALES["Date"].between("2024-01-20", "2024-02-10")], **COLUMNS)
    with pytest.raises(InputError, match="no rows for the days from 2024-01-20 to 2024-02-10"):
        db.scores.refresh()


def test_a_missing_month_stops_a_refresh_until_one_is_forced_past_it(db, caplog):
    db.scores.setup(SALES[SALES["Date"].dt.month.isin([1, 3, 4])], **COLUMNS)
    assert "no rows for '2024-02'" in caplog.text
    with pytest.raises(InputError, match="no rows for '2024-02'"):
        db.scores.refresh()
    db.scores.refresh(force=True)
    db.scores.refresh()
    assert db.sql("select distinct SeasonOdds from ScoreFeatures").values.tolist() == [[1]]  # Too little history.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"category": "Product"}, "'Product' has .* categories to score, and the limit is 2,000.*--only"),
        ({"market": "CustomerId"}, "'CustomerId' cuts .* markets.*--market"),
        ({"market": "Town"}, "'Town' cuts .* into 1,\\d+ markets"),
    ],
)
def test_a_wrong_column_is_refused_by_name(db, options, message):
    sales = SALES.assign(Product=range(len(SALES)), Town=SALES["CustomerId"].str[1:].astype(int) % 1500)
    with pytest.raises(InputError, match=message):
        db.scores.setup(sales, **COLUMNS | options)


def test_a_backtest_past_the_data_is_refused_before_any_work(shop, caplog):
    caplog.set_level("INFO")
    with pytest.raises(InputError, match="Give --end 2024-08 or earlier"):
        shop.scores.backtest("2024-04", "2025-12")
    assert "Scoring" not in caplog.text


def test_a_day_given_for_a_month_and_an_option_given_twice_are_said(shop_file, cli):
    result = cli("scores", "exclude", shop_file.store.path, "2024-02-15", "--wait", 1, "--wait", 2)
    assert "2024-02-15 is taken to mean 2024-02" in result.err
    assert "--wait takes one value and was given 2. Only the last counts." in result.err
    assert (result.code, "2024-02" in result.out) == (0, True)


def test_the_users_own_tables_may_have_the_names_of_liftdbs_views(tmp_path):
    db = liftdb.connect(tmp_path / "own.duckdb")
    with duckdb.connect(db.store.path) as con:
        con.execute("create table status as select 1 as mine; create table ScoreHealth (n integer)")
    db.scores.setup(SALES.query("Date < '2024-04-01'"), **COLUMNS)
    assert db.scores.refresh()["Month"].tolist() == [pd.Timestamp("2024-04-01")]
    assert len(db.check(as_of="2024-04-02")) == 3
    assert db.report()["Bytes"][0] > 0
    assert db.sql("from status").values.tolist() == [[1]]
