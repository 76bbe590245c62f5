"""`liftdb load`."""

from typing import Annotated, Any

from typer import Argument

from liftdb.api import Warehouse
from liftdb.cli.app import app, command
from liftdb.cli.output import show

Files = Annotated[list[str], Argument(metavar="FILE...", help="CSV, xlsx, Parquet or JSON files, a glob, or a URL.")]


@command(app, Warehouse.load, "table")
def load(db: Warehouse, data: Files, **given: Any) -> None:
    """Load files or a database's rows into a table. For a new table, show the types that were read.

    Example: liftdb load shop.duckdb sales 'exports/*.csv' --append
    """
    columns = db.load(data=data, **given)
    if columns.attrs["is_new"]:  # An append says so itself if it changes a type.
        show(columns)
