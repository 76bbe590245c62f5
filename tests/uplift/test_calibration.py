import json
from dataclasses import asdict

import numpy as np
import pytest
from scipy.special import expit

from liftdb.udfs.calibration import METHODS, Calibration

GRID = np.linspace(-2, 2, 21)


@pytest.mark.parametrize("method", METHODS)
def test_recovers_the_true_probability_and_survives_json(method):
    rng = np.random.default_rng(1)
    margin = rng.normal(0, 2, 100_000)
    fitted = Calibration.fit(margin, rng.random(margin.size) < expit(margin / 2 - 1), method=method)
    restored = Calibration(**json.loads(json.dumps(asdict(fitted))))
    np.testing.assert_allclose(restored(GRID), expit(GRID / 2 - 1), atol=0.04)


def test_weighted_rates_give_the_same_curve_as_their_rows():
    rows = Calibration.fit(np.repeat([-1, 1], 1000), np.repeat([1, 0, 1, 0], [100, 900, 400, 600]))
    rates = Calibration.fit(np.array([-1, 1]), np.array([0.1, 0.4]), np.array([1000, 1000]))
    np.testing.assert_allclose(rates(GRID), rows(GRID))
    np.testing.assert_allclose(rates(np.array([-1, 1])), [0.1, 0.4], atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("margin", "outcome", "rate"),
    [
        pytest.param([1, 2, 3, 4], [0, 0, 0, 0], 0.1, id="one class"),
        pytest.param([2, 2, 2, 2], [0, 1, 0, 0], 0.25, id="constant margin"),
        pytest.param([1, 2, 3, 4], [1, 1, 0, 0], 0.5, id="backwards"),
    ],
)
def test_nothing_to_learn_gives_a_flat_line(method, margin, outcome, rate):
    np.testing.assert_allclose(Calibration.fit(np.array(margin), np.array(outcome), method=method)(GRID), rate)
