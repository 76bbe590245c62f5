"""The Python API. Each job is imported when first used, which keeps `liftdb --help` instant."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import altair as alt
    import pandas as pd

    from liftdb.campaigns.lists import Lists
    from liftdb.scores import Scores
    from liftdb.store.sources import Data
    from liftdb.uplift import Uplift


class Warehouse:
    """One DuckDB file. It is held open only during a call, so every call sees the newest data."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        threads: int | None = None,
        memory_limit: str | None = None,
        wait: float = 60,
    ) -> None:
        from liftdb.store import Store

        self.store = Store(path, threads, memory_limit, wait)

    def __enter__(self) -> Warehouse:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to close."""

    @property
    def uplift(self) -> Uplift:
        """Find whose behaviour a contact changes."""
        from liftdb.campaigns import features
        from liftdb.uplift import Uplift

        return Uplift(self.store, features)

    @property
    def scores(self) -> Scores:
        """Rank customers by how likely they are to buy, month after month."""
        from liftdb.scores import Scores

        return Scores(self.store)

    @property
    def list(self) -> Lists:
        """Freeze contact lists with a holdout, and measure what the contact did."""
        from liftdb.campaigns.lists import Lists

        return Lists(self.store)

    @property
    def load(self) -> Callable[..., pd.DataFrame]:
        """`load(table, data, ...)` reads files or a data frame into a table. See `liftdb.loading.load`."""
        from liftdb.loading import load

        return partial(load, self.store)

    def sql(self, script: str, /, **variables: object) -> pd.DataFrame:
        """Run a query or a script and return its last result. With variables, the script is a Jinja template.

        If the script checks the scores, the result's `attrs["alerts"]` is as for `check`.
        """
        import pandas as pd

        from liftdb.scripts import run_script

        last = deque([pd.DataFrame()], maxlen=1)
        alerts = run_script(self, script, variables or None, lambda result, _: last.append(result.df()))
        last[0].attrs["alerts"] = alerts
        return last[0]

    def check(self, *, as_of: str | None = None) -> pd.DataFrame:
        """Return ScoreHealth for the last month checked.

        Its `attrs["alerts"]` has a message under "broken" if a promise was broken, and under "stale" if the
        scores are out of date today, or on the day `as_of`.
        """
        from liftdb.scores.health import check

        return check(self.store, as_of)

    def report(self, path: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """Write the report, by default beside the warehouse and named like it. Return the file's path and size."""
        from liftdb.report.page import write_report

        return write_report(self.store, path)

    def charts(
        self,
        *,
        experiment: str | None = None,
        arm: str | None = None,
        month: str | None = None,
        market: str | None = None,
        category: str | None = None,
        list: str | None = None,
    ) -> dict[str, alt.LayerChart]:
        """Return the report's charts by name. Each shows in a notebook, and has `.save("x.png")` or `"x.svg"`.

        The arguments are the page's selectors, with the same defaults. A chart with no rows is left out.
        """
        from liftdb.report.notebook import charts

        choice = {"Experiment": experiment, "Arm": arm, "Month": month, "Market": market, "CategoryCode": category}
        return charts(self.store, choice | {"List": list})

    def features(self, table: str, *, as_of: str, replace: bool = False) -> pd.DataFrame:
        """Save the features that `uplift fit --as-of` would join, one row per customer. Return their columns."""
        from liftdb.campaigns.features import save_features

        return save_features(self.store, table, as_of, replace)

    def forget(self, customers: Data) -> pd.DataFrame:
        """Erase these customers. Return where they were found, and whether they were erased there."""
        from liftdb.campaigns.forget import forget

        return forget(self.store, customers)


def connect(
    path: str | os.PathLike[str], *, threads: int | None = None, memory_limit: str | None = None, wait: float = 60
) -> Warehouse:
    """Return the warehouse at `path`. The first call that writes creates it.

    `memory_limit` (such as "2GB") bounds DuckDB, which spills to disk beyond it.
    A call that writes waits up to `wait` seconds for another writer to finish.
    """
    return Warehouse(path, threads=threads, memory_limit=memory_limit, wait=wait)
