"""`liftdb scores ...` and `liftdb check`."""

from typing import Any

from liftdb.api import Warehouse
from liftdb.cli.app import app, command, group
from liftdb.cli.output import exit_on_alerts, show
from liftdb.scores import Scores

scores = group("scores", "Rank customers by how likely they are to buy, and check the promise each period.")
SHOWN_SEGMENTS = 25
SHOWN_COLUMNS = [
    "Market",
    "CategoryCode",
    "Customers",
    "Conversions",
    "ExpectedConversions",
    "Auc",
    "CountingAuc",
    "Verdict",
    "Retrain",
    "CurveBasis",
]


@command(scores, Scores.setup)
def setup(db: Warehouse, **given: Any) -> None:
    """Say what to score.

    liftdb scores setup shop.duckdb --transactions sales.csv --customer Id --date Day --category Code
    """
    found = db.scores.setup(**given)
    show(found, "The columns found") if given["in_place"] else show(found.tail(12), "The latest periods in the data")


@command(scores, Scores.refresh)
def refresh(db: Warehouse, **given: Any) -> None:
    """Check the last period and publish this period's scores, in every set.

    Exits with 5 if a guard stopped some sets, while the others were refreshed.

    liftdb scores refresh shop.duckdb --month 2025-06
    """
    summary = db.scores.refresh(**given)
    show(summary)
    if summary["Checks"].isna().any():
        print("The blank figures are the checks, which the next period's refresh fills in.")
    exit_on_alerts(summary.attrs.get("alerts", {}))


@command(scores, Scores.backtest)
def backtest(db: Warehouse, **given: Any) -> None:
    """Refresh past periods in turn, and check them.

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
    """Keep a bad period out of curves and training."""
    show(db.scores.exclude(**given))


@command(scores, Scores.withdraw, "month")
def withdraw(db: Warehouse, **given: Any) -> None:
    """Remove a published period."""
    show(db.scores.withdraw(**given), "The periods still published")


@command(scores, Scores.drop)
def drop(db: Warehouse, **given: Any) -> None:
    """Remove old periods, or a whole set, and give the space back."""
    show(db.scores.drop(**given), "The periods still published" if given["before"] else "The sets that remain")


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
    for (name, period), segments in health.groupby(["ScoreSet", "Period"], sort=False):
        verdicts = ", ".join(f"{count} {verdict}" for verdict, count in segments["Verdict"].value_counts().items())
        title = f"Segments of the set {name} in the period from {period:%Y-%m-%d}: {verdicts}"
        show(segments[SHOWN_COLUMNS].head(SHOWN_SEGMENTS).round(3), title)
        if len(segments) > SHOWN_SEGMENTS:
            print(f"... and {len(segments) - SHOWN_SEGMENTS:,} more in ScoreHealth.")
    exit_on_alerts(health.attrs["alerts"])
