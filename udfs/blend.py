"""The default learner: a blend of simple ones, each trusted as far as its out-of-fold predictions earn."""

import numpy as np
from scipy.optimize import lsq_linear

from liftdb.udfs.lasso import lasso
from liftdb.udfs.learners import regress
from liftdb.udfs.trial import Trial
from liftdb.udfs.uplift_model import Predictor, Relative, room

# The floor leaves customers an order for the held-out rows to judge, even when the folds found nothing.
# The cap keeps a nearly flat candidate from being blown up by chance.
LEAST, MOST = 0.01, 3.0


def candidates(trial: Trial) -> list[tuple[Predictor, np.ndarray]]:
    """Return each model of the effect, with its out-of-fold predictions."""
    score, weight, outcomes = trial.robust_score, trial.precision, trial.outcomes
    # The trees split only for a gain that noise would seldom give.
    strict = {"gamma": 12 * float(score.var()), "min_child_weight": min(400, len(score) / 20), "subsample": 0.8}
    return [
        (Predictor(outcomes.models, [1, -1]), outcomes.treated - outcomes.control),
        regress(trial, score, weight, learning_rate=0.05, **strict),
        lasso(trial, score, weight),
        relative_lasso(trial),
    ]


def relative_lasso(trial: Trial) -> tuple[Predictor, np.ndarray]:
    """A lasso on the change in log-odds, or in the log of an amount: a contact often moves likely buyers most."""
    scale = room((trial.outcomes.treated + trial.outcomes.control) / 2, trial.is_binary).clip(1e-12)
    weight = trial.precision * (scale if trial.is_binary else scale**2)
    change, unseen = lasso(trial, trial.robust_score / scale, weight / weight.mean())
    mean = Predictor(trial.outcomes.models, [0.5, 0.5])
    return Predictor([Relative(mean, change, trial.is_binary)], [1]), scale * unseen


def blend(trial: Trial) -> tuple[Predictor, np.ndarray]:
    """Return the average effect plus the candidates' weighted departures from it, and its out-of-fold predictions."""
    predictors, unseen = zip(*candidates(trial), strict=True)
    departures = np.column_stack(unseen)
    for fold in range(trial.folds):  # A fold's own mean only mirrors the noise of the others.
        departures[trial.fold == fold] -= departures[trial.fold == fold].mean(axis=0)
    average = float(trial.robust_score.mean())
    scale = np.sqrt(trial.precision) / (trial.robust_score.std() or 1)
    weights = _weights(departures * scale[:, None], (trial.robust_score - average) * scale)
    mixed = sum((part * weight for part, weight in zip(predictors, weights.tolist(), strict=True)), Predictor())
    return mixed + Predictor(constant=average - float(mixed(trial.values).mean())), average + departures @ weights


def _weights(departures: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return least-squares weights, shrunk as James and Stein would when the fit is little better than chance."""
    weights = lsq_linear(departures, target, (0, MOST), "bvls").x
    agreement = departures @ weights * target
    evidence = agreement.sum() ** 2 / (agreement @ agreement) if agreement.any() else 0  # A squared z statistic.
    shrunk = weights * (1 - 2 / max(evidence, 2))
    return shrunk.clip(LEAST).round(6)  # The last digits depend on how many threads the linear algebra had.
