"""The simulated shop of docs/tutorial.md. It writes its files to the current folder.

python examples/shop.py history           Write the sales of January to June 2024 to history.csv.
python examples/shop.py 2024-07 LIST.csv  Send the list's offers, and write that month's sales to 2024-07.csv.
"""

import sys
from pathlib import Path

import pandas as pd

from liftdb.demo.shop import simulate_shop

shop = simulate_shop(20_000, categories=4)
OFFERS = pd.read_csv(Path(__file__).with_name("offers.csv"), index_col="Offer").fillna({"Discount": 0})
# The truth, which liftdb is not told: how much more often each offer makes a customer buy. The voucher does nothing.
TRUE_INCREASES = {"coupon": 1.2, "voucher": 0, "sample": 0.5}


def play_month(month: str, contacts: pd.DataFrame) -> None:
    chances, profit = shop.chances.copy(), 0.0
    for (offer, code), rows in contacts.rename(columns={"Arm": "Offer"}).groupby(["Offer", "CategoryCode"]):
        got, category = shop.customers["CustomerId"].isin(rows["CustomerId"]), list(shop.codes).index(code)
        without, terms = shop.chances[got, category], OFFERS.loc[offer]
        increase = TRUE_INCREASES[offer] * (1 - without)  # Those who buy anyway care less about an offer.
        chances[got, category] = with_offer = 1 - (1 - without) ** (1 + increase)
        profit += (terms["Value"] * (with_offer - without) - terms["Discount"] * with_offer - terms["Cost"]).sum()
    shop.purchases(pd.Timestamp(month).date(), chances=chances).to_csv(f"{month}.csv", index=False)
    print(f"The mail of {month} truly added a profit of {profit:,.0f}.")


match sys.argv[1:]:
    case ["history"]:
        shop.history("2024-01", 6).to_csv("history.csv", index=False)
    case [month, contacts]:
        play_month(month, pd.read_csv(contacts))
    case _:
        sys.exit(__doc__)
