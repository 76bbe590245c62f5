"""What a fit stores, judged against the simulator's truth."""

import numpy as np
import pandas as pd
import pytest
from uplift_honesty import examined

import liftdb
from liftdb.demo.experiment import simulate
from liftdb.terms.assignment import Assignment
from liftdb.uplift import sample


@pytest.fixture
def empty(open_db):
    """The module's open warehouse, with no experiment in it."""
    for name in open_db.sql("select distinct Experiment from UpliftVerdicts").Experiment:
        open_db.uplift.drop(name)
    return open_db


def test_the_verdict_and_the_effect_are_right(fitted):
    rows, truth = simulate(24_000, seed=1)
    effect, means = fitted.sql("from ExperimentEffects").iloc[0], rows.groupby("Arm").Outcome.mean()
    assert effect.Effect == pytest.approx(means.Email - means.Control)
    assert effect.Low < truth.mean() < effect.High
    verdict = fitted.sql("from UpliftVerdicts").iloc[0]
    assert verdict.HasEffect and verdict.TargetingHelps and verdict.LooksRandomized
    assert "Email raised Outcome" in verdict.Verdict and "Targeting beats random" in verdict.Verdict


def test_the_views_hold_exactly_the_held_out_rows(fitted):
    held_out = fitted.sql("from UpliftHoldout")
    assert len(held_out) == pytest.approx(0.3 * 24_000, abs=2)
    assert fitted.sql("from Models").TrainingRows[0] == 24_000  # The model that scores is refitted.
    for view, macro in [("DecileUplift", "decile_uplift"), ("UpliftModels", "uplift_metrics")]:
        direct = fitted.sql(f"from {macro}('UpliftHoldout', Uplift, Treated, Outcome)").drop(columns="Cohort")
        pd.testing.assert_frame_equal(fitted.sql(f"from {view} where Model = 'auto'")[direct.columns], direct)
    assert fitted.sql("from UpliftHistogram").Customers.sum() == len(held_out)
    curves = fitted.sql("from GainBySplit where Model = 'auto'").groupby("Split").Customers.agg(["size", "max"])
    assert curves.to_dict("index") == {
        "held-out": {"size": 200, "max": len(held_out)},
        "training": {"size": 200, "max": 24_000 - len(held_out)},
    }
    assert fitted.sql("select max(Customers) as n from CumulativeGain").n[0] == len(held_out)


def test_held_out_outcomes_have_no_say_in_the_model_or_the_cut_off(empty, fit):
    def decisions(rows):
        fit(empty, rows, learner="t", select_features=True)
        empty.uplift.policy("mail", value=10, cost=0.5)
        return empty.sql(
            "select CustomerId, Uplift, Cutoff from UpliftHoldout, TargetingPolicy where Chosen order by all"
        )

    rows = simulate(1500).rows[["CustomerId", "Arm", "Outcome", "Recency", "Visits"]]
    before = decisions(rows)
    flipped = rows.assign(Outcome=rows.Outcome.mask(rows.CustomerId.isin(before.CustomerId), 1 - rows.Outcome))
    pd.testing.assert_frame_equal(decisions(flipped), before, check_exact=True)


@pytest.mark.parametrize("id", [pytest.param("CustomerId", marks=pytest.mark.full), None])
def test_row_order_and_threads_change_nothing(tmp_path, fit, monkeypatch, id):
    monkeypatch.setattr(sample, "MOST_ROWS", 1500)
    rows = simulate(2000).rows[["Arm", "Outcome", "Visits", "Channel", *([id] if id else [])]]  # Mostly identical rows.
    results = []
    for threads, order in ((1, rows), (2, rows.sample(frac=1, random_state=0))):
        db = liftdb.connect(tmp_path / f"{threads}.duckdb", threads=threads)
        with db.store.write("test"):
            fit(db, order, id=id, learner="auto")
            results.append(db.sql("from UpliftHoldout order by all"))
    pd.testing.assert_frame_equal(*results, check_exact=True)
    assert len(results[0]) == pytest.approx(450, abs=2)
    assert db.sql("select Treated + Control as n from ExperimentEffects").n[0] == 2000


def test_importance_names_what_moves_the_effect_and_not_what_moves_the_outcome(fitted):
    shares = fitted.sql("from FeatureImportance as f join UpliftVerdicts on StoredModel = f.Model order by Share desc")
    assert shares.Share[shares.Feature.isin(["Recency", "OpenRate", "Channel", "Visits"])].sum() > 0.8


def test_the_trees_conditions_split_the_held_out_rows_as_reported(fitted):
    leaves = fitted.sql("from UpliftTree order by Leaf")
    for leaf in leaves.itertuples():
        rows = fitted.sql(f"from campaign semi join UpliftHoldout using (CustomerId) where {leaf.Condition}")
        means = rows.groupby("Arm").Outcome.mean()
        assert (len(rows), means.Email - means.Control) == (
            leaf.Treated + leaf.Control,
            pytest.approx(leaf.ActualUplift),
        )
    assert (leaves.Treated + leaves.Control).sum() == len(fitted.sql("from UpliftHoldout"))
    assert leaves.Low.iloc[0] > leaves.High.iloc[-1]


def test_the_paired_comparison_is_tighter_than_two_separate_ones(fitted):
    models, paired = fitted.sql("from UpliftModels").set_index("Model"), fitted.sql("from UpliftComparisons").iloc[0]
    assert paired.AutocDifference == pytest.approx(models.Autoc["auto"] - models.Autoc["s"])
    assert 0 < paired.High - paired.Low < np.hypot(*(models.AutocHigh - models.AutocLow))


