"""A classifier of who will convert, with its calibration."""

from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from liftdb.udfs.amount import Amount
from liftdb.udfs.batches import by_key
from liftdb.udfs.calibration import Calibration
from liftdb.udfs.features import Feature, columns_named, matrix
from liftdb.udfs.forest import Forest

ANY = ""  # The key of the forest or calibration that serves every category without its own.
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

    def score(self, rows: pa.RecordBatch) -> np.ndarray:
        """Return each row's raw score: the classifier's chance or, with a model of the amount, the expected spend."""
        if not self.amount:
            return self._classify(rows)
        chance = self.chance(rows)
        return np.round(chance * self.amount(matrix(self.features, rows), chance), DECIMALS)

    def chance(self, rows: pa.RecordBatch) -> np.ndarray:
        """Return each row's calibrated chance of converting."""
        return self.probability(self.keys(rows), self._classify(rows))

    def _classify(self, rows: pa.RecordBatch) -> np.ndarray:
        def compute(key: str, rows: pa.RecordBatch) -> np.ndarray:
            values, key = matrix(self.features, rows), key if key in self.forests else ANY
            margin = self.forests[key].margin(values).astype(np.float64)
            if self.start and key == ANY:
                margin += self.start[1] * values[:, self.start[0]] + self.start[2]
            return np.round(1 / (1 + np.exp(-margin)), DECIMALS)

        return compute(ANY, rows) if len(self.forests) == 1 else by_key(self.keys(rows), rows, compute)

    def probability(self, keys: pa.Array, scores: np.ndarray) -> np.ndarray:
        """Return the calibrated chance of converting, or NaN where there was nothing to calibrate on."""

        def compute(key: str, scores: np.ndarray) -> np.ndarray:
            calibration = self.calibrations.get(key) or self.calibrations.get(ANY)
            return np.round(calibration(self.margins(scores)), 6) if calibration else np.full(len(scores), np.nan)

        return compute(ANY, scores) if self.calibrations.keys() <= {ANY} else by_key(keys, scores, compute)

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Return scores on the scale that a calibration reads: log-odds, if they are chances."""
        if not self.scores_are_chances:
            return scores
        chances = np.clip(scores, 1e-9, 1 - 1e-9)
        return np.log(chances / (1 - chances))

    def keys(self, rows: pa.RecordBatch) -> pa.Array | None:
        return columns_named(rows, ["CategoryCode"])[0].cast(pa.string()) if len(self.forests) > 1 else None

    def importance(self) -> dict[str, float]:
        gains = [forest.gains() for forest in self.forests.values()]
        return {feature.name: sum(g.get(index, 0.0) for g in gains) for index, feature in enumerate(self.features)}

    def dump(self) -> tuple[dict[str, Any], list[bytes]]:
        description = {
            "features": [asdict(feature) for feature in self.features],
            "forests": list(self.forests),
            "start": self.start,
            "calibrations": {key: asdict(calibration) for key, calibration in self.calibrations.items()},
            "scores_are_chances": self.scores_are_chances,
        }
        forests = list(self.forests.values())
        if self.amount:  # Its forest goes last.
            description["amount"] = [self.amount.columns, self.amount.slopes, self.amount.intercept]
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
            Amount(amount[0], amount[1], amount[2], Forest(forests[-1])) if amount else None,
        )
