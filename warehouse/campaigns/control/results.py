"""What everything that was sent has added, month by month. A month is measured again when its purchases change."""

import datetime
import logging

import pandas as pd

from liftdb.campaigns.control.group import Group, stored_groups
from liftdb.campaigns.measuring.measure import Measurer, warn_of_gap
from liftdb.purchases.calendar import Calendar, Span
from liftdb.purchases.guards import Guards
from liftdb.purchases.purchases import Purchases
from liftdb.purchases.shared_ids import without_shared_ids
from liftdb.sql import InputError
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet, sets_in_use
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.terms.setup import has_purchases, stored_setup

log = logging.getLogger(__name__)
NO_AMOUNTS = "The control group is measured by revenue, so it needs a score set of --transactions with --amount."


def set_with_amounts(session: Session) -> ScoreSet | None:
    return next((each for each in sets_in_use(session) if has_purchases(each) and stored_setup(each).amount), None)


def vet_first_day(calendar: Calendar, group: Group) -> None:
    """A group that is drawn today was kept from nothing in the days that are already loaded."""
    if group.since < calendar.first_day:
        raise InputError(f"--on {group.since} is before the first purchase, on {calendar.first_day}.")
    if group.since < calendar.last_day:
        log.warning(
            "The purchases through %s are already in, but the control group is only being chosen now. Anything that "
            "you sent since %s reached its members too, so its results will miss what those mailings added.",
            calendar.last_day,
            group.since,
        )


def revenue(measurer: Measurer) -> Guards | None:
    """Return the purchases that measure the control group, if any set has amounts."""
    score_set = set_with_amounts(measurer.session)
    return measurer.guards(score_set, stored_setup(score_set)) if score_set else None


def renew_control_results(measurer: Measurer) -> None:
    session = measurer.session
    if not (groups := stored_groups(session)) or not (guards := revenue(measurer)):
        return
    for group in groups:
        with session.scope():
            hindrance = _measure(guards, group, recount=measurer.recount, force=measurer.force)
        if hindrance and measurer.recount:
            raise InputError(f"The control group cannot be counted again, so nothing was changed. {hindrance}")
        if hindrance:
            log.warning("The results of the control group of %s stay as they were. %s", group.since, hindrance)
        session.run("campaigns/control/results.note_hindrance", group=group, hindrance=hindrance)


def show_control_results(session: Session) -> pd.DataFrame:
    with session.public_views():
        return session.frame("campaigns/control/results.show")


def _measure(guards: Guards, group: Group, *, recount: bool, force: bool) -> str | None:
    """Store each month that is new or has changed. Return why the data could not be used, if it could not."""
    session, calendar = guards.purchases.session, guards.calendar
    months, stored = _months(group, calendar), dict(session.rows("campaigns/control/results.stored", group=group))
    if months and calendar.first_day > group.since:
        if group.until in stored and not recount:
            return None
        return (
            f"The purchases start on {calendar.first_day}, which is after the control group began, so its first "
            "days cannot be measured. Load the earlier purchases."
        )
    spends = None
    for month in months:
        if not calendar.covers(month):
            is_last = month is months[-1] or (month.last_day in stored and not recount)
            return None if is_last else f"The purchases from {month.first_day} to {month.last_day} are not all in."
        stamp = calendar.stamp(Span(group.since, (month.last_day - group.since).days + 1))
        if stamp == stored.get(month.last_day) and not recount:
            continue
        is_accepted = calendar.is_only_merged(stamp, stored.get(month.last_day))
        if doubt := guards.rewritten_history or (None if is_accepted else guards.doubt_about(month)):
            if not force:
                return f"{doubt} Load the right data, or give `liftdb control results` --force."
            log.warning(
                "The control group is measured because you gave --force, although the purchases look odd. %s", doubt
            )
        warn_of_gap(calendar, month, "the control group", "control results")
        spends = spends or Spends(guards.purchases, group.since, group)
        with session.scope():
            found = {"found": spends.effect(month.last_day), "customers": spends.customers}
            session.run("campaigns/control/results.save", group=group, month=month, stamp=stamp, **found)
    return None


def _months(group: Group, calendar: Calendar) -> list[Span]:
    """Return the group's days in each calendar month that the purchases reach."""
    end = group.until or datetime.date.max
    months = Period.holding(group.since).through(Period.holding(min(end, calendar.last_day)))
    spans = [(max(month.first_day, group.since), min(month.last_day, end)) for month in months]
    return [Span(first, (last - first).days + 1) for first, last in spans]


class Spends:
    """What each customer spent from a day on. An id that stands for many people is no customer."""

    def __init__(self, purchases: Purchases, since: datetime.date, group: Group) -> None:
        self.session, self.sales = purchases.session, without_shared_ids(purchases)
        self.customers = self.session.keep(
            "campaigns/control/results.customers", sales=self.sales, since=since, group=group
        )
        self.counted = self.session.keep(
            "campaigns/control/results.counted", sales=self.sales, customers=self.customers, since=since
        )

    def adjusted(self, through: datetime.date) -> Relation:
        """Return each customer's spend up to a day, and the same less what their earlier spend foretold."""
        return self.session.keep(
            "campaigns/control/results.adjusted", customers=self.customers, counted=self.counted, through=through
        )

    def effect(self, through: datetime.date) -> Relation:
        adjusted = self.adjusted(through)
        with self.session.public_views():
            return self.session.keep("campaigns/control/results.effect", adjusted=adjusted)
