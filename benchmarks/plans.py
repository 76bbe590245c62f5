"""Does a plan earn more, and do its measured figures hold? docs/list-benchmarks.md has the figures.

python benchmarks/plans.py profit     A plan from an earlier test, against the top LiftScores and a plan by Probability
python benchmarks/plans.py coverage   Offers whose true Increase is known
python benchmarks/plans.py journey    Plans that nobody sent, on Complete Journey
"""

import datetime
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from retail import common_categories, complete_journey

import liftdb
from liftdb.campaigns.measuring.offers import offer_figures
from liftdb.demo.shop import simulate_shop
from liftdb.udfs.plans.allocator import allocate
from liftdb.udfs.plans.choices import Problem

COLUMNS = {"date": "Date", "category": "CategoryCode", "amount": "Amount"}
VALUE, DISCOUNT, COST, HOLDOUT, BATCH = 20, 2, 0.3, 0.3, 50
rng = np.random.default_rng(0)


def profit(folder: Path) -> None:
    for seed in range(3):
        db, shop = liftdb.connect(folder / f"{seed}.duckdb", threads=1), simulate_shop(20_000, 3, seed)
        print(f"Shop {seed}, true profit: {_profits(db, shop)}", flush=True)


def _profits(db, shop, budget: float = 3000) -> dict[str, int]:
    codes, effects = shop.codes.astype(str).tolist(), np.column_stack([shop.uplift(each) for each in range(3)])
    db.scores.setup(shop.history("2024-01", 6), **COLUMNS)
    db.scores.refresh()
    chances = shop.chances.copy()
    for column, code in enumerate(codes):
        db.list.create(code, f"from CustomerScores where CategoryCode = '{code}'", holdout=0.5)
        sent = db.sql(f"select CustomerId[2:]::integer as who from ListMembers where List = '{code}' and not HeldOut")
        chances[sent["who"], column] += effects[sent["who"], column]
    db.load("transactions", shop.purchases(datetime.date(2024, 7, 1), chances=chances), append=True)
    db.scores.refresh(force=True)
    for code in codes:
        db.uplift.fit(code, list=code, compare=())
        db.uplift.score(code, as_of="2024-08-01")
    terms = {"Cost": COST, "Value": VALUE, "Discount": DISCOUNT}
    offers, limits = pd.DataFrame({"Offer": codes, "CategoryCode": codes} | terms), {"max_per_customer": 3}
    db.list.plan("plan", offers.assign(Experiment=codes), budget=budget, holdout=0, **limits)
    spend = f"{COST} + {DISCOUNT} * Probability"
    rivals = {
        "top LiftScores": f"(partition by CategoryCode order by LiftScore desc, CustomerId) <= {budget / 3}",
        "by Probability": f"(order by Probability desc, CustomerId, CategoryCode) <= {budget}",
    }
    queries = {name: f"from CustomerScores qualify sum({spend}) over {rule}" for name, rule in rivals.items()}
    profits = {}
    for name, query in ({"plan": "from ListMembers where List = 'plan'"} | queries).items():
        rows = db.sql(query)
        sent = rows["CustomerId"].str[1:].astype(int), rows["CategoryCode"].map(codes.index).astype(int)
        profits[name] = round(np.sum(VALUE * effects[sent] - DISCOUNT * (shop.chances + effects)[sent] - COST))
    return profits


