"""The Python API. Each method imports its steps when it runs, which keeps `liftdb --help` instant."""

import os
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from liftdb.arguments import checked
from liftdb.campaigns.control.commands import Control
from liftdb.campaigns.lists import Lists
from liftdb.scores import Scores
from liftdb.uplift import Uplift
from liftdb.workflow import Data, several, workflow

if TYPE_CHECKING:
    import altair as alt
    import duckdb
    import pandas as pd

    from liftdb.store.changes import Changes
    from liftdb.store.session import Session

WAIT_SECONDS = 60


def _settle(session: "Session", changes: "Changes") -> None:
    from liftdb.campaigns.settle import settle

    settle(session, changes)


class Warehouse:
    """One DuckDB file. It is held open only during a call, so every call sees the newest data."""

    @checked
    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        threads: int | None = None,
        memory_limit: str | None = None,
        wait: float = WAIT_SECONDS,
    ) -> None:
        from liftdb.store.store import Store

        self.store = Store(path, threads, memory_limit, wait, _settle)

    def __enter__(self) -> "Warehouse":
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to close."""

    @property
    def uplift(self) -> Uplift:
        """Find whose behaviour a contact changes."""
        from liftdb.campaigns.experiment import list_campaign

        return Uplift(self.store, list_campaign)

    @property
    def scores(self) -> Scores:
        """Rank customers by how likely they are to buy, period after period."""
        return Scores(self.store)

    @property
    def list(self) -> Lists:
        """Freeze contact lists with a holdout, and measure what the contact did."""
        return Lists(self.store)

    @property
    def control(self) -> Control:
        """Keep a random share of all customers from every mailing, and measure what the mailings add."""
        return Control(self.store)

    @workflow("load", call="load_table", subject="{table}")
    def load(
        self,
        table: str,
        data: Data,
        *,
        append: bool = False,
        replace: bool = False,
        replace_period: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        text: Sequence[str] = (),
        query: str | None = None,
        force: bool = False,
    ) -> "pd.DataFrame":
        """Load files, any frame or Arrow stream, or a database's answer. Return the table's columns and types.

        Args:
            table (TABLE): The table to fill. One that exists needs `append`, `replace` or `replace_period`.
            data (FILE...): CSV, TSV, xlsx, Parquet or JSON files, a glob, or a database's URL.
            append: Add the rows that the table does not hold yet, matching columns by name.
            replace: Discard the table's rows first.
            replace_period (DATECOL): Add to the table, in place of the days that the data covers.
            sheet (NAME): The sheet of a workbook. By default, the first with a table.
            encoding (NAME): Such as cp1250. By default, it is detected.
            date_order (dmy|mdy|ymd): How to read 01/02/2024.
            decimal (.|,): The decimal mark, if a file cannot tell.
            text (COL): Keep a column as written. Repeatable.
            query (SQL): What to ask the database at the URL, in its own dialect.
            force: Go on where a guard would stop, as for rows that seem corrected or a week that would lose most rows.
        """
        from liftdb.loader import Options
        from liftdb.loading import load, origin

        options = Options(sheet, encoding, date_order, decimal, several(text))
        session, rows = self.store.session, origin(data, query)
        columns = load(
            session, table, rows, options, append=append, replace=replace, replace_period=replace_period, force=force
        )
        session.changes.loaded.add(table)
        return columns

    @workflow("write_table", call="write_table", writes=False)
    def write_table(self, table: str, url: str, *, query: str) -> "pd.DataFrame":
        """Replace a table in another database with a query's result, all at once. Return its name and row count.

        Args:
            table (NAME): The table to replace or create, which may name a schema.
            url (URL): The database, such as postgresql://HOST/DBNAME.
            query (SQL): A query on the warehouse.
        """
        from liftdb.scripts.writing import write_table

        return write_table(self.store, table, url, query)

    @checked
    def sql(self, script: str, /, **variables: object) -> "pd.DataFrame":
        """Run a query or a script and return its last result. With variables, the script is a Jinja template.

        A variable that is a frame or an Arrow stream is a table: `db.sql("from {{ leads }}", leads=frame)`.
        If the script checks the scores, the result's `attrs["alerts"]` is as for `check`.
        """
        import pandas as pd

        from liftdb.scripts.runner import run_script

        last = deque([pd.DataFrame()], maxlen=1)
        alerts = run_script(self, script, variables or None, lambda result, _: last.append(result.df()))
        last[0].attrs["alerts"] = alerts
        return last[0]

    def attach(self, con: "duckdb.DuckDBPyConnection") -> None:
        """Attach the file to your own DuckDB connection, read-only, as `warehouse`, and register the UDFs there.

        The connection keeps the data and the models as they are now. Call this again to pick up later writes.
        """
        from liftdb.store.attachment import attach

        attach(self.store, con)

    @workflow("check", call="check_scores", writes=False)
    def check(self, *, as_of: str | None = None, set: str | None = None) -> "pd.DataFrame":
        """Return ScoreHealth for the last period checked in each score set, with the column ScoreSet.

        Its `attrs["alerts"]` has a message under "broken" if a promise was broken, and under "stale" if the
        scores are out of date. `attrs["values"]` says how the customers' values have held, if a set has amounts.

        Args:
            as_of (YYYY-MM-DD): Judge staleness on this day, not today.
            set (NAME): Check this score set alone.
        """
        from liftdb.scores.health import check

        with self.store.read() as session:
            return check(session, set, as_of)

    @workflow("report", call="write_report", writes=False)
    def report(self, path: str | os.PathLike[str] | None = None, *, set: str | None = None) -> "pd.DataFrame":
        """Write the report. Return the file's path and size.

        Args:
            path (FILE): The file to write. By default, the warehouse's name with .html.
            set (NAME): Show this score set alone. By default, the page has them all.
        """
        from liftdb.report.page import write_report

        return write_report(self.store, path, set)

    @checked
    def charts(
        self,
        *,
        experiment: str | None = None,
        arm: str | int | None = None,
        month: str | None = None,
        market: str | int | None = None,
        category: str | int | None = None,
        list: str | None = None,
        set: str | None = None,
    ) -> "dict[str, alt.LayerChart]":
        """Return the report's charts by name. Each shows in a notebook, and has `.save("x.png")` or `"x.svg"`.

        The arguments are the page's selectors, with the same defaults. A chart with no rows is left out.
        """
        from liftdb.report.notebook import charts

        choice = {"Experiment": experiment, "Arm": arm, "Month": month, "Market": market, "CategoryCode": category}
        return charts(self.store, choice | {"List": list}, set)

    @workflow("features", call="save_features", subject="{table}")
    def features(self, table: str, *, as_of: str, replace: bool = False) -> "pd.DataFrame":
        """Save the features that `uplift fit --as-of` would join, one row per customer. Return their columns.

        Args:
            table (TABLE): The table to create.
            as_of (YYYY-MM-DD): Use only purchases before this day.
            replace: Replace the table if it exists.
        """
        from liftdb.uplift.history import save_features

        return save_features(self.store.session, table, as_of, replace)

    @workflow("suppress", call="suppress_customers")
    def suppress(self, customers: Data, *, undo: bool = False, force: bool = False) -> "pd.DataFrame":
        """Keep these customers out of every later list. Return how many were added or removed, and the total.

        Args:
            customers (SOURCE): Their ids.
            undo: Take them off the do-not-contact list.
            force: Record the ids even if they match nobody and are written unlike the customers'.
        """
        from liftdb.purchases.opt_outs import suppress

        return suppress(self.store.session, customers, undo=undo, force=force)

    @workflow("forget", call="forget_customers", compact=True)
    def forget(self, customers: Data, *, force: bool = False) -> "pd.DataFrame":
        """Erase these customers. Return where they were found, and whether they were erased there.

        Args:
            customers (SOURCE): Their ids.
            force: Record the ids even if they match nobody and are written unlike the customers'.
        """
        from liftdb.campaigns.forget import forget

        return forget(self.store.session, customers, force=force)

    @workflow("merge", call="merge_ids")
    def merge(
        self, *, customers: Data | None = None, categories: Data | None = None, undo: bool = False
    ) -> "pd.DataFrame":
        """Read two ids as one customer, or two codes as one category. Return how each map changed, and its size.

        Args:
            customers (SOURCE): A map with the columns CustomerId and MergedInto.
            categories (SOURCE): A map with the columns CategoryCode and MergedInto.
            undo: Take these merges back.
        """
        from liftdb.campaigns.merge import merge

        return merge(self.store.session, customers, categories, undo=undo)


def connect(
    path: str | os.PathLike[str],
    *,
    threads: int | None = None,
    memory_limit: str | None = None,
    wait: float = WAIT_SECONDS,
) -> Warehouse:
    """Return the warehouse at `path`. The first call that writes creates it.

    `memory_limit` (such as "2GB") bounds DuckDB, which spills to disk beyond it.
    A call that writes waits up to `wait` seconds for another writer to finish.
    """
    return Warehouse(path, threads=threads, memory_limit=memory_limit, wait=wait)
