"""`liftdb list ...`, `liftdb features` and `liftdb forget`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from liftdb import Warehouse
from liftdb.cli.app import app, command, group
from liftdb.cli.output import show

lists = group("list", "Freeze a contact list with a holdout, and measure what the contact did.")
Name = Annotated[str, Argument(metavar="NAME", help="The list's name.")]


@command(lists)
def create(
    db: Warehouse,
    name: Name,
    query: Annotated[str, Option(metavar="SQL", help="Rows with CustomerId and CategoryCode.")],
    suppress: Annotated[list[str] | None, Option(metavar="SOURCE", help="Customers never to list.")] = None,
    max_per_customer: Annotated[int | None, Option(help="Keep each customer's best N rows.")] = None,
    holdout: Annotated[float, Option(help="The share of customers to leave uncontacted, such as 0.1.")] = 0,
    seed: Annotated[int, Option(help="Decides the holdout.")] = 0,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the rows to contact here.")] = None,
) -> None:
    """Freeze a query's rows as a list.

    liftdb list create shop.duckdb june --query "select top 5000 * from CustomerScores order by LiftScore desc"
    --holdout 0.2 -o june.csv
    """
    rules = {"max_per_customer": max_per_customer, "seed": seed}
    made = db.list.create(name, query, suppress=suppress or (), holdout=holdout, output=output, **rules)  # type: ignore[arg-type]
    row = made.iloc[0].dropna()
    print(f"{name}, for {row['Month']:%Y-%m}: {row['Contacted']:,} customers to contact, {row['HeldOut']:,} held out.")
    if "ExpectedConversions" in row:
        print(f"Expected conversions among the contacted: {row['ExpectedConversions']:,.1f}.")
    if "DetectableEffect" in row:
        print(f"The smallest effect this holdout could detect: {100 * row['DetectableEffect']:.1f} percentage points.")
    print(row.get("Note", ""))


@command(lists)
def results(db: Warehouse, name: Annotated[str | None, Argument(metavar="[NAME]")] = None) -> None:
    """Show what each list's contact did."""
    rows = db.list.results(name)
    counts = ["List", "Month", "Contacted", "HeldOut", "ExpectedConversions", "ActualConversions", "HoldoutConversions"]
    show(rows[[*counts, "Effect", "Low", "High"]])
    for row in rows.dropna(subset="Note").itertuples():
        print(f"{row.List}: {row.Note}")


@command(lists)
def drop(db: Warehouse, name: Name) -> None:
    """Remove a list and its results."""
    show(db.list.drop(name)[["List", "Month"]], "The lists that remain")


@command(app)
def features(
    db: Warehouse,
    table: Annotated[str, Argument(metavar="TABLE", help="The table to create.")],
    as_of: Annotated[str, Option(metavar="YYYY-MM-DD", help="Use only purchases before this day.")],
    replace: Annotated[bool, Option("--replace", help="Replace the table if it exists.")] = False,
) -> None:
    """Save each customer's features as of a date."""
    show(db.features(table, as_of=as_of, replace=replace))


@command(app)
def forget(db: Warehouse, customers: Annotated[str, Option(metavar="SOURCE", help="Their ids.")]) -> None:
    """Erase customers from the warehouse.

    liftdb forget shop.duckdb --customers requests.csv
    """
    show(db.forget(customers))
