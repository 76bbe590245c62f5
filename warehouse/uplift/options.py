"""How a fit is to model the effect. All of it is checked before any work is done."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import xgboost

from liftdb.sql import InputError, listing
from liftdb.udfs.calibration import METHODS
from liftdb.udfs.uplift.training import LEARNERS

OURS = {"objective", "booster", "base_score", "device", "nthread", "n_jobs", "seed", "random_state"}


@dataclass(frozen=True)
class Options:
    learner: str
    compare: list[str]
    param: dict[str, Any]
    calibrate: str | None
    select_features: bool
    holdout: float
    seed: int

    def __post_init__(self) -> None:
        for learner in (self.learner, *self.compare):
            if learner not in LEARNERS:
                raise InputError(f"There is no learner {learner!r}. Choose from {listing(LEARNERS)}.")
        if self.calibrate not in (None, *METHODS):
            raise InputError(f"There is no calibration {self.calibrate!r}. Choose from {listing(METHODS)}.")
        if not 0 < self.holdout < 1:
            raise InputError(f"--holdout is the share of rows to hold out, between 0 and 1, not {self.holdout}.")
        _check_parameters(self.param)


def _check_parameters(parameters: dict[str, Any]) -> None:
    """Have XGBoost try the user's parameters before any work is done."""
    if fixed := OURS & parameters.keys():
        raise InputError(f"liftdb sets XGBoost's {listing(sorted(fixed))} itself. See --seed and --threads.")
    trees = parameters.get("n_estimators", 1)
    if not str(trees).isdecimal() or int(trees) < 1:
        raise InputError(f"n_estimators is the most trees to grow, 1 or more, not {trees!r}.")
    rest = {name: value for name, value in parameters.items() if name != "n_estimators"}
    try:
        with warnings.catch_warnings(record=True, action="always") as complaints:
            xgboost.train(rest, xgboost.DMatrix(np.eye(2), [0, 1]), 1)
    except xgboost.core.XGBoostError as error:
        raise InputError(f"XGBoost refuses {rest}: {str(error).partition('Stack trace')[0].strip()}") from None
    if unknown := [name for name in rest if any(f'"{name}"' in str(complaint.message) for complaint in complaints)]:
        raise InputError(f"XGBoost has no parameter {listing(unknown)}. Try max_depth, learning_rate or n_estimators.")
