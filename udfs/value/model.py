"""A customer's value: the visits to come, times what they spend at each, times their own pace."""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from liftdb.udfs.value.baskets import MOST_BASKETS, Baskets, Habits, fit_baskets
from liftdb.udfs.value.history import History, Records
from liftdb.udfs.value.season import month_of_each, smooth
from liftdb.udfs.value.visits import Prospects, Visits, fit_visits

FEWEST_REPEATERS, FEWEST_RECENT_REPEATERS = 100, 30
FIRST_WEEKS = 5  # They say little of the season, since a monthly buyer cannot have come back yet.
PRICE_ROUNDS, LEAST_VARIANCE = 6, 0.01
BREAK_SHARES = np.linspace(0, 1, 11) ** 3  # Its prior is even over these, so most of it is near 0.
PACES = np.array(list(itertools.product(2.0 ** np.arange(1, 9), (0, 0.3, 1))))  # The grid of a Pace's two numbers.


class Pace(NamedTuple):
    """How far a customer's spend, where it runs above or below their rate of visits, moves their value."""

    steadiness: float | np.ndarray  # It is weighed against so many visits at just that rate.
    memory: float | np.ndarray  # How much a week before the recent ones counts.

    def __call__(self, habits: Habits) -> np.ndarray:
        found = (1 - self.memory) * habits.recent_baskets + self.memory * (habits.visits - 1)
        expected = habits.rate * ((1 - self.memory) * habits.recent_time + self.memory * habits.age)
        return (self.steadiness + found) / (self.steadiness + expected)


class WeeklyBaskets(NamedTuple):
    """By week, the sum of the repeat buyers' baskets, each over its customer's average, and of their squares."""

    total: np.ndarray
    squares: np.ndarray


