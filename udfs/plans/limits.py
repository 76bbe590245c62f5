"""Quick proofs that a plan's limits cannot all hold. The solver finds that out too, but it may take minutes."""

from dataclasses import replace

import numpy as np

from liftdb.udfs.plans.choices import CHUNK, Problem, best_choices

MARGIN = 1e-9  # As a share, so that rounding proves nothing.


class ImpossibleLimitsError(Exception):
    """The limits cannot all hold. `prices` is above 0 for an upper limit that is to blame, and below 0 for a lower."""

    def __init__(self, prices: np.ndarray) -> None:
        self.prices = prices


def refuse_plain_clashes(problem: Problem) -> None:
    """Refuse minimums that cost more than the budget, or that need more customers than may have their offers."""
    minimums = problem.lowest[:-1].clip(0).astype(int)
    if not (offers := np.flatnonzero(minimums)).size:
        return
    least_spend, eligible = 0.0, np.zeros(len(minimums))
    for offer in offers:
        spends = problem.spend[np.isfinite(problem.gain[:, offer]), offer]
        least_spend, eligible[offer] = least_spend + np.sort(spends)[: minimums[offer]].sum(), len(spends)
    if least_spend > problem.highest[-1] * (1 + MARGIN):
        raise ImpossibleLimitsError(np.append(-minimums, 1))
    groups = [offers, *(offers[problem.categories[offers] == each] for each in set(problem.categories[offers]))]
    for group in groups:
        if minimums[group].sum() > eligible[group].min():  # Otherwise each can take its own in turn.
            refuse_if_proved(problem, -1.0 * np.isin(np.arange(len(problem.lowest)), group))


def refuse_if_proved(problem: Problem, prices: np.ndarray) -> None:
    """Refuse the limits if every plan uses more than they allow, with both valued at these prices (Farkas's lemma)."""
    limits = np.where(prices > 0, problem.highest, problem.lowest)
    prices = np.where(np.isfinite(limits), prices, 0)
    allowed, least_used = prices[prices != 0] @ limits[prices != 0], 0.0
    for start in range(0, len(problem.gain), CHUNK):
        rows = slice(start, start + CHUNK)
        part = replace(problem, gain=np.where(np.isfinite(problem.gain[rows]), 0, -np.inf), spend=problem.spend[rows])
        least_used += prices @ part.usage(best_choices(part, prices))
    if least_used > allowed + MARGIN * (abs(allowed) + abs(least_used)):
        raise ImpossibleLimitsError(prices)
