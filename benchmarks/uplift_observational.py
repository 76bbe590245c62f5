"""Does `--observational` find the average effect when the features decided who was contacted?

Usage: python benchmarks/uplift_observational.py [simulated [RUNS [FIRST_SEED]] | lalonde]
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from doubleml import DoubleMLData, DoubleMLIRM
from econml.dr import LinearDRLearner
from scipy.special import expit
from uplift_peers import outcome_trees
from xgboost import XGBClassifier

import liftdb

ROWS, FEATURES = 5_000, 6
SHAPES = [lambda x: x, np.sign, lambda x: np.tanh(2 * x), lambda x: np.abs(x) * 1.6 - 1.3]


def world(rng: np.random.Generator, is_amount: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Return features, arms, outcomes and the true average effect. The likely buyers were contacted more often."""
    x = rng.normal(size=(ROWS, FEATURES))
    traits = np.column_stack([SHAPES[rng.integers(len(SHAPES))](column) for column in x.T[:3]])
    treated = rng.binomial(1, expit(rng.uniform(-1, 0.3) + traits @ rng.uniform(0.2, 0.7, 3)))
    interest = -1.5 + traits @ rng.uniform(0.2, 0.7, 3) + 0.3 * x[:, 3]
    change = rng.uniform(0, 0.5) + rng.uniform(0, 0.3) * np.sign(x[:, rng.integers(FEATURES)])
    alone, contacted = expit(interest), expit(interest + change)
    mean = np.where(treated, contacted, alone)
    return x, treated, rng.gamma(1, mean) if is_amount else rng.binomial(1, mean), np.mean(contacted - alone)


def ours(db, x: np.ndarray, treated: np.ndarray, y: np.ndarray, *, observational: bool = True) -> pd.Series:
    rows = pd.DataFrame(x).add_prefix("f").assign(treated=treated, y=y)
    db.uplift.fit("past", rows, treatment="treated", control=0, outcome="y", compare=(), observational=observational)
    return db.sql("select Effect, Low, High, Treated, Control from ExperimentEffects").iloc[0]


def peers(x: np.ndarray, treated: np.ndarray, y: np.ndarray) -> dict[str, tuple[float, float, float]]:
    """Return each peer's estimate and 95% interval. Both cross-fit boosted trees in five folds."""
    chance = XGBClassifier(**outcome_trees().get_params() | {"objective": "binary:logistic", "min_child_weight": 10})
    econml = LinearDRLearner(model_regression=outcome_trees(), model_propensity=chance, cv=5, random_state=0)
    econml.fit(y, treated, W=x)
    np.random.seed(0)
    double = DoubleMLIRM(DoubleMLData.from_arrays(x, y, treated), outcome_trees(), chance).fit()
    return {
        "EconML": (econml.ate(), *econml.ate_interval()),
        "DoubleML": (double.coef[0], *double.confint().iloc[0]),
    }


def simulated(db, runs: int = 200, first_seed: int = 0) -> None:
    results = []
    for seed in range(first_seed, first_seed + runs):
        x, treated, y, truth = world(np.random.default_rng(seed), is_amount=seed % 2 == 1)
        plain = y[treated == 1].mean() - y[treated == 0].mean(), np.nan, np.nan
        found = {"liftdb": ours(db, x, treated, y).iloc[:3], **peers(x, treated, y), "plain difference": plain}
        for method, (effect, low, high) in found.items():
            results.append({"method": method, "bias": effect - truth, "width": high - low})
            results[-1]["covered"] = np.nan if np.isnan(low) else float(low <= truth <= high)
            print(pd.Series(results[-1]).to_json(), file=sys.stderr, flush=True)
    by_method = pd.DataFrame(results).groupby("method", sort=False)
    table = by_method.mean().assign(rmse=by_method.bias.agg(lambda miss: np.sqrt(np.mean(miss**2))))
    print(f"{runs} runs of {ROWS:,} rows\n{table.round(5).to_string()}")


def lalonde(db) -> None:
    """The job-training experiment's trainees against its own control group, and then against a survey's households."""
    from causaldata import cps_mixtape, nsw_mixtape

    experiment, survey = nsw_mixtape.load_pandas().data, cps_mixtape.load_pandas().data
    for name, rows in {"experiment": experiment, "survey": pd.concat([experiment.query("treat == 1"), survey])}.items():
        x = rows.drop(columns=["data_id", "treat", "re78"]).to_numpy(float)
        treated, y = rows.treat.to_numpy(int), rows.re78.to_numpy(float)
        print(f"{name}: the plain difference is {y[treated == 1].mean() - y[treated == 0].mean():.0f}")
        print({method: np.round(found).tolist() for method, found in peers(x, treated, y).items()})
        try:
            print("liftdb", ours(db, x, treated, y, observational=name == "survey").round().to_dict())
            print(*db.sql("select Verdict from UpliftVerdicts").Verdict)
        except liftdb.InputError as refusal:
            print("liftdb refuses:", refusal)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {"simulated": simulated, "lalonde": lalonde}
    with tempfile.TemporaryDirectory() as folder:
        warehouse = liftdb.connect(Path(folder) / "past.duckdb", threads=1)
        with warehouse.store.write("benchmark"):
            for part in sys.argv[1:2] or parts:
                parts[part](warehouse, *map(int, sys.argv[2:]))
