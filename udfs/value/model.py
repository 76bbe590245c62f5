"""A customer's value: the chance that they have stayed, times the visits to come, times what they spend at each."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from liftdb.udfs.value.baskets import Baskets, Habits, fit_baskets
from liftdb.udfs.value.history import History
from liftdb.udfs.value.season import month_of_each, smooth
from liftdb.udfs.value.visits import STAYED, Fates, Record, Visits, fit_visits

# The grid of a Pace's steadiness and memory.
PACES = np.array(list(itertools.product(2.0 ** np.arange(1, 9), (0, 0.3, 1))))
FIRST_WEEKS = 5  # They say little of the season: a monthly buyer cannot have come back yet.
PRICE_ROUNDS = 8
FEWEST_REPEATERS, FEWEST_RECENT_REPEATERS = 100, 30


@dataclass(frozen=True)
class WeeklySpend:
    """By week, the sum of the same customers' spend, and of its squares."""

    total: np.ndarray
    squares: np.ndarray


class Pace(NamedTuple):
    """How far a customer's spend, where it runs above or below their rate of visits, moves their value."""

    steadiness: float | np.ndarray  # It is weighed against so many visits at just that rate.
    memory: float | np.ndarray  # How much a week before the recent ones counts.


@dataclass(frozen=True)
class Outlook:
    """What the model makes of each customer at the cut-off."""

    fates: Fates
    basket: np.ndarray
    recent_baskets: np.ndarray  # Their recent spend after their first visit, in their own average baskets.
    recent_time: np.ndarray  # On the clock.

    def weekly_spend(self, pace: Pace) -> np.ndarray:
        found = (1 - pace.memory) * self.recent_baskets + pace.memory * self.fates.record.repeats
        rate = self.fates.rate
        expected = rate * ((1 - pace.memory) * self.recent_time + pace.memory * self.fates.ages[STAYED])
        usual = self.fates.has_stayed * rate * self.basket
        return usual * (pace.steadiness + found) / (pace.steadiness + expected)


