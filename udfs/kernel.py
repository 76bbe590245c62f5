"""Evaluate trees on blocks of rows, with no branch that depends on a row, so that the loops become vector code.

A value matters only through its bin among the model's own split points, and tables turn that bin into bytes.
Each row then starts in leaf 0 of a tree, and the splits are replayed in order: split k moves the rows of one leaf
whose byte passes its test to the new leaf k. A byte holds the leaf, so one instruction serves dozens of rows.
plan.py lays a model out this way.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

BLOCK = 2048  # Rows at a time, so that their bytes stay in the processor's cache.
GROUP = 4  # Splits replayed in one pass over a block. `_margins` spells them out.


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
    columns: np.ndarray  # For each split, the column that it reads.
    tests: np.ndarray  # For each split, four bytes: a mask, a limit, and the leaves from and to which it moves rows.
    split_starts: np.ndarray  # Each tree's splits, padded to a whole number of groups.
    leaves: np.ndarray  # For each tree, 256 values.

    def margin(self, values: np.ndarray) -> np.ndarray:
        """Return the sum of each row's leaves, added in the order of the trees as XGBoost adds them."""
        if values.shape[1] != len(self.cut_starts) - 1:
            raise ValueError(f"The model has {len(self.cut_starts) - 1} features, not {values.shape[1]}.")
        margins = np.empty(len(values), np.float32)
        _margins(np.ascontiguousarray(values.T, np.float32), margins, tuple(self))  # A named tuple is slow to pass.
        return margins


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        return numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return numba.njit(nogil=True)(function)


@_compiled
def cell(value: np.float32, low: np.float32, scale: np.float32, cells: int) -> np.uint32:
    """Return a value's place on an even grid. Missing values have the place after the last."""
    place = min(max((value - low) * scale, np.float32(0)), np.float32(cells - 1))
    return np.uint32(np.int32(np.float32(cells) if np.isnan(value) else place))


@_compiled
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


@_compiled
def _moved(leaf: np.uint8, byte: np.uint8, test: tuple[np.uint8, ...]) -> np.uint8:
    mask, limit, source, target = test
    return target if (leaf == source) & (np.uint8(byte & mask) > limit) else leaf


@_compiled
def _test(packed: np.uint32) -> tuple[np.uint8, ...]:
    return np.uint8(packed), np.uint8(packed >> 8), np.uint8(packed >> 16), np.uint8(packed >> 24)


@_compiled
def _margins(by_feature: np.ndarray, margins: np.ndarray, plan: tuple[Any, ...]) -> None:
    base, cuts, cut_starts, grids, grid_starts, shapes, column_starts, tables, table_starts = plan[:9]
    columns, tests, split_starts, leaves = plan[9:]
    coded = np.empty((len(table_starts) - 1, BLOCK + 64), np.uint8)  # The slack spreads columns over the cache.
    bins, leaf = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint8)
    for start in range(0, len(margins), BLOCK):
        totals = margins[start : start + BLOCK]
        rows = len(totals)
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
        for row in range(rows):
            totals[row] = base
        for tree in range(len(leaves)):
            for row in range(rows):
                leaf[row] = 0
            for split in range(split_starts[tree], split_starts[tree + 1], GROUP):
                a, b, c, d = columns[split], columns[split + 1], columns[split + 2], columns[split + 3]
                first, second = _test(tests[split]), _test(tests[split + 1])
                third, fourth = _test(tests[split + 2]), _test(tests[split + 3])
                for row in range(rows):
                    halfway = _moved(_moved(leaf[row], coded[a, row], first), coded[b, row], second)
                    leaf[row] = _moved(_moved(halfway, coded[c, row], third), coded[d, row], fourth)
            for row in range(rows):
                totals[row] += leaves[tree, leaf[row]]
