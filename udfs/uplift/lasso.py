"""A lasso on the effect: what finds a gentle trend in data too noisy for trees."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.uplift.uplift_model import Curve, Predictor

LEVELS = 12  # A text feature's commonest levels get a term each.


@dataclass(frozen=True)
class Terms:
    """A lasso's terms, each with variance 1. Numbers are capped, to tame outliers."""

    curves: list[Curve]

    @classmethod
    def of(cls, features: Sequence[Feature], values: np.ndarray) -> Terms:
        curves = []
        for index, feature in enumerate(features):
            known = values[np.isfinite(values[:, index]), index].astype(np.float64)
            if len(known) == 0:
                continue
            if feature.levels is None:
                ends = np.quantile(known, [0.005, 0.995]).tolist()
                shapes = [(ends, [0.0, 1.0])] if ends[0] < ends[1] else []
            else:
                levels = range(min(len(feature.levels), LEVELS))
                shapes = [([level - 1.0, level + 0.0, level + 1.0], [0.0, 1.0, 0.0]) for level in levels]
            for knots, heights in shapes:
                seen = np.interp(known, knots, heights)
                if np.ptp(seen) > 0:
                    curves.append(Curve(index, knots, (heights / seen.std()).tolist()))
        return cls(curves)

    def centred(self, values: np.ndarray, weight: np.ndarray) -> list[Curve]:
        """Return the curves, moved so that each has a weighted mean of 0."""
        centres = [curve(values) @ weight / (~np.isnan(values[:, curve.column]) @ weight or 1) for curve in self.curves]
        return [
            replace(curve, heights=(curve.heights - centre).tolist())
            for curve, centre in zip(self.curves, centres, strict=True)
        ]


def lasso(
    terms: Terms, values: np.ndarray, folds: np.ndarray, target: np.ndarray, weight: np.ndarray
) -> tuple[Predictor, np.ndarray]:
    """Return a sparse linear model of the target, with the penalty that the folds chose, and their predictions.

    `folds` has each row's fold, counted from 0.
    """
    mean = float(np.average(target, weights=weight))
    basis, target = terms.centred(values, weight), target - mean
    if not basis or not target.any():
        return Predictor(constant=mean), np.full(len(target), mean)
    products = np.zeros((folds.max() + 1, len(basis) + 1, len(basis) + 1))  # Each fold's X'X, X'y and y'y.
    for fold in range(len(products)):
        inside = np.flatnonzero(folds == fold)
        for rows in np.array_split(inside, 1 + len(inside) * len(basis) // 5_000_000):
            some = values[rows]
            block = np.column_stack([*(curve(some) for curve in basis), target[rows]]) * np.sqrt(weight[rows, None])
            products[fold] += block.T @ block
    whole = products.sum(axis=0)
    penalties = np.abs(whole[-1, :-1]).max() / len(target) * np.geomspace(1, 0.01, 25) + 1e-30
    paths = [_path(whole - own, (folds != fold).sum(), penalties) for fold, own in enumerate(products)]
    losses = sum(
        np.einsum("ia,ij,ja->a", path, own[:-1, :-1], path) - 2 * own[-1, :-1] @ path
        for path, own in zip(paths, products, strict=True)
    )
    best, predictions = np.argmin(losses), np.empty(len(target))
    for fold, path in enumerate(paths):
        predictions[folds == fold] = _combine(basis, path[:, best], mean)(values[folds == fold])
    return _combine(basis, _path(whole, len(target), penalties)[:, best], mean), predictions


def _path(products: np.ndarray, rows: float, penalties: np.ndarray) -> np.ndarray:
    """Return the coefficients for each penalty, from a small square system that has the same sums of products."""
    sizes, directions = np.linalg.eigh(products * len(products) / rows)
    root = np.asfortranarray(np.sqrt(sizes.clip(0))[:, None] * directions.T)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return lasso_path(root[:, :-1], root[:, -1], alphas=penalties, precompute=False, check_input=False)[1]


def _combine(basis: list[Curve], coefficients: np.ndarray, mean: float) -> Predictor:
    used = np.flatnonzero(coefficients)
    return Predictor([basis[index] for index in used], coefficients[used].tolist(), mean)