def measured(db: liftdb.Warehouse, scores: np.ndarray, runs: int, buy: Callable) -> pd.DataFrame:
    """Plan on the scores `runs` times, and return each offer's figures. `buy` gives the outcomes and true effects."""
    customers, offers = scores.shape
    with_offer = 1 - (1 - scores) ** 1.5
    spend = COST + DISCOUNT * with_offer
    gain = VALUE * (with_offer - scores) - spend
    limits = np.full(offers + 1, -np.inf), np.append(np.full(offers, customers // 3), 0.6 * customers)

    def run(number: int) -> pd.DataFrame:
        order, counted = rng.permutation(customers), rng.binomial(customers, 1 - HOLDOUT)
        place, offer = np.nonzero(
            allocate(Problem(gain[order], spend[order], np.arange(offers), 2, *limits), counted).plan
        )
        who, held_out = order[place], place >= counted
        rows = {"list": str(number), "arm": offer.astype(str), "held_out": held_out, "expected": scores[who, offer]}
        return pd.DataFrame(rows | buy(who, offer, held_out)).assign(cost=COST, discount=DISCOUNT, spend=0)

    found = []
    for first in range(0, runs, BATCH):
        members = pd.concat(map(run, range(first, first + BATCH)))
        with db.store.read() as session:
            rows = session.take("members", pa.Table.from_pandas(members))
            terms = f"(select distinct list, arm as offer, {VALUE} as value, false as is_amount from {rows})"
            figures = session.con.table(offer_figures(session, rows, terms).name).df()
        sent = members[~members["held_out"]].groupby(["list", "arm"]).agg({"truth": "mean", "earned": "sum"})
        found.append(figures.join(sent, on=["list", "offer"]))
    return pd.concat(found)


def coverage(folder: Path) -> None:
    db, shop = liftdb.connect(folder / "shop.duckdb", threads=1), simulate_shop(12_000, categories=3)
    db.scores.setup(shop.history("2024-01", 6), **COLUMNS)
    db.scores.refresh()
    scores = db.sql("from CustomerScores").pivot(index="CustomerId", columns="CategoryCode", values="Probability")
    scored = scores.to_numpy()
    odds = 1.3 * scored / (1 - scored)
    worlds = {"the scores, at 1.3 times their odds": odds / (1 + odds)}
    worlds["the shop's hidden ones"] = shop.chances[scores.index.str[1:].astype(int)]
    for name, without in worlds.items():
        print(f"The true chances are {name}.")
        _cover(db, scored, without)


def _cover(db: liftdb.Warehouse, scores: np.ndarray, without: np.ndarray) -> None:
    increases = np.array([0.8, 0.5, 0.3])
    with_offer = 1 - (1 - without) ** (1 + increases)

    def buy(who: np.ndarray, offer: np.ndarray, held_out: np.ndarray) -> dict:
        p0, p1 = without[who, offer], with_offer[who, offer]
        converted = (rng.random(len(who)) < np.where(held_out, p0, p1)).astype(int)
        return {"converted": converted, "truth": p1 - p0, "earned": (VALUE - DISCOUNT) * p1 - VALUE * p0 - COST}

    for offer, rows in measured(db, scores, 1000, buy).groupby("offer"):
        covered = (
            rows["truth"].between(rows["low"], rows["high"]),
            rows["earned"].between(rows["gain_low"], rows["gain_high"]),
        )
        print(
            f"Increase {increases[int(offer)]}: measured {rows['increase'].mean():.3f} ± {rows['increase'].sem():.3f}. "
            f"Effect covered in {covered[0].mean():.1%} (width {(rows['high'] - rows['low']).mean():.3f}), "
            f"Gain in {covered[1].mean():.1%} (width {(rows['gain_high'] - rows['gain_low']).mean():.0f}).",
            flush=True,
        )


def journey(folder: Path) -> None:
    db = liftdb.connect(folder / "journey.duckdb", threads=1)
    db.scores.setup(**complete_journey(db), only=sorted(common_categories(db))[::12])
    db.scores.backtest("2017-11", "2017-11")
    rows = db.sql("from ScoreHistory").pivot(index="CustomerId", columns="CategoryCode")
    bought = rows["Outcome"].to_numpy(int)
    found = measured(
        db,
        rows["Probability"].to_numpy(),
        200,
        lambda who, offer, _: {"converted": bought[who, offer], "truth": 0, "earned": 0},
    ).dropna(subset="low")
    print(f"{((found['low'] > 0) | (found['high'] < 0)).mean():.1%} of {len(found):,} offers' intervals exclude 0.")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        {"profit": profit, "coverage": coverage, "journey": journey}[sys.argv[1]](Path(folder))
