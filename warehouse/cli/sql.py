"""`liftdb sql`."""

from liftdb import Warehouse
from liftdb.cli.app import app, command
from liftdb.cli.output import show


@command(app)
def sql(db: Warehouse, query: str) -> None:
    """Run SQL."""
    show(db.sql(query))
