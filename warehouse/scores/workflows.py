"""The commands that publish or remove a set's periods. Each returns a summary of periods."""

import datetime
import logging
from collections.abc import Mapping

import pandas as pd

from liftdb.inputs.sources import Data, open_source
from liftdb.scores.backends.backend import Backend
from liftdb.scores.checks import check_periods
from liftdb.scores.configure import kept_name, resolve, save_setup
from liftdb.scores.guards import stop_unless
from liftdb.scores.published import current_period, excluded_periods, published_periods, withdraw
from liftdb.scores.refresh import refresh_each
from liftdb.scores.run import Run, open_run
from liftdb.scores.sets import drop_set
from liftdb.scores.sources.kinds import source_class
from liftdb.scores.versions import usable_versions
from liftdb.sql import InputError, listing
from liftdb.store.schema import install_views
from liftdb.store.score_sets import ScoreSet, sets_in_use
from liftdb.terms.periods import DAY, Period
from liftdb.terms.setup import Setup, stored_setup

log = logging.getLogger(__name__)


def summary(score_set: ScoreSet, first: Period | None = None, last: Period | None = None) -> pd.DataFrame:
    span = {
        "first": first.first_day if first else datetime.date.min,
        "last": last.first_day if last else datetime.date.max,
    }
    with score_set.session.public_views(score_set.name):
        return score_set.session.frame("scores/results.summary", name=score_set.name, **span)


def refresh_set(
    score_set: ScoreSet,
    backend: Backend,
    day: tuple[str, str] | None,
    *,
    force: bool,
    retrain: bool,
) -> pd.DataFrame:
    """`day` is what the user wrote, and the option that they wrote it in."""
    run = open_run(score_set, backend)
    period = Period.parse(*day, *run.setup.calendar) if day else run.source.next_period()
    refresh_each(run, [period], force=force, retrain=retrain or None)
    return summary(score_set, period.previous, period)


def backtest(score_set: ScoreSet, backend: Backend, start: str, end: str, *, force: bool) -> pd.DataFrame:
    calendar = stored_setup(score_set).calendar
    first, last = Period.parse_all(start, "--start", *calendar)[0], Period.parse_all(end, "--end", *calendar)[-1]
    if first > last:
        raise InputError(f"--start {start} is after --end {end}.")
    run = open_run(score_set, backend)
    _require_data_through(run, last)
    refresh_each(run, first.through(last), force=force)
    check_periods(run, before=last.next)
    return summary(score_set, first, last)


def _require_data_through(run: Run, last: Period) -> None:
    """Refuse now a backtest that would fail at its end, and lose all its work."""
    if last > (latest := run.source.next_period()):
        raise InputError(
            f"The backtest ends with {last}, but the data in {run.setup.date!r} reaches only far enough to score "
            f"{latest}. Give --end {latest.label} or earlier, or load the rest."
        )


def standardize(
    score_set: ScoreSet,
    data: Data,
    customers: Data | None,
    options: Mapping[str, object],
    *,
    force: bool,
) -> pd.DataFrame:
    """Publish the new periods of the user's own scores, and check every period whose outcomes they give."""
    session, before = score_set.session, Setup("scores")
    if score_set.is_set_up and source_class(stored := stored_setup(score_set)).brings_raw_scores:
        before = stored
    chosen: dict = {name: getattr(before, name) if value is None else value for name, value in options.items()}
    table, customers = open_source(session, data), before.customers if customers is None else customers
    people = None if customers is None else open_source(session, customers, keep_as=kept_name(score_set, "customers"))
    save_setup(score_set, resolve(session, Setup(before.kind, **chosen), table, people, ()))
    install_views(session)

    run = open_run(score_set, table=table)
    current, newest = current_period(score_set), max(run.source.feeds)
    periods = [period for period in run.source.feeds if not current or period > current]
    if newest == current and not run.source.feeds[newest].is_whole:  # A correction, not outcomes.
        stop_unless(force, _lost_categories(run, newest))
        periods = [newest]
    refresh_each(run, periods, force=force)
    check_periods(run, before=newest.next)
    return summary(score_set, min(run.source.feeds), newest)


def _lost_categories(run: Run, period: Period) -> str | None:
    sizes = run.session.rows("scores/published.sizes", tables=run.score_set.tables)
    had = {category for first_day, category, _ in sizes if first_day == period.first_day}
    if lost := sorted(had - set(run.source.candidates(period).sizes)):
        return f"{period.title} would lose {listing(lost)}: give all of a {period.every}'s categories together."
    return None


def roll_back(score_set: ScoreSet, backend: Backend) -> pd.DataFrame:
    run, period = open_run(score_set, backend), current_period(score_set)
    versions = usable_versions(score_set, run.setup, period) if period else []
    adopted = [version.number for version in versions if version.status == "adopted"]
    if not period or len(adopted) < 2:
        raise InputError("There is no earlier model to go back to. The view ScoreModels lists the versions.")
    if doubt := run.source.doubt_about_history():
        raise InputError(doubt)
    log.info("Going back from version %d to version %d.", adopted[-1], adopted[-2])
    run.session.run("scores/versions.roll_back", tables=score_set.tables, version=adopted[-1])
    refresh_each(run, [period], force=True, retrain=False)
    run.session.changes.refreshed.pop(score_set.name, None)  # Another model changes no list's outcomes.
    return summary(score_set, period, period)


def exclude(score_set: ScoreSet, text: str, *, undo: bool) -> pd.DataFrame:
    named, excluded = (
        set(Period.parse_all(text, "The period", *stored_setup(score_set).calendar)),
        excluded_periods(score_set),
    )
    labels = [period.label for period in sorted(excluded - named if undo else excluded | named)]
    score_set.save_setting("excluded_periods", labels)
    return pd.DataFrame({"Excluded": labels})


def withdraw_period(score_set: ScoreSet, text: str) -> pd.DataFrame:
    named = Period.parse_all(text, "The period", *_calendar(score_set))
    if published_periods(score_set).keys().isdisjoint(named):
        raise InputError(f"{text} is not published. ScoreHealth lists the {named[0].every}s that are.")
    withdraw(score_set, named[0].first_day, named[-1].first_day)
    score_set.session.changes.withdrawn.add(score_set.name)
    return summary(score_set)


def drop_before(score_set: ScoreSet, text: str) -> pd.DataFrame:
    first_kept = Period.parse_all(text, "--before", *_calendar(score_set))[0]
    withdraw(score_set, datetime.date.min, first_kept.first_day - DAY)
    score_set.session.changes.withdrawn.add(score_set.name)
    if not current_period(score_set):
        log.warning(
            "No %s is left with published scores, so CustomerScores is empty until the next refresh.", first_kept.every
        )
    return summary(score_set)


def drop_whole(score_set: ScoreSet) -> pd.DataFrame:
    """Drop the set, and return those that remain."""
    session = score_set.session
    session.changes.dropped.add(score_set.name)
    drop_set(score_set)
    install_views(session)
    with session.public_views():
        return session.frame("scores/sets.show")


def _calendar(score_set: ScoreSet) -> tuple[str, str]:
    """A warehouse with no set at all has nothing to remove. One with only named sets needs a name."""
    return (
        stored_setup(score_set).calendar if sets_in_use(score_set.session) else (score_set.every, score_set.week_start)
    )
