"""Turn a score into a chance. Whatever is fitted here only rises, so chances order rows exactly as scores do.

The log-odds of converting are a line through the score that may bend at a few knots. All categories share the line,
and each may tilt it. Every category and period has a level of its own, since the levels are forecast apart.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

KNOTS = (0.05, 0.2, 0.4, 0.6, 0.8, 0.92, 0.98, 0.996)  # Shares of the customers, from the lowest score up.
# Prior standard deviations, in log-odds and with the scores in standard deviations: of the first slope, of the
# change of slope at a knot, and of a level's distance from the others.
SLOPE_SPREAD, BEND_SPREAD, LEVEL_SPREAD = 3.0, 0.5, 1.0
LEAST_SLOPE, LEAST_TILT = 0.02, 0.1
FAR = 30  # The line goes on for so many standard deviations beyond its last knots.
NEWTON_STEPS = 12
LEAST_CHANCE = 1e-6


@dataclass(frozen=True)
class Curve:
    """Straight lines between the knots, and level beyond them."""

    margins: Sequence[float]
    log_odds: Sequence[float]

    def __call__(self, margins: np.ndarray) -> np.ndarray:
        return expit(np.interp(margins, self.margins, self.log_odds))


@dataclass(frozen=True)
class Cells:
    """Groups of customers with about the same score. Older periods' counts are scaled down, so they weigh less."""

    margins: np.ndarray
    customers: np.ndarray
    conversions: np.ndarray
    categories: np.ndarray  # Numbered from 0.
    ages: np.ndarray  # In periods, from 0 for the newest.

    def __getitem__(self, chosen: np.ndarray) -> "Cells":
        return Cells(*(column[chosen] for column in vars(self).values()))

    @property
    def groups(self) -> np.ndarray:
        """Return a number for each category and period."""
        return np.unique(self.categories * (self.ages.max() + 1) + self.ages, return_inverse=True)[1]


def expit(log_odds: Any) -> Any:
    """Of a number or an array. SciPy has this and the next, but takes a tenth of a second to import."""
    return 1 / (1 + np.exp(-np.clip(log_odds, -700, 700)))


def logit(chances: Any) -> Any:
    return np.log(chances / (1 - chances))


def fit_curves(cells: Cells, method: str) -> tuple[Curve, dict[int, Curve]]:
    """Return the curve that the categories share, and the own curve of each that tilts it."""
    rate = (cells.conversions.sum() + 0.5) / (cells.customers.sum() + 1)
    centre = np.average(cells.margins, weights=cells.customers)
    spread = np.sqrt(np.average((cells.margins - centre) ** 2, weights=cells.customers))
    if np.ptp(cells.margins) == 0 or not 0 < cells.conversions.sum() < cells.customers.sum():
        return _curve([centre], [logit(np.clip(rate, LEAST_CHANCE, 1 - LEAST_CHANCE))]), {}
    if method == "isotonic":
        return _isotonic(cells), {}

    scores, order = (cells.margins - centre) / spread, np.argsort(cells.margins, kind="stable")
    shares = cells.customers[order].cumsum() / cells.customers.sum()
    inner = np.unique(scores[order][np.searchsorted(shares, KNOTS)])
    knots = np.r_[inner[0] - FAR, inner, inner[-1] + FAR]

    def ramps(at: np.ndarray) -> np.ndarray:
        """One column for each stretch between knots: how far along it a score is, beyond the mean score."""
        return np.clip(at[:, None], knots[:-1], knots[1:]) - np.clip(0, knots[:-1], knots[1:])

    bends = np.diff(np.eye(len(knots) - 1), axis=0) / BEND_SPREAD
    prior = bends.T @ bends + np.eye(len(knots) - 1) / SLOPE_SPREAD**2 / (len(knots) - 1)
    slopes, levels = _regress(ramps(scores), cells, prior, logit(np.clip(rate, 0.001, 0.999)))
    line, heights = ramps(scores) @ slopes, ramps(knots) @ slopes
    tilts, pivots = _tilts(line, levels, cells)

    newest = cells[is_newest := cells.ages == cells.ages.min()]
    tilted = (pivots[cells.categories] + tilts[cells.categories] * (line - pivots[cells.categories]))[is_newest]
    wanted = np.clip(newest.conversions.sum(), 0.5, newest.customers.sum() - 0.5)
    level = solve_rising(lambda shift: newest.customers @ expit(tilted + shift) - wanted)
    margins = centre + spread * knots
    return _curve(margins, level + heights), {
        int(category): _curve(margins, level + pivots[category] + tilts[category] * (heights - pivots[category]))
        for category in np.flatnonzero(tilts != 1)
    }


def fit_power(cells: Cells) -> float:
    """Return the power of an expected amount that fits best. Margins are its logs, and conversions count events."""
    slope, groups, margins = 1.0, cells.groups, cells.margins
    events = np.bincount(groups, cells.conversions)
    for _ in range(NEWTON_STEPS):
        expected = cells.customers * np.exp(slope * margins)
        expected *= (events / np.bincount(groups, expected))[groups]
        centred = margins - (np.bincount(groups, expected * margins) / np.maximum(events, 1e-9))[groups]
        pull = 1 / BEND_SPREAD**2
        step = (centred @ (cells.conversions - expected) - pull * (slope - 1)) / (expected @ centred**2 + pull)
        slope = max(slope + np.clip(step, -0.3, 0.3), LEAST_TILT)
    return round(float(slope), 4)


