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


@command(app)
def sql(
    db: Warehouse,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]", help="DuckDB SQL, plus `top N` and `call`.")] = None,
    file: Annotated[Path | None, typer.Option("--file", "-f", help="Run this script, a Jinja template.")] = None,
    var: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A value for {{ KEY }}.")] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print the last result as CSV.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print the last result as JSON.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the last result to a .csv, .json, .parquet or .xlsx.")
    ] = None,
) -> None:
    """Run a query or a script.

    liftdb sql shop.duckdb "select top 500 * from CustomerScores order by LiftScore desc" -o leads.xlsx
    """
    from liftdb.scripts.runner import run_script
    from liftdb.store.export import check_target, export

    if (query is None) == (file is None):
        raise InputError("Give either a QUERY or -f SCRIPT.")
    if csv + json + bool(output) > 1:
        raise InputError("Give only one of --csv, --json and -o.")
    if malformed := [pair for pair in var or [] if "=" not in pair]:
        raise InputError(f"--var takes KEY=VALUE, not {malformed[0]!r}.")
    if output:
        check_target(output)
    try:
        script = file.read_text(encoding="utf-8-sig") if file else str(query)
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None

    def emit(result: "duckdb.DuckDBPyRelation", is_last: bool) -> None:
        if not (csv or json or output):
            _show_head(result)
        elif is_last and output:
            export(result.to_arrow_reader(100_000), output)
        elif is_last:
            with tempfile.TemporaryDirectory() as folder:
                export(result.to_arrow_reader(100_000), path := Path(folder) / ("out.csv" if csv else "out.json"))
                with path.open("rb") as text:
                    shutil.copyfileobj(text, sys.stdout.buffer)
        else:
            result.fetchall()  # It must still run to its end: it may be a guard that calls error().

    variables = dict(pair.split("=", 1) for pair in var or []) if var or file else None
    exit_on_alerts(run_script(db, script, variables, emit, needs_result=bool(output)))


def _show_head(result: "duckdb.DuckDBPyRelation") -> None:
    import pandas as pd
    import pyarrow as pa

    batches = result.to_arrow_reader(SHOWN_ROWS)
    head = next(batches, None) or pa.RecordBatch.from_pylist([], batches.schema)
    more = sum(batch.num_rows for batch in batches)
    show(head.to_pandas(types_mapper=pd.ArrowDtype))
    if more:
        print(f"... and {more:,} more rows. --csv, --json or -o FILE gives them all.")
