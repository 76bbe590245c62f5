"""A fitted uplift model. Whatever the learner, it is a constant plus weighted forests plus one-feature curves."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from liftdb.udfs.calibration import Calibration
from liftdb.udfs.features import Feature, ModelError, matrix
from liftdb.udfs.forest import Forest
from liftdb.udfs.registry import as_rows, by_key, find


def with_arm(values: np.ndarray, treated: np.ndarray | float) -> np.ndarray:
    """Return the matrix with the arm as its last column."""
    wider = np.empty((len(values), values.shape[1] + 1), np.float32, order="F")
    wider[:, :-1], wider[:, -1] = values, treated
    return wider


@dataclass(frozen=True)
class Term:
    """A forest's prediction, times a weight."""

    forest: Forest
    weight: float = 1.0
    link: Calibration | None = None  # From log-odds to a probability.
    treated: int | None = None  # What to tell a forest that has the arm as a feature.

    def __call__(self, values: np.ndarray) -> np.ndarray:
        margin = self.forest.margin(values if self.treated is None else with_arm(values, self.treated))
        return self.weight * (self.link(margin) if self.link else margin.astype(np.float64))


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
class Predictor:
    """A sum of parts. It adds them row by row, so that no row's result depends on the rows beside it."""

    terms: tuple[Term, ...] = ()
    curves: tuple[Curve, ...] = ()
    constant: float = 0.0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        total = np.full(len(values), self.constant)
        for part in self.terms + self.curves:
            total += part(values)
        return total

    def __add__(self, other: "Predictor") -> "Predictor":
        return Predictor(self.terms + other.terms, self.curves + other.curves, self.constant + other.constant)

    def __sub__(self, other: "Predictor") -> "Predictor":
        return self + other * -1.0

    def __mul__(self, factor: float) -> "Predictor":
        return Predictor(
            tuple(replace(term, weight=term.weight * factor) for term in self.terms),
            tuple(replace(curve, heights=[height * factor for height in curve.heights]) for curve in self.curves),
            self.constant * factor,
        )

    def dump(self, forests: list[Forest]) -> dict[str, Any]:
        """Return JSON types, in which a forest is its position in `forests`."""
        terms = [
            vars(term) | {"forest": forests.index(term.forest), "link": term.link and asdict(term.link)}
            for term in self.terms
        ]
        return {"terms": terms, "curves": [asdict(curve) for curve in self.curves], "constant": self.constant}

    @classmethod
    def restore(cls, description: dict[str, Any], forests: list[Forest]) -> "Predictor":
        terms = tuple(
            Term(forests[term["forest"]], term["weight"], term["link"] and Calibration(**term["link"]), term["treated"])
            for term in description["terms"]
        )
        return cls(terms, tuple(Curve(**curve) for curve in description["curves"]), description["constant"])


@dataclass(frozen=True)
class UpliftModel:
    """One arm of an experiment: the effect of that arm, and the outcome with no contact."""

    kind: ClassVar[str] = "uplift"

    experiment: str
    arm: str
    features: Sequence[Feature]
    uplift: Predictor
    baseline: Predictor

    def predict(self, rows: pa.RecordBatch | pa.Table) -> np.ndarray:
        return self.uplift(matrix(self.features, rows))

    def dump(self) -> tuple[dict[str, Any], list[bytes]]:
        forests = list(dict.fromkeys(term.forest for term in self.uplift.terms + self.baseline.terms))
        description = {
            "experiment": self.experiment,
            "arm": self.arm,
            "features": [asdict(feature) for feature in self.features],
            "uplift": self.uplift.dump(forests),
            "baseline": self.baseline.dump(forests),
        }
        return description, [forest.ubjson for forest in forests]

    @classmethod
    def restore(cls, description: dict[str, Any], ubjson: list[bytes]) -> "UpliftModel":
        forests = [Forest(content) for content in ubjson]
        features = [Feature(**feature) for feature in description["features"]]
        uplift, baseline = (Predictor.restore(description[part], forests) for part in ("uplift", "baseline"))
        return cls(description["experiment"], description["arm"], features, uplift, baseline)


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


def predict_uplift(models: Collection[Any], *arguments: pa.ChunkedArray) -> np.ndarray:
    """The body of the UDF. Each row may name its own experiment and arm."""
    if len(arguments) not in (2, 3):
        raise ModelError("Call it as predict_uplift(experiment, row) or predict_uplift(experiment, row, arm).")
    experiments, row, *arms = arguments
    rows = as_rows(row)

    def of_experiment(experiment: str, chosen: np.ndarray) -> np.ndarray:
        own = rows if len(chosen) == len(rows) else rows.take(chosen)
        if not arms:
            return find_arm(models, experiment).predict(own)
        labels = arms[0].take(chosen).cast(pa.string())
        return by_key(labels, own, lambda arm, part: find_arm(models, experiment, arm).predict(part))

    return by_key(experiments, np.arange(len(rows)), of_experiment)
