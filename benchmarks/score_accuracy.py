"""How well lift scores rank and keep their promise on real purchases, and how often they cry wolf.

python benchmarks/score_accuracy.py DATA_FOLDER
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from retail import common_categories, complete_journey, online_retail

import liftdb
from liftdb.demo.shop import simulate_shop

FIGURES = """
select * from (
    select count(*) as "segment-months", avg(Auc) as "AUC", avg(CountingAuc) as "AUC, counting",
        avg(Top100Lift) as "top-100 lift", avg(CountingTop100Lift) as "top-100 lift, counting",
        avg(CalibrationError) as "calibration error", count(*) filter (Verdict = 'broken') as "broken"
    from ScoreHealth where Auc is not null and Customers > 100
), (
    select count(*) as "checks of 2 and up", avg(abs(ActualLift / PredictedLift - 1)) as "mean absolute relative error",
        -- What a perfect promise would score: the mean absolute value of the checked month's own sampling error.
        avg(sqrt(2 / pi()) * (ActualHigh - ActualLow) / 3.92 / PredictedLift) as "the same from sampling alone",
        avg(ActualLift / PredictedLift) as "actual over predicted",
        avg((ActualLift >= LiftFloor)::integer) as "floor met", avg(LiftFloor / PredictedLift) as "floor over predicted"
    from LiftChecks where MinLiftScore > 1 and IsDistinct and ActualLift is not null
)
"""


def backtest(db: liftdb.Warehouse, start: str, end: str, **setup: object) -> pd.Series:
    db.scores.setup(**setup)
    db.scores.backtest(start, end)
    figures = db.sql(FIGURES).iloc[0]
    db.scores.drop(before="9999-01")
    return figures


def false_alarms(db: liftdb.Warehouse, customers: int, categories: int, months: int = 20) -> str:
    """Count the months in which a shop whose habits never change has a promise judged broken."""
    shop, history = simulate_shop(customers, categories), 6
    columns = {"date": "Date", "category": "CategoryCode", "market": "Market"}
    db.scores.setup(shop.history("2020-01", history + months), customers=shop.customers, **columns)
    start = pd.Period("2020-01") + history
    summary = db.scores.backtest(str(start), str(start + months - 1))
    floor = (summary["FloorMet"] * summary["Checks"]).sum() / summary["Checks"].sum()
    alarms = (summary["Broken"] > 0).sum()
    return f"{summary['Segments'].max()} segments: alarms in {alarms} of {months} months, floor met {floor:.1%}"


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        journey, retail = (liftdb.connect(Path(folder) / name) for name in ("journey.duckdb", "retail.duckdb"))
        setup = complete_journey(journey) | {"only": common_categories(journey)}
        invoices = online_retail(retail, data)
        results = {
            "Complete Journey": backtest(journey, "2017-06", "2017-12", **setup),
            "per-category": backtest(journey, "2017-06", "2017-12", **setup, ranker="per-category"),
            "audience new": backtest(journey, "2017-06", "2017-12", **setup, audience="new"),
            "Online Retail": backtest(retail, "2011-06", "2011-11", **invoices),
        }
        print(pd.DataFrame(results).to_string(float_format="{:.4g}".format), flush=True)
        for categories in (2, 10, 50):
            print(
                false_alarms(liftdb.connect(Path(folder) / f"steady{categories}.duckdb"), 5000, categories), flush=True
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
