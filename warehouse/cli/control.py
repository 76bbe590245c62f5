"""`liftdb control ...`."""

from typing import TYPE_CHECKING, Any

from liftdb.api import Warehouse
from liftdb.campaigns.control.commands import Control
from liftdb.cli.app import command, group
from liftdb.cli.output import show

if TYPE_CHECKING:
    import pandas as pd

control = group("control", "Keep a random share of all customers from every mailing, and measure what mailings add.")


@command(control, Control.start)
def start(db: Warehouse, **given: Any) -> None:
    """Set aside a control group.

    liftdb control start shop.duckdb --share 0.05
    """
    rows = db.control.start(**given)
    print(f"From {rows['Since'][0]}, {100 * given['share']:g}% of all customers are left out of every new list.")
    print("Give ControlGroup to your other mailing tools, and again as new customers come.")
    if rows["DetectableEffect"].notna().any():
        print("The smallest effect on revenue that the group would show, four times in five:")
    for row in rows.dropna().itertuples():
        after = "1 month" if row.Months == 1 else f"{row.Months} months"
        print(f"  after {after}, {row.DetectableEffect:,.2f} a customer ({row.DetectableShare:.1%} of revenue)")


@command(control, Control.end)
def end(db: Warehouse, **given: Any) -> None:
    """End the control group. It keeps its results."""
    rows = db.control.end(**given)
    print("The control group has ended. Lists for later days may hold its members.")
    _print_results(rows)


@command(control, Control.results)
def results(db: Warehouse, **given: Any) -> None:
    """Say what all the mailings added."""
    rows = db.control.results(**given)
    if rows.empty:
        _print_when_due(db)
        return
    _print_results(rows)
    money = dict.fromkeys(["TotalRevenue", "TotalLow", "TotalHigh", "Cost"], ",.0f")
    show(rows[["Since", "Through", "Customers", "HeldOut", *money]], "From the start, month by month", money)


def _print_when_due(db: Warehouse) -> None:
    from liftdb.campaigns.control.group import stored_groups

    with db.store.read() as session:
        since = stored_groups(session)[-1].since
    print(
        f"There is no result yet. The first needs the purchases from {since}, the group's start, to that month's end."
    )


def _print_results(rows: "pd.DataFrame") -> None:
    for _, whole in rows.drop_duplicates("Since", keep="last").iterrows():
        row = whole.dropna()
        days = f"From {row['Since']:%Y-%m-%d} to {row['Through']:%Y-%m-%d}"
        if "TotalLow" not in row:
            print(f"{days}, too few customers bought to measure anything.")
            continue
        total, low, high = row[["TotalRevenue", "TotalLow", "TotalHigh"]]
        interval = f"95% interval {low:,.0f} to {high:,.0f}"
        if low <= 0 <= high:
            finding = f"had no clear effect on revenue: the estimate is {total:,.0f} ({interval})"
        else:
            finding = f"{'added' if total > 0 else 'lost'} {abs(total):,.0f} of revenue ({interval})"
        cost = f" The lists cost {row['Cost']:,.0f}." if "Cost" in row else ""
        print(f"{days}, the mailings {finding}.{cost} {row.get('Note', '')}".rstrip())
