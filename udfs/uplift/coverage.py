"""Find whom a campaign covered, since it says nothing of customers who are unlike all of them."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.trees.crossfit import Binned, Task
from liftdb.udfs.trees.forest import Forest
from liftdb.udfs.uplift.chances import BORDER, BORDER_TREES, FINER_BINS
from liftdb.udfs.uplift.uplift_model import Overlap, Ranges

SELDOM = 0.25  # A customer is untested if their chance of having been tested is under this share of the tested's.
FEW_UNTESTED = 0.01  # Under this share of all customers, the untested are taken for noise of the trees.
LEAST_LEAF_WEIGHT = 20
TAIL = 0.01  # A range reaches as far beyond its last row as that row lies beyond this quantile...
SLACK = 0.25  # ...and this share of the middle half's width further, since features drift.


def among_all(
    features: Sequence[Feature], values: np.ndarray, is_tested: np.ndarray, people: np.ndarray
) -> Overlap | None:
    """Return what tells the tested from other customers, or None if they are a fair sample of all.

    Each row stands for so many `people`: one number for the tested rows, and another for the rest.
    """
    if is_tested.all():
        return None
    rows = Binned(features, values, np.zeros(len(values), int), FINER_BINS)
    trees = Task(rows, is_tested, None, None, BORDER | {"min_child_weight": LEAST_LEAF_WEIGHT}).grow(BORDER_TREES)
    forest, thinning = Forest.verified(trees), np.log(people[is_tested][0] / people[~is_tested][0])
    chances = expit(forest.margin(values) + thinning)
    least = SELDOM * chances[is_tested].mean()
    if np.average(chances < least, weights=people) < FEW_UNTESTED:
        return None
    return Overlap(features, forest, float(logit(least) - thinning))


def ranges(features: Sequence[Feature], values: np.ndarray) -> Ranges:
    """Return the range of each feature in the campaign's rows, for when no other customers are known."""
    lowest, highest = [], []
    for column in values.T:
        known = column[np.isfinite(column)].astype(np.float64)
        first, low, lower, upper, high, last = np.quantile(
            known if len(known) else [0], [0, TAIL, 0.25, 0.75, 1 - TAIL, 1]
        )
        lowest.append(float(first - (low - first) - SLACK * (upper - lower)))
        highest.append(float(last + (last - high) + SLACK * (upper - lower)))
    return Ranges(features, lowest, highest, (~np.isfinite(values)).any(axis=0).tolist())
