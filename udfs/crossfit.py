"""Grow a forest, and beside it one without each fold, which choose its size and predict the rows that they never saw.

Each forest grows on one thread, so that the thread count cannot change it. Folds grow side by side.
"""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xgboost

from liftdb.udfs.features import Feature
from liftdb.udfs.forest import LARGEST, Forest

STEP, PATIENCE = 10, 2  # The loss is looked at every STEP trees, until PATIENCE looks bring no gain.
BINNED_ROWS = 5_000  # Finding the bins in all rows would take longer than growing the trees.


@dataclass(frozen=True)
class Task:
    """What a forest is to learn. Rows must come in a random order."""

    features: Sequence[Feature]
    values: np.ndarray
    target: np.ndarray
    weight: np.ndarray | None
    start: np.ndarray | None  # The margin that the trees add to.
    settings: Mapping[str, Any]

    @cached_property
    def _bins(self) -> xgboost.QuantileDMatrix:
        some = self.values[:BINNED_ROWS].copy()
        for column, feature in enumerate(self.features):
            if feature.levels:  # Every level needs a bin, however rare it is.
                some[:, column] = np.arange(len(some))[::-1] % len(feature.levels)
                some[0, column] = len(feature.levels) - 1
        return self._binned(some)

    def rows(self, chosen: np.ndarray | slice = slice(None)) -> xgboost.QuantileDMatrix:
        given = {"label": self.target, "weight": self.weight, "base_margin": self.start}
        columns = {name: column[chosen] for name, column in given.items() if column is not None}
        return self._binned(self.values[chosen], ref=self._bins, **columns)

    def _binned(self, values: np.ndarray, **more: Any) -> xgboost.QuantileDMatrix:
        kinds = ["q" if feature.levels is None else "c" for feature in self.features]
        options = {"max_bin": int(self.settings["max_bin"]), "enable_categorical": True, "nthread": 1}
        return xgboost.QuantileDMatrix(values.clip(-LARGEST, LARGEST), feature_types=kinds, **options, **more)


@dataclass(frozen=True)
class CrossFit:
    booster: xgboost.Booster  # Grown on every row.
    blind: list[xgboost.Booster]  # One for each fold, which it never saw.
    fold: np.ndarray

    @cached_property
    def forest(self) -> Forest:
        return Forest.verified(self.booster)

    def unseen(self, values: np.ndarray) -> np.ndarray:
        """Return each row's margin from the forest that never saw it."""
        margin = np.empty(len(values))
        for fold, booster in enumerate(self.blind):
            if (rows := self.fold == fold).any():
                margin[rows] = booster.inplace_predict(values[rows].clip(-LARGEST, LARGEST), predict_type="margin")
        return margin

    def extended(self, task: Task) -> "CrossFit":
        """Regrow on these rows and more that follow them. Those are one more fold, which the old forest never saw."""
        fold = np.pad(self.fold, (0, len(task.target) - len(self.fold)), constant_values=len(self.blind))
        booster = xgboost.train(dict(task.settings), task.rows(), self.booster.num_boosted_rounds())
        return CrossFit(booster, [*self.blind, self.booster], fold)


def cross_fit(task: Task, fold: np.ndarray, most_trees: int, threads: int | None) -> CrossFit:
    folds = range(fold.max() + 1)
    inside, outside = [task.rows(fold != each) for each in folds], [task.rows(fold == each) for each in folds]
    boosters = [xgboost.Booster(dict(task.settings), pair) for pair in zip(inside, outside, strict=True)]

    def advance(each: int, trees: int) -> float:
        booster, rows = boosters[each], outside[each]
        for number in range(booster.num_boosted_rounds(), trees):
            booster.update(inside[each], number)
        miss = (booster.predict(rows) - rows.get_label()).astype(np.float64)
        return np.average(miss**2, weights=None if task.weight is None else rows.get_weight())

    losses: dict[int, float] = {}
    with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
        for trees in [*range(STEP, most_trees, STEP), most_trees]:
            losses[trees] = sum(pool.map(advance, folds, [trees] * len(folds)))
            best = min(losses, key=losses.__getitem__)
            if trees - best >= STEP * PATIENCE:
                break
    everyone = xgboost.train(dict(task.settings), task.rows(), best)
    return CrossFit(everyone, [booster[:best] for booster in boosters], fold)
