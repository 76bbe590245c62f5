"""How many will convert. The ranker says who; a category's chances then shift together, to the total forecast here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from liftdb.scores.backends.backend import Scored
from liftdb.scores.published import periods_before
from liftdb.scores.run import Run
from liftdb.scores.scoring import Ranker
from liftdb.scores.sources.source import Candidates
from liftdb.store.relations import Relation
from liftdb.terms.periods import IN_A_YEAR, Period
from liftdb.udfs.scores.calibration import LEAST_CHANCE, expit, logit, solve_rising
from liftdb.udfs.scores.crowds import without_crowds
from liftdb.udfs.scores.score_model import ScoreModel
from liftdb.udfs.scores.volume import Calendar, Forecast, forecast

FEWEST_PERIODS = 3  # A shop with fewer is not shifted, and gets the next line's spreads.
UNKNOWN = {
    "season_odds": 1.0,
    "season_volume": 1.0,
    "spend_power": 1.0,
    "shop_shock": 0.1,
    "category_shock": 0.3,
    "first_shock": 0.3,
}
UNCOUNTED = UNKNOWN | {"category_shock": 1.0}  # A category with no count of its own, in a shop that has them.
LENGTH_SLOPE = 0.7  # A period that is 1% longer has about 0.7% more buyers, who spend the other 0.3% more each.
TURN_NOISE = 2  # A turn in the latest days is as noisy as the log of a count, so many times over.
BASKET_ERROR = 0.1  # The amount model's error in a category's spend a buyer, by which it is weighed with the forecast.
PART_ERROR = 0.1  # How far, in log-odds, a list that is part of a category strays from the whole.
FIRST_ERROR = 0.2  # How much further first purchases stray, where the whole has repeat purchases too.
COLUMNS = pa.schema([("category", pa.string()), *((name, pa.float64()) for name in UNKNOWN)])


@dataclass(frozen=True)
class History:
    """The source's counts. Each column reads as an array by category and period, with NaN where it is unknown."""

    table: pd.DataFrame
    calendar: Calendar
    coming_newcomers: np.ndarray  # Each category's first-period customers among the coming period's candidates.

    @classmethod
    def of(cls, counts: pd.DataFrame, coming: Period, began: Period) -> "History":
        periods = Period(counts["period"].min().date(), coming.every).through(coming)
        last_age = len(min(began.next, periods[0]).through(coming))
        ages = np.arange(last_age - len(periods), last_age) + 1
        days = pd.to_datetime([period.first_day for period in periods[:-1]])
        table = counts.pivot(index="category", columns="period")
        every_column = pd.MultiIndex.from_product([table.columns.unique(0), days])
        calendar = Calendar(np.array([period.days for period in periods]), ages, IN_A_YEAR[coming.every])
        coming_newcomers = (
            table.reindex(columns=[("newcomers", pd.Timestamp(coming.first_day))]).fillna(0).to_numpy(float)[:, 0]
        )
        return cls(table.reindex(columns=every_column), calendar, coming_newcomers)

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
    amounts: np.ndarray  # In a spend set, the sum of what they are expected to spend.

    def shifted(self, shift: float) -> np.ndarray:
        return expit(logit(self.chances) + shift)

    def log_odds(self, shift: float = 0) -> float:
        """Return the log-odds of the category's rate."""
        return logit(np.clip(self.shifted(shift) @ self.rows / self.rows.sum(), 1e-12, 1 - 1e-12))

    def shift_to(self, log_odds: float) -> float:
        return solve_rising(lambda shift: self.log_odds(shift) - log_odds)

    def spend(self, shift: float) -> float:
        return self.amounts @ (self.shifted(shift) / self.chances)

    def evenness(self, shift: float = 0) -> float:
        """Return the variance of the count over a binomial's. It is also how much `log_odds` moves with the shift."""
        chances, rate = self.shifted(shift), expit(self.log_odds(shift))
        return np.average(chances * (1 - chances), weights=self.rows) / (rate * (1 - rate))


