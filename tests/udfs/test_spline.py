import numpy as np
import pytest
from scipy.interpolate import UnivariateSpline
from scipy.spatial import ConvexHull

from liftdb.udfs.scores.spline import Spline, envelope, trusted_curve


def month(seed, customers=3000, rate=0.3):
    converted = np.random.default_rng(seed).random(customers) < rate * np.exp(-5 * np.linspace(0, 1, customers)) + 0.01
    return np.arange(1, customers + 1), converted.cumsum()


@pytest.mark.parametrize("seed", range(5))
def test_with_no_minimum_of_conversions_it_is_scipys_spline_through_the_lower_hull(seed):
    customers, conversions = month(seed)
    x, lift = customers[99:] / 3000, (conversions / customers / (conversions[-1] / 3000))[99:]
    hull = ConvexHull(np.c_[x, lift])
    lower = np.unique(hull.simplices[hull.equations[:, 1] < 0])
    reference = UnivariateSpline(x[lower], lift[lower], k=1, s=0, ext="const")
    percentiles = np.linspace(0, 100, 1001)
    ours = envelope(*trusted_curve([(customers, conversions)], 100, 0))
    np.testing.assert_allclose(ours(percentiles), np.maximum(reference(1 - percentiles / 100), 1), atol=1e-9)


def test_the_smallest_group_holds_enough_customers_and_conversions():
    customers, conversions = month(0, rate=0.05)
    fractions, _ = trusted_curve([(customers, conversions)], 100, 25)
    assert fractions[0] * 3000 == pytest.approx(customers[conversions == 25][0])


def test_a_curve_that_dips_below_one_is_held_at_one():
    spline = envelope(np.array([0.1, 0.5, 0.75, 1.0]), np.array([2.5, 0.5, 0.9, 1.0]))
    assert spline.fractions == pytest.approx([0.1, 0.4])
    assert spline(np.array([100, 75, 50, 10])).tolist() == pytest.approx([2.5, 1.75, 1, 1])


def test_pooled_months_add_their_conversions_at_the_same_fraction():
    small, large = (np.array([100, 200]), np.array([9, 10])), (np.array([100, 400]), np.array([15, 30]))
    fractions, lifts = trusted_curve([small, large], 100, 25)
    assert (fractions.tolist(), lifts.tolist()) == ([0.5, 1], [(9 + 20) / 40 / 0.5, 1])


@pytest.mark.parametrize("conversions", [[0, 0], [3, 4]])
def test_too_few_conversions_promise_one(conversions):
    assert envelope(*trusted_curve([(np.array([100, 200]), np.array(conversions))], 100, 25)) == Spline()
