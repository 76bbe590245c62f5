"""How near the optimum is a plan? Random problems, against HiGHS on the whole programme and two greedy rules.

python benchmarks/allocator.py
"""

import copy
import time

import numpy as np
import pandas as pd
from scipy import optimize, sparse

from liftdb.udfs.plans.allocator import allocate
from liftdb.udfs.plans.choices import Problem
from liftdb.udfs.plans.limits import ImpossibleLimitsError

PROBLEMS, CUSTOMERS, HOLDOUT = 30, 10_000, 0.1


def random_problem(seed: int, customers: int, counted: int) -> Problem:
    """Every third has heavy ties, and every second has minimums that take most customers or most of the budget."""
    rng = np.random.default_rng(seed)
    offers, most = int(rng.integers(3, 21)), int(rng.integers(1, 4))
    categories = rng.integers(max(offers * 2 // 3, 2), size=offers)
    chances = rng.beta(0.6, 4, (customers, categories.max() + 1))[:, categories]
    chances = np.ceil(chances * 4) / 5 if seed % 3 == 0 else chances
    with_offer = 1 - (1 - chances) ** (1 + rng.uniform(0.1, 0.8, offers))
    spend = rng.choice([0.1, 0.3, 0.5, 1], offers) + rng.choice([0, 0, 1, 3], offers) * with_offer
    gain = rng.choice([10, 20, 40], offers) * (with_offer - chances) - spend
    gain[rng.random(gain.shape) < 0.05] = -np.inf
    is_tight = seed % 2 == 0
    lowest = np.floor(rng.dirichlet(np.ones(offers)) * counted * (0.9 if is_tight else 0.1))
    highest = np.where(rng.random(offers) < 0.5, lowest + rng.integers(counted // 8, size=offers), np.inf)
    budget = lowest @ spend.mean(axis=0) * (1.02 if is_tight else rng.uniform(1.5, 8))
    lowest = np.append(np.where(lowest > 0, lowest, -np.inf), -np.inf)
    return Problem(gain, spend, categories, most, lowest, np.append(np.maximum(highest, 1), budget))


def optimum(problem: Problem, counted: int) -> float | None:
    """Return the value of the whole linear programme, or None if it has no solution."""
    customer, offer = np.nonzero(np.isfinite(problem.gain[:counted]))
    kinds, each = len(problem.categories), np.arange(len(customer))

    def sums(group: np.ndarray, size: int) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(group)), (group, each)), (size, len(each)))

    by_offer = sums(offer, kinds)
    rows = [sums(customer, counted), sums(customer * kinds + problem.categories[offer], counted * kinds)]
    rows += [by_offer, sparse.csr_array(problem.spend[customer, offer][None]), -by_offer]
    bounds = [np.full(counted, problem.most), np.ones(counted * kinds), problem.highest, -problem.lowest[:-1]]
    limits = np.minimum(np.concatenate(bounds), 1e9)
    found = optimize.linprog(
        -problem.gain[customer, offer], sparse.vstack(rows), limits, bounds=(0, 1), method="highs-ipm"
    )
    return -found.fun if found.success else None


def keeps_limits(problem: Problem, plan: np.ndarray, counted: int) -> bool:
    used = np.append(plan[:counted].sum(axis=0), problem.spend[:counted][plan[:counted]].sum())
    by_category = [plan[:, problem.categories == each].sum(axis=1).max() for each in set(problem.categories)]
    is_within = (problem.lowest <= used).all() and (used <= problem.highest * (1 + 1e-9)).all()
    return bool(is_within and max(by_category) <= 1 and plan.sum(axis=1).max() <= problem.most)


def greedy(problem: Problem, counted: int, merit: np.ndarray) -> np.ndarray:
    """Fill the minimums in order of merit, and then take what gains, while the limits allow."""
    plan, used = np.zeros(problem.gain.shape, bool), np.zeros(len(problem.lowest))
    order = np.argsort(-merit[:counted], axis=None)[: np.isfinite(merit[:counted]).sum()]
    pairs, held = list(zip(*np.unravel_index(order, merit[:counted].shape), strict=True)), [set() for _ in plan]
    for limits, least_gain in [(problem.lowest, -np.inf), (problem.highest, 0)]:
        for customer, offer in pairs:
            category, spend = problem.categories[offer], problem.spend[customer, offer]
            is_free = len(held[customer]) < problem.most and category not in held[customer]
            is_wanted = used[offer] < limits[offer] and problem.gain[customer, offer] > least_gain
            if is_free and is_wanted and used[-1] + spend <= problem.highest[-1]:
                plan[customer, offer] = True
                held[customer].add(category)
                used[[offer, -1]] += 1, spend
    return plan


def against_the_optimum() -> None:
    counted, rows = round(CUSTOMERS * (1 - HOLDOUT)), []
    for seed in range(PROBLEMS):
        problem, started = random_problem(seed, CUSTOMERS, counted), time.process_time()
        try:
            plans = {"liftdb": allocate(copy.deepcopy(problem), counted).plan}
        except ImpossibleLimitsError:
            plans = {}
        middle, best = time.process_time(), optimum(problem, counted)
        row = {"seed": seed, "agree": bool(plans) == (best is not None), "liftdb s": middle - started}
        row["HiGHS s"] = time.process_time() - middle
        if plans and best is not None:
            plans["by gain"] = greedy(problem, counted, problem.gain)
            plans["by gain over cost"] = greedy(problem, counted, problem.gain / problem.spend)
            for name, plan in plans.items():
                gain = problem.gain[:counted][plan[:counted]].sum()
                row[f"{name}, % short"] = 100 * (best - gain) / abs(best)
                row[f"{name}, keeps limits"] = keeps_limits(problem, plan, counted)
        rows.append(row)
    table = pd.DataFrame(rows).set_index("seed").astype(float)
    print(table.round(4).to_string(), table.agg(["count", "sum", "median", "max"]).T, sep="\n")


if __name__ == "__main__":
    against_the_optimum()
