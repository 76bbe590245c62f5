"""Decide who gets which offer."""

from liftdb.store.relations import Relation
from liftdb.store.session import Session


def allocate(session: Session, offers: Relation, budget: float | None) -> Relation:
    """Return the plan that gains most: the rows of `offers` to send, one a customer at most, within the budget.

    Both relations are (customer, offer, gain, cost). A gain is net of its cost, and every one in the plan is above 0.
    """
    costs_differ = budget is not None and session.value("uplift/allocation.costs_differ", offers=offers)
    return session.keep("uplift/allocation.plan", offers=offers, budget=budget, costs_differ=costs_differ)
