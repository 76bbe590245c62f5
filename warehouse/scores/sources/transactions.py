"""Purchases as a source. liftdb computes the features, and a period's purchases are its outcomes."""

import copy
import datetime
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from liftdb.inputs.features import readable_columns
from liftdb.inputs.sources import Source
from liftdb.purchases.calendar import Span
from liftdb.purchases.engine import Parts
from liftdb.purchases.features import Features, of_categories, sum_up
from liftdb.purchases.guards import Guards
from liftdb.purchases.maps import current_codes
from liftdb.purchases.people import read_customers
from liftdb.purchases.purchases import Purchases
from liftdb.purchases.reading import read_values
from liftdb.purchases.shared_ids import SharedId
from liftdb.scores.backends.backend import Backend
from liftdb.scores.limits import require_sane_extent
from liftdb.scores.merges import as_scored, note_history, rewritten_history
from liftdb.scores.published import Published, excluded_periods
from liftdb.scores.sources.affinity import with_affinities
from liftdb.scores.sources.column_history import columns_before, has_columns, record_columns
from liftdb.scores.sources.counts import count_purchases
from liftdb.scores.sources.source import Candidates, Outcomes, ScoreSource
from liftdb.sql import InputError, listing
from liftdb.store.clock import today
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup
from liftdb.udfs.scores.score_model import ScoreModel

log = logging.getLogger(__name__)
DORMANT_DAYS = 365


