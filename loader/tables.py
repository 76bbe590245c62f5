"""Make one typed table of the rows of any source."""

import contextlib
import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from liftdb.loader import kinds
from liftdb.loader.options import Data, Options, Query, Reading
from liftdb.loader.repeats import drop_repeats
from liftdb.loader.rows import FILE, Rows
from liftdb.loader.sources import describe, open_rows
from liftdb.sql import InputError, ident, listing, render

log = logging.getLogger(__name__)
SAMPLE_CELLS = 100_000  # Types are first guessed from about this many cells,
FEWEST_SAMPLE_ROWS = 1000  # but from no fewer rows than this.


@dataclass(frozen=True)
class Target:
    """The table to create."""

    schema: str | None
    table: str
    is_temporary: bool
    keeps_file_column: bool
    force: bool


@dataclass(frozen=True)
class Loaded:
    rows: int
    files: Sequence[str]  # Their names, in the order of their numbers.
    reading: Reading


def read(
    con: duckdb.DuckDBPyConnection,
    data: Data | Query,
    table: str,
    options: Options = Options(),  # noqa: B008  (It is frozen.)
    *,
    schema: str | None = None,
    temporary: bool = False,
    number_files: bool = False,
    force: bool = False,
) -> Loaded:
    """Create or replace `table`. Rows that a file repeats from an earlier one are left out, as `drop_repeats` does.

    With `number_files` they stay, and the column FILE says which file gave each row.
    """
    target = Target(schema, table, temporary, number_files, force)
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
                with contextlib.suppress(duckdb.TransactionException):  # A rollback will remove it.
                    con.unregister(part.key)
                    if part.is_table:
                        con.execute(f"drop table {part.key}")


def _create(
    con: duckdb.DuckDBPyConnection, parts: Sequence[Rows], name: str, options: Options, target: Target
) -> Loaded:
    columns = _shared_columns(parts)
    if unknown := {column.casefold() for column in options.text} - {column.casefold() for column in columns}:
        raise InputError(f"{name} has no column {listing(sorted(unknown))}. Its columns: {listing(columns, 40)}.")
    rows = render("load/stack", parts=parts, columns=columns, file=FILE)
    reader = kinds.Reader(con, rows, columns, parts, name, options)
    ((catalog,),) = con.execute("select current_database()").fetchall()
    table = ".".join(map(ident, [catalog, target.schema, target.table] if target.schema else [target.table]))
    first, unnamed = next(iter(columns)), parts[0].unnamed

    def starts_with_row_numbers() -> bool:
        return first in unnamed and (reader.kinds[first] == "integer" or columns[first] == "BIGINT")

    def create() -> int:
        dropped = [column for column in unnamed if reader.kinds[column] == "empty"]
        if starts_with_row_numbers():
            dropped.append(first)
        file = FILE if target.keeps_file_column or len(parts) > 1 else None
        layout = {"table": table, "is_temporary": target.is_temporary, "file": file, "dropped": dropped}
        con.execute(render("load/create", rows=rows, columns=reader.kinds, **layout))
        return con.fetchall()[0][0]

    # A wrong guess ends in an error, which would end a transaction too.
    reader.guess(None if _is_in_transaction(con) else max(FEWEST_SAMPLE_ROWS, SAMPLE_CELLS // len(columns)))
    try:
        count = create()
    except duckdb.InvalidInputException as error:
        if "liftdb: misfit" not in str(error):
            raise
        reader.revise()
        count = create()
    if starts_with_row_numbers():
        log.info("Left out the unnamed first column of %s, which looks like row numbers. Name it to keep it.", name)
    files = [part.name for part in parts]
    if len(parts) > 1 and not target.keeps_file_column:
        types = {column: kind for column, kind, *_ in con.execute(f"describe {table}").fetchall() if column != FILE}
        if not options.lists_ids and (repeats := drop_repeats(con, table, files, types, force=target.force)):
            log.info("Skipped %s rows that an earlier file has too.", f"{repeats:,}")
            count -= repeats
        con.execute(f"alter table {table} drop column {FILE}")
    return Loaded(count, files, reader.reading())


def _is_in_transaction(con: duckdb.DuckDBPyConnection) -> bool:
    first, second = (con.execute("select current_transaction_id()").fetchall() for _ in range(2))
    return first == second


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
