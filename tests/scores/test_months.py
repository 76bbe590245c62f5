"""Months as they really come."""

import numpy as np
import pandas as pd
import pytest
import shops
from pandas.testing import assert_frame_equal
from shops import COLUMNS, SHOP, month, scores_of

from liftdb import InputError


def verdicts(db, name):
    return set(db.sql(f"select Verdict from ScoreHealth where Month = '{name}-01'")["Verdict"])


def test_scores_depend_on_no_later_data_nor_on_row_order_or_threads(published, blank, tmp_path):
    past = SHOP.history("2024-01", 5)
    newcomers = SHOP.history("2024-06", 3, seed=9).assign(CustomerId=lambda s: s["CustomerId"].str[:-1], CategoryCode=1)
    for number, sales in enumerate([past, pd.concat([past, newcomers, SHOP.history("2024-06", 2, seed=5)])]):
        with shops.held(blank, tmp_path, threads=1 + 3 * number) as db:
            db.scores.setup(sales.sample(frac=1, random_state=1), customers=SHOP.customers, market="Market", **COLUMNS)
            db.scores.refresh("2024-06")
            assert_frame_equal(scores_of(db, "2024-06"), scores_of(published, "2024-06"), check_exact=True)


def test_a_rerun_changes_nothing_and_an_earlier_month_is_never_rewritten(shop, published):
    shop.scores.refresh("2024-07")
    shop.scores.refresh("2024-06")
    for view in ("ScoreHistory", "LiftChecks", "LiftCurves", "ScoreHealth", "ScoreModels", "ScoreFeatures"):
        assert_frame_equal(*(db.sql(f"from {view} order by all") for db in (shop, published)), check_exact=True)


def test_a_backtest_of_earlier_months_leaves_the_current_one(shop, published):
    assert shop.scores.backtest("2024-05", "2024-05")["Checks"][0] > 0
    for view in ("CustomerScores", "ScoreFeatures"):
        assert_frame_equal(*(db.sql(f"from {view} order by all") for db in (shop, published)))


def test_a_skipped_month_is_no_gap_in_the_curves(shop):
    shop.load("sales", SHOP.purchases(month(8)), append=True)
    summary = shop.scores.refresh()
    assert summary["Month"].tolist() == [pd.Timestamp("2024-09-01")]
    assert "not checked yet" not in verdicts(shop, "2024-07")
    assert shop.sql("select max(LiftScore) from CustomerScores").iloc[0, 0] > 3


def test_a_partial_month_is_never_judged(shop):
    shop.sql("delete from sales where Date > '2024-07-20'")
    assert shop.scores.refresh()["Month"].max() == pd.Timestamp("2024-07-01")
    with pytest.raises(InputError, match="2024-07 looks partial: its purchases stop on 2024-07-20"):
        shop.scores.refresh("2024-08")
    shop.scores.refresh("2024-08", force=True)
    assert verdicts(shop, "2024-07") == {"not checked yet"}


def test_a_shop_closed_at_weekends_still_has_whole_months(db):
    sales = SHOP.history("2024-01", 6)  # June 2024 ends on a Sunday.
    months = db.scores.setup(sales[sales["Date"].dt.day_of_week < 5], **COLUMNS)
    assert months["IsComplete"].all()


def test_late_transactions_update_outcomes_but_not_scores(shop, published):
    customer = shop.sql("from ScoreHistory where Month = '2024-06-01' and CategoryCode = '3491' and Outcome = 0")
    late = customer["CustomerId"][0]
    shop.sql("insert into sales values ({{ late }}, '2024-06-10', 3491, 5)", late=late)
    shop.scores.refresh("2024-08")
    outcome = "from ScoreHistory where Month = '2024-06-01' and CategoryCode = '3491' and CustomerId = {{ late }}"
    assert shop.sql(outcome, late=late)["Outcome"][0] == 1
    assert_frame_equal(scores_of(shop, "2024-06"), scores_of(published, "2024-06"))


def test_refunds_and_rows_with_no_customer_change_nothing(shop, published):
    shop.sql("insert into sales select CustomerId, Date + interval 9 day, 3491, -Amount from sales")
    shop.sql("insert into sales select null, Date, CategoryCode, Amount from sales")
    shop.scores.refresh("2024-07")
    assert_frame_equal(scores_of(shop, "2024-07"), scores_of(published, "2024-07"))


def test_odd_segments_promise_one_say_why_and_stop_nothing(shop):
    shop.sql("""
        update people set Market = 'Tiny'
        where CustomerId in (select top 12 CustomerId from sales group by all order by all);
        insert into sales values ('newcomer', '2024-07-05', 777, 1), ('C0000001', '2024-02-05', 888, 1);
    """)
    shop.scores.refresh("2024-08", retrain=True)
    shop.load("sales", SHOP.purchases(month(8)), append=True)
    shop.scores.refresh("2024-09")
    health = shop.sql("from ScoreHealth where Month = '2024-08-01'").set_index(["Market", "CategoryCode"])
    assert health.loc[("Tiny", "3705"), ["Customers", "CurveBasis"]].tolist() == [12, "too few customers"]
    assert health.loc[("South", "777"), "CurveBasis"] == "no earlier month"
    assert health.loc[("South", "888"), ["CurveBasis", "Verdict"]].tolist() == [
        "too few conversions",
        "nothing promised",
    ]
    assert health.loc[("South", "3705"), "CurveBasis"] == "ok"
    odd = shop.sql("from CustomerScores where Market in ('Tiny', 'unknown') or CategoryCode in ('777', '888')")
    assert odd["LiftScore"].between(1, 1.001).all()
    assert "newcomer" in set(odd["CustomerId"])


