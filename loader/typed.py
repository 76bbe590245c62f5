"""Sources that name their own columns: data frames, Parquet and JSON."""

import re
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from liftdb.loader.rows import MOST_COLUMNS, Rows, as_whole
from liftdb.sql import InputError, render


def frame(con: duckdb.DuckDBPyConnection, data: pd.DataFrame | pa.Table | pa.RecordBatch, name: str) -> Rows:
    if isinstance(data, pd.DataFrame):
        data = _arrow(data)
    if not data.num_rows or not data.num_columns:
        raise InputError(f"There are no rows in {name}.")
    numbered = pa.table(data.columns, names=[f"c{index}" for index in range(data.num_columns)])
    rows = Rows(name, data.schema.names, [str(kind) for kind in con.from_arrow(numbered).types])
    con.register(rows.key, numbered)
    return rows


def _arrow(data: pd.DataFrame) -> pa.Table:
    """Keep an index that has a name or holds more than row numbers."""
    levels = [data.index.get_level_values(level) for level in range(data.index.nlevels)]
    kept = [level for level in levels if level.name is not None or not pd.api.types.is_integer_dtype(level)]
    columns = [(level.name or "", level) for level in kept if level.name not in list(data.columns)]
    columns += data.items()
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in columns]
    return pa.table([_array(values) for _, values in columns], names=names)


def _array(values: pd.Series | pd.Index) -> pa.Array:
    if not isinstance(values.dtype, pd.PeriodDtype | pd.IntervalDtype):
        try:
            array = pa.array(values, from_pandas=True)
            if not (pa.types.is_dictionary(array.type) and isinstance(array.type.value_type, pa.ExtensionType)):
                return array.cast(pa.float32()) if pa.types.is_float16(array.type) else array
        except (pa.ArrowException, OverflowError):
            pass  # Mixed types or huge integers, which only text can hold.
    cells = map(as_whole, values)
    return pa.array([None if pd.isna(cell) is True else str(cell) for cell in cells], pa.string())


def parquet(con: duckdb.DuckDBPyConnection, path: Path) -> Rows:
    no_glob = re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute()))
    sql = render("load/read_parquet", path=no_glob, decimals={})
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
