"""How often customers buy, and when they leave: a buy-till-you-die model, run on the shop's own clock.

A visit is a week with a purchase. Each customer visits at a rate of their own until they leave for good. They may
drift away at any time, at a hazard of their own, as in the Pareto/NBD model. They may also quit right after a visit,
as in the BG/NBD model. The fit decides how much there is of each. Two things are new:

- The clock. A week in which the whole shop is twice as busy counts as two weeks, and a week that is missing as none.
- The cohort. Those who appear in the data's first weeks are mostly old regulars, and later ones are new or rare
  buyers. So the mean rate and the mean hazard each have a slope on how late a customer first appeared.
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
    log_hazard_shape: float
    log_hazard: float
    hazard_slope: float
    first_quit_log_odds: float  # After the first visit, which has a chance of its own.
    log_quit_a: float
    log_quit_b: float


PRIOR_MEANS = np.array(Parameters(0, -3, 0, -0.7, -4.8, 0, -3, -1, 3))  # The priors are normal.
PRIOR_SPREADS = np.array(Parameters(1.5, 3, 0.5, 0.7, 1.5, 0.3, 1.5, 1, 1.5))
PRIOR_VISITS = 10  # A week's length on the clock leans towards 1, as if it had so many more visits, all expected.
MOST_STEPS, LEAST_GAIN = 40, 0.02  # The fit stops once a step would add less than this to the log-likelihood.


def _quadrature(count: int, power: int) -> tuple[np.ndarray, np.ndarray]:
    """Return Gauss-Legendre points and weights on (0, 1), as columns. A power above 1 crowds them towards 0."""
    points, weights = np.polynomial.legendre.leggauss(count)
    points = (points[:, None] + 1) / 2
    return points**power, weights[:, None] / 2 * power * points ** (power - 1)


# When in their silence a customer may have drifted away. A frequent buyer who did so went soon after their last visit.
DRIFT_POINTS, DRIFT_WEIGHTS = _quadrature(5, power=2)
RETURN_POINTS, RETURN_WEIGHTS = _quadrature(3, power=1)
QUIT, DRIFTED, STAYED = 0, slice(1, -1), -1  # The rows of Fates.
SILENCE_BEFORE_CUTOFF = 1 - np.vstack([[0], DRIFT_POINTS, [1]])  # The share of it that each fate spends as gone.


@dataclass(frozen=True)
class Record:
    """All that the model needs of each customer's visits."""

    repeats: np.ndarray  # The visits after the first.
    first_week: np.ndarray
    last_week: np.ndarray


@dataclass(frozen=True)
class Fates:
    """What may have become of each customer, by row: they quit, drifted away at one of several times, or stayed."""

    ages: np.ndarray  # How long they were a customer, on the clock.
    chances: np.ndarray
    rate_terms: np.ndarray  # log(1 + age / the rates' scale).
    hazard_terms: np.ndarray  # The same with the hazards' scale.


@dataclass(frozen=True)
class Visits:
    parameters: Parameters
    clock: np.ndarray  # How long each week counts, newest first.
    lateness: np.ndarray  # Of a customer who first bought in each week.

    @cached_property
    def rate_shape(self) -> float:
        return np.exp(self.parameters.log_rate_shape)

    @cached_property
    def hazard_shape(self) -> float:
        return np.exp(self.parameters.log_hazard_shape)

    @cached_property
    def rate_scales(self) -> np.ndarray:
        """By first week, as are the next two."""
        return self.rate_shape / np.exp(self.parameters.log_rate + self.parameters.rate_slope * self.lateness)

    @cached_property
    def hazard_scales(self) -> np.ndarray:
        return self.hazard_shape / np.exp(self.parameters.log_hazard + self.parameters.hazard_slope * self.lateness)

    @cached_property
    def ages(self) -> np.ndarray:
        """The time on the clock since each week ended."""
        return np.cumsum(self.clock) - self.clock

    @cached_property
    def quit_odds(self) -> np.ndarray:
        """The odds of quitting right after the first visit, after the first repeat, and so on."""
        later = np.exp(self.parameters.log_quit_a) / (np.exp(self.parameters.log_quit_b) + np.arange(len(self.clock)))
        return np.append(np.exp(self.parameters.first_quit_log_odds), later)

    def before(self, weeks: int) -> "Visits":
        """Return the same model with its cut-off so many weeks earlier."""
        return replace(self, clock=self.clock[weeks:], lateness=self.lateness[weeks:])

    def fates(self, record: Record) -> Fates:
        first = record.first_week
        age, hazard_scale = self.ages[first], self.hazard_scales[first]
        silence = np.minimum((self.ages + self.clock / 2)[record.last_week], age)  # From the middle of that week.
        ages = age - silence * SILENCE_BEFORE_CUTOFF
        rate_terms, hazard_terms = np.log(1 + ages / self.rate_scales[first]), np.log(1 + ages / hazard_scale)
        logs = -(self.rate_shape + record.repeats) * rate_terms - self.hazard_shape * hazard_terms
        chances = np.exp(logs - logs[QUIT])
        chances[QUIT] = self.quit_odds[record.repeats]
        chances[DRIFTED] *= self.hazard_shape * silence * DRIFT_WEIGHTS / (hazard_scale + ages[DRIFTED])
        return Fates(ages, chances / chances.sum(axis=0), rate_terms, hazard_terms)

    def rates(self, record: Record) -> np.ndarray:
        """Return each customer's expected visits in a week of the clock, if they have stayed."""
        return (self.rate_shape + record.repeats) / (self.rate_scales + self.ages)[record.first_week]

    def rates_kept(self, record: Record, times: np.ndarray) -> np.ndarray:
        """Return the share of that rate that is left at each of some times to come, one row for each.

        A customer's hazard of quitting is their rate times their chance. That product is taken to have a gamma
        distribution, with its true mean and variance.
        """
        shape, odds = self.rate_shape + record.repeats + 1, self.quit_odds[record.repeats + 1]
        quitting = shape / (self.rate_scales + self.ages)[record.first_week] * odds / (1 + odds)
        spread = (1 + 1 / shape) * (1 + np.exp(-self.parameters.log_quit_a) / (1 + odds)) - 1
        not_drifting = (1 + times[:, None] / (self.hazard_scales + self.ages)) ** -self.hazard_shape
        return not_drifting[:, record.first_week] * np.exp(np.log(1 + times[:, None] * (quitting * spread)) / -spread)

    def return_chances(self, record: Record, horizon: float) -> np.ndarray:
        """Return the chance that a customer who has stayed so far visits within the horizon, before they drift away."""
        shape, scale = self.rate_shape + record.repeats, (self.rate_scales + self.ages)[record.first_week]
        if_staying = 1 - np.exp(-shape * np.log(1 + horizon / scale))
        waits = scale * (np.exp(-np.log(1 - if_staying * RETURN_POINTS) / shape) - 1)  # Quantiles of the next visit.
        hazard_scale = (self.hazard_scales + self.ages)[record.first_week]
        return if_staying * (RETURN_WEIGHTS * np.exp(-self.hazard_shape * np.log(1 + waits / hazard_scale))).sum(axis=0)


