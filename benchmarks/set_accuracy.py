"""How well weekly, quarterly, spend and lapse sets rank and keep their promise, and how often a weekly one cries wolf.

python benchmarks/set_accuracy.py [journey] [quarters] [alarms] [windows]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
from retail import common_categories, complete_journey
from score_accuracy import FIGURES

import liftdb
from liftdb.demo.shop import simulate_shop
from liftdb.scores.windows import WINDOWS

SETS = {"weekly": {"every": "week"}, "spend": {"target": "spend"}, "lapse": {"target": "lapse"}}
SHOP_COLUMNS = {"date": "Date", "category": "CategoryCode", "market": "Market"}
# The mean AUC of ranking by the days since the last purchase, as ScoreHealth has it for the model and for counting.
RECENCY = """
with bought as (select distinct household_id::varchar as CustomerId, product_category as CategoryCode,
    transaction_timestamp::date as Day from purchases where sales_value > 0),
ranked as (
    select Period, s.CategoryCode, Outcome, (rank() over ties + (count(*) over same - 1) / 2) as Place
    from ScoreHistory s asof left join bought b
        on s.CustomerId = b.CustomerId and s.CategoryCode = b.CategoryCode and s.Period > b.Day
    where Outcome is not null
    window ties as (partition by Period, s.CategoryCode order by Day {order}),
        same as (partition by Period, s.CategoryCode, Day)
),
segments as (
    select sum(Outcome) as n, (sum(Place * Outcome) - n * (n + 1) / 2) / nullif(n * (count(*) - n), 0) as Auc
    from ranked group by Period, CategoryCode having count(*) > 100
)
select avg(Auc) from segments
"""
RECENCY_ORDERS = {"weekly": "nulls first", "lapse": "desc"}


def figures(db: liftdb.Warehouse, name: str) -> pd.Series:
    found = db.sql(f"set search_path = '{name},main'; {FIGURES}").iloc[0]
    if order := RECENCY_ORDERS.get(name):
        found["AUC, recency"] = db.sql(f"set search_path = '{name},main'; {RECENCY.format(order=order)}").iloc[0, 0]
    return found


def journey(folder: Path) -> pd.DataFrame:
    db = liftdb.connect(folder / "journey.duckdb")
    setup = complete_journey(db) | {"only": common_categories(db)}
    for name, options in SETS.items():
        db.scores.setup(**setup, **options, set=name)
        db.scores.backtest("2017-09-04" if name == "weekly" else "2017-06", "2017-12", set=name)
    return pd.DataFrame({name: figures(db, name) for name in SETS})


def quarterly(db: liftdb.Warehouse, seed: int) -> pd.Series:
    shop = simulate_shop(10_000, 20, seed)
    db.scores.setup(shop.history("2021-01", 36, seed), customers=shop.customers, every="quarter", **SHOP_COLUMNS)
    db.scores.backtest("2022-Q1", "2023-Q4")
    return figures(db, "main")


def quarters(folder: Path) -> pd.DataFrame:
    return quarterly(liftdb.connect(folder / "quarters.duckdb"), seed=0).to_frame("quarterly")


def alarms(folder: Path) -> pd.DataFrame:
    """A guard that stopped a week would end the backtest, so that it ends at all means that none did."""
    db, shop = liftdb.connect(folder / "steady.duckdb"), simulate_shop(5000, 10)
    db.scores.setup(shop.history("2020-01", 30), customers=shop.customers, every="week", **SHOP_COLUMNS)
    weeks = db.scores.backtest("2020-07-06", "2022-06-05")
    counts = pd.Series({"weeks": len(weeks), "weeks with an alarm": (weeks["Broken"] > 0).sum()})
    return pd.concat([counts, figures(db, "main")]).to_frame("steady, weekly")


def windows(folder: Path) -> pd.DataFrame:
    """Try shorter and longer windows than those in use, on a third of the categories."""
    db, results = liftdb.connect(folder / "windows.duckdb"), {}
    setup = complete_journey(db) | {"only": sorted(common_categories(db))[::3]}
    in_use = dict(WINDOWS)
    for factor in (0.5, 1, 2):
        for every, usual in in_use.items():
            scaled = {step: round(factor * getattr(usual, step)) for step in ("training", "pooling", "drift")}
            WINDOWS[every] = replace(usual, **scaled)
        db.scores.setup(**setup, every="week")
        db.scores.backtest("2017-08-07", "2017-10-29")
        results[f"weeks x {factor}"] = figures(db, "main")
        db.scores.drop(set="main")
        results[f"quarters x {factor}"] = quarterly(liftdb.connect(folder / f"quarters{factor}.duckdb"), seed=1)
    WINDOWS.update(in_use)
    return pd.DataFrame(results).sort_index(axis="columns")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (journey, quarters, alarms, windows)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            print(parts[name](Path(scratch)).to_string(float_format="{:.4g}".format), flush=True)
