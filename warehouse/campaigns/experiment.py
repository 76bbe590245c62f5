"""A measured list as an experiment, for `uplift fit --list`."""

from collections.abc import Sequence

from liftdb.campaigns.changes import take_in_outcomes
from liftdb.campaigns.stored import stored_list
from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.terms.assignment import Assignment
from liftdb.uplift.arms import find_label
from liftdb.uplift.history import Joined, as_source, with_features


def list_campaign(session: Session, experiment: str, name: str, arms: Sequence[str]) -> tuple[Joined, Assignment, str]:
    """Return a list's customers with features from before its send, then the assignment and the outcome."""
    stored = stored_list(session, name)
    if stored.kind == "record":
        raise InputError(
            f"{name!r} is a recorded mailing, so nobody was held out of it. To compare its recipients with other "
            "customers, give a table of both with --from, --as-of and --observational."
        )
    window, offer = stored.window, _one_offer(session, name, arms) if stored.kind == "plan" else None
    take_in_outcomes(session, name)
    members = session.keep("campaigns/lists.as_experiment", name=name, offer=offer)
    [about] = session.rows("campaigns/lists.about_experiment", name=name, rows=members)
    with_outcome, held_out, categories, holdout = about
    if not held_out:
        raise InputError(
            f"The list {name!r} has no holdout, so it is no experiment: there is nobody to compare its customers with."
        )
    if not with_outcome:
        raise InputError(
            f"The outcomes of {name!r} are not in yet. Load the purchases through {window.last_day} first."
        )
    if doubt := dict(session.rows("campaigns/lists.in_doubt")).get(name):
        doubt = f"The list {name} is in doubt. {doubt}"
    rows = as_source(session, f"list {name}", members)
    joined = with_features(session, experiment, rows, "CustomerId", window.first_day, fitting=True, listed=categories)
    return joined, Assignment("Arm", "Holdout", planned_share=1 - holdout, doubt=doubt), "Converted"


def _one_offer(session: Session, name: str, arms: Sequence[str]) -> str:
    """A plan chose who gets which offer, so each offer is an experiment of its own, with its own holdout."""
    offers = [offer for (offer,) in session.rows("campaigns/lists.plan_offers", name=name)]
    wanted = arms or offers
    if len(wanted) != 1 or not (offer := find_label(session, wanted[0], offers)):
        raise InputError(
            f"Each offer of the plan {name!r} went to different customers and has a holdout of its own, so each needs "
            f"a fit of its own. Give --arm with one of {listing(offers, 20)}. To see the effects of all the offers "
            "together, read the view OfferEffects."
        )
    return offer
