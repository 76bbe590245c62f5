"""How close does `auto` come to the true effect, beside its peers? Every model learns from the same rows.

Usage: python benchmarks/uplift_accuracy.py [SEEDS]
"""

import sys

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.stats import gmean
from uplift_peers import PEERS, numbers

from liftdb.demo.experiment import WORLDS, simulate
from liftdb.udfs.features import Feature, matrix
from liftdb.udfs.training import LEARNERS
from liftdb.udfs.trial import Trial

TRAINING, NEW = 20_000, 10_000


def errors(world: str, seed: int) -> dict[str, float]:
    rows, truth = simulate(TRAINING + NEW, world=world, seed=seed)
    columns, training = rows.drop(columns=["CustomerId", "Arm", "Outcome"]), np.arange(len(rows)) < TRAINING
    treated, y = (rows.Arm == "Email").to_numpy()[training], rows.Outcome.to_numpy(float)[training]
    features = [
        Feature(name, None if pd.api.types.is_numeric_dtype(column) else sorted(set(column)))
        for name, column in columns.items()
    ]
    values, x = matrix(features, pa.table(columns)), numbers(columns, training)
    chance, is_binary = np.full(TRAINING, treated.mean()), not WORLDS[world].is_amount
    trial = Trial(features, values[training], treated, y, chance, is_binary=is_binary, threads=1)
    predictions = {"auto": LEARNERS["auto"](trial)(values[~training])}
    predictions |= {name: peer(x[training], treated.astype(int), y, x[~training]) for name, peer in PEERS.items()}
    return {name: np.sqrt(np.mean((uplift - truth[~training]) ** 2)) for name, uplift in predictions.items()}


def main(seeds: int = 4) -> None:
    means = {}
    for world in WORLDS:
        means[world] = pd.DataFrame([errors(world, seed) for seed in range(seeds)]).mean()
        print(world, means[world].round(4).to_dict(), file=sys.stderr)
    table = pd.DataFrame(means).T
    ratios = pd.DataFrame(
        {"/ S": table.auto / table["Klosterman S"], "/ best": table.auto / table[[*PEERS]].min(axis=1)}
    )
    print(f"Mean RMSE over {seeds} seeds\n{table.join(ratios).round(4).to_string()}")
    print("Geometric mean: {:.3f} of the S-learner's, {:.3f} of each world's best peer's".format(*gmean(ratios)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
