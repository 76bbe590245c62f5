"""Correct a calibrated chance within subgroups, where a ranker of few trees is off in the same way every period."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

QUANTILES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97)  # Where a feature is cut. The ends differ most.
LOG_ODDS = (-5.0, -4.0, -3.0, -2.0, -1.0, 0.0, 1.0, 2.0)  # Where the chance itself is cut.
CHANCE_STEPS = len(LOG_ODDS) + 1
PRIOR_EVENTS = 25  # A correction shrinks as if so many more conversions had said that none is needed.
PASSES = 6


@dataclass(frozen=True)
class Subgroups:
    """A step function of each of some features, and one of the chance itself, all added to the log-odds.

    The chance has one for rows whose first feature is missing, as for those who never bought, and one for the rest.
    """

    columns: Sequence[int]
    edges: Sequence[Sequence[float]]
    offsets: Sequence[Sequence[float]]  # For each column and then the chance: by step, a missing value's last.

    @cached_property
    def _arrays(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        return list(map(_cuts, self.edges)), list(map(np.array, self.offsets))

    def __call__(self, values: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        from liftdb.udfs.trees.kernel import add_step  # Slow to import.

        every_cuts, (*heights, by_chance) = self._arrays
        corrected = log_odds + by_chance.take(_chance_steps(values, self.columns, log_odds))
        for column, cuts, own in zip(self.columns, every_cuts, heights, strict=True):
            add_step(corrected, values[:, column], cuts, own)
        return corrected

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        columns: Sequence[int],
        log_odds: np.ndarray,
        label: np.ndarray,
        weight: np.ndarray,
        period: np.ndarray,
    ) -> "Subgroups":
        """Periods are numbered from 0. All of them show what holds steadily, and the last what is so now.

        The model may have trained on all but the last, so only that one corrects the chance's own steps.
        """
        from liftdb.udfs.trees.kernel import count_passed

        edges = [_edges(values[:, column]) for column in columns]
        steps = [
            count_passed(values[:, column], _cuts(own)).astype(int) for column, own in zip(columns, edges, strict=True)
        ]
        by_chance = _chance_steps(values, columns, log_odds)
        sizes = [len(own) + 2 for own in edges]
        _, *steady = _backfit([period, *steps], [period.max() + 1, *sizes], log_odds, label, weight)
        corrected = sum((offsets[step] for offsets, step in zip(steady, steps, strict=True)), log_odds)

        last = period == period.max()
        groupings = [grouping[last] for grouping in (np.zeros_like(period), *steps, by_chance)]
        level, *lately, ends = _backfit(
            groupings, [1, *sizes, 2 * CHANCE_STEPS], corrected[last], label[last], weight[last]
        )
        offsets = [*map(np.add, steady, lately), level + ends]
        return cls(columns, edges, [own.round(6).tolist() for own in offsets])


def _edges(column: np.ndarray) -> list[float]:
    known = column[np.isfinite(column)]
    return np.unique(np.quantile(known, QUANTILES, method="lower")).tolist() if len(known) else []


def _cuts(edges: Sequence[float]) -> np.ndarray:
    """NaN passes even infinity, so it gets a step of its own."""
    return np.array([*edges, np.inf], np.float32)


def _chance_steps(values: np.ndarray, columns: Sequence[int], log_odds: np.ndarray) -> np.ndarray:
    from liftdb.udfs.trees.kernel import count_passed

    return count_passed(log_odds, np.array(LOG_ODDS)) + CHANCE_STEPS * np.isnan(values[:, columns[0]])


def _backfit(
    groupings: Sequence[np.ndarray], sizes: Sequence[int], log_odds: np.ndarray, label: np.ndarray, weight: np.ndarray
) -> list[np.ndarray]:
    """Return each grouping's offsets, by Newton steps on one at a time. All but the first shrink towards 0."""
    offsets, log_odds = [np.zeros(size) for size in sizes], log_odds.copy()
    priors = [1] + [PRIOR_EVENTS] * (len(groupings) - 1)
    for _ in range(PASSES):
        for group, own, prior in zip(groupings, offsets, priors, strict=True):
            chance = expit(log_odds)
            missed = np.bincount(group, weight * (label - chance), len(own))
            information = np.bincount(group, weight * chance * (1 - chance), len(own))
            step = np.clip((missed - prior * own) / (information + prior), -1, 1)
            own += step
            log_odds += step[group]
    return offsets
