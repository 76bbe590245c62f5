"""Evaluate trees on strips of rows, with no branch that depends on a row, so that the loops become vector code.

A value matters only through its bin among the model's own split points, and tables turn that bin into bytes.
Each row then starts in leaf 0 of a tree, and the splits are replayed in order: split k moves the rows of one leaf
whose byte passes its test to the new leaf k. A byte holds the leaf, so one instruction serves dozens of rows.
layout.py lays a model out this way, and replay.py holds the inner loop.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from liftdb.udfs.trees.replay import STRIP, replay


class Plan(NamedTuple):
    """Each `_starts` array says where each item's run begins in another array, and ends with that one's length."""

    base: np.float32
    cuts: np.ndarray  # Each feature's split points in order, then NaN as far as a search can reach.
    cut_starts: np.ndarray
    grids: np.ndarray  # For each feature, the number of cuts before each cell of its grid.
    grid_starts: np.ndarray
    shapes: np.ndarray  # For each feature: its grid's low end and scale, and the steps of a search within a cell.
    column_starts: np.ndarray  # Each feature's columns of bytes.
    tables: np.ndarray  # For each column, the byte of each bin and then that of a missing value.
    table_starts: np.ndarray
    splits: np.ndarray  # One row for each split, as `replay` reads it.
    split_starts: np.ndarray  # Each tree's splits.
    leaves: np.ndarray  # For each tree, 256 values.

    def margin(self, values: np.ndarray) -> np.ndarray:
        """Return the sum of each row's leaves, added in the order of the trees as XGBoost adds them."""
        if values.shape[1] != len(self.cut_starts) - 1:
            raise ValueError(f"The model has {len(self.cut_starts) - 1} features, not {values.shape[1]}.")
        margins = np.empty(len(values), np.float32)
        _margins(np.ascontiguousarray(values.T, np.float32), margins, tuple(self))  # A named tuple is slow to pass.
        return margins


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        return numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return numba.njit(nogil=True)(function)


@compiled
def cell(value: np.float32, low: np.float32, scale: np.float32, cells: int) -> np.uint32:
    """Return a value's place on an even grid. Missing values have the place after the last."""
    place = min(max((value - low) * scale, np.float32(0)), np.float32(cells - 1))
    return np.uint32(np.int32(np.float32(cells) if np.isnan(value) else place))


@compiled
def _bin(values: np.ndarray, cuts: np.ndarray, grid: np.ndarray, shape: np.ndarray, bins: np.ndarray) -> None:
    """Count the cuts at or below each value: those before its cell, then a short binary search within the cell."""
    low, scale, steps = shape
    for row in range(len(values)):
        bins[row] = cell(values[row], low, scale, len(grid) - 1)
    for row in range(len(values)):
        bins[row] = grid[bins[row]]
    for step in range(int(steps) - 1, -1, -1):
        ahead, shift = cuts[(1 << step) - 1 :], np.uint32(step)
        for row in range(len(values)):
            bins[row] += np.uint32(ahead[bins[row]] <= values[row]) << shift


@compiled
def _add_leaves(base: np.float32, leaves: np.ndarray, leaf: np.ndarray, totals: np.ndarray) -> None:
    """Four rows go together, since each of one row's additions must wait for the last."""
    for row in range(0, STRIP, 4):
        a = b = c = d = base
        for tree in range(len(leaves)):
            a += leaves[tree, leaf[tree, np.uint32(row)]]
            b += leaves[tree, leaf[tree, np.uint32(row + 1)]]
            c += leaves[tree, leaf[tree, np.uint32(row + 2)]]
            d += leaves[tree, leaf[tree, np.uint32(row + 3)]]
        totals[row], totals[row + 1], totals[row + 2], totals[row + 3] = a, b, c, d


@compiled
def _margins(by_feature: np.ndarray, margins: np.ndarray, plan: tuple[Any, ...]) -> None:
    base, cuts, cut_starts, grids, grid_starts, shapes, column_starts, tables, table_starts = plan[:9]
    splits, split_starts, leaves = plan[9:]
    coded = np.zeros((len(table_starts) - 1, STRIP), np.uint8)
    bins, leaf = np.empty(STRIP, np.uint32), np.empty((len(leaves), STRIP), np.uint8)
    totals = np.empty(STRIP, np.float32)
    for start in range(0, len(margins), STRIP):
        rows = min(STRIP, len(margins) - start)
        for feature in range(len(cut_starts) - 1):
            values, grid = (
                by_feature[feature][start : start + rows],
                grids[grid_starts[feature] : grid_starts[feature + 1]],
            )
            _bin(values, cuts[cut_starts[feature] :], grid, shapes[feature], bins)
            for column in range(column_starts[feature], column_starts[feature + 1]):
                table = tables[table_starts[column] :]
                for row in range(rows):
                    coded[column, row] = table[bins[row]]
        for tree in range(len(leaves)):
            own = splits[split_starts[tree] : split_starts[tree + 1]]
            replay(coded, own, leaf[tree])  # type: ignore[call-arg]  # Numba supplies the first argument.
        _add_leaves(base, leaves, leaf, totals)
        for row in range(rows):
            margins[start + row] = totals[row]
