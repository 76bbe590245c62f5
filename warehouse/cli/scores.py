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
SEGMENT_COLUMNS = ["Market", "CategoryCode", "Customers", "Conversions", "ExpectedConversions", "Auc", "Verdict"]
PERIOD_COLUMNS = ["Period", "Scores", "Auc", "CountingAuc", "PredictedLift", "ActualLift", "FloorMet", "Broken"]
FORMATS = {
    **dict.fromkeys(["Customers", "Conversions", "ExpectedConversions", "Scores"], ",.0f"),
    **dict.fromkeys(["Auc", "CountingAuc"], ".3f"),
    **dict.fromkeys(["PredictedLift", "ActualLift"], ".2f"),
    "FloorMet": ".0%",
}


@command(scores, Scores.setup)
def setup(db: Warehouse, **given: Any) -> None:
    """Say what to score.

    With --amount, each refresh also fills CustomerValue. Its ReturnChance says who has left for good, whereas
    --target lapse only says who will skip the next period.

    liftdb scores setup shop.duckdb --transactions sales.csv --customer Id --date Day --category Code
    """
    found = db.scores.setup(**given)
    if given["in_place"]:
        show(found, "The columns found")
    else:
        show(found[["Period", "Rows", "IsComplete"]].tail(12), "The latest periods in the data")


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
    show(db.scores.exclude(**given), "The periods that are excluded, which the next refresh will not learn from")


@command(scores, Scores.withdraw, "month")
def withdraw(db: Warehouse, **given: Any) -> None:
    """Remove a published period."""
    show(db.scores.withdraw(**given).drop(columns="Month", errors="ignore"), "The periods still published")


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
            f"The best {top.Customers:,} of {checks['Customers'].max():,} rows kept out of all fitting, to test the "
            f"model, converted at {top.ActualLift:.1f} times the average rate, where {top.PredictedLift:.1f} was "
            "predicted."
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
        _show_segments(segments, f"the set {name} for the period from {period:%Y-%m-%d}")
    if "values" in health.attrs:
        print(f"\n{health.attrs['values']}")
    exit_on_alerts(health.attrs["alerts"])


def _show_segments(segments: "pd.DataFrame", whose: str) -> None:
    if (segments["Verdict"] == "not checked yet").all():
        print(f"The scores of {whose} are not checked yet. The next refresh will check them.")
        return
    verdicts = ", ".join(f"{verdict} in {count:,}" for verdict, count in segments["Verdict"].value_counts().items())
    print(f"The scores of {whose} were checked in each market and category. The verdicts: {verdicts}.")
    if decayed := segments["Retrain"].sum():
        print(
            f"The model now ranks customers worse than it did, in {decayed:,} of those markets and categories, which "
            "ScoreHealth marks in its column Retrain. A refresh tries a new model by itself when that happens."
        )
    columns = SEGMENT_COLUMNS[1:] if (segments["Market"] == "all").all() else SEGMENT_COLUMNS
    show(_filled(segments[columns].head(SHOWN_SEGMENTS)), "Those that need attention come first", FORMATS)
    if len(segments) > SHOWN_SEGMENTS:
        print(f"... and {len(segments) - SHOWN_SEGMENTS:,} more in ScoreHealth.")


def _show_periods(summary: "pd.DataFrame") -> None:
    """Say what each set published last and how its promises held, with a table of the periods that were checked."""
    for name, periods in summary.groupby("ScoreSet", sort=False):
        last, checked = periods.iloc[-1], periods.dropna(subset=["Auc", "Checks"], how="all")
        print(f"The set {name} has {last['Scores']:,} scores for the period from {last['Period']:%Y-%m-%d}.")
        if last.name not in checked.index:
            print("They will be checked against what happened once that period is over.")
        if checks := checked["Checks"].sum():
            met, broken = (checked["Checks"] * checked["FloorMet"]).sum() / checks, checked["Broken"].sum()
            print(
                f"{checks:,.0f} groups of customers that were promised a lift have been checked. {met:.0%} of them "
                f"reached their floor, and the aim is 90%. Promises broken beyond chance: {broken:,.0f}."
            )
        if len(checked):
            show(_filled(checked[PERIOD_COLUMNS]), "The periods checked", FORMATS)


def _filled(rows: "pd.DataFrame") -> "pd.DataFrame":
    return rows.dropna(axis="columns", how="all")
