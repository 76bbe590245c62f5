"""What lists and the control group do when a score set changes. This is its `Campaigns`."""

import logging
from collections.abc import Iterable

from liftdb.campaigns.control.group import enrol
from liftdb.campaigns.control.results import renew_control_results
from liftdb.campaigns.measuring.measure import Measurer
from liftdb.campaigns.stored import StoredList, change_list, definition_now, lists_of
from liftdb.purchases.erasures import keep_erased_out
from liftdb.scores.published import published_periods, stored_setup
from liftdb.sql import listing
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period

log = logging.getLogger(__name__)


def renew_results(score_set: ScoreSet, periods: Iterable[Period], *, force: bool) -> None:
    """Measure the lists that are waiting, and look for late purchases in those that the checked periods touch."""
    session, checked = score_set.session, list(periods)

    def is_due(stored: StoredList) -> bool:
        return not stored.is_measured or any(stored.window.overlaps(each.first_day, each.last_day) for each in checked)

    Measurer(session, force).measure(filter(is_due, lists_of(score_set)))
    enrol(session)
    renew_control_results(session, force=force, after_refresh_of=score_set)


def follow_setup(score_set: ScoreSet) -> None:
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


def follow_withdrawal(score_set: ScoreSet) -> None:
    """Purchases measure a list without its period. A set's own outcomes do not."""
    published, stranded = published_periods(score_set), []
    for stored in lists_of(score_set):
        if stored.is_waiting and not stored.counts_purchases and stored.period not in published:
            stranded.append(stored.name)
            reason = f"{stored.period.title} was withdrawn, and must be published again first."
            change_list(score_set.session, stored.name, hindrance=reason)
    if stranded:
        log.warning("These lists will get no results until their period is published again: %s.", listing(stranded))


def release_lists(score_set: ScoreSet) -> None:
    """Lists outlive their set, with the results that they have, but take no outcomes from another of its name."""
    if waiting := [each.name for each in lists_of(score_set) if each.is_waiting]:
        log.warning("Without the set %s, these lists will get no results: %s.", score_set.name, listing(waiting))
    score_set.session.run("campaigns/lists.release", name=score_set.name)


def lists_behind_broken_promises(score_set: ScoreSet, period: Period) -> list[str]:
    rows = score_set.session.rows("campaigns/lists.behind_broken_promises", tables=score_set.tables, period=period)
    return [name for (name,) in rows]
