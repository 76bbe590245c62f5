"""Narrow a wide table to the features that show some link to the outcome or to the effect."""

import numpy as np
from scipy.stats import chi2

from liftdb.udfs.uplift.trial import Trial

MOST_FEATURES = 100
BANDS = 5
LEVELS = 12


def screen(trial: Trial) -> list[int]:
    """Return the columns to learn from: all of them, unless there are more than MOST_FEATURES.

    The folds must not be flattered by columns that were picked for their luck, so about one such is let through.
    """
    count = len(trial.features)
    if count <= MOST_FEATURES:
        return list(range(count))
    response = trial.outcome - trial.outcome.mean()
    targets = response, response * (trial.treated - trial.propensity)
    chance = np.array([min(_chance(_cells(trial, column), target) for target in targets) for column in range(count)])
    order = np.argsort(chance, kind="stable")
    return sorted(order[: np.clip((chance < 0.5 / count).sum(), 1, MOST_FEATURES)].tolist())


def _cells(trial: Trial, column: int) -> np.ndarray:
    """Group the rows by common level or by band. Cell 0 holds the missing values."""
    values = trial.values[:, column]
    known = np.isfinite(values)
    if trial.features[column].levels is None and known.any():
        edges = np.quantile(values[known], np.arange(1, BANDS) / BANDS, method="lower")
        values = np.searchsorted(edges, values) + np.searchsorted(edges, values, side="right")  # Ties stand alone.
    return np.where(known, values.clip(max=LEVELS) + 1, 0).astype(int)


def _chance(cell: np.ndarray, target: np.ndarray) -> float:
    """Return the p-value of the cells' having one mean, or of there being no trend along them."""
    target, rows = (target - target.mean()) / (target.std() or 1), np.bincount(cell)
    between = (np.bincount(cell, target) ** 2 / rows.clip(1)).sum()
    trend = (cell @ target) ** 2 / (len(cell) * cell.var() or 1)
    return float(min(chi2.sf(between, max(np.count_nonzero(rows) - 1, 1)), chi2.sf(trend, 1)) * 2)
