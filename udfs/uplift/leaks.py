"""Find features that give away the arm or the outcome, as only something recorded after the contact can."""

import enum

import numpy as np

from liftdb.udfs.uplift.trial import Trial

IMPOSSIBLE = -20  # The log of a probability too small to be chance, however many features are tried.
ARM_EXPLAINED = 0.5  # A feature gives a thing away if it explains more than this share of its variance.
CONVERSION_EXPLAINED, AMOUNT_EXPLAINED = 0.95, 0.995
CLEAR_IMBALANCE = 3.5  # In standard errors.
PERFECT_AUC = 0.999
MANY_CLUSTERS = 100  # With so many, one row of each is evidence enough, and repeats would only overstate it.


class Leak(enum.Enum):
    ARM = "it gives away the arm that each customer was in"
    OUTCOME = "it gives away the outcome, so it was probably recorded after the contact"
    CHANGED = "it gives away the outcome, and the contact changed it"


def gives_away_arm(trial: Trial, column: int) -> bool:
    leads = trial.leads  # A cluster's rows share their arm by design, so they count once.
    assigned = cells(trial, column)[leads], trial.treated[leads]
    return (
        _is_certain(*assigned, trial.propensity[leads]) or _explained(*assigned, _weight(trial)[leads]) > ARM_EXPLAINED
    )


def outcome_leak(trial: Trial, column: int) -> Leak | None:
    """Return how a feature gives away the outcome, if it does."""
    values, cell, weight, leads = trial.values[:, column], cells(trial, column), _weight(trial), trial.leads
    assigned = cell[leads], trial.treated[leads]
    ranks = trial.outcome if trial.is_binary else np.searchsorted(np.sort(trial.outcome), trial.outcome)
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
    cell = cells(trial, column)[rows]
    responded = trial.outcome[rows] != 0
    return 0 < responded.mean() < 1 and _is_certain(cell, responded, np.full(len(cell), responded.mean()))


def _weight(trial: Trial) -> np.ndarray:
    return 1 / np.where(trial.treated, trial.propensity, 1 - trial.propensity)


def cells(trial: Trial, column: int, bands: int = 50) -> np.ndarray:
    """Group rows by level or quantile. Cell 0 holds the missing values."""
    values = trial.values[:, column]
    known = np.isfinite(values)
    if trial.features[column].levels is None and known.any():
        ordered = np.sort(values[known])
        values = np.searchsorted(
            np.unique(ordered[(np.linspace(0, 1 - 1 / bands, bands) * (len(ordered) - 1)).astype(int)]), values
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
    yes, no = np.sort(values[known & responded]), np.sort(values[known & ~responded])
    if min(len(yes), len(no)) < 10:
        return False
    auc = (np.searchsorted(no, yes) + np.searchsorted(no, yes, side="right")).mean() / (2 * len(no))
    return bool(abs(auc - 0.5) > PERFECT_AUC - 0.5)


def _explained(cell: np.ndarray, target: np.ndarray, weight: np.ndarray) -> float:
    """Return the share of the target's variance that the cells explain, adjusted for their number."""
    means = np.bincount(cell, weight * target) / np.bincount(cell, weight).clip(1e-9)
    total, spare = (
        weight @ (target - np.average(target, weights=weight)) ** 2,
        len(cell) - np.count_nonzero(np.bincount(cell)),
    )
    if np.ptp(target * 1.0) == 0 or spare < 30:
        return 0.0
    return 1 - weight @ (target - means[cell]) ** 2 / total * len(cell) / spare


def _imbalance(cell: np.ndarray, treated: np.ndarray, chance: np.ndarray) -> float:
    """Return the largest surplus of one arm in any cell, in standard errors."""
    variance = np.bincount(cell, chance * (1 - chance))
    variance *= 1 - variance / variance.sum()  # The arms' totals are fixed.
    return float(np.max(np.abs(np.bincount(cell, treated - chance)) / np.sqrt(variance.clip(5))))
