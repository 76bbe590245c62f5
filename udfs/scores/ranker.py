"""Train the classifiers behind lift scores."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from liftdb.udfs.calibration import Calibration
from liftdb.udfs.inputs.features import Feature, matrix
from liftdb.udfs.reasons.contributions import IMPORTANCE_ROWS, background_of, importance, representative
from liftdb.udfs.scores.amount import Amount
from liftdb.udfs.scores.score_model import ANY, ScoreModel
from liftdb.udfs.trees.forest import dataset, grow

# Depth 4 ranked as well as depth 6 on two retail data sets, and scores in a quarter of the time.
POOLED = {"objective": "binary:logistic", "max_depth": 4, "eta": 0.12, "max_bin": 128, "lambda": 10}
PER_CATEGORY = {"objective": "binary:logistic"}  # The published recipe: XGBoost's defaults.
FEWEST_TREES, MOST_CORRECTIONS, MOST_TREES = 20, 50, 300
MOST_LEVELS, FEWEST_OF_A_CLASS = 250, 10


def train_ranker(
    sample: pa.Table, *, start: str | None = None, is_falling: bool = False, per_category: bool = False
) -> ScoreModel:
    """Train on rows of inputs (a struct), label, weight and is_stopping, which are in a canonical order.

    A label between 0 and 1 is a conversion that a contact may have caused.

    Trees cannot tell apart chances that are all small, nor follow a history longer than they saw. So with
    `start`, they only correct a logistic line through that feature, which can do both. The line rises, unless
    the label `is_falling` in that feature.

    With `per_category`, each category with enough rows also gets its own forest, on a balanced downsample:
    the rows of each class with the lowest `draw`.
    """
    rows = _inputs(sample)
    features = [_feature(name, rows[name]) for name in rows.schema.names]
    values, label, weight = matrix(features, rows), sample["label"].to_numpy(), sample["weight"].to_numpy()
    line, offset = None, np.zeros(len(label))
    if start:
        index, sign = rows.schema.names.index(start), -1 if is_falling else 1
        fitted = Calibration.fit(sign * values[:, index], label, weight)
        line = (index, sign * fitted.slope, fitted.intercept)
        offset = line[1] * values[:, index] + fitted.intercept

    def part(chosen: np.ndarray) -> Any:
        data = dataset(features, values[chosen], label[chosen], weight[chosen])
        if start:
            data.set_base_margin(offset[chosen])
        return data

    parameters = POOLED | {"min_child_weight": min(20, label.sum() / 100)} | ({"base_score": 0.5} if start else {})
    stopping = sample["is_stopping"].to_numpy()
    if min(label[stopping].sum(), label[~stopping].sum()) < FEWEST_OF_A_CLASS:
        forests = {ANY: grow(parameters, FEWEST_TREES, part(np.arange(len(label))))}
    else:
        most = MOST_CORRECTIONS if start else MOST_TREES
        forests = {ANY: grow(parameters, most, part(~stopping), part(stopping), patience=10)}
    if per_category:
        by_draw = np.argsort(sample["draw"].to_numpy(), kind="stable")
        categories = sample["category"].combine_chunks().dictionary_encode()
        for code, category in enumerate(categories.dictionary.to_pylist()):
            own = by_draw[categories.indices.to_numpy()[by_draw] == code]
            classes = [own[label[own] < 0.5], own[label[own] >= 0.5]]
            if (size := min(map(len, classes))) >= FEWEST_OF_A_CLASS:
                chosen = np.concatenate([members[:size] for members in classes])
                forests[category] = grow(PER_CATEGORY, 100, dataset(features, values[chosen], label[chosen]))
    return ScoreModel(features, forests, line)


def train_amount(sample: pa.Table, model: ScoreModel, line: Sequence[str]) -> Amount:
    """Train on the sample's buyers, given a calibrated model of buying, from a line through the named features."""
    buyers = sample.filter(pc.field("spend") > 0)
    rows = _inputs(buyers)
    values, is_stopping = matrix(model.features, rows), buyers["is_stopping"].to_numpy()
    _, chance = model.score_and_chance(rows, buyers["category"])
    return Amount.fit(model.features, values, line, chance, buyers["spend"].to_numpy(), is_stopping)


def describe(sample: pa.Table, model: ScoreModel) -> dict[str, float]:
    """Give a finished model the typical rows that its reasons compare with, and return its features' importance."""
    shuffled = np.random.default_rng(0).permutation(sample.num_rows)
    drawn = representative(shuffled, sample["weight"].to_numpy(), IMPORTANCE_ROWS)
    typical = sample.take(np.random.default_rng(0).permutation(drawn))  # A row drawn twice must not follow itself.
    values = matrix(model.features, _inputs(typical))
    model.background = background_of(model.strength, values)
    return dict(
        zip((feature.name for feature in model.features), importance(model.strength, values).tolist(), strict=True)
    )


def _inputs(sample: pa.Table) -> pa.RecordBatch:
    return pa.RecordBatch.from_struct_array(sample["inputs"].combine_chunks())


def _feature(name: str, column: pa.Array) -> Feature:
    if pa.types.is_floating(column.type):
        return Feature(name)
    counts = Counter(column.drop_null().to_pylist())
    return Feature(name, sorted(level for level, _ in counts.most_common(MOST_LEVELS)))
