"""The user's XGBoost parameters."""

import ast
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xgboost

from liftdb.sql import InputError, listing
from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.uplift.trial import MONOTONE

OURS = {"objective", "booster", "base_score", "device", "nthread", "n_jobs", "seed", "random_state"}
# XGBoost has two names for each of these. liftdb's defaults use the second, and would win over the first.
ALIASES = {"eta": "learning_rate", "lambda": "reg_lambda", "alpha": "reg_alpha", "min_split_loss": "gamma"}


def check_parameters(parameters: Mapping[str, Any]) -> None:
    """Have XGBoost try the parameters before any work is done, on binned rows such as a fit gives it."""
    if fixed := OURS & parameters.keys():
        raise InputError(f"liftdb sets XGBoost's {listing(sorted(fixed))} itself. See --seed and --threads.")
    for alias, name in ALIASES.items():
        if alias in parameters and name in parameters:
            raise InputError(f"{alias} and {name} are one parameter. Give only one of them.")
    if parameters.get("tree_method") == "exact":
        raise InputError(
            "liftdb grows its trees on binned features, which tree_method=exact cannot read. Raise max_bin."
        )
    trees = parameters.get("n_estimators", 1)
    if not str(trees).isdecimal() or int(trees) < 1:
        raise InputError(f"n_estimators is the most trees to grow, 1 or more, not {trees!r}.")
    rest = {name: value for name, value in parameters.items() if name not in ("n_estimators", MONOTONE)}
    try:
        with warnings.catch_warnings(record=True, action="always") as complaints:
            xgboost.train(rest, xgboost.DMatrix(np.eye(2), [0, 1]), 1)
            bins = int(rest.get("max_bin", 256))
            xgboost.train(rest, xgboost.QuantileDMatrix(np.eye(2), [0, 1], max_bin=bins), 1)
    except xgboost.core.XGBoostError as error:
        raise InputError(f"XGBoost refuses {rest}: {str(error).partition('Stack trace')[0].strip()}") from None
    if unknown := [name for name in rest if any(f'"{name}"' in str(complaint.message) for complaint in complaints)]:
        raise InputError(f"XGBoost has no parameter {listing(unknown)}. Try max_depth, learning_rate or n_estimators.")


def for_forests(parameters: Mapping[str, Any], features: Sequence[Feature]) -> dict[str, Any]:
    """Return the parameters under the names that the defaults have, with any monotone constraints by feature."""
    named = {ALIASES.get(name, name): value for name, value in parameters.items()}
    if MONOTONE in named:
        named[MONOTONE] = _directions(named[MONOTONE], features)
    return named


def _directions(given: Any, features: Sequence[Feature]) -> dict[str, int]:
    """Read the constraints as XGBoost does: in the features' order, or by their names."""
    names = [feature.name for feature in features]
    try:
        read = ast.literal_eval(given) if isinstance(given, str) else given
        if not isinstance(read, Mapping):
            read = [read] if isinstance(read, int) else list(read)
            read = dict(zip(names[: len(read)], read, strict=True))
        is_valid = all(name in names and direction in (-1, 0, 1) for name, direction in read.items())
    except (SyntaxError, TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise InputError(
            f"{MONOTONE} gives features 1, 0 or -1: in their order, as in (1,0), or by name, as in "
            f"{ {names[0]: 1} }. It cannot be {given!r}. The features are {listing(names, 40)}."
        )
    if texts := [feature.name for feature in features if feature.levels is not None and read.get(feature.name)]:
        raise InputError(f"{MONOTONE} needs numbers, and {listing(texts)} is text.")
    return {name: int(direction) for name, direction in read.items()}
