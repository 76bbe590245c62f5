import copy

import numpy as np
import pytest
from allocator import keeps_limits, optimum, random_problem

from liftdb.udfs.plans import allocator
from liftdb.udfs.plans.choices import Problem


@pytest.mark.parametrize("seed", range(8))
def test_a_plan_keeps_its_limits_and_is_within_one_contact_of_the_linear_optimum(seed, monkeypatch):
    monkeypatch.setattr(allocator, "FIRST_SAMPLE", 50)  # So that a small problem goes through the samples too.
    problem, counted = random_problem(seed, 500, 450), 450
    if (best := optimum(problem, counted)) is None:
        with pytest.raises(allocator.ImpossibleLimitsError):
            allocator.allocate(problem, counted)
        return
    plan = allocator.allocate(copy.deepcopy(problem), counted).plan
    assert keeps_limits(problem, plan, counted)
    assert best - problem.gain[:counted][plan[:counted]].sum() <= problem.gain.max()


@pytest.mark.parametrize(("minimum", "budget"), [(6, np.inf), (4, 300)])
def test_plainly_impossible_minimums_never_reach_the_solver(minimum, budget, monkeypatch):
    monkeypatch.delattr(allocator, "Programme")
    gain, limits = (
        np.ones((1000, 200)),
        (np.append(np.full(200, minimum), -np.inf), np.append(np.full(200, np.inf), budget)),
    )
    with pytest.raises(allocator.ImpossibleLimitsError):
        allocator.allocate(Problem(gain, gain / 2, np.arange(200) % 10, 1, *limits), 1000)


def test_gains_may_differ_by_a_factor_of_a_billion():
    rng = np.random.default_rng(0)
    gain, spend = rng.lognormal(0, 1, (4000, 4)) * [1, 1e9, 1, 1], rng.uniform(0.5, 1, (4000, 4))
    limits = np.array([100, 50, -np.inf, -np.inf, -np.inf]), np.array([np.inf, 500, 300, np.inf, 1500])
    problem = Problem(gain, spend, np.arange(4), 2, *limits)
    plan = allocator.allocate(copy.deepcopy(problem), 4000).plan
    assert keeps_limits(problem, plan, 4000)
    assert gain[plan].sum() == pytest.approx(np.sort(gain[:, 1])[-500:].sum())
