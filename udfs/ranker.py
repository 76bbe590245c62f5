"""Train the classifiers behind lift scores."""

from collections import Counter

import numpy as np
import pyarrow as pa

from liftdb.udfs.features import Feature, matrix
from liftdb.udfs.forest import Forest, dataset, grow
from liftdb.udfs.score_model import ANY, ScoreModel

# Depth 4 ranked as well as depth 6 on two retail data sets, and scores in a quarter of the time.
POOLED = {"objective": "binary:logistic", "max_depth": 4, "eta": 0.12, "max_bin": 128, "lambda": 10}
PER_CATEGORY = {"objective": "binary:logistic"}  # The published recipe: XGBoost's defaults.
MOST_TREES, MOST_LEVELS, FEWEST_OF_A_CLASS = 150, 250, 10


def train_ranker(sample: pa.Table, *, per_category: bool = False) -> ScoreModel:
    """Train on rows of inputs (a struct), label, weight and is_stopping, which are in a canonical order.

    With `per_category`, each category with enough rows also gets its own forest, on a balanced downsample:
    the rows of each class with the lowest `draw`.
    """
    rows = pa.RecordBatch.from_struct_array(sample["inputs"].combine_chunks())
    features = [_feature(name, rows[name]) for name in rows.schema.names]
    values, label, weight = matrix(features, rows), sample["label"].to_numpy(), sample["weight"].to_numpy()
    forests = {ANY: _pooled(features, values, label, weight, sample["is_stopping"].to_numpy())}
    if per_category:
        by_draw = np.argsort(sample["draw"].to_numpy(), kind="stable")
        categories = sample["category"].combine_chunks().dictionary_encode()
        for code, category in enumerate(categories.dictionary.to_pylist()):
            own = by_draw[categories.indices.to_numpy()[by_draw] == code]
            classes = [own[label[own] == value] for value in (0, 1)]
            if (size := min(map(len, classes))) >= FEWEST_OF_A_CLASS:
                chosen = np.concatenate([members[:size] for members in classes])
                forests[category] = grow(PER_CATEGORY, 100, dataset(features, values[chosen], label[chosen]))
    return ScoreModel(features, forests)


def _pooled(
    features: list[Feature], values: np.ndarray, label: np.ndarray, weight: np.ndarray, stopping: np.ndarray
) -> Forest:
    parameters = POOLED | {"min_child_weight": min(20, label.sum() / 100)}
    if min(label[stopping].sum(), label[~stopping].sum()) < FEWEST_OF_A_CLASS:
        return grow(parameters, 20, dataset(features, values, label, weight))
    training, held_out = (dataset(features, values[rows], label[rows], weight[rows]) for rows in (~stopping, stopping))
    return grow(parameters, MOST_TREES, training, held_out, patience=10)


def _feature(name: str, column: pa.Array) -> Feature:
    if pa.types.is_floating(column.type):
        return Feature(name)
    counts = Counter(column.drop_null().to_pylist())
    return Feature(name, sorted(level for level, _ in counts.most_common(MOST_LEVELS)))