def solve_rising(excess: Callable[[float], float], reach: float = 40) -> float:
    """Return where a rising function is 0, by halving. SciPy's solvers take longer to import than this takes."""
    low, high = -reach, reach
    while high - low > 1e-7:
        low, high = (low, middle) if excess(middle := (low + high) / 2) > 0 else (middle, high)
    return low


def _regress(terms: np.ndarray, cells: Cells, prior: np.ndarray, start: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a logistic regression's slopes, none of which falls, and each cell's level, by Newton's method.

    The groups' levels are solved out of each step, so the cost does not grow with the square of their number.
    """
    groups, pull = cells.groups, 1 / LEVEL_SPREAD**2
    terms, prior = np.column_stack([np.ones(len(terms)), terms]), np.pad(prior, (1, 0)) + 1e-6 * np.eye(len(prior) + 1)
    slopes, levels = np.r_[start, np.full(len(prior) - 1, 0.5)], np.zeros(groups.max() + 1)
    for _ in range(NEWTON_STEPS):
        chances = expit(terms @ slopes + levels[groups])
        missed, weights = cells.conversions - cells.customers * chances, cells.customers * chances * (1 - chances)
        weighted = terms * weights[:, None]
        own, own_missed = np.bincount(groups, weights) + pull, np.bincount(groups, missed) - pull * levels
        shared = np.array([np.bincount(groups, column) for column in weighted.T])
        curvature = np.einsum("ij,ik->jk", weighted, terms) + prior - np.einsum("jg,kg->jk", shared / own, shared)
        gradient = np.einsum("ij,i->j", terms, missed) - prior @ slopes - (shared * own_missed / own).sum(axis=1)
        is_free = (slopes > LEAST_SLOPE) | (gradient > 0) | (np.arange(len(slopes)) == 0)
        step = np.zeros(len(slopes))
        step[is_free] = np.linalg.solve(curvature[np.ix_(is_free, is_free)], gradient[is_free])
        level_step = (own_missed - step @ shared) / own
        size = max(np.abs(step).max(), np.abs(level_step).max(), 1)  # A long step may overshoot.
        slopes, levels = slopes + step / size, levels + level_step / size
        slopes[1:] = np.maximum(slopes[1:], LEAST_SLOPE)
    return slopes[1:], slopes[0] + levels[groups]


def _tilts(line: np.ndarray, levels: np.ndarray, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """Return each category's factor on the line, and the height about which it turns.

    The factors shrink towards 1 as far as they differ by noise alone (empirical Bayes).
    """
    categories, groups, count = cells.categories, cells.groups, cells.categories.max() + 1
    excess, log_odds, ridge = np.zeros(count), line + levels, 1.0
    pivots = noise = None
    for _ in range(NEWTON_STEPS // 2 if count > 1 else 0):
        chances = expit(log_odds)
        missed, weights = cells.conversions - cells.customers * chances, cells.customers * chances * (1 - chances)
        totals = np.bincount(groups, weights) + 1e-9
        centred = line - (np.bincount(groups, weights * line) / totals)[groups]
        noise = 1 / (np.bincount(categories, weights * centred**2) + ridge)
        step = np.clip((np.bincount(categories, missed * centred) - ridge * excess) * noise, -0.5, 0.5)
        log_odds = log_odds + step[categories] * centred + (np.bincount(groups, missed) / (totals + ridge))[groups]
        excess += step
        if pivots is None:
            pivots = np.bincount(categories, weights * line) / (np.bincount(categories, weights) + 1e-9)
    if noise is None or pivots is None:
        return np.ones(count), np.zeros(count)
    spread = max(np.average(excess**2 - noise, weights=(noise + noise.min()) ** -2), 0)
    return np.maximum(1 + excess * spread / (spread + noise), LEAST_TILT), pivots


def _isotonic(cells: Cells) -> Curve:
    """Join the middles of the steps of an isotonic regression. Where no row converted, half of one is taken to."""
    from scipy.optimize import isotonic_regression

    margins, position = np.unique(cells.margins, return_inverse=True)
    customers, conversions = np.bincount(position, cells.customers), np.bincount(position, cells.conversions)
    steps = isotonic_regression(conversions / customers, weights=customers)
    starts = steps.blocks[:-1]
    least = 0.5 / (steps.weights + 1)
    rates = np.maximum.accumulate(np.clip(steps.x[starts], least[0], 1 - least[-1]))
    return _curve(np.add.reduceat(margins * customers, starts) / steps.weights, logit(rates))


def _curve(margins: Sequence[float] | np.ndarray, log_odds: Sequence[float] | np.ndarray) -> Curve:
    """The last digits depend on the order of the sums, so they go."""
    return Curve([float(f"{margin:.10g}") for margin in margins], np.round(log_odds, 5).tolist())
