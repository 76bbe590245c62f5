"""Correct a calibrated chance within subgroups, where a ranker of few trees is off in the same way every period."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

QUANTILES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97)  # Where a feature is cut. The ends differ most.
LOG_ODDS = (-5.0, -4.0, -3.0, -2.0, -1.0, 0.0, 1.0, 2.0)  # Where the chance itself is cut.
PRIOR_EVENTS = 25  # A correction shrinks as if so many more conversions had said that none is needed.
PASSES = 6


@dataclass(frozen=True)
class Subgroups:
    """A step function of each of some features, and one of the chance itself, all added to the log-odds."""

    columns: Sequence[int]
    edges: Sequence[Sequence[float]]
    offsets: Sequence[Sequence[float]]  # For each column and then the chance: by step, a missing value's last.

    def __call__(self, values: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        steps = [*_steps(values, self.columns, self.edges), np.searchsorted(LOG_ODDS, log_odds)]
        return sum((np.take(offsets, step) for offsets, step in zip(self.offsets, steps, strict=True)), log_odds)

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
        """Periods are numbered from 0. The model may have trained on all but the last, which alone sets the level."""
        edges = [_edges(values[:, column]) for column in columns]
        steps = _steps(values, columns, edges)
        sizes = [len(own) + 2 for own in edges]
        _, *by_feature = _backfit([period, *steps], [period.max() + 1, *sizes], log_odds, label, weight)
        corrected = sum((offsets[step] for offsets, step in zip(by_feature, steps, strict=True)), log_odds)

        last = period == period.max()
        by_chance = [np.zeros(last.sum(), int), np.searchsorted(LOG_ODDS, log_odds[last])]
        level, ends = _backfit(by_chance, [1, len(LOG_ODDS) + 1], corrected[last], label[last], weight[last])
        return cls(columns, edges, [offsets.round(6).tolist() for offsets in [*by_feature, level + ends]])


def _edges(column: np.ndarray) -> list[float]:
    known = column[np.isfinite(column)]
    return np.unique(np.quantile(known, QUANTILES, method="lower")).tolist() if len(known) else []


def _steps(values: np.ndarray, columns: Sequence[int], edges: Sequence[Sequence[float]]) -> list[np.ndarray]:
    """NaN sorts after infinity, so it gets a step of its own."""
    cuts = [np.array([*own, np.inf], np.float32) for own in edges]
    return [np.searchsorted(own, values[:, column]) for column, own in zip(columns, cuts, strict=True)]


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
