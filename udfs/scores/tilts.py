"""Give each category a slope of its own, since the model tells customers apart better in some than in others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.optimize import brentq
from scipy.special import expit

LEAST_SLOPE = 0.1  # A category's chances keep their order.
NEWTON_STEPS = 10


@dataclass(frozen=True)
class Tilts:
    """A straight line on the log-odds for each category. Any other category keeps its log-odds."""

    categories: Sequence[str]
    slopes: Sequence[float]
    intercepts: Sequence[float]

    @cached_property
    def _lines(self) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        return pa.array(self.categories, pa.string()), np.r_[self.slopes, 1], np.r_[self.intercepts, 0]

    def __call__(self, categories: pa.Array | pa.ChunkedArray, log_odds: np.ndarray) -> np.ndarray:
        known, slopes, intercepts = self._lines
        line = pc.index_in(categories, known).fill_null(len(known)).to_numpy()
        return slopes[line] * log_odds + intercepts[line]

    @classmethod
    def fit(cls, steps: Mapping[str, Sequence[np.ndarray]]) -> "Tilts | None":
        """Take each category's calibrated log-odds, customers and conversions, in a period that the model never saw.

        Slopes shrink towards 1 as far as they differ by noise alone (empirical Bayes). Each category keeps its total.
        """
        if len(steps) < 2:
            return None
        excess, noise = np.array([_excess_slope(*own) for own in steps.values()]).T
        spread = np.average(excess**2 - noise, weights=(noise + noise.min()) ** -2)
        if spread <= 0:
            return None
        slopes = np.maximum(1 + excess * spread / (spread + noise), LEAST_SLOPE).round(4).tolist()
        intercepts = [_keep_total(slope, *own[:2]) for slope, own in zip(slopes, steps.values(), strict=True)]
        return cls(list(steps), slopes, intercepts)


def _excess_slope(log_odds: np.ndarray, customers: np.ndarray, conversions: np.ndarray) -> tuple[float, float]:
    """Return a logistic regression's slope less 1, and its variance. A slight ridge keeps both finite."""
    terms = np.column_stack([np.ones(len(log_odds)), log_odds - np.average(log_odds, weights=customers)])
    line, ridge = np.zeros(2), 0.1
    for _ in range(NEWTON_STEPS):
        chances = expit(log_odds + terms @ line)
        covariance = np.linalg.inv((terms.T * customers * chances * (1 - chances)) @ terms + ridge * np.eye(2))
        line += np.clip(covariance @ (terms.T @ (conversions - customers * chances) - ridge * line), -1, 1)
    return line[1], covariance[1, 1]


def _keep_total(slope: float, log_odds: np.ndarray, customers: np.ndarray) -> float:
    total = customers @ expit(log_odds)
    return round(brentq(lambda intercept: customers @ expit(slope * log_odds + intercept) - total, -200, 200), 4)
