"""`liftdb scores ...` and `liftdb check`."""

from typing import TYPE_CHECKING, Any

from liftdb.api import Warehouse
from liftdb.cli.app import app, command, group
from liftdb.cli.output import exit_on_alerts, show
from liftdb.scores import Scores

if TYPE_CHECKING:
    import pandas as pd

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
SEGMENT_FORMATS = {"ExpectedConversions": ".0f", "Auc": ".3f", "CountingAuc": ".3f"}
PERIOD_FORMATS = {"Auc": ".3f", "CountingAuc": ".3f", "PredictedLift": ".2f", "ActualLift": ".2f", "FloorMet": ".0%"}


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
    _show_periods(summary)
    exit_on_alerts(summary.attrs.get("alerts", {}))


@command(scores, Scores.backtest)
def backtest(db: Warehouse, **given: Any) -> None:
    """Refresh past periods in turn, and check them.

    liftdb scores backtest shop.duckdb --start 2025-01 --end 2025-06
    """
    _show_periods(db.scores.backtest(**given))


@command(scores, Scores.standardize)
def standardize(db: Warehouse, **given: Any) -> None:
    """Turn your own models' raw scores into lift scores.

    SOURCE has Month, CustomerId, CategoryCode, RawScore, Outcome (empty in the newest month) and maybe Market.
    """
    _show_periods(db.scores.standardize(**given))


@command(scores, Scores.rollback)
def rollback(db: Warehouse, **given: Any) -> None:
    """Go back to the previous model, and score again."""
    _show_periods(db.scores.rollback(**given))


@command(scores, Scores.exclude, "month")
def exclude(db: Warehouse, **given: Any) -> None:
    """Keep a bad period out of curves and training."""
    show(db.scores.exclude(**given), "The periods that the next refresh keeps out")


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
    best = checks.dropna(subset="ActualLift").tail(1)
    for top in best[best["MinLiftScore"] > 1].itertuples():
        print(
            f"The best {top.Customers:,} of {checks['Customers'].max():,} rows kept out of all fitting converted at "
            f"{top.ActualLift:.1f} times the average rate, where {top.PredictedLift:.1f} was predicted."
        )
    if checks["MinLiftScore"].max() == 1:
        print("No group is predicted to convert at twice the average rate.")
    show(checks.round(3), "Predicted against actual lift, on rows kept out of all fitting")


@command(scores, Scores.score, "name")
def score(db: Warehouse, **given: Any) -> None:
    """Score a table into TableScores.

    liftdb scores score bank.duckdb deposit --from prospects.csv --id Client
    """
    groups = db.scores.score(**given)
    print(f"Scored {groups['Customers'].max():,} rows into TableScores.")
    show(groups.round(3), "Customers at each LiftScore or more")


@command(app, Warehouse.check)
def check(db: Warehouse, **given: Any) -> None:
    """Print the health of the lift scores.

    Exits with 3 if a promise was broken, and otherwise with 4 if the scores are stale.
    """
    health = db.check(**given)
    for (name, period), segments in health.groupby(["ScoreSet", "Period"], sort=False):
        verdicts = ", ".join(f"{count} {verdict}" for verdict, count in segments["Verdict"].value_counts().items())
        print(f"The set {name}, in the period from {period:%Y-%m-%d}. Its segments' promises: {verdicts}.")
        shown = segments[SHOWN_COLUMNS].head(SHOWN_SEGMENTS)
        show(shown, "Segments, those that need attention first", SEGMENT_FORMATS)
        if len(segments) > SHOWN_SEGMENTS:
            print(f"... and {len(segments) - SHOWN_SEGMENTS:,} more in ScoreHealth.")
    exit_on_alerts(health.attrs["alerts"])


def _show_periods(summary: "pd.DataFrame") -> None:
    """Say what each set published last and how its checked promises held, and then print the table."""
    for name, periods in summary.groupby("ScoreSet", sort=False):
        last, checked = periods.iloc[-1], periods.dropna(subset="Checks")
        print(f"The set {name} has {last['Scores']:,} scores for the period from {last['Period']:%Y-%m-%d}.")
        if checks := checked["Checks"].sum():
            met, broken = (checked["Checks"] * checked["FloorMet"]).sum() / checks, checked["Broken"].sum()
            print(
                f"Of {checks:,.0f} groups that were promised a lift and checked, {met:.0%} reached their floor; "
                f"the aim is 90%. Segments with a broken promise: {broken:,.0f}."
            )
    show(summary, "By period", PERIOD_FORMATS)
    if summary["Checks"].isna().any():
        print("The blank figures are the checks, which the next period's refresh fills in.")
