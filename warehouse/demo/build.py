"""A warehouse with both jobs done, from simulated data whose truth is known."""

from typing import Any

import pandas as pd

from liftdb.api import Warehouse
from liftdb.demo.experiment import simulate
from liftdb.demo.shop import Shop, simulate_shop
from liftdb.store.clock import today
from liftdb.terms.periods import Period

HISTORY_MONTHS, CHECKED_MONTHS = 12, 3
OFFERED = 2  # The position of the category that last month's coupon was for.


def build_demo(db: Warehouse) -> None:
    """Fill the warehouse. Its purchases end yesterday, so that its scores are for today."""
    month = Period.holding(today())
    shop = simulate_shop(20_000)
    with db.store.write("demo"):
        db.load("transactions", shop.history(month.shift(-HISTORY_MONTHS).first_day, HISTORY_MONTHS - 1), replace=True)
        db.load("customers", shop.customers, replace=True)
        columns: dict[str, Any] = {"date": "Date", "category": "CategoryCode", "amount": "Amount", "market": "Market"}
        db.scores.setup("transactions", customers="customers", **columns)
        db.scores.backtest(month.shift(-CHECKED_MONTHS).label, month.previous.label)
        since = pd.concat([_month_with_coupon(db, shop, month.previous), shop.purchases(month.first_day)])
        db.load("transactions", since[since["Date"] < pd.Timestamp(today())], append=True)
        db.scores.refresh(month=month.label)

        db.load("campaign", simulate(30_000).rows.rename(columns={"Outcome": "Bought"}), replace=True)
        db.load("prospects", simulate(10_000, seed=1).rows.drop(columns=["Arm", "Outcome"]), replace=True)
        roles: dict[str, Any] = {"treatment": "Arm", "control": "Control", "outcome": "Bought", "id": "CustomerId"}
        db.uplift.fit("email", "campaign", **roles, compare=())
        db.uplift.score("email", "prospects", id="CustomerId")
        db.uplift.policy("email", value=20, cost=1.5)


def _month_with_coupon(db: Warehouse, shop: Shop, month: Period) -> pd.DataFrame:
    """Send a coupon to half of a list, and return the month's purchases."""
    leads = (
        f"select top 4000 * from CustomerScores where CategoryCode = '{shop.codes[OFFERED]}' order by LiftScore desc"
    )
    db.list.create("coupon", leads, holdout=0.5)
    contacted = shop.customers["CustomerId"].isin(db.sql("from ListMembers where not HeldOut")["CustomerId"])
    chances = shop.chances.copy()
    chances[:, OFFERED] += shop.uplift(OFFERED) * contacted
    return shop.purchases(month.first_day, chances=chances)
