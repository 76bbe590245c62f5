"""The standing control group: `db.control`."""

import logging
from typing import TYPE_CHECKING

from liftdb.workflow import workflow

if TYPE_CHECKING:
    import pandas as pd

    from liftdb.store.store import Store

log = logging.getLogger(__name__)


class Control:
    def __init__(self, store: "Store") -> None:
        self.store = store

    @workflow("control start", call="start_control")
    def start(self, share: float, *, on: str | None = None) -> "pd.DataFrame":
        """Set aside a random share of all customers. Return the smallest effect it could show after 1, 3 and 12 months.

        Args:
            share (SHARE): The share that gets no mailing, such as 0.05.
            on (YYYY-MM-DD): Its first day. By default, today.
        """
        from liftdb.campaigns.control.group import note_drawn, start_group
        from liftdb.campaigns.control.results import renew_control_results, revenue, vet_first_day
        from liftdb.campaigns.control.sizing import smallest_effects
        from liftdb.campaigns.measuring.measure import Measurer
        from liftdb.uplift.policy import renew_policies

        group, measurer = start_group(self.store.session, share, on), Measurer(self.store.session)
        if guards := revenue(measurer):
            vet_first_day(guards.calendar, group)
        note_drawn(self.store.session)
        renew_control_results(measurer)
        renew_policies(self.store.session)
        return smallest_effects(guards.purchases if guards else None, group)

    @workflow("control end", call="end_control")
    def end(self, *, on: str | None = None) -> "pd.DataFrame":
        """Let the control group be mailed again. It keeps its results. Return ControlResults.

        Args:
            on (YYYY-MM-DD): Its last day. By default, today.
        """
        from liftdb.campaigns.control.group import end_group
        from liftdb.campaigns.control.results import renew_control_results, show_control_results
        from liftdb.campaigns.measuring.measure import Measurer
        from liftdb.uplift.policy import renew_policies

        end_group(self.store.session, on)
        renew_policies(self.store.session)
        renew_control_results(Measurer(self.store.session))
        return show_control_results(self.store.session)

    @workflow("control results", call="control_results")
    def results(self, *, recount: bool = False, force: bool = False) -> "pd.DataFrame":
        """Return ControlResults, after taking in any purchases loaded since the last refresh.

        Args:
            recount: Measure every month again, by today's setup and data.
            force: Measure although the purchases look odd.
        """
        from liftdb.campaigns.control.group import stored_groups
        from liftdb.campaigns.control.results import (
            NO_AMOUNTS,
            renew_control_results,
            set_with_amounts,
            show_control_results,
        )
        from liftdb.campaigns.measuring.measure import Measurer
        from liftdb.sql import InputError

        if not stored_groups(self.store.session):
            raise InputError("There is no control group. `liftdb control start` sets one aside.")
        if not set_with_amounts(self.store.session):
            log.warning(NO_AMOUNTS)
        renew_control_results(Measurer(self.store.session, force, recount))
        return show_control_results(self.store.session)
