# %% [markdown]
# # Lift scores from a classifier of your own
# Train any model, have liftdb turn its scores into LiftScores, and check their promise a month later.
# This file is in the percent format: Jupyter opens it with Jupytext, and `marimo convert` reads it.

# %%
import tempfile
from pathlib import Path

import duckdb
from sklearn.linear_model import LogisticRegression

import liftdb
from liftdb.demo.shop import simulate_shop

folder = Path(tempfile.mkdtemp())
db = liftdb.connect(folder / "shop.duckdb")
con = duckdb.connect()
con.register("sales", simulate_shop(8000, categories=3).history("2024-01", 7))

# %% [markdown]
# ## Your features
# One row per month, customer and category: what was known before the month, and whether they bought in it.

# %%
rows = con.sql("""
    with purchases as (from sales where Amount > 0),
    months as (select unnest([date '2024-04-01', '2024-05-01', '2024-06-01', '2024-07-01']) as Month),
    categories as (select distinct CategoryCode from purchases)
    select Month, CustomerId, k.CategoryCode,
        ln(1 + count(*) filter (Date < Month and p.CategoryCode = k.CategoryCode)) as Habit,
        ln(1 + count(*) filter (Date < Month)) as Activity,
        ln(Month - max(Date::date) filter (Date < Month)) as Absence,
        bool_or(date_trunc('month', Date) = Month and p.CategoryCode = k.CategoryCode)::integer as Outcome
    from purchases p, months, categories k
    group by Month, CustomerId, k.CategoryCode
    having min(Date) < Month
    order by all
""").df()

# %% [markdown]
# ## Your classifier
# It learns from April alone, so May, June and July are months that it never saw.

# %%
inputs = ["Habit", "Activity", "Absence"]
april = rows[rows["Month"] == "2024-04-01"]
model = LogisticRegression().fit(april[inputs], april["Outcome"])
scored = rows[rows["Month"] > "2024-04-01"].assign(RawScore=lambda later: model.decision_function(later[inputs]))
scored = scored.drop(columns=inputs)


def known_on(day):
    """Return the scores so far, without the outcomes of the month that starts on this day."""
    so_far = scored[scored["Month"] <= day]
    return so_far.assign(Outcome=so_far["Outcome"].where(so_far["Month"] < day))


# %% [markdown]
# ## 1 June: publish
# May's outcomes give the curve that turns June's raw scores into LiftScores.

# %%
db.scores.standardize(known_on("2024-06-01"))
leads = db.sql("select CustomerId, CategoryCode, LiftScore from CustomerScores where LiftScore >= 2")
print(f"{len(leads):,} leads are promised at least twice the base rate, as a group.")

# %% [markdown]
# ## 1 July: check
# June's outcomes are in. Did each group convert as promised?

# %%
db.scores.standardize(known_on("2024-07-01"))
print(db.check(as_of="2024-07-01")[["CategoryCode", "Customers", "Conversions", "Auc", "Verdict"]])

# %%
charts = db.charts()
charts["lift_points"].save(folder / "lift_points.png")
print(f"The charts: {', '.join(charts)}. One is saved in {folder}.")
charts["lift_points"]

# %% [markdown]
# ## Join the scores with your own data
# A frame is a table in `db.sql`, and your own connection can attach the warehouse.

# %%
query = """
    select l.CategoryCode, count(*) as Leads, avg(Outcome) / avg(BaseRate) as ActualLift
    from {{ leads }} l join ScoreHistory using (CustomerId, CategoryCode)
    where Month = '2024-06-01'
    group by all order by all
"""
print(db.sql(query, leads=leads))

# %%
db.attach(con)
print(con.sql("select CategoryCode, max(LiftScore) from warehouse.CustomerScores group by all order by all"))
