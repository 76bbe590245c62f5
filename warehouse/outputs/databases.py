"""Replace tables in other databases, together with the warehouse or not at all.

Rows go at once to a staging table, in a transaction that stays open. Only when everything else has succeeded do
they take their target's place, and the commit is the last step before the warehouse's file is swapped. Until
then, a failure on either side leaves both as they were.
"""

import contextlib
import logging
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import duckdb
import pyarrow as pa

from liftdb.loader.database import Database, patiently
from liftdb.loader.pull import require_real_dates
from liftdb.sql import InputError, ident, listing, render
from liftdb.store.names import quoted, split_name
from liftdb.store.outbox import Outbox

log = logging.getLogger(__name__)
BATCH_ROWS = 100_000
PLAIN_TYPES = {
    *("boolean", "tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger"),
    *("float", "double", "varchar", "blob", "date", "timestamp", "timestamp with time zone"),
}
RICH_TYPES = {"decimal", "hugeint", "uuid", "time", "interval"}  # SQLite has none of these, and gets exact text.
NESTED_TYPES = {"list", "array", "struct", "map"}
NEAREST_TYPES = {
    "ubigint": "hugeint",
    **dict.fromkeys(("timestamp_s", "timestamp_ms", "timestamp_ns"), "timestamp"),
}


@dataclass(frozen=True)
class Staged:
    schema: str | None
    table: str
    staging: str
    rows: int


def stage(outbox: Outbox, result: duckdb.DuckDBPyRelation, url: str, table: str) -> int:
    """Send a result's rows, where no reader sees them yet, and count them. One database has one transaction."""
    if not table.strip():
        raise InputError("Name the table to write, with --table.")
    return outbox.parcel(url, lambda: Delivery(Database(url))).stage(result, table)


class Delivery:
    """One open transaction in another database."""

    def __init__(self, database: Database) -> None:
        self.database, self.connection = database, database.connect()
        self.staged: list[Staged] = []
        self.prepared: list[Staged] = []
        if _commits_each_statement(self.connection):
            self.close()
            raise InputError(f"The driver for {database.name} has no transactions, so it cannot replace a table whole.")

    def stage(self, result: duckdb.DuckDBPyRelation, name: str) -> int:
        schema, table = split_name(name)
        staging = f"liftdb_{uuid.uuid4().hex}"
        rows = Outgoing(result, has_rich_types=self.database.driver != "sqlite")
        with self._cursor() as cursor:
            try:
                reader = pa.RecordBatchReader.from_batches(rows.schema, rows.batches())
                patiently(lambda: cursor.adbc_ingest(staging, reader, db_schema_name=schema), cursor.adbc_cancel)
            finally:
                if rows.error:  # The driver would report it as its own, or not at all.
                    raise rows.error from None
        self.staged.append(Staged(schema, table, staging, rows.count))
        return rows.count

    def prepare(self) -> None:
        while self.staged:
            with self._cursor() as cursor:
                patiently(lambda: self._replace(cursor, self.staged[0]), cursor.adbc_cancel)
            self.prepared.append(self.staged.pop(0))

    def commit(self) -> None:
        if self.prepared:
            with self.database.explained("commit to"):
                self.connection.commit()
        while self.prepared:
            staged = self.prepared.pop(0)
            log.info("Wrote %s rows to %s in %s.", f"{staged.rows:,}", staged.table, self.database.name)

    def close(self) -> None:
        with contextlib.suppress(Exception):  # A server that has gone away has undone everything itself.
            self.connection.close()

    def _replace(self, cursor: Any, staged: Staged) -> None:
        """Refill a table whose columns fit, which keeps its grants, indexes and views. Make any other anew."""
        target, staging = quoted(staged.schema, staged.table), quoted(staged.schema, staged.staging)
        old = _columns(cursor, target) if self._exists(staged.schema, staged.table) else None
        new = _columns(cursor, staging)
        # SQLite's driver tells types by the values, so an empty answer cannot show that they fit.
        if old == new and self.database.driver != "sqlite":
            self._require_no_cascade(cursor, target)
            columns = ", ".join(map(ident, new))
            cursor.execute(f"delete from {target}")
            cursor.execute(f"insert into {target} ({columns}) select {columns} from {staging}")
            cursor.execute(f"drop table {staging}")
            return
        if old:
            if old != new:
                log.warning("%s has other columns, so it is made anew, without its grants and indexes.", staged.table)
            cursor.execute(f"drop table {target}")
        cursor.execute(f"alter table {staging} rename to {ident(staged.table)}")

    def _require_no_cascade(self, cursor: Any, target: str) -> None:
        """Refuse to empty a table if a foreign key would then delete or change the rows of another."""
        if self.database.driver != "postgresql":
            return
        cursor.execute(render("store/cascades", table=target))
        if others := [name for (name,) in cursor.fetchall()]:
            raise InputError(
                f"Replacing the rows of {target} would delete or change rows of {listing(others)}, through a foreign "
                "key. Write to a table of its own, and merge from there."
            )

    def _exists(self, schema: str | None, table: str) -> bool:
        """Ask the catalog: in PostgreSQL, a query that failed would end the transaction."""
        if self.database.driver == "sqlite":  # It has no schemas, and ignores letter case.
            return table.casefold() in {name.casefold() for _, name in self._tables(table)}
        return (schema or self.connection.adbc_current_db_schema, table) in self._tables(table)

    def _tables(self, like: str) -> list[tuple[str, str]]:
        catalogs = self.connection.adbc_get_objects(depth="tables", table_name_filter=like).read_all().to_pylist()
        schemas = [schema for catalog in catalogs for schema in catalog["catalog_db_schemas"] or []]
        return [(s["db_schema_name"], table["table_name"]) for s in schemas for table in s["db_schema_tables"] or []]

    @contextlib.contextmanager
    def _cursor(self) -> Iterator[Any]:
        with self.database.explained("write to"), self.connection.cursor() as cursor:
            yield cursor


