"""How often is targeting said to help: by the folds in sequence, and by the held-out rows' Autoc alone?

Usage: python benchmarks/uplift_targeting.py [level [RUNS [DESIGN...]] | power [RUNS [WORLD...]] | hillstrom FILE]
"""

import logging
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import uplift_designs
from uplift_designs import Design

import liftdb
from liftdb.demo.experiment import simulate
from liftdb.store.session import Session
from liftdb.udfs.inputs.features import Feature, matrix
from liftdb.udfs.uplift.blend import blend
from liftdb.udfs.uplift.trial import Trial
from liftdb.uplift.outcomes import Expected
from liftdb.uplift.targeting import judge_targeting

LEVEL, HOLDOUT = 0.025, 0.3
# Few enough rows that the held-out Autoc finds true differences in 15% to 40% of the runs.
WORLDS = {"stepwise": 2_500, "smooth": 1_500, "constant": 3_000}


def trial_of(rows: pd.DataFrame, design: Design) -> tuple[Trial, np.ndarray]:
    """Return a campaign as a fit's learners see it, and which rows are held out. The rows are in a random order."""
    treated, outcome = (rows.arm == "mail").to_numpy(), rows.outcome.to_numpy(float)
    given = rows.drop(columns=["arm", "outcome", *filter(None, [design.strata, design.cluster])])
    is_text = {name: not pd.api.types.is_numeric_dtype(given[name]) for name in given}
    features = [Feature(name, sorted(set(given[name])) if is_text[name] else None) for name in given]
    stratum = rows[design.strata].to_numpy() if design.strata else np.zeros(len(rows))
    propensity = pd.Series(treated).groupby(stratum).transform("mean").to_numpy()
    cluster = rows[design.cluster].to_numpy() if design.cluster else None
    place = pd.Series(np.arange(len(rows)) if cluster is None else cluster).groupby(treated).rank(method="dense")
    is_held_out = (place <= (HOLDOUT * place.groupby(treated).transform("max")).clip(2)).to_numpy()
    values, is_binary = matrix(features, pa.Table.from_pandas(given)), np.isin(outcome, (0, 1)).all()
    return Trial(features, values, treated, outcome, propensity, is_binary=is_binary, cluster=cluster), is_held_out


def p_value(session: Session, trial: Trial, is_held_out: np.ndarray, expected, modelled) -> float:
    with session.scope():
        tested = judge_targeting(session, trial, is_held_out, expected, modelled)
        return session.con.sql(f"select targeting_p_value from {tested}").fetchall()[0][0]


def without_models(session: Session, rows: pd.DataFrame, design: Design) -> float:
    """Return the p-value with nothing foretold but the mean outcome, and no model of the training rows."""
    trial, is_held_out = trial_of(rows, design)
    return p_value(session, trial, is_held_out, np.full(len(rows), trial.outcome.mean()), np.zeros(len(rows)))


def with_models(session: Session, rows: pd.DataFrame) -> dict[str, float]:
    """Return both tests' p-values, with the default learner's models."""
    trial, is_held_out = trial_of(rows, Design(None))
    training = replace(trial.take(~is_held_out), threads=1)
    modelled = blend(training)[0](trial.values)
    expected = Expected.of(training, np.flatnonzero(~is_held_out), trial.values).whatever_the_arm(trial.propensity)
    held_out = pa.table({"s": modelled, "t": trial.treated, "y": trial.outcome}).filter(is_held_out)
    with session.scope():
        autoc = session.con.sql(f"select PValue from uplift_metrics('{session.take('held', held_out)}', s, t, y)")
        return {
            "held out": autoc.fetchall()[0][0],
            "sequence": p_value(session, trial, is_held_out, expected, modelled),
        }


def world(name: str, size: int, seed: int) -> pd.DataFrame:
    rows = simulate(size, world=name, seed=seed).rows.drop(columns="CustomerId")
    return rows.rename(columns={"Arm": "arm", "Outcome": "outcome"}).replace({"arm": {"Email": "mail"}})


def false_claims(session: Session, design: Design, runs: int) -> float:
    found = [without_models(session, design.simulate(np.random.default_rng(seed)), design) for seed in range(runs)]
    return np.mean(np.array(found, float) < LEVEL)


def level(db, runs: str = "1000", *names: str) -> None:
    for name in names or uplift_designs.EVEN_EFFECTS:
        design = uplift_designs.EVEN_EFFECTS[name]
        print(f"{name}: {false_claims(db.store.session, design, int(runs)):.1%} of {runs} runs", flush=True)


def power(db, runs: str = "200", *names: str) -> None:
    for name in names or WORLDS:
        size = WORLDS[name]
        found = pd.DataFrame(with_models(db.store.session, world(name, size, seed)) for seed in range(int(runs)))
        print(f"{name}, {size:,} rows, {runs} runs: {(found < LEVEL).mean().to_dict()}", flush=True)


def hillstrom(db, file: str) -> None:
    roles = {"treatment": "segment", "control": "No E-Mail", "outcome": "visit", "exclude": ["conversion", "spend"]}
    for seed in range(8):
        verdicts = db.uplift.fit("mail", file, **roles, compare=(), seed=seed)
        print(seed, verdicts[["Arm", "TargetingHelps", "TargetingPValue"]].to_numpy().tolist(), flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts: dict[str, Callable[..., None]] = {"level": level, "power": power, "hillstrom": hillstrom}
    with tempfile.TemporaryDirectory() as folder:
        warehouse = liftdb.connect(Path(folder) / "targeting.duckdb", threads=1)
        with warehouse.store.write("benchmark"):
            for part in sys.argv[1:2] or ["level", "power"]:
                parts[part](warehouse, *sys.argv[2:])
