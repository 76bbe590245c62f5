"""`liftdb list ...`."""

from typing import TYPE_CHECKING, Any

from liftdb.api import Warehouse
from liftdb.campaigns.lists import Lists
from liftdb.cli.app import command, group
from liftdb.cli.list_results import name_of, print_first_notes, print_plan, print_results
from liftdb.cli.output import show

if TYPE_CHECKING:
    import pandas as pd

lists = group("list", "Freeze a contact list with a holdout, and measure what the contact did.")
DRY_RUN = "This was a dry run: no list was kept, and no file written."


@command(lists, Lists.create, "name")
def create(db: Warehouse, **given: Any) -> None:
    """Freeze a query's rows as a list.

    liftdb list create shop.duckdb june --query "select top 5000 * from CustomerScores order by LiftScore desc"
    --max-per-customer 1 --holdout 0.2 -o june.csv
    """
    made = db.list.create(**given)
    for _, row in _with_their_sets(db, made).iterrows():
        _describe(row.dropna())
    print_first_notes(made)
    if given.get("dry_run"):
        print(DRY_RUN)


def _with_their_sets(db: Warehouse, rows: "pd.DataFrame") -> "pd.DataFrame":
    """Add to rows of ListResults the length of their period, Every, and the word for what they count, Unit."""
    with db.store.read() as session, session.public_views():
        sets = session.frame("campaigns/lists.show_sets").set_index("ScoreSet")
    counts_lapses = (rows["ScoreSet"].map(sets["Target"]) == "lapse") & (rows["MeasuredBy"] == "purchases")
    return rows.assign(
        Every=rows["ScoreSet"].map(sets["Every"]), Unit=counts_lapses.map({True: "lapses", False: "conversions"})
    )


def _describe(row: "pd.Series") -> None:
    from liftdb.terms.periods import Period

    if "Sent" in row:
        span = f"{row['Days']} days from {row['Sent']:%Y-%m-%d}"
    else:
        span = str(Period(row["Period"].date(), row.get("Every", "month")))
    print(f"{name_of(row)}, for {span}: {row['Contacted']:,} customers to contact, {row['HeldOut']:,} held out.")
    if "ExpectedConversions" in row:
        print(f"Expected {row['Unit']} among the contacted: {row['ExpectedConversions']:,.1f}.")
    if "AtLeast" in row and row["Unit"] != "lapses":  # The fewest lapses are the best case, and no figure to count on.
        share = "if purchases come at a steady rate" if "Sent" in row else "which nine lists in ten reach"
        print(f"Count on at least {row['AtLeast']:,.0f}, {share}.")
    if "ExpectedSpend" in row:
        print(f"Expected spend: {row['ExpectedSpend']:,.2f}. Count on at least {row['AtLeastSpend']:,.2f}.")
    if "Cost" in row:
        print(f"The contacts cost {row['Cost']:,.2f}.")
    if "DetectableEffect" in row:
        print(f"The smallest effect this holdout could detect: {100 * row['DetectableEffect']:.1f} percentage points.")


@command(lists, Lists.plan, "name")
def plan(db: Warehouse, **given: Any) -> None:
    """Choose who gets which offer, for the most added profit.

    liftdb list plan shop.duckdb june --offers offers.csv --budget 5000 --max-per-customer 2 -o june.csv
    """
    print_plan(db.list.plan(**given), given["budget"])
    if given["dry_run"]:
        print(DRY_RUN)


@command(lists, Lists.record, "name")
def record(db: Warehouse, **given: Any) -> None:
    """Take in a mailing that another tool made.

    liftdb list record shop.duckdb newsletter --from recipients.csv --sent 2025-06-02 --cost 0.02
    """
    row = db.list.record(**given).iloc[0]
    print(f"Recorded {row['List']}: {row['Contacted']:,} customers, contacted on {row['Sent']:%Y-%m-%d}.")


@command(lists, Lists.export, "name")
def export(db: Warehouse, **given: Any) -> None:
    """Write a stored list's file again.

    liftdb list export shop.duckdb june -o june.csv
    """
    row = db.list.export(**given).iloc[0]
    print(f"Wrote {row['Rows']:,} rows to {row['File']}.")


@command(lists, Lists.results, "name")
def results(db: Warehouse, **given: Any) -> None:
    """Show what each list's contact did, or has done so far."""
    rows = _with_their_sets(db, db.list.results(**given))
    with db.store.read() as session, session.public_views():
        looks = session.frame("campaigns/lists.show_progress", name=given["name"])
        offers = session.frame("campaigns/lists.show_plan", name=given["name"])
    print_results(rows, looks, offers, day_by_day=given["name"] is not None)


@command(lists, Lists.drop, "name")
def drop(db: Warehouse, **given: Any) -> None:
    """Remove a list and its results."""
    show(db.list.drop(**given)[["List", "Period"]].drop_duplicates(), "The lists that remain")
