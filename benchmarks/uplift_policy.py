"""What does the recommended plan truly earn, beside the best simple rule and EconML's policy forest?

Each run draws a new world. In every other world the effects vary by customer, and only there does the forest run.
Usage: python benchmarks/uplift_policy.py [RUNS [ARMS [FIRST_SEED]]]
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from econml.policy import DRPolicyForest
from scipy.special import expit
from sklearn.dummy import DummyClassifier
from uplift_peers import outcome_trees

import liftdb

ROWS_PER_ARM, CUSTOMERS, FEATURES = 4_000, 10_000, 6
VALUE = 10
ARMS = np.array(["none", "a", "b", "c"])
SHAPES = [np.sign, np.tanh, lambda x: (x > 0.7) * 2 - 0.5, lambda x: np.abs(x).clip(max=2) * 1.5 - 1.2]


def world(rng: np.random.Generator, rows: int, arms: int, varies: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the features, each row's chance of buying in each arm, and each arm's cost. Control comes first."""
    x = rng.normal(size=(rows, FEATURES))
    alone = 0.1 + 0.5 * expit(rng.uniform(-2.5, -1) + x[:, :3] @ rng.normal(0, 0.6, 3))
    chances = [alone]
    for _ in range(arms):
        shape = SHAPES[rng.integers(len(SHAPES))](x[:, rng.integers(FEATURES)])
        chances.append(alone + rng.uniform(0.02, 0.09) + varies * rng.uniform(0.02, 0.1) * shape)
    return x, np.column_stack(chances).clip(0, 1), np.r_[0, rng.uniform(0.1, 0.5, arms)]


def contest(db, seed: int, arms: int) -> dict[str, object]:
    """Return the true profit of each method's plan, for customers who were not in the experiment."""
    rng, varies = np.random.default_rng(seed), seed % 2 == 1
    tried = ROWS_PER_ARM * (arms + 1)
    x, chances, costs = world(rng, tried + CUSTOMERS, arms, varies)
    got = rng.integers(arms + 1, size=tried)
    bought = rng.binomial(1, chances[np.arange(tried), got])
    gains = (VALUE * (chances - chances[:, :1]) - costs)[tried:]

    rows = pd.DataFrame(x).add_prefix("f").assign(id=np.arange(len(x)))
    roles = {"treatment": "arm", "control": "none", "outcome": "bought", "id": "id"}
    verdicts = db.uplift.fit("trial", rows[:tried].assign(arm=ARMS[got], bought=bought), **roles, compare=())
    db.uplift.score("trial", rows[tried:])
    db.uplift.policy("trial", value=VALUE, cost=dict(zip(ARMS[1:], costs[1:], strict=False)))
    listed = db.sql("select if(Contact, Arm, 'none') as Arm from ContactList order by CustomerId::int")
    advised = db.sql("from PolicyComparison where Recommended").iloc[0]

    net = VALUE * bought - costs[got]
    plans = {
        "liftdb": pd.Index(ARMS).get_indexer(listed.Arm),
        "simple": np.argmax(np.bincount(got, net) / np.bincount(got)),
        "ideal": gains.argmax(axis=1),
    }
    if varies:
        models = {"model_regression": outcome_trees(), "model_propensity": DummyClassifier(), "random_state": 0}
        forest = DRPolicyForest(**models, n_estimators=60, max_depth=3, min_samples_leaf=100, n_jobs=1)
        plans["EconML forest"] = forest.fit(net, got, X=x[:tried]).predict(x[tried:])
    earned = {name: gains[np.arange(CUSTOMERS), plan].sum() for name, plan in plans.items()}
    states_profit = advised.Policy != "No contact"
    return earned | {
        "varies": varies,
        "targeting helps": verdicts.TargetingHelps.any(),
        "targeted": advised.Policy == "Targeted",
        "stated": advised.Profit,
        "covered": float(advised.Low <= earned["liftdb"] <= advised.High) if states_profit else np.nan,
    }


def main(runs: int = 200, arms: int = 1, first_seed: int = 0) -> None:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        db = liftdb.connect(Path(folder) / "policy.duckdb", threads=1)
        with db.store.write("benchmark"):
            for seed in range(first_seed, first_seed + runs):
                results.append(contest(db, seed, arms))
                print(pd.Series(results[-1]).to_json(), file=sys.stderr, flush=True)
    table = pd.DataFrame(results)
    print(table.groupby("varies").mean().round(3).to_string())
    print(table.mean().round(3).to_string())
    for rival in ("simple", "EconML forest"):
        lead = (table.liftdb - table[rival]).groupby(table.varies).agg(["mean", "sem"])
        print(f"liftdb less {rival}\n{lead.round(1).to_string()}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main(*map(int, sys.argv[1:]))
