"""The report's sections, in order."""

from liftdb.report import lists, scores, uplift
from liftdb.report.figure import Section, records
from liftdb.sql import InputError
from liftdb.store.session import Session

SECTIONS = [uplift.SECTION, scores.SECTION, lists.SECTION]


def filled_sections(session: Session) -> list[Section]:
    """Return the sections that this warehouse has results for."""
    is_warehouse = session.value("store/is_warehouse")
    filled = [section for section in SECTIONS if is_warehouse and records(session, section.choices)]
    if not filled:
        raise InputError("There is nothing to report yet. Run `liftdb uplift fit` or `liftdb scores refresh` first.")
    return filled
