import numpy as np
import pandas as pd
import pytest
from shops import COLUMNS, month

from liftdb.demo.shop import simulate_shop


@pytest.mark.full
def test_the_loop_from_scores_to_a_policy_that_earns_more(db, cli, tmp_path):
    def run(*command):
        result = cli(*command[:2], db.store.path, *command[2:])
        assert result.code == 0, result.err
        return result.out

    def index(ids):
        return ids.str[1:].astype(int).to_numpy()

    shop = simulate_shop(20_000, categories=4)
    effect = shop.uplift(2)
    db.scores.setup(shop.history("2024-01", 6), **COLUMNS)
    run("scores", "refresh")
    leads = "select top {} * from CustomerScores where CategoryCode = '3705' order by LiftScore desc"
    run("list", "create", "july", "--query", leads.format(15_000), "--holdout", 0.4, "-o", tmp_path / "july.csv")

    contacted, chances = index(pd.read_csv(tmp_path / "july.csv")["CustomerId"]), shop.chances.copy()
    chances[contacted, 2] += effect[contacted]
    db.load("transactions", shop.purchases(month(7), chances=chances), append=True)
    assert "july" in run("list", "results")
    result = db.sql("from ListResults").squeeze()
    assert result["Low"] < effect[contacted].mean() < result["High"]

    assert "Targeting beats random" in run("uplift", "fit", "offer", "--list", "july")
    run("scores", "refresh")
    run("uplift", "score", "offer", "--as-of", "2024-08-01")
    run("uplift", "policy", "offer", "--value", 20, "--cost", 1.5)
    run("list", "create", "august", "--query", "from ContactList where Contact", "--holdout", 0.1)
    by_uplift = index(db.sql("from ListMembers where List = 'august'")["CustomerId"])
    by_lift = index(db.sql(leads.format(len(by_uplift)))["CustomerId"])
    profit = {"uplift": np.sum(20 * effect[by_uplift] - 1.5), "lift": np.sum(20 * effect[by_lift] - 1.5)}
    assert profit["uplift"] > max(profit["lift"], 0)

    # The same campaign as a file of ids, arms and outcomes.
    file = db.sql("select CustomerId as Who, HeldOut, Outcome from ListMembers where List = 'july'")
    columns = {"id": "Who", "treatment": "HeldOut", "control": True, "outcome": "Outcome"}
    db.uplift.fit("again", file, as_of="2024-07-01", compare=(), **columns)
    db.uplift.score("again", file[["Who"]], as_of="2024-08-01")
    scores = db.sql("from UpliftScores where Experiment = 'again'")
    assert np.corrcoef(scores["Uplift"], effect[index(scores["CustomerId"])])[0, 1] > 0.5
