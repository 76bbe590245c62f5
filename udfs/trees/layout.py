"""Lay an XGBoost model out for the kernel."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from liftdb.udfs.trees import ubjson
from liftdb.udfs.trees.kernel import Plan, cell

MOST_LEAVES = 256
MOST_COLUMNS = 4096  # Each takes a strip of bytes per thread, and a table as long as its feature's bins.
MOST_CELLS = 2048
FOUR_TIMES = 0x01010101  # Times a byte, it gives a word of four such bytes.
PROBES = 256
DISAGREES = "kernel_disagrees"  # An attribute of a model that the kernel got wrong when it was grown.
BOOSTER_PARTS = {"name", "model"}
MODEL_PARTS = {"trees", "tree_info", "iteration_indptr", "gbtree_model_param", "cats"}
TREE_PARTS = {
    *("id", "tree_param", "parents", "left_children", "right_children", "default_left"),
    *("split_indices", "split_conditions", "split_type", "base_weights", "loss_changes", "sum_hessian"),
    *("categories", "categories_nodes", "categories_segments", "categories_sizes"),
}


class Question(NamedTuple):
    """A split sends a row right if its value is at least `cut`, or else is one of `levels`."""

    cut: float
    levels: tuple[int, ...] | None
    missing_goes_left: bool


class Split(NamedTuple):
    feature: int
    question: Question
    leaf: int  # The leaf that it divides. Rows that go left stay there.


def lay_out(model: bytes) -> Plan | None:
    """Return the plan of a model, or None if the kernel cannot take it."""
    learner = ubjson.loads(model)["learner"]
    booster, base = learner["gradient_booster"], _base_margin(learner)
    if base is None or not _is_plain_forest(booster) or DISAGREES in learner["attributes"]:
        return None
    trees = booster["model"]["trees"]
    leaves = np.zeros((len(trees), MOST_LEAVES), np.float32)
    walks = [_walk(tree) for tree in trees]
    if any(len(values) > MOST_LEAVES for _, values in walks):
        return None
    asked: dict[int, set[Question]] = defaultdict(set)
    for splits, _ in walks:
        for split in splits:
            asked[split.feature].add(split.question)

    searches, column_starts = [], [0]
    tables: list[np.ndarray] = []
    reads: dict[tuple[int, Question], tuple[int, ...]] = {}  # The column, mask and limit that answer a question.
    for feature in range(int(learner["learner_model_param"]["num_feature"])):
        points = _points(asked[feature])
        searches.append(_search(points))
        for table, answers in _columns(asked[feature], points):
            reads |= {(feature, question): (len(tables), *test) for question, test in answers.items()}
            tables.append(table)
        column_starts.append(len(tables))
        if len(tables) > MOST_COLUMNS:
            return None

    steps: list[tuple[int, ...]] = []
    split_starts = [0]
    for tree, (splits, values) in enumerate(walks):
        leaves[tree, : len(values)] = values
        steps += [(*reads[split.feature, split.question], split.leaf, new) for new, split in enumerate(splits, 1)]
        split_starts.append(len(steps))
    packed = np.array(steps, np.int64).reshape(-1, 5) * [1, *[FOUR_TIMES] * 4]
    cuts, grids, shapes = zip(*searches, strict=True)
    return Plan(
        base,
        *_joined(cuts, np.float32),
        *_joined(grids, np.uint32),
        np.array(shapes, np.float32),
        np.array(column_starts),
        *_joined(tables, np.uint8),
        packed.astype(np.uint32),
        np.array(split_starts),
        leaves,
    )


def _is_plain_forest(booster: dict[str, Any]) -> bool:
    """Return whether a model has only parts that the kernel knows. Any other, such as trees' weights, may matter."""
    if booster["name"] != "gbtree" or booster.keys() - BOOSTER_PARTS or booster["model"].keys() - MODEL_PARTS:
        return False
    return not any(tree.keys() - TREE_PARTS for tree in booster["model"]["trees"])


def probes(plan: Plan) -> np.ndarray:
    """Return rows on which to compare a plan with XGBoost: their values lie on its cuts, just below, and far beyond."""
    rng, columns = np.random.default_rng(0), []
    for cuts in np.split(plan.cuts, plan.cut_starts[1:-1]):
        cuts = cuts[np.isfinite(cuts)]
        columns.append(rng.choice([*cuts, *np.nextafter(cuts, np.float32(-np.inf)), np.nan, -np.inf, np.inf], PROBES))
    return np.array(columns, np.float32).T


