"""Lift scores: `db.scores`."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from liftdb.sql import InputError
from liftdb.terms.setup import Setup
from liftdb.workflow import Data, several, workflow

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    import pandas as pd

    from liftdb.scores.backends.backend import Backend
    from liftdb.store.score_sets import ScoreSet
    from liftdb.store.store import Store


class Scores:
    """The methods of `db.scores`. Each is the command of the same name, and `source` is its `--from`."""

    def __init__(self, store: "Store") -> None:
        self.store = store

    @workflow("scores setup", call="setup_scores", subject="{set}")
    def setup(
        self,
        transactions: Data | None = None,
        *,
        features: Data | None = None,
        customer: str = Setup.customer,
        date: str | None = None,
        category: str | None = None,
        amount: str | None = None,
        outcome: str = Setup.outcome,
        customers: Data | None = None,
        market: str | None = None,
        feature: Sequence[str] = (),
        only: Data | Sequence[Data | float] = (),
        audience: str = Setup.audience,
        lapsed_days: int = Setup.lapsed_days,
        ranker: str = Setup.ranker,
        calibration: str = Setup.calibration,
        min_customers: int = Setup.min_customers,
        min_conversions: int = Setup.min_conversions,
        seed: int = Setup.seed,
        in_place: bool = False,
        real_id: Sequence[str] = (),
        set: str | None = None,
        every: str = Setup.every,
        target: str = Setup.target,
        active_days: int | None = None,
        where: str | None = None,
        week_start: str = Setup.week_start,
    ) -> "pd.DataFrame":
        """Say what to score. Return the data's periods or, with `in_place`, its columns.

        Args:
            transactions (SOURCE): One row per purchase.
            features (SOURCE): Or your own features, by period.
            customer (COL): The customer id.
            date (COL|SQL): The purchase date, or the features' period: a column, or an expression.
            category (COL): Without it, there is one category.
            amount (COL|SQL): The amount: a column, or an expression. Zero or less is no purchase.
            outcome (COL): The features' 0/1 outcome.
            customers (SOURCE): One row per customer, shown in CustomerScores.
            market (COL): Rank within each value of this column.
            feature (COL): A customer column to learn from, as each refresh records it. Repeatable.
            only (CATEGORY|SOURCE): Score only this category, or those in a table or file. Repeatable.
            audience (all|new|lapsed): Whom to score in each category.
            lapsed_days (N): A category's recent buyers are those who bought it in so many days. The rest have lapsed.
            ranker (pooled|per-category): One model, or one a category.
            calibration (sigmoid|isotonic): How RawScore becomes Probability.
            min_customers (N): The customers in the smallest group that a curve trusts.
            min_conversions (N): The conversions in that group.
            seed (N): Seeds every sample and split.
            in_place: Leave Parquet sources where they lie, for Spark. They are read at each refresh, and not now.
            real_id (ID): A customer who buys so much that they were taken for an id that many share. Repeatable.
            set (NAME): Add or change this score set, whose views are in a schema of its name.
            every (week|month|quarter): The period that scores are for.
            target (purchase|spend|lapse): What to predict. A lapse is a recent buyer who skips the period.
            active_days (N): Score only customers who bought anything in so many days before the period.
            where (SQL): Read only the rows that meet this condition, such as the paid orders.
            week_start (DAY): The weekday on which a week starts, such as sunday.
        """
        from liftdb.scores.configure import set_up

        if (transactions is None) == (features is None):
            raise InputError("Give either --transactions or --features.")
        if transactions is not None and not date:
            raise InputError("Name the transactions' date column with --date.")
        asked = Setup(
            "features" if transactions is None else "transactions",
            customer=customer,
            date=date or Setup.date,
            every=every,
            target=target,
            category=category,
            amount=amount,
            outcome=outcome,
            market=market,
            audience=audience,
            lapsed_days=lapsed_days,
            ranker=ranker,
            calibration=calibration,
            min_customers=min_customers,
            min_conversions=min_conversions,
            seed=seed,
            real_ids=[str(id) for id in several(real_id)],
            active_days=active_days,
            where=where,
            week_start=week_start.lower(),
        )
        data = features if transactions is None else transactions
        score_set = self._set(set, may_add=True)
        return set_up(score_set, asked, data, customers, several(feature), several(only), in_place=in_place)

    @workflow("scores refresh", call="refresh_scores", subject="{set} {month}{period}")
    def refresh(
        self,
        month: str | None = None,
        *,
        force: bool = False,
        retrain: bool = False,
        spark: str | None = None,
        store: str | os.PathLike[str] | None = None,
        set: str | None = None,
        period: str | None = None,
    ) -> "pd.DataFrame":
        """Check the last period's promises and publish this period's scores. Return a summary of both.

        If a guard stops some sets but not all, the result's `attrs["alerts"]` has a message under "stopped".

        Args:
            month (YYYY-MM): The same as `period`, for a month.
            force: Score even if the data looks partial or odd.
            retrain: Train a new model, and adopt it if it is no worse.
            spark (MASTER): Run the heavy steps on this Spark master.
            store (PATH): The shared folder where Spark leaves the scores.
            set (NAME): Refresh this score set alone. By default, every set.
            period (DATE): Score the period that holds this day. By default, the one after the data.
        """
        from liftdb.scores.every_set import refresh_every, sets_to_refresh
        from liftdb.scores.workflows import refresh_set

        if month and period:
            raise InputError("Give --period or --month, not both.")
        day = (period, "--period") if period else (month, "--month") if month else None
        sets = sets_to_refresh(self.store.session) if set is None else [self._set(set)]
        self._measure_first(sets, force)
        with self._backend(spark, store) as backend:
            return refresh_every(sets, lambda each: refresh_set(each, backend, day, force=force, retrain=retrain))

    @workflow("scores backtest", call="backtest_scores", subject="{set} {start} to {end}")
    def backtest(
        self,
        start: str,
        end: str,
        *,
        force: bool = False,
        spark: str | None = None,
        store: str | os.PathLike[str] | None = None,
        set: str | None = None,
    ) -> "pd.DataFrame":
        """Refresh each period in turn as if it were new, and check the last too if its data is whole.

        Args:
            start (DATE): The first period to score: a day in it, or a month.
            end (DATE): The last.
            force: Score even if the data looks partial or odd.
            spark (MASTER): Run the heavy steps on this Spark master.
            store (PATH): The shared folder where Spark leaves the scores.
            set (NAME): The score set. By default, the one in `main`.
        """
        from liftdb.scores import workflows

        self._measure_first([self._set(set)], force)
        with self._backend(spark, store) as backend:
            return workflows.backtest(self._set(set), backend, start, end, force=force)

    @workflow("scores standardize", call="standardize_scores", subject="{set}")
    def standardize(
        self,
        source: Data,
        *,
        customers: Data | None = None,
        calibration: str | None = None,
        min_customers: int | None = None,
        min_conversions: int | None = None,
        force: bool = False,
        set: str | None = None,
        every: str | None = None,
        week_start: str | None = None,
    ) -> "pd.DataFrame":
        """Publish your own models' scores as lift scores. An option that is not given stays as it was last time.

        Args:
            source (SOURCE): Month (or Period), CustomerId, CategoryCode, RawScore, Outcome and maybe Market.
            customers (SOURCE): One row per customer, shown in CustomerScores.
            calibration (sigmoid|isotonic): As for `scores setup`. It is remembered.
            min_customers (N): As for `scores setup`. It is remembered.
            min_conversions (N): As for `scores setup`. It is remembered.
            force: Score even if the data looks partial or odd.
            set (NAME): The score set. By default, the one in `main`.
            every (week|month|quarter): As for `scores setup`. It is remembered.
            week_start (DAY): As for `scores setup`. It is remembered.
        """
        from liftdb.scores import workflows

        options = {
            "calibration": calibration,
            "min_customers": min_customers,
            "min_conversions": min_conversions,
            "every": every,
            "week_start": week_start and week_start.lower(),
        }
        return workflows.standardize(self._set(set, may_add=True), source, customers, options, force=force)

    @workflow("scores rollback", call="rollback_scores", subject="{set}")
    def rollback(
        self, *, spark: str | None = None, store: str | os.PathLike[str] | None = None, set: str | None = None
    ) -> "pd.DataFrame":
        """Retire the model in use, and score the current period again with the one adopted before it.

        Args:
            spark (MASTER): Run the heavy steps on this Spark master.
            store (PATH): The shared folder where Spark leaves the scores.
            set (NAME): The score set. By default, the one in `main`.
        """
        from liftdb.scores import workflows

        with self._backend(spark, store) as backend:
            return workflows.roll_back(self._set(set), backend)

    @workflow("scores exclude", call="exclude_month", subject="{set} {month}")
    def exclude(self, month: str, *, undo: bool = False, set: str | None = None) -> "pd.DataFrame":
        """Keep a bad period's outcomes out of curves and training, from the next refresh on. Return all such periods.

        Args:
            month (DATE): A day in the period to keep out, or a whole month.
            undo: Let it in again.
            set (NAME): The score set. By default, the one in `main`.
        """
        from liftdb.scores import workflows

        return workflows.exclude(self._set(set), month, undo=undo)

    @workflow("scores withdraw", call="withdraw_month", subject="{set} {month}")
    def withdraw(self, month: str, *, set: str | None = None) -> "pd.DataFrame":
        """Remove a published period's scores and checks. If it was current, the one before it is current again.

        Args:
            month (DATE): A day in the period to remove, or a whole month.
            set (NAME): The score set. By default, the one in `main`.
        """
        from liftdb.scores import workflows

        return workflows.withdraw_period(self._set(set), month)

    @workflow("scores drop", call="drop_months", subject="{set} before {before}", compact=True)
    def drop(self, before: str | None = None, *, set: str | None = None) -> "pd.DataFrame":
        """Remove old periods with their checks, or a whole set, and give the space back. Return what remains.

        Args:
            before (DATE): The first period to keep.
            set (NAME): The score set. Without `before`, all of it is dropped.
        """
        from liftdb.scores import workflows

        if before is not None:
            return workflows.drop_before(self._set(set), before)
        if set is None:
            raise InputError("Give --before, the first period to keep, or --set alone to drop that whole set.")
        return workflows.drop_whole(self._set(set))

    @workflow("scores fit", call="fit_scores", subject="{name}")
    def fit(
        self,
        name: str,
        source: Data,
        *,
        outcome: str,
        id: str | None = None,
        exclude: Sequence[str] = (),
        calibration: str = Setup.calibration,
        seed: int = Setup.seed,
        set: str | None = None,
    ) -> "pd.DataFrame":
        """Train on one labelled table. Return predicted against actual lift on rows kept out of all fitting.

        Args:
            name (NAME): The model's name.
            source (SOURCE): A table, a view or a file.
            outcome (COL): 0/1, true/false or yes/no.
            id (COL): The customer id. Without it, the row number.
            exclude (COL): Not a feature. Repeatable.
            calibration (sigmoid|isotonic): How RawScore becomes Probability.
            seed (N): Seeds every sample and split.
            set (NAME): The score set. By default, the one in `main`.
        """
        from liftdb.inputs.sources import open_source
        from liftdb.scores import labelled

        setup = Setup("features", outcome=outcome, calibration=calibration, seed=seed)
        return labelled.fit(self._set(set), name, open_source(self.store.session, source), setup, id, several(exclude))

    @workflow("scores score", call="score_table", subject="{name}")
    def score(self, name: str, source: Data, *, id: str | None = None, set: str | None = None) -> "pd.DataFrame":
        """Score a table into TableScores with a model from `fit`. Return how many reach each whole LiftScore.

        Args:
            name (NAME): The model's name.
            source (SOURCE): A table, a view or a file.
            id (COL): The customer id. Without it, the row number.
            set (NAME): The score set. By default, the one in `main`.
        """
        from liftdb.inputs.sources import open_source
        from liftdb.scores import labelled

        return labelled.score_table(self._set(set), name, open_source(self.store.session, source), id)

    def _set(self, name: str | None, *, may_add: bool = False) -> "ScoreSet":
        from liftdb.scores.sets import find_or_add_set, find_set

        session = self.store.session
        return find_or_add_set(session, name, self.store.path) if may_add else find_set(session, name)

    def _measure_first(self, sets: Sequence["ScoreSet"], force: bool) -> None:
        """What the lists added must be known before the outcomes of their periods are recorded."""
        from liftdb.scores.refresh import has_lists_measured_first

        for score_set in filter(has_lists_measured_first, sets):
            self.store.session.changes.refreshed[score_set.name] = force
        self.store.settle()

    def _backend(self, spark: str | None, store: str | os.PathLike[str] | None) -> "AbstractContextManager[Backend]":
        from liftdb.scores.run import open_backend

        return open_backend(self.store.session, spark, os.fspath(store) if store else None, self.store.path)
