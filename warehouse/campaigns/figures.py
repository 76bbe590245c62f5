"""From the members' chances and outcomes to each list's forecast and effects."""

from liftdb.campaigns.window import Window
from liftdb.store.relations import Relation
from liftdb.store.session import Session


def recount(session: Session, window: Window) -> None:
    """Renew the results of every list that overlaps the window, since one list's contacts muddy another's."""
    with session.scope():
        lists = session.keep("campaigns/results.overlapping", window=window)
        session.run("campaigns/results.save", lists=lists, figures=figures(session, lists, "_liftdb.list_members"))


def figures(session: Session, lists: Relation, members: Relation | str) -> Relation:
    rows = session.keep("campaigns/results.rows", lists=lists, members=members)
    customers = session.keep("campaigns/results.customers", rows=rows)
    cohorts = session.keep("campaigns/results.cohorts", lists=lists)
    with session.public_views():
        return session.keep(
            "campaigns/results.figures",
            cohorts=cohorts,
            compared=session.keep("campaigns/results.compared", cohorts=cohorts, customers=customers),
            forecast=session.keep("campaigns/results.forecast", cohorts=cohorts, rows=rows),
            elsewhere=session.keep("campaigns/results.contacted_elsewhere", lists=lists, customers=customers),
        )
