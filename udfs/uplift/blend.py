"""The default learner: a blend of simple ones, each trusted as far as its out-of-fold predictions earn."""

import numpy as np
from scipy.optimize import lsq_linear

from liftdb.udfs.uplift.learners import regress
from liftdb.udfs.uplift.trial import Trial
from liftdb.udfs.uplift.uplift_model import Predictor, Relative, room

# The floor leaves customers an order for the held-out rows to judge, even when the folds found nothing.
# The cap keeps a nearly flat candidate from being blown up by chance.
LEAST, MOST = 0.01, 3.0
PULL = 2  # How hard the weights are drawn together, where the folds can barely tell the candidates apart.
COMMON_NOISE = 0.2  # The share of the mean variance that is added to each row's, so that no row counts without limit.
CLEAR_GAIN = 12  # The trees split only for a gain of this many variances, which noise would seldom give.


def blend(trial: Trial) -> tuple[Predictor, np.ndarray]:
    """Return the average effect plus the candidates' weighted departures from it, and its out-of-fold predictions.

    The candidates are a lasso and trees on the effect, and the same on the change in log-odds, or in the log of an
    amount, since a contact often moves likely buyers most.
    """
    score, expected = trial.robust_score, (trial.outcomes.treated + trial.outcomes.control) / 2
    weight, scale = trial.precision / _noise(expected, trial.is_binary), room(expected, trial.is_binary).clip(1e-12)
    absolute = _candidates(trial, "absolute", score, weight)
    relative = _candidates(trial, "relative", score / scale, weight * scale**2)

    departures = np.column_stack([unseen for _, unseen in absolute] + [unseen * scale for _, unseen in relative])
    for fold in range(trial.folds):  # A fold's own mean only mirrors the noise of the others.
        rows = trial.fold == fold
        departures[rows] -= np.average(departures[rows], axis=0, weights=weight[rows])
    surprise = (score - np.average(score, weights=weight)) * np.sqrt(weight)
    spread = surprise.std() or 1
    weights = _weights(departures * np.sqrt(weight)[:, None] / spread, surprise / spread)

    parts = [model * share for (model, _), share in zip([*absolute, *relative], weights.tolist(), strict=True)]
    change = sum(parts[len(absolute) :], Predictor())
    of_likely = Predictor([Relative(Predictor(trial.outcomes.models, [0.5, 0.5]), change, trial.is_binary)], [1])
    mixed, unseen, average = sum(parts[: len(absolute)], of_likely), departures @ weights, float(score.mean())
    return mixed + Predictor(constant=average - float(mixed(trial.values).mean())), average + unseen - unseen.mean()


def _noise(expected: np.ndarray, is_binary: bool) -> np.ndarray:
    """Return the variance of each row's outcome, over the mean variance. An amount's spread grows with its size."""
    size = np.abs(expected)
    variance = (expected * (1 - expected) if is_binary else size.clip(size.mean() / 3) ** 2).clip(1e-24)
    return variance / variance.mean() + COMMON_NOISE


def _candidates(trial: Trial, name: str, target: np.ndarray, weight: np.ndarray) -> list[tuple[Predictor, np.ndarray]]:
    """Return a lasso and trees on the target, each with its out-of-fold predictions."""
    weight = weight / weight.mean()
    variance = float(np.mean((weight * (target - np.average(target, weights=weight))) ** 2))
    strict = {"gamma": CLEAR_GAIN * variance, "min_child_weight": min(400, len(target) / 20), "subsample": 0.8}
    return [trial.lasso(target, weight), regress(trial, target, weight, name, learning_rate=0.1, **strict)]


def _weights(departures: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return least-squares weights, shrunk as James and Stein would when the fit is little better than chance."""
    count = departures.shape[1]
    apart = np.sqrt(PULL) * (np.eye(count) - 1 / count)
    weights = lsq_linear(np.vstack([departures, apart]), np.pad(target, (0, count)), (0, MOST), "bvls").x
    agreement = departures @ weights * target
    evidence = agreement.sum() ** 2 / (agreement @ agreement) if agreement.any() else 0  # A squared z statistic.
    shrunk = weights * (1 - 2 / max(evidence, 2))
    return shrunk.clip(LEAST).round(6)  # The last digits depend on how many threads the linear algebra had.
