"""A policy's offers, as the allocator takes them."""

from liftdb import allocation
from liftdb.store.relations import Relation
from liftdb.store.session import Session


def allocate(session: Session, offers: Relation, budget: float | None) -> Relation:
    """Return the plan that gains most: the rows of `offers` to send, one a customer at most, within the budget.

    Both relations are (customer, offer, gain, cost). A gain is net of its cost, and every one in the plan is above 0.
    """
    names = [name for (name,) in session.rows("uplift/allocation.names", offers=offers)]
    if not names:
        return offers
    places = allocation.place_customers(session, session.view("uplift/allocation.customers", offers=offers))
    choices = session.view("uplift/allocation.choices", offers=offers, places=places, names=names)
    plan = allocation.allocate(session, places, choices, list(map(allocation.Offer, names)), 1, budget)
    return session.keep("uplift/allocation.plan", choices=choices, chosen=plan.chosen)
