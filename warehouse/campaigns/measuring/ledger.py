"""The transactions as one setup reads them, and whether they can be trusted to measure some days."""

import datetime
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from liftdb.campaigns.stored import StoredList
from liftdb.campaigns.window import Window
from liftdb.scores.backends.local import Local
from liftdb.scores.guards import COLLAPSE, FEWEST_EXPECTED, odd_volume
from liftdb.scores.published import excluded_periods, published_periods
from liftdb.scores.setup import Setup
from liftdb.scores.sources.source import named_table
from liftdb.scores.sources.transactions import Transactions
from liftdb.sql import listing
from liftdb.store.clock import today
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import DAY

log = logging.getLogger(__name__)
LONGEST_CLOSURE = 2  # Days. A shop may shut for the weekend.
LAST_DAYS = 7  # Ids that changed part of the way through a window show in its last days.
MOST_VANISHED = 0.1  # The share of a list's categories that may have no purchases, as when they are out of season.


class Ledger:
    def __init__(self, score_set: ScoreSet, setup: Setup) -> None:
        self.session, self.score_set = score_set.session, score_set
        self.setup = setup = replace(setup, customers=None, market=None, feature_columns={})  # They decide no outcome.
        backend, table = Local(self.session), named_table(self.session, setup.source)
        self._source = Transactions(backend, score_set, setup, table)
        [self.purchases] = self._source.purchases.each
        [self.sales] = backend.view("scores/sources/transactions.sales", rows=backend.read(table), setup=setup).each
        self._doubts: dict[Window, str | None] = {}

    @property
    def first_day(self) -> datetime.date:
        return self._source.feeds[min(self._source.feeds)].first_day

    @property
    def last_day(self) -> datetime.date:
        return self._source.feeds[max(self._source.feeds)].last_day

    @cached_property
    def last_whole_day(self) -> datetime.date:
        [(found,)] = self._ask("last_whole_day", end=self.last_day)
        return min(found or self.first_day - DAY, today() - DAY)

    def covers(self, window: Window) -> bool:
        """Return whether the transactions hold all of the window's days."""
        periods, feeds = window.periods(self.setup), self._source.feeds
        if not all(period in feeds for period in periods) or self.first_day > window.first_day:
            return False
        return all(feeds[period].is_whole for period in periods) or window.last_day <= self.last_whole_day

    def doubt_about(self, window: Window) -> str | None:
        """Return why the window's transactions look wrong, if they do."""
        if window not in self._doubts:
            self._doubts[window] = (
                self._odd_volume(window)
                or self._repeats(window)
                or self._strangers(window, window.days)
                or self._strangers(window, min(LAST_DAYS, window.days))
                or self._blank_amounts(window)
            )
        return self._doubts[window]

    def doubt_about_list(self, stored: StoredList, categories: Sequence[str], window: Window) -> str | None:
        return self.doubt_about(window) or self._lost_members(stored) or self._vanished(stored, categories, window)

    def warn_of_gap(self, window: Window, whose: str, command: str) -> None:
        [(first, last, days)] = self._ask("longest_gap", window=window)
        if days > LONGEST_CLOSURE:
            log.warning(
                "Nobody bought anything from %s to %s, in the days of %s. If those purchases are missing, "
                "load them, and run `liftdb %s` again.", first, last, whose, command
            )  # fmt: skip

    def _odd_volume(self, window: Window) -> str | None:
        """A volume that a refresh has gone past, as with --force, is not doubted again."""
        feeds, published = self._source.feeds, published_periods(self.score_set)
        for period in window.periods(self.setup):
            if period not in feeds or not feeds[period].is_whole:
                continue
            checked_volume = published[period].checked_volume if period in published else None
            if period.next in published and checked_volume == feeds[period].volume:
                continue
            if reason := odd_volume(self._source.volumes(), period, excluded_periods(self.score_set)):
                return reason
        return None

    def _repeats(self, window: Window) -> str | None:
        if days := [str(day) for (day,) in self._ask("repeated_days", window=window)]:
            return f"Every purchase of {listing(days, 3)} is there more than once. Was a file loaded twice?"
        return None

    def _strangers(self, window: Window, last_days: int) -> str | None:
        [(returned, expected)] = self._ask("returning", window=window, last_days=last_days)
        if expected >= FEWEST_EXPECTED and returned < COLLAPSE * expected:
            return (
                f"Only {returned:,} of the buyers from {window.last_day - (last_days - 1) * DAY} to {window.last_day} "
                f"had bought before {window.first_day}, where about {expected:,.0f} were expected. "
                "Are the ids still spelled the same?"
            )
        return None

    def _blank_amounts(self, window: Window) -> str | None:
        [(priced, expected)] = self._ask("priced", window=window)
        if expected >= FEWEST_EXPECTED and priced < COLLAPSE * expected:
            return (
                f"Only {priced:,} of the purchases from {window.first_day} to {window.last_day} have an amount, where "
                f"about {expected:,.0f} were expected."
            )
        return None

    def _lost_members(self, stored: StoredList) -> str | None:
        [(members, found)] = self._ask("members_found", name=stored.name)
        if found < COLLAPSE * members:
            return (
                f"Only {found:,} of its {members:,} customers are in {self.setup.source}. "
                "Are the ids still spelled the same?"
            )
        return None

    def _vanished(self, stored: StoredList, categories: Sequence[str], window: Window) -> str | None:
        found = self._ask("vanished", name=stored.name, window=window, categories=categories, many=FEWEST_EXPECTED)
        if sum(share for _, share in found) > MOST_VANISHED:
            names = listing(category for category, _ in found)
            return f"Nobody bought {names} in its days. Are the category codes still spelled the same?"
        return None

    def _ask(self, question: str, **parameters: object) -> list[tuple]:
        return self.session.rows(f"campaigns/measuring/ledger.{question}", purchases=self.purchases, **parameters)