class Transactions(ScoreSource):
    history_needed = "three {every}s of purchases"
    start_feature = "Habit"
    runs_on_spark = True

    def __init__(self, backend: Backend, score_set: ScoreSet, setup: Setup, table: Source) -> None:
        super().__init__(backend, score_set, setup, table)
        self.purchases = Purchases(backend, setup)
        self.purchases.calendar.describe(table.name)
        self.feeds = self.purchases.calendar.feeds
        self.people = read_customers(backend, setup, like=self.purchases.rows)
        if setup.feature_columns:
            record_columns(self.session, setup, self.purchases.calendar.last_day)
        self.only = current_codes(self.session, setup.only)
        self._sample: Parts | None = None  # The purchases of some customers, which stand in for all.
        self._named: set[str] = set()  # The shared ids that have had their warning.

    @classmethod
    def resolve(
        cls, session: Session, asked: Setup, table: Source, customers: Source | None, features: Sequence[str]
    ) -> Setup:
        if asked.definition.is_amount and not asked.amount:
            raise InputError(f"--target {asked.target} needs the purchases' amounts. Name their column with --amount.")
        if asked.definition.audience(asked) and asked.audience != "all":
            raise InputError(f"--target {asked.target} has its own audience, the recent buyers. Leave --audience out.")
        if not features:
            return asked
        if not customers:
            raise InputError("--feature names a column of the customer table. Give that table with --customers.")
        log.info(
            "Each refresh records %s, since their values today may reflect what customers bought later. A model "
            "needs one recorded period to learn from, and another to be tested on. So these columns begin to count "
            "at the third refresh, two periods from now. A backtest cannot use them.", listing(features),
        )  # fmt: skip
        return replace(
            asked, feature_columns=readable_columns(session, customers, list(map(customers.column, features)))
        )

    @classmethod
    def require_columns(cls, session: Session, setup: Setup, table: Source) -> None:
        read_values(session, setup, table)

    def features(self, cutoff: datetime.date) -> Features:
        features = sum_up(self.purchases, cutoff, self.people, self._sample)
        if not self._sample:  # A sample's shares are not the shop's.
            self._name_shared_ids(features.shared_ids)
        return features

    def _name_shared_ids(self, shared_ids: Sequence[SharedId]) -> None:
        for shared in shared_ids:
            if shared.id not in self._named:
                log.warning(
                    "The id %r has %.0f%% of the purchases, far more than any other, so it likely stands for many "
                    "people, as an id for guests does. It is not scored. If it is one real customer, give it to "
                    "`scores setup` as --real-id.", shared.id, 100 * shared.share
                )  # fmt: skip
            self._named.add(shared.id)

    def candidates(self, period: Period) -> Candidates:
        backend, session, setup = self.backend, self.session, self.setup
        features = self.features(period.first_day)
        [extent] = session.rows("purchases/features.extent", totals=features.totals, only=self.only)
        require_sane_extent(setup, *extent)
        categories = of_categories(self.purchases, features, self.only)
        active = backend.view("purchases/features.active", customers=features.customers, setup=setup)
        customers, categories = with_affinities(
            backend, replace(features, customers=active), categories, self.purchases.sales.categories, setup.seed
        )
        segments = session.keep("scores/sources/candidates.segments", rows=categories)
        numbered = session.keep("scores/sources/transactions.with_segments", categories=categories, segments=segments)
        rows_of = partial(
            backend.view,
            "scores/sources/transactions.candidates",
            customers=customers,
            categories=numbered,
            pairs=features.pairs,
            people=setup.feature_columns and columns_before(backend, setup, period, like=self.purchases.rows),
            setup=setup,
            target=setup.definition,
        )

        def rows_of_categories(chosen: Sequence[str]) -> Parts:
            """The join then holds only those categories' pairs."""
            own = backend.view("scores/sources/candidates.of_categories", rows=numbered, categories=chosen)
            pairs = backend.view("scores/sources/transactions.pairs_of", pairs=features.pairs, categories=own)
            return rows_of(categories=own, pairs=pairs)

        rows, stored = rows_of(), partial(backend.view, "scores/sources/transactions.stored")
        kept: dict[str, Parts | Relation] = {
            "pair_features": stored(rows=features.pairs, but=[""]),
            "customer_features": stored(rows=customers, but=["purchases", "place", "digest"]),
            "category_features": categories,
        }
        sizes = self._sizes(rows, categories, features.totals)
        return Candidates(
            rows,
            segments,
            sizes,
            features.customers,
            kept,
            features,
            lambda some: rows_of(among=some),
            rows_of_categories,
        )

    def counts(self, coming: Period, periods: Sequence[Period], candidates: Candidates, model: ScoreModel) -> Relation:
        categories = candidates.features["category_features"]
        assert candidates.sums and isinstance(categories, Relation)
        whole = sorted(set(periods) & set(self.periods_to_learn_from()))
        return count_purchases(self.purchases, candidates.sums, categories, coming, whole, self.setup)

    def sample(self, customers: Parts, share: float, through: Period) -> ScoreSource:
        if share >= 1:
            return self
        chosen = self.backend.keep("scores/sample.customers", customers=customers, share=share, seed=self.setup.seed)
        sample = copy.copy(self)
        sample._sample = self.backend.keep(
            "scores/sources/transactions.of_customers",
            purchases=self.purchases.rows,
            customers=chosen,
            through=through.last_day,
        )
        if self.people:
            sample.people = self.backend.keep("purchases/people.among", people=self.people, customers=chosen)
        return sample

    def _sizes(self, candidates: Parts, categories: Relation, totals: Relation) -> dict[str, int]:
        """The totals give each category's most candidates at no cost, but a target's own audience is far smaller."""
        if not self.setup.definition.audience(self.setup):
            return dict(self.session.rows("scores/sources/transactions.sizes", categories=categories, totals=totals))
        sizes: Counter[str] = Counter()
        for row in self.backend.fetch("scores/sources/candidates.sizes", candidates=candidates).to_pylist():
            sizes[row["category"]] += row["size"]
        return dict(sorted(sizes.items()))

    def outcomes(self, period: Period) -> Outcomes:
        rows = self.backend.keep(
            "scores/sources/transactions.outcomes",
            purchases=self._sample or self.purchases.rows,
            codes=self.purchases.sales.categories,
            period=period,
            target=self.setup.definition,
        )
        return Outcomes(rows)

    def next_period(self) -> Period:
        whole = [period for period, feed in self.feeds.items() if feed.is_whole]
        return max(whole or self.feeds).next

    def doubt_about(self, period: Period) -> str | None:
        last, excluded = period.previous, excluded_periods(self.score_set)
        if last in excluded:
            return None
        if last not in self.feeds:
            return f"There are no purchases in {last}. The data runs through {self.purchases.calendar.last_day}."
        if last.last_day >= today():
            return f"{last.title} has not ended: its last day is {last.last_day}."
        if not self.feeds[last].is_whole:
            return f"{last.title} looks partial: its purchases stop on {self.feeds[last].last_day}."
        guards, span = Guards(self.purchases, excluded), Span(last.first_day, last.days)
        return (
            guards.hole(period, self.score_set.setting("closures") or [])
            or guards.doubt_about(span)
            or guards.renamed_category(span, self.only, judged_from=span.first_day)
        )

    def doubt_about_history(self) -> str | None:
        return rewritten_history(self.backend, self.score_set, self.purchases)

    def note_history(self, period: Period) -> None:
        note_history(self.score_set, self.purchases, period)
        holes = self.purchases.calendar.holes
        if closures := [str(gap.first_day) for gap in holes if gap.first_day < period.first_day]:
            self.score_set.save_setting("closures", closures)

    def as_scored(self, period: Period, outcomes: Parts) -> Parts:
        return as_scored(self.backend, self.score_set, period, outcomes)

    def volumes(self) -> dict[Period, int]:
        return self.purchases.calendar.volumes()

    def has_news_of(self, period: Period, published: Published) -> bool:
        """Any change is news, except in the table's first period, whose start may only have been trimmed."""
        if published.checked_stamp is None or period == min(self.feeds):
            return super().has_news_of(period, published)
        return self.feeds[period].stamp != published.checked_stamp

    def has_new_features(self, trained_on: Sequence[Period], could_train_on: Sequence[Period]) -> bool:
        """That is when the periods with recorded --feature columns have doubled."""
        if not self.setup.feature_columns:
            return False
        had, has = (
            sum(has_columns(self.session, self.setup, period) for period in periods)
            for periods in (trained_on, could_train_on)
        )
        return has >= max(2 * had, 1)

    def periods_to_learn_from(self) -> list[Period]:
        """The first period has no past to compute features from."""
        first = min(self.feeds)
        return [period for period in super().periods_to_learn_from() if period != first]

    def advise(self, candidates: Candidates) -> None:
        if self.setup.definition.audience(self.setup):  # Its candidates are recent buyers.
            return
        counts = self.backend.fetch(
            "purchases/features.dormant", customers=candidates.customers, setup=self.setup, days=DORMANT_DAYS
        )
        customers, dormant = (sum(column.to_pylist()) for column in counts.columns)
        if not customers and self.setup.active_days:
            raise InputError(f"Nobody bought in the last {self.setup.active_days:,} days. Raise --active-days.")
        if dormant > customers / 2:
            log.warning(
                "%s of the %s customers to score are dormant: they bought nothing in the last %d days. They lower the "
                "base rate, so that anyone who still shops gets a high LiftScore. To leave them out, give `scores "
                "setup` the option --active-days %d.", f"{dormant:,}", f"{customers:,}", DORMANT_DAYS, DORMANT_DAYS
            )  # fmt: skip

    def describe(self, candidates: Candidates) -> None:
        [skipped] = self.session.arrow(
            "purchases/reading.skipped", rows=self.table.sql, values=read_values(self.session, self.setup, self.table)
        ).to_pylist()
        total = skipped.pop("total")
        for reason, count in skipped.items():
            if count:
                log.info("%s of %s rows %s, and are not counted as purchases.", f"{count:,}", f"{total:,}", reason)
        if self.people:
            counts = self.backend.fetch("purchases/people.matched", buyers=candidates.customers, people=self.people)
            buyers, matched = (sum(column.to_pylist()) for column in counts.columns)
            if not matched:
                raise InputError(f"No id in {self.setup.customers} is in the transactions. Check for leading zeros.")
            log.info("%s of the %s customers are in %s.", f"{matched:,}", f"{buyers:,}", self.setup.customers)
