"""How often customers buy, and when they leave: a buy-till-you-die model, run on the shop's own clock.

A visit is a week with a purchase. Each customer visits at a rate of their own until they leave for good. They may
drift away at any time, at a hazard of their own, as in the Pareto/NBD model. They may also quit right after a visit,
as in the BG/NBD model. The fit decides how much there is of each. Two things are new:

- The clock. A week in which the whole shop is twice as busy counts as two weeks, and a week that is missing as none.
- The cohort. Those who appear in the data's first weeks are mostly old regulars, and later ones are new or rare
  buyers. So the mean rate has a slope on how late a customer first appeared.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np


class Parameters(NamedTuple):
    """Rates and hazards are per week, and have gamma distributions. The chance of quitting has a beta distribution."""

    log_rate_shape: float
    log_rate: float
    rate_slope: float
    keen_log_odds: float  # Of being in the second kind of customers, who are keen.
    log_hazard_shape: float
    log_hazard: float
    log_quit_a: float
    log_quit_b: float


PRIOR_MEANS = np.array(Parameters(0.3, -3, 0, -1.5, -0.7, -4.6, -1, 3))  # The priors are normal.
PRIOR_SPREADS = np.array(Parameters(1, 3, 0.5, 1, 0.7, 1.5, 1, 1.5))
REST = 0.5  # On average, so much of a week is left after a visit, in which another purchase would not count.
PRIOR_VISITS = 10  # A week's length on the clock leans towards 1, as if it had so many more visits, all expected.
LONGEST_STEP = 1.5
MOST_STEPS, LEAST_GAIN = 30, 0.3  # The fit stops once a step would add less than this to the log-likelihood.


def _quadrature(count: int, power: int) -> tuple[np.ndarray, np.ndarray]:
    """Return Gauss-Legendre points and weights on (0, 1), as columns. A power above 1 crowds them towards 0."""
    points, weights = np.polynomial.legendre.leggauss(count)
    points = (points[:, None] + 1) / 2
    return points**power, weights[:, None] / 2 * power * points ** (power - 1)


# When in their silence a customer may have drifted away. A frequent buyer who did so went soon after their last visit.
DRIFT_POINTS, DRIFT_WEIGHTS = _quadrature(5, power=2)
RETURN_POINTS, RETURN_WEIGHTS = _quadrature(3, power=1)
KEEN_RATIO = 4.0
KEEN = np.array([[0], [1]])
QUIT, DRIFTED, STAYED = 0, slice(1, -1), -1  # The rows of Fates.
SHARE_OF_SILENCE_GONE = 1 - np.vstack([[0], DRIFT_POINTS, [1]])


@dataclass(frozen=True)
class Record:
    """All that the model needs of each customer's visits."""

    repeats: np.ndarray  # The visits after the first.
    first_week: np.ndarray
    last_week: np.ndarray


@dataclass(frozen=True)
class Fates:
    """What may have become of each customer, by row: they quit, drifted away at one of several times, or stayed."""

    record: Record
    chances: np.ndarray
    ages: np.ndarray  # How long they were a customer, on the clock.
    rate_shapes: np.ndarray  # With the next, the gamma distribution of their rate, given their record and the fate.
    rate_scales: np.ndarray
    log_rate_scales: np.ndarray
    log_hazard_terms: np.ndarray  # log(1 + age / the hazards' scale).

    def visit_rates(self, fates: int | slice) -> np.ndarray:
        """Return the expected visits in a week of the clock. They are fewer than the purchases."""
        return self.rate_shapes / (self.rate_scales[:, fates] + REST * (self.rate_shapes + 1))

    @cached_property
    def has_stayed(self) -> np.ndarray:
        return self.chances[:, STAYED].sum(axis=0)

    @cached_property
    def rate(self) -> np.ndarray:
        """Each customer's expected visits in a week of the clock, if they have stayed."""
        return np.average(self.visit_rates(STAYED), axis=0, weights=self.chances[:, STAYED] + 1e-300)


