"""Data frames, and whatever else streams Arrow."""

import re
from collections.abc import Iterator, Mapping

import duckdb
import pandas as pd
import pyarrow as pa

from liftdb.loader.driver_types import as_decimals, require_readable, require_real_dates
from liftdb.loader.options import Frame
from liftdb.loader.rows import Rows, as_whole, new_key
from liftdb.sql import InputError, ident

# Polars' types that Arrow lacks, alone or in a list or struct. It would hand over an Object as its address in memory.
POLARS_ONLY = re.compile(r"(^|\(|: )(Object|U?Int128)\b")


def open_rows(con: duckdb.DuckDBPyConnection, data: Frame, name: str) -> Rows:
    """A stream can be read only once, so it goes to a temporary table, which spills to disk. Others stay in place."""
    data = _arrow(data) if isinstance(data, pd.DataFrame) else data
    source = data if isinstance(data, pa.Table) else _reader(data)
    _require_known_types(con, source.schema)
    numbered = [f"c{index}" for index in range(len(source.schema))]
    if not numbered:
        raise InputError(f"There are no rows in {name}.")
    key, stays = new_key(), isinstance(source, pa.Table) and not _is_from_a_driver(source.schema)
    if stays:
        con.register(key, source.rename_columns(numbered))
    else:
        _copy(con, _reader(source), numbered, key)
    rows = Rows(name, source.schema.names, [str(kind) for kind in con.sql(f"from {key}").types], key)
    rows.is_table = not stays
    if not con.execute(f"select 1 from {rows.key} limit 1").fetchall():
        raise InputError(f"There are no rows in {name}. A reader gives its rows only once.")
    return rows


def copy_frame(con: duckdb.DuckDBPyConnection, data: Frame, table: str) -> None:
    """Make a temporary table of a frame as it is: no text is trimmed or taken for dates, and it may be empty."""
    reader = _reader(_arrow(data) if isinstance(data, pd.DataFrame) else data)
    if not reader.schema.names:
        raise InputError("The data frame has no columns.")
    _require_known_types(con, reader.schema)
    _copy(con, reader, list(Rows("The data frame", reader.schema.names).columns), table)


def _is_from_a_driver(schema: pa.Schema) -> bool:
    """A driver marks the types that Arrow does not have."""
    return any(
        isinstance(field.type, pa.OpaqueType) or b"POSTGRESQL:type" in (field.metadata or {}) for field in schema
    )


def _require_known_types(con: duckdb.DuckDBPyConnection, schema: pa.Schema) -> None:
    """Name a column whose type DuckDB does not have. Its own error names none."""
    for kind, name in {field.type: field.name for field in schema}.items():
        try:
            con.from_arrow(pa.Table.from_batches([], pa.schema([("cell", kind)])))
        except duckdb.NotImplementedException:
            raise _unknown_type(name, kind) from None


def _unknown_type(column: str, kind: object) -> InputError:
    return InputError(
        f"Column {column!r} has the type {kind}, which cannot be loaded. Cast it to text or a number, or drop it."
    )


def _reader(data: Frame) -> pa.RecordBatchReader:
    if isinstance(schema := getattr(data, "schema", None), Mapping):
        for column, kind in schema.items():
            if POLARS_ONLY.search(str(kind)):
                raise _unknown_type(column, kind)
    try:
        return pa.RecordBatchReader.from_stream(data)
    except Exception as error:  # The stream is the user's program, such as a query.
        raise InputError(f"The rows of the {type(data).__name__} cannot be read: {error}") from error


def _copy(con: duckdb.DuckDBPyConnection, reader: pa.RecordBatchReader, names: list[str], table: str) -> None:
    fields = dict(zip(names, reader.schema, strict=True))
    for field in fields.values():
        require_readable(field, takes_intervals=True)
    failures: list[Exception] = []

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            for batch in reader:
                require_real_dates(batch)
                yield batch.rename_columns(names)
        except Exception as error:  # DuckDB would report it as its own, with a Python stack in the text.
            failures.append(error)

    schema = pa.schema(field.with_name(name) for name, field in fields.items())
    con.register(f"{table}_stream", pa.RecordBatchReader.from_batches(schema, batches()))
    try:
        con.execute(f"create or replace temp table {ident(table)} as from {ident(f'{table}_stream')}")
    finally:
        con.unregister(f"{table}_stream")
    if failures:
        raise InputError(f"The stream of rows failed before its end: {failures[0]}") from failures[0]
    for column, cast in as_decimals(con, ident(table), fields).items():
        [kind] = con.sql(f"select {cast} from {ident(table)}").types
        con.execute(f"alter table {ident(table)} alter {ident(column)} type {kind} using {cast}")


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
