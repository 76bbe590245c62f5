"""Stream a database's answer to a scratch Parquet file, which the loader can read more than once."""

import contextlib
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from liftdb.loader.database import Database, patiently
from liftdb.loader.driver_types import as_decimals, require_readable, require_real_dates
from liftdb.loader.options import Query
from liftdb.loader.rows import Rows
from liftdb.sql import InputError, render

ROW_GROUP = 122_880  # DuckDB's own, so that its threads share the file evenly.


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
    fields = {f"c{index}": field for index, field in enumerate(schema)}
    casts = as_decimals(con, render("load/read_parquet", path=scratch, casts={}), fields)
    sql = render("load/read_parquet", path=scratch, casts=casts)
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


def _stored_type(field: pa.Field) -> pa.DataType:
    """Return the type for the scratch file."""
    require_readable(field, takes_intervals=False)
    is_wrapped = isinstance(field.type, pa.BaseExtensionType) and field.type != pa.uuid()
    return field.type.storage_type if is_wrapped else field.type
