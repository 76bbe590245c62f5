"""`liftdb list ...`, `liftdb features`, `liftdb suppress` and `liftdb forget`."""

from typing import TYPE_CHECKING, Any

from liftdb.api import Warehouse
from liftdb.campaigns.lists import Lists
from liftdb.cli.app import app, command, group
from liftdb.cli.output import show

if TYPE_CHECKING:
    import pandas as pd

lists = group("list", "Freeze a contact list with a holdout, and measure what the contact did.")


@command(lists, Lists.create, "name")
def create(db: Warehouse, **given: Any) -> None:
    """Freeze a query's rows as a list.

    liftdb list create shop.duckdb june --query "select top 5000 * from CustomerScores order by LiftScore desc"
    --max-per-customer 1 --holdout 0.2 -o june.csv
    """
    made = db.list.create(**given)
    for _, row in made.iterrows():
        _describe(row.dropna(), _every(db, row["ScoreSet"]))
    _print_notes(made)
    if given.get("dry_run"):
        print("This was a dry run: no list was kept, and no file written.")


def _every(db: Warehouse, score_set: str) -> str:
    from liftdb.store.score_sets import ScoreSet

    with db.store.read() as session:
        return ScoreSet(session, score_set).every


def _describe(row: "pd.Series", every: str) -> None:
    from liftdb.terms.periods import Period

    name = f"{row['List']}, arm {row['Arm']}" if "Arm" in row else row["List"]
    span = f"{row['Days']} days from {row['Sent']:%Y-%m-%d}" if "Sent" in row else Period(row["Period"].date(), every)
    print(f"{name}, for {span}: {row['Contacted']:,} customers to contact, {row['HeldOut']:,} held out.")
    if "ExpectedConversions" in row:
        print(f"Expected conversions among the contacted: {row['ExpectedConversions']:,.1f}.")
    if "AtLeast" in row:
        share = "if purchases come at a steady rate" if "Sent" in row else "which nine lists in ten reach"
        print(f"Count on at least {row['AtLeast']:,.0f}, {share}.")
    if "ExpectedSpend" in row:
        print(f"Expected spend: {row['ExpectedSpend']:,.2f}. Count on at least {row['AtLeastSpend']:,.2f}.")
    if "DetectableEffect" in row:
        print(f"The smallest effect this holdout could detect: {100 * row['DetectableEffect']:.1f} percentage points.")


def _print_notes(rows: "pd.DataFrame") -> None:
    for name, note in rows[["List", "Note"]].dropna().drop_duplicates().to_numpy():
        print(f"{name}: {note}")


@command(lists, Lists.results, "name")
def results(db: Warehouse, **given: Any) -> None:
    """Show what each list's contact did."""
    rows = db.list.results(**given)
    names = ["List", *(column for column in ("Arm", "Sent", "Days") if rows[column].notna().any()), "Period"]
    counts = ["Contacted", "HeldOut", "ExpectedConversions", "AtLeast", "ActualConversions", "Verdict"]
    show(rows[[*names, *counts, "HoldoutConversions", "Effect", "Low", "High"]])
    if rows["Verdict"].notna().any():
        print("Verdict is on the forecast: was AtLeast reached? Effect, from Low to High, is what the contact added.")
    for _, whole in rows.iterrows():
        row = whole.dropna()
        name = f"{row['List']}, arm {row['Arm']}" if "Arm" in row else row["List"]
        if "AdjustedLow" in row:
            effect, low, high = 100 * row[["AdjustedEffect", "AdjustedLow", "AdjustedHigh"]]
            print(f"{name}: adjusted for the scores, {effect:+.2f} points (95% interval {low:+.2f} to {high:+.2f}).")
        if "RevenueLow" in row:
            total, low, high = row["Contacted"] * row[["RevenueEffect", "RevenueLow", "RevenueHigh"]]
            each = f"{row['RevenueEffect']:,.2f} a customer over every category"
            print(f"{name}: extra revenue of {each}, {total:,.0f} in all (95% interval {low:,.0f} to {high:,.0f}).")
    _print_notes(rows)


@command(lists, Lists.drop, "name")
def drop(db: Warehouse, **given: Any) -> None:
    """Remove a list and its results."""
    show(db.list.drop(**given)[["List", "Period"]].drop_duplicates(), "The lists that remain")


@command(app, Warehouse.features, "table")
def features(db: Warehouse, **given: Any) -> None:
    """Save each customer's features as of a date."""
    show(db.features(**given))


@command(app, Warehouse.suppress)
def suppress(db: Warehouse, **given: Any) -> None:
    """Keep customers out of every later list.

    liftdb suppress shop.duckdb --customers unsubscribed.csv
    """
    show(db.suppress(**given))


@command(app, Warehouse.forget)
def forget(db: Warehouse, **given: Any) -> None:
    """Erase customers from the warehouse.

    liftdb forget shop.duckdb --customers requests.csv
    """
    show(db.forget(**given))
