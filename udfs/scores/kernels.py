"""The arithmetic of a refresh's UDFs, each as one compiled call.

NumPy hands the interpreter to another thread at every operation. DuckDB calls a UDF from several threads, with few
rows at a time, and those handovers would cost more than the arithmetic does.
"""

import numpy as np

from liftdb.udfs.trees.kernel import compiled


@compiled
def chances(margins: np.ndarray, line: np.ndarray, slope: float, intercept: float, unit: float) -> np.ndarray:
    """Return the chances, in whole numbers of 1 / `unit`, whose log-odds are the margins plus a straight line."""
    found = np.empty(len(margins))
    for row in range(len(margins)):
        found[row] = np.rint(unit / (1 + np.exp(-(margins[row] + (slope * line[row] + intercept))))) / unit
    return found


@compiled
def along_lines(keys: np.ndarray, at: np.ndarray, starts: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """Interpolate each row between the knots of its key, which run from starts[key] to starts[key + 1].

    The value is level beyond the ends, and NaN with no knots. Rows that are in order need no search.
    """
    found, knot = np.full(len(keys), np.nan), 0
    for row in range(len(keys)):
        first, last, x = starts[keys[row]], starts[keys[row] + 1] - 1, at[row]
        if last < first:
            continue
        if x <= xs[first] or x >= xs[last]:
            found[row] = ys[first] if x <= xs[first] else ys[last]
            continue
        if not (first <= knot < last and xs[knot] <= x < xs[knot + 1]):
            knot = first + np.searchsorted(xs[first : last + 1], x, side="right") - 1
        found[row] = ys[knot] + (ys[knot + 1] - ys[knot]) / (xs[knot + 1] - xs[knot]) * (x - xs[knot])
    return found


@compiled
def lifts_and_chances(
    segments: np.ndarray, percentiles: np.ndarray, scores: np.ndarray, are_chances: bool, splines: tuple, curves: tuple
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's value on its segment's spline, and its chance by its segment's curve."""
    margins = scores.copy()
    for row in range(len(scores) if are_chances else 0):
        chance = min(max(scores[row], 1e-9), 1 - 1e-9)
        margins[row] = np.log(chance / (1 - chance))
    lifts = along_lines(segments, 1 - percentiles / 100, *splines)
    return lifts, 1 / (1 + np.exp(-along_lines(segments, margins, *curves)))