def test_an_odd_volume_stops_the_refresh_until_the_month_is_excluded(shop):
    shop.sql("delete from sales where Date >= '2024-07-01' and CustomerId > 'C0001000'")
    with pytest.raises(InputError, match=r"2024-07 has \d+ rows, where recent months had"):
        shop.scores.refresh()
    shop.scores.exclude("2024-07")
    shop.scores.refresh(retrain=True)
    assert shop.sql("select max(ValidatedOn) from ScoreModels").iloc[0, 0] == pd.Timestamp("2024-06-01")
    rates = shop.sql("select avg(BaseRate) as rate from ScoreHistory where Month >= '2024-07-01' group by Month")
    assert rates["rate"][0] == pytest.approx(rates["rate"][1], rel=0.1)
    chances = shop.sql("select avg(Probability) from ScoreHistory where Month >= '2024-07-01' group by Month").values
    assert chances[0] == pytest.approx(chances[1], rel=0.1)


def test_withdrawing_the_current_month_brings_back_the_one_before(shop):
    shop.scores.withdraw("2024-07")
    assert shop.sql("select distinct Month from CustomerScores")["Month"].tolist() == [pd.Timestamp("2024-06-01")]
    with pytest.raises(InputError, match="not published"):
        shop.scores.withdraw("2024-07")


def test_dropping_old_months_gives_the_space_back(shop_file):
    before = shop_file.store.path.stat().st_size
    assert shop_file.scores.drop(before="2024-07")["Month"].tolist() == [pd.Timestamp("2024-07-01")]
    assert shop_file.store.path.stat().st_size < before
    assert len(shop_file.scores.refresh()) == 2


def test_retraining_is_compared_repeatable_and_can_be_undone(shop, published):
    for _ in range(2):
        shop.scores.refresh("2024-07", retrain=True)
    second = shop.sql("from ScoreModels order by Version").iloc[1:].squeeze()
    assert (second["Status"] == "adopted") == (second["Auc"] >= second["IncumbentAuc"])
    assert second["TrainedThrough"] < second["ValidatedOn"] < second["Month"]
    shop.sql("update _liftdb.score_versions set status = 'adopted'; call refresh_scores('2024-07')")
    assert set(scores_of(shop, "2024-07")["ModelVersion"]) == {2}
    shop.scores.rollback()
    assert_frame_equal(scores_of(shop, "2024-07"), scores_of(published, "2024-07"))
    with pytest.raises(InputError, match="no earlier model"):
        shop.scores.rollback()


def test_a_destroyed_signal_is_flagged_at_the_next_refresh_and_tries_a_new_model(shop_file, cli, tmp_path):
    assert cli("check", shop_file.store.path, "--as-of", "2024-08-07").code == 0
    assert cli("check", shop_file.store.path, "--as-of", "2024-08-08").code == 4
    shuffled = np.random.default_rng(0).permutation(SHOP.chances)
    shop_file.load("sales", SHOP.purchases(month(7), chances=shuffled), replace_period="Date")
    result = cli("sql", shop_file.store.path, "call refresh_scores(); call check_scores(as_of := '2024-08-02')")
    assert result.code == 3
    assert "promise of 2024-07 was broken" in result.err
    assert shop_file.sql("select Month from Status").iloc[0, 0] == pd.Timestamp("2024-08-01")  # The script committed.
    assert shop_file.sql("from ScoreModels order by Version desc")["Reason"][0] == "decay"


def test_stray_dates_and_missing_ids_move_no_month(shop, caplog):
    shop.sql("""
        insert into sales select 'C0000001', unnest(['1900-01-01', '2042-08-31', '9999-12-31'])::date, 3491, 5;
        insert into sales select 'NA', Date, CategoryCode, Amount from sales limit 100;
    """)
    assert shop.scores.refresh()["Month"].max() == pd.Timestamp("2024-08-01")
    assert "dated '1900-01', apart" in caplog.text and "2 rows of sales are dated after today" in caplog.text
    assert shop.sql("from CustomerScores where CustomerId = 'NA'").empty
    shop.sql("delete from sales where Date between '2024-07-25' and '2024-07-31'")
    shop.sql("insert into sales values ('C0000001', '2024-08-15', 3491, 5)")
    with pytest.raises(InputError, match="2024-07 looks partial"):
        shop.scores.refresh("2024-08")


def test_ids_spelled_a_new_way_stop_the_refresh(shop):
    shop.sql("update sales set CustomerId = lower(CustomerId) where Date >= '2024-07-01'")
    with pytest.raises(InputError, match="merge --customers"):
        shop.scores.refresh()


def test_replacing_a_period_never_empties_a_month_in_between(shop):
    july = SHOP.purchases(month(7))
    july.loc[0, "Date"] = pd.Timestamp("2014-07-06")
    with pytest.raises(InputError, match=r"stray.*2014-07-06"):
        shop.load("sales", july, replace_period="Date")


@pytest.mark.parametrize("own", [("", ""), ("top_n", "rle"), ("build_side_probe_side", "dictionary")])
def test_a_refresh_leaves_the_scripts_settings_as_they_were(shop, own):
    found = shop.sql(f"""
        set disabled_optimizers = '{own[0]}'; set disabled_compression_methods = '{own[1]}';
        call refresh_scores('2024-07');
        select lower(current_setting('disabled_optimizers')), lower(current_setting('disabled_compression_methods'))
    """)
    assert tuple(found.iloc[0]) == own
