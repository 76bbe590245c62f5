"""Measure lists. A result follows the purchases, late or corrected, as long as they pass the guards."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from liftdb.campaigns.measuring.figures import store_figures, tally_so_far
from liftdb.campaigns.measuring.progress import days_so_far, store_progress
from liftdb.campaigns.stored import StoredList, change_list, members_of, scored_categories
from liftdb.purchases.calendar import Calendar, Span
from liftdb.purchases.guards import LONGEST_CLOSURE, Guards
from liftdb.purchases.maps import current_codes
from liftdb.scores.public import doubt_about_outcomes, guarded_purchases, published_periods, recorded_outcomes
from liftdb.sql import InputError
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.setup import Setup, stored_setup

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Found:
    """A list's outcomes as the data has them now, if those are news, and any reason not to believe them."""

    outcomes: Relation | None
    doubt: str | None = None
    stamp: int | None = None


@dataclass
class Measurer:
    """One command's measuring. `force` goes past the guards, and `recount` replaces a record whatever changed."""

    session: Session
    force: bool = False
    recount: bool = False
    _guards: dict[tuple, Guards] = field(default_factory=dict)

    def measure(self, lists: Iterable[StoredList]) -> None:
        measured = []
        for stored in lists:
            if not stored.score_set or not stored.setup or stored.is_foreign:
                continue
            try:
                guards = self.guards_of(stored) if stored.counts_purchases else None
            except InputError as error:
                self._hold_back(stored, f"Its purchases cannot be read as they were when it was made. {error}")
                continue
            with self.session.scope():
                found = self._in_purchases(stored, guards) if guards else self._in_checks(stored, stored.score_set)
                if self._take(stored, found):
                    measured.append(stored)
        if measured:
            store_figures(self.session, *measured)

    def guards(self, score_set: ScoreSet, setup: Setup) -> Guards:
        """Return a setup's purchases inside their guards. Each table is read once in a command."""
        if (key := (score_set.name, setup.reading, setup.calendar)) not in self._guards:
            today = stored_setup(score_set) if score_set.is_set_up else setup
            is_the_same = (today.reading, today.calendar) == key[1:]
            # A market decides no outcome, so an old setup is read even if that column is gone.
            self._guards[key] = guarded_purchases(score_set, today if is_the_same else replace(setup, market=None))
        return self._guards[key]

    def guards_of(self, stored: StoredList) -> Guards:
        assert stored.score_set and stored.setup
        return self.guards(stored.score_set, stored.setup)

    def _in_purchases(self, stored: StoredList, guards: Guards) -> Found:
        assert stored.score_set
        purchases, window = guards.purchases, stored.window
        categories = current_codes(
            self.session, stored.categories or scored_categories(stored.score_set, stored.period)
        )
        if not guards.calendar.covers(window):
            return Found(None, None if stored.is_measured else self._look_early(stored, categories, guards))
        stamp = guards.calendar.stamp(window)
        if stored.is_measured and stamp == stored.stamp and not self.recount:
            return Found(None)
        if window.is_dated:
            warn_of_gap(guards.calendar, window, f"the list {stored.name!r}", "list results")
        outcomes = self.session.keep(
            "campaigns/measuring/outcomes.of_sales",
            list=stored,
            categories=categories,
            sales=purchases.sales,
            has_amounts=bool(purchases.setup.amount),
        )
        if not self._is_news(stored, outcomes):
            change_list(self.session, stored.name, stamp=stamp)
            return Found(None)
        is_accepted = stored.is_measured and guards.calendar.is_only_merged(stamp, stored.stamp)
        return Found(outcomes, self._doubt_about(stored, categories, guards, window, is_accepted=is_accepted), stamp)

    def _doubt_about(
        self, stored: StoredList, categories: Sequence[str], guards: Guards, span: Span, *, is_accepted: bool = False
    ) -> str | None:
        """Sales that were accepted before a merge, perhaps by force, are judged again only by their ids and codes."""
        rows = self.session.rows("campaigns/measuring/outcomes.categories", name=stored.name, categories=categories)
        listed = current_codes(self.session, (category for (category,) in rows))
        return (
            guards.rewritten_history
            or (None if is_accepted else guards.doubt_about(span))
            or (guards.missing_days(span) if stored.window.is_dated and not is_accepted else None)
            or guards.lost_customers(members_of(stored.name))
            or guards.renamed_category(span, listed, judged_from=stored.period.previous.first_day)
            or (None if is_accepted else guards.lost_categories(listed, span))
        )

    def _look_early(self, stored: StoredList, categories: Sequence[str], guards: Guards) -> str | None:
        """Store a running list's days so far, or return why they cannot be believed."""
        self.session.run("campaigns/measuring/progress.clear", name=stored.name)
        if not (so_far := days_so_far(stored, guards.calendar)):
            return None
        if (doubt := self._doubt_about(stored, categories, guards, so_far)) and not self.force:
            return doubt
        store_progress(stored, categories, guards.purchases, so_far)
        so_far_only = {"list": replace(stored, window=so_far), "categories": categories, "has_amounts": False}
        outcomes = self.session.keep(
            "campaigns/measuring/outcomes.of_sales", sales=guards.purchases.sales, **so_far_only
        )
        tally_so_far(self.session, stored.name, outcomes)
        return None

    def _in_checks(self, stored: StoredList, score_set: ScoreSet) -> Found:
        published = published_periods(score_set).get(stored.period)
        if stored.outcome or stored.window.is_dated or not published or published.checked_volume is None:
            return Found(None)
        outcomes = self.session.keep(
            "campaigns/measuring/outcomes.of_period",
            list=stored,
            tables=score_set.tables,
            outcomes=recorded_outcomes(score_set, stored.period),
        )
        if not self._is_news(stored, outcomes):
            return Found(None)
        return Found(outcomes, doubt_about_outcomes(score_set, stored.period))

    def _is_news(self, stored: StoredList, outcomes: Relation) -> bool:
        if self.recount or not stored.is_measured:
            return True
        return self.session.value("campaigns/measuring/outcomes.differ", list=stored, outcomes=outcomes)

    def _take(self, stored: StoredList, found: Found) -> bool:
        """Store the members' new outcomes if there are any that can be believed, and return whether there were."""
        if found.doubt and not self.force:
            self._hold_back(stored, f"{found.doubt} Load the right data, or give `liftdb list results` --force.")
        elif found.outcomes:
            if found.doubt:
                log.warning("The list %r is measured all the same. %s", stored.name, found.doubt)
            if stored.is_measured and not self.recount:
                log.info("The outcomes of the list %r have changed, so it is measured again.", stored.name)
            self.session.run(
                "campaigns/measuring/outcomes.save", list=stored, outcomes=found.outcomes, stamp=found.stamp
            )
            return True
        elif not stored.is_measured:
            if stored.counts_purchases:
                change_list(self.session, stored.name, hindrance=None)
        elif self.recount:
            self._hold_back(stored, f"The data no longer holds its days, which run to {stored.window.last_day}.")
        return False

    def _hold_back(self, stored: StoredList, reason: str) -> None:
        if self.recount:
            raise InputError(f"The list {stored.name!r} cannot be counted again, so nothing was changed. {reason}")
        if stored.is_measured:
            log.warning("The results of the list %r stay as they were. %s", stored.name, reason)
        else:
            log.warning("The list %r is not measured. %s", stored.name, reason)
            change_list(self.session, stored.name, hindrance=reason)


def warn_of_gap(calendar: Calendar, span: Span, whose: str, command: str) -> None:
    if (gap := calendar.longest_gap(span)).days > LONGEST_CLOSURE:
        log.warning(
            "Nobody bought anything from %s to %s, in the days of %s. If those purchases are missing, "
            "load them, and run `liftdb %s` again.", gap.first_day, gap.last_day, whose, command
        )  # fmt: skip
