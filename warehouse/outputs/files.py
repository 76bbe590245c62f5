"""Stream a result to CSV, JSON, Parquet or a workbook."""

import datetime
import decimal
import io
import itertools
import logging
import math
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from duckdb.sqltypes import DuckDBPyType

from liftdb.sql import InputError, ident, literal
from liftdb.sql.renderer import NUMBER_OR_BOOLEAN
from liftdb.store.session import blank_session
from liftdb.store.store import Store
from liftdb.store.targets import drafting, require_no_input, require_writable

log = logging.getLogger(__name__)
COPY_OPTIONS = {
    ".csv": "format csv",
    ".json": "format json, array true",
    ".jsonl": "format json",
    ".parquet": "format parquet",
}
SHEET_ROWS, CELL_CHARACTERS, EXACT_DIGITS = 1_048_576, 32_767, 15
FIRST_SHEET_DAY = datetime.datetime(1900, 3, 1)  # Sheets have no days before 1900, and count a 29 February in it.
# With no letters, a cell can name no function, program or other cell.
NUMBER_OR_PHONE = r"^(-[0-9.]+|\+[0-9.]+|\+ ?\(?[0-9][0-9 ()./-]{5,}[0-9])$"


def check_target(path: Path, inputs: Iterable[object] = ()) -> None:
    """Refuse a file that `export` could not write, or that is among the `inputs`, before any work is done for it."""
    if path.suffix.lower() not in {*COPY_OPTIONS, ".xlsx"}:
        raise InputError(f"Cannot tell what to write to {path.name}. End it in {', '.join(COPY_OPTIONS)} or .xlsx.")
    require_writable(path)
    require_no_input(path, inputs)


def export(rows: pa.RecordBatchReader, path: Path, store: Store) -> None:
    """Write the rows in the format that the file's name asks for. The file appears only once it is whole."""
    check_target(path)
    suffix = path.suffix.lower()
    with (
        drafting(path, store.path) as draft,
        blank_session(draft.with_name("spill"), store.threads, store.memory_limit) as session,
    ):
        result = session.con.from_arrow(_without_formulas(rows) if suffix == ".csv" else rows)
        if suffix == ".xlsx":
            _write_workbook(result, rows.schema.names, draft)
        else:
            if suffix in (".json", ".jsonl"):
                result = _convert(result, _finite)
            session.con.register("result", result)
            session.con.execute(f"copy result to {literal(draft)} ({COPY_OPTIONS[suffix]})")


def _convert(
    result: duckdb.DuckDBPyRelation, expression: Callable[[str, DuckDBPyType], str]
) -> duckdb.DuckDBPyRelation:
    columns = zip(map(ident, result.columns), result.types, strict=True)
    return result.project(", ".join(f"{expression(column, kind)} as {column}" for column, kind in columns))


def _finite(value: str, kind: DuckDBPyType, depth: int = 0) -> str:
    """Return SQL for a value with NULL for each NaN or infinity in it, which JSON cannot spell."""
    if kind.id in ("float", "double"):
        return f"case when isfinite({value}) then {value} end"
    if not re.search("FLOAT|DOUBLE", str(kind)):
        return value
    item = f"item{depth}"
    parts: dict[str, Any] = dict(kind.children) if kind.id in ("list", "array", "map", "struct") else {}
    if kind.id in ("list", "array"):
        return f"list_transform({value}, lambda {item}: {_finite(item, parts['child'], depth + 1)})"
    if kind.id == "map":
        items = f"list_transform(map_values({value}), lambda {item}: {_finite(item, parts['value'], depth + 1)})"
        return f"map(map_keys({value}), {items})"
    if kind.id == "struct":
        fields = (
            f"{literal(key)}: {_finite(f'({value})[{literal(key)}]', part, depth)}" for key, part in parts.items()
        )
        return f"case when {value} is not null then {{{', '.join(fields)}}} end"
    return value


