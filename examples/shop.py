"""The simulated shop of docs/tutorial.md. It writes its files to the current folder.

python examples/shop.py history        January to June 2024, as history.csv
python examples/shop.py july LIST.csv  1 July to 4 August, with the list's offers sent on 15 July, as july.csv
"""

import datetime
import sys

import numpy as np
import pandas as pd

from liftdb.demo.shop import simulate_shop

OFFERED = 2  # The position of category 3705.
SENT, DAYS = pd.Timestamp("2024-07-15"), 21
shop = simulate_shop(20_000, categories=4)


def after_the_send(contacts: pd.DataFrame) -> pd.DataFrame:
    """Return the purchases in the offers' days. A coupon wins some customers over, and a reminder does little."""
    arms = shop.customers["CustomerId"].map(contacts.set_index("CustomerId")["Arm"]).to_numpy()
    chances = shop.chances * DAYS / 31
    for arm, effect in {"coupon": shop.uplift(OFFERED), "reminder": np.full(len(arms), 0.01)}.items():
        chances[arms == arm, OFFERED] += effect[arms == arm]
        print(f"The {arm}'s true effect on this list is {effect[arms == arm].mean():.4f}.")
    purchases = shop.purchases(SENT.date(), seed=1, chances=chances)
    days = np.random.default_rng(0).integers(DAYS, size=len(purchases))
    return purchases.assign(Date=SENT + pd.to_timedelta(days, "D"))


match sys.argv[1:]:
    case ["history"]:
        shop.history("2024-01", 6).to_csv("history.csv", index=False)
    case ["july", contacts]:
        july = shop.purchases(datetime.date(2024, 7, 1))
        pd.concat([july[july["Date"] < SENT], after_the_send(pd.read_csv(contacts))]).to_csv("july.csv", index=False)
    case _:
        sys.exit(__doc__)
