"""The report's sections, in order."""

import contextlib
from collections.abc import Iterator

from liftdb.report import lists, scores, uplift
from liftdb.report.figure import Section, records
from liftdb.scores.sets import find_set, sets_in_use
from liftdb.sql import InputError
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session

SECTIONS = [uplift.SECTION, scores.SECTION, lists.SECTION]
NOTHING_YET = "There is nothing to report yet. Run `liftdb uplift fit` or `liftdb scores refresh` first."


@contextlib.contextmanager
def showing(session: Session, name: str | None) -> Iterator[ScoreSet]:
    """Have the report's queries read one score set: the one named, or else the first."""
    if not session.value("store/is_warehouse"):
        raise InputError(NOTHING_YET)
    score_set = next(iter(sets_in_use(session)), ScoreSet(session)) if name is None else find_set(session, name)
    session.con.execute("set variable liftdb_every = ?", [score_set.every])
    with session.public_views(score_set.name):
        yield score_set


def filled_sections(session: Session) -> list[Section]:
    """Return the sections that this warehouse has results for."""
    filled = [section for section in SECTIONS if records(session, section.choices)]
    if not filled:
        raise InputError(NOTHING_YET)
    return filled
