"""`liftdb report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from liftdb import Warehouse
from liftdb.cli.app import app, command


@command(app)
def report(
    db: Warehouse,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="The file to write. By default, DB's name with .html."),
    ] = None,
) -> None:
    """Write the findings and charts to one HTML file that opens offline.

    Example: liftdb report shop.duckdb -o june.html
    """
    print("Wrote", db.report(output)["Report"][0])
