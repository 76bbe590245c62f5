"""The learners on arrays, against known effects."""

import json
from dataclasses import replace

import numpy as np
import pytest

from liftdb import InputError
from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.uplift.screen import screen
from liftdb.udfs.uplift.training import LEARNERS, eliminate_features
from liftdb.udfs.uplift.trial import Trial
from liftdb.udfs.uplift.uplift_model import UpliftModel
from liftdb.uplift.parameters import check_parameters, for_forests

FEATURES = [Feature("gap"), Feature("kind", ["a", "b", "c"]), Feature("noise"), Feature("more noise")]
QUICK = {"n_estimators": 20, "learning_rate": 0.25}


def world(effect, *, is_amount=False, rows=3000, seed=0):
    """Return a trial whose chance of treatment rises with the outcome, and its true effects."""
    rng = np.random.default_rng(seed)
    values = rng.random((rows, 4)).astype(np.float32)
    values[:, 1], chance = rng.integers(3, size=rows), 0.15 + 0.4 * values[:, 0].astype(float)
    treated, truth = rng.random(rows) < chance, effect(values)
    mean = 0.1 + 0.3 * values[:, 0] + treated * truth
    outcome = rng.normal(mean, 0.3) if is_amount else (rng.random(rows) < mean) * 1.0
    values[::50, 2], values[1::50, 3] = np.nan, np.inf
    return Trial(
        FEATURES, values, treated, outcome, chance, is_binary=not is_amount, threads=1, parameters=QUICK
    ), truth


def by_kind(values):
    return 0.4 * (values[:, 1] == 1)


@pytest.mark.parametrize("is_amount", [False, True])
@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_finds_the_effect_and_survives_storage(learner, is_amount):
    trial, (new, truth) = world(by_kind, is_amount=is_amount, rows=12_000)[0], world(by_kind, seed=1)
    predictor = LEARNERS[learner](trial)
    assert np.sqrt(np.mean((predictor(new.values) - truth) ** 2)) < truth.std() / 2
    description, forests = UpliftModel("mail", "Email", FEATURES, predictor, predictor).dump()
    restored = UpliftModel.restore(json.loads(json.dumps(description)), forests)
    np.testing.assert_array_equal(restored.uplift(new.values), predictor(new.values))


def test_auto_shrinks_to_the_average_when_there_is_nothing_to_find():
    trials = [world(lambda values: np.full(len(values), 0.1), rows=6000, seed=seed)[0] for seed in range(3)]
    auto, t = (np.array([LEARNERS[name](trial)(trial.values) for trial in trials]) for name in ("auto", "t"))
    assert auto.mean() == pytest.approx(0.1, abs=0.03)  # Four standard errors.
    assert auto.std(axis=1).mean() < t.std(axis=1).mean() / 3


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_calibration_repairs_an_underfitted_model(method):
    trial, truth = world(by_kind, rows=6000)
    stunted = replace(trial, parameters={"n_estimators": 3})
    plain, calibrated = (LEARNERS["t"](each)(trial.values) for each in (stunted, replace(stunted, calibrate=method)))
    assert np.abs(calibrated - truth).mean() < np.abs(plain - truth).mean() / 2


def test_elimination_keeps_the_feature_that_moves_the_effect():
    kept = eliminate_features("dr", replace(world(by_kind, rows=6000)[0], parameters={}))
    assert 1 in kept and len(kept) <= 2


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_tiny_trial_in_which_no_control_responded_still_fits(learner):
    trial = world(by_kind, rows=80)[0]
    uplift = LEARNERS[learner](replace(trial, outcome=trial.outcome * trial.treated))(trial.values)
    assert np.all(np.abs(uplift) <= 1)


def test_the_screen_keeps_the_few_columns_of_a_wide_table_that_matter():
    rng = np.random.default_rng(0)
    values, treated = rng.normal(size=(2000, 120)).astype(np.float32), rng.random(2000) < 0.5
    outcome, features = rng.normal(values[:, 7] + 2 * treated * values[:, 90]), [Feature(f"f{n}") for n in range(120)]
    kept = screen(Trial(features, values, treated, outcome, np.full(2000, 0.5), is_binary=False))
    assert {7, 90} <= set(kept) and len(kept) < 10


def test_a_parameter_wins_over_the_default_under_either_name():
    trial = replace(world(by_kind, rows=80)[0], parameters=for_forests({"eta": 0.7, "lambda": 3}, FEATURES))
    settings, _ = trial.settings(trial.outcome_trees)
    assert (settings["learning_rate"], settings["reg_lambda"]) == (0.7, 3) and not {"eta", "lambda"} & set(settings)


@pytest.mark.parametrize("constraints", ["(-1,0,0,0)", {"gap": -1}])
def test_monotone_constraints_hold_against_the_rows(constraints):
    check_parameters(given := QUICK | {"monotone_constraints": constraints})
    trial = replace(world(lambda values: 0.5 * values[:, 0], rows=1000)[0], parameters=for_forests(given, FEATURES))
    rising = np.column_stack([np.linspace(0, 1, 20), np.zeros((20, 3))]).astype(np.float32)
    assert np.all(np.diff(LEARNERS["transformed"](trial)(rising)) <= 1e-9)
    with pytest.raises(InputError, match="'kind' is text"):
        for_forests({"monotone_constraints": "(0,1,0,0)"}, FEATURES)