def _base_margin(learner: dict[str, Any]) -> np.float32 | None:
    """Return the margin before any tree. XGBoost stores it as a prediction, after the link function."""
    parameters = learner["learner_model_param"]
    if int(parameters["num_class"]) > 1 or int(parameters["num_target"]) > 1:
        return None
    score = np.float32(parameters["base_score"].strip("[]"))
    match learner["objective"]["name"]:
        case "reg:squarederror" | "reg:absoluteerror" | "reg:pseudohubererror":
            return score
        case "binary:logistic" | "reg:logistic" if 1e-6 < score < 1 - 1e-6:
            return -np.log(1 / score - 1)
        case "count:poisson" | "reg:gamma" | "reg:tweedie" if score > 0:
            return np.log(score)
    return None


def _walk(tree: dict[str, Any]) -> tuple[list[Split], list[float]]:
    """Return a tree's splits, parents first, and the value of each leaf. Split k makes leaf k, counting from 1."""
    fields = ("left_children", "right_children", "split_indices", "split_conditions", "default_left", "categories")
    left, right, features, numbers, default_left, categories = (tree[field].tolist() for field in fields)
    runs = zip(*(tree[f"categories_{field}"].tolist() for field in ("nodes", "segments", "sizes")), strict=True)
    levels = {node: tuple(categories[start : start + size]) for node, start, size in runs}
    splits, values, pending = [], [0.0], [(0, 0)]
    while pending:
        node, leaf = pending.pop()
        if left[node] < 0:
            values[leaf] = numbers[node]
            continue
        question = Question(0 if node in levels else numbers[node], levels.get(node), bool(default_left[node]))
        splits.append(Split(features[node], question, leaf))
        pending += [(left[node], leaf), (right[node], len(values))]
        values.append(0.0)
    return splits, values


def _points(questions: set[Question]) -> np.ndarray:
    """Return the points between which a feature's values are all alike.

    Training reads infinity as the largest finite number, so nothing passes an infinite cut, which only sets
    missing values apart.
    """
    levels = {level for question in questions for level in question.levels or ()}
    numbers = {question.cut for question in questions if question.levels is None and question.cut < np.inf}
    return np.array(sorted(numbers | levels | {level + 1 for level in levels}), np.float32)


def _search(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, tuple[float, float, int]]:
    """Return a feature's cuts, grid and shape. The grid is so fine that a cell seldom holds two points."""
    cells = min(16 * len(points) + 1, MOST_CELLS)
    ends = points[np.abs(points) < 1e30].tolist() or [0.0]
    low, scale = np.float32(ends[0]), np.float32((cells - 1) / max(ends[-1] - ends[0], 1e-30) or 1)
    places = np.array([cell(point, low, scale, cells) for point in points], np.int64)
    steps = int(np.bincount(places, minlength=1).max()).bit_length()
    grid = np.append(np.searchsorted(places, np.arange(cells)), len(points) + 1)
    return np.append(points, [np.nan] * (2**steps + 1)), grid, (float(low), float(scale), steps)


def _columns(
    questions: set[Question], points: np.ndarray
) -> Iterator[tuple[np.ndarray, dict[Question, tuple[int, int]]]]:
    """Yield columns of bytes: each one's table, and the mask and limit that answer its questions.

    A byte answers 255 questions about a number, as a count of those passed, or 8 about levels, as bits.
    """
    floors = np.concatenate([[-np.inf], points])  # Each bin's lowest value.
    for missing_goes_left in (True, False):
        numeric = sorted(q for q in questions if q.levels is None and q.missing_goes_left == missing_goes_left)
        for batch in _batches(numeric, 255):
            passed = np.searchsorted([question.cut for question in batch], floors, "right")
            table = np.append(passed, 0 if missing_goes_left else 255)
            yield table, {question: (255, rank) for rank, question in enumerate(batch)}
    for batch in _batches([question for question in questions if question.levels is not None], 8):
        table = np.zeros(len(floors) + 1, np.uint8)
        for bit, question in enumerate(batch):
            table[np.searchsorted(floors, question.levels or ())] |= 1 << bit
            table[-1] |= (not question.missing_goes_left) << bit
        yield table, {question: (1 << bit, 0) for bit, question in enumerate(batch)}


def _batches(questions: list[Question], size: int) -> list[list[Question]]:
    return [questions[start : start + size] for start in range(0, len(questions), size)]


def _joined(arrays: Sequence[np.ndarray], kind: type) -> tuple[np.ndarray, np.ndarray]:
    """Return the arrays end to end, and where each starts."""
    return np.concatenate([np.empty(0, kind), *arrays]).astype(kind), np.cumsum([0, *map(len, arrays)])