@dataclass(frozen=True)
class Visits:
    parameters: Parameters
    clock: np.ndarray  # How long each week counts, newest first.
    lateness: np.ndarray  # Of a customer who first bought in each week.

    @cached_property
    def rate_shape(self) -> float:
        return np.exp(self.parameters.log_rate_shape)

    @cached_property
    def rate_scales(self) -> np.ndarray:
        """By kind of customer and first week."""
        given = self.parameters
        return self.rate_shape / np.exp(given.log_rate + given.rate_slope * self.lateness) / KEEN_RATIO**KEEN

    @cached_property
    def hazard_shape(self) -> float:
        return np.exp(self.parameters.log_hazard_shape)

    @cached_property
    def hazard_scale(self) -> float:
        return self.hazard_shape / np.exp(self.parameters.log_hazard)

    @cached_property
    def ages(self) -> np.ndarray:
        """The time on the clock since each week ended."""
        return np.cumsum(self.clock) - self.clock

    @cached_property
    def quit_odds(self) -> np.ndarray:
        """The odds of quitting right after the first visit, which are 0, after the first repeat, and so on."""
        later = np.exp(self.parameters.log_quit_a) / (np.exp(self.parameters.log_quit_b) + np.arange(len(self.clock)))
        return np.append(0, later)

    def before(self, weeks: int) -> "Visits":
        """Return the same model with its cut-off so many weeks earlier."""
        return replace(self, clock=self.clock[weeks:], lateness=self.lateness[weeks:])

    def fates(self, record: Record) -> Fates:
        first, last, repeats = record.first_week, record.last_week, record.repeats
        age, quiet = self.ages[first], self.ages[last]
        silence = np.minimum(quiet + self.clock[last] / 2, age)  # From the middle of the last week with a visit.
        gone = silence * SHARE_OF_SILENCE_GONE
        rest = REST * repeats * (age - quiet) / np.maximum(first - last, 1)
        ages, shapes = age - gone, self.rate_shape + repeats
        scales = self.rate_scales[:, None, first] + (age - rest - np.minimum(gone, quiet))
        log_scales, log_hazard_terms = np.log(scales), np.log(1 + ages / self.hazard_scale)
        log_priors = self.rate_shape * np.log(self.rate_scales) + KEEN * self.parameters.keen_log_odds
        logs = log_priors[:, None, first] - shapes * log_scales - self.hazard_shape * log_hazard_terms
        chances = np.exp(logs - logs[:, QUIT].max(axis=0))
        chances[:, QUIT] *= self.quit_odds[repeats]
        chances[:, DRIFTED] *= self.hazard_shape * silence * DRIFT_WEIGHTS / (self.hazard_scale + ages[DRIFTED])
        chances /= chances.sum(axis=(0, 1))
        return Fates(record, chances, ages, shapes, scales, log_scales, log_hazard_terms)

    def rates_kept(self, fates: Fates, times: np.ndarray) -> np.ndarray:
        """Return the share of a staying customer's visit rate that is left at some times to come, one row for each.

        Their hazard of quitting is their rate times their chance. That product is taken to have a gamma distribution,
        with its true mean and variance.
        """
        shape, odds = fates.rate_shapes, self.quit_odds[fates.record.repeats + 1]
        quitting = fates.rate * (1 + 1 / shape) * odds / (1 + odds)
        spread = (1 + 1 / (shape + 1)) * (1 + np.exp(-self.parameters.log_quit_a) / (1 + odds)) - 1
        not_quitting = np.exp(np.log(1 + times[:, None] * (quitting * spread)) / -spread)
        not_drifting = (1 + times[:, None] / (self.hazard_scale + self.ages)) ** -self.hazard_shape
        return not_quitting * not_drifting[:, fates.record.first_week]

    def return_chances(self, fates: Fates, horizon: float) -> np.ndarray:
        """Return the chance that each customer has stayed, and buys within the horizon before they drift away."""
        shape, scale = fates.rate_shapes, fates.rate_scales[:, STAYED]
        if_staying = 1 - np.exp(-shape * np.log(1 + horizon / scale))
        waits = scale * (np.exp(-np.log(1 - if_staying * RETURN_POINTS[:, None]) / shape) - 1)  # Quantiles of the next visit.
        not_drifting = np.exp(-self.hazard_shape * np.log(1 + waits / (self.hazard_scale + fates.ages[STAYED])))
        return (fates.chances[:, STAYED] * if_staying * (RETURN_WEIGHTS[:, None] * not_drifting).sum(axis=0)).sum(axis=0)