@dataclass(frozen=True)
class ValueModel:
    visits: Visits
    baskets: Baskets
    prices: np.ndarray  # How large the whole shop's baskets were in each week, newest first.
    recent_weeks: int
    pace: Pace
    coming_clock: np.ndarray  # How long each of the coming months counts.
    coming_prices: np.ndarray

    def read(self, rows: pa.RecordBatch) -> History:
        return History.read(rows, len(self.prices), self.recent_weeks)

    def value(self, history: History, months: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each customer's expected spend in each coming month, by row, and their chance of buying in any."""
        outlook, lengths = _outlook(history, self.visits, self.baskets, self.prices), self.coming_clock[:months]
        kept = self.visits.rates_kept(outlook.fates, np.cumsum(lengths) - lengths / 2)
        spend = outlook.weekly_spend(self.pace) * kept * (lengths * self.coming_prices[:months])[:, None]
        return spend, self.visits.return_chances(outlook.fates, lengths.sum())


def shortfall(history: History) -> str | None:
    """Return what these customers lack for a model that can be trusted, if anything."""
    if (count := (history.bought.sum(axis=1) > 1).sum()) < FEWEST_REPEATERS:
        return f"Values need {FEWEST_REPEATERS} customers who bought in two different weeks, and there are {count}."
    earlier, known = history.before_recent_weeks()
    if (count := ((earlier.spend > 0) & (history.recent_spend[known] > 0)).sum()) < FEWEST_RECENT_REPEATERS:
        return (
            f"Values need {FEWEST_RECENT_REPEATERS} customers who spent both in the last {history.recent_weeks} weeks "
            f"and before those, and there are {count}."
        )
    return None


def fit_value(history: History, weekly: WeeklySpend, is_usual: np.ndarray, coming_weeks: np.ndarray) -> ValueModel:
    """`is_usual` marks the weeks that the season may learn from. `coming_weeks` has each coming month's length."""
    weeks, recent = len(is_usual), history.recent_weeks
    repeats = history.bought.sum(axis=0, dtype=int) - np.bincount(history.first_week, minlength=weeks)
    record = Record(history.bought.sum(axis=1, dtype=int) - 1, history.first_week, history.last_week)
    visits, expected = fit_visits(record, repeats)
    is_usual = is_usual & history.bought.any(axis=0)
    is_usual[-FIRST_WEEKS:] = False
    with np.errstate(divide="ignore", invalid="ignore"):  # A month with nothing in it is unknown.
        found, due = _monthly(repeats * is_usual), _monthly(expected * is_usual)
        _, busyness = smooth(found / due, 1 / due)
        prices, coming_prices = _prices(history, weekly, is_usual)

    # The baskets and the pace are fitted on how the weeks before the recent ones foretold those.
    earlier, known = history.before_recent_weeks()
    earlier_visits, later_spend = visits.before(recent), history.recent_spend[known]
    later_visits = history.bought[known, :recent] @ prices[:recent]
    _, habits, _ = _habits(earlier, earlier_visits, prices[recent:])
    came = later_visits > 0
    baskets = fit_baskets(
        Habits(habits.average[came], habits.visits[came], habits.rate[came]), later_spend[came], later_visits[came]
    )
    outlook = _outlook(earlier, earlier_visits, baskets, prices[recent:])
    length = visits.ages[recent]
    staying = length * earlier_visits.rates_kept(outlook.fates, np.array([length / 2]))[0]
    pace = _fit_pace(outlook, staying, later_spend)
    return ValueModel(visits, baskets, prices, recent, pace, busyness * coming_weeks, coming_prices)


def _monthly(by_week: np.ndarray) -> np.ndarray:
    return np.bincount(month_of_each(len(by_week)), by_week)


def _prices(history: History, weekly: WeeklySpend, is_usual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how large baskets were in each week beside the same customers' others, and will be in each month."""
    bought, months = history.bought.astype(float), month_of_each(len(is_usual))
    spent, prices = _monthly(weekly.total * is_usual), np.ones(len(is_usual))
    for _ in range(PRICE_ROUNDS):  # A table of customers by months, fitted by turns.
        index = spent / _monthly(is_usual * (np.maximum(history.spend, 0) / (bought @ prices) @ bought))
        prices = np.where(np.isfinite(index) & (index > 0), index, 1)[months]
    past, coming = smooth(index, _monthly(weekly.squares * is_usual) / spent**2)
    return past[months], coming


def _habits(history: History, visits: Visits, prices: np.ndarray) -> tuple[Fates, Habits, np.ndarray]:
    """The last of the three is the price at which each customer's recent visits were made."""
    is_recent = np.arange(len(prices)) < history.recent_weeks
    count, priced, recent, recent_priced = history.total(
        np.column_stack([np.ones(len(prices)), prices, is_recent, prices * is_recent])
    )
    fates = visits.fates(Record(count.astype(int) - 1, history.first_week, history.last_week))
    recent_price = (recent_priced + 1e-9) / (recent + 1e-9)
    return fates, Habits(history.spend / priced, count, fates.rate), recent_price


def _outlook(history: History, visits: Visits, baskets: Baskets, prices: np.ndarray) -> Outlook:
    fates, habits, recent_price = _habits(history, visits, prices)
    recent = history.recent_spend / recent_price / np.maximum(habits.average, 1e-9)
    recent = np.clip(recent - (history.first_week < history.recent_weeks), 0, fates.record.repeats)
    recent_time = np.minimum(fates.ages[STAYED], visits.ages[history.recent_weeks])
    return Outlook(fates, baskets(habits), recent, recent_time)


def _fit_pace(outlook: Outlook, staying: np.ndarray, later_spend: np.ndarray) -> Pace:
    """Return the posterior mean over PACES, under a quasi-Poisson likelihood of the later spend in baskets."""
    found = np.maximum(later_spend, 0) / outlook.basket
    expected = outlook.weekly_spend(Pace(*PACES.T[:, :, None])) * staying / outlook.basket + 1e-3
    expected *= found.sum() / expected.sum(axis=1, keepdims=True)
    dispersion = max(((found - expected) ** 2).sum(axis=1).min() / found.sum(), 1e-9)
    log_likelihoods = np.log(expected) @ found / dispersion
    weights = np.exp(log_likelihoods - log_likelihoods.max())
    steadiness = np.exp(np.average(np.log(PACES[:, 0]), weights=weights))
    return Pace(steadiness, np.average(PACES[:, 1], weights=weights))
