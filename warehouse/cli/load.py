"""`liftdb load`."""

from typing import Annotated

from typer import Argument, Option

from liftdb import Warehouse
from liftdb.cli.app import app, command
from liftdb.cli.output import show


@command(app)
def load(
    db: Warehouse,
    table: Annotated[str, Argument(metavar="TABLE", help="The table to fill.")],
    files: Annotated[list[str], Argument(metavar="FILE...", help="CSV, TSV, xlsx, Parquet or JSON files, or a glob.")],
    append: Annotated[bool, Option("--append", help="Add to the table, matching columns by name.")] = False,
    replace: Annotated[bool, Option("--replace", help="Discard the table's rows first.")] = False,
    replace_period: Annotated[
        str | None, Option(metavar="DATECOL", help="Add to the table, in place of the days that the files cover.")
    ] = None,
    sheet: Annotated[str | None, Option(help="The sheet of a workbook. By default, the first with a table.")] = None,
    encoding: Annotated[str | None, Option(help="Such as cp1250. By default, it is detected.")] = None,
    date_order: Annotated[str | None, Option(metavar="dmy|mdy|ymd", help="How to read 01/02/2024.")] = None,
    decimal: Annotated[str | None, Option(metavar=".|,", help="The decimal mark, if a file cannot tell.")] = None,
    text: Annotated[list[str] | None, Option(metavar="COL", help="Keep a column as written. Repeatable.")] = None,
) -> None:
    """Load files into a table, and show the types read.

    Example: liftdb load shop.duckdb sales 'exports/*.csv' --append
    """
    reading = {"sheet": sheet, "encoding": encoding, "date_order": date_order, "decimal": decimal, "text": text or ()}
    show(db.load(table, files, append=append, replace=replace, replace_period=replace_period, **reading))
