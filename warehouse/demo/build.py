"""A warehouse with both jobs done, from simulated data whose truth is known. It tells the same story on any day."""

import datetime
import itertools
from typing import Any

import numpy as np
import pandas as pd

from liftdb.api import Warehouse
from liftdb.demo.experiment import simulate
from liftdb.demo.shop import Shop, simulate_shop
from liftdb.store.clock import today
from liftdb.terms.periods import Period

CUSTOMERS = 20_000
HISTORY_MONTHS, CHECKED_MONTHS = 12, 3
MARGIN, HOLDOUT, POSTCARD_SHARE = 0.5, 0.3, 0.08
# Last month's offers. The plan's first guess is the same for both, but only the coupon works.
OFFERS = pd.DataFrame(
    {"Offer": ["Coupon", "Postcard"], "Cost": [0.1, 1], "Discount": [1, 0], "Value": 12, "Increase": 0.4}
)
TRUE_INCREASES = {"Coupon": 1.5, "Postcard": 0.0}
DRAWN_MONTH_DAYS = 31


def build_demo(db: Warehouse) -> None:
    with db.store.write("demo"):
        build_shop(db, simulate_shop(CUSTOMERS))
        _build_experiment(db)


def build_shop(db: Warehouse, shop: Shop) -> None:
    """Score the shop, and measure last month's plan. The purchases end yesterday, so that the scores are for today."""
    month = Period.holding(today())
    history = [_purchases(shop, month, months_ago) for months_ago in range(HISTORY_MONTHS, 1, -1)]
    db.load("transactions", pd.concat(history, ignore_index=True), replace=True)
    db.load("customers", shop.customers, replace=True)
    columns: dict[str, Any] = {"date": "Date", "category": "CategoryCode", "amount": "Amount", "market": "Market"}
    db.scores.setup("transactions", customers="customers", **columns)
    db.scores.backtest(month.shift(-CHECKED_MONTHS).label, month.previous.label)
    _plan(db, shop)
    since = pd.concat([_purchases(shop, month, 1, _chances_with_offers(db, shop)), _purchases(shop, month, 0)])
    db.load("transactions", since[since["Date"] < pd.Timestamp(today())], append=True)
    db.scores.refresh(month=month.label)


def _purchases(shop: Shop, month: Period, months_ago: int, chances: np.ndarray | None = None) -> pd.DataFrame:
    """Return the purchases of an earlier month. Who buys what depends only on how long ago it was, not on its date."""
    drawn, period = (
        shop.purchases(datetime.date(2000, 1, 1), seed=months_ago, chances=chances),
        month.shift(-months_ago),
    )
    days = (drawn["Date"].dt.day - 1) * period.days // DRAWN_MONTH_DAYS
    return drawn.assign(Date=np.datetime64(period.first_day, "s") + days.to_numpy().astype("timedelta64[D]"))


def _plan(db: Warehouse, shop: Shop) -> None:
    """The holdout depends on the date, and chance puts about one in a hundred in doubt. Such a one is drawn again."""
    offers = OFFERS.assign(CategoryCode=shop.codes[::-1][: len(OFFERS)])  # The most popular categories.
    offers["MaxCustomers"] = [None, round(POSTCARD_SHARE * len(shop.customers))]
    for seed in itertools.count():
        if db.list.plan("offers", offers, holdout=HOLDOUT, margin=MARGIN, seed=seed)["Doubt"].isna().all():
            return
        db.list.drop("offers")


def _chances_with_offers(db: Warehouse, shop: Shop) -> np.ndarray:
    chances = shop.chances.copy()
    for (offer, code), rows in db.sql("from ListMembers where not HeldOut").groupby(["Arm", "CategoryCode"]):
        cells = np.ix_(shop.customers["CustomerId"].isin(rows["CustomerId"]), shop.codes.astype(str) == code)
        chances[cells] = 1 - (1 - chances[cells]) ** (1 + TRUE_INCREASES[str(offer)])
    return chances


def _build_experiment(db: Warehouse) -> None:
    db.load("campaign", simulate(20_000).rows.rename(columns={"Outcome": "Bought"}), replace=True)
    db.load("prospects", simulate(10_000, seed=1).rows.drop(columns=["Arm", "Outcome"]), replace=True)
    roles: dict[str, Any] = {"treatment": "Arm", "control": "Control", "outcome": "Bought", "id": "CustomerId"}
    db.uplift.fit("email", "campaign", **roles, compare=())
    db.uplift.score("email", "prospects", id="CustomerId")
    db.uplift.policy("email", value=20, cost=1.5)
