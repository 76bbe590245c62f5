"""The linear programme over a few open choices, with all the others held as they are."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from liftdb.udfs.plans.choices import Problem

SOLVER_TOLERANCE = 1e-7  # HiGHS's own, for a limit that holds.


class SolverError(Exception):
    """HiGHS gave up, as it does on numbers of very different sizes."""


@dataclass(frozen=True)
class Solution:
    shares: np.ndarray  # Of each open choice, from 0 to 1.
    prices: np.ndarray
    is_breached: np.ndarray  # By limit: whether it was cheaper to pay the price's bound than to keep it.


class Programme:
    def __init__(self, problem: Problem, plan: np.ndarray, customers: np.ndarray, offers: np.ndarray) -> None:
        """The open choices are these pairs of a customer and an offer. The rest stay as in `plan`."""
        self.gain, self.spend = problem.gain[customers, offers], problem.spend[customers, offers]
        count, kinds = len(customers), len(problem.categories)
        each, ones = np.arange(count), np.ones(count)
        self.limits = sparse.csr_array(
            (np.append(ones, self.spend), (np.append(offers, np.full(count, kinds)), np.tile(each, 2))),
            (kinds + 1, count),
        )
        is_taken = plan[customers, offers].astype(float)
        fixed = problem.usage(plan) - self.limits @ is_taken
        self.lowest, self.highest = problem.lowest - fixed, problem.highest - fixed

        people, person = np.unique(customers, return_inverse=True)
        _, first, slot = np.unique(
            customers * kinds + problem.categories[offers], return_index=True, return_inverse=True
        )
        rows = np.append(person, len(people) + slot)
        self.own = sparse.csr_array((np.tile(ones, 2), (rows, np.tile(each, 2))), (len(people) + len(first), count))
        in_slot = plan[customers[first]] & (problem.categories == problem.categories[offers[first], None])
        self.room = np.append(problem.most - plan[people].sum(axis=1), 1 - in_slot.sum(axis=1)) + self.own @ is_taken
        can_bind = self.own.sum(axis=1) > self.room
        self.own, self.room = self.own[can_bind], self.room[can_bind]

    def solve(self, least_prices: np.ndarray, most_prices: np.ndarray) -> Solution:
        """Solve it with each price between its bounds. That is, a limit may be breached at those prices."""
        count, limits = len(self.gain), len(self.lowest)
        one = sparse.eye_array(limits)  # The variables after the choices are each limit's excess, shortfall and use.
        found = linprog(
            np.concatenate([-self.gain, most_prices, -least_prices, np.zeros(limits)]),
            A_ub=sparse.hstack([self.own, sparse.csr_array((len(self.room), 3 * limits))]),
            b_ub=self.room,
            A_eq=sparse.hstack([self.limits, -one, one, -one]),
            b_eq=np.zeros(limits),
            bounds=np.column_stack([
                np.append(np.zeros(count + 2 * limits), self.lowest),
                np.concatenate([np.ones(count), np.full(2 * limits, np.inf), self.highest]),
            ]),
            method="highs-ds",
        )  # fmt: skip
        if not found.success:
            raise SolverError(found.message)
        excess, shortfall, _ = found.x[count:].reshape(3, limits)
        return Solution(found.x[:count], -found.eqlin.marginals, excess + shortfall > SOLVER_TOLERANCE)

    def solve_whole(self, budget_price: float) -> np.ndarray:
        """Return the best choices if spending has this price and no limit. Limits on counts split none of them."""
        counts, lowest, highest = self.limits[:-1], self.lowest[:-1], self.highest[:-1]
        rows, most = sparse.vstack([counts, -counts, self.own], "csr"), np.concatenate([highest, -lowest, self.room])
        worth, is_limit = self.gain - budget_price * self.spend, np.isfinite(most)
        found = linprog(-worth, rows[is_limit], most[is_limit], bounds=(0, 1), method="highs-ds")
        if not found.success:
            raise SolverError(found.message)
        return found.x > 0.5
