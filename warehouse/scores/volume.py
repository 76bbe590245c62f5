"""How many will convert. The ranker says who; a category's chances then shift together, to the total forecast here."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.optimize import brentq
from scipy.special import expit, logit

from liftdb.purchases.engine import Parts
from liftdb.scores.published import periods_before
from liftdb.scores.run import Run
from liftdb.scores.scoring import Ranker
from liftdb.scores.sources.source import Candidates
from liftdb.store.relations import Relation
from liftdb.terms.periods import IN_A_YEAR, Period
from liftdb.udfs.scores.volume import Calendar, Forecast, forecast

log = logging.getLogger(__name__)

FEWEST_PERIODS = 3  # A shop with fewer, or a category with none, is not shifted, and gets the next line's spreads.
UNKNOWN = {"season_odds": 1.0, "season_volume": 1.0, "shop_shock": 0.1, "category_shock": 0.3}
LENGTH_SLOPE = 0.7  # A period that is 1% longer has about 0.7% more buyers, who spend the other 0.3% more each.
TURN_NOISE = 2  # A turn in the latest days is as noisy as the log of a count, so many times over.
BASKET_ERROR = 0.1  # The amount model's error in a category's spend a buyer, by which it is weighed with the forecast.
PART_ERROR = 0.1  # How far, in log-odds, a list that is part of a category strays from the whole.
SUDDEN = 1.5  # Candidates that grow or shrink by this factor, beyond their trend, may be another kind of customer.
COLUMNS = pa.schema([("category", pa.string()), *((name, pa.float64()) for name in UNKNOWN)])


@dataclass(frozen=True)
class History:
    """The source's counts. Each column reads as an array by category and period, with NaN where it is unknown."""

    table: pd.DataFrame
    calendar: Calendar

    @classmethod
    def of(cls, counts: pd.DataFrame, coming: Period, began: Period) -> "History":
        periods = Period(counts["period"].min().date(), coming.every).through(coming)
        last_age = len(min(began.next, periods[0]).through(coming))
        ages = np.arange(last_age - len(periods), last_age) + 1
        days = pd.to_datetime([period.first_day for period in periods[:-1]])
        table = counts.pivot(index="category", columns="period")
        every_column = pd.MultiIndex.from_product([table.columns.unique(0), days])
        calendar = Calendar(np.array([period.days for period in periods]), ages, IN_A_YEAR[coming.every])
        return cls(table.reindex(columns=every_column), calendar)

    @property
    def categories(self) -> pd.Index:
        return self.table.index

    def __getitem__(self, column: str) -> np.ndarray:
        return self.table[column].to_numpy(float, na_value=np.nan)


@dataclass(frozen=True)
class Chances:
    """One category's calibrated chances, in narrow bands."""

    rows: np.ndarray
    chances: np.ndarray
    raw_scores: np.ndarray  # Summed.

    def shifted(self, shift: float) -> np.ndarray:
        return expit(logit(self.chances) + shift)

    def log_odds(self, shift: float = 0) -> float:
        """Return the log-odds of the category's rate."""
        return logit(np.average(self.shifted(shift), weights=self.rows))

    def shift_to(self, log_odds: float) -> float:
        return brentq(lambda shift: self.log_odds(shift) - log_odds, -40, 40)

    def spend(self, shift: float) -> float:
        return self.raw_scores @ (self.shifted(shift) / self.chances)

    def evenness(self, shift: float = 0) -> float:
        """Return the variance of the count over a binomial's. It is also how much `log_odds` moves with the shift."""
        chances, rate = self.shifted(shift), expit(self.log_odds(shift))
        return np.average(chances * (1 - chances), weights=self.rows) / (rate * (1 - rate))


def foresee(run: Run, period: Period, candidates: Candidates, ranker: Ranker, scores: Parts) -> Relation:
    """Return each category's factors for its odds and amounts, and how far off they may be."""
    found = dict.fromkeys(candidates.sizes, UNKNOWN)
    periods = periods_before(run.score_set, period, run.windows.counts)
    counts = run.source.counts(period, periods, candidates, ranker.model)
    past = run.session.frame("scores/volume.past", counts=counts, fewest=FEWEST_PERIODS)
    chances = _chances(run, scores, candidates.segments) if len(past) else {}
    if len(past := past[past["category"].isin(chances)]):
        history = History.of(past, period, began=min(run.source.feeds))
        in_order = [chances[category] for category in history.categories]
        _warn_of_a_jump(history, in_order, period)
        found |= shifts(history, in_order, run.setup.definition).to_dict("index")
    rows = [{"category": category, **own} for category, own in found.items()]
    return run.session.take("volumes", pa.Table.from_pylist(rows, COLUMNS))


def _warn_of_a_jump(history: History, chances: Sequence[Chances], period: Period) -> None:
    """A rate carries over only while the candidates are much the same people. A model's miss does either way."""
    counted = history["customers"][:, ~np.isnan(history["customers"]).all(axis=0)]
    in_both = ~np.isnan(counted[:, -2:]).any(axis=1)
    if not np.isnan(history["expected"]).all() or counted.shape[1] < FEWEST_PERIODS or not in_both.any():
        return
    before, last = counted[in_both, -2:].sum(axis=0)
    jump = np.array([own.rows.sum() for own in chances])[in_both].sum() / last
    if min(abs(np.log(jump)), abs(np.log(jump * before / last))) > np.log(SUDDEN):
        log.warning(
            "%s has %.2g times the candidates of the last period counted, and its forecast takes them to convert at "
            "the earlier rates. If those who came or went are unlike the rest, as a promotion's one-time buyers are, "
            "Probability and list_forecast may be off by as much, beyond their intervals. The ranking is not affected.",
            period, jump,
        )  # fmt: skip


