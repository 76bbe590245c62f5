"""From the members' chances and outcomes to each list's forecast and effects."""

from liftdb.campaigns.measuring.offers import offer_figures
from liftdb.campaigns.stored import StoredList, members_of
from liftdb.sql import definition
from liftdb.store.relations import Relation
from liftdb.store.session import Session


def store_figures(session: Session, stored: StoredList) -> None:
    lists, members = str(definition("lib/lists").rows_of("lists", stored.name)), members_of(stored.name)
    with session.scope():
        _tally(session, stored.name, members)
        found = figures(session, lists, members)
        session.run("campaigns/measuring/figures.save", lists=lists, members=members, figures=found)
        if stored.kind == "plan":
            session.run("campaigns/measuring/offers.save", name=stored.name, found=offer_figures(session, members))


def tally_so_far(session: Session, name: str, outcomes: Relation) -> None:
    """Keep the outcomes of a running list's wholly loaded days as evidence of what its offers do."""
    members = session.view("campaigns/measuring/effects.so_far", members=members_of(name), outcomes=outcomes)
    _tally(session, name, members)


def _tally(session: Session, name: str, members: Relation | str) -> None:
    rows = session.view("campaigns/measuring/figures.rows", lists="_liftdb.lists", members=members)
    session.run("campaigns/measuring/effects.tally", name=name, rows=rows)
    session.changes.tallied.add(name)


def figures(session: Session, lists: Relation | str, members: Relation | str) -> Relation:
    """Return the rows of _liftdb.list_results."""
    rows = session.keep("campaigns/measuring/figures.rows", lists=lists, members=members)
    customers = session.keep("campaigns/measuring/figures.customers", rows=rows)
    cohorts = session.keep("campaigns/measuring/figures.cohorts", lists=lists)
    with session.public_views():
        return session.keep(
            "campaigns/measuring/figures.figures",
            cohorts=cohorts,
            compared=session.keep("campaigns/measuring/figures.compared", cohorts=cohorts, customers=customers),
            forecast=session.keep("campaigns/measuring/figures.forecast", cohorts=cohorts, rows=rows),
        )
