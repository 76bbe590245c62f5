"""How close does `uplift fit` come to the true effect, beside its peers? They all get the same rows.

Usage: python benchmarks/uplift_accuracy.py [SEEDS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from uplift_peers import PEERS, numbers

import liftdb
from liftdb.demo.experiment import WORLDS, simulate

TRAINING, NEW = 20_000, 10_000
ROLES = {"treatment": "Arm", "control": "Control", "outcome": "Outcome", "id": "CustomerId"}


def errors(db, world: str, seed: int) -> dict[str, float]:
    rows, truth = simulate(TRAINING + NEW, world=world, seed=seed)
    training = np.arange(len(rows)) < TRAINING
    db.uplift.fit("trial", rows[training], **ROLES, compare=())
    db.uplift.score("trial", rows[~training])
    predictions = {"auto": db.sql("select Uplift from UpliftScores order by CustomerId").Uplift.to_numpy()}
    x = numbers(rows.drop(columns=["CustomerId", "Arm", "Outcome"]), training)
    treated, y = (rows.Arm == "Email").to_numpy(int)[training], rows.Outcome.to_numpy(float)[training]
    predictions |= {name: peer(x[training], treated, y, x[~training]) for name, peer in PEERS.items()}
    return {name: np.sqrt(np.mean((uplift - truth[~training]) ** 2)) for name, uplift in predictions.items()}


def main(seeds: int = 4) -> None:
    means = {}
    with tempfile.TemporaryDirectory() as folder:
        db = liftdb.connect(Path(folder) / "accuracy.duckdb", threads=1)
        for world in WORLDS:
            means[world] = pd.DataFrame([errors(db, world, seed) for seed in range(seeds)]).mean()
            print(world, means[world].round(4).to_dict(), file=sys.stderr)
    table = pd.DataFrame(means).T
    ratios = pd.DataFrame(
        {"/ S": table.auto / table["Klosterman S"], "/ best": table.auto / table[[*PEERS]].min(axis=1)}
    )
    print(f"Mean RMSE over {seeds} seeds\n{table.join(ratios).round(4).to_string()}")
    print("Geometric mean: {:.3f} of the S-learner's, {:.3f} of each world's best peer's".format(*gmean(ratios)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
