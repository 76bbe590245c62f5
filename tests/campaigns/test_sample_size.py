import numpy as np
import pytest
from scipy import stats

from liftdb import InputError


def test_a_test_of_that_size_finds_its_effect_as_often_as_asked(published):
    sizes = published.sql("select sample_size(0.1, 0.02), sample_size(0.1, 0.02, holdout := 0.1)")
    assert sizes.values.tolist() == [[7682, 21853]]
    rng = np.random.default_rng(0)
    for base, effect, holdout, power in [(0.1, 0.02, 0.5, 0.8), (0.03, 0.01, 0.1, 0.8), (0.6, -0.05, 0.3, 0.95)]:
        size = published.sql(f"select sample_size({base}, {effect}, holdout := {holdout}, power := {power})").iloc[0, 0]
        held = rng.binomial(size, holdout, 4000)
        control, treated = rng.binomial(held, base), rng.binomial(size - held, base + effect)
        pooled = (control + treated) / size
        z = (treated / (size - held) - control / held) / np.sqrt(pooled * (1 - pooled) * (1 / held + 1 / (size - held)))
        assert np.mean(abs(z) > stats.norm.isf(0.025)) == pytest.approx(power, abs=0.025)


@pytest.mark.parametrize("arguments", ["10, 2", "0.1, 0", "0.1, 0.02, holdout := 0", "0.1, 0.02, power := 80"])
def test_an_impossible_plan_is_refused(published, arguments):
    with pytest.raises(InputError, match="such as"):
        published.sql(f"select sample_size({arguments})")
