"""Do plans earn more as they learn? Whole years in simulated shops. docs/list-benchmarks.md has the figures.

python benchmarks/learning_plans.py PART [SHOPS] [FIRST SEED]

years     A year from wrong guesses, through liftdb's commands
right     The same from right guesses
nothing   The same where no offer does anything
stops     The same where the offer that is sent most stops working
tested    A plan by the effects of a test on the best scores alone
speed     The 25th plan against the first
"""

import contextlib
import datetime
import logging
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from offer_world import BUDGET, CUSTOMERS, KINDS, OFFERS, RIVALS, STOP_MONTH, World

import liftdb
from liftdb.demo.shop import simulate_shop

COLUMNS = {"date": "Date", "category": "CategoryCode"}
SCENARIOS = ("years", "right", "nothing", "stops")
HISTORY_MONTHS = 6


def first_day(month: int) -> datetime.date:
    """Month 1 is the first that is planned."""
    return (pd.Timestamp("2023-07-01") + pd.DateOffset(months=month - 1)).date()


@contextlib.contextmanager
def scored_shop(shop, seed: int) -> Iterator[liftdb.Warehouse]:
    """Yield a warehouse inside one write, which saves copying the file for each command."""
    with tempfile.TemporaryDirectory() as folder:
        db = liftdb.connect(Path(folder) / "shop.duckdb", threads=1)
        with db.store.write("benchmark"):
            db.scores.setup(shop.history(first_day(1 - HISTORY_MONTHS), HISTORY_MONTHS, seed), **COLUMNS)
            db.scores.refresh()
            yield db


def finish_month(db: liftdb.Warehouse, shop, seed: int, month: int, chances: np.ndarray) -> None:
    db.load("transactions", shop.purchases(first_day(month), seed, chances), append=True)
    db.scores.refresh(force=True)


def contacts_of(db: liftdb.Warehouse, name: str, offers: list[str]) -> np.ndarray:
    rows = db.sql(f"select CustomerId[2:]::integer as who, Arm from ListMembers where List = '{name}' and not HeldOut")
    sent = np.zeros((CUSTOMERS, len(offers)), bool)
    sent[rows["who"].to_numpy(int), rows["Arm"].map(offers.index).to_numpy(int)] = True
    return sent


def scores_and_kinds(db: liftdb.Warehouse, world: World) -> tuple[np.ndarray, np.ndarray]:
    """Return both by customer and category. A customer who has bought nothing yet has no score."""
    rows = db.sql(
        "select CustomerId[2:]::integer as who, CategoryCode::integer as code, Probability from CustomerScores"
    )
    scores = np.full(world.shop.chances.shape, np.nan)
    scores[rows["who"], np.searchsorted(world.shop.codes, rows["code"])] = rows["Probability"]
    bought = db.sql(
        "select CustomerId[2:]::integer as who, CategoryCode as code, count(*) as n from transactions group by all"
    )
    counts = np.zeros(scores.shape)
    counts[bought["who"], np.searchsorted(world.shop.codes, bought["code"].astype(int))] = bought["n"]
    return scores, World.kinds_of(counts)


def year(scenario: str, seed: int) -> Iterator[dict]:
    """The ideal and the rivals choose from the same scores, and each learns from outcomes of its own."""
    world = World(scenario, seed)
    offers, names = world.offers_file(), OFFERS["Offer"].tolist()
    rivals = {name: rule(world) for name, rule in RIVALS.items()}
    with scored_shop(world.shop, seed) as db:
        for month in range(1, 13):
            world.begin(month, *scores_and_kinds(db, world))
            try:
                plan, sent = db.list.plan(str(month), offers, budget=BUDGET), None
            except liftdb.InputError as error:
                assert "would be empty" in str(error), error
                plan, sent = None, np.zeros((CUSTOMERS, len(names)), bool)
            sent = contacts_of(db, str(month), names) if sent is None else sent
            row = world.account(sent) | {name: rival.play() for name, rival in rivals.items()}
            if plan is not None:
                plan = plan.set_index("Offer").loc[names]
                assert plan["BudgetUsed"].sum() <= BUDGET + 1e-5
                made, is_sent = world.gains(sent), plan["Customers"] > 0
                is_covered = (plan["ExpectedGainLow"] <= made) & (made <= plan["ExpectedGainHigh"])
                row |= {"promised": plan["ExpectedGain"].sum(), "spent": plan["BudgetUsed"].sum()}
                row |= {"gains covered": is_covered[is_sent].sum(), "gains": is_sent.sum()}
            finish_month(db, world.shop, seed, month, world.chances_after(sent))
            known = db.sql("from OfferEffects where Kind != 'all'")
            truth = np.expm1(world.log_ratios[known["Offer"].map(names.index), known["Kind"].map(KINDS.index)])
            yield row | {
                "effects covered": ((known["Low"] <= truth) & (truth <= known["High"])).sum(),
                "effects": len(known),
            }