def fit_visits(record: Record, repeats_by_week: np.ndarray) -> tuple[Visits, np.ndarray]:
    """Return the model at its posterior mode, and the repeat visits that it expects of each week at a length of 1.

    Each round takes a BHHH step for the parameters, which is Newton's with the scores' outer product for the
    curvature, and an EM step for the clock.
    """
    weeks, repeats = len(repeats_by_week), repeats_by_week.sum()
    record, counts = _pooled(record, weeks)
    lateness = np.log(np.arange(weeks, 0, -1))
    lateness -= np.average(lateness[record.first_week], weights=counts)
    start = Parameters(*PRIOR_MEANS)._replace(log_rate=np.log(repeats / (counts @ record.first_week)))
    visits, step, stride = Visits(start, np.ones(weeks), lateness), np.zeros(len(start)), 1.0
    for _ in range(MOST_STEPS):
        fates = visits.fates(record)
        rates = fates.chances * (visits.rate_shape + record.repeats)
        rates /= visits.rate_scales[record.first_week] + fates.ages
        scores, expected = _scores(visits, record, fates, rates), _exposure(visits, record, fates, rates * counts)
        expected *= repeats / expected.sum()
        gradient = scores @ counts - (visits.parameters - PRIOR_MEANS) / PRIOR_SPREADS**2
        has_overshot = gradient @ step < 0
        stride = stride / 2 if has_overshot else min(1.5 * stride, 1)
        step = np.linalg.solve((scores * counts) @ scores.T + np.diag(PRIOR_SPREADS**-2), gradient)
        moved = Parameters(*visits.parameters + stride * step / max(np.abs(step).max(), 1))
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


def _scores(visits: Visits, record: Record, fates: Fates, rates: np.ndarray) -> np.ndarray:
    """Return the slopes of each record's log-likelihood, one row for each of the Parameters.

    `rates` has each fate's chance times the customer's expected rate under it.
    """
    first, repeats, chances = record.first_week, record.repeats, fates.chances
    rate_shape, hazard_shape, hazard_scale = visits.rate_shape, visits.hazard_shape, visits.hazard_scales[first]
    by_rate = visits.rate_scales[first] * rates.sum(axis=0) - rate_shape
    digammas = np.append(0, np.cumsum(1 / (rate_shape + np.arange(len(visits.clock)))))[repeats]
    by_rate_shape = rate_shape * (digammas - (chances * fates.rate_terms).sum(axis=0)) - by_rate

    hazards = chances / (hazard_scale + fates.ages)
    by_hazard = hazard_scale * (hazard_shape * hazards.sum(axis=0) + hazards[DRIFTED].sum(axis=0)) - hazard_shape
    by_hazard_shape = chances[DRIFTED].sum(axis=0) - hazard_shape * (chances * fates.hazard_terms).sum(axis=0)

    odds = visits.quit_odds
    is_first = np.arange(len(odds)) == 0
    on_log_odds = np.array([is_first, ~is_first, np.where(is_first, 0, -odds / odds[1])])
    by_quitting = chances[QUIT] * on_log_odds[:, repeats] - np.cumsum(on_log_odds * odds / (1 + odds), 1)[:, repeats]
    late = visits.lateness[first]
    return np.vstack(
        [by_rate_shape, by_rate, by_rate * late, by_hazard_shape - by_hazard, by_hazard, by_hazard * late, by_quitting]
    )


def _exposure(visits: Visits, record: Record, fates: Fates, rates: np.ndarray) -> np.ndarray:
    """Return each week's sum of the rates of those who were there: after their first week, and until they left."""
    weeks, first = len(visits.clock), record.first_week
    last_there = np.searchsorted(visits.ages + 0.51 * visits.clock, visits.ages[first] - fates.ages)
    changes = np.bincount(last_there.ravel(), rates.ravel(), weeks) - np.bincount(first, rates.sum(axis=0), weeks)
    return np.maximum(np.cumsum(changes), 0)
