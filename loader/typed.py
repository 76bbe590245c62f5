"""Sources that name their own columns: Parquet and JSON."""

import re
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from liftdb.loader.rows import MOST_COLUMNS, Rows
from liftdb.sql import InputError, render


def parquet(con: duckdb.DuckDBPyConnection, path: Path) -> Rows:
    no_glob = re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute()))
    sql = render("load/read_parquet", path=no_glob, casts={})
    try:
        file, types = pq.read_metadata(path), con.sql(f"from {sql}").types
    except (pa.ArrowException, duckdb.Error) as error:
        raise InputError(f"{path.name} is cut short or damaged: it cannot be read as Parquet. ({error})") from error
    if not file.num_rows:
        raise InputError(f"There are no rows in {path.name}.")
    rows = Rows(path.name, file.schema.to_arrow_schema().names, [str(kind) for kind in types])
    rows.sql = sql
    return rows


def is_json(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(rb'\s*(\[\s*[\[\]{]|\{\s*["}])', file.read(1000)))


def json(con: duckdb.DuckDBPyConnection, path: Path, name: str) -> Rows:
    """Read every value as text: DuckDB would guess the order of a date, and round a long id."""
    try:
        found = con.execute(render("load/json_keys", path=path, most=MOST_COLUMNS)).fetchall()
    except duckdb.Error as error:
        reason = str(error).replace(str(path), name).splitlines()[0]
        raise InputError(f"{name} is not valid JSON. {reason}") from error
    if not found or all(is_nested for _, is_nested in found):
        raise InputError(f"{name} must hold one object per row, as a list or one to a line, and at least one row.")
    keys = [key for key, _ in found]
    rows = Rows(name, keys)
    rows.sql = render("load/read_json", path=path, keys=keys)
    return rows