def foresee(run: Run, period: Period, candidates: Candidates, ranker: Ranker, scored: Scored, power: float) -> Relation:
    """Return each category's factors for its odds and amounts, and how far off they may be.

    In a spend set, the expected spend is in proportion to this `power` of the raw score.
    """
    periods = periods_before(run.score_set, period, run.windows.counts)
    past = run.session.frame(
        "scores/volume.past",
        counts=run.source.counts(period, periods, candidates, ranker.model),
        tables=run.score_set.tables,
        coming=period.first_day,
        fewest=FEWEST_PERIODS,
        has_added=not run.source.brings_raw_scores,  # Those are counted from the evidence, which has left it out.
    )
    found = dict.fromkeys(candidates.sizes, UNCOUNTED if len(past) else UNKNOWN)
    chances = _chances(run, scored, candidates.segments, ranker.model, power) if len(past) else {}
    earlier = past[past["period"] < pd.Timestamp(period.first_day)]
    if len(past := past[past["category"].isin(chances) & past["category"].isin(earlier["category"])]):
        history = History.of(past, period, began=min(run.source.feeds))
        in_order = [chances[category] for category in history.categories]
        found |= shifts(history, in_order, run.setup.definition).assign(spend_power=power).to_dict("index")
    first_error = FIRST_ERROR if run.setup.audience == "all" else 0.0
    rows = [
        {"category": category, **own, "first_shock": round(np.hypot(own["category_shock"], first_error), 4)}
        for category, own in found.items()
    ]
    return run.session.take("volumes", pa.Table.from_pylist(rows, COLUMNS))


def _chances(run: Run, scored: Scored, segments: Relation, model: ScoreModel, power: float) -> dict[str, Chances]:
    given = {"scores": scored.rows, "sizes": scored.sizes, "is_amount": bool(model.amount), "power": power}
    by_segment = run.backend.collect("scores/volume.bands", **given)
    bands = run.session.frame("scores/volume.summed", bands=by_segment, segments=segments, sizes=scored.sizes)
    scores, chances = bands["score"].to_numpy(), np.empty(len(bands))
    for names, own in bands.groupby(["market", "category"]).indices.items():
        chances[own] = scores[own] if model.amount else model.probability(scores[own], *names)
    known = bands.assign(chance=chances.clip(LEAST_CHANCE, 1 - LEAST_CHANCE)).dropna(subset="chance")
    return {
        str(category): Chances(*(own[name].to_numpy() for name in ("customers", "chance", "amounts")))
        for category, own in known.groupby("category")
    }


def shifts(history: History, chances: Sequence[Chances], target: Any) -> pd.DataFrame:
    """Return the factors and spreads by category. `chances` are the coming period's, in the history's order."""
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
    evenness = np.array([[own.evenness()] for own in chances])
    if not np.isnan(expected).all():
        log_odds, noise = _log_odds(conversions, customers)
        miss = forecast(log_odds - _log_odds(expected, customers)[0], noise * evenness, history.calendar, 0)
        return replace(miss, values=miss.values + [own.log_odds() for own in chances])
    buyers = conversions if target.if_bought else customers - conversions
    candidates = np.array([own.rows.sum() for own in chances])
    counted, coming, coming_error = without_crowds(
        customers=np.column_stack([customers, candidates]),
        new=np.nan_to_num(np.column_stack([history["newcomers"], history.coming_newcomers])),
        buyers=buyers,
        new_buyers=np.nan_to_num(history["new_buyers"]),
    )
    log_odds, noise = _log_odds(buyers, np.maximum(counted, buyers))
    rates = forecast(log_odds, noise * evenness + np.nan_to_num(history["doubt"]), history.calendar, LENGTH_SLOPE)
    rate = expit(rates.values + _latest_turn(history, rates.own_variances))
    values = logit(np.clip(rate * coming / candidates, LEAST_CHANCE, 1 - LEAST_CHANCE))
    return Forecast(values if target.if_bought else -values, rates.own_variances, rates.shop_variance + coming_error**2)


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
