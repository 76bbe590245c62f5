"""Lists: `db.list`."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from liftdb.workflow import Data, Frame, several, workflow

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
        query: str | Frame,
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
        rest_days: int | None = None,
        cost: float | Mapping[str, float] | Sequence[float | str] = (),
        margin: float | None = None,
    ) -> "pd.DataFrame":
        """Freeze a query's rows for the current period, and write those not held out. Return its ListResults.

        Args:
            name (NAME): The list's name.
            query (SQL): Rows with CustomerId and CategoryCode. In Python, also a frame.
            suppress (SOURCE): Customers never to list. Repeatable.
            max_per_customer (N): Keep the N rows in which each customer is likeliest to convert.
            holdout (SHARE): The share of customers to leave uncontacted, such as 0.1.
            seed (N): Decides the draw, with the list's name and period.
            output (FILE): Write the rows to contact here.
            set (NAME): The score set whose period and outcomes measure the list. By default, the query's.
            arm (NAME): An offer. Those contacted are split evenly among the offers, at random. Repeatable.
            sent (YYYY-MM-DD): The day of the send, from which purchases count. By default today, during the period.
            days (N): How many days count, that of the send included. By default, as many as the period has.
            dry_run: Show the size and the forecast. Keep no list and write no file.
            rest_days (N): Leave out everyone on a list that is sent within so many days of this one.
            cost (NUMBER|ARM=NUMBER): The cost of one contact, or of one arm's. Repeatable.
            margin (SHARE): The share of revenue that you keep, such as 0.3. It gives Profit.
        """
        from liftdb.campaigns.making.create import create_list
        from liftdb.campaigns.making.eligible import as_query
        from liftdb.campaigns.making.send import Rules
        from liftdb.campaigns.stored import show_results

        offers, session = list(map(str, several(arm))), self.store.session
        rules = Rules(several(suppress), max_per_customer, holdout, seed, offers, sent, days, rest_days, cost, margin)
        with self._making(name, output, query, rules.suppress, dry_run=dry_run):
            create_list(session, name, as_query(session, query), set, rules)
            self.store.settle()
            return show_results(session, name)

    @workflow("list plan", call="plan_list", subject="{name}")
    def plan(
        self,
        name: str,
        offers: Data,
        *,
        query: str | Frame | None = None,
        budget: float | None = None,
        max_per_customer: int = 1,
        holdout: float = 0.1,
        sent: str | None = None,
        days: int | None = None,
        rest_days: int | None = None,
        suppress: Data | Sequence[Data] = (),
        set: str | None = None,
        seed: int = 0,
        margin: float | None = None,
        dry_run: bool = False,
        output: str | os.PathLike[str] | None = None,
    ) -> "pd.DataFrame":
        """Choose the offers that add the most profit, and freeze them as a list. Return its PlanOffers.

        Args:
            name (NAME): The list's name.
            offers (SOURCE): One row per offer: Offer, CategoryCode, Cost, Value, and perhaps Increase or Experiment.
            query (SQL): Who is eligible: CustomerId, and perhaps Offer and Gain. By default, every scored customer.
            budget (N): The most to spend on contacts and expected discounts.
            max_per_customer (N): The most offers for one customer.
            holdout (SHARE): The share of customers to leave uncontacted. With 0, the plan learns and tries nothing.
            sent (YYYY-MM-DD): The day of the send, from which purchases count. By default today, during the period.
            days (N): How many days count, that of the send included. By default, as many as the period has.
            rest_days (N): Leave out everyone on a list that is sent within so many days of this one.
            suppress (SOURCE): Customers never to list. Repeatable.
            set (NAME): The purchase or spend set to plan on. By default, the query's.
            seed (N): Decides the holdout, with the plan's name.
            margin (SHARE): The share of revenue that you keep, such as 0.3. It gives Profit.
            dry_run: Show the plan. Keep no list and write no file.
            output (FILE): Write the rows to contact here.
        """
        from liftdb.campaigns.making.eligible import as_query
        from liftdb.campaigns.making.plan import plan_list, show_plan
        from liftdb.campaigns.making.send import Rules

        rules = Rules(several(suppress), max_per_customer, holdout, seed, (), sent, days, rest_days, (), margin)
        session = self.store.session
        with self._making(name, output, query, [offers, *rules.suppress], dry_run=dry_run):
            plan_list(session, name, offers, None if query is None else as_query(session, query), budget, set, rules)
            self.store.settle()
            return show_plan(session, name)

    @contextlib.contextmanager
    def _making(
        self, name: str, output: str | os.PathLike[str] | None, query: object, inputs: Sequence[Data], *, dry_run: bool
    ) -> Iterator[None]:
        """Check the file's target before the block makes the list, and write it after. A dry run keeps neither."""
        from liftdb.campaigns.making.export import export_list
        from liftdb.campaigns.making.freeze import taken_back
        from liftdb.dialect.statements import files_read_by
        from liftdb.outputs.files import check_target

        if output and not dry_run:
            read = files_read_by(query) if isinstance(query, str) else []
            check_target(Path(output), inputs=[self.store.path, *inputs, *read])
        with taken_back(self.store.session) if dry_run else contextlib.nullcontext():
            yield
        if output and not dry_run:
            export_list(self.store, name, Path(output))

    @workflow("list record", call="record_list", subject="{name}")
    def record(
        self,
        name: str,
        source: Data,
        *,
        sent: str,
        cost: float | None = None,
        days: int | None = None,
        set: str | None = None,
    ) -> "pd.DataFrame":
        """Take in a mailing that another tool made, at any past date. Return its ListResults.

        Args:
            name (NAME): The name to give it.
            source (SOURCE): The ids of those who got it.
            sent (YYYY-MM-DD): The day of the send.
            cost (NUMBER): The cost of one contact.
            days (N): How many days it counts for. By default, as many as the period has.
            set (NAME): The score set whose purchases measure it. By default, the first.
        """
        from liftdb.campaigns.making.record import record_list
        from liftdb.campaigns.making.send import Rules
        from liftdb.campaigns.stored import show_results

        record_list(self.store.session, name, source, set, Rules(sent=sent, days=days, cost=cost))
        self.store.settle()
        return show_results(self.store.session, name)

    @workflow("list export", call="export_list", writes=False)
    def export(self, name: str, output: str | os.PathLike[str]) -> "pd.DataFrame":
        """Write a stored list's file again, less anyone who may no longer be contacted. Return its name and rows.

        Args:
            name (NAME): The list's name.
            output (FILE): The file to write.
        """
        from liftdb.campaigns.making.export import export_list
        from liftdb.outputs.files import check_target

        check_target(Path(output), inputs=[self.store.path])
        return export_list(self.store, name, Path(output))

    @workflow("list results", call="list_results", subject="{name}")
    def results(
        self,
        name: str | None = None,
        *,
        sent: str | None = None,
        days: int | None = None,
        source: Data | None = None,
        outcome: str | None = None,
        recount: bool = False,
        force: bool = False,
    ) -> "pd.DataFrame":
        """Return ListResults, after taking in any outcomes loaded since the last refresh.

        Args:
            name (NAME): One list. By default, all of them.
            sent (YYYY-MM-DD): Correct the day of the list's send.
            days (N): Correct how many days count.
            source (SOURCE): Outcomes from elsewhere, such as clicks. A member with no row did not convert.
            outcome (COL): Their yes/no column, or an expression. Alone, `purchases` counts purchases again.
            recount: Measure again by today's setup, and not by the one that the list was made with.
            force: Measure although the purchases look odd.
        """
        from liftdb.campaigns.changes import choose_outcome, correct_window, take_in_outcomes
        from liftdb.campaigns.stored import show_results
        from liftdb.sql import InputError

        is_redated, has_outcome = sent is not None or days is not None, source is not None or outcome is not None
        if name is None and (is_redated or has_outcome):
            raise InputError("--sent, --days, --from and --outcome are for one list. Give its name.")
        if name and is_redated:
            correct_window(self.store.session, name, sent, days)
        if name and has_outcome:
            choose_outcome(self.store.session, name, source, outcome)
        take_in_outcomes(self.store.session, name, recount=recount, force=force)
        return show_results(self.store.session, name)

    @workflow("list drop", call="drop_list", subject="{name}")
    def drop(self, name: str) -> "pd.DataFrame":
        """Remove a list, and return those that remain.

        Args:
            name (NAME): The list's name.
        """
        from liftdb.campaigns.changes import drop_list
        from liftdb.campaigns.stored import show_results

        drop_list(self.store.session, name)
        return show_results(self.store.session, None)
