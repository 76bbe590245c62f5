"""The simulated shop of docs/tutorial.md. It writes its files to the current folder.

python examples/shop.py history          January to June 2024, as history.csv
python examples/shop.py july LIST.csv    1 July to 4 August, with the list's offers sent on 15 July, as july.csv
python examples/shop.py august PLAN.csv  The rest of August, with the plan sent on the 12th, as early.csv and late.csv
python examples/shop.py 2024-09 PLAN.csv  Any later month, with the plan sent on its first day, as 2024-09.csv
"""

import datetime
import sys

import numpy as np
import pandas as pd

from liftdb.demo.shop import simulate_shop

shop = simulate_shop(20_000, categories=4)


def after_the_send(contacts: pd.DataFrame, sent: str, days: int) -> pd.DataFrame:
    """Return the purchases in the offers' days. A reminder does little, and other offers win some customers over.

    An offer adds as much on each day that it runs. The effects below are those of three weeks.
    """
    chances = shop.chances * days / 31
    for (offer, code), rows in contacts.groupby(["Offer", "CategoryCode"]):
        got, category = shop.customers["CustomerId"].isin(rows["CustomerId"]), list(shop.codes).index(code)
        effect = (np.full(got.sum(), 0.01) if offer == "reminder" else shop.uplift(category)[got]) * days / 21
        chances[got, category] += effect
        print(f"The true effect of {offer} on its customers is {effect.mean():.2%}.")
    purchases = shop.purchases(pd.Timestamp(sent).date(), seed=1, chances=chances)
    later = np.random.default_rng(0).integers(days, size=len(purchases))
    return purchases.assign(Date=pd.Timestamp(sent) + pd.to_timedelta(later, "D"))


match sys.argv[1:]:
    case ["history"]:
        shop.history("2024-01", 6).to_csv("history.csv", index=False)
    case ["july", contacts]:
        before = shop.purchases(datetime.date(2024, 7, 1)).query("Date < '2024-07-15'")
        after = after_the_send(pd.read_csv(contacts).rename(columns={"Arm": "Offer"}), "2024-07-15", 21)
        pd.concat([before, after]).to_csv("july.csv", index=False)
    case ["august", contacts]:
        before = shop.purchases(datetime.date(2024, 8, 1)).query("'2024-08-05' <= Date < '2024-08-12'")
        august = pd.concat([before, after_the_send(pd.read_csv(contacts), "2024-08-12", 20)])
        august.query("Date <= '2024-08-21'").to_csv("early.csv", index=False)
        august.query("Date > '2024-08-21'").to_csv("late.csv", index=False)
    case [month, contacts]:
        purchases = after_the_send(pd.read_csv(contacts), f"{month}-01", pd.Period(month).days_in_month)
        purchases.to_csv(f"{month}.csv", index=False)
    case _:
        sys.exit(__doc__)
