"""An open warehouse, with shorthand for running templates."""

from __future__ import annotations

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from liftdb.sql import InputError, InternalError, ident, literal, render
from liftdb.store.changes import Changes
from liftdb.store.relations import Relation
from liftdb.store.signals import interrupting

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from liftdb.udfs.registry import Registry

# liftdb checks the user's names and types before it uses them, so its own SQL raises these only by its own fault.
OUR_FAULTS = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException, duckdb.InternalException)
HIDDEN_VIEWS = "_liftdb_views"  # The schema of liftdb's views whose names the user had taken in `main`.


class Session:
    """Templates are named by their path under sql/, and keyword arguments fill them."""

    def __init__(self, con: duckdb.DuckDBPyConnection, threads: int | None = None) -> None:
        self.con, self.threads = con, threads
        self.compact = False
        self.changes = Changes()
        self._is_in_transaction = False
        self._settings: dict[str, str] | None = None
        self._numbers = itertools.count(1)
        self.arguments: dict[int, Any] = {}  # What steps have handed to UDFs, by number.
        self._made: list[tuple[str, Relation]] = []  # Each temporary table or view, and which it is.

    def reset(self) -> None:
        """Set what liftdb's own SQL relies on, which a user's statement may have changed."""
        self.con.execute("use warehouse; set TimeZone = 'UTC'")
        self.reread_settings()

    def run(self, template: str, /, **parameters: object) -> duckdb.DuckDBPyConnection:
        return self.con.execute(render(template, **parameters))

    def rows(self, template: str, /, **parameters: object) -> list[tuple[Any, ...]]:
        return self.run(template, **parameters).fetchall()

    def value(self, template: str, /, **parameters: object) -> Any:
        """Return the first value of the first row, or None."""
        rows = self.rows(template, **parameters)
        return rows[0][0] if rows else None

    def count(self, rows: Relation | str) -> int:
        return self.value("store/count", rows=rows)

    def frame(self, template: str, /, **parameters: object) -> pd.DataFrame:
        return self.run(template, **parameters).df()

    def arrow(self, template: str, /, **parameters: object) -> pa.Table:
        return self.con.sql(render(template, **parameters)).to_arrow_table()

    def keep(self, template: str, /, **parameters: object) -> Relation:
        """Run a query, and return its rows as a temporary table."""
        return self.create("table", template, render(template, **parameters))

    def view(self, template: str, /, **parameters: object) -> Relation:
        """Return a query as a temporary view, which is computed each time that it is read."""
        return self.create("view", template, render(template, **parameters))

    def take(self, label: str, rows: pa.Table) -> Relation:
        """Return Arrow rows as a temporary table."""
        self.con.register("_liftdb_arrow", rows)
        table = self.create("table", label, "from _liftdb_arrow")
        self.con.unregister("_liftdb_arrow")
        return table

    def create(self, kind: str, label: str, query: str) -> Relation:
        """Make a temporary table or view. Its name is new, and ends in the label's last word to help debugging."""
        relation = Relation(f"_liftdb_{next(self._numbers)}_{re.split(r'[/.]', label)[-1]}")
        self.con.execute(f"create temp {kind} {relation} as {query}")
        self._made.append((kind, relation))
        return relation

    def argument(self, value: object) -> int:
        """Return the number by which SQL hands a value, such as a model, to one of the private UDFs."""
        number = next(self._numbers)
        self.registry.arguments[number] = value
        return number

    @contextlib.contextmanager
    def scope(self) -> Iterator[None]:
        """Drop a block's relations and arguments when it ends, so that a loop holds one turn's rows at a time."""
        outer, self._made, first = self._made, [], next(self._numbers)
        try:
            yield
            for kind, relation in self._made:
                self.con.execute(f"drop {kind} {relation}")
        finally:
            self._made = outer
            for number in [number for number in self.arguments if number > first]:
                del self.arguments[number]

    @contextlib.contextmanager
    def outside_scopes(self) -> Iterator[None]:
        """Keep a block's relations when the scopes around it end, for later turns of a loop to use again."""
        outer, self._made = self._made, []
        try:
            yield
        finally:
            self._made = outer

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Undo a block's changes if the user's input stops it, so that the write can go on without them."""
        self.con.execute("begin")
        self._is_in_transaction = True
        try:
            yield
            self.con.execute("commit")
        except InputError:
            self.con.execute("rollback")
            self.reread_settings()
            raise
        finally:
            self._is_in_transaction = False

    def free_dropped_blocks(self) -> None:
        """Let the next rows take the place of dropped ones in the file. A transaction may still need those back."""
        if not self._is_in_transaction:
            self.con.execute("checkpoint warehouse")

    def columns(self, relation: object) -> dict[str, str]:
        """Return each column's type, for a relation, a quoted table name or a bracketed query."""
        return {row[0]: row[1] for row in self.con.execute(f"describe from {relation}").fetchall()}

    def insert(self, table: str, /, **row: object) -> None:
        """Add one row to a private table, by its columns' names."""
        marks = ", ".join("?" * len(row))
        self.con.execute(f"insert into {table} ({', '.join(map(ident, row))}) values ({marks})", list(row.values()))

    def setting(self, name: str) -> Any:
        if self._settings is None:
            self._settings = dict(self.rows("store/settings.read"))
        return json.loads(self._settings.get(name, "null"))

    def save_setting(self, name: str, value: object) -> None:
        self.run("store/settings.save", name=name, value=json.dumps(value))
        self.reread_settings()

    def reread_settings(self) -> None:
        """Settings are read once. Call this after SQL that changes their table."""
        self._settings = None

    def option(self, name: str) -> Any:
        """Return one of DuckDB's own settings."""
        return self.con.execute("select current_setting(?)", [name]).fetchall()[0][0]

    @contextlib.contextmanager
    def options(self, **values: object) -> Iterator[None]:
        """Change DuckDB's settings for a block."""
        before = {name: self.option(name) for name in values}
        for name, value in values.items():
            self.con.execute(f"set {name} = {literal(value)}")
        try:
            yield
        finally:
            with contextlib.suppress(duckdb.Error):  # A failure may have left the connection unusable.
                for name, value in before.items():
                    self.con.execute(f"set {name} = {literal(value)}")

    def disabling(self, **names: str) -> contextlib.AbstractContextManager[None]:
        """Add to DuckDB's lists of what is disabled, for a block."""
        return self.options(**{setting: f"{self.option(setting)},{value}" for setting, value in names.items()})

    @contextlib.contextmanager
    def public_views(self, schema: str = "main") -> Iterator[None]:
        """Have bare names mean liftdb's views, those of `schema` first, even where the user's own hide them."""
        existing = {name for (name,) in self.rows("store/schemas")}
        path = [name for name in (schema, HIDDEN_VIEWS) if name in existing and name != "main"] + ["main"]
        with self.options(search_path=",".join(f"warehouse.{name}" for name in path)):
            yield

    @cached_property
    def registry(self) -> Registry:
        """The models and curves that the UDFs can use. Asking for it registers the UDFs."""
        from liftdb.udfs.registry import Registry

        registry = Registry(self.arguments)
        registry.register(self.con)
        return registry


