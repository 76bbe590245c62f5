"""Sum up a model's predictions as one shallow tree."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.trees.forest import dataset, grow


class Rule(NamedTuple):
    """One side of a split."""

    feature: str
    operator: str  # <, >=, in or not in.
    value: float | list[str]
    takes_missing: bool


def segments(features: Sequence[Feature], values: np.ndarray, uplift: np.ndarray) -> list[list[Rule]]:
    """Return the rules that lead to each leaf. A leaf holds a twentieth of the rows or more."""
    values, uplift = values[:100_000], uplift[:100_000]
    # A split must explain a fiftieth of the predictions' variance.
    limits = {"max_depth": 3, "min_child_weight": len(uplift) / 20, "gamma": len(uplift) / 50, "nthread": 1}
    standard = (uplift - uplift.mean()) / (uplift.std() if np.ptp(uplift) else 1)
    tree = grow(limits, 1, dataset(features, values, standard)).booster.get_dump(dump_format="json")[0]
    return list(_leaves(json.loads(tree), features, []))


def _leaves(node: dict[str, Any], features: Sequence[Feature], path: list[Rule]) -> Iterator[list[Rule]]:
    if "leaf" in node:
        yield path
        return
    feature, split = features[int(node["split"][1:])], node["split_condition"]
    for child in node["children"]:
        is_yes, takes_missing = child["nodeid"] == node["yes"], child["nodeid"] == node["missing"]
        if feature.levels is None:
            rule = Rule(feature.name, "<" if is_yes else ">=", float(str(np.float32(split))), takes_missing)
        else:
            levels = sorted(feature.levels[code] for code in np.atleast_1d(split))
            rule = Rule(feature.name, "in" if is_yes else "not in", levels, takes_missing)
        # A tighter bound on the same number replaces the looser one.
        looser = [old for old in path if feature.levels is None and old[:2] == rule[:2]]
        rule = rule._replace(takes_missing=takes_missing and all(old.takes_missing for old in looser))
        yield from _leaves(child, features, [*(old for old in path if old not in looser), rule])
