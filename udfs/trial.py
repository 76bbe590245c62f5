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
    cluster: np.ndarray | None = None  # Each row's, if whole clusters were assigned.
    seed: int = 0
    threads: int | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)  # The user's, which override every forest's.
    calibrate: str | None = None

    def take(self, rows: np.ndarray) -> "Trial":
        arrays = {name: getattr(self, name)[rows] for name in ("values", "treated", "outcome", "propensity")}
        return replace(self, **arrays, cluster=None if self.cluster is None else self.cluster[rows])

    def keep(self, columns: Sequence[int]) -> "Trial":
        return replace(self, features=[self.features[index] for index in columns], values=self.values[:, columns])

    @cached_property
    def leads(self) -> np.ndarray:
        """The first row of each cluster, or every row."""
        return np.arange(len(self.outcome)) if self.cluster is None else np.unique(self.cluster, return_index=True)[1]

    @cached_property
    def fold(self) -> np.ndarray:
        """Each row's fold. Clusters stay whole, with fewer folds if an arm has few, unless an arm has only one."""
        if self.cluster is not None:
            arms = self.treated[self.leads]
            folds = min(FOLDS, *np.unique(arms, return_counts=True)[1])
            if folds > 1:
                of_cluster = _deal(np.lexsort((self.propensity[self.leads], arms)), folds)
                return of_cluster[np.unique(self.cluster, return_inverse=True)[1]]
        # Every fold gets its share of each arm's responders, and of each stratum.
        return _deal(np.lexsort((self.propensity, self.outcome != 0, self.treated)), FOLDS)

    @cached_property
    def folds(self) -> int:
        return int(self.fold.max()) + 1

    @cached_property
    def balance(self) -> np.ndarray | None:
        """Weights that make each arm resemble all the rows, if chances differed, perhaps by what is no feature."""
        if len(self.propensity) == 0 or np.ptp(self.propensity) == 0:
            return None
        weight = 1 / np.where(self.treated, self.propensity, 1 - self.propensity)
        for arm in np.unique(self.treated):
            weight[self.treated == arm] /= weight[self.treated == arm].mean()
        return weight

    @cached_property
    def precision(self) -> np.ndarray:
        """How much a row tells about the effect: little, where one arm was nearly certain."""
        spread = self.propensity * (1 - self.propensity)
        return spread / spread.mean()

    @cached_property
    def outcomes(self) -> Outcomes:
        """Cross-fit one model of the outcome with the arm as a feature."""
        values = with_arm(self.values, self.treated)
        settings = OUTCOME_TREES | self.objective()
        folds, forest = self.cross_fit(settings, [*self.features, ARM], values, self.outcome, self.balance)
        predictions, models = [], []
        for arm in (1, 0):
            margin = self.out_of_fold(folds, with_arm(self.values, arm))
            link = self.link(margin[self.treated == arm], self.treated == arm)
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

    def link(self, margin: np.ndarray, rows: np.ndarray) -> Calibration | None:
        """Return what turns an outcome forest's margin into a probability, from rows that it never saw."""
        if not self.is_binary:
            return None
        if not self.calibrate:
            return Calibration()
        return Calibration.fit(margin, self.outcome[rows], self.take(rows).balance, self.calibrate)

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
        inside = [everyone.slice(np.flatnonzero(self.fold != fold)) for fold in range(self.folds)]
        outside = [everyone.slice(np.flatnonzero(self.fold == fold)) for fold in range(self.folds)]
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
                losses[trees] = sum(pool.map(advance, range(self.folds), [trees] * self.folds))
                best = min(losses, key=losses.__getitem__)
                if trees - best >= STEP * PATIENCE:
                    break
        return [Forest.verified(booster[:best]) for booster in boosters], grow(settings, best, everyone)

    def out_of_fold(self, forests: Sequence[Forest], values: np.ndarray) -> np.ndarray:
        margin = np.empty(len(values))
        for fold, forest in enumerate(forests):
            margin[self.fold == fold] = forest.margin(np.asfortranarray(values[self.fold == fold]))
        return margin


def _deal(order: np.ndarray, folds: int) -> np.ndarray:
    """Return each item's fold, dealing them out like cards in the given order."""
    fold = np.empty(len(order), int)
    fold[order] = np.arange(len(order)) % folds
    return fold
