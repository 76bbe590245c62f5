"""Bring lists and the control group up to date with what a write has changed. `api` calls this after each."""

import logging

from liftdb.campaigns.consent import follow_load, follow_merged_customers
from liftdb.campaigns.control.group import enrol, note_drawn
from liftdb.campaigns.control.results import renew_control_results, set_with_amounts
from liftdb.campaigns.measuring.effects import renew_effects
from liftdb.campaigns.measuring.measure import Measurer
from liftdb.campaigns.measuring.overlaps import mark_again
from liftdb.campaigns.merge import leave_out_listed_twice
from liftdb.campaigns.stored import change_list, definition_now, lists_of, setups_in_use, stored_lists
from liftdb.purchases.erasures import keep_erased_out
from liftdb.purchases.reading import drop_other_copies
from liftdb.scores.public import published_periods
from liftdb.sql import listing
from liftdb.store.changes import Changes
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.setup import stored_setup

log = logging.getLogger(__name__)


def settle(session: Session, changes: Changes) -> None:
    for table in changes.loaded:
        follow_load(session, table)
    for name in changes.set_up:
        _follow_setup(ScoreSet(session, name))
    for name in changes.withdrawn:
        _follow_withdrawal(ScoreSet(session, name))
    for name in changes.dropped:
        _release_lists(ScoreSet(session, name))
    if changes.set_up or changes.dropped:
        drop_other_copies(session, setups_in_use(session))
    if changes.loaded or changes.listed or changes.refreshed or changes.has_merged:
        enrol(session)
    if changes.listed or changes.refreshed:
        note_drawn(session)
    if changes.has_merged:
        _follow_merge(session)
    elif changes.listed and session.setting("has_merged_customers"):
        leave_out_listed_twice(session, changes.listed)
    if changes.listed:
        new = [stored for name, stored in stored_lists(session).items() if name in changes.listed]
        Measurer(session).measure(stored for stored in new if stored.is_late and not stored.is_measured)
    for name, force in changes.refreshed.items():
        score_set, measurer = ScoreSet(session, name), Measurer(session, force)
        measurer.measure(lists_of(score_set))
        if score_set == set_with_amounts(session):
            renew_control_results(measurer)
    if changes.tallied:
        with session.scope():
            renew_effects(session)
    if changes.has_withheld:
        from liftdb.uplift.policy import renew_policies  # It is slow to import.

        renew_policies(session)


def _follow_merge(session: Session) -> None:
    lists, measurer = stored_lists(session), Measurer(session)
    follow_merged_customers(session)
    mark_again(session)
    leave_out_listed_twice(session, lists)
    measurer.measure(lists.values())
    renew_control_results(measurer)


def _follow_setup(score_set: ScoreSet) -> None:
    """Name the lists that today's setup would measure otherwise. One made before any setup takes this one."""
    keep_erased_out(score_set.session)
    today, kept = stored_setup(score_set), []
    for stored in lists_of(score_set):
        if not stored.setup:
            change_list(score_set.session, stored.name, **definition_now(score_set, stored.period))
        elif stored.is_waiting and stored.setup.reading != today.reading:
            kept.append(stored.name)
    if kept:
        log.warning(
            "These lists are not measured yet, and keep the table and columns that they were made with: %s. To give "
            "one this setup, run `liftdb list results` with its name and --recount.", listing(kept)
        )  # fmt: skip


def _follow_withdrawal(score_set: ScoreSet) -> None:
    """Purchases measure a list without its period. A set's own outcomes do not."""
    published, stranded = published_periods(score_set), []
    for stored in lists_of(score_set):
        if stored.is_waiting and not stored.counts_purchases and stored.period not in published:
            stranded.append(stored.name)
            reason = f"{stored.period.title} was withdrawn, and must be published again first."
            change_list(score_set.session, stored.name, hindrance=reason)
    if stranded:
        log.warning("These lists will get no results until their period is published again: %s.", listing(stranded))


def _release_lists(score_set: ScoreSet) -> None:
    """Lists outlive their set, with the results that they have, but take no outcomes from another of its name."""
    if waiting := [each.name for each in lists_of(score_set) if each.is_waiting]:
        log.warning("Without the set %s, these lists will get no results: %s.", score_set.name, listing(waiting))
    score_set.session.run("campaigns/lists.release", name=score_set.name)
