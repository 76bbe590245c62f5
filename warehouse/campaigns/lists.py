"""Lists: `db.list`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from liftdb.store.workflow import Data, several, workflow

if TYPE_CHECKING:
    import pandas as pd

    from liftdb.store.store import Store


class Lists:
    def __init__(self, store: "Store") -> None:
        self.store = store

    @workflow("list create", call="create_list", subject="{name}")
    def create(
        self,
        name: str,
        query: str,
        *,
        suppress: Data | Sequence[Data] = (),
        max_per_customer: int | None = None,
        holdout: float = 0,
        seed: int = 0,
        output: str | os.PathLike[str] | None = None,
        set: str | None = None,
    ) -> "pd.DataFrame":
        """Freeze a query's rows for the current period, and write those not held out. Return its ListResults row.

        Args:
            name (NAME): The list's name.
            query (SQL): Rows with CustomerId and CategoryCode.
            suppress (SOURCE): Customers never to list. Repeatable.
            max_per_customer (N): Keep each customer's best N rows.
            holdout (SHARE): The share of customers to leave uncontacted, such as 0.1.
            seed (N): Decides the holdout.
            output (FILE): Write the rows to contact here.
            set (NAME): The score set whose period and outcomes measure the list. By default, the query's.
        """
        from liftdb.campaigns.members import Rules, create_list
        from liftdb.campaigns.results import show_results

        rules = Rules(several(suppress), max_per_customer, holdout, seed)
        create_list(self.store, name, query, set, rules, Path(output) if output else None)
        return show_results(self.store.session, name)

    @workflow("list results", call="list_results", subject="{name}")
    def results(self, name: str | None = None) -> "pd.DataFrame":
        """Return ListResults, after taking in any outcomes loaded since the last refresh.

        Args:
            name (NAME): One list. By default, all of them.
        """
        from liftdb.campaigns.results import show_results, take_in_outcomes

        take_in_outcomes(self.store.session, name)
        return show_results(self.store.session, name)

    @workflow("list drop", call="drop_list", subject="{name}")
    def drop(self, name: str) -> "pd.DataFrame":
        """Remove a list, and return those that remain.

        Args:
            name (NAME): The list's name.
        """
        from liftdb.campaigns.results import drop_list, show_results

        drop_list(self.store.session, name)
        return show_results(self.store.session, None)
