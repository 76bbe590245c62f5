"""Put a leaf of the uplift tree into words."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from liftdb.udfs.uplift.segments import Rule

MOST_LEVELS = 4


def describe(rules: Sequence[Rule], rows: pa.Table) -> str:
    """Return what follows "customers with", such as "Age under 30 and Channel = Web or Phone"."""
    by_feature: dict[str, list[Rule]] = {}
    for rule in rules:
        by_feature.setdefault(rule.feature, []).append(rule)
    parts = []
    for name, own in by_feature.items():
        column = rows[name]
        values = _levels(own, column) if isinstance(own[0].value, list) else _range(own, column)
        takes_blanks = column.null_count and all(rule.takes_missing for rule in own)
        parts.append(f"{name} {' or '.join(filter(None, [values, 'blank' if takes_blanks else '']))}")
    return " and ".join(parts)


def _levels(rules: Sequence[Rule], column: pa.ChunkedArray) -> str:
    every = sorted(pc.unique(column.cast(pa.string()).drop_null()).to_pylist())
    tests = [(rule.value, rule.operator == "in") for rule in rules if isinstance(rule.value, list)]
    inside = [level for level in every if all((level in levels) == is_wanted for levels, is_wanted in tests)]
    outside = sorted(set(every) - set(inside))
    if not outside:
        return "known"
    named = outside if len(inside) > max(len(outside), MOST_LEVELS) else inside
    more = [f"{len(named) - MOST_LEVELS} others"] if len(named) > MOST_LEVELS + 1 else named[MOST_LEVELS:]
    if not named:
        return ""
    return ("other than " if named is outside else "= ") + " or ".join(named[:MOST_LEVELS] + more)


def _range(rules: Sequence[Rule], column: pa.ChunkedArray) -> str:
    bounds = {rule.operator: rule.value for rule in rules if isinstance(rule.value, float)}
    every = np.unique(column.cast(pa.float64(), safe=False).drop_null().to_numpy().astype(np.float32))
    inside = every[(every >= np.float32(bounds.get(">=", -np.inf))) & (every < np.float32(bounds.get("<", np.inf)))]
    if len(inside) in (0, len(every)):
        return "known" if len(inside) else ""
    if len(inside) == 1:
        return "= " + (str(bool(inside[0])).lower() if pa.types.is_boolean(column.type) else _number(inside[0]))
    if len(bounds) == 2:
        return f"from {_number(bounds['>='])} to under {_number(bounds['<'])}"
    return f"{_number(bounds['>='])} or more" if ">=" in bounds else f"under {_number(bounds['<'])}"


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
