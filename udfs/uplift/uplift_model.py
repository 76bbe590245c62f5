"""A fitted uplift model. Whatever the learner, it is a constant plus a few parts of three kinds."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from liftdb.udfs.calibration import Calibration
from liftdb.udfs.inputs.batches import as_rows, by_key, find
from liftdb.udfs.inputs.features import Feature, ModelError, matrix
from liftdb.udfs.reasons.wording import ROUNDING, explain
from liftdb.udfs.trees.forest import Forest

LEAST_OF_AN_EFFECT = 0.02  # A move under this share of the typical effect is no reason: the model is all but constant.


def with_arm(values: np.ndarray, treated: np.ndarray | float) -> np.ndarray:
    """Return the matrix with the arm as its last column."""
    wider = np.empty((len(values), values.shape[1] + 1), np.float32, order="F")
    wider[:, :-1], wider[:, -1] = values, treated
    return wider


def room(mean: np.ndarray, is_binary: bool) -> np.ndarray:
    """Return how far the outcome moves for a unit change in its log-odds or, for an amount, in its logarithm."""
    return mean * (1 - mean) if is_binary else np.abs(mean)


@dataclass(frozen=True)
class Trees:
    """A forest's prediction."""

    forest: Forest
    link: Calibration | None = None  # From log-odds to a probability.
    treated: int | None = None  # What to tell a forest that has the arm as a feature.
    start: "Predictor | None" = None  # The margin that the trees add to.

    def __call__(self, values: np.ndarray) -> np.ndarray:
        margin = self.forest.margin(values if self.treated is None else with_arm(values, self.treated))
        if self.start:
            margin = margin + self.start(values)
        return self.link(margin) if self.link else margin.astype(np.float64)


@dataclass(frozen=True)
class Curve:
    """Straight lines through the knots of one feature, flat beyond them, and 0 where the feature is missing."""

    column: int
    knots: Sequence[float]
    heights: Sequence[float]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        column = values[:, self.column]
        return np.where(np.isnan(column), 0, np.interp(column, self.knots, self.heights))


@dataclass(frozen=True)
class Relative:
    """A change that is relative to the expected outcome, in the outcome's own units."""

    mean: "Predictor"
    change: "Predictor"
    is_binary: bool

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return room(self.mean(values), self.is_binary) * self.change(values)


@dataclass(frozen=True)
class Predictor:
    """A weighted sum of parts. It adds them row by row, so that no row's result depends on the rows beside it."""

    parts: Sequence[Trees | Curve | Relative] = ()
    weights: Sequence[float] = ()
    constant: float = 0.0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        total = np.full(len(values), self.constant)
        for part, weight in zip(self.parts, self.weights, strict=True):
            total += weight * part(values)
        return total

    def __add__(self, other: "Predictor") -> "Predictor":
        return Predictor([*self.parts, *other.parts], [*self.weights, *other.weights], self.constant + other.constant)

    def __mul__(self, factor: float) -> "Predictor":
        return Predictor(self.parts, [weight * factor for weight in self.weights], self.constant * factor)


@dataclass(frozen=True)
class Overlap:
    """Tells whether a customer is like those whom a campaign could compare, by trees that learned who those were."""

    features: Sequence[Feature]
    forest: Forest
    least_margin: float = 0

    def __call__(self, rows: pa.RecordBatch | pa.Table) -> np.ndarray:
        return self.forest.margin(matrix(self.features, rows)) > self.least_margin


@dataclass(frozen=True)
class Ranges:
    """Tells whether each of a customer's features is within what a campaign's rows had."""

    features: Sequence[Feature]
    lowest: Sequence[float]
    highest: Sequence[float]
    may_be_missing: Sequence[bool]  # A level that the campaign lacked is missing too.

    def __call__(self, rows: pa.RecordBatch | pa.Table) -> np.ndarray:
        values = matrix(self.features, rows)
        is_within = (values >= self.lowest) & (values <= self.highest)
        return np.asarray(np.where(np.isfinite(values), is_within, self.may_be_missing).all(axis=1))


