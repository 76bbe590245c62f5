"""What lists in the same days do to each other, and the doubts that follow."""

import contextlib
import logging
from collections.abc import Iterator

from liftdb.store.relations import Relation
from liftdb.store.session import Session

log = logging.getLogger(__name__)


def neighbours_of(session: Session, name: str) -> Relation:
    return session.keep("campaigns/measuring/overlaps.neighbours", name=name)


def arrive(session: Session, name: str) -> None:
    """Record whom a list and its neighbours both have, and test how evenly they reach each other."""
    session.run("campaigns/measuring/overlaps.arrive", name=name, neighbours=neighbours_of(session, name))


def leave(session: Session, name: str, neighbours: Relation) -> None:
    """Undo that, for a list that has been moved or dropped."""
    session.run("campaigns/measuring/overlaps.leave", name=name, neighbours=neighbours)


def mark_again(session: Session) -> None:
    """Find whom all the lists share, after a merge."""
    session.run("campaigns/measuring/overlaps.mark_again")


@contextlib.contextmanager
def naming_new_doubts(session: Session, name: str) -> Iterator[None]:
    """Warn of each other list that the block's change to this one puts in doubt."""
    before = dict(session.rows("campaigns/lists.in_doubt"))
    yield
    for other, doubt in session.rows("campaigns/lists.in_doubt"):
        if other not in before and other != name:
            log.warning(
                "This puts the list %r in doubt. %s To keep lists apart, use --rest-days, which leaves out the "
                "holdout too.", other, doubt
            )  # fmt: skip
