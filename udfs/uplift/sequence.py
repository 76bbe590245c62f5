"""Predict each fold's effects from the folds before it, so that nearly all rows can judge whether targeting helps.

In plain cross-validation the folds predict each other, and share their luck. In sequence they do not (Wager 2024).
"""

import numpy as np
from scipy.special import softmax

from liftdb.udfs.uplift.trial import Trial, deal

TRAINING_FOLDS, HELD_OUT_FOLDS = 7, 3
BANDS, LEVELS = 10, 12  # A number is cut into bands, and a text keeps its commonest levels.
EXPECTED_FEATURES = 1.5  # How many features are expected to bear on the effect, before any row is seen...
EXPECTED_Z = 3.0  # ...and the z statistic that such a one would reach over all the rows.


def folds_in_sequence(trial: Trial, is_held_out: np.ndarray) -> np.ndarray:
    """Return each row's fold, the held-out rows' last. Clusters stay whole, and each fold has its share of an arm."""
    unit = np.arange(len(is_held_out)) if trial.cluster is None else np.unique(trial.cluster, return_inverse=True)[1]
    treated, propensity, is_late = (each[trial.leads] for each in (trial.treated, trial.propensity, is_held_out))
    fold, first = np.zeros(len(trial.leads), int), 0
    for part, most in ((~is_late, TRAINING_FOLDS), (is_late, HELD_OUT_FOLDS)):
        count = max(min(most, *np.bincount(treated[part], minlength=2)), 1)
        fold[part] = first + deal(np.lexsort((propensity[part], treated[part])), count)
        first += count
    return fold[unit]


def predict_in_sequence(trial: Trial, fold: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return how far each row's effect is from the average, as the earlier folds tell. The first fold's are 0.

    `expected` is the outcome that the features foretell, whatever the arm. It takes noise out, and is also a feature,
    since a contact often moves likely buyers most. The model is a sum of one shape for each feature.
    """
    signed_chance = np.where(trial.treated, trial.propensity, trial.propensity - 1)
    score, weight = (trial.outcome - expected) / signed_chance, trial.precision
    folds = fold.max() + 1

    def so_far(values: np.ndarray, cell: np.ndarray, cells: int) -> np.ndarray:
        """Return the sums by cell, over the first fold, the first two, and so on."""
        return np.bincount(fold * cells + cell, values, folds * cells).reshape(folds, cells).cumsum(axis=0)

    count, total, squares = (so_far(weight * score**power, np.zeros_like(fold), 1)[:, 0] for power in range(3))
    mean = total / count
    variance = (squares / count - mean**2).clip(1e-300)
    columns = [(expected, False)]
    columns += [(trial.values[:, index], feature.levels is not None) for index, feature in enumerate(trial.features)]
    prior_odds = EXPECTED_FEATURES / len(columns)

    predicted = np.zeros(len(fold))
    for values, is_text in columns:
        cell, shapes, prior = _shapes(values, is_text, weight)
        cells = shapes.shape[1]
        surplus = so_far(weight * score, cell, cells) - mean[:, None] * so_far(weight, cell, cells)
        z = surplus @ shapes.T / np.sqrt(variance * count)[:, None]
        signal = EXPECTED_Z**2 * count[:, None] / count[-1]  # The prior variance of z's mean.
        shrinkage = signal / (1 + signal)
        log_odds = np.log(prior_odds * prior) + (shrinkage * z**2 - np.log1p(signal)) / 2
        belief = softmax(np.pad(log_odds, ((0, 0), (0, 1))), axis=1)[:, :-1]  # The last is that no shape is real.
        heights = (belief * shrinkage * z * np.sqrt(variance / count)[:, None]) @ shapes
        predicted += np.where(fold > 0, heights[fold - 1, cell], 0)
    return predicted


def _shapes(values: np.ndarray, is_text: bool, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each row's cell, the shapes that the effect may take over the cells, and each one's prior probability.

    Cell 0 holds the missing values. A text's shapes are its levels. A number's are a slope, a valley and each step.
    Every shape has mean 0 and variance 1.
    """
    known = np.isfinite(values)
    if not is_text and known.any():
        edges = np.unique(np.quantile(values[known], np.arange(1, BANDS) / BANDS, method="lower"))
        values = np.searchsorted(edges, values)
    cell = np.where(known, values.clip(max=LEVELS) + 1, 0).astype(int)
    share = np.bincount(cell, weight) / weight.sum()
    shapes, prior = np.eye(len(share)), np.ones(len(share))
    if not is_text and known.any():
        rank = (share[1:].cumsum() - share[1:] / 2) / share[1:].sum() - 0.5
        ordered = np.vstack([rank, np.abs(rank), rank > rank[:-1, None]])
        ordered -= np.average(ordered, axis=1, weights=share[1:])[:, None]
        shapes = np.vstack([shapes[0], np.pad(ordered, ((0, 0), (1, 0)))])
        prior = np.r_[1, 5, 2, np.full(len(rank) - 1, 3 / len(rank))]
    shapes -= (shapes @ share)[:, None]
    spread = np.sqrt(shapes**2 @ share)
    varies = spread > 1e-6
    return cell, shapes[varies] / spread[varies, None], prior[varies] / prior[varies].sum()
