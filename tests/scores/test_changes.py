"""Whatever changes the user's table, liftdb reads it as a fresh file would, and reads only what changed."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from shops import COLUMNS

from liftdb import InputError
from liftdb.purchases.engine import Engine
from liftdb.purchases.reading import read_sales
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.setup import stored_setup

JULY = "where Date >= '2024-07-01'"
FEATURES = "select * exclude (SeasonOdds) from ScoreFeatures order by CustomerId, CategoryCode"


def test_after_late_and_corrected_rows_features_and_outcomes_are_those_of_a_fresh_file(shop, db):
    shop.sql("""
        insert into sales values ('A newcomer', '2024-02-10', 3491, 5), ('C0000007', '2024-06-10', 3598, 5);
        update sales set Amount = Amount + 1 where Date = '2024-03-05';
        update sales set CategoryCode = 3491 where Date = '2024-06-20';
        delete from sales where Date = '2024-06-21';
    """)
    shop.scores.refresh()
    db.scores.setup(
        shop.sql("from sales order by hash(sales)"), customers=shop.sql("from people"), market="Market", **COLUMNS
    )
    db.scores.refresh()
    assert_frame_equal(shop.sql(FEATURES), db.sql(FEATURES))
    wrong = shop.sql("""
        from ScoreHistory h where Outcome != exists (
            from sales s where s.CustomerId = h.CustomerId and s.CategoryCode::varchar = h.CategoryCode
                and date_trunc('month', Date) = Period
        )::integer
    """)
    assert wrong.empty and shop.sql("from ScoreHistory where Outcome = 1")["Period"].nunique() == 2


def test_only_the_days_that_changed_are_read_again(shop):
    session = shop.store.session
    shop.sql("update sales set Amount = Amount + 1 where Date = '2024-03-05'")
    days = read_sales(Engine(session), stored_setup(ScoreSet(session))).days
    assert session.con.sql(f"select day::varchar from {days} where not is_sorted").fetchall() == [("2024-03-05",)]


def test_a_month_in_cents_stops_the_refresh_and_the_control_group_follows_its_correction(shop):
    shop.control.start(0.3, on="2024-06-01")
    right = shop.control.results()
    shop.sql(f"update sales set Amount = 100 * Amount {JULY}")
    with pytest.raises(InputError, match=r"From 2024-07-01 to 2024-07-31, a typical amount is .* in cents"):
        shop.scores.refresh()
    assert shop.control.results()["RevenueEffect"].equals(right["RevenueEffect"])
    assert not shop.control.results(force=True)["RevenueEffect"].equals(right["RevenueEffect"])
    shop.sql(f"update sales set Amount = round(Amount / 100, 2) {JULY}")
    assert_frame_equal(shop.control.results(), right)


def test_an_id_for_guests_stays_out_of_the_control_groups_results(shop):
    shop.control.start(0.3, on="2024-06-01")
    right = shop.control.results()
    shop.sql("insert into sales select 'till', Date, CategoryCode, Amount + 1 from sales where hash(sales) % 10 = 0")
    assert_frame_equal(shop.control.results(), right)


def test_an_erasure_changes_no_result_that_is_in(shop):
    shop.control.start(0.3, on="2024-06-01")
    checks, effects = shop.sql("from LiftChecks order by all"), shop.control.results()["RevenueEffect"]
    shop.forget(shop.sql(f"select distinct CustomerId from sales {JULY} order by 1 limit 50"))
    assert shop.control.results()["RevenueEffect"].equals(effects)
    shop.scores.refresh()
    assert_frame_equal(shop.sql("from LiftChecks where Period < '2024-07-01' order by all"), checks)


def test_a_customer_column_is_learned_from_only_as_it_was_recorded(db):
    """Everyone whose column says so buys next month, so a model that reads it ranks perfectly."""
    ids, months = pd.RangeIndex(600), pd.date_range("2024-01", periods=7, freq="MS")
    buyers = [ids, *(ids.to_series().sample(200, random_state=seed).index for seed in range(6))]

    def sales(month):
        return pd.DataFrame(
            {
                "CustomerId": buyers[month],
                "Date": months[month] + pd.to_timedelta(buyers[month] % 31 % months[month].days_in_month, "D"),
            }
        )

    def people(month):
        return pd.DataFrame({"CustomerId": ids, "Intends": ids.isin(buyers[month]).astype(int)})

    db.load("sales", pd.concat(map(sales, range(4))))
    db.scores.setup("sales", date="Date", customers=people(3), feature="Intends")  # It holds April's own outcome.
    for month in (4, 5, 6):
        db.load("customers", people(month), replace=True)
        db.scores.refresh()
        db.load("sales", sales(month), append=True)
    first, *_, last = db.sql("from ScoreModels order by Version")["Auc"]
    assert first < 0.6 and last > 0.99


def test_scores_are_the_same_when_a_few_categories_are_scored_at_a_time(shop, monkeypatch):
    at_once = shop.sql("from CustomerScores order by all")
    monkeypatch.setattr("liftdb.scores.backends.local.BATCH_ROWS", 1)
    shop.scores.refresh("2024-07")
    assert_frame_equal(shop.sql("from CustomerScores order by all"), at_once)
