import numpy as np
import pytest

from liftdb.udfs.calibration import Calibration


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("rows", "weight"), [(2, 1e9), (50, 1e7), (5000, 1e4)])
def test_separable_classes_calibrate_without_a_warning(rows, weight):
    margin = np.random.default_rng(0).normal(size=rows)
    for outcome in (margin > np.median(margin), margin == margin.max()):
        assert Calibration.fit(margin, outcome, np.full(rows, weight)).slope > 0