def fit_visits(record: Record, repeats_by_week: np.ndarray) -> tuple[Visits, np.ndarray]:
    """Return the model at its posterior mode, and the repeat visits that it expects of each week at a length of 1.

    Each round takes a BHHH step for the parameters, which is Newton's with the scores' outer product for the
    curvature, and an EM step for the clock.
    """
    weeks, repeats = len(repeats_by_week), repeats_by_week.sum()
    record, counts = _pooled(record, weeks)
    lateness = np.log(np.arange(weeks, 0, -1))
    lateness -= np.average(lateness[record.first_week], weights=counts)
    start = Parameters(*PRIOR_MEANS)._replace(log_rate=np.log(repeats / (counts @ record.first_week) / 1.5))
    visits, step, stride = Visits(start, np.ones(weeks), lateness), np.zeros(len(start)), 1.0
    for _ in range(MOST_STEPS):
        fates = visits.fates(record)
        scores, expected = _scores(visits, fates), _expected_by_week(visits, fates, counts)
        expected *= repeats / expected.sum()
        gradient = scores @ counts - (visits.parameters - PRIOR_MEANS) / PRIOR_SPREADS**2
        has_overshot = gradient @ step < 0
        stride = stride / 2 if has_overshot else min(1.5 * stride, 1)
        scores -= (scores @ counts / counts.sum())[:, None]
        step = np.linalg.solve((scores * counts) @ scores.T + np.diag(PRIOR_SPREADS**-2), gradient)
        moved = Parameters(*visits.parameters + stride * step / max(np.abs(step).max() / LONGEST_STEP, 1))
        visits = Visits(moved, (repeats_by_week + PRIOR_VISITS) / (expected + PRIOR_VISITS), lateness)
        if gradient @ step / 2 < LEAST_GAIN:
            break
    return visits, expected


def _pooled(record: Record, weeks: int) -> tuple[Record, np.ndarray]:
    """Return the distinct records, and how many customers have each."""
    shape = (weeks, weeks, weeks)
    keys = np.ravel_multi_index((record.repeats, record.first_week, record.last_week), shape)
    distinct, counts = np.unique(keys, return_counts=True)
    return Record(*np.unravel_index(distinct, shape)), counts.astype(float)


def _scores(visits: Visits, fates: Fates) -> np.ndarray:
    """Return the slopes of each record's log-likelihood, one row for each of the Parameters."""
    first, repeats, chances = fates.record.first_week, fates.record.repeats, fates.chances.sum(axis=0)
    shape, scale, kinds = visits.rate_shape, visits.rate_scales[:, first], fates.chances.sum(axis=1)
    by_each_rate = scale * fates.rate_shapes * (fates.chances / fates.rate_scales).sum(axis=1) - shape * kinds
    by_rate, by_keenness = by_each_rate.sum(axis=0), kinds[1] - 1 / (1 + np.exp(-visits.parameters.keen_log_odds))
    digammas = np.append(0, np.cumsum(1 / (shape + np.arange(len(visits.clock)))))[repeats]
    by_rate_shape = shape * (digammas + (kinds * np.log(scale)).sum(axis=0) - (fates.chances * fates.log_rate_scales).sum(axis=(0, 1))) - by_rate

    shape, scale = visits.hazard_shape, visits.hazard_scale
    weights = chances * scale / (scale + fates.ages)
    by_hazard = shape * weights.sum(axis=0) + weights[DRIFTED].sum(axis=0) - shape
    by_hazard_shape = chances[DRIFTED].sum(axis=0) - shape * (chances * fates.log_hazard_terms).sum(axis=0) - by_hazard

    odds = visits.quit_odds
    on_log_odds = np.array([np.ones(len(odds)), -odds / odds[1]])  # The slopes of each visit's log-odds of quitting.
    by_quitting = chances[QUIT] * on_log_odds[:, repeats] - np.cumsum(on_log_odds * odds / (1 + odds), 1)[:, repeats]
    by_slope = by_rate * visits.lateness[first]
    return np.vstack([by_rate_shape, by_rate, by_slope, by_keenness, by_hazard_shape, by_hazard, by_quitting])


def _expected_by_week(visits: Visits, fates: Fates, counts: np.ndarray) -> np.ndarray:
    """Return each week's sum of the visit rates of those who were there: after their first week, until they left."""
    weeks, first = len(visits.clock), fates.record.first_week
    rates = counts * (fates.chances * fates.visit_rates(slice(None))).sum(axis=0)
    # Someone who left at the middle of a week, as one who quits does, or later, was there in that week.
    last_there = np.searchsorted(visits.ages + 0.501 * visits.clock, visits.ages[first] - fates.ages)
    changes = np.bincount(last_there.ravel(), rates.ravel(), weeks) - np.bincount(first, rates.sum(axis=0), weeks)
    return np.maximum(np.cumsum(changes), 0)
