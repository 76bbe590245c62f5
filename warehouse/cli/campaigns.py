"""`liftdb list ...`, `liftdb features`, `liftdb suppress` and `liftdb forget`."""

from typing import Any

from liftdb.api import Warehouse
from liftdb.campaigns.lists import Lists
from liftdb.cli.app import app, command, group
from liftdb.cli.output import show

lists = group("list", "Freeze a contact list with a holdout, and measure what the contact did.")


@command(lists, Lists.create, "name")
def create(db: Warehouse, **given: Any) -> None:
    """Freeze a query's rows as a list.

    liftdb list create shop.duckdb june --query "select top 5000 * from CustomerScores order by LiftScore desc"
    --holdout 0.2 -o june.csv
    """
    made = db.list.create(**given)
    row = made.iloc[0].dropna()
    sizes = f"{row['Contacted']:,} customers to contact, {row['HeldOut']:,} held out"
    print(f"{row['List']}, for the period from {row['Period']:%Y-%m-%d}: {sizes}.")
    if "ExpectedConversions" in row:
        print(f"Expected conversions among the contacted: {row['ExpectedConversions']:,.1f}.")
    if "AtLeast" in row:
        print(f"Count on at least {row['AtLeast']:,.0f}, which nine lists in ten reach.")
    if "ExpectedSpend" in row:
        print(f"Expected spend: {row['ExpectedSpend']:,.2f}. Count on at least {row['AtLeastSpend']:,.2f}.")
    if "DetectableEffect" in row:
        print(f"The smallest effect this holdout could detect: {100 * row['DetectableEffect']:.1f} percentage points.")
    print(row.get("Note", ""))


@command(lists, Lists.results, "name")
def results(db: Warehouse, **given: Any) -> None:
    """Show what each list's contact did."""
    rows = db.list.results(**given)
    counts = [
        "List",
        "Period",
        "Contacted",
        "HeldOut",
        "ExpectedConversions",
        "AtLeast",
        "ActualConversions",
        "Verdict",
        "HoldoutConversions",
    ]
    show(rows[[*counts, "Effect", "Low", "High"]])
    for row in rows.dropna(subset="Note").itertuples():
        print(f"{row.List}: {row.Note}")


@command(lists, Lists.drop, "name")
def drop(db: Warehouse, **given: Any) -> None:
    """Remove a list and its results."""
    show(db.list.drop(**given)[["List", "Period"]], "The lists that remain")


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
