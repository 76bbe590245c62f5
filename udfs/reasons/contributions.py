"""What each feature adds to a prediction: how far that moves when the feature is given other customers' values.

This asks only the model's own function, so it counts every part of it: lines, trees and blends alike.
"""

from collections.abc import Callable, Sequence

import numpy as np

Predict = Callable[[np.ndarray], np.ndarray]
BACKGROUND_ROWS, IMPORTANCE_ROWS = 24, 5000


def representative(order: np.ndarray, weight: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of rows at even steps through the weight, taken in this order."""
    reached = np.cumsum(weight[order])
    return order[np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1])]


def background_of(predict: Predict, values: np.ndarray) -> list[list[float]]:
    """Return a few of a random sample's rows, spread evenly over the predictions, to stand for them all."""
    values = values[:IMPORTANCE_ROWS]
    order = np.argsort(predict(values), kind="stable")
    return values[representative(order, np.ones(len(values)), BACKGROUND_ROWS)].tolist()


def contributions(
    predict: Predict, values: np.ndarray, background: Sequence[Sequence[float]], groups: Sequence[Sequence[int]]
) -> np.ndarray:
    """Return, for each row and group of columns, its prediction less the mean with the background's values there."""
    usual, own = np.array(background, np.float32), predict(values)
    found = np.empty((len(values), len(groups)))
    swapped = np.asfortranarray(np.repeat(values, len(usual), axis=0))
    for index, columns in enumerate(groups):
        kept = swapped[:, columns]
        swapped[:, columns] = np.tile(usual[:, columns], (len(values), 1))
        found[:, index] = own - predict(swapped).reshape(len(values), len(usual)).mean(axis=1)
        swapped[:, columns] = kept
    return found


def importance(predict: Predict, values: np.ndarray) -> np.ndarray:
    """Return the variance of the predictions that each feature accounts for, in a random sample's rows."""
    values = values[:IMPORTANCE_ROWS]
    before, variances = predict(values), []
    for column in range(values.shape[1]):
        swapped = values.copy(order="F")
        swapped[:, column] = np.roll(values[:, column], 1)
        variances.append(np.mean((predict(swapped) - before) ** 2) / 2)
    return np.array(variances)
