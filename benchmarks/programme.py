"""Do a control group's results and a list's early looks hold? docs/list-benchmarks.md has the figures.

python benchmarks/programme.py years     Years of overlapping lists, whose true total is known
python benchmarks/programme.py journey   Random control groups on Complete Journey, where nobody was contacted
python benchmarks/programme.py looks     A look on each of the first 20 days of a 21-day list
"""

import datetime
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from retail import complete_journey

import liftdb
from liftdb.campaigns.control.group import Group
from liftdb.campaigns.control.results import Spends
from liftdb.campaigns.measuring.progress import critical_value
from liftdb.purchases.engine import Engine
from liftdb.purchases.purchases import Purchases
from liftdb.sql import definition
from liftdb.terms.setup import Setup

RUNS, START = 1000, datetime.date(2025, 1, 1)
rng = np.random.default_rng(0)


def year(is_outside: np.ndarray) -> tuple[pa.Table, float, np.ndarray]:
    """Return half a year's sales before the start and a year's after, the true total, and each one's plain spend."""
    people = len(is_outside)
    rate, basket = rng.gamma(0.8, 0.3, people), rng.lognormal(3, 0.7, people)  # Orders a month, and their size.
    joined = np.where(rng.random(people) < 0.25, rng.integers(365, size=people), -183)
    mailed = (rng.random((people, 12, 2)) < [0.5, 0.3]) & is_outside[:, None, None]  # Two lists each month.
    usual = np.repeat(np.arange(people), rng.poisson(18 * rate))
    extra, month = np.nonzero(rng.random((people, 12)) < np.minimum(rate[:, None] * (mailed @ [0.2, 0.1]), 1))
    who = np.concatenate([np.arange(people), usual, extra])
    day = np.concatenate([joined, rng.integers(-183, 365, len(usual)), 30 * month + rng.integers(30, size=len(extra))])
    is_extra = np.arange(len(who)) >= people + len(usual)
    amount = basket[who] * rng.lognormal(0, 1, len(who)) * ((np.arange(len(who)) < people) | (day > joined[who]))
    refund = -amount * (rng.random(len(who)) < 0.08)
    rows = {"customer_id": np.tile(who, 2).astype(str), "day": np.datetime64(START) + np.tile(day, 2)}
    sales = pd.DataFrame(rows | {"amount": np.append(amount, refund)}).query("amount != 0")
    spend = np.bincount(who, (amount + refund) * (day > np.maximum(joined[who], -1)))
    return pa.Table.from_pandas(sales), (amount + refund)[is_extra].sum(), spend


def years(db: liftdb.Warehouse) -> None:
    rows = []
    with db.store.write("simulation") as session:
        for run in range(RUNS):
            group = Group(1, START, None, 0.1, f"run {run}")
            drawn = definition("lib/control").is_drawn("range::varchar", group)
            is_outside = session.con.sql(f"select not {drawn} as x from range(4000)").fetchnumpy()["x"]
            sales, truth, spend = year(is_outside)
            with session.scope():
                session.con.execute(f"create or replace table sales as from {session.take('sales', sales)}")
                purchases = Purchases(
                    Engine(session), Setup("transactions", "sales", "customer_id", "day", amount="amount")
                )
                found = Spends(purchases, START, group).effect(datetime.date(2025, 12, 31))
                [(low, high)] = session.con.sql(f"select low * customers, high * customers from {found}").fetchall()
            plain = 3.92 * is_outside.sum() * np.sqrt(spend.var() * (1 / is_outside.sum() + 1 / (~is_outside).sum()))
            rows.append({"covered": low <= truth <= high, "truth": truth, "width": high - low, "plain width": plain})
    print(pd.DataFrame(rows).mean().round(3).to_string())


def journey(db: liftdb.Warehouse) -> None:
    complete_journey(db)
    setup = Setup("transactions", "purchases", "household_id", "transaction_timestamp", amount="sales_value")
    with db.store.write("simulation") as session:
        purchases, since = Purchases(Engine(session), setup), datetime.date(2017, 7, 1)
        for through in (datetime.date(2017, 7, 31), datetime.date(2017, 12, 31)):
            excludes_zero = []
            for run in range(200):
                with session.scope():
                    found = Spends(purchases, since, Group(1, since, None, 0.1, f"run {run}")).effect(through)
                    [(low, high)] = session.con.sql(f"select low, high from {found}").fetchall()
                excludes_zero.append(not low <= 0 <= high)
            print(f"From July to {through}: {np.mean(excludes_zero):.1%} of 200 groups exclude 0.")


def looks(db: liftdb.Warehouse) -> None:
    customers, days, batch = 3000, 21, 100
    rate = rng.gamma(0.4, 0.05, customers)  # Purchases a day: most customers seldom buy, and a few nearly daily.
    base = np.mean(-np.expm1(-days * rate))
    detectable = 2.8 * np.sqrt(base * (1 - base) / (customers * 0.3 * 0.7))
    for times in (0, 1, 2):
        more = -np.log1p(-times * detectable / (1 - base)) / days  # A steady extra rate that gives this effect.
        found = []
        for _ in range(RUNS // batch):
            held_out = rng.random((batch, customers)) < 0.3
            orders = rng.poisson(days * (rate + more * ~held_out))
            run, who = np.divmod(np.repeat(np.arange(orders.size), orders.ravel()), customers)
            bought = {"list": run, "customer_id": who, "day": rng.integers(days, size=len(who))}
            everyone = dict(zip(["list", "customer_id"], np.indices(held_out.shape).reshape(2, -1), strict=True))
            with db.store.read() as session:
                members = session.take("members", pa.table(everyone | {"held_out": held_out.ravel()}))
                sales = session.take("sales", pa.table(bought | {"spent": rng.lognormal(3, 0.8, len(who))}))
                rows = session.frame(
                    "campaigns/measuring/progress.looks",
                    members=f"(select *, null::varchar as offer, true as is_first from {members})",
                    events=f"""(
                        select list, customer_id, date '{START}' + s.day::integer as day, sum(spent) as spent,
                            true as is_listed from {sales} s group by all
                    )""",
                    first_day=START,
                    through=START + datetime.timedelta(days - 2),
                    critical=critical_value(days),
                    is_lapse=False,
                    has_amounts=True,
                )
            for kind in ("", "revenue_"):
                is_called = (rows[f"{kind}low"] > 0) | (rows[f"{kind}high"] < 0)
                rows[f"{kind}called"] = rows["day"].dt.day.where(is_called)
            found.append(rows.groupby("list")[["called", "revenue_called"]].min())
        first = pd.concat(found)
        called, in_revenue = first.notna().mean()
        print(
            f"An effect of {times * detectable:.3f}: called in {called:.1%}, first on median day "
            f"{first['called'].median()}. Revenue's interval ever excludes 0 in {in_revenue:.1%}."
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        scratch = liftdb.connect(Path(folder) / "programme.duckdb", threads=1)
        scratch.sql("create table placeholder (n integer)")
        {"years": years, "journey": journey, "looks": looks}[sys.argv[1]](scratch)
