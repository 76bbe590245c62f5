"""Whether the scores stay true in simulated shops that mail their best customers, fade, or change suddenly.

python benchmarks/true_scores.py [mail [SHOPS] | fading | crowd | columns]
"""

import logging
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import liftdb
from liftdb.demo.shop import Shop, simulate_shop

MONTHS = list(pd.date_range("2021-01", periods=60, freq="MS").date)
HISTORY = 8  # Months before the first refresh.
COLUMNS = {"date": "Date", "category": "CategoryCode", "amount": "Amount"}
TOP_FIFTH = "select * from CustomerScores where Percentile > 80"


@contextmanager
def warehouse(sales: pd.DataFrame, **options: object) -> Iterator[liftdb.Warehouse]:
    """Yield a shop that is set up, inside one write so that no command pays for a copy of the file."""
    with tempfile.TemporaryDirectory() as folder:
        db = liftdb.connect(Path(folder) / "shop.duckdb", threads=1)
        with db.store.write("benchmark"):
            db.load("sales", sales)
            db.scores.setup("sales", **COLUMNS, **options)
            yield db


def cells(shop: Shop, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows' places in the shop's chances."""
    return rows["CustomerId"].str[1:].astype(int).to_numpy(), shop.codes.searchsorted(rows["CategoryCode"].astype(int))


def mailed_year(seed: int, holdout: float, increase: float) -> list[dict]:
    """Mail each category's top fifth every month. Return that group's forecast beside its truth with no mail."""
    shop, rng, months = simulate_shop(10_000, 3, seed), np.random.default_rng(seed), []
    with warehouse(shop.history(MONTHS[0], HISTORY, seed)) as db:
        for number, month in enumerate(MONTHS[HISTORY : HISTORY + 12], 1):
            db.scores.refresh(force=True)
            forecast = db.sql(f"with leads as ({TOP_FIFTH}) from list_forecast('leads', grp := CategoryCode)")
            db.list.create(name := f"month {number}", TOP_FIFTH, holdout=holdout)
            members = db.sql(f"select CustomerId, CategoryCode, HeldOut from ListMembers where List = '{name}'")
            for (_, own), promised in zip(members.groupby("CategoryCode"), forecast.itertuples(), strict=True):
                truth = shop.chances[cells(shop, own)]
                left_alone = (rng.random((200, len(truth))) < truth).sum(axis=1)
                months.append(
                    {
                        "month": number,
                        "ratio": promised.Expected / truth.sum(),
                        "met": np.mean(left_alone >= promised.AtLeast),
                    }
                )
            chances, contacted = shop.chances.copy(), cells(shop, members[~members["HeldOut"]])
            chances[contacted] = 1 - (1 - chances[contacted]) ** (1 + increase)
            db.load("sales", shop.purchases(month, seed, chances), append=True)
        db.scores.refresh(force=True)
        broken = db.sql("select count(*) filter (Verdict = 'broken') from ScoreHealth").iloc[0, 0]
    return [each | {"broken": broken} for each in months if each["month"] >= 3]


def mail(shops: str = "3") -> None:
    for seed, (holdout, increase) in enumerate((h, i) for h in (0.1, 0.2) for i in (0, 0.5, 1)):
        years = [pd.DataFrame(mailed_year(100 * shop + seed, holdout, increase)) for shop in range(int(shops))]
        rows = pd.concat(years)
        print(
            f"Holdout {holdout:.0%}, mail adds {increase:.0%}: Expected over the truth {rows['ratio'].mean():.3f}, "
            f"AtLeast met {rows['met'].mean():.1%}, {sum(year['broken'][0] for year in years)} of "
            f"{36 * len(years)} promises broken",
            flush=True,
        )


def fading() -> None:
    """Customers arrive for a year and a half, and each buys at their own pace until they leave for good."""
    shop, rng = simulate_shop(30_000, 2), np.random.default_rng(0)
    arrives = np.where(rng.random(30_000) < 0.6, 0, rng.integers(18, size=30_000))
    leaves = arrives + rng.exponential(rng.gamma(2, 8, 30_000))
    here = [((arrives <= number) & (number <= leaves))[:, None] for number in range(48)]
    chances = 1 - (1 - shop.chances) ** 3
    sales = pd.concat(shop.purchases(month, chances=chances * own) for month, own in zip(MONTHS, here, strict=False))
    with warehouse(sales, every="quarter") as db:
        db.scores.backtest("2022-Q1", "2024-Q4", force=True)
        print(tenths_by_half(db))


def tenths_by_half(db: liftdb.Warehouse) -> str:
    """Return actual over expected buyers, in each tenth of the ranking that expects or gets 300."""
    ratios = db.sql("""
        select half, tenth, sum(Outcome) / sum(Probability) as ratio
        from (
            select *, ntile(10) over (partition by Period, Market, CategoryCode order by Rank) as tenth,
                case when Period < median(Period) over () then 'first' else 'second' end as half
            from ScoreHistory where Outcome is not null
        )
        group by half, tenth having greatest(sum(Outcome), sum(Probability)) >= 300
    """)
    return ratios.pivot(index="half", columns="tenth", values="ratio").round(2).to_string()


def crowd() -> None:
    """In one month, 2,400 customers buy once and never again."""
    shop = simulate_shop(5000, 6)
    once = pd.DataFrame({"CustomerId": [f"N{number}" for number in range(2400)], "Amount": 20.0})
    once = once.assign(Date=pd.Timestamp(MONTHS[11]) + pd.to_timedelta(once.index % 28, "D"))
    sales = pd.concat([shop.history(MONTHS[0], 16), once.assign(CategoryCode=shop.codes[once.index % 6])])
    with warehouse(sales) as db:
        db.scores.backtest(str(MONTHS[11]), str(MONTHS[15]), force=True)
        print(db.sql("from list_forecast('ScoreHistory', grp := Period, outcome := Outcome)").to_string())


def columns() -> None:
    """A column of recent orders, which would leak if read as it is today, and an honest one of each customer's pace."""
    shop = simulate_shop(10_000, 3)
    sales = shop.history(MONTHS[0], HISTORY + 5)
    for feature in (None, "RecentOrders", "Pace"):

        def people(month: int) -> pd.DataFrame:
            recent = sales[sales["Date"].between(str(MONTHS[month - 3]), str(MONTHS[month]), inclusive="left")]
            orders = shop.customers["CustomerId"].map(recent["CustomerId"].value_counts()).fillna(0)
            return shop.customers.assign(RecentOrders=orders, Pace=shop.chances.sum(axis=1).round(3))

        earlier = sales[sales["Date"] < str(MONTHS[HISTORY])]
        with warehouse(earlier, customers=people(HISTORY), feature=[feature] if feature else []) as db:
            aucs = []
            for month in range(HISTORY, HISTORY + 5):
                db.load("customers", people(month), replace=True)
                db.scores.refresh()
                bought = sales[sales["Date"].dt.to_period("M") == pd.Period(MONTHS[month], "M")]
                scores, outcomes = db.sql("from CustomerScores"), np.zeros(shop.chances.shape)
                outcomes[cells(shop, bought)] = 1
                by_category = [own for _, own in scores.groupby("CategoryCode")]
                aucs.append(
                    np.mean([roc_auc_score(outcomes[cells(shop, own)], own["RawScore"]) for own in by_category])
                )
                db.load("sales", bought, append=True)
        print(f"{feature or 'No column'}: the AUC that each refresh delivered was {np.round(aucs, 3)}", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {"mail": mail, "fading": fading, "crowd": crowd, "columns": columns}
    for part in sys.argv[1:2] or parts:
        parts[part](*sys.argv[2:])
