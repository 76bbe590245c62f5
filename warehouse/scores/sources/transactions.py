"""Purchases as a source. liftdb computes the features, and a period's purchases are its outcomes."""

import copy
import datetime
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from liftdb.inputs.features import readable_columns
from liftdb.inputs.sources import Source
from liftdb.scores.backends.backend import Backend, Parts
from liftdb.scores.guards import odd_volume, warn_of_gaps
from liftdb.scores.limits import require_sane_extent
from liftdb.scores.published import excluded_periods
from liftdb.scores.setup import Setup
from liftdb.scores.sources.affinity import with_affinities
from liftdb.scores.sources.counts import count_purchases
from liftdb.scores.sources.customers import read_customers
from liftdb.scores.sources.features import Features
from liftdb.scores.sources.placeholders import find_placeholders
from liftdb.scores.sources.source import Candidates, Feed, Outcomes, ScoreSource
from liftdb.scores.sources.values import condition, require_amounts, require_dates
from liftdb.sql import InputError, listing
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.udfs.scores.score_model import ScoreModel

log = logging.getLogger(__name__)
DORMANT_DAYS = 365


class Transactions(ScoreSource):
    history_needed = "three {every}s of purchases"
    start_feature = "Habit"
    subgroup_features = ("DaysSincePurchase", "DaysSinceVisit", "Tenure", "VisitRate", "ActivityFast", "ActivitySlow")
    runs_on_spark = True

    def __init__(self, backend: Backend, score_set: ScoreSet, setup: Setup, table: Source) -> None:
        super().__init__(backend, score_set, setup, table)
        purchases = backend.view("scores/sources/transactions.purchases", rows=backend.read(table), setup=setup)
        self.purchases = backend.by_customer(purchases)
        self.people = read_customers(backend, setup, setup.feature_columns, like=self.purchases)
        self.feeds = self._calendar()
        self._named: set[str] = set()  # The placeholders that have had their warning.
        self._is_sample = False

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
        log.warning(
            "%s will be read as they are today, also for past periods. If they change with what customers buy, as a "
            "loyalty tier does, training and backtests will look better than the truth.",
            listing(features),
        )
        return replace(
            asked, feature_columns=readable_columns(session, customers, list(map(customers.column, features)))
        )

    @classmethod
    def require_columns(cls, session: Session, setup: Setup, table: Source) -> None:
        own_market = None if setup.market_in_customers else setup.market
        for column in filter(None, [setup.customer, setup.category, own_market]):
            table.column(column)
        require_dates(session, table, setup.date)
        if setup.amount:
            require_amounts(session, table, setup.amount)
        if setup.where:
            condition(session, table, setup.where)

    def _calendar(self) -> dict[Period, Feed]:
        every = self.setup.every
        days = self.backend.collect("scores/sources/transactions.days", purchases=self.purchases)
        months = self.session.rows("scores/sources/transactions.months", days=days)
        if strays := [month for month, is_stray in months if is_stray]:
            named = listing(map(Period, strays))
            log.warning("A few purchases are dated %s, apart from all the rest. Are those dates mistyped?", named)
        calendar = self.session.rows(
            "scores/sources/transactions.calendar", days=days, setup=self.setup, stray_months=strays
        )
        if not calendar:
            raise InputError(f"{self.table.name} has no usable rows{' that meet --where' if self.setup.where else ''}.")
        feeds = {Period(first_day, every): Feed(*feed) for first_day, *feed in calendar}
        is_longer = every == "quarter"  # A missing month would hide inside one.
        warn_of_gaps(
            self.table.name, [Period(month) for month, is_stray in months if not is_stray] if is_longer else feeds
        )
        return feeds

    def features(self, cutoff: datetime.date) -> Features:
        backend, setup = self.backend, self.setup
        pairs = backend.keep("scores/sources/features.pairs", purchases=self.purchases, cutoff=cutoff, setup=setup)
        customers = backend.keep(
            "scores/sources/features.customers",
            pairs=pairs,
            purchases=self.purchases,
            people=self.people,
            cutoff=cutoff,
            setup=setup,
        )
        if placeholders := find_placeholders(backend, customers, setup.real_ids):
            if not self._is_sample:  # A sample's shares are not the shop's.
                self._name_placeholders(placeholders)
            customers = backend.view("scores/sources/features.without", rows=customers, ids=list(placeholders))
        return Features(
            pairs,
            customers,
            backend.collect("scores/sources/features.totals", pairs=pairs, customers=customers, setup=setup),
            cutoff,
        )

    def category_features(self, features: Features, only: Sequence[str]) -> Relation:
        """Return one row per market and category: all of them, or `only` some."""
        history_days = (features.cutoff - self.feeds[min(self.feeds)].first_day).days
        return self.session.keep(
            "scores/sources/features.categories",
            totals=features.totals,
            cutoff=features.cutoff,
            history_days=history_days,
            only=only,
            target=self.setup.definition,
        )

    def _name_placeholders(self, shares: Mapping[str, float]) -> None:
        for id in sorted(shares.keys() - self._named):
            log.warning(
                "The id %r has %.0f%% of the recent purchases, so it is likely a placeholder, as for guests. It is not "
                "scored. If it is one real customer, give it to `scores setup` as --real-id.", id, 100 * shares[id]
            )  # fmt: skip
        self._named.update(shares)

    def candidates(self, period: Period) -> Candidates:
        features = self.features(period.first_day)
        [extent] = self.session.rows("scores/sources/features.extent", totals=features.totals, only=self.setup.only)
        require_sane_extent(self.setup, *extent)
        categories = self.category_features(features, self.setup.only)
        active = self.backend.view("scores/sources/features.active", customers=features.customers, setup=self.setup)
        customers, categories = with_affinities(
            self.backend, replace(features, customers=active), categories, self.setup.seed
        )
        segments = self.session.keep("scores/sources/candidates.segments", rows=categories)
        rows_of = partial(
            self.backend.view,
            "scores/sources/transactions.candidates",
            customers=customers,
            categories=categories,
            pairs=features.pairs,
            people=self.people,
            segments=segments,
            setup=self.setup,
            target=self.setup.definition,
        )
        rows = rows_of()
        stored: dict[str, Parts | Relation] = {
            "pair_features": self.backend.view("scores/sources/features.stored", rows=features.pairs),
            "customer_features": self.backend.view("scores/sources/features.stored", rows=customers),
            "category_features": categories,
        }
        sizes = self._sizes(rows, categories, features.totals)
        return Candidates(rows, segments, sizes, features.customers, stored, features, lambda some: rows_of(among=some))

    def counts(self, coming: Period, periods: Sequence[Period], candidates: Candidates, model: ScoreModel) -> Relation:
        assert candidates.sums
        whole = sorted(set(periods) & set(self.periods_to_learn_from()))
        categories = list(candidates.sizes)
        return count_purchases(self.backend, self.purchases, candidates.sums, categories, coming, whole, self.setup)

    def sample(self, customers: Parts, share: float, through: Period) -> ScoreSource:
        if share >= 1:
            return self
        chosen = self.backend.keep("scores/sample.customers", customers=customers, share=share, seed=self.setup.seed)
        sample = copy.copy(self)
        sample._is_sample = True
        sample.purchases = self.backend.keep(
            "scores/sources/transactions.of_customers",
            purchases=self.purchases,
            customers=chosen,
            through=through.last_day,
        )
        if self.people:
            sample.people = self.backend.keep("scores/sources/customers.among", people=self.people, customers=chosen)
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
        target = self.setup.definition
        return Outcomes(
            self.backend.keep(
                "scores/sources/transactions.outcomes", purchases=self.purchases, period=period, target=target
            )
        )

    def next_period(self) -> Period:
        whole = [period for period, feed in self.feeds.items() if feed.is_whole]
        return max(whole or self.feeds).next

    def doubt_about(self, period: Period) -> str | None:
        last, excluded = period.previous, excluded_periods(self.score_set)
        if last in excluded:
            return None
        if last not in self.feeds:
            return f"There are no purchases in {last}. The data runs through {self.feeds[max(self.feeds)].last_day}."
        if not self.feeds[last].is_whole:
            return f"{last.title} looks partial: its purchases stop on {self.feeds[last].last_day}."
        return odd_volume(self.volumes(), last, excluded)

    def volumes(self) -> dict[Period, int]:
        """The first period is no yardstick: the feed may start in the middle of it."""
        return dict(list(super().volumes().items())[1:])

    def periods_to_learn_from(self) -> list[Period]:
        """The first period has no past to compute features from."""
        first = min(self.feeds)
        return [period for period in super().periods_to_learn_from() if period != first]

    def advise(self, candidates: Candidates) -> None:
        if self.setup.definition.audience(self.setup):  # Its candidates are recent buyers.
            return
        counts = self.backend.fetch(
            "scores/sources/features.dormant", customers=candidates.customers, setup=self.setup, days=DORMANT_DAYS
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
            "scores/sources/transactions.skipped", rows=self.table.sql, setup=self.setup
        ).to_pylist()
        total = skipped.pop("total")
        for reason, count in skipped.items():
            if count:
                log.info("%s of %s rows %s, and are not counted as purchases.", f"{count:,}", f"{total:,}", reason)
        if self.people:
            counts = self.backend.fetch(
                "scores/sources/customers.matched", buyers=candidates.customers, people=self.people
            )
            buyers, matched = (sum(column.to_pylist()) for column in counts.columns)
            if not matched:
                raise InputError(f"No id in {self.setup.customers} is in the transactions. Check for leading zeros.")
            log.info("%s of the %s customers are in %s.", f"{matched:,}", f"{buyers:,}", self.setup.customers)
