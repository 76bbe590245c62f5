"""Stream a result to CSV, JSON, Parquet or a workbook."""

import datetime
import decimal
import logging
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from liftdb.sql import InputError, literal

log = logging.getLogger(__name__)
COPY_OPTIONS = {
    ".csv": "format csv",
    ".json": "format json, array true",
    ".jsonl": "format json",
    ".parquet": "format parquet",
}
SHEET_ROWS, CELL_CHARACTERS, EXACT_DIGITS = 1_048_576, 32_767, 15


def check_target(path: Path) -> None:
    """Refuse a file that `export` could not write, before any work is done for it."""
    if path.suffix.lower() not in {*COPY_OPTIONS, ".xlsx"}:
        raise InputError(f"Cannot tell what to write to {path.name}. End it in {', '.join(COPY_OPTIONS)} or .xlsx.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it first.")


def export(rows: pa.RecordBatchReader, path: Path) -> None:
    """Write the rows in the format that the file's name asks for. The file appears only once it is whole."""
    check_target(path)
    suffix = path.suffix.lower()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / f"draft{suffix}"
        if suffix == ".xlsx":
            _write_workbook(rows, draft)
        else:
            with duckdb.connect(config={"temp_directory": folder}) as con:
                con.register("result", _without_formulas(rows) if suffix == ".csv" else rows)
                con.execute(f"set TimeZone = 'UTC'; copy result to {literal(draft)} ({COPY_OPTIONS[suffix]})")
        draft.replace(path)


def _without_formulas(rows: pa.RecordBatchReader) -> pa.RecordBatchReader:
    """Put an apostrophe before text that a spreadsheet would run. CSV has no other way to say "this is text"."""
    changed = 0

    def guard(texts: pa.Array) -> pa.Array:
        nonlocal changed
        texts = texts.cast(pa.string())
        is_number = pc.match_substring_regex(texts, r"^[+-][0-9.]+$")
        risky = pc.and_not(pc.match_substring_regex(texts, r"^\s*[=+@-]"), is_number)
        changed += risky.true_count
        return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in rows:
            yield pa.record_batch([guard(c) if is_text[i] else c for i, c in enumerate(batch.columns)], schema=schema)
        if changed:
            log.warning("%d texts start like a formula and got a leading '. Other formats keep them exact.", changed)

    is_text = [
        any(word in str(field.type) for word in ("string", "dictionary")) and not field.type.num_fields
        for field in rows.schema
    ]
    kinds = [pa.string() if text else field.type for text, field in zip(is_text, rows.schema, strict=True)]
    schema = pa.schema(zip(guard(pa.array(rows.schema.names)).to_pylist(), kinds, strict=True))
    return pa.RecordBatchReader.from_batches(schema, batches())


def _write_workbook(rows: pa.RecordBatchReader, path: Path) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet()
        formats = {
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        sheet.set_column(0, len(rows.schema) - 1, 18)
        sheet.freeze_panes(1, 0)
        for row, values in enumerate(_header_and_rows(rows)):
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


def _header_and_rows(rows: pa.RecordBatchReader) -> Iterator[tuple[object, ...]]:
    yield tuple(rows.schema.names)
    for batch in rows:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _fits_a_cell(value: object) -> bool:
    """Return whether a sheet can hold this as a number. It would round a longer whole number, such as an id."""
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int | decimal.Decimal) and -(10**EXACT_DIGITS) < value < 10**EXACT_DIGITS
