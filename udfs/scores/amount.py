"""A model of how much a customer spends, given that they buy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.trees.forest import Forest, dataset, grow

TREES = {
    "objective": "reg:gamma",
    "base_score": 1,
    "max_depth": 3,
    "eta": 0.05,
    "max_bin": 64,
    "lambda": 50,
    "min_child_weight": 50,
}
MOST_TREES, FEWEST_TO_STOP_ON = 50, 30
MOST_TIMES_USUAL = 20  # In training, a spend counts for at most this many times what its basket usually leads to.
RIDGE_ROWS = 2  # The line's slopes shrink as if so many more rows said that the basket alone is right.


@dataclass(frozen=True)
class Amount:
    """The exponential of a line, which follows the biggest spenders as trees cannot, plus the trees' corrections."""

    columns: Sequence[int]  # The features in the line. The log of the usual basket is first.
    slopes: Sequence[float]
    intercept: float
    spread: float  # The variance of a buyer's spend, over the square of what is expected of them.
    forest: Forest

    def __call__(self, values: np.ndarray, chance: np.ndarray) -> np.ndarray:
        return np.exp(
            _line(_terms(values, self.columns, chance), self.slopes, self.intercept) + self.forest.margin(values)
        )

    @classmethod
    def fit(
        cls,
        features: Sequence[Feature],
        values: np.ndarray,
        line: Sequence[str],
        chance: np.ndarray,
        spend: np.ndarray,
        is_stopping: np.ndarray,
    ) -> "Amount":
        """Fit to buyers. The line is a Poisson regression, which gets the totals right where the money is."""
        from sklearn.linear_model import PoissonRegressor

        columns = [[feature.name for feature in features].index(name) for name in line]
        terms = _terms(values, columns, chance)
        basket = np.exp(terms[:, 0])
        baskets = np.minimum(spend / basket, MOST_TIMES_USUAL * np.median(spend / basket))
        fitted = PoissonRegressor(alpha=RIDGE_ROWS / len(spend), solver="newton-cholesky").fit(terms, baskets, basket)
        slopes = fitted.coef_.round(6).tolist()  # The last digits depend on how many threads the linear algebra had.
        slopes[0] += 1
        intercept = round(float(fitted.intercept_), 6)

        over_line = baskets * basket / np.exp(_line(terms, slopes, intercept))
        spread = round(float(np.average((over_line - 1) ** 2, weights=basket)), 6)
        if min(is_stopping.sum(), (~is_stopping).sum()) < FEWEST_TO_STOP_ON:
            return cls(columns, slopes, intercept, spread, grow(TREES, 1, dataset(features, values, over_line)))
        training, stopping = (dataset(features, values[rows], over_line[rows]) for rows in (~is_stopping, is_stopping))
        return cls(columns, slopes, intercept, spread, grow(TREES, MOST_TREES, training, stopping, patience=10))


def _terms(values: np.ndarray, columns: Sequence[int], chance: np.ndarray) -> np.ndarray:
    """Return the line's features, and the log of a buyer's visits if visits came at random with that chance of any."""
    chance = np.clip(chance, 1e-4, 0.99)
    return np.column_stack([values[:, columns].astype(np.float64), np.log(-np.log1p(-chance) / chance)])


def _line(terms: np.ndarray, slopes: Sequence[float], intercept: float) -> np.ndarray:
    """Add term by term, so that no row's result depends on the rows beside it."""
    return sum((slope * term for slope, term in zip(slopes, terms.T, strict=True)), np.full(len(terms), intercept))
