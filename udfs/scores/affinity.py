"""Learn which categories go together, so that what a customer buys elsewhere predicts what they will buy here.

Each category is regressed on the others, with a ridge, as in EASE (Steck 2019). The regression goes through the few
directions in which customers' purchases differ by more than noise. So a customer and a category are each a short
list of numbers, however many categories there are, and their affinity is the lists' dot product.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array
from threadpoolctl import threadpool_limits

MOST_DIRECTIONS = 32
RIDGE = 2  # In units of one category's variance.


@dataclass(frozen=True)
class Affinities:
    """With x a customer's strengths in the leading categories, their tastes are x @ loadings.

    Their affinity for category k is constants[k] + tastes @ appeals[k] - own[k] * x[k], where the last term takes
    the category's own purchases back out. It predicts x[k] over its mean.
    """

    loadings: np.ndarray  # By leading category and direction.
    appeals: np.ndarray  # By category and direction.
    constants: np.ndarray
    own: np.ndarray


def fit_affinities(strengths: csc_array, leading: int) -> Affinities:
    """Take whole numbers by customer and category. Only the first `leading` categories predict; all are predicted."""
    customers, categories = max(strengths.shape[0], 1), strengths.shape[1]
    means = strengths.sum(axis=0) / customers
    spreads = np.sqrt(np.maximum(strengths.power(2).sum(axis=0) / customers - means**2, 0))
    per_spread = _inverse(spreads)
    products = (strengths.T @ strengths[:, :leading]).toarray()  # Exact, so the customers' order cannot matter.
    correlations = (products / customers - np.outer(means, means[:leading])) * np.outer(
        per_spread, per_spread[:leading]
    )

    with threadpool_limits(1):  # The last digits would depend on the threads.
        variances, directions = np.linalg.eigh(correlations[:leading])
        noise = (1 + np.sqrt(leading / customers)) ** 2  # The most that unrelated categories show (Marchenko-Pastur).
        kept = np.flatnonzero(variances > noise)[::-1][:MOST_DIRECTIONS]
        variances, directions = variances[kept], directions[:, kept]
        slopes = correlations @ directions / (variances + RIDGE)

        leverage = np.zeros(categories)
        leverage[:leading] = (slopes[:leading] * directions).sum(axis=1)
        scale = _inverse(means) / (1 - leverage)
        loadings = directions * per_spread[:leading, None]
        appeals = slopes * (spreads * scale)[:, None]
        own = leverage * scale
        constants = 1 - appeals @ (means[:leading] @ loadings) + own * means
    return Affinities(loadings, appeals, constants, own)


def _inverse(values: np.ndarray) -> np.ndarray:
    """A category that nobody buys, or everybody alike, says nothing."""
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 1e-6)
