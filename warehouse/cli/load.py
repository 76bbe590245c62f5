"""`liftdb load`."""

from liftdb import Warehouse
from liftdb.cli.app import app, command
from liftdb.cli.output import show


@command(app)
def load(db: Warehouse, table: str, file: str) -> None:
    """Load files into a table."""
    show(db.load(table, file))
