"""Measure lists. Only data that passes the guards does, and after that only late purchases change the record."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from liftdb.campaigns.measuring.figures import store_figures
from liftdb.campaigns.measuring.ledger import Ledger
from liftdb.campaigns.measuring.progress import days_so_far, store_progress
from liftdb.campaigns.stored import StoredList, change_list, scored_categories
from liftdb.scores.backends.local import Local
from liftdb.scores.guards import collapse
from liftdb.scores.published import excluded_periods, published_periods
from liftdb.sql import InputError
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Found:
    """A list's outcomes as the data has them now, if it does, and any reason not to believe them."""

    outcomes: Relation | None
    doubt: str | None = None


@dataclass
class Measurer:
    """One command's measuring. `force` goes past the guards, and `recount` replaces a record whatever changed."""

    session: Session
    force: bool = False
    recount: bool = False
    _ledgers: dict[str, Ledger] = field(default_factory=dict)

    def measure(self, lists: Iterable[StoredList]) -> None:
        for stored in lists:
            if not stored.score_set or not stored.setup or stored.is_foreign:
                continue
            try:
                ledger = self.ledger(stored) if stored.counts_purchases else None
            except InputError as error:
                self._hold_back(stored, f"Its purchases cannot be read as they were when it was made. {error}")
                continue
            with self.session.scope():
                found = self._in_purchases(stored, ledger) if ledger else self._in_checks(stored, stored.score_set)
                self._take(stored, found, ledger)

    def ledger(self, stored: StoredList) -> Ledger:
        assert stored.score_set and stored.setup
        if (key := f"{stored.score_set.name} {stored.setup}") not in self._ledgers:
            self._ledgers[key] = Ledger(stored.score_set, stored.setup)
        return self._ledgers[key]

    def _in_purchases(self, stored: StoredList, ledger: Ledger) -> Found:
        categories = stored.categories or scored_categories(ledger.score_set, stored.period)
        if not ledger.covers(stored.window):
            return Found(None, None if stored.is_measured else self._look_early(stored, categories, ledger))
        if stored.window.is_dated:
            ledger.warn_of_gap(stored.window, f"the list {stored.name!r}", "list results")
        outcomes = self.session.keep(
            "campaigns/measuring/outcomes.of_sales",
            list=stored,
            categories=categories,
            sales=ledger.sales,
            has_amounts=bool(ledger.setup.amount),
        )
        if not self._is_wanted(stored, outcomes):
            return Found(None)
        return Found(outcomes, ledger.doubt_about_list(stored, categories, stored.window))

    def _look_early(self, stored: StoredList, categories: Sequence[str], ledger: Ledger) -> str | None:
        """Store a running list's days so far, or return why they cannot be believed."""
        self.session.run("campaigns/measuring/progress.clear", name=stored.name)
        if not (so_far := days_so_far(stored, ledger)):
            return None
        if (doubt := ledger.doubt_about_list(stored, categories, so_far)) and not self.force:
            return doubt
        store_progress(stored, categories, ledger, so_far)
        return None

    def _in_checks(self, stored: StoredList, score_set: ScoreSet) -> Found:
        published = published_periods(score_set).get(stored.period)
        if stored.outcome or stored.window.is_dated or not published or published.checked_volume is None:
            return Found(None)
        [saved] = Local(self.session).saved(score_set, stored.period, "outcomes").each
        outcomes = self.session.keep(
            "campaigns/measuring/outcomes.of_period", list=stored, tables=score_set.tables, outcomes=saved
        )
        if not self._is_wanted(stored, outcomes):
            return Found(None)
        is_excluded = stored.period in excluded_periods(score_set)
        return Found(outcomes, None if is_excluded else collapse(score_set, stored.period))

    def _is_wanted(self, stored: StoredList, outcomes: Relation) -> bool:
        """Return whether these outcomes are the list's first, or differ from its record by late data alone."""
        if self.recount or not stored.is_measured:
            return True
        [(late, unexplained)] = self.session.rows("campaigns/measuring/outcomes.news", list=stored, outcomes=outcomes)
        if unexplained:
            log.warning(
                "The data behind the list %r has changed since it was measured, and not only by late purchases. Its "
                "results stay as they were. If the change is a correction, give `liftdb list results` --recount.",
                stored.name,
            )
        return late > 0 and not unexplained

    def _take(self, stored: StoredList, found: Found, ledger: Ledger | None) -> None:
        if found.doubt and not self.force:
            self._hold_back(stored, f"{found.doubt} Load the right data, or give `liftdb list results` --force.")
        elif found.outcomes:
            if found.doubt:
                log.warning("The list %r is measured all the same. %s", stored.name, found.doubt)
            self.session.run("campaigns/measuring/outcomes.save", list=stored, outcomes=found.outcomes)
            store_figures(self.session, stored)
        elif not stored.is_measured:
            if ledger:
                change_list(self.session, stored.name, hindrance=None)
        elif self.recount:
            self._hold_back(stored, f"The data no longer holds its days, to {stored.window.last_day}.")

    def _hold_back(self, stored: StoredList, reason: str) -> None:
        if self.recount:
            raise InputError(f"The list {stored.name!r} cannot be counted again, so nothing was changed. {reason}")
        if stored.is_measured:
            log.warning("The results of the list %r stay as they were. %s", stored.name, reason)
        else:
            log.warning("The list %r is not measured. %s", stored.name, reason)
            change_list(self.session, stored.name, hindrance=reason)
