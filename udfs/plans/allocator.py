"""The plan that gains most within its limits.

A price on each limit splits the problem into one small choice for each customer. The prices are found on a sample, and
then on four times as many customers, and so on. At each size only the choices that are near a tie go into a linear
programme, and more are opened until no customer would choose otherwise at its prices (column generation, with the
prices kept in a box that grows when they press on it: Marsten, Hogan and Blankenship 1975).
"""

from dataclasses import dataclass, replace

import numpy as np

from liftdb.udfs.plans.choices import CHUNK, Problem, best_choices
from liftdb.udfs.plans.limits import ImpossibleLimitsError, refuse_if_proved, refuse_plain_clashes
from liftdb.udfs.plans.programme import Programme, Solution

TYPICAL = 1000  # Gains and spends are scaled to this, far above the solver's tolerances.
WIDEST_SPAN = 1e5  # Nearly all of them are at most so many times that, since the solver fails on huge numbers.
TIE_BREAK = 1e-5 * TYPICAL  # The most that is taken off a gain, at random, so that no two choices tie.
FIRST_SAMPLE, GROWTH = 500, 4
FIRST_REACH = 8  # How far a price may move at first: typical gains, over the root of the number of customers.
OPENED_AT_ONCE = 3  # Times the root of the number of choices.
HOPELESS = 1e5  # A limit is taken to be impossible once its price would be so many times the largest gain.
ROUNDING_NUDGE = 1e-3  # Added to the budget's price, in typical gains for a typical spend.
BUDGET_SLACK = 1e-12  # As a share, so that scaling cannot put a budget that is met exactly out of reach.
WHOLE = 1e-9  # A choice whose share is this near to 0 or 1 is not split.


@dataclass(frozen=True)
class Allocation:
    plan: np.ndarray
    prices: np.ndarray  # What one more unit of each limit would gain. It is below 0 for a minimum.


