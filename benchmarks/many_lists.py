"""Does each list stay true beside the others? docs/list-benchmarks.md has the figures.

python benchmarks/many_lists.py months   Three overlapping lists, of which one has an effect
python benchmarks/many_lists.py speed    One list among 100, against one among 10

Many months go at once through the templates that draw, measure and doubt a list.
"""

import datetime
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import liftdb
from liftdb.campaigns.making.freeze import taken_back
from liftdb.campaigns.making.send import Draw
from liftdb.campaigns.measuring.figures import figures
from liftdb.demo.shop import simulate_shop
from liftdb.sql import definition
from liftdb.store.session import Session

RUNS, BATCH, CUSTOMERS, HOLDOUT, MEAN_AMOUNT = 1000, 100, 2400, 0.25, np.exp(3 + 0.6**2 / 2)
QUERIES = {"A": np.arange(600), "B": np.arange(1300), "C": np.arange(0, CUSTOMERS, 2)}  # Places in the ranking.
rng = np.random.default_rng(0)


def draw(session: Session, ids: np.ndarray, name: str) -> np.ndarray:
    customers = session.take("ids", pa.table({"customer_id": ids.ravel().astype(str)}))
    asked = {"left_out": f"(from {customers} limit 0)", "draw": Draw(HOLDOUT, [], f"0:list:2025-06-01:{name}", "")}
    drawn = session.frame("campaigns/making/eligible.drawn", customers=customers, **asked)
    return np.isin(ids, drawn.loc[drawn["held_out"], "customer_id"].astype(int))


def simulate(session: Session, first_run: int, apart: str) -> pd.DataFrame:
    """Return each list's figures, doubt and true effect, in a batch of months."""
    chances = np.sort(rng.beta(1, 3, CUSTOMERS))[::-1]
    added, ids = 0.15 * (1 - chances), first_run * CUSTOMERS + np.arange(BATCH * CUSTOMERS).reshape(BATCH, -1)
    listed, held_out, barred = {}, {}, np.zeros(ids.shape, bool)
    for name, places in QUERIES.items():
        listed[name], held_out[name] = np.isin(np.arange(CUSTOMERS), places) & ~barred, draw(session, ids, name)
        barred |= {"nothing": False, "--rest-days": listed[name], "--suppress": listed[name] & ~held_out[name]}[apart]
    bought = rng.random(ids.shape) < chances + added * (listed["A"] & ~held_out["A"])
    spent = bought * rng.lognormal(3, 0.6, ids.shape)
    members = []
    for name in QUERIES:
        run, place = rows = np.nonzero(listed[name])
        columns = {"run": run, "name": name, "customer_id": ids[rows], "held_out": held_out[name][rows]}
        members.append(pd.DataFrame(columns | {"chance": chances[place], "bought": bought[rows], "spent": spent[rows]}))
    given, balance = session.take("given", pa.Table.from_pandas(pd.concat(members))), definition("lib/balance")
    session.con.execute(f"""
        insert into _liftdb.list_members by name
        select name || run as list, customer_id, held_out, chance as probability, chance as expected,
            bought::integer as converted, spent as revenue, true as is_first from {given};
        insert into _liftdb.lists by name
        select distinct name || run as list, date '2025-01-01' + run::integer as period, period as last_day,
            {HOLDOUT} as holdout, 0 as seed, false as is_late, false as is_foreign, period as created_at,
            'purchase' as target, 1 as length from {given};
        insert into _liftdb.list_balance by name {balance.of_draw("_liftdb.lists", "_liftdb.list_members")};
        insert into _liftdb.list_balance by name {balance.of_reach("_liftdb.lists")};
    """)
    members = session.keep("campaigns/measuring/figures.rows", lists="_liftdb.lists", members="_liftdb.list_members")
    found = figures(session, "_liftdb.lists", members)
    rows = session.con.sql(f"from {found} left join {balance.doubts()} using (list)").df()
    return rows.assign(truth=np.where(rows["list"].str[0] == "A", added[QUERIES["A"]].mean(), 0))


def months(db: liftdb.Warehouse) -> None:
    for apart in ("nothing", "--rest-days", "--suppress"):
        batches = []
        with db.store.write("simulation") as session:
            for first_run in range(0, RUNS, BATCH):
                with taken_back(session):
                    batches.append(simulate(session, first_run, apart))
        rows = pd.concat(batches)
        rows["in doubt"] = rows["doubt"].notna()
        for kind, truth in {"": rows["truth"], "revenue_": rows["truth"] * MEAN_AMOUNT}.items():
            rows[f"{kind}covered"] = truth.between(rows[f"{kind}low"], rows[f"{kind}high"])
            rows[f"{kind}width"] = rows[f"{kind}high"] - rows[f"{kind}low"]
        rows["right or in doubt"] = rows["covered"] | rows["in doubt"]
        shown = ["covered", "width", "revenue_covered", "revenue_width", "in doubt", "right or in doubt"]
        print(f"Kept apart by {apart}:", rows.groupby(rows["list"].str[0])[shown].mean().round(3).to_string(), sep="\n")


def speed(db: liftdb.Warehouse) -> None:
    shop = simulate_shop(20_000, categories=2)
    db.scores.setup(shop.history("2024-01", 6), date="Date", category="CategoryCode", amount="Amount")
    db.scores.refresh()
    query = "from CustomerScores where CategoryCode = '3491' and hash(CustomerId, {}) % 3 = 0"
    for first, count in [(0, 10), (10, 100)]:
        with db.store.write("lists"):
            for number in range(first, count):
                db.list.create(str(number), query.format(number), holdout=0.2)
        seconds = []
        for _ in range(3):
            trial = liftdb.connect(path := db.store.path.with_name("trial.duckdb"), threads=1)
            path.write_bytes(db.store.path.read_bytes())
            times = [time.process_time()]
            size = trial.list.create("new", query.format(-1), holdout=0.2)["Contacted"][0]
            times.append(time.process_time())
            trial.load("transactions", shop.purchases(datetime.date(2024, 7, 1)), append=True)
            times.append(time.process_time())
            trial.list.results("new")
            seconds.append(np.diff([*times, time.process_time()]))
        create, _, measure = np.median(seconds, axis=0)
        print(f"Among {count} lists that each contact {size:,}: create {create:.2f} CPU s, measure {measure:.2f}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        {"months": months, "speed": speed}[sys.argv[1]](liftdb.connect(Path(folder) / "lists.duckdb", threads=1))
