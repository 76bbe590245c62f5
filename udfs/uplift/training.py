"""Train a learner by name, choose its features, and say which of them the effect depends on."""

from collections.abc import Callable

import numpy as np

from liftdb.udfs.reasons.contributions import importance
from liftdb.udfs.uplift import learners
from liftdb.udfs.uplift.blend import blend
from liftdb.udfs.uplift.trial import Trial
from liftdb.udfs.uplift.uplift_model import Predictor

LEARNERS: dict[str, Callable[[Trial], Predictor]] = {
    "auto": lambda trial: blend(trial)[0],
    "s": learners.s_learner,
    "t": learners.t_learner,
    "x": learners.x_learner,
    "dr": learners.dr_learner,
    "r": learners.r_learner,
    "transformed": learners.transformed_outcome,
}


def train(learner: str, trial: Trial) -> tuple[Predictor, np.ndarray]:
    """Return the model, and each training row's prediction by a model like it that never saw the row."""
    if learner == "auto":
        return blend(trial)
    unseen = np.empty(len(trial.outcome))
    for fold in range(trial.folds):
        outside = trial.fold == fold
        unseen[outside] = LEARNERS[learner](trial.take(~outside))(trial.values[outside])
    return LEARNERS[learner](trial), unseen


def eliminate_features(learner: str, trial: Trial) -> list[int]:
    """Drop the least important third of the features, round after round, and return the set that did best.

    Each set is judged on a fold that its model never saw, by the squared error against the doubly robust score.
    """
    inside, outside = trial.take(trial.fold > 0), trial.fold == 0
    columns, rounds = list(range(len(trial.features))), []
    while columns:
        predictor = LEARNERS[learner](inside.keep(columns))
        miss = predictor(trial.values[outside][:, columns]) - trial.robust_score[outside]
        rounds.append((np.average(miss**2, weights=trial.precision[outside]), len(columns), columns))
        order = np.argsort(-importance(predictor, inside.values[:, columns]), kind="stable")
        columns = sorted(columns[index] for index in order[: len(columns) * 2 // 3])
    return min(rounds)[2]
