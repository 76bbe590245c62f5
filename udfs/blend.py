"""The default learner: a blend of simple ones, each trusted as far as its out-of-fold predictions earn."""

import numpy as np
from scipy.optimize import nnls

from liftdb.udfs import learners
from liftdb.udfs.lasso import lasso
from liftdb.udfs.trial import FOLDS, Trial
from liftdb.udfs.uplift_model import Predictor

LEAST_WEIGHT = 0.01  # With nothing to find, customers still get an order for the held-out rows to judge.


def candidates(trial: Trial) -> dict[str, tuple[Predictor, np.ndarray]]:
    score, weight = trial.robust_score, trial.precision
    return {
        "s": (trial.outcomes.uplift, trial.outcomes.treated - trial.outcomes.control),
        "dr stumps": learners.regress(trial, score, weight, max_depth=1, learning_rate=0.1),
        "dr trees": learners.regress(trial, score, weight),
        "lasso": lasso(trial, score, weight),
    }


def blend(trial: Trial) -> tuple[Predictor, np.ndarray]:
    """Return the average effect plus the candidates' weighted departures from it, and its out-of-fold predictions."""
    predictors, unseen = zip(*candidates(trial).values(), strict=True)
    departures = np.column_stack(unseen)
    for fold in range(FOLDS):  # A fold's own mean only mirrors the noise of the others.
        departures[trial.fold == fold] -= departures[trial.fold == fold].mean(axis=0)
    average, root = float(trial.robust_score.mean()), np.sqrt(trial.precision)
    weights = nnls(departures * root[:, None], (trial.robust_score - average) * root)[0]
    weights = np.maximum(weights, LEAST_WEIGHT)
    mixed = sum(
        (predictor * weight for predictor, weight in zip(predictors, weights.tolist(), strict=True)), Predictor()
    )
    return mixed + Predictor(constant=average - float(mixed(trial.values).mean())), average + departures @ weights
