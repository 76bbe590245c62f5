"""Put a warehouse and its UDFs on a connection of the user's own."""

from pathlib import Path
from typing import ClassVar

import duckdb

from liftdb.sql import InputError, ident, literal
from liftdb.store import schema
from liftdb.store.models import load_curves, load_models
from liftdb.store.session import users_sql
from liftdb.store.store import Store
from liftdb.udfs.registry import Registry

CATALOG, MARKER = "warehouse", "_liftdb_attachment"


class Attachment:
    """What liftdb has in a user's DuckDB instance. A UDF there tells each of its connections which one that is.

    The UDFs outlive the connection that registered them, as when a notebook's cell opens the same file again. DuckDB
    crashes on calling one that Python has freed, so an attachment lasts as long as the process.
    """

    _all: ClassVar[list["Attachment"]] = []

    def __init__(self, con: duckdb.DuckDBPyConnection) -> None:
        self.path: Path | None = None
        self.registry = Registry({})
        self._functions = [*self.registry.register(con), lambda: self._all.index(self)]
        self._all.append(self)
        con.create_function(MARKER, self._functions[-1], [], duckdb.sqltype("bigint"))

    @classmethod
    def on(cls, con: duckdb.DuckDBPyConnection) -> "Attachment | None":
        try:
            return cls._all[con.execute(f"select {MARKER}()").fetchall()[0][0]]
        except duckdb.CatalogException:
            return None


def attach(store: Store, con: duckdb.DuckDBPyConnection) -> None:
    if not isinstance(con, duckdb.DuckDBPyConnection):
        raise InputError(f"`con` takes a DuckDB connection, from duckdb.connect(), not this {type(con).__name__}.")
    path, about = store.path.resolve(), f"{store.path.name} cannot be attached to this connection."
    with users_sql(about):
        if _is_in_transaction(con):  # A failed statement, or registering a UDF, would lose its work.
            raise InputError(f"{about} It has an open transaction: commit or roll that back first.")
        attachment = Attachment.on(con)
        is_attached = _is_attached(con, attachment, path)
    with store.read() as session:  # It reads an older format's models too.
        if not schema.stored_format(session):
            raise InputError(f"{path} is not a liftdb warehouse yet. Load a table into it first.")
        load_models(session)
        load_curves(session)
        loaded = session.registry
    with users_sql(about):
        attachment = attachment or Attachment(con)
        if is_attached:
            _attach_anew(con, path)
        else:
            _attach(con, path)
    attachment.path = path
    attachment.registry.models, attachment.registry.curves = dict(loaded.models), dict(loaded.curves)


def _is_in_transaction(con: duckdb.DuckDBPyConnection) -> bool:
    """Outside one, each statement is a transaction of its own."""
    first, second = (con.execute("select current_transaction_id()").fetchall() for _ in range(2))
    return first == second


def _is_attached(con: duckdb.DuckDBPyConnection, attachment: Attachment | None, path: Path) -> bool:
    """Return whether the connection has this warehouse. Refuse one on which its name is another database's."""
    found = con.execute("select path from duckdb_databases() where lower(database_name) = ?", [CATALOG]).fetchall()
    if found and not (attachment and attachment.path == path):
        raise InputError(
            f"This connection already has {found[0][0] or 'a database'} as `{CATALOG}`. It can hold one warehouse, "
            f"since the UDFs know models by name alone. Use another connection, or run `detach {CATALOG}` first."
        )
    return bool(found)


def _attach(con: duckdb.DuckDBPyConnection, path: Path) -> None:
    con.execute(f"attach {literal(path)} as {CATALOG} (type duckdb, read_only)")


def _attach_anew(con: duckdb.DuckDBPyConnection, path: Path) -> None:
    """A write swaps the file, and the connection holds the old one. DuckDB detaches no database that is in use."""
    [(search_path,)] = con.execute("select current_setting('search_path')").fetchall()
    query = "select min(database_name) from duckdb_databases() where not internal and database_name <> ?"
    [(other,)] = con.execute(query, [CATALOG]).fetchall()
    con.execute(f"set search_path = {literal(f'{ident(other)}.main')}")
    try:
        con.execute(f"detach {CATALOG}")
        _attach(con, path)
    finally:
        con.execute(f"set search_path = {literal(search_path)}" if search_path else "reset search_path")
