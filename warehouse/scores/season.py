"""Foresee how far each category's volume will be from what the model expects, which follows only the recent past.

The model is tried on the same period a year before, and taken to miss as it did then. Where the history is too short
for that, the latest days show which way a category is going. Either counts only as far as it stands out from noise.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.optimize import brentq
from scipy.special import expit, logit

from liftdb.scores.promises import SEASON_COLUMNS
from liftdb.scores.published import excluded_periods
from liftdb.scores.run import Run
from liftdb.scores.scoring import Ranker, raw_scores
from liftdb.scores.sources.source import Candidates, Trend
from liftdb.scores.tallies import cap_amounts
from liftdb.scores.versions import all_versions
from liftdb.store.periods import Period
from liftdb.store.relations import Relation

NOISE_MULTIPLE = 2  # A sign whose square is under this many times its variance counts for nothing.
CATEGORY_YEARLY_CHANGE, SHOP_YEARLY_CHANGE = 0.05, 0.02  # How far a season differs from one year to the next.
SETTLED_DAYS = 180  # With less history before it, last year's miss of the whole shop is partly the features' youth.
YOUTH_ERROR = 0.3  # How far off that makes it with no history at all.
TREND_KEPT = 0.6  # The share of the latest days' trend that lasts through the period, beyond what the model sees of it.
PRIOR_CONVERSIONS = 1
MOST_ROWS, FEWEST_CUSTOMERS = 500_000, 10_000  # Last year is tried on a sample of customers, to bound its cost.


def foresee(run: Run, period: Period, candidates: Candidates, ranker: Ranker) -> Relation:
    """Return the factors by which the season multiplies each category's odds and amounts."""
    sign = 1 if run.setup.definition.if_bought else -1
    longer = _length_against_calibration(run, period, ranker)
    trends = {category: longer + latest_shift(trend) for category, trend in candidates.trends.items()}
    shifts = {category: (sign * shift, shift) for category, shift in trends.items()}
    with run.session.scope():
        shifts |= _shifts_a_year_before(run, period.year_before, ranker, _share_to_try(candidates))
    rows = [
        {"category": category, "odds": round(float(np.exp(odds)), 4), "volume": round(float(np.exp(volume)), 4)}
        for category, (odds, volume) in sorted(shifts.items())
    ]
    return run.session.take("seasons", pa.Table.from_pylist(rows, SEASON_COLUMNS))


def latest_shift(trend: Trend) -> float:
    latest, usual = trend.latest + 2 * PRIOR_CONVERSIONS, trend.usual + 2 * PRIOR_CONVERSIONS
    return TREND_KEPT * float(beyond_noise(np.log(latest / usual), 1 / usual))


def beyond_noise(shift: np.ndarray, variance: np.ndarray | float) -> np.ndarray:
    """Shrink a shift to nothing while noise explains it, and hardly at all once it is large."""
    return shift * np.maximum(0, 1 - NOISE_MULTIPLE * variance / np.maximum(shift**2, 1e-12))


def _length_against_calibration(run: Run, period: Period, ranker: Ranker) -> float:
    """A month with more days than the one that the model was calibrated on has more buyers."""
    known = [version.validated_on for version in all_versions(run.score_set) if version.number == ranker.version]
    return float(np.log(period.days / known[0].days)) if known else 0.0


def _share_to_try(candidates: Candidates) -> float:
    rows, customers = max(sum(candidates.sizes.values()), 1), max(candidates.sizes.values(), default=1)
    return max(MOST_ROWS / rows, FEWEST_CUSTOMERS / customers)


def _shifts_a_year_before(run: Run, then: Period, ranker: Ranker, share: float) -> Mapping[str, tuple[float, float]]:
    if then in excluded_periods(run.score_set) or not (sample := run.source.sample_of(then, share)):
        return {}
    candidates, outcomes = sample
    backend, setup = run.backend, run.setup
    scores, capped = raw_scores(backend, candidates, ranker), cap_amounts(backend, outcomes.rows, setup)
    steps = backend.fetch("scores/season", scores=scores, outcomes=capped, target=setup.definition).to_pandas()
    if steps.empty:
        return {}
    days_before = (then.first_day - run.source.feeds[min(run.source.feeds)].first_day).days
    return shifts_from_misses(steps, trust_in_shop=min(days_before / SETTLED_DAYS, 1))


def shifts_from_misses(steps: pd.DataFrame, trust_in_shop: float) -> dict[str, tuple[float, float]]:
    """Return each category's shift in the log-odds and in the log of the amount, from the rows of season.sql."""
    by_category = steps.groupby(["category", "step"]).sum().groupby("category")
    misses = np.array([_miss_in_odds(rows) for _, rows in by_category])
    odds = volume = _shrunk(misses[:, 0], misses[:, 1], trust_in_shop)
    if "spend" in steps:
        sums = by_category.sum()
        event = (sums["squares"].sum() / sums["spend"].sum()) if sums["spend"].any() else 1.0
        event = (sums["squares"] / sums["spend"]).fillna(event)
        actual, expected = (sums[name] / event + PRIOR_CONVERSIONS for name in ("spend", "expected_spend"))
        volume = _shrunk(
            np.log(actual / expected).to_numpy(), 1 / np.maximum(actual, expected).to_numpy(), trust_in_shop
        )
    return dict(zip(by_category.groups, zip(odds, volume, strict=True), strict=True))


def _miss_in_odds(steps: pd.DataFrame) -> tuple[float, float]:
    """Return the shift in every row's log-odds that would have made the total right, and its variance."""
    customers = steps["customers"].to_numpy()
    log_odds = logit(np.clip(steps["expected"].to_numpy() / customers, 1e-6, 1 - 1e-6))
    half = PRIOR_CONVERSIONS / 2
    actual = np.clip(steps["conversions"].sum(), half, max(customers.sum() - half, half))
    shift = brentq(lambda shift: customers @ expit(log_odds + shift) - actual, -40, 40)
    information = max(customers @ (chance * (1 - chance)) for chance in (expit(log_odds), expit(log_odds + shift)))
    return shift, 1 / information


def _shrunk(shifts: np.ndarray, variances: np.ndarray, trust_in_shop: float) -> np.ndarray:
    """Split the shifts into the whole shop's and each category's own, and keep of each what is beyond noise."""
    weights = 1 / (variances + CATEGORY_YEARLY_CHANGE**2)
    order = np.argsort(shifts, kind="stable")
    shop = shifts[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]  # The weighted median.
    kept_of_shop = beyond_noise(
        shop, 1 / weights.sum() + SHOP_YEARLY_CHANGE**2 + ((1 - trust_in_shop) * YOUTH_ERROR) ** 2
    )
    return kept_of_shop + beyond_noise(shifts - shop, 1 / weights)
