"""`liftdb features`, `liftdb suppress`, `liftdb forget` and `liftdb merge`."""

from typing import Any

from liftdb.api import Warehouse
from liftdb.cli.app import app, command
from liftdb.cli.output import show


@command(app, Warehouse.features, "table")
def features(db: Warehouse, **given: Any) -> None:
    """Save each customer's features as of a date."""
    columns = db.features(**given)
    print(f"Saved each customer's features as of {given['as_of']} in {given['table']}.")
    show(columns)


@command(app, Warehouse.suppress)
def suppress(db: Warehouse, **given: Any) -> None:
    """Keep customers out of every later list.

    liftdb suppress shop.duckdb --customers unsubscribed.csv
    """
    row = db.suppress(**given).iloc[0]
    change = f"Took {row['Removed']:,} off" if given["undo"] else f"Added {row['Added']:,} to"
    print(f"{change} the do-not-contact list, which now holds {row['Suppressed']:,}.")


@command(app, Warehouse.forget)
def forget(db: Warehouse, **given: Any) -> None:
    """Erase customers from the warehouse.

    liftdb forget shop.duckdb --customers requests.csv
    """
    found = db.forget(**given)
    is_erased = found["Result"] == "erased"
    print(f"Erased {found.loc[is_erased, 'Rows'].sum():,} rows.")
    if not is_erased.all():
        print("Not everything could be erased. The column Result below says what is left, and why.")
    if len(found):
        show(found, "Where they were found")


@command(app, Warehouse.merge)
def merge(db: Warehouse, **given: Any) -> None:
    """Follow customers or categories to their new ids.

    liftdb merge shop.duckdb --customers merges.csv
    """
    for row in db.merge(**given).itertuples():
        change = f"Took {row.Removed:,} off" if given["undo"] else f"Added {row.Added:,} to"
        print(f"{change} the record of merged {row.Map}, which now holds {row.Merged:,}.")
