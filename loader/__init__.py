"""Files and data frames into typed tables.

Every source first becomes untyped rows (sources.py). Each column's type is then decided from all of its cells
(kinds.py), so that a late surprise is never rounded or dropped to fit the first rows.
"""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

import duckdb

from liftdb.loader import kinds
from liftdb.loader.options import Data, Options
from liftdb.loader.rows import Rows
from liftdb.loader.sources import describe, open_rows
from liftdb.sql import InputError, listing, render

__all__ = ["FILE", "Data", "Options", "describe", "read"]

log = logging.getLogger(__name__)
FILE = "_liftdb_file"
SAMPLE_CELLS = 400_000


def read(
    con: duckdb.DuckDBPyConnection,
    data: Data,
    table: str,
    options: Options = Options(),  # noqa: B008  (It is frozen.)
    *,
    temporary: bool = False,
    number_files: bool = False,
) -> None:
    """Create or replace `table`. With `number_files`, the column FILE says which file each row came from."""
    spill = Path(con.execute("select current_setting('temp_directory')").fetchall()[0][0])
    with tempfile.TemporaryDirectory(dir=spill.parent) as folder:
        parts = open_rows(con, data, options, Path(folder))
        try:
            _create(con, parts, describe(data), options, table=table, temporary=temporary, file=number_files and FILE)
        except duckdb.Error as error:
            for part in parts:
                part.explain(error)
            raise
        finally:
            for part in parts:
                con.unregister(part.key)


def _create(
    con: duckdb.DuckDBPyConnection, parts: Sequence[Rows], name: str, options: Options, **target: object
) -> None:
    columns = _shared_columns(parts)
    if unknown := {column.casefold() for column in options.text} - {column.casefold() for column in columns}:
        raise InputError(f"{name} has no column {listing(sorted(unknown))}. Its columns: {listing(columns, 40)}.")
    rows = render("load/stack", parts=parts, columns=columns, file=FILE)
    reader = kinds.Reader(con, rows, columns, parts, name, options)
    reader.guess(max(1000, SAMPLE_CELLS // len(columns)))
    try:
        con.execute(render("load/create", rows=rows, columns=reader.kinds, **target))
    except duckdb.InvalidInputException as error:
        if "liftdb: misfit" not in str(error):
            raise
        reader.revise()
        con.execute(render("load/create", rows=rows, columns=reader.kinds, **target))
    for column in parts[0].unnamed:
        kind = reader.kinds[column]
        is_row_number = column == next(iter(columns)) and (kind == "integer" or columns[column] == "BIGINT")
        if is_row_number:
            log.info("Left out the unnamed first column of %s, which looks like row numbers. Name it to keep it.", name)
        if is_row_number or kind == "empty":
            con.execute(render("load/drop_column", table=target["table"], column=column))


def _shared_columns(parts: Sequence[Rows]) -> dict[str, str]:
    """Return each column's type across the files. Where they disagree, the cells are read as text would be."""
    first = parts[0]
    for part in parts:
        if different := part.named.keys() ^ first.named.keys():
            raise InputError(
                f"{first.name} and {part.name} need the same columns, but only one has {listing(sorted(different))}."
            )
    columns = {}
    for column in first.columns:
        types = {part.columns.get(part.named.get(column.casefold(), column)) for part in parts}
        columns[column] = first.columns[column] if len(types) == 1 else "VARCHAR"
    return columns
