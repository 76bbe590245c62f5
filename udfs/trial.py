"""The training rows of one arm and its control, and the ways that learners grow forests on them.

Each forest grows on one thread, so that the thread count cannot change it. Folds grow side by side.
"""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import xgboost

from liftdb.udfs.calibration import Calibration
from liftdb.udfs.features import Feature
from liftdb.udfs.forest import Forest, dataset, grow
from liftdb.udfs.uplift_model import Trees, with_arm

FOLDS = 5
ARM = Feature("arm")
OUTCOME_TREES = {"max_depth": 3, "learning_rate": 0.1, "min_child_weight": 5, "reg_lambda": 20, "subsample": 0.7}
STEP, PATIENCE = 10, 3  # Cross-fitting looks at the loss every STEP trees, and stops after PATIENCE looks with no gain.


class Outcomes(NamedTuple):
    """Each row's predicted outcome in both arms, from forests that never saw it, and the same for new rows."""

    treated: np.ndarray
    control: np.ndarray
    models: list[Trees]  # Treated, then control.


@dataclass(frozen=True)
class Trial:
    """Rows must come in a random order that depends only on the data and the seed."""

    features: Sequence[Feature]
    values: np.ndarray
    treated: np.ndarray
    outcome: np.ndarray
    propensity: np.ndarray
    _: KW_ONLY
    is_binary: bool
    seed: int = 0
    threads: int | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)  # The user's, which override every forest's.
    calibrate: str | None = None

    def take(self, rows: np.ndarray) -> "Trial":
        arrays = {name: getattr(self, name)[rows] for name in ("values", "treated", "outcome", "propensity")}
        return replace(self, **arrays)

    def keep(self, columns: Sequence[int]) -> "Trial":
        return replace(self, features=[self.features[index] for index in columns], values=self.values[:, columns])

    @cached_property
    def fold(self) -> np.ndarray:
        """Each row's fold. Every fold gets its share of each arm's responders."""
        fold = np.empty(len(self.outcome), int)
        fold[np.lexsort((self.outcome != 0, self.treated))] = np.arange(len(fold)) % FOLDS
        return fold

    @cached_property
    def precision(self) -> np.ndarray:
        """How much a row tells about the effect: little, where one arm was nearly certain."""
        spread = self.propensity * (1 - self.propensity)
        return spread / spread.mean()

    @cached_property
    def outcomes(self) -> Outcomes:
        """Cross-fit one model of the outcome with the arm as a feature."""
        values = with_arm(self.values, self.treated)
        folds, forest = self.cross_fit(OUTCOME_TREES | self.objective(), [*self.features, ARM], values, self.outcome)
        predictions, models = [], []
        for arm in (1, 0):
            margin = self.out_of_fold(folds, with_arm(self.values, arm))
            link = self.link(margin[self.treated == arm], self.outcome[self.treated == arm])
            predictions.append(link(margin) if link else margin)
            models.append(Trees(forest, link, arm))
        return Outcomes(predictions[0], predictions[1], models)

    @cached_property
    def robust_score(self) -> np.ndarray:
        """The doubly robust score: noisy, but its mean for any kind of customer is their true effect."""
        treated, control, _ = self.outcomes
        miss = np.where(self.treated, self.outcome - treated, control - self.outcome)
        return treated - control + miss / np.where(self.treated, self.propensity, 1 - self.propensity)

    def objective(self) -> dict[str, Any]:
        """Return the parameters for predicting the outcome itself."""
        start = (self.outcome.sum() + 0.5) / (len(self.outcome) + 1)  # Not 0, even if nobody responded.
        return {"objective": "binary:logistic", "base_score": start} if self.is_binary else {}

    def link(self, margin: np.ndarray, outcome: np.ndarray) -> Calibration | None:
        """Return what turns an outcome forest's margin into a probability, given rows that it never saw."""
        if not self.is_binary:
            return None
        return Calibration.fit(margin, outcome, method=self.calibrate) if self.calibrate else Calibration()

    def settings(self, defaults: Mapping[str, Any]) -> tuple[dict[str, Any], int]:
        """Return XGBoost's parameters and the most trees to grow."""
        fixed = {"seed": self.seed, "seed_per_iteration": True, "nthread": 1}
        settings = {"n_estimators": 500, "max_bin": 64, **defaults, **self.parameters, **fixed}
        return settings, int(settings.pop("n_estimators"))

    def cross_fit(
        self,
        defaults: Mapping[str, Any],
        features: Sequence[Feature],
        values: np.ndarray,
        target: np.ndarray,
        weight: np.ndarray | None = None,
    ) -> tuple[list[Forest], Forest]:
        """Return a forest without each fold and one on all rows, with the number of trees that the folds chose."""
        settings, most = self.settings(defaults)
        everyone = dataset(features, values, target, weight)
        inside = [everyone.slice(np.flatnonzero(self.fold != fold)) for fold in range(FOLDS)]
        outside = [everyone.slice(np.flatnonzero(self.fold == fold)) for fold in range(FOLDS)]
        boosters = [xgboost.Booster(settings, pair) for pair in zip(inside, outside, strict=True)]

        def advance(fold: int, trees: int) -> float:
            booster, rows = boosters[fold], outside[fold]
            for number in range(booster.num_boosted_rounds(), trees):
                booster.update(inside[fold], number)
            miss = (booster.predict(rows) - rows.get_label()).astype(np.float64)
            return np.average(miss**2, weights=None if weight is None else rows.get_weight())

        losses: dict[int, float] = {}
        with ThreadPoolExecutor(self.threads or os.cpu_count()) as pool:
            for trees in [*range(STEP, most, STEP), most]:
                losses[trees] = sum(pool.map(advance, range(FOLDS), [trees] * FOLDS))
                best = min(losses, key=losses.__getitem__)
                if trees - best >= STEP * PATIENCE:
                    break
        return [Forest(bytes(booster[:best].save_raw("ubj"))) for booster in boosters], grow(settings, best, everyone)

    def out_of_fold(self, forests: Sequence[Forest], values: np.ndarray) -> np.ndarray:
        margin = np.empty(len(values))
        for fold, forest in enumerate(forests):
            margin[self.fold == fold] = forest.margin(np.asfortranarray(values[self.fold == fold]))
        return margin
