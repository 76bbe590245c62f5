"""Read the calibration of a model that was stored in format 3 or before. The next refresh replaces such a model.

Its chance is a sigmoid with a floor, then a straight line on the log-odds for each category, and then step functions
of some features and of the chance itself.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from liftdb.udfs.calibration import Calibration
from liftdb.udfs.scores.calibration import LEAST_CHANCE, Curve, expit, logit

CHANCE_CUTS = np.arange(-5.0, 3.0)  # In log-odds.


@dataclass(frozen=True)
class EarlierCalibration:
    description: Mapping[str, Any]  # As it was stored.

    def __call__(self, margins: np.ndarray, values: np.ndarray, category: str | None) -> np.ndarray:
        """Take one category's margins, with the features of the same rows."""
        sigmoids, tilts, steps = (self.description.get(part) for part in ("calibrations", "tilts", "subgroups"))
        assert sigmoids
        chances = _rounded(Calibration(**sigmoids.get(category, sigmoids.get("")))(margins))
        if not tilts and not steps:
            return chances
        log_odds = logit(chances)
        if tilts and category in tilts["categories"]:
            own = tilts["categories"].index(category)
            log_odds = tilts["slopes"][own] * log_odds + tilts["intercepts"][own]
        if steps:
            *by_feature, by_chance = map(np.array, steps["offsets"])
            never_bought = np.isnan(values[:, steps["columns"][0]])
            log_odds = (
                log_odds + by_chance[np.searchsorted(CHANCE_CUTS, log_odds) + (len(CHANCE_CUTS) + 1) * never_bought]
            )
            for column, edges, offsets in zip(steps["columns"], steps["edges"], by_feature, strict=True):
                log_odds += offsets[np.searchsorted(np.array([*edges, np.inf], np.float32), values[:, column])]
        return _rounded(expit(log_odds))

    def as_curve(self) -> Curve:
        """Return the sigmoid alone, which is all that a labelled table's model has, as many short lines."""
        margins = np.linspace(-21, 21, 8401)  # Beyond the log-odds of any score.
        chances = Calibration(**self.description["calibrations"][""])(margins)
        return Curve(margins.tolist(), logit(chances.clip(LEAST_CHANCE, 1 - LEAST_CHANCE)).tolist())


def _rounded(chances: np.ndarray) -> np.ndarray:
    return np.round(chances, 6).clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
