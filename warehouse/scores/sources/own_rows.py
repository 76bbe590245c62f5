"""What the user's own features and raw scores share: one row per period, customer and category, with its outcome."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from liftdb.inputs.sources import Source
from liftdb.purchases.calendar import Feed, warn_of_gaps
from liftdb.purchases.engine import Parts
from liftdb.purchases.erasures import without_erased
from liftdb.purchases.guards import odd_volume
from liftdb.purchases.people import read_customers
from liftdb.purchases.values import Value, condition
from liftdb.scores.backends.backend import Backend
from liftdb.scores.guards import warn_if_implausible
from liftdb.scores.limits import require_sane_extent
from liftdb.scores.published import excluded_periods
from liftdb.scores.sources.labels import require_periods, warn_of_other_calendar
from liftdb.scores.sources.source import Candidates, Outcomes, Saved, ScoreSource
from liftdb.sql import InputError, listing
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.terms.setup import OTHER_CALENDARS, Setup

log = logging.getLogger(__name__)
PLAUSIBLE_FACTOR = 2  # The mean Probability may be this many times the base rate, or as many times less.


class OwnRows(ScoreSource):
    history_needed = "two {every}s with outcomes"

    def __init__(self, backend: Backend, score_set: ScoreSet, setup: Setup, table: Source) -> None:
        super().__init__(backend, score_set, setup, table)
        given = without_erased(backend, setup, table, backend.read(table))
        people = read_customers(backend, setup, like=given)
        people = people and backend.named(people)
        [self.rows] = backend.view("scores/sources/own_rows.read", rows=given, people=people, setup=setup).each
        require_periods(self.session, setup, table, self.rows, has_date_option=not self.brings_raw_scores)
        vetted = {"rows": self.rows, "setup": setup, "other_calendars": OTHER_CALENDARS}
        if fault := self.session.value("scores/sources/own_rows.fault", **vetted):
            raise InputError(f"{table.name}: {fault}")
        for first_day, categories, share in self.session.rows("scores/sources/own_rows.waiting", rows=self.rows):
            log.warning(
                "In %s, only %.0f%% of the rows of %s have an Outcome, so those are neither checked nor learned from. "
                "Write 0 for customers who did not convert.",
                Period(first_day, setup.every), 100 * share, listing(categories)
            )  # fmt: skip
        calendar = self.session.rows("scores/sources/own_rows.calendar", rows=self.rows, every=setup.every)
        if not calendar:
            raise InputError(f"{table.name} has no usable rows.")
        self.feeds = {Period(first_day, setup.every): Feed(*feed) for first_day, *feed in calendar}
        warn_of_gaps(table.name, self.feeds)

    @classmethod
    def resolve(
        cls, session: Session, asked: Setup, table: Source, customers: Source | None, features: Sequence[str]
    ) -> Setup:
        if asked.audience != "all" or asked.amount or asked.active_days or asked.target != Setup.target:
            raise InputError(
                "--audience, --active-days, --amount and --target need --transactions. In a table of your own, the "
                "rows are the audience and the Outcome is the target."
            )
        warn_of_other_calendar(session, asked, table)
        return replace(
            asked,
            category=asked.category or table.find("CategoryCode"),
            market=asked.market or table.find("Market"),
            outcome=table.column(asked.outcome),
        )

    @classmethod
    def require_columns(cls, session: Session, setup: Setup, table: Source) -> None:
        for column in filter(None, [setup.customer, setup.outcome, setup.own_market]):
            table.column(column)
        if setup.category:
            Value.read(session, table, setup.category, "--category")
        Value.read(session, table, setup.date, "--date")
        if setup.where:
            condition(session, table, setup.where)

    def candidates(self, period: Period) -> Candidates:
        given = self._rows_of(period, self.setup.only)
        [extent] = self.session.rows("scores/sources/candidates.extent", rows=given)
        require_sane_extent(self.setup, *extent)
        segments = self.session.keep("scores/sources/candidates.segments", rows=given)
        placed = self.backend.placed(self.backend.keyed(Parts.whole(given)))
        rows = self.backend.view("scores/sources/own_rows.candidates", rows=placed, segments=segments)
        sizes = self.session.rows("scores/sources/candidates.sizes", candidates=given)
        return Candidates(rows, segments, dict(sorted(sizes)), placed)

    def outcomes(self, period: Period) -> Outcomes:
        given = self._rows_of(period, only=())
        known = [category for (category,) in self.session.rows("scores/sources/own_rows.known_categories", rows=given)]
        rows = self.backend.keep("scores/sources/own_rows.outcomes", rows=given, known=known)
        return Outcomes(self.backend.keyed(rows), known)

    def next_period(self) -> Period:
        return max(self.feeds)

    def doubt_about(self, period: Period) -> str | None:
        if period not in self.feeds:
            raise InputError(
                f"{self.table.name} has no rows for {period}. Its last {period.every} is {max(self.feeds)}."
            )
        return odd_volume(self.volumes(), period, excluded_periods(self.score_set))

    def review(self, period: Period, candidates: Candidates, scored: Saved) -> None:
        warn_if_implausible(self.backend, scored.rows, scored.segments, scored.promises, period, PLAUSIBLE_FACTOR)

    def _rows_of(self, period: Period, only: Sequence[str]) -> Relation:
        return self.session.view("scores/sources/own_rows.of_period", rows=self.rows, period=period, only=only)