@dataclass(frozen=True)
class ValueModel:
    records: Records  # Those of all the customers to value, distinct and in order.
    visits: Visits
    baskets: Baskets
    pace: Pace
    break_share: float  # Of those who leave, how many are only taking a break.
    recent_weeks: int
    prices: np.ndarray  # How large the whole shop's baskets were in each week, newest first.
    coming_clock: np.ndarray  # How long each of the coming months counts.
    coming_prices: np.ndarray
    _prospects: dict[int, tuple[np.ndarray, ...]] = field(default_factory=dict)  # By the horizon in months.

    def read(self, rows: pa.RecordBatch) -> History:
        return History.read(rows, len(self.prices), self.recent_weeks)

    def value(self, history: History, months: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each customer's expected spend in each coming month, by row, and their chance of buying in any."""
        if months not in self._prospects:
            prospects = self.visits.prospects(self.records, self.coming_clock[:months])
            self._prospects[months] = prospects.rate, *prospects.with_breaks(self.break_share)
        places = np.searchsorted(self.records.keys, history.records.keys)
        rate, visits, chance = (each.take(places, axis=-1) for each in self._prospects[months])
        habits = _habits(history, rate, self.visits, self.prices)
        return visits * self.coming_prices[:months, None] * (self.baskets(habits) * self.pace(habits)), chance


def shortfall(history: History) -> str | None:
    """Return what these customers lack for a model that can be trusted, if anything."""
    if (count := (history.records.repeats > 0).sum()) < FEWEST_REPEATERS:
        return f"Values need {FEWEST_REPEATERS} customers who bought in two different weeks, and there are {count}."
    has_spent_in_both = (history.recent_spend > 0) & (history.spend > history.recent_spend)
    has_bought_in_both = (history.records.last_week < history.recent_weeks) & (
        history.records.first_week >= history.recent_weeks
    )
    if (count := (has_spent_in_both & has_bought_in_both).sum()) < FEWEST_RECENT_REPEATERS:
        return (
            f"Values need {FEWEST_RECENT_REPEATERS} customers who spent both in the last {history.recent_weeks} weeks "
            f"and before those, and there are {count}."
        )
    return None


def fit_value(
    sample: History, weekly: WeeklyBaskets, is_usual: np.ndarray, coming_weeks: np.ndarray, everyone: Records
) -> ValueModel:
    """`is_usual` marks the weeks that the season may learn from. `coming_weeks` has each coming month's length."""
    visitors, (records, places) = sample.bought.sum(axis=0, dtype=int), sample.records.distinct()
    repeats = visitors - np.bincount(sample.records.first_week, minlength=len(visitors))
    visits, expected = fit_visits(records, np.bincount(places).astype(float), repeats)

    is_telling = np.arange(len(is_usual)) < len(is_usual) - FIRST_WEEKS
    is_usual = is_usual & is_telling
    with np.errstate(divide="ignore", invalid="ignore"):  # A month with nothing in it is unknown.
        found, due = _monthly(repeats * is_usual), _monthly(expected * is_usual)
        smoothed, busyness = smooth(found / due, 1 / due)
        busyness *= found.sum() / (due @ smoothed)  # A mean of logs is too low, and passes over months with no visit.
        prices, coming_prices = _prices(sample, weekly, is_usual)
        if is_usual.any() and (is_telling & ~is_usual).any():
            # An odd month says nothing of next year, but what was spent in it must be read at its own prices.
            actual, _ = _prices(sample, weekly, is_telling)
            prices = actual * prices[is_usual].mean() / actual[is_usual].mean()
    baskets, pace, break_share = _fit_on_recent_weeks(sample, visits, prices)
    return ValueModel(
        everyone,
        visits,
        baskets,
        pace,
        break_share,
        sample.recent_weeks,
        prices,
        busyness * coming_weeks,
        coming_prices,
    )


def _monthly(by_week: np.ndarray) -> np.ndarray:
    return np.bincount(month_of_each(len(by_week)), by_week)


def _prices(sample: History, weekly: WeeklyBaskets, is_usual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how large baskets were in each week beside the same customers' others, and will be in each month."""
    bought = sample.bought[(sample.records.repeats > 0) & (sample.spend > 0)].astype(float)
    visits, months = bought.sum(axis=1), month_of_each(len(is_usual))
    spent, prices = _monthly(weekly.total * is_usual), np.ones(len(is_usual))
    for _ in range(PRICE_ROUNDS):  # A table of customers by months, fitted by turns.
        index = spent / _monthly(is_usual * (visits / (bought @ prices) @ bought))
        prices = np.where(np.isfinite(index) & (index > 0), index, 1)[months]
    count = _monthly(is_usual * bought.sum(axis=0))
    variance = max((weekly.squares @ is_usual) * count.sum() / spent.sum() ** 2 - 1, LEAST_VARIANCE)  # Of one basket.
    past, coming = smooth(index, variance / count)
    return past[months], coming


def _habits(history: History, rate: np.ndarray, visits: Visits, prices: np.ndarray) -> Habits:
    records, is_recent = history.records, np.arange(len(prices)) < history.recent_weeks
    priced, recent_visits, recently_priced = history.total(np.column_stack([prices, is_recent, prices * is_recent]))
    average, age = history.spend / priced, visits.ages[records.first_week]
    recent_baskets = history.recent_spend * recent_visits / np.maximum(recently_priced * average, 1e-12)
    recent_baskets = np.clip(recent_baskets - is_recent[records.first_week], 0, records.repeats)
    recent_time = np.minimum(age, visits.ages[history.recent_weeks])
    return Habits(average, records.repeats + 1, rate, age, recent_baskets, recent_time)


def _fit_on_recent_weeks(sample: History, visits: Visits, prices: np.ndarray) -> tuple[Baskets, Pace, float]:
    """Fit the baskets, the pace and the share of breaks, by how well the earlier weeks foretold the recent ones."""
    recent, (earlier, known) = sample.recent_weeks, sample.before_recent_weeks()
    earlier_visits, (records, places) = visits.before(recent), earlier.records.distinct()
    prospects = earlier_visits.prospects(records, visits.ages[[recent]])
    habits = _habits(earlier, prospects.rate[places], earlier_visits, prices[recent:])
    later_spend, later_visits = sample.recent_spend[known], sample.bought[known, :recent] @ prices[:recent]
    came = later_visits > 0
    baskets = fit_baskets(Habits(*(column[came] for column in habits)), later_spend[came], later_visits[came])
    break_share = _fit_breaks(prospects, np.bincount(places, came), np.bincount(places, ~came))
    [expected], _ = prospects.with_breaks(break_share)
    later_baskets = np.clip(later_spend / baskets(habits), 0, MOST_BASKETS * later_visits)
    return baskets, _fit_pace(habits, expected[places], later_baskets), break_share


def _fit_breaks(prospects: Prospects, came: np.ndarray, stayed_away: np.ndarray) -> float:
    """Return the posterior mean over BREAK_SHARES, given how many customers of each record came again."""
    chances = np.clip(prospects.with_breaks(BREAK_SHARES[:, None, None])[1][:, 0], 1e-4, 1 - 1e-4)
    log_likelihoods = np.log(chances) @ came + np.log(1 - chances) @ stayed_away
    return np.average(BREAK_SHARES, weights=np.exp(log_likelihoods - log_likelihoods.max()))


def _fit_pace(habits: Habits, expected_visits: np.ndarray, later_baskets: np.ndarray) -> Pace:
    """Return the posterior mean over PACES, under a quasi-Poisson likelihood of the later spend in baskets."""
    expected = expected_visits * Pace(*PACES.T[:, :, None])(habits) + 1e-3
    expected *= later_baskets.sum() / expected.sum(axis=1, keepdims=True)
    dispersion = max(((later_baskets - expected) ** 2).sum(axis=1).min() / later_baskets.sum(), 1e-9)
    log_likelihoods = np.log(expected) @ later_baskets / dispersion
    weights = np.exp(log_likelihoods - log_likelihoods.max())
    return Pace(np.exp(np.average(np.log(PACES[:, 0]), weights=weights)), np.average(PACES[:, 1], weights=weights))
