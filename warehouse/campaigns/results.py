"""The stored lists, and what their contacts did."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from liftdb.scores.backends.local import Local
from liftdb.scores.checks import check_periods
from liftdb.scores.published import current_period, stored_setup
from liftdb.scores.run import open_run
from liftdb.scores.sources.kinds import source_class
from liftdb.sql import InputError, listing
from liftdb.store.periods import Period
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredList:
    score_set: ScoreSet | None  # None once the set is dropped.
    period: Period


def stored_lists(session: Session) -> dict[str, StoredList]:
    return {
        name: StoredList(set_name and ScoreSet(session, set_name), Period(first_day, every))
        for name, set_name, first_day, every in session.rows("campaigns/lists.stored")
    }


def stored_list(session: Session, name: str) -> StoredList:
    if name not in (lists := stored_lists(session)):
        raise InputError(f"There is no list {name!r}. Found: {listing(lists)}.")
    return lists[name]


def show_results(session: Session, name: str | None) -> pd.DataFrame:
    with session.public_views():
        return session.frame("campaigns/lists.show", name=name)


def drop_list(session: Session, name: str) -> None:
    period = stored_list(session, name).period
    session.run("campaigns/lists.drop", name=name)
    _recount(session, period)


def take_in_outcomes(session: Session, name: str | None) -> None:
    """Check the periods whose data is whole in a list's set, or in every list's, and renew their lists' results."""
    lists = stored_lists(session).values() if name is None else [stored_list(session, name)]
    for score_set in dict.fromkeys(each.score_set for each in lists if each.score_set):
        if (current := current_period(score_set)) and not source_class(stored_setup(score_set)).brings_raw_scores:
            renew_results(score_set, check_periods(open_run(score_set), before=current.next))


def renew_results(score_set: ScoreSet, periods: Iterable[Period]) -> None:
    session = score_set.session
    listed = {each.period for each in stored_lists(session).values() if each.score_set == score_set}
    for period in sorted(listed.intersection(periods)):
        [outcomes] = Local(session).saved(score_set, period, "outcomes").each
        session.run("campaigns/results.take_outcomes", score_set=score_set, period=period, outcomes=outcomes)
        _recount(session, period)


def release_lists(score_set: ScoreSet) -> None:
    """Lists outlive their set, with the results that they have, but take no outcomes from another of its name."""
    if waiting := [name for (name,) in score_set.session.rows("campaigns/lists.waiting", name=score_set.name)]:
        log.warning("Without the set %s, these lists will get no results: %s.", score_set.name, listing(waiting))
    score_set.session.run("campaigns/lists.release", name=score_set.name)


def lists_behind_broken_promises(score_set: ScoreSet, period: Period) -> list[str]:
    rows = score_set.session.rows("campaigns/lists.behind_broken_promises", tables=score_set.tables, period=period)
    return [name for (name,) in rows]


def _recount(session: Session, period: Period) -> None:
    """Renew the results of every list that overlaps the period, since one list's contacts muddy another's."""
    with session.scope(), session.public_views():
        customers = session.keep("campaigns/results.customers", period=period)
        session.run("campaigns/results.save", customers=customers, period=period)
