"""Stream a database's answer to a scratch Parquet file, which the loader can read more than once."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from liftdb.loader.database import Database, patiently
from liftdb.loader.options import Query
from liftdb.loader.rows import Rows
from liftdb.sql import InputError, render

log = logging.getLogger(__name__)
ROW_GROUP = 122_880  # DuckDB's own, so that its threads share the file evenly.
FAST_DIGITS, MOST_DIGITS = 18, 38  # DuckDB keeps a decimal in 64 bits up to the first, and has none past the second.
FIRST_DAY, LAST_DAY = -719_162, 2_932_896  # The years 1 and 9999, in days from 1970.


def open_rows(con: duckdb.DuckDBPyConnection, query: Query, scratch: Path) -> Rows:
    database = Database(query.url)
    if database.file and not Path(database.file).is_file():
        raise InputError(
            f"There is no file {database.file}. An absolute path takes four slashes: sqlite:////data/a.db."
        )
    connection = database.connect()
    try:
        spool = _spool_sqlite if database.driver == "sqlite" else _spool
        with database.explained("read from"), connection.cursor() as cursor:
            schema = patiently(lambda: spool(cursor, query.sql, scratch), cursor.adbc_cancel)
    finally:
        with contextlib.suppress(Exception):  # Nothing is committed, and a lost server is already reported.
            connection.close()
    if not pq.read_metadata(scratch).num_rows:
        raise InputError(f"The query found no rows in {database.name}.")
    numerics = [index for index, field in enumerate(schema) if _is_numeric_text(field)]
    decimals = {f"c{index}": _decimal_type(con, scratch, f"c{index}", schema.names[index]) for index in numerics}
    sql = render("load/read_parquet", path=scratch, decimals={c: kind for c, kind in decimals.items() if kind})
    rows = Rows(database.name, schema.names, [str(kind) for kind in con.sql(f"from {sql}").types])
    rows.sql = sql
    return rows


def _spool(cursor: Any, sql: str, target: Path) -> pa.Schema:
    cursor.execute(sql.strip().rstrip(";") + "\n")  # The driver puts brackets around it, after any closing comment.
    batches = cursor.fetch_record_batch()
    schema = batches.schema
    if not schema.names:
        raise InputError("--query must be a query that returns rows, such as `select * from orders`.")
    stored = pa.schema([(f"c{index}", _stored_type(field)) for index, field in enumerate(schema)])
    with pq.ParquetWriter(target, stored, use_dictionary=False, write_statistics=False) as file:
        for batch in batches:
            require_real_dates(batch)
            columns = [column.cast(field.type) for column, field in zip(batch.columns, stored, strict=True)]
            file.write_batch(pa.record_batch(columns, schema=stored), row_group_size=ROW_GROUP)
    return schema


def _spool_sqlite(cursor: Any, sql: str, target: Path) -> pa.Schema:
    """The driver takes each column's type from the first batch. Where a later row differs, make all the rows one."""
    try:
        return _spool(cursor, sql, target)
    except OSError as error:
        if "Type mismatch" not in str(error):
            raise
    cursor.execute(f"select count(*) from ({sql.strip().rstrip(';')}\n)")
    ((count,),) = cursor.fetchall()
    cursor.adbc_statement.set_options(**{"adbc.sqlite.query.batch_rows": str(count)})
    return _spool(cursor, sql, target)


def _is_numeric_text(field: pa.Field) -> bool:
    """PostgreSQL's numeric has no fixed size, so its driver sends the digits."""
    return isinstance(field.type, pa.OpaqueType) and field.type.type_name == "numeric"


def _stored_type(field: pa.Field) -> pa.DataType:
    """Return the type for the scratch file, or refuse one whose bytes would be misread, also inside an array."""
    kind, inner = field.type, list(_inner_fields(field))
    brackets = "[]" if pa.types.is_list(kind) else ""
    if any((each.metadata or {}).get(b"POSTGRESQL:type") == b"money" for each in [field, *inner]):  # It comes as cents.
        cast = "::numeric[]::float8[]" if brackets else "::numeric"
        raise InputError(f"Column {field.name!r} is of type money{brackets}. In the query, write {field.name}{cast}.")
    if isinstance(kind, pa.BaseExtensionType) and kind != pa.uuid():
        kind = kind.storage_type
    is_raw_bytes = isinstance(field.type, pa.OpaqueType) and not pa.types.is_string(kind)
    has_interval = any(pa.types.is_interval(each.type) for each in [field, *inner])
    if is_raw_bytes or has_interval or any(isinstance(each.type, pa.OpaqueType) for each in inner):
        raise InputError(
            f"Column {field.name!r} has a type that cannot be loaded, such as an enum or an interval. "
            f"In the query, write cast({field.name} as text{brackets}), or leave the column out."
        )
    return kind


def _inner_fields(field: pa.Field) -> Iterator[pa.Field]:
    for inner in map(field.type.field, range(field.type.num_fields)):
        yield inner
        yield from _inner_fields(inner)


def require_real_dates(batch: pa.RecordBatch) -> None:
    """Refuse infinite dates: drivers shift them like any other, into a day millions of years away."""
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if _has_unreal_date(column):
            raise InputError(
                f"Column {name!r} has a date that is infinite, or outside the years 1 to 9999. "
                f"In the query, write: case when isfinite({name}) then {name} end."
            )


def _has_unreal_date(column: pa.Array) -> bool:
    if pa.types.is_list(column.type):
        return _has_unreal_date(column.flatten())
    if pa.types.is_struct(column.type):
        return any(map(_has_unreal_date, column.flatten()))
    if pa.types.is_date32(column.type):
        numbers, per_day = column.cast(pa.int32()), 1
    elif pa.types.is_timestamp(column.type) and column.type.unit == "us":
        numbers, per_day = column.cast(pa.int64()), 86_400_000_000
    else:
        return False
    low, high = (end or 0 for end in pc.min_max(numbers).as_py().values())
    return low // per_day < FIRST_DAY or high // per_day > LAST_DAY


def _decimal_type(con: duckdb.DuckDBPyConnection, path: Path, column: str, name: str) -> str | None:
    """Return the decimal type that holds every value exactly, if there is one."""
    ((whole, scale),) = con.execute(render("load/decimal_size", path=path, column=column)).fetchall()
    if whole + scale > MOST_DIGITS:
        log.warning("Column %r is text: no decimal holds its values exactly. Round them in the query.", name)
        return None
    return f"DECIMAL({max(FAST_DIGITS, whole + scale)},{scale})"
