"""How often customers buy, and when they leave: a buy-till-you-die model, run on the shop's own clock.

Each customer buys at a rate of their own until they leave for good. They may drift away at any time, as in the
Pareto/NBD model, or quit right after a visit, as in the BG/NBD model. The fit decides how much there is of each.
Four things are added to those models:

- The clock. A week in which the whole shop is twice as busy counts as two weeks, and a week that is missing as none.
- Two kinds of customer, ordinary and keen, since one gamma distribution has too few who buy very often.
  Each has a hazard of its own.
- Breaks. Some of those who seem to have left come back. model.py measures their share.
- The cohort. Those who appear in the data's first weeks are mostly old regulars, and later ones are new or rare
  buyers. So the odds of being keen, and less so the mean rate, have a slope on how late a customer first
  appeared.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from liftdb.udfs.value.history import Records


class Parameters(NamedTuple):
    """Rates and hazards are per week, and vary between customers as gamma distributions."""

    log_rate_shape: float
    log_rate: float  # The mean, among ordinary customers.
    rate_slope: float
    keen_log_odds: float
    keen_slope: float
    log_hazard_shape: float
    log_hazard: float  # The mean, of drifting away.
    keen_log_hazard: float  # What being keen adds to that.
    log_quit_a: float  # The chance of quitting varies as a beta distribution, with these two.
    log_quit_b: float


PRIOR_MEANS = np.array(Parameters(0.3, -3, 0, -1.5, 0, -0.7, -4.6, 0, -1, 3))  # The priors are normal.
PRIOR_SPREADS = np.array(Parameters(1, 3, 0.03, 1, 1, 0.7, 1.5, 1, 1, 1.5))
IS_KEEN, KEEN_RATIO = np.array([[0], [1]]), 4.0  # The keen kind's mean rate is so many times the other's.
REST = 0.5  # On average, so much of a week is left after a purchase, in which another would make no new visit.
PRIOR_VISITS = 10  # A week's length on the clock leans towards 1, as if it had so many more visits, all expected.
BREAK_WEEKS = 26  # The mean length of a break.
HOPE_WEEKS = 104  # The chance that a silence is only a break falls by a factor of e in so many weeks.
MOST_STEPS, LONGEST_STEP = 30, 1.5
LEAST_GAIN = 0.3  # The fit stops once a step adds less than this to the log-likelihood.


def _quadrature(count: int, power: int) -> tuple[np.ndarray, np.ndarray]:
    """Return Gauss-Legendre points and weights on (0, 1), as columns. A power above 1 crowds them towards 0."""
    points, weights = np.polynomial.legendre.leggauss(count)
    points = (points[:, None] + 1) / 2
    return points**power, weights[:, None] / 2 * power * points ** (power - 1)


# When in their silence a customer may have drifted away. A frequent buyer who did so went soon after their last visit.
DRIFT_POINTS, DRIFT_WEIGHTS = _quadrature(5, power=2)
RETURN_POINTS, RETURN_WEIGHTS = _quadrature(3, power=1)
QUIT, DRIFTED, STAYED = 0, slice(1, -1), -1  # The fates.
SHARE_OF_SILENCE_GONE = 1 - np.vstack([[0], DRIFT_POINTS, [1]])


@dataclass(frozen=True)
class Fates:
    """What may have become of a customer: they quit, drifted away at one of several times, or stayed.

    Arrays are by kind of customer, fate and record. They lack the first axes where those make no difference.
    """

    records: Records
    chances: np.ndarray
    ages: np.ndarray  # How long they were a customer, on the clock.
    rate_shapes: np.ndarray  # With the scales, the gamma distribution of their rate, given their record.
    rate_scales: np.ndarray
    log_rate_scales: np.ndarray
    log_hazard_terms: np.ndarray  # log(1 + age / the hazards' scale).

    def visit_rates(self) -> np.ndarray:
        """Return the expected visits in a week of the clock. They are fewer than the purchases."""
        return self.rate_shapes / (self.rate_scales + REST * (self.rate_shapes + 1))


@dataclass(frozen=True)
class Prospects:
    """What is to come of each record."""

    rate: np.ndarray  # Of visits in a week of the clock, if the customer has stayed.
    visits: np.ndarray  # Those expected in each coming span of time, by row.
    return_chance: np.ndarray  # Of any visit in all those spans.
    visits_after_break: np.ndarray  # What would be added to those two if all who left were only taking a break.
    chance_after_break: np.ndarray

    def with_breaks(self, share: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the visits and the chance of any, if such a share of those who leave come back after a break."""
        return self.visits + share * self.visits_after_break, self.return_chance + share * self.chance_after_break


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
        ordinary = np.exp(self.parameters.log_rate + self.parameters.rate_slope * self.lateness)
        return self.rate_shape / (ordinary * KEEN_RATIO**IS_KEEN)

    @cached_property
    def keen_log_odds(self) -> np.ndarray:
        """By first week."""
        return self.parameters.keen_log_odds + self.parameters.keen_slope * self.lateness

    @cached_property
    def hazard_shape(self) -> float:
        return np.exp(self.parameters.log_hazard_shape)

    @cached_property
    def hazard_scales(self) -> np.ndarray:
        """By kind of customer, in the shape of Fates' arrays."""
        log_hazards = self.parameters.log_hazard + IS_KEEN[:, None] * self.parameters.keen_log_hazard
        return self.hazard_shape / np.exp(log_hazards)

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

    def fates(self, records: Records) -> Fates:
        first, last, repeats = records.first_week, records.last_week, records.repeats
        age, quiet = self.ages[first], self.ages[last]
        silence = np.minimum(quiet + self.clock[last] / 2, age)  # From the middle of the last week with a visit.
        gone = silence * SHARE_OF_SILENCE_GONE
        rest = REST * repeats * (age - quiet) / np.maximum(first - last, 1)
        ages, shapes = age - gone, self.rate_shape + repeats
        scales = self.rate_scales.take(first, axis=1)[:, None] + (age - rest - np.minimum(gone, quiet))
        log_scales, log_hazard_terms = np.log(scales), np.log(1 + ages / self.hazard_scales)
        log_priors = self.rate_shape * np.log(self.rate_scales) + IS_KEEN * self.keen_log_odds
        logs = log_priors.take(first, axis=1)[:, None] - shapes * log_scales - self.hazard_shape * log_hazard_terms
        chances = np.exp(logs - logs[:, QUIT].max(axis=0))
        chances[:, QUIT] *= self.quit_odds[repeats]
        chances[:, DRIFTED] *= self.hazard_shape * silence * DRIFT_WEIGHTS / (self.hazard_scales + ages[DRIFTED])
        chances /= chances.sum(axis=(0, 1))
        return Fates(records, chances, ages, shapes, scales, log_scales, log_hazard_terms)

    def prospects(self, records: Records, spans: np.ndarray) -> Prospects:
        """`spans` are the lengths, on the clock, of consecutive spans of time from the cut-off."""
        fates = self.fates(records)
        chances, times, horizon = fates.chances + 1e-300, (np.cumsum(spans) - spans / 2)[:, None], spans.sum()
        stayed, rates = chances[:, STAYED], chances * fates.visit_rates()
        rate = rates[:, STAYED].sum(axis=0) / stayed.sum(axis=0)
        lengths = spans[:, None] * self._not_quitting(fates, rate, times)
        not_drifting = (1 + times / (self.hazard_scales + self.ages)) ** -self.hazard_shape
        coming = (rates[:, STAYED, None] * not_drifting.take(records.first_week, axis=2)).sum(axis=0)
        returning = (stayed * self._returning(fates, horizon)).sum(axis=0)

        # Someone who is back within the horizon is taken to have half of it left in which to buy.
        gone, gone_rates = chances[:, :STAYED].sum(axis=(0, 1)), rates[:, :STAYED].sum(axis=(0, 1))
        on_break = np.exp(-self.ages / HOPE_WEEKS)[records.last_week]
        coming_back = gone_rates * on_break * -np.expm1(-times / BREAK_WEEKS)
        is_back, buys = -np.expm1(-horizon / BREAK_WEEKS), -np.expm1(-gone_rates / gone * horizon / 2)
        return Prospects(rate, coming * lengths, returning, coming_back * lengths, gone * on_break * is_back * buys)

    def _not_quitting(self, fates: Fates, rate: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return the share of a customer's visit rate that quitting leaves at some times to come, one row for each.

        Their hazard of quitting is their rate times their chance. That product is taken to have a gamma distribution,
        with its true mean and variance.
        """
        shape, odds = fates.rate_shapes, self.quit_odds[fates.records.repeats + 1]
        quitting = rate * (1 + 1 / shape) * odds / (1 + odds)
        spread = (1 + 1 / (shape + 1)) * (1 + np.exp(-self.parameters.log_quit_a) / (1 + odds)) - 1
        return np.exp(np.log(1 + times * (quitting * spread)) / -spread)

    def _returning(self, fates: Fates, horizon: float) -> np.ndarray:
        """Return the chance, by kind, that a customer who has stayed buys within the horizon, before drifting away."""
        shape, scale = fates.rate_shapes, fates.rate_scales[:, STAYED]
        if_staying = 1 - np.exp(-shape * np.log(1 + horizon / scale))
        waits = scale * (np.exp(-np.log(1 - if_staying * RETURN_POINTS[:, None]) / shape) - 1)  # Their quantiles.
        not_drifting = np.exp(-self.hazard_shape * np.log(1 + waits / (self.hazard_scales[:, 0] + fates.ages[STAYED])))
        return if_staying * (RETURN_WEIGHTS[:, None] * not_drifting).sum(axis=0)


def fit_visits(records: Records, counts: np.ndarray, repeats_by_week: np.ndarray) -> tuple[Visits, np.ndarray]:
    """Return the model at its posterior mode, and the repeat visits that it expects of each week at a length of 1.

    `counts` says how many customers have each record. Each round takes a BHHH step for the parameters, which is
    Newton's with the scores' covariance for the curvature, and an EM step for the clock.
    """
    weeks, repeats = len(repeats_by_week), repeats_by_week.sum()
    lateness = np.log(np.arange(weeks, 0, -1))
    lateness -= np.average(lateness[records.first_week], weights=counts)
    start = Parameters(*PRIOR_MEANS)._replace(log_rate=np.log(repeats / (counts @ records.first_week)))
    visits, step, stride = Visits(start, np.ones(weeks), lateness), np.zeros(len(start)), 1.0
    for _ in range(MOST_STEPS):
        fates = visits.fates(records)
        scores, expected = _scores(visits, fates), _expected_by_week(visits, fates, counts)
        expected *= repeats / expected.sum()
        summed = scores @ counts
        gradient = summed - (visits.parameters - PRIOR_MEANS) / PRIOR_SPREADS**2
        curvature = (scores * counts) @ scores.T - np.outer(summed, summed) / counts.sum() + np.diag(PRIOR_SPREADS**-2)
        has_overshot = gradient @ step < 0
        stride, step = stride / 2 if has_overshot else min(1.5 * stride, 1), np.linalg.solve(curvature, gradient)
        moved = Parameters(*visits.parameters + stride * step / max(np.abs(step).max() / LONGEST_STEP, 1))
        visits = Visits(moved, (repeats_by_week + PRIOR_VISITS) / (expected + PRIOR_VISITS), lateness)
        if gradient @ step / 2 < LEAST_GAIN:
            break
    return visits, expected


def _scores(visits: Visits, fates: Fates) -> np.ndarray:
    """Return the slopes of each record's log-likelihood, one row for each of the Parameters."""
    first, repeats = fates.records.first_week, fates.records.repeats
    of_kinds, of_fates = fates.chances.sum(axis=1), fates.chances.sum(axis=0)

    shape, scales = visits.rate_shape, visits.rate_scales.take(first, axis=1)
    by_rate = fates.rate_shapes * (scales * (fates.chances / fates.rate_scales).sum(axis=1)).sum(axis=0) - shape
    digammas = np.append(0, np.cumsum(1 / (shape + np.arange(len(visits.clock)))))[repeats]
    log_growth = (fates.chances * fates.log_rate_scales).sum(axis=(0, 1)) - (of_kinds * np.log(scales)).sum(axis=0)
    by_rate_shape, by_slope = shape * (digammas - log_growth) - by_rate, by_rate * visits.lateness[first]
    by_keenness = of_kinds[1] - 1 / (1 + np.exp(-visits.keen_log_odds[first]))

    shape, scales = visits.hazard_shape, visits.hazard_scales
    weights = fates.chances * scales / (scales + fates.ages)
    by_each_hazard = shape * (weights.sum(axis=1) - of_kinds) + weights[:, DRIFTED].sum(axis=1)
    by_hazard = by_each_hazard.sum(axis=0)
    has_drifted = of_fates[DRIFTED].sum(axis=0)
    by_hazard_shape = has_drifted - shape * (fates.chances * fates.log_hazard_terms).sum(axis=(0, 1)) - by_hazard

    odds = visits.quit_odds
    on_log_odds = np.array([np.ones(len(odds)), -odds / odds[1]])  # The slopes of each visit's log-odds of quitting.
    by_quitting = of_fates[QUIT] * on_log_odds[:, repeats] - np.cumsum(on_log_odds * odds / (1 + odds), 1)[:, repeats]
    by_rates = [by_rate_shape, by_rate, by_slope, by_keenness, by_keenness * visits.lateness[first]]
    return np.vstack([*by_rates, by_hazard_shape, by_hazard, by_each_hazard[1], by_quitting])


def _expected_by_week(visits: Visits, fates: Fates, counts: np.ndarray) -> np.ndarray:
    """Return each week's sum of the visit rates of those who were there: after their first week, until they left."""
    weeks, first = len(visits.clock), fates.records.first_week
    rates = counts * (fates.chances * fates.visit_rates()).sum(axis=0)
    # Someone who left at the middle of a week, as one who quits does, or later, was there in that week.
    last_there = np.searchsorted(visits.ages + 0.501 * visits.clock, visits.ages[first] - fates.ages)
    changes = np.bincount(last_there.ravel(), rates.ravel(), weeks) - np.bincount(first, rates.sum(axis=0), weeks)
    return np.maximum(np.cumsum(changes), 0)
