"""A simulated shop whose every customer has a known monthly chance of buying each category."""

import datetime
from dataclasses import dataclass

import numpy as np
import pandas as pd

STATES = {"South": ["FL", "FL", "FL", "GA", "TX"], "West": ["CA", "WA"], "North": ["NY", "IL"]}
MARKET_SHARES = [0.5, 0.3, 0.2]


@dataclass(frozen=True)
class Shop:
    customers: pd.DataFrame  # CustomerId, Market, StateCode.
    codes: np.ndarray
    chances: np.ndarray  # By customer and category.

    def purchases(self, month: datetime.date, seed: int = 0, chances: np.ndarray | None = None) -> pd.DataFrame:
        """Return one month's transactions. Other `chances` stand for a campaign or a change of habits."""
        rng = np.random.default_rng([seed, month.year, month.month])
        customer, category = np.nonzero(rng.random(self.chances.shape) < (self.chances if chances is None else chances))
        days = rng.integers(pd.Timestamp(month).days_in_month, size=len(customer))
        return pd.DataFrame(
            {
                "CustomerId": self.customers["CustomerId"].array[customer],
                "Date": np.datetime64(month, "s") + days.astype("timedelta64[D]"),
                "CategoryCode": self.codes[category],
                "Amount": rng.lognormal(3, 0.6, len(customer)).round(2),
            }
        )

    def uplift(self, category: int) -> np.ndarray:
        """Return what a contact adds to each customer's chance of buying the category at this position.

        It wins over busy customers who seldom buy the category, and slightly puts off those who would have anyway.
        """
        own = self.chances[:, category]
        elsewhere = self.chances.sum(axis=1) - own
        return 0.25 * np.minimum(elsewhere, 1) * (1 - own) ** 3 - 0.08 * own

    def history(self, first: str | datetime.date, months: int, seed: int = 0) -> pd.DataFrame:
        starts = pd.date_range(first, periods=months, freq="MS")
        return pd.concat([self.purchases(start.date(), seed) for start in starts], ignore_index=True)


def simulate_shop(customers: int, categories: int = 6, seed: int = 0) -> Shop:
    """Return a shop where customers differ in activity and, much more, in their taste for each category."""
    rng = np.random.default_rng(seed)
    markets = rng.choice(list(STATES), customers, p=MARKET_SHARES)
    states = np.empty(customers, object)
    for market, codes in STATES.items():
        states[markets == market] = rng.choice(codes, (markets == market).sum())
    people = pd.DataFrame(
        {"CustomerId": [f"C{number:07}" for number in range(customers)], "Market": markets, "StateCode": states}
    )
    popularity = np.geomspace(0.008, 0.06, categories)
    rates = popularity * rng.lognormal(0, 0.5, (customers, 1)) * rng.lognormal(0, 1.7, (customers, categories))
    return Shop(people, 3491 + 107 * np.arange(categories), 0.92 * -np.expm1(-rates))