def _without_formulas(rows: pa.RecordBatchReader) -> pa.RecordBatchReader:
    """Put an apostrophe before text that a spreadsheet would run. CSV has no other way to say "this is text"."""
    changed = 0

    def guard(texts: pa.Array) -> pa.Array:
        nonlocal changed
        texts = texts.cast(pa.string())
        is_number = pc.match_substring_regex(texts, NUMBER_OR_PHONE)
        risky = pc.and_not(pc.match_substring_regex(texts, r"^\s*[=+@-]"), is_number)
        changed += risky.true_count
        return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in rows:
            yield pa.record_batch([guard(c) if is_text[i] else c for i, c in enumerate(batch.columns)], schema=schema)
        if changed:
            log.warning(
                "%d texts start like a formula, so each got an apostrophe in front, to keep a spreadsheet from "
                "running it. To keep them exactly as they are, write another format than CSV.",
                changed,
            )

    is_text = [
        any(word in str(field.type) for word in ("string", "dictionary")) and not field.type.num_fields
        for field in rows.schema
    ]
    kinds = [pa.string() if text else field.type for text, field in zip(is_text, rows.schema, strict=True)]
    schema = pa.schema(zip(guard(pa.array(rows.schema.names)).to_pylist(), kinds, strict=True))
    return pa.RecordBatchReader.from_batches(schema, batches())


def _write_workbook(result: duckdb.DuckDBPyRelation, header: list[str], path: Path) -> None:
    from xlsxwriter.exceptions import FileCreateError

    try:
        path.write_bytes(_workbook(result, header, path.parent))
    except FileCreateError as error:  # It wraps the system's error, such as a full disk.
        traceback.clear_frames(error.args[0].__traceback__)  # Close the unfinished archive before its buffer goes.
        raise error.args[0] from None


def _workbook(result: duckdb.DuckDBPyRelation, header: list[str], folder: Path) -> bytes:
    """Zip it in memory, since an archive that fails on disk fails again, with a traceback, as Python frees it."""
    import xlsxwriter

    zipped = io.BytesIO()
    # Its own scratch files lie beside the draft, where a kill does not leave them for ever.
    with xlsxwriter.Workbook(zipped, {"constant_memory": True, "tmpdir": folder}) as book:
        sheet = book.add_worksheet()
        formats = {
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        sheet.set_column(0, len(header) - 1, 18)
        sheet.freeze_panes(1, 0)
        for row, values in enumerate(itertools.chain([header], _cells(result))):
            if row == SHEET_ROWS:
                raise InputError(f"A sheet holds {SHEET_ROWS:,} rows, and this result has more. Use .csv or .parquet.")
            for column, value in enumerate(values):
                if isinstance(value, bool):
                    sheet.write_boolean(row, column, value)
                elif isinstance(value, datetime.date):
                    sheet.write_datetime(row, column, value, formats[type(value)])
                elif _fits_a_cell(value):
                    sheet.write_number(row, column, value)
                elif value is not None and sheet.write_string(row, column, str(value)):
                    raise InputError(f"Row {row} has text over a cell's {CELL_CHARACTERS:,} characters. Use .csv.")
    return zipped.getvalue()


def _cells(result: duckdb.DuckDBPyRelation) -> Iterator[tuple[object, ...]]:
    """Yield each row as numbers, booleans, dates that a sheet can hold, and text for everything else."""
    kinds = [kind.id for kind in result.types]
    for batch in _convert(result, _for_a_sheet).to_arrow_reader():
        columns = [column.to_pylist() for column in batch.columns]
        for index, kind in enumerate(kinds):
            if kind.startswith(("date", "timestamp")):
                columns[index] = [text and _moment(text, is_day=kind == "date") for text in columns[index]]
        yield from zip(*columns, strict=True)


def _for_a_sheet(column: str, kind: DuckDBPyType) -> str:
    return column if NUMBER_OR_BOOLEAN.fullmatch(kind.id) else f"{column}::varchar"


def _moment(text: str, *, is_day: bool) -> datetime.date | str:
    try:
        moment = datetime.datetime.fromisoformat(text).replace(tzinfo=None)  # The session's zone is UTC.
    except ValueError:  # Infinite, or outside the years 1 to 9999.
        return text
    if moment < FIRST_SHEET_DAY:
        return text
    return moment.date() if is_day else moment


def _fits_a_cell(value: object) -> bool:
    """Return whether a sheet can hold this as a number. It would round a longer whole number, such as an id."""
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int | decimal.Decimal) and -(10**EXACT_DIGITS) < value < 10**EXACT_DIGITS
