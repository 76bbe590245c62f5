"""`liftdb scores ...` and `liftdb check`."""

from typing import Annotated

from typer import Argument, Option

from liftdb import Warehouse
from liftdb.cli.app import app, command, group
from liftdb.cli.output import exit_on_alerts, show

scores = group("scores", "Rank customers by how likely they are to buy, and check the promise each month.")

Month = Annotated[str, Argument(metavar="YYYY-MM")]
Name = Annotated[str, Argument(metavar="NAME", help="The model's name.")]
From = Annotated[str, Option("--from", metavar="SOURCE", help="A table, a view or a file.")]
Id = Annotated[str | None, Option(metavar="COL", help="The customer id. Without it, the row number.")]
Customers = Annotated[str | None, Option(metavar="SOURCE", help="One row per customer, shown in CustomerScores.")]
Calibration = Annotated[str, Option(metavar="sigmoid|isotonic", help="How RawScore becomes Probability.")]
MinCustomers = Annotated[int, Option(help="The customers in the smallest group that a curve trusts.")]
MinConversions = Annotated[int, Option(help="The conversions in that group.")]
Force = Annotated[bool, Option("--force", help="Score even if the data looks partial or odd.")]
Seed = Annotated[int, Option(help="Seeds every sample and split.")]
Spark = Annotated[str | None, Option(metavar="MASTER", help="Run the heavy steps on this Spark master.")]
Store = Annotated[str | None, Option(metavar="PATH", help="The shared folder where Spark leaves the scores.")]
AS_BEFORE = Option(help="As for `scores setup`. It is remembered.")
SHOWN_SEGMENTS = 25


@command(scores)
def setup(
    db: Warehouse,
    transactions: Annotated[str | None, Option(metavar="SOURCE", help="One row per purchase.")] = None,
    features: Annotated[str | None, Option(metavar="SOURCE", help="Or your own features, by month.")] = None,
    customer: Annotated[str, Option(metavar="COL", help="The customer id.")] = "CustomerId",
    date: Annotated[str | None, Option(metavar="COL", help="The purchase date, or the features' Month.")] = None,
    category: Annotated[str | None, Option(metavar="COL", help="Without it, there is one category.")] = None,
    amount: Annotated[str | None, Option(metavar="COL", help="The amount. Zero or less is no purchase.")] = None,
    outcome: Annotated[str, Option(metavar="COL", help="The features' 0/1 outcome.")] = "Outcome",
    customers: Customers = None,
    market: Annotated[str | None, Option(metavar="COL", help="Rank within each value of this column.")] = None,
    feature: Annotated[list[str] | None, Option(metavar="COL", help="A customer column to learn from.")] = None,
    only: Annotated[list[str] | None, Option(metavar="CATEGORY", help="Score only these categories.")] = None,
    audience: Annotated[str, Option(metavar="all|new|lapsed", help="Whom to score in each category.")] = "all",
    lapsed_days: Annotated[int, Option(help="A buyer has lapsed after this many days.")] = 90,
    ranker: Annotated[str, Option(metavar="pooled|per-category", help="One model, or one a category.")] = "pooled",
    calibration: Calibration = "sigmoid",
    min_customers: MinCustomers = 100,
    min_conversions: MinConversions = 25,
    seed: Seed = 0,
    in_place: Annotated[bool, Option("--in-place", help="Leave Parquet sources where they lie, for Spark.")] = False,
) -> None:
    """Say what to score.

    liftdb scores setup shop.duckdb --transactions sales.csv --customer Id --date Day --category Code
    """
    options: dict = locals() | {"feature": feature or (), "only": only or ()}
    del options["db"]
    found = db.scores.setup(**options)
    show(found, "The columns found") if in_place else show(found.tail(12), "The latest months in the data")


@command(scores)
def refresh(
    db: Warehouse,
    month: Annotated[str | None, Option(metavar="YYYY-MM", help="By default, the one after the data.")] = None,
    force: Force = False,
    retrain: Annotated[bool, Option("--retrain", help="Train a new model, and adopt it if it is no worse.")] = False,
    spark: Spark = None,
    store: Store = None,
) -> None:
    """Check last month and publish this month's scores.

    liftdb scores refresh shop.duckdb --month 2025-06
    """
    show(db.scores.refresh(month, force=force, retrain=retrain, spark=spark, store=store))


