"""The user's transactions, as one setup reads them. Scores, lists and the control group all start from this."""

from functools import cached_property

from liftdb.purchases.calendar import Calendar
from liftdb.purchases.engine import Engine
from liftdb.purchases.reading import read_sales
from liftdb.sql import InputError
from liftdb.store.clock import today
from liftdb.store.relations import Relation
from liftdb.terms.setup import Setup


class Purchases:
    def __init__(self, engine: Engine, setup: Setup) -> None:
        self.engine, self.session, self.setup = engine, engine.session, setup
        self.sales = read_sales(engine, setup)
        self.rows = engine.view("purchases/reading.purchases", sales=self.sales.rows)  # The sales less the refunds.
        self.calendar = Calendar(self.session, self.sales.days, *setup.calendar)
        if not self.calendar.feeds:
            meeting = " that meet --where" if setup.where else ""
            raise InputError(f"{setup.source} has no usable rows{meeting}, up to today, {today()}.")

    @cached_property
    def first_days(self) -> Relation:
        """category_number and the day of its first purchase, for each part."""
        with self.session.outside_scopes():
            return self.engine.collect("purchases/renames.first_days", purchases=self.rows)
