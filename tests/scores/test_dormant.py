"""A shop where most customers left long ago, and one too small to promise anything."""

import pandas as pd
import pytest
from shops import COLUMNS

import liftdb
from liftdb.demo.shop import simulate_shop

RECENT = simulate_shop(1200, categories=2).history("2024-01", 4)
LONG_AGO = (
    simulate_shop(9000, categories=2, seed=1).history("2021-01", 4).assign(CustomerId=lambda f: "X" + f.CustomerId)
)


@pytest.fixture
def db(db):
    db.load("sales", pd.concat([LONG_AGO, RECENT]))
    return db


def test_setup_and_the_refresh_name_the_option_when_most_are_dormant(db, caplog):
    db.scores.setup("sales", **COLUMNS)
    db.scores.refresh(force=True)
    gone, everyone = LONG_AGO["CustomerId"].nunique(), pd.concat([LONG_AGO, RECENT])["CustomerId"].nunique()
    assert caplog.text.count(f"{gone:,} of the {everyone:,} customers to score are dormant") == 2
    assert "--active-days 365" in caplog.text
    assert db.sql("select min(Probability) from CustomerScores").iloc[0, 0] > 0


def test_active_days_scores_only_those_who_bought_in_that_time(db, caplog):
    db.scores.setup("sales", **COLUMNS, active_days=45, min_customers=5000)
    db.scores.refresh(force=True)
    active = set(RECENT["CustomerId"][RECENT["Date"] >= pd.Timestamp("2024-05-01") - pd.Timedelta(days=45)])
    for view in ("CustomerScores", "ScoreFeatures"):
        assert sorted(db.sql(f"select CustomerId from {view}")["CustomerId"]) == sorted(2 * list(active))
    assert "dormant" not in caplog.text
    assert "No segment can promise a lift above 1 in 2024-05 (too few customers)" in caplog.text


def test_active_days_must_be_positive_and_needs_transactions(db):
    with pytest.raises(liftdb.InputError, match="--active-days must be at least 1, not 0"):
        db.scores.setup("sales", **COLUMNS, active_days=0)
    with pytest.raises(liftdb.InputError, match=r"--active-days.* need --transactions"):
        db.scores.setup(features="sales", date="Date", active_days=30)


def test_more_active_days_than_any_calendar_has_score_everyone(db):
    db.scores.setup(RECENT, active_days=10**12, **COLUMNS)
    db.scores.refresh()
    assert set(db.sql("from CustomerScores")["CustomerId"]) == set(RECENT["CustomerId"])
