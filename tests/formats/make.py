"""Keep a small warehouse of the current format, for every later release to open.

A released format's sample is written by that release: run this with the release installed.
"""

import lzma
import sys
import tempfile
from pathlib import Path

import duckdb
import pandas as pd

import liftdb
from liftdb.demo.shop import simulate_shop

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from everything import add_the_rest  # noqa: E402
from shops import COLUMNS  # noqa: E402

with tempfile.TemporaryDirectory() as folder:
    path, shop = Path(folder) / "sample.duckdb", simulate_shop(700, categories=2)
    db, sales = liftdb.connect(path), shop.history("2024-01", 7)
    best = f"select top {{}} * from CustomerScores where CategoryCode = '{shop.codes[0]}' order by LiftScore desc"
    db.load("sales", sales[sales["Date"] < "2024-05-01"])
    db.scores.setup("sales", customers=shop.customers, min_customers=20, min_conversions=5, **COLUMNS)

    db.scores.refresh("2024-05")
    db.list.create("measured", best.format(400), holdout=0.3)
    offer = {"Offer": "gift", "CategoryCode": shop.codes[1], "Cost": 0.1, "Value": 20, "Increase": 0.5}
    db.list.plan("measured plan", pd.DataFrame([offer]), holdout=0.3, margin=0.4)
    db.load("sales", sales[sales["Date"].dt.month == 5], append=True)

    db.scores.refresh("2024-06")
    db.list.create("first", best.format(180), holdout=0.2, output=Path(folder) / "first.csv")
    db.list.create("second", best.format(600), holdout=0.2, suppress=Path(folder) / "first.csv")
    db.load("sales", sales[sales["Date"] >= "2024-06-01"], append=True)

    db.scores.refresh("2024-07")
    db.list.create("running", best.format(400), holdout=0.3, sent="2024-07-25", days=21, seed=7)
    add_the_rest(db, customers=1000)
    db.suppress(shop.customers[["CustomerId"]].iloc[::25])
    with db.store.write("compact", compact=True):
        pass
    with duckdb.connect(path, read_only=True) as con:
        [(number,)] = con.execute("select value from _liftdb.settings where name = 'format'").fetchall()
    (HERE / f"{number}.duckdb.xz").write_bytes(lzma.compress(path.read_bytes()))
