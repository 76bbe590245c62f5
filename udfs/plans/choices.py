"""A plan's problem, and what each customer would choose alone once its limits have prices."""

from dataclasses import dataclass, replace

import numpy as np

CHUNK = 20_000  # Customers at a time, so that the work stays in the processor's cache.


@dataclass(frozen=True)
class Problem:
    """Arrays are by customer and offer. The limits are on each offer's customers and, last, on the spend."""

    gain: np.ndarray  # Net of its cost. Minus infinity where the customer may not have the offer.
    spend: np.ndarray
    categories: np.ndarray  # By offer. A customer gets one offer in each at most...
    most: int  # ...and so many in all.
    lowest: np.ndarray
    highest: np.ndarray

    def first(self, customers: int) -> "Problem":
        """Return the problem of the first customers, with their share of each limit."""
        share = customers / len(self.gain)
        gain, spend = self.gain[:customers], self.spend[:customers]
        return replace(self, gain=gain, spend=spend, lowest=share * self.lowest, highest=share * self.highest)

    def usage(self, plan: np.ndarray) -> np.ndarray:
        """Return how much of each limit a plan uses."""
        return np.append(plan.sum(axis=0), self.spend[plan].sum())

    def worth(self, prices: np.ndarray, customers: slice | np.ndarray) -> np.ndarray:
        """Return the gain of each offer, less the price of the limits that it uses."""
        return self.gain[customers] - prices[-1] * self.spend[customers] - prices[:-1]


def best_choices(problem: Problem, prices: np.ndarray) -> np.ndarray:
    """Return the plan in which each customer has the offers that are worth most at these prices."""
    plan = np.zeros(problem.gain.shape, bool)
    same_category = problem.categories[:, None] == problem.categories
    turns = min(problem.most, len(set(problem.categories)))
    for start in range(0, len(plan), CHUNK):
        worth = problem.worth(prices, slice(start, start + CHUNK))
        everyone = np.arange(len(worth))
        for turn in range(1, turns + 1):
            best = worth.argmax(axis=1)
            takers = np.flatnonzero(worth[everyone, best] > 0)
            plan[start + takers, best[takers]] = True
            if turn < turns:
                worth[same_category[best]] = 0
    return plan
