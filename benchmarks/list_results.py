"""Do a list's intervals, forecast and planned size hold? docs/list-benchmarks.md has the figures.

python benchmarks/list_results.py shop                     Two offers whose true effects are known
python benchmarks/list_results.py size                     Tests sized by sample_size
python benchmarks/list_results.py journey journey.duckdb   Lists that nobody contacted, on Complete Journey

Many runs go through the templates behind ListResults at once, over one set of scores.
"""

import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

import liftdb
from liftdb.campaigns.measuring.figures import figures
from liftdb.demo.shop import simulate_shop
from liftdb.sql import definition

RUNS, BATCH, DAYS = 1000, 100, 21
rng = np.random.default_rng(0)


def results(db: liftdb.Warehouse, members: pd.DataFrame, offers: list[str] | None) -> pd.DataFrame:
    """Return the stored form of ListResults, for members that have a list, a score, a length, an arm and outcomes."""
    expected = definition("lib/lists").expected("probability", "null::double", "'purchase'", "length")
    with db.store.read() as session, session.scope():
        given = session.take("given", pa.Table.from_pandas(members, preserve_index=False))
        rows = f"""
            from (from _liftdb.list_members limit 0) union all by name
            select * exclude (length), {expected} as expected from {given}
        """
        lists = f"""
            from (from _liftdb.lists limit 0) union all by name
            select distinct list, length, 'purchase' as target, {offers or "null"}::varchar[] as offers from {given}
        """
        lists, members = session.create("table", "lists", lists), session.create("table", "members", rows)
        found = figures(session, lists, session.keep("campaigns/measuring/figures.rows", lists=lists, members=members))
        return session.con.table(found.name).df()


def shop(db: liftdb.Warehouse) -> None:
    world, length, mean_amount = simulate_shop(4000, categories=4), DAYS / 31, np.exp(3 + 0.6**2 / 2)
    db.scores.setup(world.history("2024-01", 6), date="Date", category="CategoryCode", amount="Amount")
    db.scores.refresh()
    leads = db.sql("select top 2000 * from CustomerScores where CategoryCode = '3705' order by LiftScore desc")
    who = leads["CustomerId"].str[1:].astype(int).to_numpy()
    effects = {"coupon": world.uplift(2)[who], "reminder": np.full(len(who), 0.02)}

    def run(number: int) -> pd.DataFrame:
        held_out, offer = rng.random(len(who)) < 0.3, rng.choice(list(effects), len(who))
        chances = world.chances[who] * length
        for name, effect in effects.items():
            chances[:, 2] += effect * (~held_out & (offer == name))
        bought = rng.random(chances.shape) < chances
        rows = {"list": str(number), "customer_id": leads["CustomerId"], "category": "3705", "length": length}
        rows |= {"probability": leads["Probability"], "held_out": held_out, "offer": np.where(held_out, None, offer)}
        spent = (bought * rng.lognormal(3, 0.6, bought.shape)).sum(axis=1)
        return pd.DataFrame(rows | {"converted": bought[:, 2].astype(int), "revenue": spent})

    batches = (pd.concat(map(run, range(start, start + BATCH))) for start in range(0, RUNS, BATCH))
    for name, rows in pd.concat(results(db, batch, list(effects)) for batch in batches).groupby("offer"):
        effect = effects[str(name)].mean()
        for kind, truth in {"": effect, "adjusted_": effect, "revenue_": effect * mean_amount}.items():
            covered = (rows[f"{kind}low"] <= truth) & (truth <= rows[f"{kind}high"])
            print(f"{name}, {kind}effect {truth:.4f}: covered in {covered.mean():.1%} of {len(rows)} runs")


def size(db: liftdb.Warehouse) -> None:
    for base, effect, holdout in [(0.1, 0.02, 0.5), (0.2, 0.05, 0.1), (0.02, 0.02, 0.3)]:
        customers = int(db.sql(f"select sample_size({base}, {effect}, holdout := {holdout})").iloc[0, 0])
        found = []
        with db.store.read() as session:
            for _ in range(RUNS // BATCH):
                treated = rng.random(BATCH * customers) >= holdout
                bought = rng.random(treated.size) < base + effect * treated
                runs = np.arange(treated.size) // customers
                session.con.register("trials", pa.table({"run": runs, "got": treated, "bought": bought}))
                query = "select Low > 0 from experiment_effect('trials', got, bought, grp := run)"
                found += session.con.execute(query).fetchall()
        print(f"{base} + {effect}, holdout {holdout}: {customers:,} customers, found in {np.mean(found):.1%}")


def journey(db: liftdb.Warehouse, path: str) -> None:
    """One list per category and month, of all its customers, if they expect 100 buyers. It is sent on the 8th."""
    with duckdb.connect(path, read_only=True, config={"threads": 1}) as con:
        [(setup,)] = con.execute("select value::json from _liftdb.settings where name = 'scores'").fetchall()
        names = con.execute("select $1->>'customer', $1->>'category', $1->>'date', $1->>'source'", [setup]).fetchall()
        [(customer, category, date, table)] = names
        members = con.sql(f"""
            with bought as (
                select distinct {customer}::varchar as CustomerId, {category}::varchar as CategoryCode,
                    date_trunc('month', {date})::date as Month
                from {table} where day({date}) between 8 and 7 + {DAYS}
            )
            select Month || CategoryCode as list, Month as month, CustomerId as customer_id, CategoryCode as category,
                Probability as probability, CategorySpread as category_spread, ShopSpread as shop_spread,
                {DAYS} / day(last_day(Month)) as length, (b.Month is not null)::integer as converted
            from ScoreHistory left join bought b using (CustomerId, CategoryCode, Month)
            where Outcome is not null
            qualify sum(Probability) over (partition by Month, CategoryCode) >= 100
            order by list, customer_id
        """).df()
    members["held_out"] = rng.random(len(members)) < 0.2
    rows = pd.concat(results(db, each.drop(columns="month"), None) for _, each in members.groupby("month"))
    ratio = (rows["adjusted_high"] - rows["adjusted_low"]) / (rows["high"] - rows["low"])
    print(f"{len(rows)} lists. Adjusted is narrower in {(ratio < 1).mean():.1%}, wider in {(ratio > 1).mean():.1%}.")
    print(f"Median narrowing: {1 - ratio.median():.1%}, and where it is narrower {1 - ratio[ratio < 1].median():.1%}.")
    for kind in ("", "adjusted_"):
        print(f"{kind}effect excludes 0 in {((rows[f'{kind}low'] > 0) | (rows[f'{kind}high'] < 0)).mean():.1%}")
    print(f"Actual over expected: {rows['conversions'].sum() / rows['expected'].sum():.3f}.")
    print(f"AtLeast was reached by {(rows['conversions'] >= rows['at_least']).mean():.1%}.")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        scratch = liftdb.connect(Path(folder) / "lists.duckdb", threads=1)
        scratch.sql("create table placeholder (n integer)")
        {"shop": shop, "size": size, "journey": journey}[sys.argv[1]](scratch, *sys.argv[2:])
