"""Lift scores: `db.scores`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from liftdb.scores.setup import Setup
from liftdb.sql import InputError
from liftdb.store.workflow import Data, several, workflow

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    import pandas as pd

    from liftdb.scores.backends.backend import Backend
    from liftdb.scores.listener import Campaigns
    from liftdb.store.score_sets import ScoreSet
    from liftdb.store.store import Store


class Scores:
    """The methods of `db.scores`. Each is the command of the same name, and `source` is its `--from`."""

    def __init__(self, store: "Store", campaigns: "Campaigns") -> None:
        self.store, self.campaigns = store, campaigns

    @workflow("scores setup", call="setup_scores")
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
        only: Sequence[str] = (),
        audience: str = Setup.audience,
        lapsed_days: int = Setup.lapsed_days,
        ranker: str = Setup.ranker,
        calibration: str = Setup.calibration,
        min_customers: int = Setup.min_customers,
        min_conversions: int = Setup.min_conversions,
        seed: int = Setup.seed,
        in_place: bool = False,
        real_id: Sequence[str] = (),
    ) -> "pd.DataFrame":
        """Say what to score. Return the data's months or, with `in_place`, its columns.

        Args:
            transactions (SOURCE): One row per purchase.
            features (SOURCE): Or your own features, by month.
            customer (COL): The customer id.
            date (COL): The purchase date, or the features' Month.
            category (COL): Without it, there is one category.
            amount (COL): The amount. Zero or less is no purchase.
            outcome (COL): The features' 0/1 outcome.
            customers (SOURCE): One row per customer, shown in CustomerScores.
            market (COL): Rank within each value of this column.
            feature (COL): A customer column to learn from. Repeatable.
            only (CATEGORY): Score only these categories. Repeatable.
            audience (all|new|lapsed): Whom to score in each category.
            lapsed_days (N): A buyer has lapsed after this many days.
            ranker (pooled|per-category): One model, or one a category.
            calibration (sigmoid|isotonic): How RawScore becomes Probability.
            min_customers (N): The customers in the smallest group that a curve trusts.
            min_conversions (N): The conversions in that group.
            seed (N): Seeds every sample and split.
            in_place: Leave Parquet sources where they lie, for Spark. They are read at each refresh, and not now.
            real_id (ID): A customer who buys so much that they were taken for a placeholder. Repeatable.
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
            category=category,
            amount=amount,
            outcome=outcome,
            market=market,
            only=sorted({str(category) for category in several(only)}),
            audience=audience,
            lapsed_days=lapsed_days,
            ranker=ranker,
            calibration=calibration,
            min_customers=min_customers,
            min_conversions=min_conversions,
            seed=seed,
            real_ids=[str(id) for id in several(real_id)],
        )
        data = features if transactions is None else transactions
        return set_up(self._set(), asked, data, customers, several(feature), in_place=in_place)

    @workflow("scores refresh", call="refresh_scores", subject="{month}")
    def refresh(
        self,
        month: str | None = None,
        *,
        force: bool = False,
        retrain: bool = False,
        spark: str | None = None,
        store: str | None = None,
    ) -> "pd.DataFrame":
        """Check last month's promises and publish this month's scores. Return a summary of both months.

        Args:
            month (YYYY-MM): The month to score, from the data before it. By default, the one after the data.
            force: Score even if the data looks partial or odd.
            retrain: Train a new model, and adopt it if it is no worse.
            spark (MASTER): Run the heavy steps on this Spark master.
            store (PATH): The shared folder where Spark leaves the scores.
        """
        from liftdb.scores import workflows

        with self._backend(spark, store) as backend:
            return workflows.refresh_set(self._set(), backend, self.campaigns, month, force=force, retrain=retrain)

    @workflow("scores backtest", call="backtest_scores", subject="{start} to {end}")
    def backtest(
        self, start: str, end: str, *, force: bool = False, spark: str | None = None, store: str | None = None
    ) -> "pd.DataFrame":
        """Refresh each month in turn as if it were new, and check the last too if its data is whole.

        Args:
            start (YYYY-MM): The first month to score.
            end (YYYY-MM): The last.
            force: Score even if the data looks partial or odd.
            spark (MASTER): Run the heavy steps on this Spark master.
            store (PATH): The shared folder where Spark leaves the scores.
        """
        from liftdb.scores import workflows

        with self._backend(spark, store) as backend:
            return workflows.backtest(self._set(), backend, self.campaigns, start, end, force=force)

    @workflow("scores standardize", call="standardize_scores")
    def standardize(
        self,
        source: Data,
        *,
        customers: Data | None = None,
        calibration: str | None = None,
        min_customers: int | None = None,
        min_conversions: int | None = None,
        force: bool = False,
    ) -> "pd.DataFrame":
        """Publish your own models' scores as lift scores. An option that is not given stays as it was last time.

        Args:
            source (SOURCE): Month, CustomerId, CategoryCode, RawScore, Outcome and maybe Market.
            customers (SOURCE): One row per customer, shown in CustomerScores.
            calibration (sigmoid|isotonic): As for `scores setup`. It is remembered.
            min_customers (N): As for `scores setup`. It is remembered.
            min_conversions (N): As for `scores setup`. It is remembered.
            force: Score even if the data looks partial or odd.
        """
        from liftdb.scores import workflows

        options = {"calibration": calibration, "min_customers": min_customers, "min_conversions": min_conversions}
        return workflows.standardize(self._set(), self.campaigns, source, customers, options, force=force)

    @workflow("scores rollback", call="rollback_scores")
    def rollback(self, *, spark: str | None = None, store: str | None = None) -> "pd.DataFrame":
        """Retire the model in use, and score the current month again with the one adopted before it.

        Args:
            spark (MASTER): Run the heavy steps on this Spark master.
            store (PATH): The shared folder where Spark leaves the scores.
        """
        from liftdb.scores import workflows

        with self._backend(spark, store) as backend:
            return workflows.roll_back(self._set(), backend, self.campaigns)

    @workflow("scores exclude", call="exclude_month", subject="{month}")
    def exclude(self, month: str, *, undo: bool = False) -> "pd.DataFrame":
        """Keep a bad month's outcomes out of curves and training, from the next refresh on. Return all such months.

        Args:
            month (YYYY-MM): The month to keep out.
            undo: Let it in again.
        """
        from liftdb.scores import workflows

        return workflows.exclude(self._set(), month, undo=undo)

    @workflow("scores withdraw", call="withdraw_month", subject="{month}")
    def withdraw(self, month: str) -> "pd.DataFrame":
        """Remove a published month's scores and checks. If it was current, the month before it is current again.

        Args:
            month (YYYY-MM): The month to remove.
        """
        from liftdb.scores import workflows

        return workflows.withdraw_period(self._set(), month)

    @workflow("scores drop", call="drop_months", subject="before {before}", compact=True)
    def drop(self, before: str) -> "pd.DataFrame":
        """Remove old months with their checks, and give the space back.

        Args:
            before (YYYY-MM): The first month to keep.
        """
        from liftdb.scores import workflows

        return workflows.drop_before(self._set(), before)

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
        """
        from liftdb.scores import labelled
        from liftdb.store.sources import open_source

        setup = Setup("features", outcome=outcome, calibration=calibration, seed=seed)
        return labelled.fit(self._set(), name, open_source(self.store.session, source), setup, id, several(exclude))

    @workflow("scores score", call="score_table", subject="{name}")
    def score(self, name: str, source: Data, *, id: str | None = None) -> "pd.DataFrame":
        """Score a table into TableScores with a model from `fit`. Return how many reach each whole LiftScore.

        Args:
            name (NAME): The model's name.
            source (SOURCE): A table, a view or a file.
            id (COL): The customer id. Without it, the row number.
        """
        from liftdb.scores import labelled
        from liftdb.store.sources import open_source

        return labelled.score_table(self._set(), name, open_source(self.store.session, source), id)

    def _set(self) -> "ScoreSet":
        from liftdb.store.score_sets import ScoreSet

        return ScoreSet(self.store.session)

    def _backend(self, spark: str | None, store: str | None) -> "AbstractContextManager[Backend]":
        from liftdb.scores.run import open_backend

        return open_backend(self.store.session, spark, store, self.store.path)
