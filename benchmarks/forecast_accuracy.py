"""How well list_forecast holds for lists cut in many ways, and what foreseeing the season gains.

python benchmarks/forecast_accuracy.py DATA_FOLDER [journey] [retail] [sets] [seasons]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from retail import common_categories, complete_journey, households_with_demographics, online_retail

import liftdb
from liftdb.demo.shop import Shop, simulate_shop

LEADS = "LiftScore >= 2"
RULES = {
    "LiftScore of 2 or more": LEADS,
    "A random third of those": f"{LEADS} and md5_number_lower(CustomerId || CategoryCode || Period) % 3 = 0",
    "Those with no row in demographics": f"{LEADS} and CustomerId not in (from demographics)",
    "Those who did not buy it in 30 days": f"{LEADS} and coalesce(Idle > 30, true)",
    "LiftScore from 2 to 3": f"{LEADS} and LiftScore < 3",
    "Never bought it": "Idle is null",
    "The top 100": "Rank <= 100",
    "The lower half": "Percentile <= 50",
}
BY_CATEGORY, MIXED = "Period || CategoryCode", "Period || md5_number_lower(CustomerId) % 10"
# A list counts if it expects ten buyers.
FIGURES = """
with leads as (from scored where {rule}),
lists as (
    from list_forecast('leads', grp := {cohort}, outcome := Outcome)
    where Cohort in (select {cohort} from leads group by all having sum(Probability) >= 10)
)
select count(*) as "lists", avg((Actual >= AtLeast)::integer) as "AtLeast met",
    avg(AtLeast / Expected) as "AtLeast / Expected",
    sum(Actual) / sum(Expected) as "Actual / Expected", avg((Actual between Low and High)::integer) as "covered",
    avg((High - Low) / Expected) as "width", avg(abs(Actual / Expected - 1)) as "error"
from lists
"""


def judge(db: liftdb.Warehouse, setup: dict, rules: dict[str, str], name: str = "main") -> pd.DataFrame:
    """Return the figures of each rule's lists, one for each category and period, and of lists that mix them all."""
    with db.store.read() as session:
        session.con.execute(f"""
            create temp table scored as
            with bought as (
                select distinct "{setup["customer"]}"::varchar as Buyer, "{setup["category"]}" as Code,
                    "{setup["date"]}"::date as Day
                from purchases where "{setup["amount"]}" > 0
            )
            select s.*, Period - Day as Idle
            from {name}.ScoreHistory s asof left join bought
                on CustomerId = Buyer and CategoryCode = Code and Period > Day
            where Outcome is not null
        """)
        queries = {label: FIGURES.format(rule=rule, cohort=BY_CATEGORY) for label, rule in rules.items()}
        queries["2 or more, all categories mixed"] = FIGURES.format(rule=LEADS, cohort=MIXED)
        return pd.DataFrame({label: session.con.sql(query).df().iloc[0] for label, query in queries.items()}).T


def groceries(folder: Path) -> tuple[liftdb.Warehouse, dict]:
    db = liftdb.connect(folder / "journey.duckdb")
    db.sql("drop table if exists purchases; drop table if exists demographics")
    households_with_demographics(db)
    return db, complete_journey(db) | {"only": common_categories(db)}


def journey(folder: Path, _: Path) -> pd.DataFrame:
    db, setup = groceries(folder)
    db.scores.setup(**setup)
    db.scores.backtest("2017-06", "2017-12")
    return judge(db, setup, RULES)


def sets(folder: Path, _: Path) -> pd.DataFrame:
    db, setup = groceries(folder)
    db.scores.setup(**setup, set="weekly", every="week")
    db.scores.backtest("2017-09-04", "2017-12", set="weekly")
    db.scores.setup(**setup, set="spend", target="spend")
    db.scores.backtest("2017-06", "2017-12", set="spend")
    return pd.concat({name: judge(db, setup, dict(list(RULES.items())[:5]), name) for name in ("weekly", "spend")})


def retail(folder: Path, data: Path) -> pd.DataFrame:
    db = liftdb.connect(folder / "retail.duckdb")
    db.scores.setup(**(setup := online_retail(db, data)))
    db.scores.backtest("2011-06", "2011-11")
    return judge(db, setup, {label: rule for label, rule in RULES.items() if "demographics" not in rule})


def seasonal_history(shop: Shop, months: int, strength: float) -> pd.DataFrame:
    """Each category's rate follows a yearly wave, which peaks in a month of its own at e^strength times its mean."""
    peaks = np.random.default_rng(0).integers(12, size=len(shop.codes))
    frames = []
    for month in pd.date_range("2022-01", periods=months, freq="MS"):
        factors = np.exp(strength * np.cos(2 * np.pi * (month.month - peaks) / 12))
        frames.append(shop.purchases(month.date(), chances=1 - (1 - shop.chances) ** factors))
    return pd.concat(frames)


def seasons(folder: Path, _: Path) -> pd.DataFrame:
    """The mean absolute error of each category's summed Probability. It runs on any release of liftdb."""
    errors = {}
    for strength in (0, 0.3, 1):
        db = liftdb.connect(folder / f"seasons{strength}.duckdb")
        db.scores.setup(seasonal_history(simulate_shop(10_000, 10), 30, strength), date="Date", category="CategoryCode")
        db.scores.backtest("2024-01", "2024-06", force=True)
        errors[f"strength {strength}"] = db.sql("""
            select avg(abs(Actual / Expected - 1)) as error,
                avg(sqrt(2 / pi() * Variance) / Expected) as "from chance alone"
            from (
                select sum(Outcome) as Actual, sum(Probability) as Expected,
                    sum(Probability * (1 - Probability)) as Variance
                from ScoreHistory group by Month, CategoryCode
            )
        """).iloc[0]
    return pd.DataFrame(errors).T


if __name__ == "__main__":
    parts = {part.__name__: part for part in (journey, retail, sets, seasons)}
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[2:] or parts:
            figures = parts[part](Path(scratch), Path(sys.argv[1]))
            print(part, figures.to_string(float_format="{:.3f}".format), sep="\n", flush=True)
