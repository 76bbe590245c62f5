"""The training rows of one arm and its control, and what every learner needs of them."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from liftdb.udfs.calibration import Calibration
from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.trees.crossfit import Binned, CrossFit, Task, cross_fit
from liftdb.udfs.uplift.lasso import Terms, lasso
from liftdb.udfs.uplift.uplift_model import Predictor, Trees, with_arm

FOLDS, FOLDS_OF_MANY, MANY_ROWS = 5, 3, 30_000  # Many rows can spare a third of themselves, which halves the work.
ARM = Feature("arm")
OUTCOME_TREES = {"max_depth": 3, "learning_rate": 0.1, "min_child_weight": 5, "reg_lambda": 20, "subsample": 0.7}
BOLDER = {"learning_rate": 0.25}  # With many rows a tree is sure enough for longer steps, and so for far fewer.
MONOTONE = "monotone_constraints"  # The user's are by feature name, since forests differ in their features.
ARRAYS = ("values", "treated", "outcome", "propensity", "cluster")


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
    earlier: "Trial | None" = None  # Its first rows, if models were grown on those alone before.

    def take(self, rows: np.ndarray) -> "Trial":
        arrays = {name: array[rows] for name in ARRAYS if (array := getattr(self, name)) is not None}
        return replace(self, **arrays, earlier=None)

    def keep(self, columns: Sequence[int]) -> "Trial":
        features = [self.features[index] for index in columns]
        return replace(self, features=features, values=self.values[:, columns], earlier=None)

    @cached_property
    def leads(self) -> np.ndarray:
        """The first row of each cluster, or every row."""
        return np.arange(len(self.outcome)) if self.cluster is None else np.unique(self.cluster, return_index=True)[1]

    @cached_property
    def fold(self) -> np.ndarray:
        """Each row's fold. Clusters stay whole, with fewer folds if an arm has few, unless an arm has only one."""
        if self.earlier:  # The rows that came since are one more fold.
            added = len(self.outcome) - len(self.earlier.outcome)
            return np.pad(self.earlier.fold, (0, added), constant_values=self.earlier.folds)
        most = FOLDS if len(self.outcome) < MANY_ROWS else FOLDS_OF_MANY
        if self.cluster is not None:
            arms = self.treated[self.leads]
            folds = min(most, *np.unique(arms, return_counts=True)[1])
            if folds > 1:
                of_cluster = deal(np.lexsort((self.propensity[self.leads], arms)), folds)
                return of_cluster[np.unique(self.cluster, return_inverse=True)[1]]
        # Every fold gets its share of each arm's responders, and of each stratum.
        return deal(np.lexsort((self.propensity, self.outcome != 0, self.treated)), most)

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

    @property
    def outcome_trees(self) -> dict[str, Any]:
        """XGBoost's parameters for a model of the outcome. A refit keeps those that its trees were counted for."""
        return OUTCOME_TREES | (BOLDER if len((self.earlier or self).outcome) >= MANY_ROWS else {})

    @cached_property
    def terms(self) -> Terms:
        """What a lasso may be made of. A refit keeps them."""
        return self.earlier.terms if self.earlier else Terms.of(self.features, self.values)

    @cached_property
    def outcomes(self) -> Outcomes:
        """Cross-fit one model of the outcome: a line, and trees that add to it and have the arm as a feature."""
        line, start = self.line()
        no_margin = {"base_score": 0.5 if self.is_binary else 0}
        settings = self.outcome_trees | self.objective() | no_margin
        trees = self.cross_fit("outcome", settings, self.outcome, self.balance, start, knows_arm=True)
        predictions, models = [], []
        for arm in (1, 0):
            margin = start + trees.unseen(with_arm(self.values, arm))
            link = self.link(margin[self.treated == arm], self.treated == arm)
            predictions.append(link(margin) if link else margin)
            models.append(Trees(trees.forest, link, arm, line))
        return Outcomes(predictions[0], predictions[1], models)

    def lasso(self, target: np.ndarray, weight: np.ndarray) -> tuple[Predictor, np.ndarray]:
        """Return a sparse linear model of the target, and its out-of-fold predictions."""
        return lasso(self.terms, self.values, self.fold, target, weight)

    def line(self) -> tuple[Predictor, np.ndarray]:
        """Return a lasso of the outcome, as log-odds if it is yes or no, and its out-of-fold predictions."""
        line, unseen = self.lasso(self.outcome, np.ones(len(self.outcome)) if self.balance is None else self.balance)
        if not self.is_binary:
            return line, unseen
        odds = Calibration.fit(unseen, self.outcome, self.balance)
        slope, intercept = round(odds.slope, 6), round(odds.intercept, 6)  # The last digits depend on the threads.
        return line * slope + Predictor(constant=intercept), unseen * slope + intercept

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
        if MONOTONE in settings:
            settings[MONOTONE] = tuple(self.parameters[MONOTONE].get(feature.name, 0) for feature in self.features)
        return settings, int(settings.pop("n_estimators"))

    def cross_fit(
        self,
        name: str,
        defaults: Mapping[str, Any],
        target: np.ndarray,
        weight: np.ndarray | None = None,
        start: np.ndarray | None = None,
        *,
        knows_arm: bool = False,
    ) -> CrossFit:
        """Grow a forest and its folds'. If the `earlier` rows grew one of this name, its folds serve again."""
        settings, most_trees = self.settings(defaults)
        bins = int(settings["max_bin"])
        if knows_arm:
            rows = Binned([*self.features, ARM], with_arm(self.values, self.treated), self.fold, bins)
        else:
            rows = self._binned.setdefault(bins, Binned(self.features, self.values, self.fold, bins))
        task = Task(rows, target, weight, start, settings)
        known = self.earlier.grown.get(name) if self.earlier else None
        self.grown[name] = known.extended(task) if known else cross_fit(task, most_trees, self.threads)
        return self.grown[name]

    @cached_property
    def grown(self) -> dict[str, CrossFit]:
        return {}

    @cached_property
    def _binned(self) -> dict[int, Binned]:
        return {}


def deal(order: np.ndarray, folds: int) -> np.ndarray:
    """Return each item's fold, dealing them out like cards in the given order."""
    fold = np.empty(len(order), int)
    fold[order] = np.arange(len(order)) % folds
    return fold
