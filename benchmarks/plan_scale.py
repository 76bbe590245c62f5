"""`list plan` beside a refresh of the same shop, with an offer for each of its 20 categories."""

import os
from pathlib import Path

import numpy as np
from refresh_scale import Cost, measured, month_by_month, refresh_cost


def large_plan(folder: Path, customers: int = 2_700_000) -> None:
    for db in month_by_month(folder, customers, 2):
        ordinary = refresh_cost(db)
    offers = db.sql("select distinct CategoryCode as Offer, CategoryCode from CustomerScores order by all")
    increases = np.random.default_rng(0).uniform(0.2, 0.6, len(offers))
    offers = offers.assign(Cost=0.1, Value=40, Discount=2, Increase=increases)
    for part in (10, 1):
        size = customers // part
        offers = offers.assign(MinCustomers=size // 200, MaxCustomers=size // 20)
        offers.to_csv(file := folder / "offers.csv", index=False)
        query = f"select distinct CustomerId from CustomerScores where hash(CustomerId) % {part} = 0"
        options = ["--budget", size / 4, "--max-per-customer", 2, "--holdout", 0.1, "--query", query]
        cpu_before = sum(os.times()[2:4])
        seconds, peak, _ = measured("list", "plan", db.store.path, part, "--offers", file, *options)
        cost = Cost(seconds, sum(os.times()[2:4]) - cpu_before)
        print(f"A plan of {size:,}: {cost}, {peak:.2f} GB; over the refresh, {cost.over(ordinary)}", flush=True)
