"""Remember who was erased, and keep their rows out of the tables that the setups read."""

import logging
from collections.abc import Callable

from liftdb.dialect.statements import tables_behind
from liftdb.inputs.sources import Source, find_stored
from liftdb.loader import date_columns
from liftdb.purchases.engine import Engine, Parts
from liftdb.purchases.id_columns import Column, stored_columns
from liftdb.purchases.setups import SetupTable, setup_tables
from liftdb.sql import ident
from liftdb.store.clock import today
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.setup import Setup

log = logging.getLogger(__name__)
NUMBERED_IDS = Column("_liftdb", "customer_numbers", "customer_id")


def record_erasure(session: Session, ids: Relation) -> None:
    session.run("purchases/erasures.record", ids=ids, day=today())


def count_rows(session: Session, people: Relation, column: Column, moment: str | None = None) -> int:
    """Count some people's rows. With SQL for a row's `moment`, count only those up to each person's erasure."""
    return _rows_of(session, people, column.rows, column.name, moment, erase=False)


def erase_rows(session: Session, people: Relation, column: Column, moment: str | None = None) -> int:
    """Erase the rows that `count_rows` counts, and return how many there were."""
    return _rows_of(session, people, column.rows, column.name, moment, erase=True)


def erase_numbered(session: Session, people: Relation) -> dict[Column, int]:
    """Erase from liftdb's tables that know a customer by number. The numbers themselves must go after this."""
    numbers = session.keep("purchases/erasures.numbers", people=people)
    columns = [Column(*column) for column in session.rows("purchases/erasures.numbered_columns")]
    return {each: session.value("purchases/erasures.by_number", rows=each.rows, numbers=numbers) for each in columns}


def erase_behind(session: Session, people: Relation, view: Column, moment: str | None = None) -> dict[Column, int]:
    """Erase from the columns behind a view's id. A view may rename it, so its name proves nothing.

    The right column is one whose erasure takes all of these rows out of the view, and no others. Where the view
    stacks several tables, a column of the id's own name need only take some of them out.
    """
    behind, stored = tables_behind(session, f"from {view.rows}"), stored_columns(session)
    candidates = [column for column in stored if (column.schema, column.table) in behind]
    theirs = count_rows(session, people, view, moment) if candidates else 0
    erased = {}
    for candidate in sorted(candidates, key=lambda column: column.name != view.name):
        if not theirs or not count_rows(session, people, candidate):
            continue
        dates = map(
            ident, date_columns({each.name: stored[each] for each in candidates if each.rows == candidate.rows})
        )
        others = session.count(view.rows) - theirs
        for date in [None, *dates] if moment else [None]:
            session.con.execute("begin")
            rows = erase_rows(session, people, candidate, date)
            left = count_rows(session, people, view, moment)
            is_progress = not left or (left < theirs and candidate.name == view.name)
            is_right = is_progress and session.count(view.rows) - left == others
            session.con.execute("commit" if is_right else "rollback")
            if is_right:
                erased[candidate], theirs = rows, left
                break
    return erased


def drop_erased(session: Session, table: tuple[str, str], incoming: str) -> None:
    """Drop the erased customers' rows from those that are about to join a table, which is a schema and a name."""
    for each, people in _erased_people(session, lambda column: (column.schema, column.table) == table, incoming):
        _report(_rows_of(session, people, incoming, each.column.name, each.moment, erase=True), each.column)


def keep_erased_out(session: Session, changed: tuple[str, str] | None = None, *, only_views: bool = False) -> None:
    """Erase again from what the setups read, or from as much of it as rests on one table that has changed.

    After `drop_erased`, only the views of that table are left to check.
    """

    def is_affected(column: Column) -> bool:
        if only_views and (column.schema, column.table) == changed:
            return False
        behind = tables_behind(session, f"from {column.rows}")
        return changed in behind if changed else bool(behind)

    for each, people in _erased_people(session, is_affected):
        if each.column in stored_columns(session):
            rows = erase_rows(session, people, each.column, each.moment)
        else:
            rows = sum(erase_behind(session, people, each.column, each.moment).values())
            if left := count_rows(session, people, each.column, each.moment):
                log.warning(
                    "%s still shows %s rows of erased customers. liftdb will not read those rows, but it cannot erase "
                    "them. Delete them from the tables behind it.", each.column.place[0], f"{left:,}"
                )  # fmt: skip
        session.compact |= rows > 0  # The rows were written, so they are in the file's bytes.
        _report(rows, each.column)
        if rows:
            _erase_numbers(session)


def without_erased(engine: Engine, setup: Setup, table: Source, rows: Parts) -> Parts:
    """Return the `rows` of one of a setup's tables, less those of erased customers.

    liftdb cannot erase from Parquet that is read in place, nor from behind a view that computes its ids.
    """
    session = engine.session
    if not session.value("purchases/erasures.has_any") or not (stored := find_stored(session, table.name)):
        return rows

    def is_this_view(column: Column) -> bool:
        return (column.schema, column.table) == (stored.schema, stored.name) and column not in stored_columns(session)

    for each, people in _erased_people(session, is_this_view, setup=setup):
        rows = engine.view(
            "purchases/erasures.without", rows=rows, column=each.column.name, people=people, moment=each.moment
        )
    return rows


def _erase_numbers(session: Session) -> None:
    """A setup numbers a table's customers before the erased are taken out of it. A merged id keeps its number."""
    sales = [table for table in setup_tables(session) if table.moment]
    unmerged = session.view("purchases/erasures.unmerged")
    people = session.keep("purchases/erasures.found_in", rows=unmerged, column=NUMBERED_IDS.name, sales=sales)
    erase_numbered(session, people)
    erase_rows(session, people, NUMBERED_IDS)


def _erased_people(
    session: Session, is_wanted: Callable[[Column], bool], incoming: str | None = None, setup: Setup | None = None
) -> list[tuple[SetupTable, Relation]]:
    """Return each wanted table with the erased people who are in it, or in its incoming rows.

    The tables are one `setup`'s, or else every setup's. A table of customers has no dates, so it keeps those who
    have bought since their erasure.
    """
    if not session.value("purchases/erasures.has_any"):
        return []
    tables, found = setup_tables(session, setup), []
    for each in (each for each in tables if is_wanted(each.column)):
        sales = [] if each.moment else [other for other in tables if other.moment]
        rows = incoming or each.column.rows
        people = session.keep("purchases/erasures.found_in", rows=rows, column=each.column.name, sales=sales)
        if session.count(people):
            found.append((each, people))
    return found


def _rows_of(session: Session, people: Relation, rows: str, column: str, moment: str | None, *, erase: bool) -> int:
    return session.value(
        "purchases/erasures.rows_of", rows=rows, column=column, people=people, moment=moment, erase=erase
    )


def _report(rows: int, column: Column) -> None:
    if rows:
        log.info("Kept %s rows of erased customers out of %s.", f"{rows:,}", column.place[0])
