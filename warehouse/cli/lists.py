"""`liftdb list ...`."""

from typing import Any

from liftdb.api import Warehouse
from liftdb.campaigns.lists import Lists
from liftdb.cli.app import command, group
from liftdb.cli.list_results import print_plan, print_results, print_warnings
from liftdb.cli.output import records, show

lists = group("list", "Freeze a contact list with a holdout, and measure what the contact did.")
DRY_RUN = "This was a dry run: no list was kept, and no file was written."


@command(lists, Lists.create, "name")
def create(db: Warehouse, **given: Any) -> None:
    """Freeze a query's rows as a list.

    liftdb list create shop.duckdb june --query "select top 5000 * from CustomerScores order by LiftScore desc"
    --max-per-customer 1 --holdout 0.2 -o june.csv
    """
    made = db.list.create(**given)
    with db.store.read() as session, session.public_views():
        every = session.value("campaigns/lists.show_every", name=made["ScoreSet"][0])
    for row in records(made):
        _describe(row | {"Every": every})
    for note in made["Note"].dropna().unique():
        print(f"Note: {note}")
    print_warnings(made)
    if given.get("dry_run"):
        print(DRY_RUN)


def _describe(row: dict[str, Any]) -> None:
    from liftdb.campaigns.wording import days_of

    name = f"{row['List']}, arm {row['Arm']}" if row["Arm"] else row["List"]
    print(f"{name}, for {days_of(row)}: {row['Contacted']:,} customers to contact, {row['HeldOut']:,} held out.")
    if row["ExpectedConversions"] is not None:
        print(f"Expected {row['Counted']} among the contacted: {row['ExpectedConversions']:,.1f}.")
    if row["AtLeast"] is not None and row["Counted"] != "lapses":  # The fewest lapses are only the best case.
        steady = " That assumes that purchases come at a steady rate." if row["Sent"] else ""
        print(f"Count on at least {row['AtLeast']:,.0f}, which nine such lists in ten reach.{steady}")
    if row["ExpectedSpend"] is not None:
        print(f"They are expected to spend {row['ExpectedSpend']:,.2f}. Count on at least {row['AtLeastSpend']:,.2f}.")
    if row["Cost"] is not None:
        print(f"The contacts cost {row['Cost']:,.2f}.")
    if row["DetectableEffect"] is not None:
        print(
            f"The smallest effect that a holdout of this size can reliably show is a change of "
            f"{100 * row['DetectableEffect']:.1f} percentage points in the rate of {row['Counted']}."
        )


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
    print(
        f"Recorded the mailing {row['List']}, which reached {row['Contacted']:,} customers on {row['Sent']:%Y-%m-%d}."
    )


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
    from liftdb.campaigns.wording import stories

    rows = db.list.results(**given)
    with db.store.read() as session, session.public_views():
        told, offers = stories(session, given["name"]), session.frame("campaigns/lists.show_plan", name=given["name"])
    print_results(told, rows, offers)


@command(lists, Lists.drop, "name")
def drop(db: Warehouse, **given: Any) -> None:
    """Remove a list and its results."""
    remaining = db.list.drop(**given)[["List", "Period"]].drop_duplicates()
    print(f"Removed the list {given['name']} and its results.")
    if len(remaining):
        show(remaining, "The lists that remain")
