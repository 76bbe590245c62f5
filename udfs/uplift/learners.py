"""The classic uplift learners. Each takes a Trial and returns a Predictor of the effect."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.trees.forest import Forest, dataset, grow
from liftdb.udfs.uplift.trial import ARM, Trial
from liftdb.udfs.uplift.uplift_model import Predictor, Trees, with_arm

KLOSTERMAN = {"learning_rate": 0.1, "max_depth": 6, "min_child_weight": 100, "gamma": 0.1, "n_estimators": 100}
EFFECT_TREES = {"max_depth": 3, "learning_rate": 0.03, "min_child_weight": 100, "reg_lambda": 100, "subsample": 0.5}


def s_learner(trial: Trial) -> Predictor:
    """One model of the outcome with the arm as a feature, asked once for each arm. The settings are Klosterman's."""
    can_rank = trial.is_binary and np.ptp(trial.outcome[trial.fold == 0]) > 0
    defaults = KLOSTERMAN | {"max_bin": 256} | ({"eval_metric": "auc"} if can_rank else {})
    values = with_arm(trial.values, trial.treated)
    forest = _grow_and_stop(trial, defaults, [*trial.features, ARM], values)
    models = []
    for arm in (1, 0):
        unseen = (trial.fold == 0) & (trial.treated == arm)
        models.append(Trees(forest, trial.link(forest.margin(values[unseen]), unseen), arm))
    return Predictor(models, [1, -1])


def t_learner(trial: Trial) -> Predictor:
    """One model of the outcome for each arm."""
    return arm_outcome(trial, treated=True) + arm_outcome(trial, treated=False) * -1


def x_learner(trial: Trial) -> Predictor:
    """Model each arm's imputed effects, and trust the smaller arm's more (Künzel et al. 2019)."""
    treated, share = trial.treated, float(trial.propensity.mean())
    imputed = np.where(treated, trial.outcome - trial.outcomes.control, trial.outcomes.treated - trial.outcome)
    of_treated, of_control = (
        regress(trial.take(arm), imputed[arm], trial.take(arm).balance)[0] for arm in (treated, ~treated)
    )
    return of_treated * (1 - share) + of_control * share


def dr_learner(trial: Trial) -> Predictor:
    """Model the doubly robust score (Kennedy 2020)."""
    return regress(trial, trial.robust_score, trial.precision)[0]


def r_learner(trial: Trial) -> Predictor:
    """Model the outcome's residual as a multiple of the arm's (Nie and Wager 2021)."""
    expected = trial.propensity * trial.outcomes.treated + (1 - trial.propensity) * trial.outcomes.control
    surprise = trial.treated - trial.propensity
    return regress(trial, (trial.outcome - expected) / surprise, surprise**2 / np.mean(surprise**2))[0]


def transformed_outcome(trial: Trial) -> Predictor:
    """Model the centred outcome, signed by its arm and divided by the chance of that arm."""
    signed_chance = np.where(trial.treated, trial.propensity, trial.propensity - 1)
    return regress(trial, (trial.outcome - trial.outcome.mean()) / signed_chance, trial.precision)[0]


def arm_outcome(trial: Trial, *, treated: bool) -> Predictor:
    """Return a model of the outcome in one arm."""
    arm = trial.take(trial.treated == treated)
    forest, unseen = _grow_and_stop(arm, trial.outcome_trees, arm.features, arm.values), arm.fold == 0
    return Predictor([Trees(forest, arm.link(forest.margin(arm.values[unseen]), unseen))], [1])


def regress(
    trial: Trial, target: np.ndarray, weight: np.ndarray | None = None, name: str = "effect", **trees: float
) -> tuple[Predictor, np.ndarray]:
    """Return a model of a noisy stand-in for the effect, and its out-of-fold predictions."""
    grown = trial.cross_fit(name, EFFECT_TREES | trees, target, weight)
    return Predictor([Trees(grown.forest)], [1]), grown.unseen(trial.values)


def _grow_and_stop(
    trial: Trial, defaults: Mapping[str, Any], features: Sequence[Feature], values: np.ndarray
) -> Forest:
    """Model the outcome, stopping early on the first fold."""
    training, stopping = (
        dataset(features, values[rows], trial.outcome[rows], trial.take(rows).balance)
        for rows in (trial.fold > 0, trial.fold == 0)
    )
    return grow(*trial.settings({**defaults, **trial.objective()}), training, stopping)
