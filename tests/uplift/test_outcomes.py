"""Further outcomes and arm against arm, beside SciPy's tests."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

SIZE = 4_000


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    arm, habit = rng.choice(["none", "a", "b", "c"], SIZE), rng.normal(size=SIZE)
    return pd.DataFrame(
        {
            "arm": arm,
            "habit": habit,
            "bought": rng.binomial(1, 0.3 + 0.1 * (arm == "a")),
            "minutes": 50 + 10 * habit + 3 * (arm == "b") + rng.normal(0, 3, SIZE),
        }
    )


@pytest.fixture(scope="module")
def read_out(open_db, rows):
    open_db.uplift.fit(
        "mail",
        rows,
        treatment="arm",
        control="none",
        outcome="bought",
        also="minutes",
        compare=(),
        param={"n_estimators": 5},
    )
    return open_db


def test_a_further_outcome_is_no_feature(read_out):
    assert set(read_out.sql("from UpliftFeatures where Used").Feature) == {"habit"}


def test_each_outcome_is_given_plain_and_adjusted(read_out, rows):
    effect = read_out.sql("from OutcomeEffects where Outcome = 'minutes' and Arm = 'b'").iloc[0]
    welch = stats.ttest_ind(rows.minutes[rows.arm == "b"], rows.minutes[rows.arm == "none"], equal_var=False)
    np.testing.assert_allclose([effect.Low, effect.High], welch.confidence_interval(), atol=0.005)
    assert effect.AdjustedLow < 3 < effect.AdjustedHigh
    assert effect.AdjustedHigh - effect.AdjustedLow < 0.4 * (effect.High - effect.Low)


def test_arm_against_arm_allows_for_the_three_pairs(read_out, rows):
    pairs = read_out.sql("from ArmComparisons where Outcome = 'minutes'")
    assert len(pairs) == 3
    for pair in pairs.itertuples():
        one, other = rows.minutes[rows.arm == pair.Arm], rows.minutes[rows.arm == pair.OtherArm]
        welch = stats.ttest_ind(one, other, equal_var=False)
        np.testing.assert_allclose([pair.Low, pair.High], welch.confidence_interval(1 - 0.05 / 3), atol=0.005)
        assert pair.PValue == pytest.approx(min(3 * welch.pvalue, 1), abs=0.002)
