"""A forecast for any list, the season behind it, and the check on volume."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shops
from scipy import stats
from shops import COLUMNS, SHOP, month

import liftdb

ROWS = """
    select date '2024-01-01' as Month, Month as Period, 'c' || range % {categories} as CategoryCode, range as n,
        n as CustomerId,
        0.2::double as Probability, Probability as ExpectedOutcome, 0.4 as OwnSpread, 0.1 as BaseRate,
        {category} * 0.16 as CategorySpread, {shop} * 0.16 as ShopSpread
    from range(1000)
"""


def forecast(db, arguments="", categories=1, category=0, shop=0):
    rows = ROWS.format(categories=categories, category=category, shop=shop)
    return db.sql(f"with leads as ({rows}) from list_forecast('leads' {arguments})")


def test_with_no_shock_the_forecast_is_the_binomials(published):
    found = forecast(published).iloc[0]
    assert found[["Customers", "Expected", "ExpectedLift"]].tolist() == pytest.approx([1000, 200, 2])
    assert found[["AtLeast", "Low", "High"]].tolist() == pytest.approx(
        stats.binom.ppf([0.1, 0.025, 0.975], 1000, 0.2), abs=1
    )
    assert found[["Actual", "Verdict"]].isna().all()


@pytest.mark.parametrize(
    ("shocks", "variance"),
    [
        ({"category": 0.2}, 160 + 32**2),
        ({"category": 0.2, "categories": 100}, 160 + 100 * 0.32**2),
        ({"shop": 0.2, "categories": 100}, 160 + 32**2),
    ],
)
def test_a_categorys_shock_averages_out_over_categories_and_the_shops_does_not(published, shocks, variance):
    found = forecast(published, **shocks).iloc[0]
    assert found["High"] - found["Low"] == pytest.approx(3.92 * np.sqrt(variance), abs=2)


@pytest.mark.parametrize(
    ("outcome", "verdict"), [("n < 184", "kept"), ("n < 178", "within noise"), ("n < 150", "broken")]
)
def test_the_verdict_sets_the_actual_beside_the_least(published, outcome, verdict):
    assert forecast(published, f", outcome := {outcome}")["Verdict"].tolist() == [verdict]


def test_rows_whose_outcomes_are_not_all_in_get_no_verdict(published):
    found = published.sql("from list_forecast('ScoreHistory', grp := Month, outcome := Outcome)")
    assert found["Verdict"].isna().tolist() == [False, True]
    assert published.sql("from list_forecast('ScoreHistory', outcome := Outcome)")["Actual"].isna().all()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("from scores, range(2)", "listed twice"),
        (
            "from scores union all select * replace (-1 - n as CustomerId, 30 as ExpectedOutcome) from scores",
            "mix spend",
        ),
        ("select CustomerId, Probability from scores", r"whole rows of scores \(select \*\)"),
    ],
)
def test_rows_that_make_no_list_are_refused(published, rows, message):
    scores = ROWS.format(categories=1, category=0, shop=0)
    with pytest.raises(liftdb.InputError, match=message):
        published.sql(f"with scores as ({scores}), leads as ({rows}) select Expected from list_forecast('leads')")


def test_a_row_may_be_in_several_cohorts(published):
    found = published.sql("with leads as (from CustomerScores, range(2)) from list_forecast('leads', grp := range)")
    assert found["Expected"][0] == pytest.approx(found["Expected"][1])


def test_a_row_with_no_score_leaves_no_forecast(published):
    rows = "from CustomerScores union all by name select 'stranger' as CustomerId"
    found = published.sql(f"with leads as ({rows}) from list_forecast('leads')").iloc[0]
    assert found[["Expected", "AtLeast", "ExpectedLift"]].isna().all()


def test_a_list_prints_the_macros_forecast_and_is_checked_against_it(shop_file, cli):
    leads = "select top 400 * from CustomerScores where CategoryCode = '3705' order by LiftScore desc, CustomerId"
    expected = shop_file.sql(f"with leads as ({leads}) from list_forecast('leads')").iloc[0]
    assert (
        f"at least {expected['AtLeast']:.0f}," in cli("list", "create", shop_file.store.path, "a", "--query", leads).out
    )
    result = shop_file.list.results().iloc[0]
    assert result["Verdict"] == ("kept" if result["ActualConversions"] >= expected["AtLeast"] else "within noise")


def test_the_manuals_queries(published):
    guide = (Path(__file__).parents[2] / "docs" / "forecasts.md").read_text()
    *_, offers, sized, capped = (published.sql(query) for query in re.findall(r"```sql\n(.*?)```", guide, re.S))
    everyone = published.sql("from CustomerScores")
    best = everyone.groupby("CustomerId")["Probability"].max()
    assert offers.set_index("CustomerId")["Probability"].sort_index().equals(best)
    assert sized["Probability"].sum() - sized["Probability"].min() < 200 <= sized["Probability"].sum()
    assert capped["CustomerId"].value_counts().max() == 2


def test_probability_orders_a_segment_as_its_rank_does(published):
    inversions = published.sql("""
        from ScoreHistory
        qualify Probability > lag(Probability) over (partition by Period, Market, CategoryCode order by Rank)
    """)
    assert inversions.empty and published.sql("from CustomerScores")["Probability"].nunique() > 1000


@pytest.fixture(scope="module")
def holiday(blank, tmp_path_factory):
    """A shop where category 3705 sells four times as much each June, with May and June 2024 published."""
    june = SHOP.chances.copy()
    june[:, 2] = 1 - (1 - june[:, 2]) ** 4
    months = pd.date_range("2022-11", "2024-06", freq="MS").date
    db = shops.copy(blank, tmp_path_factory.mktemp("holiday"))
    db.scores.setup(
        pd.concat(SHOP.purchases(day, chances=june if day.month == 6 else None) for day in months), **COLUMNS
    )
    db.scores.backtest("2024-05", "2024-06")
    return db


def test_a_yearly_season_is_foreseen_from_no_later_data(holiday, tmp_path):
    health = holiday.sql("from ScoreHealth where Month = '2024-06-01'")
    noise = np.sqrt(2 * health["Conversions"])  # That of this year, and that of last year.
    np.testing.assert_array_less(abs(health["ExpectedConversions"] - health["Conversions"]), 4 * noise)
    gaps = (
        "select max(abs(predict_probability('scores', f) - Probability)) from ScoreFeatures f join CustomerScores using"
    )
    assert holiday.sql(f"{gaps} (CustomerId, CategoryCode)").iloc[0, 0] < 1e-5
    blind = shops.copy(holiday, tmp_path)
    blind.sql("delete from transactions where Date >= '2024-06-01'; call refresh_scores('2024-06')")
    assert blind.sql("from CustomerScores order by all").equals(holiday.sql("from CustomerScores order by all"))


def test_a_collapse_in_volume_is_a_warning_and_no_alert(shop_file, cli):
    quiet = SHOP.chances * [1, 1, 0.1]
    shop_file.load("sales", SHOP.purchases(month(7), chances=quiet), replace_period="Date", force=True)
    shop_file.scores.refresh(force=True)
    far = shop_file.sql("select distinct CategoryCode, Volume from ScoreHealth where Volume like 'far%'")
    assert far.values.tolist() == [["3705", "far below"]]
    result = cli("check", shop_file.store.path, "--as-of", "2024-08-02")
    assert (result.code, "were expected" in result.err) == (0, True)
    assert "far fewer converted than expected" in Path(shop_file.report()["Report"][0]).read_text()
