"""`liftdb scores ...` and `liftdb check`."""

from typing import Any

from liftdb.api import Warehouse
from liftdb.cli.app import app, command, group
from liftdb.cli.output import exit_on_alerts, show
from liftdb.scores import Scores

scores = group("scores", "Rank customers by how likely they are to buy, and check the promise each month.")
SHOWN_SEGMENTS = 25


@command(scores, Scores.setup)
def setup(db: Warehouse, **given: Any) -> None:
    """Say what to score.

    liftdb scores setup shop.duckdb --transactions sales.csv --customer Id --date Day --category Code
    """
    found = db.scores.setup(**given)
    show(found, "The columns found") if given["in_place"] else show(found.tail(12), "The latest months in the data")


@command(scores, Scores.refresh)
def refresh(db: Warehouse, **given: Any) -> None:
    """Check last month and publish this month's scores.

    liftdb scores refresh shop.duckdb --month 2025-06
    """
    show(db.scores.refresh(**given))


@command(scores, Scores.backtest)
def backtest(db: Warehouse, **given: Any) -> None:
    """Refresh past months in turn, and check them.

    liftdb scores backtest shop.duckdb --start 2025-01 --end 2025-06
    """
    show(db.scores.backtest(**given))


@command(scores, Scores.standardize)
def standardize(db: Warehouse, **given: Any) -> None:
    """Turn your own models' raw scores into lift scores.

    SOURCE has Month, CustomerId, CategoryCode, RawScore, Outcome (empty in the newest month) and maybe Market.
    """
    show(db.scores.standardize(**given))


@command(scores, Scores.rollback)
def rollback(db: Warehouse, **given: Any) -> None:
    """Go back to the previous model, and score again."""
    show(db.scores.rollback(**given))


@command(scores, Scores.exclude, "month")
def exclude(db: Warehouse, **given: Any) -> None:
    """Keep a bad month out of curves and training."""
    show(db.scores.exclude(**given))


@command(scores, Scores.withdraw, "month")
def withdraw(db: Warehouse, **given: Any) -> None:
    """Remove a published month."""
    show(db.scores.withdraw(**given), "The months still published")


@command(scores, Scores.drop)
def drop(db: Warehouse, **given: Any) -> None:
    """Remove old months and give the space back."""
    show(db.scores.drop(**given), "The months still published")


@command(scores, Scores.fit, "name")
def fit(db: Warehouse, **given: Any) -> None:
    """Train on one labelled table.

    liftdb scores fit bank.duckdb deposit --from calls.csv --outcome y --exclude duration
    """
    checks = db.scores.fit(**given)
    show(checks, "Predicted against actual lift, on rows kept out of all fitting")


@command(scores, Scores.score, "name")
def score(db: Warehouse, **given: Any) -> None:
    """Score a table into TableScores.

    liftdb scores score bank.duckdb deposit --from prospects.csv --id Client
    """
    show(db.scores.score(**given), "TableScores holds the rows. Customers at each LiftScore or more")


@command(app, Warehouse.check)
def check(db: Warehouse, **given: Any) -> None:
    """Print the health of the lift scores.

    Exits with 3 if a promise was broken, and otherwise with 4 if the scores are stale.
    """
    health = db.check(**given)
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
