"""Find features that give away the arm or the outcome, as only something recorded after the contact can."""

import enum

import numpy as np
from sklearn.metrics import roc_auc_score

from liftdb.udfs.trial import Trial

IMPOSSIBLE = -20  # The log of a probability too small to be chance, however many features are tried.
ARM_EXPLAINED = 0.5  # A feature gives a thing away if it explains more than this share of its variance.
CONVERSION_EXPLAINED, AMOUNT_EXPLAINED = 0.95, 0.995
CLEAR_IMBALANCE = 3.5  # In standard errors.
PERFECT_AUC = 0.999
MANY_CLUSTERS = 100  # With so many, one row of each is evidence enough, and repeats would only overstate it.


class Leak(enum.Enum):
    ARM = "it gives away the arm"
    OUTCOME = "it gives away the outcome"
    CHANGED = "it gives away the outcome, and the contact changed it"


def leak(trial: Trial, column: int) -> Leak | None:
    """Return why a feature must be left out, if it must."""
    values = trial.values[:, column]
    cell = _cells(values, is_text=trial.features[column].levels is not None)
    weight = 1 / np.where(trial.treated, trial.propensity, 1 - trial.propensity)
    leads = trial.leads  # A cluster's rows share their arm by design, so they count once.
    assigned = cell[leads], trial.treated[leads]
    if _is_certain(*assigned, trial.propensity[leads]) or _explained(*assigned, weight[leads]) > ARM_EXPLAINED:
        return Leak.ARM
    ranks = np.searchsorted(np.sort(trial.outcome), trial.outcome)
    too_much = CONVERSION_EXPLAINED if trial.is_binary else AMOUNT_EXPLAINED
    if _explained(cell, ranks, weight) > too_much or _separates(values, trial.outcome != 0):
        return Leak.OUTCOME
    # Some customers truly never buy. But nothing known before the contact can also differ between the arms.
    if settles_outcome(trial, column) and _imbalance(*assigned, trial.propensity[leads]) > CLEAR_IMBALANCE:
        return Leak.CHANGED
    return None


def settles_outcome(trial: Trial, column: int) -> bool:
    """Return whether some value of a feature tells for certain if the customer responded."""
    rows = trial.leads if len(trial.leads) >= MANY_CLUSTERS else slice(None)
    cell = _cells(trial.values[rows, column], is_text=trial.features[column].levels is not None)
    responded = trial.outcome[rows] != 0
    return 0 < responded.mean() < 1 and _is_certain(cell, responded, np.full(len(cell), responded.mean()))


def _cells(values: np.ndarray, *, is_text: bool) -> np.ndarray:
    """Group rows by level or quantile. Cell 0 holds the missing values."""
    known = np.isfinite(values)
    if not is_text and known.any():
        values = np.searchsorted(
            np.unique(np.quantile(values[known], np.linspace(0, 0.98, 50), method="lower")), values
        )
    return np.where(known, values + 1, 0).astype(int)


def _is_certain(cell: np.ndarray, happened: np.ndarray, chance: np.ndarray) -> bool:
    """Return whether, in some cell, a thing happened always or never, and too often for chance."""
    share = np.bincount(cell, happened) / np.bincount(cell).clip(1)
    luck = np.bincount(cell, np.log(np.where(happened, chance, 1 - chance)))
    return bool(np.any(np.isin(share, (0, 1)) & (luck < IMPOSSIBLE)))


def _separates(values: np.ndarray, responded: np.ndarray) -> bool:
    """Return whether one threshold finds the responders, however rare they are."""
    known = np.isfinite(values)
    is_enough = np.bincount(responded[known], minlength=2).min() >= 10
    return bool(is_enough and abs(roc_auc_score(responded[known], values[known]) - 0.5) > PERFECT_AUC - 0.5)


def _explained(cell: np.ndarray, target: np.ndarray, weight: np.ndarray) -> float:
    """Return the share of the target's variance that the cells explain, adjusted for their number."""
    means = np.bincount(cell, weight * target) / np.bincount(cell, weight).clip(1e-9)
    total, spare = weight @ (target - np.average(target, weights=weight)) ** 2, len(cell) - len(np.unique(cell))
    if np.ptp(target * 1.0) == 0 or spare < 30:
        return 0.0
    return 1 - weight @ (target - means[cell]) ** 2 / total * len(cell) / spare


def _imbalance(cell: np.ndarray, treated: np.ndarray, chance: np.ndarray) -> float:
    """Return the largest surplus of one arm in any cell, in standard errors."""
    variance = np.bincount(cell, chance * (1 - chance))
    variance *= 1 - variance / variance.sum()  # The arms' totals are fixed.
    return float(np.max(np.abs(np.bincount(cell, treated - chance)) / np.sqrt(variance.clip(5))))