def _chances(run: Run, scores: Parts, segments: Relation) -> dict[str, Chances]:
    by_segment = run.backend.collect("scores/volume.bands", scores=scores)
    bands = run.session.frame("scores/volume.summed", bands=by_segment, segments=segments)
    return {
        str(category): Chances(*(own[name].to_numpy() for name in ("customers", "chance", "raw_scores")))
        for category, own in bands.groupby("category")
    }


def shifts(history: History, chances: Sequence[Chances], target: Any) -> pd.DataFrame:
    """Return the columns of UNKNOWN by category. `chances` are the coming period's, in the history's order."""
    rates = _forecast_rates(history, chances, target)
    shifts = np.array([own.shift_to(rate) for own, rate in zip(chances, rates.values, strict=True)])
    if target.is_amount:
        volume, own_variances, shop_variance = _forecast_spend(history, chances, shifts, rates)
    else:
        evenness = np.array([own.evenness(shift) for own, shift in zip(chances, shifts, strict=True)])
        volume = np.ones(len(shifts))
        own_variances, shop_variance = rates.own_variances / evenness**2, rates.shop_variance / evenness**2
    columns = {
        "season_odds": [float(f"{odds:.4g}") for odds in np.exp(shifts)],
        "season_volume": volume.round(4),
        "shop_shock": np.sqrt(shop_variance).round(4),
        "category_shock": np.sqrt(own_variances + PART_ERROR**2).round(4),
    }
    return pd.DataFrame(columns, index=history.categories)


def _forecast_rates(history: History, chances: Sequence[Chances], target: Any) -> Forecast:
    """Forecast the log-odds of each category's rate or, where the source has what the model expected, of its miss."""
    customers, conversions, expected = history["customers"], history["conversions"], history["expected"]
    log_odds, noise = _log_odds(conversions, customers)
    noise *= np.array([[own.evenness()] for own in chances])
    of_buying = 1 if target.if_bought else -1  # More buyers are fewer who lapse.
    if not np.isnan(expected).all():
        miss = forecast(log_odds - _log_odds(expected, customers)[0], noise, history.calendar, 0)
        return replace(miss, values=miss.values + [own.log_odds() for own in chances])
    rates = forecast(log_odds, noise, history.calendar, of_buying * LENGTH_SLOPE)
    return replace(rates, values=rates.values + of_buying * _latest_turn(history, rates.own_variances))


def _log_odds(events: np.ndarray, customers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return them with their binomial variance. Each side gains half an event, or less where events are rarer."""
    sides = np.array([events, customers - events])
    means = (np.nansum(sides, axis=2, keepdims=True) + 0.5) / np.sum(~np.isnan(events), axis=1, keepdims=True)
    logs, rate = np.log(sides + np.minimum(means, 1) / 2), means[0] / means.sum(axis=0)
    return logs[0] - logs[1], 1 / ((customers + 1) * rate * (1 - rate))


def _latest_turn(history: History, variances: np.ndarray) -> np.ndarray:
    """Return how far each category stood above the shop in the later half of the last period, shrunk for its noise."""
    later, whole = (np.nan_to_num(history[name][:, -1]) for name in ("later_weeks", "weeks"))
    usual = whole * later.sum() / max(whole.sum(), 1) + TURN_NOISE
    return np.log((later + TURN_NOISE) / usual) * variances / (variances + TURN_NOISE / usual)


def _forecast_spend(
    history: History, chances: Sequence[Chances], shifts: np.ndarray, rates: Forecast
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the factors for the expected spend, and the variances of their logs: the category's and the shop's."""
    buyers = np.array([own.rows @ own.shifted(shift) for own, shift in zip(chances, shifts, strict=True)])
    spend = np.array([own.spend(shift) for own, shift in zip(chances, shifts, strict=True)])
    change, variances = np.zeros(len(chances)), np.full(len(chances), BASKET_ERROR**2)
    spent = np.where(history["spend"] > 0, history["spend"], np.nan)
    if (known := (np.sum(spent > 0, axis=1) >= FEWEST_PERIODS) & (spend > 0)).any():
        logs, noise = np.log(spent / history["conversions"]), history["squares"] / spent**2
        baskets = forecast((logs + noise / 2)[known], noise[known], history.calendar, 1 - LENGTH_SLOPE)
        weights = BASKET_ERROR**2 / (BASKET_ERROR**2 + baskets.own_variances + baskets.shop_variance)
        change[known] = weights * (baskets.values - np.log(spend[known] / buyers[known]))
        variances[known] *= 1 - weights
    volume = np.exp(change) * spend / [own.spend(0) or np.nan for own in chances]
    unmoved = expit(-rates.values) ** 2  # A count's log moves less than its log-odds.
    return np.nan_to_num(volume, nan=1), unmoved * rates.own_variances + variances, unmoved * rates.shop_variance
