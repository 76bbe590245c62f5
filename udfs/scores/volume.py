"""Forecast each category's next value of a series, such as the log-odds of buying, from its earlier values.

A series is the whole shop's part plus the category's own. Each part is a Gaussian process: a level that wanders, and
changes that last one period, either of which may come back a year later. How much there is of each is not known, so
every combination in a grid makes its forecast, and counts by how well it would have foretold the earlier periods.
The forecasts' variance so follows from their past errors.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

# The grid: the standard deviation of a period's change, the share of it that lasts, and the share that is yearly.
CHANGES, LASTING, YEARLY = 0.01 * 1.5 ** np.arange(13), (0.3, 0.7, 1), (0, 0.6, 0.95)
USUAL_CHANGE = 0.15  # A category counts in the shop's part by the inverse of this squared plus its sampling variance.
FAR_OFF = 3  # At so many of those standard deviations from the shop's part, it counts a quarter as much.
LENGTH_DOUBT, AGE_DOUBT = 0.5, 0.3  # Prior standard deviations of the slopes on the logs of a period's days and age.
EVEN_CATEGORIES = 5  # The categories share a prior on the grid, as if so many more had favoured no point of it.
ROUNDS = 10  # Of each of the two fits that go by turns.
UNKNOWN_LEVEL, UNKNOWN_VALUE = 25, 1e4  # Variances so large that they say nothing.


@dataclass(frozen=True)
class Calendar:
    """Consecutive periods, of which the last is the coming one."""

    days: np.ndarray
    ages: np.ndarray  # In periods since the data began. A young shop's rates fall as its one-time customers pile up.
    in_a_year: int


@dataclass(frozen=True)
class Forecast:
    values: np.ndarray  # By category.
    own_variances: np.ndarray
    shop_variance: float


def forecast(values: np.ndarray, noise: np.ndarray, calendar: Calendar, length_slope: float) -> Forecast:
    """Take past values and their sampling variances, by category and period. NaN is unknown, but not a whole row.

    `length_slope` is how the values are expected to grow with the log of a period's days.
    """
    shop, shop_noise = _shop_part(values, noise)
    lengths, ages = np.log(calendar.days / calendar.days[-1]), np.log(calendar.ages / calendar.ages[-1])
    slopes = LENGTH_DOUBT**2 * np.outer(lengths, lengths) + AGE_DOUBT**2 * np.outer(ages, ages)
    [level], [variance] = _next(shop[None] - length_slope * lengths[:-1], shop_noise[None], calendar, slopes)
    if len(values) == 1:
        return Forecast(level + np.nanmean(values - shop, axis=1), np.zeros(1), variance)
    own, own_variances = _next(values - shop, noise, calendar, np.zeros_like(slopes))
    return Forecast(level + own, own_variances, variance)


def _shop_part(values: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each period's weighted mean of the categories' distances from their own levels, and its noise.

    A category that is far from where the others put it, as when it is split or discontinued, counts for little there.
    """
    precisions = weights = np.where(np.isnan(values), 0, 1 / (noise + USUAL_CHANGE**2))
    shop, levels = np.zeros(values.shape[1]), np.nanmedian(values, axis=1)
    for _ in range(ROUNDS):
        errors = np.nan_to_num(values - levels[:, None] - shop) ** 2 * precisions
        usual = max(np.median(errors[precisions > 0]), 1)  # Where all have strong seasons, none is out of line.
        weights = precisions / (1 + errors / usual / FAR_OFF**2) ** 2
        totals = np.where(weights.any(axis=0), weights.sum(axis=0), np.nan)
        shop = np.nansum(weights * (values - levels[:, None]), axis=0) / totals
        levels = np.nansum(weights * (values - shop), axis=1) / weights.sum(axis=1)
    return shop, np.nansum(weights**2 * noise, axis=0) / totals**2


def _next(
    values: np.ndarray, noise: np.ndarray, calendar: Calendar, slopes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each series' coming value and its variance. `slopes` is the covariance that unknown slopes add."""
    is_known, centres = ~np.isnan(values), np.nanmean(values, axis=1)
    centred = np.where(is_known, values - centres[:, None], 0)
    sampling = np.where(is_known, noise, UNKNOWN_VALUE)[:, :, None] * np.eye(values.shape[1])
    tried = []
    for changes in _covariances(calendar):
        covariance = changes + slopes + UNKNOWN_LEVEL
        root = np.linalg.cholesky(covariance[:-1, :-1] + sampling)
        columns = np.stack(np.broadcast_arrays(centred, covariance[-1, :-1]), axis=-1)
        # `errors` are those of each period's forecast from the ones before it, in standard deviations.
        errors, gains = np.moveaxis(np.linalg.solve(root, columns), -1, 0)
        log_likelihood = -(is_known * (errors**2 / 2 + np.log(root.diagonal(axis1=1, axis2=2)))).sum(axis=1)
        tried.append((log_likelihood, (errors * gains).sum(axis=1), covariance[-1, -1] - (gains**2).sum(axis=1)))
    log_likelihoods, means, variances = np.moveaxis(np.array(tried), 1, 0)
    weights = _weights(log_likelihoods)
    mean = (weights * means).sum(axis=0)
    return centres + mean, (weights * (variances + (means - mean) ** 2)).sum(axis=0)


def _covariances(calendar: Calendar) -> Iterator[np.ndarray]:
    """Yield the periods' covariance, up to a constant, at each point of the grid."""
    year, periods = calendar.in_a_year, np.arange(len(calendar.days))
    apart = np.abs(periods[:, None] - periods)
    in_year = apart % year
    for change, lasting, yearly in itertools.product(CHANGES, LASTING, YEARLY):
        # White noise and a random walk, and then the same on a year that is a ring.
        once = (1 - lasting) * (apart == 0) - lasting * apart / 2
        every_year = (1 - lasting) * (in_year == 0) - lasting * in_year * (1 - in_year / year) / 2
        yield change**2 * ((1 - yearly) * once + yearly * every_year)


def _weights(log_likelihoods: np.ndarray) -> np.ndarray:
    """Return the posterior by grid point and series, under the prior that suits all the series (empirical Bayes)."""
    weights = _softmax(log_likelihoods)
    for _ in range(ROUNDS):
        prior = weights.sum(axis=1, keepdims=True) + EVEN_CATEGORIES / len(weights)
        weights = _softmax(log_likelihoods + np.log(prior))
    return weights


def _softmax(logs: np.ndarray) -> np.ndarray:
    return np.exp(logs - np.logaddexp.reduce(logs, axis=0))
