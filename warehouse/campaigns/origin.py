"""Find what a list's query draws on."""

import logging

from liftdb.scores.sets import sets_in_use
from liftdb.sql import InputError, listing
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.store.statements import tables_behind

log = logging.getLogger(__name__)


def set_read_by(session: Session, query: str) -> ScoreSet:
    """Return the score set whose outcomes should measure a list: the one that its query reads, or the only one."""
    sets = sets_in_use(session)
    if len(sets) < 2:
        return sets[0] if sets else ScoreSet(session)
    read = tables_behind(session, query)
    found = [each for each in sets if (each.tables, "segments") in read] or [each for each in sets if each.is_default]
    if len(found) != 1:
        names = listing(each.name for each in found or sets)
        raise InputError(f"Which score set's period and outcomes should measure this list? Give --set: {names}.")
    log.info("The list belongs to the set %s.", found[0].name)
    return found[0]
