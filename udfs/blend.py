"""The default learner: a blend of simple ones, each trusted as far as its out-of-fold predictions earn."""

import numpy as np
from scipy.optimize import lsq_linear

from liftdb.udfs.lasso import lasso
from liftdb.udfs.learners import regress
from liftdb.udfs.trial import FOLDS, Trial
from liftdb.udfs.uplift_model import Predictor

# The floor leaves customers an order for the held-out rows to judge, even when the folds found nothing.
# The cap keeps a nearly flat candidate from being blown up by chance.
WEIGHTS = (0.01, 3.0)


def candidates(trial: Trial) -> list[tuple[Predictor, np.ndarray]]:
    """Return each model of the effect, with its out-of-fold predictions."""
    score, weight = trial.robust_score, trial.precision
    return [
        (trial.outcomes.uplift, trial.outcomes.treated - trial.outcomes.control),
        regress(trial, score, weight, max_depth=1, learning_rate=0.1),
        regress(trial, score, weight),
        lasso(trial, score, weight),
    ]


def blend(trial: Trial) -> tuple[Predictor, np.ndarray]:
    """Return the average effect plus the candidates' weighted departures from it, and its out-of-fold predictions."""
    predictors, unseen = zip(*candidates(trial), strict=True)
    departures = np.column_stack(unseen)
    for fold in range(FOLDS):  # A fold's own mean only mirrors the noise of the others.
        departures[trial.fold == fold] -= departures[trial.fold == fold].mean(axis=0)
    average = float(trial.robust_score.mean())
    scale = np.sqrt(trial.precision) / (trial.robust_score.std() or 1)
    weights = lsq_linear(departures * scale[:, None], (trial.robust_score - average) * scale, WEIGHTS, "bvls").x
    weights = weights.round(6)  # The last digits depend on how many threads the linear algebra had.
    mixed = sum((part * weight for part, weight in zip(predictors, weights.tolist(), strict=True)), Predictor())
    return mixed + Predictor(constant=average - float(mixed(trial.values).mean())), average + departures @ weights