@dataclass(frozen=True)
class UpliftModel:
    """One arm of an experiment: the effect of that arm, and the outcome with no contact."""

    kind: ClassVar[str] = "uplift"

    experiment: str
    arm: str
    features: Sequence[Feature]
    uplift: Predictor
    baseline: Predictor
    background: Sequence[Sequence[float]] = ()  # The features of a few typical rows, which reasons compare with.
    overlap: Overlap | None = None  # If the fit left some customers out.
    tested: Sequence[Overlap | Ranges] = ()  # Whom the campaign covered.

    @property
    def limits(self) -> list[Overlap | Ranges]:
        """The model speaks only for the customers who pass all of these."""
        return [*filter(None, [self.overlap]), *self.tested]

    def predict(self, rows: pa.RecordBatch | pa.Table) -> np.ndarray:
        return self.uplift(matrix(self.features, rows))

    def explain(self, rows: pa.RecordBatch | pa.Table) -> np.ndarray:
        effects = self.uplift(np.array(self.background, np.float32)) if self.background else 0
        least_move = max(LEAST_OF_AN_EFFECT * float(np.mean(np.abs(effects))), ROUNDING)
        return explain(self.uplift, self.features, matrix(self.features, rows), self.background, least_move)

    def dump(self) -> tuple[dict[str, Any], list[bytes]]:
        forests: dict[bytes, int] = {}

        def describe(piece: Any) -> dict[str, Any]:
            if isinstance(piece, Forest):
                return {"type": "Forest", "position": forests.setdefault(piece.ubjson, len(forests))}
            return {"type": type(piece).__name__} | {field.name: getattr(piece, field.name) for field in fields(piece)}

        return json.loads(json.dumps(self, default=describe)), list(forests)

    @classmethod
    def restore(cls, description: dict[str, Any], ubjson: list[bytes]) -> "UpliftModel":
        forests = [Forest(content) for content in ubjson]
        # A file can name these types and no others, so opening one never runs its code.
        known = (cls, Feature, Predictor, Trees, Curve, Relative, Calibration, Overlap, Ranges)
        types: dict[str, Any] = {kind.__name__: kind for kind in known} | {"Forest": lambda position: forests[position]}
        return json.loads(json.dumps(description), object_hook=lambda piece: types[piece.pop("type")](**piece))


def find_arm(models: Collection[Any], experiment: str, arm: str | None = None) -> UpliftModel:
    """Return the model of an experiment's arm. An experiment with one arm needs no arm named."""
    experiments: dict[str, dict[str, UpliftModel]] = {}
    for model in models:
        if isinstance(model, UpliftModel):
            experiments.setdefault(model.experiment, {})[model.arm] = model
    arms = find(experiments, experiment, "experiment")
    if arm is not None:
        return find(arms, arm, "treated arm")
    if len(arms) > 1:
        found = ", ".join(map(repr, sorted(arms)))
        raise ModelError(f"Experiment {experiment!r} has several arms: {found}. Name one as the third argument.")
    return next(iter(arms.values()))


def by_arm(
    models: Collection[Any],
    arguments: Sequence[pa.ChunkedArray],
    compute: Callable[[UpliftModel, Any], np.ndarray],
    udf: str,
) -> np.ndarray:
    """The body of a UDF. Each row may name its own experiment and arm."""
    if len(arguments) not in (2, 3):
        raise ModelError(f"Call it as {udf}(experiment, row) or {udf}(experiment, row, arm).")
    experiments, row, *arms = arguments
    rows = as_rows(row)

    def of_experiment(experiment: str, chosen: np.ndarray) -> np.ndarray:
        own = rows if len(chosen) == len(rows) else rows.take(chosen)
        if not arms:
            return compute(find_arm(models, experiment), own)
        labels = arms[0].take(chosen).cast(pa.string())
        return by_key(labels, own, lambda arm, part: compute(find_arm(models, experiment, arm), part))

    return by_key(experiments, np.arange(len(rows)), of_experiment)
