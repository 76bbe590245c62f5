"""How well lift scores rank and keep their promise on real purchases, and how often they cry wolf.

python benchmarks/score_accuracy.py DATA_FOLDER WORK_FOLDER [PART]...

The parts are the BACKTESTS of retail.py, which forecast_accuracy.py shares through WORK_FOLDER, and `alarms`.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from retail import BACKTESTS, backtested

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


def figures(name: str, data: Path, folder: Path) -> pd.Series:
    db, _ = backtested(name, data, folder)
    found = db.sql(FIGURES).iloc[0]
    if order := RECENCY_ORDERS.get(name):
        found["AUC, recency"] = db.sql(RECENCY.format(order=order)).iloc[0, 0]
    return found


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


def main(data: Path, folder: Path, parts: list[str]) -> None:
    results = {name: figures(name, data, folder) for name in parts if name != "alarms"}
    print(pd.DataFrame(results).to_string(float_format="{:.4g}".format), flush=True)
    for categories in (2, 10, 50) if "alarms" in parts else ():
        with tempfile.TemporaryDirectory() as scratch:
            print(false_alarms(liftdb.connect(Path(scratch) / "steady.duckdb"), 5000, categories), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or [*BACKTESTS, "alarms"])
