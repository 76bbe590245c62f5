"""The simulated shop of docs/tutorial.md. It writes its files to the current folder.

python examples/shop.py history        January to June 2024, as history.csv
python examples/shop.py july LIST.csv  July, in which the list's customers got an offer, as july.csv
"""

import datetime
import sys

import pandas as pd

from liftdb.demo.shop import simulate_shop

OFFERED = 2  # The position of category 3705.
shop = simulate_shop(20_000, categories=4)

match sys.argv[1:]:
    case ["history"]:
        shop.history("2024-01", 6).to_csv("history.csv", index=False)
    case ["july", contacts]:
        contacted = shop.customers["CustomerId"].isin(pd.read_csv(contacts)["CustomerId"]).to_numpy()
        chances, effect = shop.chances.copy(), shop.uplift(OFFERED)[contacted]
        chances[contacted, OFFERED] += effect
        shop.purchases(datetime.date(2024, 7, 1), chances=chances).to_csv("july.csv", index=False)
        print(f"The offer's true effect on this list is {effect.mean():.4f}.")
    case _:
        sys.exit(__doc__)
