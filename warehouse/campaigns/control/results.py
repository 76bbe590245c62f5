"""What everything that was sent has added, month by month. A month's result is a record, as a list's is."""

import datetime
import logging

import pandas as pd

from liftdb.campaigns.control.group import Group, stored_groups
from liftdb.campaigns.measuring.ledger import Ledger
from liftdb.campaigns.window import Window, has_purchases
from liftdb.scores.published import stored_setup
from liftdb.scores.sets import sets_in_use
from liftdb.sql import InputError
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period

log = logging.getLogger(__name__)
NO_AMOUNTS = "The control group is measured by revenue, so it needs a score set of --transactions with --amount."


def set_with_amounts(session: Session) -> ScoreSet | None:
    return next((each for each in sets_in_use(session) if has_purchases(each) and stored_setup(each).amount), None)


def vet_first_day(session: Session, group: Group) -> None:
    """A group that is drawn today was kept from nothing in the days that are already loaded."""
    if not (score_set := set_with_amounts(session)):
        return
    ledger = Ledger(score_set, stored_setup(score_set))
    if group.since < ledger.first_day:
        raise InputError(f"--on {group.since} is before the first purchase, on {ledger.first_day}.")
    if group.since < ledger.last_day:
        log.warning(
            "The purchases through %s are already in, and the group is drawn only now. Whatever was sent since %s "
            "reached it too, so its results will miss what that added.", ledger.last_day, group.since
        )  # fmt: skip


def renew_control_results(
    session: Session,
    *,
    recount: bool = False,
    force: bool = False,
    explain: bool = False,
    after_refresh_of: ScoreSet | None = None,
) -> None:
    """With `explain`, say why there is nothing to measure. A refresh of any other set leaves the results alone."""
    groups, score_set = stored_groups(session), set_with_amounts(session)
    if not score_set and explain:
        log.warning(NO_AMOUNTS)
    if not groups or not score_set or after_refresh_of not in (None, score_set):
        return
    ledger = Ledger(score_set, stored_setup(score_set))
    for group in groups:
        hindrance = _measure(ledger, group, recount=recount, force=force)
        if hindrance and recount:
            raise InputError(f"The control group cannot be counted again, so nothing was changed. {hindrance}")
        if hindrance:
            log.warning("The results of the control group of %s stay as they were. %s", group.since, hindrance)
        session.run("campaigns/control/results.note_hindrance", group=group, hindrance=hindrance)


def show_control_results(session: Session) -> pd.DataFrame:
    with session.public_views():
        return session.frame("campaigns/control/results.show")


def _measure(ledger: Ledger, group: Group, *, recount: bool, force: bool) -> str | None:
    """Store each month that is new or has late purchases. Return why the data could not be used, if it could not."""
    session, months = ledger.session, _months(group, ledger)
    stored = dict(session.rows("campaigns/control/results.stored", group=group))
    if months and ledger.first_day > group.since:
        is_done = group.until in stored and not recount
        return None if is_done else f"The purchases start on {ledger.first_day}, after the group did."
    for month in months:
        if not ledger.covers(month):
            is_last = month is months[-1] or (month.last_day in stored and not recount)
            return None if is_last else f"The purchases from {month.first_day} to {month.last_day} are not all in."
        sales = session.value("campaigns/control/results.sales", sales=ledger.sales, group=group, month=month)
        if sales <= stored.get(month.last_day, -1) and not recount:
            continue
        if doubt := ledger.doubt_about(month):
            if not force:
                return f"{doubt} Load the right data, or give `liftdb control results` --force."
            log.warning("The control group is measured all the same. %s", doubt)
        ledger.warn_of_gap(month, "the control group", "control results")
        with session.scope():
            found = group_effect(session, ledger.sales, group, month.last_day)
            session.run("campaigns/control/results.save", group=group, month=month, sales=sales, found=found)
    return None


def _months(group: Group, ledger: Ledger) -> list[Window]:
    """Return the group's days in each calendar month that the purchases reach."""
    end = group.until or datetime.date.max
    months = Period.holding(group.since).through(Period.holding(min(end, ledger.last_day)))
    spans = [(max(month.first_day, group.since), min(month.last_day, end)) for month in months]
    return [Window(first, (last - first).days + 1, is_dated=True) for first, last in spans]


def group_effect(session: Session, sales: Relation | str, group: Group, through: datetime.date) -> Relation:
    spends = session.keep("campaigns/control/results.spends", sales=sales, since=group.since, through=through)
    adjusted = session.keep("campaigns/control/results.adjusted", spends=spends, group=group)
    with session.public_views():
        return session.keep("campaigns/control/results.effect", adjusted=adjusted)
