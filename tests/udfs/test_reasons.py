"""The feature that truly drives a prediction leads its importance and its reasons."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit

import liftdb
from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.reasons.contributions import contributions
from liftdb.udfs.uplift.uplift_model import Curve, Predictor, UpliftModel


def test_a_sums_contributions_are_its_terms_less_their_means():
    values, background = np.array([[3, 5, 1]], np.float32), [[0, 0, 0], [2, 2, 2]]
    found = contributions(lambda rows: rows @ [10, 1, 7], values, background, [[0], [1, 2]])
    assert found.tolist() == [[20, 4]]


def test_one_feature_drives_the_outcome_and_another_the_effect(db):
    rng, size = np.random.default_rng(0), 6000
    rows = pd.DataFrame({"Income": rng.normal(size=size), "Channel": rng.choice(["app", "post"], size)})
    rows["Noise"], rows["Arm"] = rng.normal(size=size), rng.choice(["mail", "none"], size)
    is_moved = (rows["Arm"] == "mail") & (rows["Channel"] == "app")
    rows["Bought"] = rng.random(size) < 0.7 * expit(2 * rows["Income"] - 1) + 0.25 * is_moved
    db.load("rows", rows)
    db.scores.fit("buy", "rows", outcome="Bought", exclude="Arm")
    db.uplift.fit("mail", "rows", treatment="Arm", control="none", outcome="Bought", compare=())
    leaders = db.sql("select arg_max(Feature, Share) as Feature from FeatureImportance group by Model order by Model")
    assert leaders["Feature"].tolist() == ["Income", "Channel"]

    reasons = db.sql("select *, explain_score('buy', r) as Score, explain_uplift('mail', r) as Effect from rows r")
    assert reasons.query("Income > 1")["Score"].str.match(r"Income is [\d.]+ \(raises it\)").all()
    for channel, way in {"app": "raises", "post": "lowers"}.items():
        own = reasons.loc[reasons["Channel"] == channel, "Effect"]
        assert own.str.startswith(f"Channel is {channel} ({way} it)").mean() > 0.95


def test_purchases_are_explained_in_a_marketers_words_and_habit_leads(published):
    assert published.sql("select arg_max(Feature, Share) from FeatureImportance").iloc[0, 0] == "Habit"
    rows = published.sql(
        "select *, explain_score('scores', f) as Why from ScoreFeatures f where CustomerId < 'C0000400'"
    )
    for row in rows.query("Purchases >= 4").itertuples():
        assert f"bought it {row.Purchases:.0f} times, most recently {row.DaysSincePurchase:.0f} day" in row.Why
    assert rows["Why"].str.contains("has never bought it (lowers it)", regex=False).any()
    assert not rows["Why"].str.contains("has never bought it (raises it)", regex=False).any()
    assert rows["Why"].str.count(r"it\)").max() == 3


def test_one_who_stopped_shopping_is_told_so_and_gets_no_credit_for_taste(published):
    gone = "0 as VisitRate, 0 as ActivitySlow, 0 as ActivityFast, 0 as ExpectedWeeks, ln(0.0001) as Habit"
    rows = (
        f"select * replace ({gone}) from ScoreFeatures where Purchases = 0 order by CustomerId, CategoryCode limit 50"
    )
    reasons = published.sql(f"select explain_score('scores', f) as Why from ({rows}) f")["Why"]
    assert reasons.str.contains("has not shopped for over a year (lowers it)", regex=False).all()
    assert not reasons.str.contains("has never bought it (raises it)", regex=False).any()


def test_a_row_with_no_features_has_no_reasons(published):
    found = published.sql("select explain_score('scores', f) from range(2) left join ScoreFeatures f on false")
    assert found.isna().all(axis=None)


def test_rows_of_scores_are_pointed_to_their_features(published):
    with pytest.raises(liftdb.InputError, match="reads rows of ScoreFeatures"):
        published.sql("select explain_score('scores', s) from CustomerScores s limit 1")


@pytest.mark.parametrize(("slope", "reason"), [(0.0001, "nothing sets them apart"), (0.01, "Age is 1 (raises it)")])
def test_an_effect_that_hardly_varies_has_no_reasons(slope, reason):
    effect = Predictor([Curve(0, [0, 1], [0, 1])], [slope], constant=0.05)
    model = UpliftModel("spring", "mail", [Feature("Age")], effect, Predictor(), background=[[0], [1]])
    assert model.explain(pa.table({"Age": [1.0]})).tolist() == [reason]
