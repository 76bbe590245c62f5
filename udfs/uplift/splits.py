"""Weigh the evidence that the arms were not split alike in every group of rows.

Evidence is the log of a likelihood ratio against chance. By Markov's inequality chance reaches a ratio of k at most
once in k times, however many groups there are and however small an arm, and in practice far less often.
"""

import numpy as np
from scipy.special import betaln, logsumexp

# How closely groups might keep to the expected split, in rows' worth: from each wholly in one arm to nearly alike.
CLOSENESS = (0.01, 0.5, 5, 50, 500)
ONE_ODD_GROUP = 2
BANDS = (2, 6, 24)


def evidence_by_group(group: np.ndarray, treated: np.ndarray, chance: np.ndarray) -> float:
    """Return the evidence that groups have splits of their own: all of them, or just one."""
    rows = np.bincount(group)
    repeats = rows > 1
    if not repeats.any():
        return 0.0
    rows, hits = rows[repeats], np.bincount(group, treated)[repeats]
    expected = np.bincount(group, chance)[repeats] / rows
    by_luck = hits * np.log(expected) + (rows - hits) * np.log1p(-expected)

    def ratios(closeness: float) -> np.ndarray:
        a, b = closeness * expected, closeness * (1 - expected)
        return betaln(hits + a, rows - hits + b) - betaln(a, b) - by_luck

    ways = [ratios(closeness).sum() for closeness in CLOSENESS]
    return _log_mean([*ways, _log_mean(ratios(ONE_ODD_GROUP))])


def evidence_by_band(rank: np.ndarray, treated: np.ndarray, chance: np.ndarray) -> float:
    """Return the evidence that the split shifts along an ordered column, such as a time that seldom repeats."""
    rows = np.bincount(rank)
    middle = ((rows.cumsum() - rows / 2) / len(rank))[rank]
    return _log_mean([evidence_by_group((middle * bands).astype(int), treated, chance) for bands in BANDS])


def share_in_one_arm(group: np.ndarray, treated: np.ndarray) -> float:
    """Return the share, among rows whose group has others, of those whose whole group is in one arm."""
    rows, hits = np.bincount(group), np.bincount(group, treated)
    repeats = rows > 1
    return float(rows[repeats & ((hits == 0) | (hits == rows))].sum() / max(rows[repeats].sum(), 1))


def _log_mean(logs: np.ndarray | list[float]) -> float:
    return float(logsumexp(logs) - np.log(len(logs)))