@command(scores)
def backtest(
    db: Warehouse,
    start: Annotated[str, Option(metavar="YYYY-MM", help="The first month to score.")],
    end: Annotated[str, Option(metavar="YYYY-MM", help="The last.")],
    force: Force = False,
    spark: Spark = None,
    store: Store = None,
) -> None:
    """Refresh past months in turn, and check them.

    liftdb scores backtest shop.duckdb --start 2025-01 --end 2025-06
    """
    show(db.scores.backtest(start, end, force=force, spark=spark, store=store))


@command(scores)
def standardize(
    db: Warehouse,
    source: From,
    customers: Customers = None,
    calibration: Annotated[str | None, AS_BEFORE] = None,
    min_customers: Annotated[int | None, AS_BEFORE] = None,
    min_conversions: Annotated[int | None, AS_BEFORE] = None,
    force: Force = False,
) -> None:
    """Turn your own models' raw scores into lift scores.

    SOURCE has Month, CustomerId, CategoryCode, RawScore, Outcome (empty in the newest month) and maybe Market.
    """
    spline = {"min_customers": min_customers, "min_conversions": min_conversions}
    show(db.scores.standardize(source, customers=customers, calibration=calibration, force=force, **spline))


@command(scores)
def rollback(db: Warehouse, spark: Spark = None, store: Store = None) -> None:
    """Go back to the previous model, and score again."""
    show(db.scores.rollback(spark=spark, store=store))


@command(scores)
def exclude(
    db: Warehouse, month: Month, undo: Annotated[bool, Option("--undo", help="Let it in again.")] = False
) -> None:
    """Keep a bad month out of curves and training."""
    show(db.scores.exclude(month, undo=undo))


@command(scores)
def withdraw(db: Warehouse, month: Month) -> None:
    """Remove a published month."""
    show(db.scores.withdraw(month), "The months still published")


@command(scores)
def drop(db: Warehouse, before: Annotated[str, Option(metavar="YYYY-MM", help="The first month to keep.")]) -> None:
    """Remove old months and give the space back."""
    show(db.scores.drop(before), "The months still published")


@command(scores)
def fit(
    db: Warehouse,
    name: Name,
    source: From,
    outcome: Annotated[str, Option(metavar="COL", help="0/1, true/false or yes/no.")],
    id: Id = None,
    exclude: Annotated[list[str] | None, Option(metavar="COL", help="Not a feature.")] = None,
    calibration: Calibration = "sigmoid",
    seed: Seed = 0,
) -> None:
    """Train on one labelled table.

    liftdb scores fit bank.duckdb deposit --from calls.csv --outcome y --exclude duration
    """
    checks = db.scores.fit(
        name, source, outcome=outcome, id=id, exclude=exclude or (), calibration=calibration, seed=seed
    )
    show(checks, "Predicted against actual lift, on rows kept out of all fitting")


@command(scores)
def score(db: Warehouse, name: Name, source: From, id: Id = None) -> None:
    """Score a table into TableScores.

    liftdb scores score bank.duckdb deposit --from prospects.csv --id Client
    """
    show(db.scores.score(name, source, id=id), "TableScores holds the rows. Customers at each LiftScore or more")


@command(app)
def check(
    db: Warehouse,
    as_of: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="Judge staleness on this day.")] = None,
) -> None:
    """Print the health of the lift scores.

    Exits with 3 if a promise was broken, and otherwise with 4 if the scores are stale.
    """
    health = db.check(as_of=as_of)
    shown = [
        "Market",
        "CategoryCode",
        "Customers",
        "Conversions",
        "Auc",
        "CountingAuc",
        "Verdict",
        "Retrain",
        "CurveBasis",
    ]
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in health["Verdict"].value_counts().items())
    show(health[shown].head(SHOWN_SEGMENTS).round(3), f"Segments in {health['Month'].iloc[0]:%Y-%m}: {verdicts}")
    if len(health) > SHOWN_SEGMENTS:
        print(f"... and {len(health) - SHOWN_SEGMENTS:,} more in ScoreHealth.")
    exit_on_alerts(health.attrs["alerts"])
