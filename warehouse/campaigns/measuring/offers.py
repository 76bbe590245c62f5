"""What each offer of a plan did, against the held-out customers who would have got it."""

from liftdb.store.relations import Relation
from liftdb.store.session import Session

NEWTON_STEPS = 12  # Each doubles the digits that are right, once it is near.


def offer_figures(
    session: Session, members: Relation | str, offers: Relation | str = "_liftdb.plan_offers"
) -> Relation:
    """Return the measured columns of _liftdb.plan_offers."""
    rows = session.keep("campaigns/measuring/offers.rows", members=members, offers=offers)
    chances = session.keep("campaigns/measuring/offers.chances", rows=rows)
    shifts = session.keep("campaigns/measuring/offers.shifts", chances=chances, steps=NEWTON_STEPS)
    increases = session.keep("campaigns/measuring/offers.increases", chances=chances, shifts=shifts, steps=NEWTON_STEPS)
    with session.public_views():
        return session.keep("campaigns/measuring/offers.figures", rows=rows, increases=increases)