class Outgoing:
    """A result as Arrow batches, in types that the driver takes without losing a value."""

    def __init__(self, result: duckdb.DuckDBPyRelation, *, has_rich_types: bool) -> None:
        kept = PLAIN_TYPES | RICH_TYPES if has_rich_types else PLAIN_TYPES
        columns = list(enumerate(zip(result.columns, result.types, strict=True), 1))
        casts = [f"{_cast(f'#{number}', kind.id, kept)} as {ident(name)}" for number, (name, kind) in columns]
        self._uuids = [kind.id == "uuid" and has_rich_types for kind in result.types]
        self._reader = result.project(", ".join(casts)).to_arrow_reader(BATCH_ROWS)
        fields = zip(self._reader.schema, self._uuids, strict=True)
        self.schema = pa.schema(field.with_type(pa.uuid()) if is_uuid else field for field, is_uuid in fields)
        self.count = 0
        self.error: Exception | None = None

    def batches(self) -> Iterator[pa.RecordBatch]:
        try:
            for batch in self._reader:
                require_real_dates(batch)
                self.count += batch.num_rows
                columns = zip(batch.columns, self._uuids, strict=True)
                yield pa.record_batch([_uuids(c) if is_uuid else c for c, is_uuid in columns], schema=self.schema)
        except Exception as error:
            self.error = InputError(str(error))
            raise


def _cast(column: str, kind: str, kept: set[str]) -> str:
    if kind in NESTED_TYPES:
        return f"to_json({column})::varchar"
    nearest = NEAREST_TYPES.get(kind, kind)
    if nearest not in kept:
        return f"{column}::varchar"
    if kind == "uuid":
        return f"unhex(replace({column}::varchar, '-', ''))"
    return column if nearest == kind else f"{column}::{nearest}"


def _uuids(blobs: pa.Array) -> pa.Array:
    return pa.ExtensionArray.from_storage(pa.uuid(), blobs.cast(pa.binary(16)))


def _columns(cursor: Any, table: str) -> dict[str, str]:
    cursor.execute(f"select * from {table} where 1 = 0")
    return {field.name: _family(field.type) for field in cursor.fetch_arrow_table().schema}


def _family(kind: pa.DataType) -> str:
    """Whole numbers of any width are one family, since the database refuses one that does not fit."""
    return "integer" if pa.types.is_integer(kind) else str(kind)


def _commits_each_statement(connection: Any) -> bool:
    try:
        connection.adbc_connection.set_autocommit(False)
    except connection.NotSupportedError:
        return True
    return False
