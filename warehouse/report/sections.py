"""The report's sections, in order, and how their rows are read."""

import pyarrow as pa

from liftdb.report import lists, offers, programme, scores, sizing, uplift, value
from liftdb.report.figure import Row
from liftdb.report.shown import ShownSet, whole_set
from liftdb.scores.published import current_period
from liftdb.scores.sets import find_set
from liftdb.sql import InputError
from liftdb.store.score_sets import sets_in_use
from liftdb.store.session import Session

SECTIONS = [
    sizing.SECTION,
    uplift.SECTION,
    lists.SECTION,
    offers.SECTION,
    programme.SECTION,
    value.SECTION,
    scores.SECTION,
]
NOTHING_YET = "There is nothing to report yet. Run `liftdb uplift fit` or `liftdb scores refresh` first."


def published_sets(session: Session, name: str | None) -> list[ShownSet]:
    """Return the set of that name, or else every set, less those that have no scores."""
    if not session.value("store/is_warehouse"):
        raise InputError(NOTHING_YET)
    sets = sets_in_use(session) if name is None else [find_set(session, name)]
    return [whole_set(score_set) for score_set in sets if current_period(score_set)]


def read(session: Session, query: str, shown: ShownSet | None = None, choice: Row | None = None) -> pa.Table:
    """Run a query of sql/report/. With a set, it reads that set's views, and gains the column ScoreSet."""
    with session.public_views(shown.name if shown else "main"):
        return session.arrow("report/rows", query=query, shown=shown, choice=choice or {})
