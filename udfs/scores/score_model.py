"""A classifier of who will convert, with its calibration."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from liftdb.udfs.calibration import Calibration
from liftdb.udfs.inputs.batches import by_key
from liftdb.udfs.inputs.features import Feature, ModelError, columns_named, matrix
from liftdb.udfs.reasons.wording import explain, explain_by_theme
from liftdb.udfs.scores.amount import Amount
from liftdb.udfs.scores.subgroups import Subgroups
from liftdb.udfs.scores.tilts import Tilts
from liftdb.udfs.trees.forest import Forest

ANY = ""  # The key of the forest or calibration that serves every category without its own.
SEASON = "SeasonOdds"  # The column by which the season multiplies a row's odds.
LEAST_CHANCE = 1e-6
DECIMALS = 9  # Finer than the trees' own arithmetic, and rounded scores are stored in a quarter of the space.


@dataclass
class ScoreModel:
    """Forests and calibrations are keyed by category. A model of the user's own scores has calibrations alone."""

    kind: ClassVar[str] = "score"
    features: list[Feature]
    forests: dict[str, Forest]
    start: tuple[int, float, float] | None = None  # A feature, slope and intercept: a line that ANY's trees add to.
    calibrations: dict[str, Calibration] = field(default_factory=dict)
    scores_are_chances: bool = True
    amount: Amount | None = None
    subgroups: Subgroups | None = None
    background: Sequence[Sequence[float]] = ()  # The features of a few typical rows, which reasons compare with.
    tilts: Tilts | None = None
    seasons: Mapping[str, float] = field(default_factory=dict)  # The current period's SEASON by category. Not stored.

    def score(self, rows: pa.RecordBatch) -> np.ndarray:
        """Return each row's raw score: the classifier's chance or, with a model of the amount, the expected spend."""
        if self.amount:
            return self.score_and_chance(rows, _categories(rows))[0]
        return self._by_forest(rows, lambda own, key: self._classify(matrix(self.features, own), key))

    def score_and_chance(self, rows: pa.RecordBatch, categories: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """Return the raw scores, and the calibrated chances before any season, from one walk of the trees."""
        if len(self.forests) == 1:
            return self._predict(matrix(self.features, rows), ANY, categories).T
        return self._by_forest(
            rows, lambda own, key: self._predict(matrix(self.features, own), key, _categories(own))
        ).T

    def chance(self, rows: pa.RecordBatch) -> np.ndarray:
        """Return each row's Probability. Rows of ScoreFeatures bring their season, and the user's get the current."""
        _, chance = self.score_and_chance(rows, categories := _categories(rows))
        if not self.start:
            odds = by_key(categories, chance, lambda key, own: np.full(len(own), self.seasons.get(key, 1.0)))
        elif SEASON in rows.schema.names:
            odds = rows[SEASON].cast(pa.float64()).fill_null(1).to_numpy()
        else:
            return chance
        return _rounded(chance * odds / (1 - chance + chance * odds))

    def strength(self, values: np.ndarray, key: str = ANY) -> np.ndarray:
        """Return the raw score on the scale on which its parts add up: log-odds, or the log of the spend."""
        if self.amount:
            return np.log(self._predict(values, key, None)[:, 0] + 1e-9)
        return self.margins(self._classify(values, key))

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

    def _predict(self, values: np.ndarray, key: str, categories: pa.Array | pa.ChunkedArray | None) -> np.ndarray:
        scores = self._classify(values, key)
        chance = self._calibrate(key, scores)
        if self.tilts or self.subgroups:
            log_odds = self.margins(chance)
            if self.tilts and categories is not None:
                log_odds = self.tilts(categories, log_odds)
            if self.subgroups:
                log_odds = self.subgroups(values, log_odds)
            chance = _rounded(1 / (1 + np.exp(-log_odds)))
        if self.amount:
            scores = np.round(chance * self.amount(values, chance), DECIMALS)
        return np.column_stack([scores, chance])

    def _classify(self, values: np.ndarray, key: str) -> np.ndarray:
        margin = self.forests[key].margin(values).astype(np.float64)
        if self.start and key == ANY:
            margin += self.start[1] * values[:, self.start[0]] + self.start[2]
        return np.round(1 / (1 + np.exp(-margin)), DECIMALS)

    def probability(self, keys: pa.Array, scores: np.ndarray) -> np.ndarray:
        """Return the calibrated chances of the user's own scores."""
        return by_key(keys, scores, self._calibrate)

    def _calibrate(self, key: str, scores: np.ndarray) -> np.ndarray:
        """The chance is NaN where there was nothing to calibrate on."""
        calibration = self.calibrations.get(key) or self.calibrations.get(ANY)
        return _rounded(calibration(self.margins(scores))) if calibration else np.full(len(scores), np.nan)

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Return scores on the scale that a calibration reads: log-odds, if they are chances."""
        if not self.scores_are_chances:
            return scores
        chances = np.clip(scores, 1e-9, 1 - 1e-9)
        return np.log(chances / (1 - chances))

    def dump(self) -> tuple[dict[str, Any], list[bytes]]:
        description = {
            "features": [asdict(feature) for feature in self.features],
            "forests": list(self.forests),
            "start": self.start,
            "calibrations": {key: asdict(calibration) for key, calibration in self.calibrations.items()},
            "scores_are_chances": self.scores_are_chances,
            "subgroups": self.subgroups and asdict(self.subgroups),
            "background": self.background,
            "tilts": self.tilts and asdict(self.tilts),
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
            {key: Calibration(**calibration) for key, calibration in description["calibrations"].items()},
            description["scores_are_chances"],
            Amount(amount[0], amount[1], amount[2], amount[3], Forest(forests[-1])) if amount else None,
            Subgroups(**description["subgroups"]) if description.get("subgroups") else None,
            description.get("background", ()),
            Tilts(**description["tilts"]) if description.get("tilts") else None,
        )


def _categories(rows: pa.RecordBatch) -> pa.Array:
    """Return the rows' CategoryCode, or NULL if they have none."""
    if "categorycode" in map(str.casefold, rows.schema.names):
        return columns_named(rows, ["CategoryCode"])[0].cast(pa.string())
    return pa.nulls(rows.num_rows, pa.string())


def _rounded(chance: np.ndarray) -> np.ndarray:
    return np.round(chance, 6).clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