@contextlib.contextmanager
def blank_session(spill: Path, threads: int | None, memory_limit: str | None) -> Iterator[Session]:
    """Yield a session with no file."""
    limits = {"threads": threads, "memory_limit": memory_limit, "temp_directory": str(spill)}
    config: dict = {name: value for name, value in limits.items() if value is not None}
    with users_sql("Check --threads and --memory-limit."):
        con = duckdb.connect(config=config)
    with con, interrupting(con.interrupt):
        con.execute("set TimeZone = 'UTC'; set enable_progress_bar = false; set python_enable_replacements = false")
        session = Session(con, threads)
        if not memory_limit:
            con.execute(f"set memory_limit = '{session.value('store/memory_limit')}B'")
        yield session


@contextlib.contextmanager
def users_sql(about: str = "") -> Iterator[None]:
    """Run what the user wrote, such as a query, an expression or a view. Any error in it is theirs to put right."""
    try:
        yield
    except duckdb.Error as error:
        raise InputError(f"{about} {explain(error)}".strip()) from error


@contextlib.contextmanager
def own_sql() -> Iterator[None]:
    """Run liftdb's SQL on the user's data. A bad value or a full disk is theirs, and a wrong statement is ours."""
    try:
        yield
    except OUR_FAULTS as error:
        raise InternalError(f"This is a fault in liftdb, not in your input. Nothing was changed. {error}") from error
    except (duckdb.Error, OSError, OverflowError) as error:
        raise InputError(explain(error)) from error


def explain(error: Exception) -> str:
    """Return DuckDB's or the system's message, without the stack that DuckDB adds to a UDF's."""
    if found := re.search(r"ModelError: (.*)", str(error)):
        return found[1]
    if "No space left" in str(error):
        return f"The disk is full, so nothing was changed. A write needs room for a second copy of the file. ({error})"
    if "No files found" in str(error) and "/run=" in str(error):
        return f"{str(error).splitlines()[0]}. Put the Spark store back, or refresh with its new path as --store."
    return str(error)
