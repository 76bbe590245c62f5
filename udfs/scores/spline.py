"""The spline that turns a percentile into a promised lift."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Spline:
    """Straight lines between corners, constant beyond the ends. A fraction is the share of customers ranked above."""

    fractions: Sequence[float] = (1.0,)
    lifts: Sequence[float] = (1.0,)

    def __call__(self, percentile: np.ndarray) -> np.ndarray:
        return np.interp(1 - percentile / 100, self.fractions, self.lifts)


def envelope(fractions: np.ndarray, lifts: np.ndarray) -> Spline:
    """Return the lower convex envelope of a lift curve that ends at (1, 1), held at 1 from where it gets there."""
    corners: list[tuple[float, float]] = []
    for x, y in zip(fractions.tolist(), lifts.tolist(), strict=True):
        while len(corners) > 1:
            (x0, y0), (x1, y1) = corners[-2:]
            if (y1 - y0) * (x - x0) < (y - y0) * (x1 - x0):
                break
            corners.pop()
        corners.append((x, y))
    above = [corner for corner in corners if corner[1] > 1]
    if not above:
        return Spline()
    (x0, y0), (x1, y1) = above[-1], corners[len(above)]
    above.append((x1 if y1 == 1 else x0 + (x1 - x0) * (y0 - 1) / (y0 - y1), 1.0))
    return Spline(*map(list, zip(*above, strict=True)))


def trusted_curve(
    periods: Sequence[tuple[np.ndarray, ...]], min_customers: int, min_conversions: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the fractions and cumulative lifts of the periods pooled, from the smallest trusted group on.

    A period is running totals from the highest score down: of customers, of conversions and, if the outcome is an
    amount, of that. The first period's fractions are the grid, and the smallest group must hold `min_customers` of
    that period alone.
    """
    customers = periods[0][0]
    fractions = customers / customers[-1]

    def on_the_grid(column: int) -> np.ndarray:
        lines = [(np.r_[0, period[0]] / period[0][-1], np.r_[0, period[column]]) for period in periods]
        return np.sum([np.interp(fractions, *line) for line in lines], axis=0)

    conversions, total = on_the_grid(1), on_the_grid(-1)
    trusted = (customers >= min_customers) & (conversions >= min_conversions) & (total[-1] > 0)
    return fractions[trusted], total[trusted] / total[-1] / fractions[trusted]
