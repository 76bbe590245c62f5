"""`liftdb check`: were the last promises kept, and are the scores fresh?"""

import datetime
import logging
from collections import defaultdict
from typing import Any

import pandas as pd

from liftdb.scores.published import current_period, excluded_periods
from liftdb.scores.sets import find_set
from liftdb.sql import InputError, listing
from liftdb.store.clock import today
from liftdb.store.score_sets import ScoreSet, sets_in_use
from liftdb.store.session import Session
from liftdb.terms.periods import Period, parse_day

log = logging.getLogger(__name__)


def check(session: Session, name: str | None, as_of: str | None) -> pd.DataFrame:
    """Check the set of that name, or every set."""
    day = parse_day(as_of, "--as-of") if as_of else today()
    sets = []
    if session.value("store/is_warehouse"):
        sets = sets_in_use(session) if name is None else [find_set(session, name)]
    if not any(map(current_period, sets)):
        raise InputError("No lift scores are published. Run `liftdb scores refresh` first.")
    frames, messages = [], defaultdict(list)
    for score_set in sets:
        alerts = {"stale": "It has no scores yet. Refresh it, or drop it."}
        if current_period(score_set):
            health, alerts = _check_set(score_set, day)
            frames.append(health)
        which = "" if score_set.is_default and len(sets) == 1 else f"In the set {score_set.name}: "
        for kind, message in alerts.items():
            messages[kind].append(which + message)
    health = pd.concat(frames, ignore_index=True)
    if (valuing := sets[0].valuing_set) in sets and current_period(valuing):
        health.attrs["values"] = _check_values(valuing)
    health.attrs["alerts"] = {kind: "\n".join(each) for kind, each in messages.items()}
    return health


def _check_set(score_set: ScoreSet, day: datetime.date) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the health of the last period checked, or else of the current one, and the alerts."""
    session, every = score_set.session, score_set.every
    with session.public_views(score_set.name):
        [(current, checked, stale_after, data_through)] = session.rows("scores/results.status")
        period = Period(checked or current, every)
        health = session.frame("scores/results.health", name=score_set.name, period=period)
    alerts = {}
    counted = health.head(0) if period in excluded_periods(score_set) else health
    if len(broken := counted[counted["Verdict"] == "broken"]):
        alerts["broken"] = (
            f"The promise of {period} was broken for {listing(map(_name, broken.itertuples()))}. See LiftChecks."
        )
    if len(far := counted[counted["Volume"].isin(["far below", "far above"])]):
        counts = [
            f"{_name(row)}: {row.Conversions:,} where {row.ExpectedConversions:,.0f} were expected"
            for row in far.itertuples()
        ]
        log.warning(
            "In %s of the set %s, conversions were far from those expected, so forecasts missed even where the lift "
            "held: %s. See ScoreHealth.", period, score_set.name, listing(counts, 5)
        )  # fmt: skip
    if day > stale_after:
        alerts["stale"] = (
            f"The scores are stale: they are for {Period(current, every)}, from data through {data_through}, "
            f"and new ones were due by {stale_after}."
        )
    return health, alerts


def _check_values(score_set: ScoreSet) -> str:
    """Return how the customers' values have held, and warn of those that did not."""
    session, every = score_set.session, score_set.every
    if reason := session.setting("why_no_values"):
        return reason
    with session.public_views():
        checked = session.rows("value/checks.by_period")
    if not checked:
        return "The customers' values are first checked once a month has passed."
    if missed := [Period(first_day, every) for first_day, _, too_high, too_low, *_ in checked if too_high or too_low]:
        log.warning(
            "Customers' values were further from what they spent than chance explains. That is so for the values of "
            "%s. ValueChecks says which were too high and which too low.", listing(reversed(missed), 5)
        )  # fmt: skip
    first_day, months, _, _, expected, actual = checked[0]
    return (
        f"The customers who were valued in {Period(first_day, every)} were expected to spend {expected:,.0f} in the "
        f"{'month' if months == 1 else f'{months} months'} checked so far, and spent {actual:,.0f}."
    )


def _name(segment: Any) -> str:
    return segment.CategoryCode if segment.Market == "all" else f"{segment.CategoryCode} in {segment.Market}"
