"""Estimate each customer's chance of each arm where nobody randomized, and find where the arms overlap."""

from dataclasses import replace

import numpy as np

from liftdb.udfs.trees.crossfit import Binned, Task
from liftdb.udfs.trees.forest import Forest
from liftdb.udfs.uplift.leaks import cells
from liftdb.udfs.uplift.trial import Trial
from liftdb.udfs.uplift.uplift_model import Overlap

FINER_BINS = 256  # A rule has sharp edges.
FINER = {"objective": "binary:logistic", "base_score": 0.5, "reg_lambda": 5, "max_bin": FINER_BINS}
STUMPS = 100
BALANCING = FINER | {"max_depth": 1, "learning_rate": 0.5, "min_child_weight": 20, "reg_lambda": 1, "nthread": 1}
BORDER_TREES = 50
BORDER = FINER | {"max_depth": 4, "learning_rate": 0.3, "reg_lambda": 1, "nthread": 1}
RARE = 0.1  # An arm is rare for a customer whose chance of it is under this share of the average chance.
PRIOR_ROWS = 3  # Each group of rows starts with so many at the overall split, so that a tiny one settles nothing.


def estimate(trial: Trial, arm: np.ndarray) -> np.ndarray:
    """Return one column of chances for each arm, numbered from 0."""
    others = [_chance(trial, arm == number) for number in range(1, arm.max() + 1)]
    chances = np.column_stack([1 - others[0] if len(others) == 1 else _chance(trial, arm == 0), *others]).clip(1e-9)
    return chances / chances.sum(axis=1, keepdims=True)


def _chance(trial: Trial, got_it: np.ndarray) -> np.ndarray:
    trial = replace(trial, treated=got_it, outcome=got_it.astype(np.float64), is_binary=True)
    _, start = trial.line()
    trees = trial.cross_fit("chance", trial.outcome_trees | FINER, trial.outcome, start=start)
    return _balanced(trial, start + trees.unseen(trial.values))


def _balanced(trial: Trial, log_odds: np.ndarray) -> np.ndarray:
    """Return chances that match the arm's actual share on both sides of each feature's worst cuts.

    A model that stops where it predicts best leaves some of each shape unfitted. The model of the outcome leaves some
    of the same shapes, and the two misses together bias the effect.
    """
    rows = Binned(trial.features, trial.values, trial.fold, FINER_BINS)
    return Task(rows, trial.outcome, None, log_odds, BALANCING).grow(STUMPS).predict(rows.whole).astype(np.float64)


def overlap(chances: np.ndarray) -> np.ndarray:
    """Return the rows for which no arm is rare. The averages are those of the rows that remain."""
    kept = np.ones(len(chances), bool)
    while kept.any():
        is_rare = kept & (chances < RARE * chances[kept].mean(axis=0)).any(axis=1)
        if not is_rare.any():
            break
        kept &= ~is_rare
    return kept


def settled_by(trial: Trial, column: int, arm: np.ndarray) -> float:
    """Return the share of rows for which one feature alone makes some arm rare."""
    cell, overall = cells(trial, column, bands=20), np.bincount(arm) / len(arm)
    counts = (
        np.column_stack([np.bincount(cell, arm == number) for number in range(len(overall))]) + PRIOR_ROWS * overall
    )
    is_rare = (counts / counts.sum(axis=1, keepdims=True) < RARE * overall).any(axis=1)
    return float(is_rare[cell].mean())


def border(trial: Trial, kept: np.ndarray) -> Overlap:
    """Return what tells the same of other customers."""
    rows = Binned(trial.features, trial.values, trial.fold, FINER_BINS)
    return Overlap(trial.features, Forest.verified(Task(rows, kept, None, None, BORDER).grow(BORDER_TREES)))