def test_a_known_propensity_removes_the_bias_and_the_warning(empty, fit):
    rng = np.random.default_rng(5)
    x = rng.random(6000)
    chance = 0.15 + 0.7 * x
    treated = rng.random(x.size) < chance
    y = 10 * x + treated * 2 * x + rng.normal(size=x.size)  # The mean effect is 1.
    rows = pd.DataFrame({"x": x, "p": chance, "Arm": np.where(treated, "Email", "Control"), "Outcome": y})
    *_, doubts = examined(empty.store.session, rows, Assignment("Arm", "Control"), "Outcome", exclude=["p"])
    assert "do not look randomized: they differ in 'x'" in doubts["Email"]
    assert y[treated].mean() - y[~treated].mean() > 3

    assert fit(empty, rows, id=None, propensity="p", learner="auto").LooksRandomized[0]
    effect = empty.sql("from ExperimentEffects").iloc[0]
    assert abs(effect.Effect - 1) < effect.High - effect.Low
    empty.uplift.score("mail", pd.DataFrame({"x": [0.25, 0.75]}))
    np.testing.assert_allclose(empty.sql("from UpliftScores order by CustomerId").Uplift, [0.5, 1.5], atol=0.2)


def test_balance_is_the_standardized_mean_difference(fitted):
    age = simulate(24_000, seed=1).rows.groupby("Arm").Age
    expected = (age.mean().Email - age.mean().Control) / np.sqrt(age.var(ddof=0).mean())
    stored = fitted.sql("from CovariateBalance where Feature = 'Age' order by Level nulls first")
    assert stored.StandardizedDifference[0] == pytest.approx(expected) and stored.Level[1] == "(missing)"


@pytest.mark.full
def test_odd_names_work_from_fit_to_drop(db, fit):
    odd = """ "it's" {{ x }};-- 顧客 %s"""[1:]
    rows = simulate(1500).rows[["CustomerId", "Arm", "Outcome", "Channel", "Recency", "Visits"]]
    rows = rows.assign(Arm=rows.Arm + odd, Channel=rows.Channel + odd).add_suffix(odd)
    rows = rows.rename(columns={"Recency" + odd: "position", "Visits" + odd: "features"})
    db.load("table" + odd, rows)
    roles = {"treatment": "Arm" + odd, "control": "Control" + odd, "outcome": "Outcome" + odd, "id": "CustomerId" + odd}
    assert fit(db, "table" + odd, odd, learner="t", **roles).Arm[0] == "Email" + odd
    assert db.uplift.score(odd, "table" + odd).Customers.sum() == 1500
    assert db.uplift.policy(odd, value=10, cost=0).Customers[1] == 1500
    assert db.uplift.check(odd, "table" + odd).Treated.sum() == rows["Arm" + odd].str.startswith("Email").sum()
    db.uplift.drop(odd)
    tables = db.sql(
        "select table_name from duckdb_columns() where column_name in ('experiment', 'model')"
        " and schema_name = '_liftdb' group by all"
    ).table_name
    assert db.sql(" union all ".join(f"select 1 from _liftdb.{table}" for table in tables)).empty


@pytest.mark.full
def test_hillstrom(cli, data, db):
    roles = ["--treatment", "segment", "--control", "No E-Mail", "--outcome", "visit"]
    roles += ["--learner", "s", "--compare", "s"]
    run = cli("uplift", "fit", db.store.path, "mail", "--from", data / "hillstrom.csv.gz", *roles)
    assert run.err.count("The model does not use") == 1 and "'conversion', 'spend'" in run.err
    assert db.sql("from UpliftVerdicts").Doubt.isna().all()
    assert "\nArm Womens E-Mail raised visit" in run.out
    assert db.sql("from ExperimentEffects order by Arm").Effect.round(4).tolist() == [0.0766, 0.0452]
    sizes = db.sql("select sum(Treated + Control) as n from DecileUplift group by Arm, Model").n
    assert sorted(sizes) == [12_783, 12_807]


@pytest.mark.full
def test_starbucks_was_split_as_planned(db, data, fit):
    roles = {"treatment": "Promotion", "control": "No", "outcome": "purchase", "id": "ID"}
    verdict = fit(db, data / "starbucks-test.csv.gz", **roles, propensity=0.5, param={"n_estimators": 2}).iloc[0]
    assert verdict.HasEffect and verdict.LooksRandomized


@pytest.mark.full
def test_welfare_is_harmful_and_its_row_numbers_are_no_feature(db, data, fit):
    verdict = fit(db, data / "welfare.csv", treatment="D", control=0, outcome="Y", id=None)
    assert "lowered Y by 34.6 percentage points" in verdict.Verdict[0]
    used = db.sql("from UpliftFeatures where Used").Feature
    assert set(used) == {"age", "polviews", "income", "educ", "marital", "sex"}


@pytest.mark.full
def test_a_wide_table_keeps_the_few_columns_that_matter(db, fit):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(3_000, 120))).add_prefix("f")
    rows["Arm"] = rng.choice(["Email", "Control"], 3_000)
    rows["Outcome"] = 10 + rows.f7 + 2 * (rows.Arm == "Email") * rows.f90 + rng.normal(size=3_000)
    assert fit(db, rows, id=None, param={}).TargetingHelps[0]
    used = set(db.sql("from UpliftFeatures where Used").Feature)
    assert {"f7", "f90"} <= used and len(used) < 10