def summarize(scenario: str, rows: pd.DataFrame) -> None:
    rows = rows.fillna(0)
    print(f"{scenario}, {rows['shop'].nunique()} shops:")
    if scenario == "nothing":
        print(f"  In month 12 the plans spend {rows.query('month == 12')['spent'].mean() / BUDGET:.2f} of the budget.")
    else:
        months = rows.query("month >= 7") if scenario == "years" else rows
        shares = months[["liftdb", *RIVALS]].sum() / months["ideal"].sum()
        print(f"  Months {months['month'].min()} to 12 earn, of the ideal: {shares.drop('ideal').round(3).to_dict()}")
    if scenario == "stops":
        before, after = (
            rows.query(f"month == {month}").set_index("shop")["best offer"] for month in (STOP_MONTH - 1, 10)
        )
        halved = (after <= before / 2).sum()
        print(
            f"  The offer keeps {after.sum() / before.sum():.2f} of its contacts in month 10; halved in {halved} shops."
        )
    late = rows.query("month >= 4").sum()
    print(f"  From month 4, promised {late['promised']:,.0f} and made {late['liftdb']:,.0f}.", end=" ")
    rates = [f"{late[f'{name} covered'] / late[name]:.1%} of {late[name]:,.0f} {name}" for name in ("gains", "effects")]
    print(f"The intervals cover {' and '.join(rates)}.", flush=True)


def run(scenario: str, seeds: range) -> None:
    rows = [{"shop": seed, "month": month} | row for seed in seeds for month, row in enumerate(year(scenario, seed), 1)]
    summarize(scenario, pd.DataFrame(rows))


def tested(seeds: range, increase: float = 0.5, value: float = 20, cost: float = 0.5, discount: float = 1) -> None:
    found = []
    for seed in seeds:
        shop = simulate_shop(CUSTOMERS, 3, seed)
        code, without = shop.codes[2], shop.chances[:, 2]
        with_offer, chances = 1 - (1 - without) ** (1 + increase), shop.chances.copy()
        with scored_shop(shop, seed) as db:
            best = f"from CustomerScores where CategoryCode = '{code}' order by LiftScore desc limit {CUSTOMERS // 5}"
            db.list.create("test", best, holdout=0.3, arm=["x"])
            chances[:, 2] = np.where(contacts_of(db, "test", ["x"])[:, 0], with_offer, without)
            finish_month(db, shop, seed, 1, chances)
            db.uplift.fit("test", list="test", compare=())
            db.uplift.score("test", as_of=str(first_day(2)))
            terms = {"Offer": "x", "CategoryCode": code, "Cost": cost, "Value": value, "Discount": discount}
            try:
                promised = db.list.plan("plan", pd.DataFrame([terms | {"Experiment": "test"}])).squeeze()
            except liftdb.InputError as error:
                print(f"Shop {seed}: {error}")
                continue
            sent = contacts_of(db, "plan", ["x"])[:, 0]
        made = np.sum(((value - discount) * with_offer - value * without - cost)[sent])
        found.append(
            (promised["ExpectedGain"], made, promised["ExpectedGainLow"] <= made <= promised["ExpectedGainHigh"])
        )
    promised, made, is_covered = np.transpose(found)
    print(f"{len(found)} plans promised {promised.sum():,.0f} and made {made.sum():,.0f}.", end=" ")
    print(f"{(made > 0).sum()} made money, and the interval covered {is_covered.sum():.0f}.")


def speed() -> None:
    """Two plans a month for a year, each with its own half of the customers."""
    world = World("years", 0)
    offers, names = world.offers_file(), OFFERS["Offer"].tolist()

    def seconds(db: liftdb.Warehouse) -> float:
        times = []
        for _ in range(5):
            start = time.process_time()
            db.list.plan("timed", offers, budget=BUDGET, dry_run=True)
            times.append(time.process_time() - start)
        return min(times)

    with scored_shop(world.shop, 0) as db:
        first = seconds(db)
        for month in range(1, 13):
            world.begin(month, *scores_and_kinds(db, world))
            for half in (0, 1):
                query = f"from CustomerScores where hash(CustomerId) % 2 = {half}"
                db.list.plan(f"{month}-{half}", offers, query=query, budget=BUDGET)
            sent = contacts_of(db, f"{month}-0", names) | contacts_of(db, f"{month}-1", names)
            finish_month(db, world.shop, 0, month, world.chances_after(sent))
        last = seconds(db)
    print(f"The first plan takes {first:.2f} CPU seconds, and the 25th {last:.2f}: {last / first:.2f} times as many.")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    logging.disable(logging.WARNING)
    part, shops, start = sys.argv[1], int([*sys.argv, 20][2]), int([*sys.argv, 0, 0][3])
    seeds = range(start, start + shops)
    if part in SCENARIOS:
        run(part, seeds)
    else:
        {"tested": lambda: tested(seeds), "speed": speed}[part]()
