# %% [markdown]
# # Whom does the e-mail persuade?
# Fit an uplift model on a past campaign, and score new customers on your own DuckDB connection.
# This file is in the percent format: Jupyter opens it with Jupytext, and `marimo convert` reads it.

# %%
import tempfile
from pathlib import Path

import duckdb

import liftdb
from liftdb.demo.experiment import simulate

folder = Path(tempfile.mkdtemp())
db = liftdb.connect(folder / "campaign.duckdb")

# %% [markdown]
# ## Fit
# The campaign is simulated, so the truth is known. Any frame will do: pandas, Polars, Arrow or a DuckDB relation.

# %%
campaign = simulate(20_000).rows
terms = {"treatment": "Arm", "control": "Control", "outcome": "Outcome", "id": "CustomerId"}
db.uplift.fit("spring", campaign, **terms, learner="t", compare=[])
print(db.sql("select Verdict from UpliftVerdicts").squeeze())

# %%
charts = db.charts()
charts["decile_uplift"].save(folder / "decile_uplift.png")
print(f"The charts: {', '.join(charts)}. One is saved in {folder}.")
charts["decile_uplift"]

# %% [markdown]
# ## Score on your own connection
# `attach` registers the UDFs there, so they read your tables, frames and Parquet files, and nothing is loaded.

# %%
prospects = simulate(5000, seed=1)
con = duckdb.connect()
con.register("prospects", prospects.rows.drop(columns=["Arm", "Outcome"]).assign(Truth=prospects.uplift))
db.attach(con)
scored = con.sql("select CustomerId, Truth, predict_uplift('spring', p) as Uplift from prospects p")
fifths = scored.select("*, ntile(5) over (order by Uplift desc) as Fifth")
print(fifths.aggregate("Fifth, round(avg(Uplift), 3) as Predicted, round(avg(Truth), 3) as Truth").order("Fifth"))

# %%
print(con.sql("select CustomerId, explain_uplift('spring', p) as Reasons from prospects p limit 3"))

# %% [markdown]
# ## Make a list
# A sale earns 20 and an e-mail costs 1, so an uplift above 0.05 pays. A holdout will measure the send.

# %%
worth_it = scored.filter("Uplift > 0.05").select("CustomerId, 'spring' as Experiment")
made = db.list.create("autumn", worth_it, holdout=0.1, output=folder / "autumn.csv")
print(made[["List", "Contacted", "HeldOut"]])
