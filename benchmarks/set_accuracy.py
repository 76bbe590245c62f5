"""How well a quarterly set keeps its promise, how often a weekly one cries wolf, and what other windows would do.

python benchmarks/set_accuracy.py [quarters] [alarms] [windows]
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

SHOP_COLUMNS = {"date": "Date", "category": "CategoryCode", "market": "Market"}


def figures(db: liftdb.Warehouse) -> pd.Series:
    return db.sql(FIGURES).iloc[0]


def quarterly(db: liftdb.Warehouse, seed: int) -> pd.Series:
    shop = simulate_shop(10_000, 20, seed)
    db.scores.setup(shop.history("2021-01", 36, seed), customers=shop.customers, every="quarter", **SHOP_COLUMNS)
    db.scores.backtest("2022-Q1", "2023-Q4")
    return figures(db)


def quarters(folder: Path) -> pd.DataFrame:
    return quarterly(liftdb.connect(folder / "quarters.duckdb"), seed=0).to_frame("quarterly")


def alarms(folder: Path) -> pd.DataFrame:
    """A guard that stopped a week would end the backtest, so that it ends at all means that none did."""
    db, shop = liftdb.connect(folder / "steady.duckdb"), simulate_shop(5000, 10)
    db.scores.setup(shop.history("2020-01", 30), customers=shop.customers, every="week", **SHOP_COLUMNS)
    weeks = db.scores.backtest("2020-07-06", "2022-06-05")
    counts = pd.Series({"weeks": len(weeks), "weeks with an alarm": (weeks["Broken"] > 0).sum()})
    return pd.concat([counts, figures(db)]).to_frame("steady, weekly")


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
        results[f"weeks x {factor}"] = figures(db)
        db.scores.drop(set="main")
        results[f"quarters x {factor}"] = quarterly(liftdb.connect(folder / f"quarters{factor}.duckdb"), seed=1)
    WINDOWS.update(in_use)
    return pd.DataFrame(results).sort_index(axis="columns")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quarters, alarms, windows)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            print(parts[name](Path(scratch)).to_string(float_format="{:.4g}".format), flush=True)
