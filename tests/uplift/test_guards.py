"""Bad input is named, and costs nothing."""

import numpy as np
import pandas as pd
import pytest
from uplift_honesty import examined

from liftdb import InputError
from liftdb.demo.experiment import simulate
from liftdb.terms.assignment import Assignment

ROWS = simulate(600).rows[["CustomerId", "Arm", "Outcome", "Recency", "Channel"]]


@pytest.fixture(scope="module")
def loaded(open_db):
    open_db.load("campaign", ROWS)
    return open_db


def spoiled(column, value):
    return ROWS.assign(**{column: [value, *ROWS[column].astype(type(value))[1:]]})


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (ROWS, {"control": "none"}, "No row has Arm = 'none'. Found: 'Control', 'Email'"),
        (ROWS, {"outcome": "Bought"}, "no column 'Bought'"),
        (ROWS, {"outcome": "Arm"}, "each need their own column"),
        (ROWS, {"outcome": "Channel"}, "holds 'Phone'"),
        (ROWS.assign(Outcome=np.where(ROWS.Outcome, "WAHR", "FALSCH")), {}, r"'FALSCH'. \(\d+.* or .*'WAHR'. \(\d+"),
        (ROWS, {"outcome": "Outcome * Recency / Outcome"}, "divides by zero.*buyers alone"),
        (ROWS, {"arm": "Post"}, "--arm names 'Post', which is not one of the treated arms"),
        (ROWS, {"param": {"tree_method": "exact"}}, "tree_method=exact cannot read"),
        (ROWS, {"param": {"eta": 0.1, "learning_rate": 0.2}}, "are one parameter"),
        (ROWS, {"treatment": "CustomerId", "id": None}, "over 100 values"),
        (ROWS, {"exclude": ["Recency", "Channel"]}, "no column left"),
        (ROWS, {"propensity": "Recency"}, "above 0 and below 1"),
        (ROWS, {"learner": "forest"}, "no learner 'forest'"),
        (ROWS, {"holdout": 1}, "between 0 and 1"),
        (ROWS, {"param": {"max_dept": 2}}, "no parameter 'max_dept'"),
        (ROWS, {"param": {"max_depth": "deep"}}, "XGBoost refuses"),
        (ROWS, {"outcome": "Recency", "calibrate": "sigmoid"}, "is an amount"),
        (ROWS, {"propensity": 1.5}, "the share planned"),
        (ROWS, {"strata": "Arm"}, "each need their own column"),
        (ROWS, {"strata": "CustomerId", "id": None}, "No value of 'CustomerId' has customers from every arm"),
        (ROWS.assign(Store=ROWS.Arm), {"cluster": "Store"}, "is a single 'Store'"),
        (ROWS.assign(Store=ROWS.Recency.where(ROWS.index > 1)), {"cluster": "Store"}, "blank in 2 rows"),
        (ROWS.assign(Outcome=2 - ROWS.Outcome), {}, '--outcome "Outcome = 1" or --outcome "Outcome = 2"'),
        (ROWS.assign(order=2 * ROWS.Outcome - 1), {"outcome": "order"}, """--outcome '"order" = 1'"""),
        (ROWS.assign(Outcome=ROWS.Outcome.where(ROWS.index > 9, 99)), {}, r"when Outcome in \(0, 1\)"),
        (ROWS.assign(Outcome=ROWS.Recency.where(ROWS.Outcome == 1)), {}, r'--outcome "coalesce\(Outcome, 0\)"'),
        (ROWS.assign(Outcome=np.where(ROWS.Outcome, None, "yes")), {}, r"coalesce\(Outcome <> '', false\)"),
        (ROWS, {"outcome": "sum(Outcome)"}, "cannot be worked out from each row"),
        (ROWS, {"outcome": "Outcome + (select 1)"}, "each row's own columns"),
        (ROWS, {"outcome": "Outcome total"}, "no column 'Outcome total'"),
        (ROWS, {"outcome": "Outcome) + (1"}, "Nor is it an expression"),
        (ROWS, {"outcome": "Arm = 'Email'"}, "each need their own column"),
        (ROWS[:0], {}, "no rows"),
        (ROWS[:30], {}, "too few"),
        (ROWS.assign(Arm="Control"), {}, "Every row has Arm = 'Control'"),
        (ROWS.assign(Outcome=0), {}, "nothing to learn"),
        (pd.concat([ROWS, ROWS[:1]]), {}, "is 'E0-000000' in 2 rows.*--cluster CustomerId"),
        (spoiled("CustomerId", ""), {}, "is missing in 1 of the rows"),
        (spoiled("Outcome", np.inf), {}, "holds 'inf'"),
        (spoiled("Recency", "C536379"), {}, "'Recency' .* 'C536379'"),
    ],
)
def test_a_fit_refuses(loaded, fit, rows, options, message):
    with pytest.raises(InputError, match=message):
        fit(loaded, "campaign" if rows is ROWS else rows, **options)


