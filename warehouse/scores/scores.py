"""Lift scores: `db.scores`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from liftdb.store.workflow import Data, workflow

if TYPE_CHECKING:
    import pandas as pd

    from liftdb.store.store import Store


class Scores:
    """The methods of `db.scores`. Each is the command of the same name, and `source` is its `--from`."""

    def __init__(self, store: "Store") -> None:
        self.store = store

    @workflow("scores setup", call="setup_scores")
    def setup(
        self,
        transactions: Data | None = None,
        *,
        features: Data | None = None,
        customer: str = "CustomerId",
        date: str | None = None,
        category: str | None = None,
        amount: str | None = None,
        outcome: str = "Outcome",
        customers: Data | None = None,
        market: str | None = None,
        feature: Sequence[str] = (),
        only: Sequence[str] = (),
        audience: str = "all",
        lapsed_days: int = 90,
        ranker: str = "pooled",
        calibration: str = "sigmoid",
        min_customers: int = 100,
        min_conversions: int = 25,
        seed: int = 0,
        in_place: bool = False,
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
        """
        return _run("setup", **locals())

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
        return _run("refresh", **locals())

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
        return _run("backtest", **locals())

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
        return _run("standardize", **locals())

    @workflow("scores rollback", call="rollback_scores")
    def rollback(self, *, spark: str | None = None, store: str | None = None) -> "pd.DataFrame":
        """Retire the model in use, and score the current month again with the one adopted before it.

        Args:
            spark (MASTER): Run the heavy steps on this Spark master.
            store (PATH): The shared folder where Spark leaves the scores.
        """
        return _run("rollback", **locals())

    @workflow("scores exclude", call="exclude_month", subject="{month}")
    def exclude(self, month: str, *, undo: bool = False) -> "pd.DataFrame":
        """Keep a bad month's outcomes out of curves and training, from the next refresh on. Return all such months.

        Args:
            month (YYYY-MM): The month to keep out.
            undo: Let it in again.
        """
        return _run("exclude", **locals())

    @workflow("scores withdraw", call="withdraw_month", subject="{month}")
    def withdraw(self, month: str) -> "pd.DataFrame":
        """Remove a published month's scores and checks. If it was current, the month before it is current again.

        Args:
            month (YYYY-MM): The month to remove.
        """
        return _run("withdraw", **locals())

    @workflow("scores drop", call="drop_months", subject="before {before}", compact=True)
    def drop(self, before: str) -> "pd.DataFrame":
        """Remove old months with their checks, and give the space back.

        Args:
            before (YYYY-MM): The first month to keep.
        """
        return _run("drop", **locals())

    @workflow("scores fit", call="fit_scores", subject="{name}")
    def fit(
        self,
        name: str,
        source: Data,
        *,
        outcome: str,
        id: str | None = None,
        exclude: Sequence[str] = (),
        calibration: str = "sigmoid",
        seed: int = 0,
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
        return _run("fit", **locals())

    @workflow("scores score", call="score_table", subject="{name}")
    def score(self, name: str, source: Data, *, id: str | None = None) -> "pd.DataFrame":
        """Score a table into TableScores with a model from `fit`. Return how many reach each whole LiftScore.

        Args:
            name (NAME): The model's name.
            source (SOURCE): A table, a view or a file.
            id (COL): The customer id. Without it, the row number.
        """
        return _run("score", **locals())


def _run(method: str, /, self: Scores, **given: object) -> "pd.DataFrame":
    from liftdb.scores.steps import Steps

    return getattr(Steps(self.store), method)(**given)
