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
from functools import partial
from typing import Any

import duckdb
import pyarrow as pa

from liftdb.loader.database import Database, patiently
from liftdb.loader.driver_types import require_real_dates
from liftdb.outputs.postgresql import PostgresTables
from liftdb.outputs.sqlite import SqliteTables
from liftdb.outputs.tables import Name, Tables
from liftdb.sql import InputError, ident
from liftdb.store.names import split_name
from liftdb.store.outbox import Outbox

log = logging.getLogger(__name__)
BATCH_ROWS = 100_000
TESTED: dict[str, type[Tables]] = {"postgresql": PostgresTables, "sqlite": SqliteTables}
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
    target: Name
    staging: Name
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
        if database.driver not in TESTED:
            log.warning(
                "Writing to %s:// is untested. Where a database commits at each `create` or `drop`, as Snowflake does, "
                "a failure can leave a staging table behind, or the table half replaced.", database.driver
            )  # fmt: skip
        try:
            with self._cursor() as cursor:
                self._tables(cursor).begin()
        except BaseException:
            self.close()
            raise

    def stage(self, result: duckdb.DuckDBPyRelation, name: str) -> int:
        with self._cursor() as cursor:
            target = self._tables(cursor).locate(Name(*split_name(name)))
        staging = Name(target.schema, f"liftdb_{uuid.uuid4().hex}")
        rows = Outgoing(result, has_rich_types=self.database.driver != "sqlite")
        with self._cursor() as cursor:
            try:
                reader = pa.RecordBatchReader.from_batches(rows.schema, rows.batches())
                ingest = partial(cursor.adbc_ingest, staging.table, reader, db_schema_name=staging.schema)
                patiently(ingest, cursor.adbc_cancel)
            finally:
                if rows.error:  # The driver would report it as its own, or not at all.
                    raise rows.error from None
        self.staged.append(Staged(target, staging, rows.count))
        return rows.count

    def prepare(self) -> None:
        while self.staged:
            with self._cursor() as cursor:
                staged = self.staged[0]
                patiently(partial(self._tables(cursor).replace, staged.target, staged.staging), cursor.adbc_cancel)
            self.prepared.append(self.staged.pop(0))

    def commit(self) -> None:
        if self.prepared:
            with self.database.explained("commit to"):
                self.connection.commit()
        while self.prepared:
            staged = self.prepared.pop(0)
            log.info("Wrote %s rows to %s in %s.", f"{staged.rows:,}", staged.target, self.database.name)

    def close(self) -> None:
        with contextlib.suppress(Exception):  # A server that has gone away has undone everything itself.
            self.connection.close()

    def _tables(self, cursor: Any) -> Tables:
        return TESTED.get(self.database.driver, Tables)(cursor)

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


def _commits_each_statement(connection: Any) -> bool:
    try:
        connection.adbc_connection.set_autocommit(False)
    except connection.NotSupportedError:
        return True
    return False
