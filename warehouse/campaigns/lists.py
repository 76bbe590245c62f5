"""Lists: `db.list`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from liftdb.workflow import Data, several, workflow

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
        arm: Sequence[str] = (),
        sent: str | None = None,
        days: int | None = None,
        dry_run: bool = False,
    ) -> "pd.DataFrame":
        """Freeze a query's rows for the current period, and write those not held out. Return its ListResults.

        Args:
            name (NAME): The list's name.
            query (SQL): Rows with CustomerId and CategoryCode.
            suppress (SOURCE): Customers never to list. Repeatable.
            max_per_customer (N): Keep each customer's best N rows.
            holdout (SHARE): The share of customers to leave uncontacted, such as 0.1.
            seed (N): Decides the holdout.
            output (FILE): Write the rows to contact here.
            set (NAME): The score set whose period and outcomes measure the list. By default, the query's.
            arm (NAME): An offer. Those contacted are split evenly among the offers, at random. Repeatable.
            sent (YYYY-MM-DD): The day of the send, from which purchases count. By default, the whole period counts.
            days (N): How many days count, that of the send included. By default, as many as the period has.
            dry_run: Show the size and the forecast. Keep no list and write no file.
        """
        from liftdb.campaigns.members import Rules, create_list, plan_list
        from liftdb.campaigns.results import show_results

        rules = Rules(several(suppress), max_per_customer, holdout, seed, list(map(str, several(arm))), sent, days)
        if dry_run:
            return plan_list(self.store, name, query, set, rules)
        create_list(self.store, name, query, set, rules, Path(output) if output else None)
        return show_results(self.store.session, name)

    @workflow("list results", call="list_results", subject="{name}")
    def results(
        self,
        name: str | None = None,
        *,
        sent: str | None = None,
        days: int | None = None,
        source: Data | None = None,
        outcome: str | None = None,
    ) -> "pd.DataFrame":
        """Return ListResults, after taking in any outcomes loaded since the last refresh.

        Args:
            name (NAME): One list. By default, all of them.
            sent (YYYY-MM-DD): Correct the day of the list's send.
            days (N): Correct how many days count.
            source (SOURCE): Outcomes from elsewhere, such as clicks. A member with no row did not convert.
            outcome (COL): Their yes/no column, or an expression. Alone, `purchases` counts purchases again.
        """
        from liftdb.campaigns.results import choose_outcome, correct_window, show_results, take_in_outcomes
        from liftdb.sql import InputError

        is_redated, has_outcome = sent is not None or days is not None, source is not None or outcome is not None
        if name is None and (is_redated or has_outcome):
            raise InputError("--sent, --days, --from and --outcome are for one list. Give its name.")
        if name and is_redated:
            correct_window(self.store.session, name, sent, days)
        if name and has_outcome:
            choose_outcome(self.store.session, name, source, outcome)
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
