"""Columns that a database's driver sends in a form that would be misread, whether liftdb or the user asked it."""

import logging
from collections.abc import Iterator

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from liftdb.sql import InputError, ident, render

log = logging.getLogger(__name__)
FAST_DIGITS, MOST_DIGITS = 18, 38  # DuckDB keeps a decimal in 64 bits up to the first, and has none past the second.
FIRST_DAY, LAST_DAY = -719_162, 2_932_896  # The years 1 and 9999, in days from 1970.


def require_readable(field: pa.Field, *, takes_intervals: bool) -> None:
    """Refuse a type whose bytes would be misread, also inside an array."""
    inner = list(_inner_fields(field))
    brackets = "[]" if pa.types.is_list(field.type) else ""
    if any((each.metadata or {}).get(b"POSTGRESQL:type") == b"money" for each in [field, *inner]):  # It comes as cents.
        cast = "::numeric[]::float8[]" if brackets else "::numeric"
        raise InputError(f"Column {field.name!r} is of type money{brackets}. In the query, write {field.name}{cast}.")
    is_raw_bytes = isinstance(field.type, pa.OpaqueType) and not pa.types.is_string(field.type.storage_type)
    has_interval = not takes_intervals and any(pa.types.is_interval(each.type) for each in [field, *inner])
    if is_raw_bytes or has_interval or any(isinstance(each.type, pa.OpaqueType) for each in inner):
        raise InputError(
            f"Column {field.name!r} has a type that cannot be loaded, such as an enum or an interval. "
            f"In the query, write cast({field.name} as text{brackets}), or leave the column out."
        )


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


def as_decimals(con: duckdb.DuckDBPyConnection, rows: str, fields: dict[str, pa.Field]) -> dict[str, str]:
    """Return SQL that reads each numeric column of `rows` exactly. PostgreSQL's driver sends its digits as text."""
    casts = {}
    for column, field in fields.items():
        if isinstance(field.type, pa.OpaqueType) and field.type.type_name == "numeric":
            ((whole, scale),) = con.execute(render("load/decimal_size", rows=rows, column=column)).fetchall()
            if whole + scale > MOST_DIGITS:
                log.warning(
                    "Column %r is text: no decimal holds its values exactly. To get numbers, round them in the query.",
                    field.name,
                )
            else:
                casts[column] = f"nullif({ident(column)}, 'nan')::DECIMAL({max(FAST_DIGITS, whole + scale)},{scale})"
    return casts
