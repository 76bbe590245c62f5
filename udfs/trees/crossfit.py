"""Grow a forest, and beside it one without each fold, which choose its size and predict the rows that they never saw.

Each forest grows on one thread, so that the thread count cannot change it. Folds grow side by side.
"""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import xgboost

from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.trees.forest import LARGEST, Forest

STEP, PATIENCE = 10, 2  # The loss is looked at every STEP trees, until PATIENCE looks bring no gain.
BINNED_ROWS = 5_000  # Finding the bins in all rows would take longer than growing the trees.


@dataclass(frozen=True)
class Binned:
    """Rows in a random order, as XGBoost reads them. Binning is slow, so one forest after another uses the same."""

    features: Sequence[Feature]
    values: np.ndarray
    fold: np.ndarray
    bins: int

    @cached_property
    def whole(self) -> xgboost.QuantileDMatrix:
        return self._matrix(self.values, self._edges)

    @cached_property
    def splits(self) -> list[tuple[xgboost.QuantileDMatrix, xgboost.QuantileDMatrix]]:
        """For each fold, the other rows and its own."""
        owns = [self.fold == fold for fold in range(self.fold.max() + 1)]
        matrix = partial(self._matrix, edges=self._edges)
        return [(matrix(self.values[~own]), matrix(self.values[own])) for own in owns]

    @cached_property
    def _edges(self) -> xgboost.QuantileDMatrix:
        some = self.values[:BINNED_ROWS].copy()
        for column, feature in enumerate(self.features):
            if feature.levels:  # Every level needs a bin, however rare it is.
                some[:, column] = np.arange(len(some))[::-1] % len(feature.levels)
                some[0, column] = len(feature.levels) - 1
        return self._matrix(some, None)

    def _matrix(self, values: np.ndarray, edges: xgboost.QuantileDMatrix | None) -> xgboost.QuantileDMatrix:
        kinds = ["q" if feature.levels is None else "c" for feature in self.features]
        options: dict[str, Any] = {"max_bin": self.bins, "enable_categorical": True, "nthread": 1}
        return xgboost.QuantileDMatrix(values.clip(-LARGEST, LARGEST), feature_types=kinds, ref=edges, **options)


@dataclass(frozen=True)
class Task:
    """What a forest is to learn."""

    rows: Binned
    target: np.ndarray
    weight: np.ndarray | None
    start: np.ndarray | None  # The margin that the trees add to.
    settings: Mapping[str, Any]

    def labelled(self, matrix: xgboost.DMatrix, rows: np.ndarray | slice) -> xgboost.DMatrix:
        """Return the matrix of those rows, with this task's columns in place of any other's."""
        given = {"label": self.target, "weight": self.weight, "base_margin": self.start}
        matrix.set_info(**{name: np.empty(0) if column is None else column[rows] for name, column in given.items()})
        return matrix

    def grow(self, trees: int) -> xgboost.Booster:
        return xgboost.train(dict(self.settings), self.labelled(self.rows.whole, slice(None)), trees)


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
        return CrossFit(task.grow(self.booster.num_boosted_rounds()), [*self.blind, self.booster], task.rows.fold)


def cross_fit(task: Task, most_trees: int, threads: int | None) -> CrossFit:
    fold, folds = task.rows.fold, range(len(task.rows.splits))
    inside = [task.labelled(others, fold != each) for each, (others, _) in enumerate(task.rows.splits)]
    outside = [task.labelled(own, fold == each) for each, (_, own) in enumerate(task.rows.splits)]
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
    return CrossFit(task.grow(best), [booster[:best] for booster in boosters], fold)
