"""Train and evaluate gradient-boosted trees. Every model in liftdb is made of these."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from liftdb.udfs.inputs.features import Feature

if TYPE_CHECKING:  # Both are slow to import, and most commands need at most one.
    import xgboost

    from liftdb.udfs.trees.kernel import Plan

LARGEST = np.finfo(np.float32).max
TOLERANCE = 1e-5


class Forest:
    """One XGBoost model, held as its own UBJSON."""

    def __init__(self, ubjson: bytes) -> None:
        self.ubjson = ubjson

    def __reduce__(self) -> tuple[type[Forest], tuple[bytes]]:
        """Send the trees to another process without what is cached of them."""
        return Forest, (self.ubjson,)

    @classmethod
    def verified(cls, booster: xgboost.Booster) -> Forest:
        """Keep a model that has just been grown. If the kernel and XGBoost disagree on it, mark it for XGBoost alone.

        This is done once and stored, so that scoring need not import XGBoost.
        """
        from liftdb.udfs.trees.layout import DISAGREES, probes

        forest = cls(bytes(booster.save_raw("ubj")))
        if forest.plan is None:
            return forest
        values = probes(forest.plan)
        theirs = booster.inplace_predict(values.clip(-LARGEST, LARGEST), predict_type="margin")
        if np.abs(forest.plan.margin(values) - theirs).max() <= TOLERANCE * max(np.abs(theirs).max(), 1):
            return forest
        booster.set_attr(**{DISAGREES: "true"})
        return cls(bytes(booster.save_raw("ubj")))

    @cached_property
    def booster(self) -> xgboost.Booster:
        import xgboost

        return xgboost.Booster(model_file=bytearray(self.ubjson))

    @cached_property
    def plan(self) -> Plan | None:
        """The model laid out for the kernel, or None if only XGBoost can evaluate it."""
        from liftdb.udfs.trees.layout import lay_out

        return lay_out(self.ubjson)

    def margin(self, values: np.ndarray) -> np.ndarray:
        """Return each row's output before the link function: log-odds for a classifier."""
        if self.plan is not None:
            return self.plan.margin(values)
        import xgboost

        rows = xgboost.DMatrix(values.clip(-LARGEST, LARGEST), feature_types=self.booster.feature_types)
        return self.booster.predict(rows, output_margin=True)  # A linear model has no inplace_predict.

    def gains(self) -> dict[int, float]:
        """Return the total gain of each feature that the trees use, by its position."""
        gains: dict[str, Any] = self.booster.get_score(importance_type="total_gain")
        return {int(name[1:]): gain for name, gain in gains.items()}


def dataset(
    features: Sequence[Feature], values: np.ndarray, target: np.ndarray, weight: np.ndarray | None = None
) -> xgboost.DMatrix:
    """Return training data. XGBoost refuses infinities, so they become the largest finite numbers."""
    import xgboost

    kinds = ["q" if feature.levels is None else "c" for feature in features]
    finite = np.clip(values, -LARGEST, LARGEST)
    return xgboost.DMatrix(finite, target, weight=weight, feature_types=kinds, enable_categorical=True)


def grow(
    parameters: Mapping[str, Any],
    rounds: int,
    training: xgboost.DMatrix,
    stopping: xgboost.DMatrix | None = None,
    patience: int = 30,
) -> Forest:
    """Train a forest. With `stopping` rows, keep the number of trees that did best on them."""
    import xgboost

    if stopping is None:
        booster = xgboost.train(dict(parameters), training, rounds)
    else:
        evals = [(stopping, "stopping")]
        booster = xgboost.train(
            dict(parameters), training, rounds, evals=evals, early_stopping_rounds=patience, verbose_eval=False
        )
        booster = booster[: booster.best_iteration + 1]
    return Forest.verified(booster)
