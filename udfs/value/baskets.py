"""What a customer spends at a visit, net of refunds, which is called their basket.

The forecast is a weighted geometric mean of their own average and of what customers who visit as often spend. Their
own counts for visits / (visits + k). On that scale one huge order is mostly discounted, while a customer who spends
much at every visit keeps their figure.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# The normal priors of log k, of the log of the usual basket over the median, and of its slope on the log of the rate.
PRIOR_MEANS, PRIOR_SPREADS = np.array([0, 0.2, 0]), np.array([1.5, 1, 0.3])
LEAST_AVERAGE = 0.1  # Of the median. An average that refunds took to zero or less says little of the next basket.
MOST_BASKETS = 20  # In a fit, no visit counts for more than so many usual ones, so a mistyped amount moves no one else.
STEPS = 8


class Habits(NamedTuple):
    """What is known of each customer's spending."""

    average: np.ndarray  # Their basket so far.
    visits: np.ndarray
    rate: np.ndarray
    age: np.ndarray  # The time on the clock since their first visit.
    recent_baskets: np.ndarray  # Their spend in the recent weeks, less a first visit, over their average.
    recent_time: np.ndarray  # The part of their age that is in those weeks.


@dataclass(frozen=True)
class Baskets:
    parameters: np.ndarray
    median: float
    usual_rate: float

    def __call__(self, habits: Habits) -> np.ndarray:
        return self.with_slopes(habits)[0]

    def with_slopes(self, habits: Habits) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return each customer's expected basket, and the slopes of its log on the parameters."""
        log_k, level, slope = self.parameters
        own = np.log(np.maximum(habits.average / self.median, LEAST_AVERAGE))
        log_rate, shrinkage = np.log(habits.rate / self.usual_rate), 1 / (1 + habits.visits / np.exp(log_k))
        shift = shrinkage * (level + slope * log_rate - own)
        return self.median * np.exp(own + shift), [shift * (1 - shrinkage), shrinkage, shrinkage * log_rate]


def fit_baskets(habits: Habits, later_spend: np.ndarray, later_visits: np.ndarray) -> Baskets:
    """Fit by how well earlier habits foretold later baskets: Fisher scoring on a Tweedie quasi-likelihood.

    Its power of 1.5 lets large customers count for more than small ones, but not decide alone.
    """
    median = np.median(habits.average[habits.average > 0])
    baskets = Baskets(PRIOR_MEANS, median, np.exp(np.log(habits.rate).mean()))
    for _ in range(STEPS):
        expected, each = baskets.with_slopes(habits)
        slopes, errors = np.array(each), np.clip(later_spend / later_visits / expected, -1, MOST_BASKETS) - 1
        weights = later_visits * np.sqrt(np.minimum(expected / median, MOST_BASKETS))
        weights /= max(np.mean(weights * errors**2), 1e-4)
        gradient = slopes @ (weights * errors) - (baskets.parameters - PRIOR_MEANS) / PRIOR_SPREADS**2
        step = np.linalg.solve((slopes * weights) @ slopes.T + np.diag(PRIOR_SPREADS**-2.0), gradient)
        baskets = Baskets(baskets.parameters + step / max(np.abs(step).max(), 1), median, baskets.usual_rate)
    return baskets