def allocate(problem: Problem, counted: int) -> Allocation:
    """Choose for every customer. The limits are on the first `counted`, and the rest choose by the same prices.

    The customers must be in a random order. The problem's arrays are overwritten.
    """
    if np.isinf(problem.lowest).all() and np.isinf(problem.highest).all():
        return Allocation(best_choices(problem, prices := np.zeros(len(problem.lowest))), prices)
    problem, units = _scaled(problem)
    limited = replace(problem, gain=problem.gain[:counted], spend=problem.spend[:counted])
    refuse_plain_clashes(limited)
    sizes = [counted]
    while sizes[0] > GROWTH * FIRST_SAMPLE:
        sizes.insert(0, sizes[0] // GROWTH)
    prices = np.zeros(len(problem.lowest))
    for size in sizes[:-1]:
        prices = _Search(limited.first(size), limited, prices).solve().prices
    search = _Search(limited, limited, prices)
    solution = search.solve()
    others = replace(problem, gain=problem.gain[counted:], spend=problem.spend[counted:])
    plan = np.concatenate([search.rounded(solution), best_choices(others, solution.prices)])
    return Allocation(plan, np.where(abs(solution.prices / search.units) > TIE_BREAK, solution.prices * units, 0))


def _scaled(problem: Problem) -> tuple[Problem, np.ndarray]:
    """Return the problem in the solver's units and with no ties, and what turns its prices back."""
    gain, spend = problem.gain, problem.spend
    is_open = np.isfinite(gain[:CHUNK])
    gain_unit, spend_unit = (_typical(values[:CHUNK][is_open]) / TYPICAL for values in (gain, spend))
    gain /= gain_unit
    spend /= spend_unit
    rng = np.random.default_rng(0)
    for start in range(0, len(gain), CHUNK):
        gain[start : start + CHUNK] -= TIE_BREAK * rng.random(gain[start : start + CHUNK].shape)
    highest = np.append(problem.highest[:-1], problem.highest[-1] / spend_unit * (1 + BUDGET_SLACK))
    return replace(problem, highest=highest), np.append(np.full(gain.shape[1], gain_unit), gain_unit / spend_unit)


def _typical(values: np.ndarray) -> float:
    """Return the median of the values above 0 or, with none, the size of the others. Many huge values raise it."""
    sizes = values[values > 0] if (values > 0).any() else -values[values < 0]
    return float(max(np.median(sizes), np.quantile(sizes, 0.99) / WIDEST_SPAN)) if len(sizes) else 1.0


class _Search:
    """The prices of a problem, which is the `whole` one or a sample of it, starting from a guess."""

    def __init__(self, problem: Problem, whole: Problem, guess: np.ndarray) -> None:
        self.problem, self.whole, self.is_sample = problem, whole, problem is not whole
        self.plan = best_choices(problem, guess)
        self.is_open = np.zeros_like(self.plan)
        self.units = np.append(np.ones(len(guess) - 1), 1 / TYPICAL)  # A price's size for a gain of 1.
        self.centre = guess
        self.reach = FIRST_REACH * TYPICAL / np.sqrt(max(len(self.plan), 1)) * self.units
        finite = np.isfinite(problem.gain)
        largest = max(problem.gain.max(initial=TYPICAL), -problem.gain.min(initial=0, where=finite))
        self.largest_price = largest * self.units
        if len(self.plan) <= GROWTH * FIRST_SAMPLE:  # There is no guess yet.
            self.reach = np.maximum(self.reach, TYPICAL * self.units)

    def solve(self) -> Solution:
        while True:
            programme = Programme(self.problem, self.plan, *np.nonzero(self.is_open))
            solution = programme.solve(self.centre - self.reach, self.centre + self.reach)
            if self._open_more(solution.prices):
                continue
            if not solution.is_breached.any():
                return solution
            if (extent := (self.reach / self.largest_price)[solution.is_breached].min()) > 1:
                refuse_if_proved(self.whole, solution.prices * (abs(solution.prices) > self.largest_price))
            if self.is_sample and extent > 1:  # By chance, a sample may be unable to keep its share of a limit.
                return solution
            if extent > HOPELESS:
                is_to_blame = abs(solution.prices) / self.largest_price > np.sqrt(HOPELESS)
                raise ImpossibleLimitsError(solution.prices * is_to_blame)
            self.centre = solution.prices
            self.reach = np.where(solution.is_breached, GROWTH * self.reach, self.reach)

    def _open_more(self, prices: np.ndarray) -> bool:
        """Open the choices of those who would gain most by changing at these prices. Return whether anyone would."""
        wanted = best_choices(self.problem, prices)
        customers = np.flatnonzero(((wanted != self.plan) & ~self.is_open).any(axis=1))
        most = max(round(OPENED_AT_ONCE * np.sqrt(self.plan.size)), FIRST_SAMPLE)
        if len(customers) > most:
            chunks = np.array_split(customers, len(customers) // CHUNK + 1)
            regret = np.concatenate([self._regret(chunk, wanted, prices) for chunk in chunks])
            customers = customers[np.argsort(-regret, kind="stable")[:most]]
        self.is_open[customers] |= wanted[customers] != self.plan[customers]
        return len(customers) > 0

    def _regret(self, customers: np.ndarray, wanted: np.ndarray, prices: np.ndarray) -> np.ndarray:
        worth = self.problem.worth(prices, customers)
        return worth.sum(axis=1, where=wanted[customers]) - worth.sum(axis=1, where=self.plan[customers])

    def rounded(self, solution: Solution) -> np.ndarray:
        """Return a plan with no split choice. Only a budget splits any, and a higher price settles them within it."""
        customers, offers = np.nonzero(self.is_open)
        self.plan[customers, offers] = solution.shares > 0.5
        if (is_split := abs(solution.shares - 0.5) < 0.5 - WHOLE).any():
            split = Programme(self.problem, self.plan, customers[is_split], offers[is_split])
            self.plan[customers[is_split], offers[is_split]] = split.solve_whole(solution.prices[-1] + ROUNDING_NUDGE)
        return self.plan
