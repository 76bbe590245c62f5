"""Smooth a monthly index of the whole shop, such as how busy it is, and forecast it for the next twelve months.

The index's log is a Gaussian process: a level that wanders, a season that comes back each year, and changes that last
one month. Every mix of the three in a grid counts by how well it explains the months so far.
"""

import itertools

import numpy as np

MONTHS = 12
WEEKS_IN_A_MONTH = 365.25 / 7 / MONTHS
MONTHS_READ = 48
# The grid, in standard deviations: the level's step in a month, the season, and a month's own change.
GRID = np.array(list(itertools.product((0.005, 0.02, 0.05), (0.02, 0.1, 0.3), (0.02, 0.08, 0.25))))
SEASON_WIDTH = 1.5  # Half of the season's variance is shared by months about this far apart, and half by none.
OWN_CHANGE_DOUBT = 0.1  # The prior on a month's own change is exponential with this mean.
UNKNOWN_LEVEL = 4.0  # A variance so large that it says nothing.


def month_of_each(weeks: int) -> np.ndarray:
    """Return how many whole months before the cut-off the middle of each week is."""
    return ((np.arange(weeks) + 0.5) / WEEKS_IN_A_MONTH).astype(int)


def smooth(index: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Take past months, newest first, and the sampling variances of their logs. A month that is NaN is unknown.

    Return those months less their noise, and the coming months in order.
    """
    known = np.flatnonzero(np.isfinite(index * noise) & (index > 0))[:MONTHS_READ]
    months = np.arange(-MONTHS, len(index))
    apart = np.abs(months[:, None] - known)
    in_year = np.minimum(apart % MONTHS, -apart % MONTHS)
    season = (np.exp(-((in_year / SEASON_WIDTH) ** 2) / 2) + (in_year == 0)) / 2
    covariances = UNKNOWN_LEVEL + np.tensordot(GRID**2, [-apart / 2, season, apart == 0], 1)
    observed, logs = covariances[:, MONTHS + known] + np.diag(noise[known]), np.log(index[known])
    solved = np.linalg.solve(observed, logs[None, :, None])
    log_posteriors = -(solved[..., 0] @ logs + np.linalg.slogdet(observed)[1]) / 2 - GRID[:, 2] / OWN_CHANGE_DOUBT
    weights = np.exp(log_posteriors - log_posteriors.max())
    smoothed = np.exp(weights @ (covariances @ solved)[..., 0] / weights.sum())
    return smoothed[MONTHS:], smoothed[:MONTHS][::-1]
