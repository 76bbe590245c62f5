"""Every published figure, against a slow and obvious calculation from ScoreHistory."""

import numpy as np
import pytest
from scipy import stats
from shops import SHOP
from sklearn.metrics import roc_auc_score

SEGMENT = "Month = '2024-06-01' and Market = 'South' and CategoryCode = '3705'"


@pytest.fixture(scope="module")
def rows(published):
    return published.sql(f"from ScoreHistory where {SEGMENT} order by Rank")


def test_outcomes_are_the_months_purchases(rows):
    sales = SHOP.history("2024-06", 1).query("CategoryCode == 3705")
    assert rows["Outcome"].tolist() == rows["CustomerId"].isin(sales["CustomerId"]).tolist()


def test_rank_and_percentile(rows):
    assert rows["RawScore"].duplicated().any()
    assert rows.sort_values(["RawScore", "CustomerId"], ascending=[False, True])["Rank"].tolist() == [
        *range(1, len(rows) + 1)
    ]
    np.testing.assert_allclose(rows["Percentile"], 100 * stats.rankdata(rows["RawScore"], "min") / len(rows))


def test_lift_score_orders_exactly_as_raw_score(published):
    differing = published.sql("""
        from ScoreHistory
        qualify rank() over (partition by Month, Market, CategoryCode order by LiftScore)
            != rank() over (partition by Month, Market, CategoryCode order by RawScore)
    """)
    assert differing.empty


def test_the_udfs_give_the_published_scores(published):
    gaps = published.sql("""
        select count(*), max(abs(predict_score('scores', f) - RawScore)),
            max(abs(predict_probability('scores_v1', f) - Probability)),
            max(abs(lift_score(Curve, Percentile) - LiftScore))
        from CustomerScores join ScoreFeatures f using (Month, Market, CategoryCode, CustomerId)
            join (select distinct Month, Market, CategoryCode, Curve from LiftCurves)
                using (Month, Market, CategoryCode)
    """).iloc[0]
    assert gaps.iloc[:3].tolist() == [published.sql("select Scores from Status").iloc[0, 0], 0, 0]
    assert 0 < gaps.iloc[3] < 0.001


def test_next_months_curve_is_this_months_cumulative_lift(published, rows):
    curve = published.sql(f"from LiftCurves where {SEGMENT.replace('06', '07')} order by Fraction")
    reached = (curve["Fraction"] * len(rows)).round().astype(int)
    np.testing.assert_allclose(curve["Lift"], [rows["Outcome"][:n].mean() / rows["Outcome"].mean() for n in reached])
    assert reached.iloc[0] >= 100
    assert (curve["Envelope"] <= curve["Lift"] + 1e-9).all()


def test_lift_checks(published, rows):
    checks = published.sql(f"from LiftChecks where {SEGMENT} order by MinLiftScore")
    assert checks["MinLiftScore"].tolist() == [*range(1, int(rows["LiftScore"].max()) + 1)]
    assert len(checks) >= 2
    for check in checks.itertuples():
        group = rows[rows["LiftScore"] >= check.MinLiftScore]
        assert (check.Customers, check.Conversions) == (len(group), group["Outcome"].sum())
        assert (check.PredictedLift, check.LiftFloor) == (group["LiftScore"].min(), group["LiftFloor"].iloc[-1])
        assert check.ActualLift == pytest.approx(group["Outcome"].mean() / rows["Outcome"].mean())
        assert check.ActualLow <= check.ActualLift <= check.ActualHigh
        assert check.LiftFloor <= check.PredictedLift


def test_bands(published, rows):
    for width in (5, 10):
        bands = published.sql(f"from ProbabilityBands where {SEGMENT} and BandWidth = {width} order by BandLow")
        expected = rows.groupby((rows["Probability"] * 100 / width).astype(int))[["Probability", "Outcome"]].mean()
        np.testing.assert_allclose(bands[["MeanProbability", "ActualRate"]], expected.astype(float))
    local = published.sql(f"from LocalLift where {SEGMENT} order by PercentileLow")
    band = (20 * (stats.rankdata(rows["RawScore"], "min") - 1)) // len(rows)
    np.testing.assert_allclose(local["LocalLift"], rows.groupby(band)["Outcome"].mean() / rows["Outcome"].mean())


def test_health(published, rows):
    health = published.sql(f"from ScoreHealth where {SEGMENT}").iloc[0]
    outcome = rows["Outcome"].to_numpy(int)
    past = rows["CustomerId"].map(SHOP.history("2024-01", 5).query("CategoryCode == 3705")["CustomerId"].value_counts())
    assert health["Auc"] == pytest.approx(roc_auc_score(outcome, rows["RawScore"]), abs=5e-4)  # The curve is thinned.
    assert health["CountingAuc"] == pytest.approx(roc_auc_score(outcome, past.fillna(0)))
    tie_means = rows.groupby("RawScore")["Outcome"].transform("mean")
    assert health["Top100Lift"] == pytest.approx(tie_means[:100].mean() / outcome.mean())
    above = outcome[: round(len(rows) * (1 - health["Crossing"] / 100))]
    wins = stats.binom.pmf(np.arange(101), 100, outcome.mean()) @ stats.binom.sf(np.arange(101), 100, above.mean())
    assert health["ChanceToBeatRandom"] == pytest.approx(wins)
    assert 0 < health["ScoreDrift"] < 0.5


def test_probability_is_near_the_true_chance(published, rows):
    truth = SHOP.chances[rows["CustomerId"].str[1:].astype(int), 2]
    standard_error = np.sqrt(truth.mean() / len(rows))
    assert abs(rows["Probability"].mean() - truth.mean()) < 4 * standard_error


def test_names_may_be_an_enum_that_differs_by_row(shop):
    gap = shop.sql("""
        select max(abs(predict_score(name::enum('scores', 'scores_v1'), f) - predict_score(name, f)))
        from (select *, if(hash(CustomerId) % 2 = 0, 'scores', 'scores_v1') as name from ScoreFeatures) f
    """)
    assert gap.iloc[0, 0] == 0
