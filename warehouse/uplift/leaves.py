"""Put a leaf of the uplift tree into words."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from liftdb.udfs.uplift.segments import Rule
from liftdb.uplift.labels import Label

MOST_LEVELS = 4


def describe(rules: Sequence[Rule], rows: pa.Table, labels: Mapping[str, Label]) -> str:
    """Return what follows "customers with", such as "Age under 30 and Channel = Web or Phone"."""
    by_feature: dict[str, list[Rule]] = {}
    for rule in rules:
        by_feature.setdefault(rule.feature, []).append(rule)
    parts = [
        _of_feature(own, rows[name], labels.get(name, Label(name, has_unit=True))) for name, own in by_feature.items()
    ]
    return (", and " if labels else " and ").join(parts)


def _of_feature(rules: Sequence[Rule], column: pa.ChunkedArray, label: Label) -> str:
    takes_blanks = bool(column.null_count) and all(rule.takes_missing for rule in rules)
    if label.event:
        return _days_since(label.event, _range(rules, column), takes_blanks)
    is_text = isinstance(rules[0].value, list)
    values = _levels(rules, column) if is_text else _range(rules, column) if label.has_unit else _ranks(rules, column)
    return f"{label.words} {' or '.join(filter(None, [values, 'blank' if takes_blanks else '']))}"


def _days_since(event: str, days: str, takes_blanks: bool) -> str:
    """A blank means that the event never happened."""
    if not days:
        return f"no {event}"
    if days == "known":
        return f"any {event}" + (" or none" if takes_blanks else "")
    return f"their last {event} made {days.removeprefix('= ')} days ago" + (" or never" if takes_blanks else "")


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


def _ranks(rules: Sequence[Rule], column: pa.ChunkedArray) -> str:
    """Return where the rules' range lies among the campaign's customers, such as "in the highest 20%"."""
    values = column.cast(pa.float32(), safe=False).drop_null().to_numpy()
    below = {rule.operator: np.mean(values < np.float32(rule.value)) for rule in rules if isinstance(rule.value, float)}
    lower, upper = below.get(">=", 0), below.get("<", 1)
    if lower >= upper:
        return ""
    if lower == 0:
        return "known" if upper == 1 else f"in the lowest {_percent(upper)}"
    if upper == 1:
        return f"in the highest {_percent(1 - lower)}"
    return f"between the lowest {_percent(lower)} and the highest {_percent(1 - upper)}"


def _percent(share: float) -> str:
    return f"{min(max(share, 0.01), 0.99):.0%}"


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
