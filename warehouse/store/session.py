"""An open warehouse, with shorthand for running templates."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from liftdb.sql import literal, render

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from liftdb.udfs.registry import Registry


class Session:
    """Templates are named by their path under sql/, and keyword arguments fill them."""

    def __init__(self, con: duckdb.DuckDBPyConnection, threads: int | None = None) -> None:
        self.con, self.threads = con, threads
        self.compact = False

    def reset(self) -> None:
        """Set what liftdb's own SQL relies on, which a user's statement may have changed."""
        self.con.execute("use warehouse; set TimeZone = 'UTC'")

    def run(self, template: str, /, **parameters: object) -> duckdb.DuckDBPyConnection:
        return self.con.execute(render(template, **parameters))

    def rows(self, template: str, /, **parameters: object) -> list[tuple[Any, ...]]:
        return self.run(template, **parameters).fetchall()

    def value(self, template: str, /, **parameters: object) -> Any:
        """Return the first value of the first row, or None."""
        rows = self.rows(template, **parameters)
        return rows[0][0] if rows else None

    def frame(self, template: str, /, **parameters: object) -> pd.DataFrame:
        return self.run(template, **parameters).df()

    def arrow(self, template: str, /, **parameters: object) -> pa.Table:
        return self.con.sql(render(template, **parameters)).to_arrow_table()

    def columns(self, relation: str) -> dict[str, str]:
        """Return each column's type, for a quoted table name or a bracketed query."""
        return {row[0]: row[1] for row in self.con.execute(f"describe from {relation}").fetchall()}

    def setting(self, name: str) -> Any:
        rows = self.con.execute("select value from _liftdb.settings where name = ?", [name]).fetchall()
        return json.loads(rows[0][0]) if rows else None

    def save_setting(self, name: str, value: object) -> None:
        self.run("store/save_setting", name=name, value=json.dumps(value))

    def option(self, name: str) -> Any:
        """Return one of DuckDB's own settings."""
        return self.con.execute("select current_setting(?)", [name]).fetchall()[0][0]

    @contextlib.contextmanager
    def options(self, **values: object) -> Iterator[None]:
        """Change DuckDB's settings for a block. A failure leaves them changed, since it ends the session."""
        before = {name: self.option(name) for name in values}
        for name, value in values.items():
            self.con.execute(f"set {name} = {literal(value)}")
        yield
        for name, value in before.items():
            self.con.execute(f"set {name} = {literal(value)}")

    @cached_property
    def registry(self) -> Registry:
        """The models and curves that the UDFs can use. Asking for it registers the UDFs."""
        from liftdb.udfs.registry import Registry

        return Registry(self.con)


@contextlib.contextmanager
def blank_session(spill: Path, threads: int | None, memory_limit: str | None) -> Iterator[Session]:
    """Yield a session with no file. Working tables go in its `_scratch` database, clear of the user's names."""
    limits = {"threads": threads, "memory_limit": memory_limit, "temp_directory": str(spill)}
    config: dict = {name: value for name, value in limits.items() if value is not None}
    with duckdb.connect(config=config) as con:
        con.execute("set TimeZone = 'UTC'; set enable_progress_bar = false; set python_enable_replacements = false")
        con.execute("attach ':memory:' as _scratch")
        session = Session(con, threads)
        if not memory_limit:
            con.execute(f"set memory_limit = '{session.value('store/memory_limit')}B'")
        yield session


def explain(error: Exception) -> str:
    """Return DuckDB's or the system's message, without the stack that DuckDB adds to a UDF's."""
    if found := re.search(r"ModelError: (.*)", str(error)):
        return found[1]
    if "No space left" in str(error):
        return f"The disk is full, so nothing was changed. A write needs room for a second copy of the file. ({error})"
    if "No files found" in str(error) and "/run=" in str(error):
        return f"{str(error).splitlines()[0]}. Put the Spark store back, or refresh with its new path as --store."
    return str(error)
