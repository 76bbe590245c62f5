"""Foresee how far each category's volume will be from what the model expects, which follows only the recent past.

The whole shop's level starts from the model's latest miss, and changes as it changed at this time last year. A
category stands out from the shop as it did last year or, without that much history, as it has in the latest days.
Each of these counts only as far as it stands out from noise.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.optimize import brentq
from scipy.special import expit, logit

from liftdb.scores.promises import SEASON_COLUMNS
from liftdb.scores.published import excluded_periods, periods_before, published_periods
from liftdb.scores.run import Run
from liftdb.scores.scoring import Ranker, raw_scores
from liftdb.scores.sources.source import Candidates, ScoreSource, Trend
from liftdb.scores.tallies import cap_amounts
from liftdb.store.relations import Relation
from liftdb.terms.periods import Period

NOISE_MULTIPLE = 2  # A shift whose square is under this many times its variance counts for nothing.
CATEGORY_YEARLY_CHANGE, SHOP_YEARLY_CHANGE = 0.05, 0.02  # How far a season differs from one year to the next.
SETTLED_DAYS, YOUTH_ERROR = 180, 0.2  # With less history, last year's features were still growing, by up to so much.
LEVEL_DAYS = 28  # Without last year to say which periods are special, the level is the mean of so many days.
TREND_KEPT = 0.6  # The share of the latest days' trend that lasts through the period, beyond what the model sees of it.
AMOUNT_PER_ODDS = 0.6  # Spend comes mostly from likely buyers, whose chance moves by about this share of their odds.
MOST_ROWS, FEWEST_CUSTOMERS = 300_000, 10_000  # Last year is tried on a sample of customers, to bound its cost.
PRIOR_EVENTS = 1


@dataclass(frozen=True)
class Misses:
    """How far a model was off in one period, by category: as a shift in the log-odds or the log, and its variance."""

    shifts: pd.Series
    variances: pd.Series

    @property
    def shop(self) -> tuple[float, float]:
        """The weighted median, which a few seasonal categories do not move, and about its variance."""
        weights = 1 / (self.variances + CATEGORY_YEARLY_CHANGE**2)
        in_order = self.shifts.sort_values(kind="stable")
        is_past_half = weights[in_order.index].cumsum() >= weights.sum() / 2
        return in_order[is_past_half].iloc[0], 1 / (1 / self.variances).sum()

    def own_shifts(self) -> pd.Series:
        return beyond_noise(self.shifts - self.shop[0], self.variances + CATEGORY_YEARLY_CHANGE**2)


def foresee(run: Run, period: Period, candidates: Candidates, ranker: Ranker) -> Relation:
    """Return the factors by which the season multiplies each category's odds and amounts."""
    of_buying = 1 if run.setup.definition.if_bought else -1  # More buyers are fewer who lapse.
    odds = pd.Series(
        {category: of_buying * latest_shift(trend) for category, trend in candidates.trends.items()}, dtype=float
    )
    if odds.empty:
        return run.session.take("seasons", SEASON_COLUMNS.empty_table())
    then, just_before = _try_last_year(run, period, candidates, ranker)
    level = _latest_miss(run, period, ranker, periods=1 if just_before else math.ceil(LEVEL_DAYS / period.days))
    longer = of_buying * math.log(period.days / period.previous.days)

    factors = {}
    for name, per_odds in {"odds": 1, "volume": AMOUNT_PER_ODDS}.items():
        own = then[name].own_shifts().reindex(odds.index).fillna(per_odds * odds) if name in then else per_odds * odds
        change = (
            _yearly_change(run, period, then[name], just_before[name]) if name in just_before else per_odds * longer
        )
        factors[name] = np.exp(per_odds * level + change + own).round(4)
    seasons = pd.DataFrame(factors).rename_axis("category").reset_index()
    return run.session.take("seasons", pa.Table.from_pandas(seasons, SEASON_COLUMNS))


def beyond_noise(shift: Any, variance: Any) -> Any:
    """Shrink a shift to nothing while noise explains it, and hardly at all once it is large."""
    return shift * np.maximum(0, 1 - NOISE_MULTIPLE * variance / np.maximum(shift**2, 1e-12))


