"""The learners on arrays, against known effects."""

import json
from dataclasses import replace

import numpy as np
import pytest

from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.uplift.training import LEARNERS, eliminate_features
from liftdb.udfs.uplift.trial import Trial
from liftdb.udfs.uplift.uplift_model import UpliftModel

FEATURES = [Feature("gap"), Feature("kind", ["a", "b", "c"]), Feature("noise"), Feature("more noise")]


def world(effect, *, is_amount=False, rows=6000, seed=0):
    """Return a trial whose chance of treatment rises with the outcome, and its true effects."""
    rng = np.random.default_rng(seed)
    values = rng.random((rows, 4)).astype(np.float32)
    values[:, 1], chance = rng.integers(3, size=rows), 0.15 + 0.4 * values[:, 0].astype(float)
    treated, truth = rng.random(rows) < chance, effect(values)
    mean = 0.1 + 0.3 * values[:, 0] + treated * truth
    outcome = rng.normal(mean, 0.3) if is_amount else (rng.random(rows) < mean) * 1.0
    values[::50, 2], values[1::50, 3] = np.nan, np.inf
    return Trial(FEATURES, values, treated, outcome, chance, is_binary=not is_amount, threads=1), truth


def by_kind(values):
    return 0.4 * (values[:, 1] == 1)


@pytest.mark.parametrize("is_amount", [False, True])
@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_finds_the_effect_and_survives_storage(learner, is_amount):
    predictor, (new, truth) = LEARNERS[learner](world(by_kind, is_amount=is_amount)[0]), world(by_kind, seed=1)
    assert np.sqrt(np.mean((predictor(new.values) - truth) ** 2)) < truth.std() / 2
    description, forests = UpliftModel("mail", "Email", FEATURES, predictor, predictor).dump()
    restored = UpliftModel.restore(json.loads(json.dumps(description)), forests)
    np.testing.assert_array_equal(restored.uplift(new.values), predictor(new.values))


def test_auto_shrinks_to_the_average_when_there_is_nothing_to_find():
    trials = [world(lambda values: np.full(len(values), 0.1), seed=seed)[0] for seed in range(3)]
    auto, t = (np.array([LEARNERS[name](trial)(trial.values) for trial in trials]) for name in ("auto", "t"))
    assert auto.mean() == pytest.approx(0.1, abs=0.03)  # Four standard errors.
    assert auto.std(axis=1).mean() < t.std(axis=1).mean() / 3


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_calibration_repairs_an_underfitted_model(method):
    trial, truth = world(by_kind)
    stunted = replace(trial, parameters={"n_estimators": 3})
    plain, calibrated = (LEARNERS["t"](each)(trial.values) for each in (stunted, replace(stunted, calibrate=method)))
    assert np.abs(calibrated - truth).mean() < np.abs(plain - truth).mean() / 2


def test_elimination_keeps_the_feature_that_moves_the_effect():
    kept = eliminate_features("dr", world(by_kind)[0])
    assert 1 in kept and len(kept) <= 2


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_tiny_trial_in_which_no_control_responded_still_fits(learner):
    trial = world(by_kind, rows=80)[0]
    uplift = LEARNERS[learner](replace(trial, outcome=trial.outcome * trial.treated))(trial.values)
    assert np.all(np.abs(uplift) <= 1)
