"""A classifier of who will convert, with its calibration."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from liftdb.udfs.inputs.batches import by_key
from liftdb.udfs.inputs.features import Feature, ModelError, columns_named, matrix
from liftdb.udfs.reasons.wording import explain, explain_by_theme
from liftdb.udfs.scores.amount import Amount
from liftdb.udfs.scores.calibration import LEAST_CHANCE, Curve, logit
from liftdb.udfs.scores.earlier import EarlierCalibration
from liftdb.udfs.trees.forest import Forest

ANY = ""  # The key of the forest or curve that serves every category without its own.
SEASON = "SeasonOdds"  # The column by which the season multiplies a row's odds.
DECIMALS = 9  # Finer than the trees' own arithmetic, and rounded scores are stored in a quarter of the space.


def segment_key(market: str, category: str) -> str:
    """Return the key of a curve for the user's own raw scores, which may come from a model for each segment."""
    return f"{market}\x1f{category}"


@dataclass
class ScoreModel:
    """Forests and curves are keyed by category. A model of the user's own scores has curves alone."""

    kind: ClassVar[str] = "score"
    features: list[Feature]
    forests: dict[str, Forest]
    start: tuple[int, float, float] | None = None  # A feature, slope and intercept: a line that ANY's trees add to.
    curves: dict[str, Curve] = field(default_factory=dict)  # From the classifier's output to the chance.
    scores_are_chances: bool = True
    amount: Amount | None = None
    background: Sequence[Sequence[float]] = ()  # The features of a few typical rows, which reasons compare with.
    earlier: EarlierCalibration | None = None  # In place of the curves.
    seasons: Mapping[str, float] = field(default_factory=dict)  # The current period's SEASON by category. Not stored.

    def score(self, rows: pa.RecordBatch) -> np.ndarray:
        """Return each row's raw score: the classifier's chance or, with a model of the amount, the expected spend."""
        if self.amount:
            return self.score_and_chance(rows, _categories(rows))[0]
        return self._classify_rows(rows)

    def score_and_chance(self, rows: pa.RecordBatch, categories: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """Return the raw scores, and the calibrated chances before any season, from one walk of the trees."""
        values = matrix(self.features, rows)
        scores = self._classify(values, ANY) if len(self.forests) == 1 else self._classify_rows(rows)
        positions = np.arange(len(values))
        chances = by_key(categories, positions, lambda key, own: self._calibrate(scores[own], values, own, key))
        return np.array([self._with_amount(values, chances) if self.amount else scores, chances])

    def chance(self, rows: pa.RecordBatch) -> np.ndarray:
        """Return each row's Probability. Rows of ScoreFeatures bring their season, and the user's get the current."""
        _, chance = self.score_and_chance(rows, categories := _categories(rows))
        if not self.start:
            odds = by_key(categories, chance, lambda key, own: np.full(len(own), self.seasons.get(key, 1.0)))
        elif SEASON in rows.schema.names:
            odds = rows[SEASON].cast(pa.float64()).fill_null(1).to_numpy()
        else:
            odds = np.ones(len(chance))
        return np.round(chance * odds / (1 - chance + chance * odds), 6).clip(LEAST_CHANCE, 1 - LEAST_CHANCE)

    def curve_of(self, market: str, category: str) -> Curve | None:
        """Return the curve from one segment's outputs of a classifier to the log-odds of converting."""
        if self.earlier:
            return self.earlier.as_curve()
        return self.curves.get(category if self.forests else segment_key(market, category)) or self.curves.get(ANY)

    def probability(self, scores: np.ndarray, market: str, category: str) -> np.ndarray:
        """Return the chances by that curve. Without one, they are NaN."""
        curve = self.curve_of(market, category)
        return curve(self.margins(scores)) if curve else np.full(len(scores), np.nan)

    def strength(self, values: np.ndarray, key: str = ANY) -> np.ndarray:
        """Return the raw score on the scale on which its parts add up: log-odds, or the log of the spend."""
        scores = self._classify(values, key)
        if not self.amount:
            return self.margins(scores)
        return np.log(self._with_amount(values, self._calibrate(scores, values, slice(None), key)) + 1e-9)

    def explain(self, rows: pa.RecordBatch) -> np.ndarray:
        if (
            self.start
            and "liftscore" in (names := {name.casefold() for name in rows.schema.names})
            and "habit" not in names
        ):
            raise ModelError(
                "explain_score reads rows of ScoreFeatures. Join your list to it by CustomerId and CategoryCode."
            )
        explainer = explain_by_theme if self.start else explain
        return self._by_forest(
            rows,
            lambda own, key: explainer(
                partial(self.strength, key=key), self.features, matrix(self.features, own), self.background
            ),
        )

    def _by_forest(self, rows: pa.RecordBatch, compute: Callable[[pa.RecordBatch, str], np.ndarray]) -> np.ndarray:
        if len(self.forests) == 1:
            return compute(rows, ANY)
        categories = columns_named(rows, ["CategoryCode"])[0].cast(pa.string())
        return by_key(categories, rows, lambda key, own: compute(own, key if key in self.forests else ANY))

    def _classify_rows(self, rows: pa.RecordBatch) -> np.ndarray:
        return self._by_forest(rows, lambda own, key: self._classify(matrix(self.features, own), key))

    def _calibrate(self, scores: np.ndarray, values: np.ndarray, own: np.ndarray | slice, category: str) -> np.ndarray:
        """Take the scores of one category, whose rows are `own` among the `values`."""
        if self.earlier:
            return self.earlier(self.margins(scores), values[own], category)
        return self.probability(scores, "", category)

    def _with_amount(self, values: np.ndarray, chances: np.ndarray) -> np.ndarray:
        assert self.amount
        return np.round(chances * self.amount(values, chances), DECIMALS)

    def _classify(self, values: np.ndarray, key: str) -> np.ndarray:
        from liftdb.udfs.scores.kernels import chances  # Slow to import.

        feature, slope, intercept = self.start if self.start and key == ANY else (None, 0, 0)
        line = np.zeros(len(values), np.float32) if feature is None else values[:, feature]
        return chances(self.forests[key].margin(values), line, float(slope), float(intercept), 10.0**DECIMALS)

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Return scores on the scale that a curve reads: log-odds, if they are chances."""
        if not self.scores_are_chances:
            return scores
        return logit(np.clip(scores, 1e-9, 1 - 1e-9))

    def dump(self) -> tuple[dict[str, Any], list[bytes]]:
        description = {
            "features": [asdict(feature) for feature in self.features],
            "forests": list(self.forests),
            "start": self.start,
            "curves": {key: vars(curve) for key, curve in self.curves.items()},
            "scores_are_chances": self.scores_are_chances,
            "background": self.background,
        }
        forests = list(self.forests.values())
        if self.amount:  # Its forest goes last.
            description["amount"] = [self.amount.columns, self.amount.slopes, self.amount.intercept, self.amount.spread]
            forests.append(self.amount.forest)
        return description, [forest.ubjson for forest in forests]

    @classmethod
    def restore(cls, description: dict[str, Any], forests: list[bytes]) -> "ScoreModel":
        keys, amount = description["forests"], description.get("amount")
        return cls(
            [Feature(**feature) for feature in description["features"]],
            dict(zip(keys, map(Forest, forests[: len(keys)]), strict=True)),
            description["start"],
            {key: Curve(**curve) for key, curve in description.get("curves", {}).items()},
            description["scores_are_chances"],
            Amount(amount[0], amount[1], amount[2], amount[3], Forest(forests[-1])) if amount else None,
            description.get("background", ()),
            None if "curves" in description else EarlierCalibration(description),
        )


def _categories(rows: pa.RecordBatch) -> pa.Array:
    """Return the rows' CategoryCode, or NULL if they have none."""
    if "categorycode" in map(str.casefold, rows.schema.names):
        return columns_named(rows, ["CategoryCode"])[0].cast(pa.string())
    return pa.nulls(rows.num_rows, pa.string())