@pytest.mark.parametrize(("labels", "control"), [((False, True), "No"), ((0.0, 1.0), "false"), (("No", "Yes"), 0)])
def test_control_and_outcome_are_understood_in_any_type(open_db, labels, control):
    rows = ROWS.assign(Arm=np.take(labels, ROWS.Arm == "Email"), Outcome=np.take(labels, ROWS.Outcome))
    sample, *_ = examined(open_db.store.session, rows, Assignment("Arm", str(control)), "Outcome")
    assert sample.outcome[~sample.treated].mean() == pytest.approx(ROWS.Outcome[ROWS.Arm == "Control"].mean())


def test_giveaways_ids_and_rows_without_an_outcome_are_left_out(open_db, fit, caplog):
    rows, rng = simulate(3000).rows[[*ROWS.columns, "Tenure"]], np.random.default_rng(0)
    rows = rows.assign(
        Opened=(rows.Arm == "Email") & (rng.random(3000) < 0.2),
        Basket=rows.Outcome * rng.gamma(2, 20, 3000),
        Line=np.arange(3000) * 3,
        Country="UK",
        Joined=pd.Timestamp("2020-01-01") + pd.to_timedelta(rows.Tenure, "D"),
        Outcome=rows.Outcome.mask(rows.index < 7),
    )
    fit(open_db, rows, "leaky", id=None)
    reasons = open_db.sql("from UpliftFeatures where Experiment = 'leaky' and not Used").set_index("Feature").Reason
    expected = {"Opened": "the arm", "Basket": "the outcome", "Line": "row number", "CustomerId": "an id"}
    expected |= {"Country": "never varies", "Joined": "TIMESTAMP"}
    assert set(reasons.index) == set(expected)
    assert all(words in reasons[name] and repr(name) in caplog.text for name, words in expected.items())
    assert "Left out 7 rows" in caplog.text


def vetted(db, rows):
    return examined(db.store.session, rows, Assignment("Arm", "Control"), "Outcome", exclude=["CustomerId"])[1]


def test_a_blurred_copy_of_a_rare_outcome_is_left_out(open_db):
    rows = simulate(4000, world="rare").rows[ROWS.columns]
    rows = rows.assign(Copy=rows.Outcome + np.random.default_rng(0).normal(0, 0.05, 4000))
    assert list(vetted(open_db, rows).left_out) == ["Copy"]


def test_a_feature_that_settles_the_outcome_is_left_out_unless_it_is_kept(open_db, fit):
    rows = simulate(3000).rows[ROWS.columns]
    rows = rows.assign(Outcome=rows.Outcome * (rows.Channel != "Phone"))
    assert "--keep" in vetted(open_db, rows).left_out["Channel"]
    fit(open_db, rows, "kept", keep="channel")
    assert open_db.sql("from UpliftFeatures where Experiment = 'kept' and not Used").empty


def test_customers_beyond_the_tested_range_of_a_feature_are_unknown(open_db, fit):
    rows = simulate(6000).rows[ROWS.columns]
    limit = rows.Recency.quantile(0.3)
    fit(open_db, rows[(rows.Recency <= limit) & (rows.Channel != "Phone")], "narrow")
    open_db.uplift.score("narrow", rows)
    scored = rows.merge(open_db.sql("from UpliftScores where Experiment = 'narrow'"), on="CustomerId")
    is_unknown, by_phone = scored.CustomerType == "unknown", scored.Channel == "Phone"
    assert is_unknown[(scored.Recency > 1.3 * limit) | by_phone].all()
    assert not is_unknown[(scored.Recency <= limit) & ~by_phone].any()
