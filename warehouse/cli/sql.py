"""`liftdb sql`."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from liftdb.api import Warehouse
from liftdb.cli.app import app, command
from liftdb.cli.output import exit_on_alerts, show
from liftdb.sql import InputError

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
    from liftdb.loader.database import is_url
    from liftdb.outputs.files import check_target, export
    from liftdb.scripts.runner import run_script

    if (query is None) == (file is None):
        raise InputError("Give either a QUERY or -f SCRIPT.")
    if csv + json + bool(output) > 1:
        raise InputError("Give only one of --csv, --json and -o.")
    if malformed := [pair for pair in var or [] if "=" not in pair]:
        raise InputError(f"--var takes KEY=VALUE, not {malformed[0]!r}.")
    if is_url(output) != (table is not None):
        raise InputError("To write to a database, give both -o URL and --table NAME.")
    if output and not is_url(output):
        check_target(Path(output))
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
            export(result.to_arrow_reader(BATCH_ROWS), Path(output), db.store)
        elif is_last:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / ("out.csv" if csv else "out.json")
                export(result.to_arrow_reader(BATCH_ROWS), path, db.store)
                with path.open("rb") as text:
                    shutil.copyfileobj(text, sys.stdout.buffer)
        else:
            result.fetchall()  # It must still run to its end: it may be a guard that calls error().

    variables = dict(pair.split("=", 1) for pair in var or []) if var or file else None
    exit_on_alerts(run_script(db, script, variables, emit, needs_result=bool(output)))


def _show_head(result: "duckdb.DuckDBPyRelation") -> None:
    import pandas as pd
    import pyarrow as pa

    batches, head, count = _printable(result).to_arrow_reader(BATCH_ROWS), [], 0
    for batch in batches:  # Each may be short, as after a union or a filter.
        if count < SHOWN_ROWS:
            head.append(batch.slice(0, SHOWN_ROWS - count))
        count += batch.num_rows
    shown = pa.Table.from_batches(head, batches.schema).to_pandas(types_mapper=pd.ArrowDtype)
    show(shown.set_axis(result.columns, axis="columns"))
    if count > SHOWN_ROWS:
        print(f"... and {count - SHOWN_ROWS:,} more rows. --csv, --json or -o FILE gives them all.")


def _printable(result: "duckdb.DuckDBPyRelation") -> "duckdb.DuckDBPyRelation":
    """Let DuckDB spell dates and intervals, since Python has no infinite date and no month."""
    in_time = [kind.id.startswith(("date", "time", "interval")) for kind in result.types]
    if not any(in_time):
        return result
    spelled = "regexp_replace(#{}::varchar, ' 00:00:00$', '')"
    columns = [(spelled if is_time else "#{}").format(number) for number, is_time in enumerate(in_time, 1)]
    return result.project(", ".join(f"{column} as c{number}" for number, column in enumerate(columns)))
