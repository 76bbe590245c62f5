"""`liftdb control ...`."""

from typing import TYPE_CHECKING, Any

from liftdb.api import Warehouse
from liftdb.campaigns.control.commands import Control
from liftdb.cli.app import command, group
from liftdb.cli.list_results import print_point
from liftdb.cli.output import records, show

if TYPE_CHECKING:
    import pandas as pd

control = group("control", "Keep a random share of all customers from every mailing, and measure what mailings add.")


@command(control, Control.start)
def start(db: Warehouse, **given: Any) -> None:
    """Set aside a control group.

    liftdb control start shop.duckdb --share 0.05
    """
    rows = db.control.start(**given)
    print(
        f"From {rows['Since'][0]}, {100 * given['share']:g}% of all customers form the control group. The same people "
        "are left out of every new list until you end the group."
    )
    print(
        "The view ControlGroup names them. Keep them out of your other mailing tools too, and repeat that as new "
        "customers join the group."
    )
    if rows["DetectableEffect"].notna().any():
        print("To show up reliably against this group, your mailings must add at least this much revenue:")
    for row in rows.dropna().itertuples():
        after = "1 month" if row.Months == 1 else f"{row.Months} months"
        print(f"  after {after}, {row.DetectableEffect:,.2f} a customer ({row.DetectableShare:.1%} of revenue)")


@command(control, Control.end)
def end(db: Warehouse, **given: Any) -> None:
    """End the control group. It keeps its results."""
    rows = db.control.end(**given)
    print("The control group has ended. From now on, its members can be put on lists again.")
    _print_results(rows)


@command(control, Control.results)
def results(db: Warehouse, **given: Any) -> None:
    """Say what all the mailings added."""
    rows = db.control.results(**given)
    if rows.empty:
        _print_when_due(db)
        return
    _print_results(rows)
    money = dict.fromkeys(["TotalRevenue", "TotalLow", "TotalHigh", "Cost"], "z,.0f")
    table = rows[["Since", "Through", *money, "Finding"]].dropna(axis=1, how="all")
    show(table, "Month by month. Each row is the total since the group began.", money)


def _print_when_due(db: Warehouse) -> None:
    from liftdb.campaigns.control.group import stored_groups

    with db.store.read() as session:
        since = stored_groups(session)[-1].since
    print(f"There is no result yet. The first one needs the purchases from {since} to the end of that month.")


def _print_results(rows: "pd.DataFrame") -> None:
    from liftdb.campaigns.wording import of_mailings

    for row in records(rows.drop_duplicates("Since", keep="last")):
        print_point(of_mailings(row))
        if row["Note"]:
            print(f"Note: {row['Note']}")
