"""A warehouse with both jobs done, from simulated data whose truth is known."""

from typing import Any

from liftdb.api import Warehouse
from liftdb.demo.experiment import simulate
from liftdb.demo.shop import simulate_shop
from liftdb.store.periods import Period, today

HISTORY_MONTHS, CHECKED_MONTHS = 12, 3


def build_demo(db: Warehouse) -> None:
    """Fill the warehouse. Its purchases end last month, so that its scores are for this one."""
    month = Period.holding(today())
    shop = simulate_shop(20_000)
    with db.store.write("demo"):
        db.load("transactions", shop.history(month.shift(-HISTORY_MONTHS).first_day, HISTORY_MONTHS), replace=True)
        db.load("customers", shop.customers, replace=True)
        columns: dict[str, Any] = {"date": "Date", "category": "CategoryCode", "amount": "Amount", "market": "Market"}
        db.scores.setup("transactions", customers="customers", **columns)
        db.scores.backtest(month.shift(-CHECKED_MONTHS).label, month.label)
        db.scores.setup("transactions", customers="customers", set="spend", target="spend", **columns)
        db.scores.backtest(month.previous.label, month.label, set="spend")
        db.scores.setup("transactions", customers="customers", set="weekly", every="week", **columns)
        week = Period.holding(month.first_day, "week")
        db.scores.backtest(week.previous.label, week.label, set="weekly")

        db.load("campaign", simulate(30_000).rows, replace=True)
        db.load("prospects", simulate(10_000, seed=1).rows.drop(columns=["Arm", "Outcome"]), replace=True)
        db.uplift.fit("email", "campaign", treatment="Arm", control="Control", outcome="Outcome", id="CustomerId")
        db.uplift.score("email", "prospects", id="CustomerId")
        db.uplift.policy("email", value=20, cost=1.5)
