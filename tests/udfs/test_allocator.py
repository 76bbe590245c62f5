import copy

import pytest
from allocator import keeps_limits, optimum, random_problem

from liftdb.udfs.plans import allocator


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