def latest_shift(trend: Trend) -> float:
    latest, usual = trend.latest + 2 * PRIOR_EVENTS, trend.usual + 2 * PRIOR_EVENTS
    return TREND_KEPT * beyond_noise(math.log(latest / usual), 1 / usual)


def _latest_miss(run: Run, period: Period, ranker: Ranker, periods: int) -> float:
    """Return the whole shop's miss under this model. One that was just calibrated has none."""
    published = published_periods(run.score_set)
    recent = [each for each in periods_before(run.score_set, period, periods) if each in published]
    own = [each for each in recent if published[each].version == ranker.version]
    if not (rows := run.session.rows("scores/season.recent_misses", tables=run.score_set.tables, periods=own)):
        return 0.0
    return beyond_noise(*Misses(*(pd.Series(column) for column in zip(*rows, strict=True))).shop)


def _yearly_change(run: Run, period: Period, then: Misses, just_before: Misses) -> float:
    """A model is off on any year-old features, so only the change in its miss from one period to the next is season."""
    (shift, variance), (earlier_shift, earlier_variance) = then.shop, just_before.shop
    history_days = (period.year_before.first_day - run.source.feeds[min(run.source.feeds)].first_day).days
    youth = YOUTH_ERROR * max(1 - history_days / SETTLED_DAYS, 0)
    return beyond_noise(shift - earlier_shift, variance + earlier_variance + SHOP_YEARLY_CHANGE**2 + youth**2)


def _try_last_year(
    run: Run, period: Period, today: Candidates, ranker: Ranker
) -> tuple[dict[str, Misses], dict[str, Misses]]:
    """Return the model's misses in this period a year ago, and in the one before that. Either may be empty."""
    usable = set(run.source.periods_to_learn_from()) - excluded_periods(run.score_set)
    past = period.year_before
    if past not in usable:
        return {}, {}
    share = max(MOST_ROWS / sum(today.sizes.values()), FEWEST_CUSTOMERS / max(today.sizes.values()))
    with run.session.scope():
        source = run.source.sample(today.customers, share, through=past)
        then = _try_past(run, source, past, ranker)
        return then, _try_past(run, source, past.previous, ranker) if then and past.previous in usable else {}


def _try_past(run: Run, source: ScoreSource, past: Period, ranker: Ranker) -> dict[str, Misses]:
    """Return the model's misses in a past period: of "odds", and of any "volume"."""
    backend, setup = run.backend, run.setup
    with run.session.scope():
        scores = raw_scores(backend, source.candidates(past), ranker)
        capped = cap_amounts(backend, source.outcomes(past).rows, setup)
        steps = backend.fetch("scores/season.steps", scores=scores, outcomes=capped, target=setup.definition)
    return misses_in(steps.to_pandas()) if steps.num_rows else {}


def misses_in(steps: pd.DataFrame) -> dict[str, Misses]:
    """Take the rows of `steps` in season.sql."""
    by_category = steps.groupby(["category", "step"]).sum().groupby("category")
    in_odds = pd.DataFrame({category: _miss_in_odds(rows) for category, rows in by_category}).T
    misses = {"odds": Misses(in_odds[0], in_odds[1])}
    if "spend" in steps and steps["spend"].any():
        sums = by_category.sum()
        event_size = (sums["squares"] / sums["spend"]).fillna(sums["squares"].sum() / sums["spend"].sum())
        actual, expected = (sums[name] / event_size + PRIOR_EVENTS for name in ("spend", "expected_spend"))
        misses["volume"] = Misses(np.log(actual / expected), 1 / np.maximum(actual, expected))
    return misses


def _miss_in_odds(steps: pd.DataFrame) -> tuple[float, float]:
    """Return the shift in every row's log-odds that would have made the total right, and its variance."""
    customers, half = steps["customers"].to_numpy(), PRIOR_EVENTS / 2
    log_odds = logit(np.clip(steps["expected"].to_numpy() / customers, 1e-6, 1 - 1e-6))
    actual = np.clip(steps["conversions"].sum(), half, customers.sum() - half)
    shift = brentq(lambda shift: customers @ expit(log_odds + shift) - actual, -40, 40)
    information = max(customers @ (chance * (1 - chance)) for chance in (expit(log_odds), expit(log_odds + shift)))
    return shift, 1 / information
