"""How well the number of buyers is forecast: a category's, a tenth of the ranking's, and a list's.

python benchmarks/forecast_accuracy.py DATA_FOLDER WORK_FOLDER [PART]...

The backtests stay in WORK_FOLDER, and one that is there is not run again. It runs on any release.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from retail import BACKTESTS, backtested

import liftdb
from liftdb.demo.shop import Shop, simulate_shop

MONTHLY = ("journey", "retail", "cdnow")
PARTS = [*MONTHLY, "superstore", "new", "weekly", "spend", "seasons"]
LEADS = "LiftScore >= 2"
RULES = {
    "LiftScore of 2 or more": LEADS,
    "A random third of those": f"{LEADS} and md5_number_lower(CustomerId || CategoryCode || Period) % 3 = 0",
    "Those with no row in demographics": f"{LEADS} and CustomerId not in (from demographics)",
    "Those who did not buy it in 30 days": f"{LEADS} and coalesce(Idle > 30, true)",
    "LiftScore from 2 to 3": f"{LEADS} and LiftScore < 3",
    "Never bought it": "Idle is null",
    "Nothing bought in 90 days": "Away > 90",
    "The top 100": "Rank <= 100",
    "The lower half": "Percentile <= 50",
}
MIXED_RULE = "2 or more, categories mixed"
BY_CATEGORY, MIXED = "Period || CategoryCode", "Period || md5_number_lower(CustomerId) % 10"
SCORED = """
create temp table bought as
select distinct "{customer}"::varchar as Buyer, {category}::varchar as Code, "{date}"::date as Day
from purchases where "{amount}" > 0 and "{customer}" is not null;

create temp table scored as
select s.*, Period - own.Day as Idle, Period - anything.Day as Away
from ScoreHistory s
    asof left join bought own on CustomerId = own.Buyer and CategoryCode = own.Code and Period > own.Day
    asof left join (select distinct Buyer, Day from bought) anything
        on CustomerId = anything.Buyer and Period > anything.Day
where Outcome is not null
"""
# The naive rule counts last month's buyers among those who were customers before it, as the scores do.
TOTALS = """
with firsts as (select Buyer, min(Day) as First from bought group by Buyer),
naive as (
    select date_trunc('month', Day) + interval 1 month as Period, Code as CategoryCode, count(distinct Buyer) as Naive
    from bought join firsts using (Buyer) where First < date_trunc('month', Day) group by all
),
totals as (select Period, CategoryCode, sum(Outcome) as Actual, sum(Probability) as Expected from scored group by all)
select count(*) as "category-months", avg(abs(ln(Expected / Actual))) as "error",
    avg(abs(ln(Naive / Actual))) as "as many as last month", "error" / "as many as last month" as "ratio"
from totals join naive using (Period, CategoryCode) where Actual >= 10
"""
TENTHS = """
select tenth, sum(ExpectedOutcome) as expected, sum(Outcome) as actual, actual / expected as ratio
from (select *, ntile(10) over (partition by Period, Market, CategoryCode order by Rank) as tenth from scored)
group by tenth order by tenth
"""
# A list counts if it expects ten buyers.
LISTS = """
with leads as (from scored where {rule})
select left(Cohort, 10) as period, Expected, Actual, (Actual >= AtLeast)::integer as met, AtLeast / Expected as least,
    (Actual between Low and High)::integer as covered, (High - Low) / Expected as width
from list_forecast('leads', grp := {cohort}, outcome := Outcome)
where Cohort in (select {cohort} from leads group by all having sum(Probability) >= 10)
"""


def judge(name: str, data: Path, folder: Path) -> pd.DataFrame:
    """Print a backtest's figures, and return its lists that mix all categories."""
    db, setup = backtested(name, data, folder)
    category = f'"{setup["category"]}"' if "category" in setup else "'all'"
    with db.store.read() as session:
        con = session.con
        con.execute(SCORED.format(**setup | {"category": category}))
        if not BACKTESTS[name].options:
            show(f"{name}: mean absolute log error where ten or more bought", con.sql(TOTALS).df())
        show(f"{name}: tenths of the ranking, the best first", con.sql(TENTHS).df().set_index("tenth").T)
        has_demographics = BACKTESTS[name].load is BACKTESTS["journey"].load
        lists = {
            label: con.sql(LISTS.format(rule=rule, cohort=BY_CATEGORY)).df()
            for label, rule in RULES.items()
            if has_demographics or "demographics" not in rule
        }
        lists[MIXED_RULE] = con.sql(LISTS.format(rule=LEADS, cohort=MIXED)).df()
    show(f"{name}: lists", pd.DataFrame({label: rates(own) for label, own in lists.items() if len(own)}).T)
    return lists[MIXED_RULE].assign(period=lambda mixed: name + mixed["period"])


def rates(lists: pd.DataFrame) -> dict[str, float]:
    """A period's lists err together, so the standard errors are clustered by period."""

    def error(column: str) -> float:
        misses = (lists[column] - lists[column].mean()).groupby(lists["period"]).sum()
        return misses.std() * np.sqrt(len(misses)) / len(lists)

    return {
        "lists": len(lists),
        "AtLeast met": lists["met"].mean(),
        "(error)": error("met"),
        "covered": lists["covered"].mean(),
        "(its error)": error("covered"),
        "AtLeast / Expected": lists["least"].mean(),
        "Actual / Expected": lists["Actual"].sum() / lists["Expected"].sum(),
        "width": lists["width"].mean(),
    }


def seasonal_history(shop: Shop, months: int, strength: float) -> pd.DataFrame:
    """Each category's rate follows a yearly wave, which peaks in a month of its own at e^strength times its mean."""
    peaks = np.random.default_rng(0).integers(12, size=len(shop.codes))
    frames = []
    for month in pd.date_range("2022-01", periods=months, freq="MS"):
        factors = np.exp(strength * np.cos(2 * np.pi * (month.month - peaks) / 12))
        frames.append(shop.purchases(month.date(), chances=1 - (1 - shop.chances) ** factors))
    return pd.concat(frames)


def seasons(folder: Path) -> pd.DataFrame:
    """Return the mean absolute error of each category's summed Probability, in shops with a known season."""
    errors = {}
    for strength in (0, 0.3, 1):
        db = liftdb.connect(path := folder / f"seasons{strength}.duckdb")
        if not path.exists():
            history = seasonal_history(simulate_shop(10_000, 10), 30, strength)
            db.scores.setup(history, date="Date", category="CategoryCode")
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


def show(title: str, figures: pd.DataFrame) -> None:
    print(title, figures.to_string(float_format="{:.3f}".format), "", sep="\n", flush=True)


def main(data: Path, folder: Path, parts: list[str]) -> None:
    mixed = {name: judge(name, data, folder) for name in parts if name != "seasons"}
    if mixed.keys() >= set(MONTHLY):
        show("Mixed lists, pooled", pd.DataFrame([rates(pd.concat(mixed[name] for name in MONTHLY))]))
    if "seasons" in parts:
        show("Simulated seasons", seasons(folder))


if __name__ == "__main__":
    main(
        Path(sys.argv[1]),
        Path(sys.argv[2]),
        sys.argv[3:] or PARTS,
    )
