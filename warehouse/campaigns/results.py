"""The stored lists, and what their contacts did."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pandas as pd

from liftdb.campaigns.figures import recount
from liftdb.campaigns.purchases import is_covered, take_conversions, take_revenue
from liftdb.campaigns.responses import take_responses
from liftdb.campaigns.window import Window, has_purchases
from liftdb.inputs.sources import Data
from liftdb.scores.backends.local import Local
from liftdb.scores.checks import check_periods
from liftdb.scores.published import current_period, published_periods, stored_setup
from liftdb.scores.run import open_run
from liftdb.scores.sources.kinds import source_class
from liftdb.sql import InputError, listing
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period

log = logging.getLogger(__name__)
PURCHASES = "purchases"  # As --outcome, it takes a list back from another tool's outcomes.


@dataclass(frozen=True)
class StoredList:
    score_set: ScoreSet | None  # None once the set is dropped.
    period: Period
    window: Window
    outcome: str | None  # Unless it is measured by purchases.
    is_foreign: bool


def stored_lists(session: Session) -> dict[str, StoredList]:
    lists = {}
    for name, set_name, first_day, every, sent, days, outcome, is_foreign in session.rows("campaigns/lists.stored"):
        period = Period(first_day, every)
        window = Window(sent, days, is_dated=True) if sent else Window.of(period)
        lists[name] = StoredList(set_name and ScoreSet(session, set_name), period, window, outcome, is_foreign)
    return lists


def stored_list(session: Session, name: str) -> StoredList:
    if name not in (lists := stored_lists(session)):
        raise InputError(f"There is no list {name!r}. Found: {listing(lists)}.")
    return lists[name]


def show_results(session: Session, name: str | None) -> pd.DataFrame:
    with session.public_views():
        return session.frame("campaigns/lists.show", name=name)


def drop_list(session: Session, name: str) -> None:
    window = stored_list(session, name).window
    session.run("campaigns/lists.drop", name=name)
    recount(session, window)


def correct_window(session: Session, name: str, sent: object, days: int | None) -> None:
    """Move a list's window. What was measured in the old one goes."""
    stored = stored_list(session, name)
    window = stored.window.moved(stored.score_set, stored.period, sent, days)
    if window != stored.window:
        session.run("campaigns/lists.move", name=name, window=window, length=window.days / stored.period.days)
        recount(session, stored.window)
        recount(session, window)


def choose_outcome(session: Session, name: str, source: Data | None, outcome: str | None) -> None:
    window = stored_list(session, name).window
    if source is not None and outcome:
        take_responses(session, name, source, outcome)
    elif source is None and outcome == PURCHASES:
        session.run("campaigns/outcomes.drop_responses", name=name)
    else:
        raise InputError(f"Give --from with --outcome, or else --outcome {PURCHASES} alone to count purchases again.")
    recount(session, window)


def take_in_outcomes(session: Session, name: str | None) -> None:
    """Check the periods whose data is whole in a list's set, or in every list's, and renew the lists' results."""
    asked = stored_lists(session) if name is None else {name: stored_list(session, name)}
    for score_set in dict.fromkeys(each.score_set for each in asked.values() if each.score_set):
        checked = []
        if (current := current_period(score_set)) and not source_class(stored_setup(score_set)).brings_raw_scores:
            checked = check_periods(open_run(score_set), before=current.next)
        # A window may end before its period does, and a list that went back to purchases has none yet.
        waiting = {name for (name,) in session.rows("campaigns/lists.waiting", name=score_set.name)}
        due = [name for name, each in asked.items() if each.window.is_dated or name in waiting]
        measure(score_set, {*due, *_touched(score_set, checked)})


def renew_results(score_set: ScoreSet, periods: Iterable[Period]) -> None:
    measure(score_set, _touched(score_set, list(periods)))


def measure(score_set: ScoreSet, names: Collection[str]) -> None:
    """Record what the members of the set's lists with these names did, where the data is in."""
    lists = {
        name: each
        for name, each in stored_lists(score_set.session).items()
        if name in names and each.score_set == score_set and not each.is_foreign
    }
    published = published_periods(score_set)
    is_any_dated = any(each.window.is_dated for each in lists.values())
    run = open_run(score_set) if is_any_dated and has_purchases(score_set) else None
    measured = []
    for name, each in lists.items():
        if each.window.is_dated:
            is_in = run is not None and is_covered(run, each.window)
        else:
            is_in = each.period in published and published[each.period].checked_volume is not None
        if is_in:
            _take_outcomes(score_set, name, each)
            measured.append(each.window)
    for window in dict.fromkeys(measured):
        recount(score_set.session, window)


def _touched(score_set: ScoreSet, periods: Collection[Period]) -> list[str]:
    """Return the lists whose window overlaps any of the periods."""
    lists = stored_lists(score_set.session)
    return [name for name, each in lists.items() if set(periods).intersection(each.window.periods(score_set.every))]


def _take_outcomes(score_set: ScoreSet, name: str, stored: StoredList) -> None:
    session, period = score_set.session, stored.period
    if not stored.outcome and stored.window.is_dated:
        take_conversions(score_set, name, stored.window)
    elif not stored.outcome:
        [outcomes] = Local(session).saved(score_set, period, "outcomes").each
        session.run("campaigns/outcomes.of_period", score_set=score_set, name=name, period=period, outcomes=outcomes)
    if has_purchases(score_set):
        take_revenue(score_set, name, stored.window)


def release_lists(score_set: ScoreSet) -> None:
    """Lists outlive their set, with the results that they have, but take no outcomes from another of its name."""
    if waiting := [name for (name,) in score_set.session.rows("campaigns/lists.waiting", name=score_set.name)]:
        log.warning("Without the set %s, these lists will get no results: %s.", score_set.name, listing(waiting))
    score_set.session.run("campaigns/lists.release", name=score_set.name)


def lists_behind_broken_promises(score_set: ScoreSet, period: Period) -> list[str]:
    rows = score_set.session.rows("campaigns/lists.behind_broken_promises", tables=score_set.tables, period=period)
    return [name for (name,) in rows]
