"""From the members' chances and outcomes to each list's forecast and effects."""

from liftdb.campaigns.measuring.offers import offer_figures
from liftdb.campaigns.stored import StoredList, members_of
from liftdb.sql import definition
from liftdb.store.relations import Relation
from liftdb.store.session import Session


def store_figures(session: Session, *stored: StoredList) -> None:
    """Work out all the lists' figures together, since planning these queries takes longer than running them."""
    names = [each.name for each in stored]
    lists, members = str(definition("lib/lists").rows_of_all("lists", names)), members_of(*names)
    with session.scope():
        rows = session.keep("campaigns/measuring/figures.rows", lists=lists, members=members)
        _tally(session, names, rows)
        found = figures(session, lists, rows)
        session.run("campaigns/measuring/figures.save", lists=lists, members=members, figures=found)
    for name in (each.name for each in stored if each.kind == "plan"):
        with session.scope():
            session.run("campaigns/measuring/offers.save", name=name, found=offer_figures(session, members_of(name)))


def tally_so_far(session: Session, name: str, outcomes: Relation) -> None:
    """Keep the outcomes of a running list's wholly loaded days as evidence of what its offers do."""
    members = session.view("campaigns/measuring/effects.so_far", members=members_of(name), outcomes=outcomes)
    _tally(session, [name], session.view("campaigns/measuring/figures.rows", lists="_liftdb.lists", members=members))


def _tally(session: Session, names: list[str], rows: Relation) -> None:
    session.run("campaigns/measuring/effects.tally", names=names, rows=rows)
    session.changes.tallied.update(names)


def figures(session: Session, lists: Relation | str, rows: Relation) -> Relation:
    """Return the rows of _liftdb.list_results, from the members as `rows` of figures.sql has them."""
    customers = session.keep("campaigns/measuring/figures.customers", rows=rows)
    cohorts = session.keep("campaigns/measuring/figures.cohorts", lists=lists)
    with session.public_views():
        return session.keep(
            "campaigns/measuring/figures.figures",
            cohorts=cohorts,
            compared=session.keep("campaigns/measuring/figures.compared", cohorts=cohorts, customers=customers),
            forecast=session.keep("campaigns/measuring/figures.forecast", cohorts=cohorts, rows=rows),
        )
