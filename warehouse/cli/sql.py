"""`liftdb sql`."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from liftdb.api import Warehouse
from liftdb.cli.app import app, command
from liftdb.cli.output import exit_on_alerts, print_table
from liftdb.sql import InputError
from liftdb.sql.renderer import NUMBER_OR_BOOLEAN
from liftdb.sql.secrets import is_url
from liftdb.store.scratch import scratch

if TYPE_CHECKING:
    import duckdb

SHOWN_ROWS = 1000
BATCH_ROWS = 100_000


@command(app)
def sql(
    db: Warehouse,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]", help="DuckDB SQL, plus `top N` and `call`.")] = None,
    file: Annotated[Path | None, typer.Option("--file", "-f", help="Run this script, a Jinja template.")] = None,
    var: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A value for {{ KEY }}.")] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print the last result as CSV.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print the last result as JSON.")] = False,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE|URL", help="Write the last result to a .csv, .json, .parquet, .xlsx or URL."
        ),
    ] = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="The table to replace at the URL of -o.")] = None,
) -> None:
    """Run a query or a script.

    liftdb sql shop.duckdb "select top 500 * from CustomerScores order by LiftScore desc" -o leads.xlsx
    """
    from liftdb.scripts.runner import run_script

    if (query is None) == (file is None):
        raise InputError("Give either a QUERY or -f SCRIPT.")
    if csv + json + bool(output) > 1:
        raise InputError("Give only one of --csv, --json and -o.")
    if malformed := [pair for pair in var or [] if "=" not in pair]:
        raise InputError(f"--var takes KEY=VALUE, not {malformed[0]!r}.")
    if is_url(output) != (table is not None):
        raise InputError("To write to a database, give both -o URL and --table NAME.")
    try:
        script = file.read_text(encoding="utf-8-sig") if file else str(query)
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None

    def emit(result: "duckdb.DuckDBPyRelation", is_last: bool) -> None:
        if not (csv or json or output):
            _show_head(result)
        elif is_last and output and table is not None:
            from liftdb.outputs.databases import stage

            with db.store.sending() as outbox:
                stage(outbox, result, output, table)
        elif is_last and output:
            _export(db, result, Path(output))
        elif is_last:
            with scratch() as folder:
                _export(db, result, path := folder / ("out.csv" if csv else "out.json"))
                with path.open("rb") as text:
                    shutil.copyfileobj(text, sys.stdout.buffer)
        else:
            result.fetchall()  # It must still run to its end: it may be a guard that calls error().

    variables = dict(pair.split("=", 1) for pair in var or []) if var or file else None
    target = None if is_url(output) or not output else Path(output)
    if target:
        from liftdb.outputs.files import check_target

        check_target(target, inputs=[db.store.path, file])
    exit_on_alerts(run_script(db, script, variables, emit, needs_result=bool(output), target=target))


def _export(db: Warehouse, result: "duckdb.DuckDBPyRelation", path: Path) -> None:
    from liftdb.outputs.files import export

    export(result.to_arrow_reader(BATCH_ROWS), path, db.store)


def _show_head(result: "duckdb.DuckDBPyRelation") -> None:
    """Print the first rows and count them all, in one pass. Importing Arrow or pandas would triple a quick query."""
    cells = ", ".join(_printable(f"#{number}", kind.id) for number, kind in enumerate(result.types, 1))
    numbered = result.project(f"row({cells}) as cells, row_number() over () as place")
    [(count, head)] = numbered.aggregate(
        f"count(*), list(cells order by place) filter (place <= {SHOWN_ROWS})"
    ).fetchall()
    print_table(result.columns, head or [], [bool(NUMBER_OR_BOOLEAN.fullmatch(kind.id)) for kind in result.types])
    if count > SHOWN_ROWS:
        print(f"... and {count - SHOWN_ROWS:,} more rows. --csv, --json or -o FILE gives them all.")


def _printable(column: str, kind: str) -> str:
    """Let DuckDB spell all but numbers, since Python has no infinite date and no interval of a month."""
    if NUMBER_OR_BOOLEAN.fullmatch(kind):
        return column
    is_in_time = kind.startswith(("date", "timestamp"))
    return f"regexp_replace({column}::varchar, ' 00:00:00$', '')" if is_in_time else f"{column}::varchar"
