"""Estimate each customer's chance of each arm where nobody randomized, and find where the arms overlap."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from liftdb.udfs.trial import Trial

FINER = {"objective": "binary:logistic", "base_score": 0.5, "reg_lambda": 5, "max_bin": 256}  # A rule has sharp edges.
RARE = 0.1  # An arm is rare for a customer whose chance of it is under this share of the average chance.


def estimate(trial: Trial, arm: np.ndarray) -> np.ndarray:
    """Return one column of chances for each arm, numbered from 0, by models that never saw the row."""
    others = [_chance(trial, arm == number) for number in range(1, arm.max() + 1)]
    chances = np.column_stack([1 - others[0] if len(others) == 1 else _chance(trial, arm == 0), *others]).clip(1e-9)
    return chances / chances.sum(axis=1, keepdims=True)


def _chance(trial: Trial, got_it: np.ndarray) -> np.ndarray:
    trial = replace(trial, treated=got_it, outcome=got_it.astype(np.float64), is_binary=True)
    _, start = trial.line()
    trees = trial.cross_fit("chance", trial.outcome_trees | FINER, trial.outcome, start=start)
    return expit(start + trees.unseen(trial.values))


def overlap(chances: np.ndarray) -> np.ndarray:
    """Return the rows for which no arm is rare. The averages are those of the rows that remain."""
    kept = np.ones(len(chances), bool)
    while kept.any():
        is_rare = kept & (chances < RARE * chances[kept].mean(axis=0)).any(axis=1)
        if not is_rare.any():
            break
        kept &= ~is_rare
    return kept
