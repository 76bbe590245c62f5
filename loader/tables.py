"""Make one typed table of the rows of any source."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from liftdb.loader import kinds
from liftdb.loader.options import Data, Options, Query
from liftdb.loader.rows import Rows
from liftdb.loader.sources import describe, open_rows
from liftdb.sql import InputError, listing, render

log = logging.getLogger(__name__)
FILE = "_liftdb_file"
SAMPLE_CELLS = 400_000  # Types are first guessed from about this many cells,
FEWEST_SAMPLE_ROWS = 1000  # but from no fewer rows than this.


@dataclass(frozen=True)
class Target:
    """The table to create."""

    schema: str | None
    table: str
    is_temporary: bool
    file_column: str | None


def read(
    con: duckdb.DuckDBPyConnection,
    data: Data | Query,
    table: str,
    options: Options = Options(),  # noqa: B008  (It is frozen.)
    *,
    schema: str | None = None,
    temporary: bool = False,
    number_files: bool = False,
) -> int:
    """Create or replace `table` and count its rows. With `number_files`, the column FILE says which file gave each."""
    target = Target(schema, table, temporary, FILE if number_files else None)
    spill = Path(con.execute("select current_setting('temp_directory')").fetchall()[0][0])
    with tempfile.TemporaryDirectory(dir=spill.parent) as folder:
        parts = open_rows(con, data, options, Path(folder))
        try:
            return _create(con, parts, describe(data), options, target)
        except duckdb.Error as error:
            for part in parts:
                part.explain(error)
            raise
        finally:
            for part in parts:
                con.unregister(part.key)


def _create(con: duckdb.DuckDBPyConnection, parts: Sequence[Rows], name: str, options: Options, target: Target) -> int:
    columns = _shared_columns(parts)
    if unknown := {column.casefold() for column in options.text} - {column.casefold() for column in columns}:
        raise InputError(f"{name} has no column {listing(sorted(unknown))}. Its columns: {listing(columns, 40)}.")
    rows = render("load/stack", parts=parts, columns=columns, file=FILE)
    reader = kinds.Reader(con, rows, columns, parts, name, options)
    ((catalog,),) = con.execute("select current_database()").fetchall()
    first, unnamed = next(iter(columns)), parts[0].unnamed

    def starts_with_row_numbers() -> bool:
        return first in unnamed and (reader.kinds[first] == "integer" or columns[first] == "BIGINT")

    def create() -> int:
        dropped = [column for column in unnamed if reader.kinds[column] == "empty"]
        if starts_with_row_numbers():
            dropped.append(first)
        sql = render("load/create", rows=rows, columns=reader.kinds, target=target, catalog=catalog, dropped=dropped)
        con.execute(sql)
        return con.fetchall()[0][0]

    reader.guess(max(FEWEST_SAMPLE_ROWS, SAMPLE_CELLS // len(columns)))
    try:
        count = create()
    except duckdb.InvalidInputException as error:
        if "liftdb: misfit" not in str(error):
            raise
        reader.revise()
        count = create()
    if starts_with_row_numbers():
        log.info("Left out the unnamed first column of %s, which looks like row numbers. Name it to keep it.", name)
    return count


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
