"""Read the customer ids in a file, a frame or a table, and refuse ids that cannot be the customers'."""

import functools
import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

from liftdb.inputs.sources import Data, Source, open_source
from liftdb.loader import Options
from liftdb.purchases.ids import known_customers, lookalikes
from liftdb.sql import InputError, listing
from liftdb.store.relations import Relation
from liftdb.store.score_sets import all_sets
from liftdb.store.session import Session

log = logging.getLogger(__name__)
USUAL_NAMES = ("CustomerId", "customer_id", "Customer ID")


class Evidence(NamedTuple):
    """What a column's cells say about whether they are the customers' ids."""

    known: int  # People who are customers, suppressed or erased.
    has_their_form: bool
    is_digits: bool
    may_match_by_chance: bool  # As ratings, counts and row numbers do, where customers are numbered from 1.
    example: str | None
    customer_example: str | None


def id_column(session: Session, source: Source) -> str | None:
    """Return the column that is named like one which liftdb has been given as a customer id."""
    names = [*USUAL_NAMES, *((score_set.setting("scores") or {}).get("customer") for score_set in all_sets(session))]
    names += [column for _, column in session.setting("id_columns") or []]
    return next(filter(None, map(source.find, names)), None)


def read_ids(session: Session, sources: Sequence[Data], *, header_too: bool = True) -> Relation:
    """Return the distinct ids in all the sources, as customer_id, person and resemblance.

    A file may have no header, so that its column's name is its first id. The name counts as an id if it is a known
    one, an address or a number. With `header_too`, so does one with the form of the customers' ids or of those below.
    """
    customers = functools.cache(lambda: known_customers(session))
    parts = []
    for data in sources:
        source = open_source(session, data, options=Options(lists_ids=True))
        named = id_column(session, source)
        column, *others = source.columns
        if others:
            column = _choose_column(session, source, named, customers)
        require_exact_ids(session, source, column)
        warn_of_blanks(session, source, column)
        parts.append(cells := _cells(session, source, column))
        if column != named:
            header = session.view("purchases/ids.of_texts", texts=[column.removesuffix(".0")])
            beside = {"cells": cells, "customers": customers(), "form_suffices": header_too}
            parts.append(session.view("purchases/id_files.header_as_id", header=header, **beside))
    return session.keep("purchases/id_files.distinct_ids", parts=parts)


def warn_of_blanks(session: Session, source: Source, column: str) -> None:
    """A mailing tool leaves the id blank for someone whom it knows only by address."""
    others = [other for other in source.columns if other != column]
    if others and (count := session.value("purchases/id_files.blanks", rows=source.sql, column=column, others=others)):
        log.warning("%s is blank in %s of the rows of %s, which are ignored.", column, f"{count:,}", source.name)


def require_customers_form(session: Session, ids: Relation, customers: Relation, *, can_force: bool = True) -> None:
    """Stop if no id is known and they are written unlike the customers', since recording them would protect nobody."""
    found = _weigh(session, ids, customers)
    if found.known or not found.example or not found.customer_example:
        return
    near = lookalikes(session, ids, customers)
    if near or not found.has_their_form:
        given, customer = near[0] if near else (found.example, found.customer_example)
        raise InputError(
            f"None of these ids is a known customer's. They are written like {given!r}, and the customers' like "
            f"{customer!r}. Nothing was changed. Give the ids as the warehouse has them"
            + (", or add --force to record them as they are." if can_force else ".")
        )


def _choose_column(session: Session, source: Source, named: str | None, customers: Callable[[], Relation]) -> str:
    """Choose the column that holds known ids or, for people who never bought, the one with the customers' form.

    A column that is named as the id is taken unless its cells speak against it.
    """

    @functools.cache
    def evidence(column: str) -> Evidence:
        return _weigh(session, _cells(session, source, column), customers())

    if named and (evidence(named).known or evidence(named).has_their_form):
        return named
    columns = [column for column in source.columns if not evidence(column).may_match_by_chance]
    if most_known := max((evidence(column).known for column in columns), default=0):
        columns = [column for column in columns if 2 * evidence(column).known >= most_known]
    else:  # Other systems' numbers have the customers' length too often for that alone to tell.
        columns = [column for column in columns if evidence(column).has_their_form and not evidence(column).is_digits]
    if len(columns) == 1:
        log.info("Took the ids from the column %r of %s.", columns[0], source.name)
        return columns[0]
    if named:
        return named
    problem = f"{listing(columns)} could each hold them" if columns else "none plainly holds the customers' ids"
    raise InputError(
        f"Which column of {source.name} is the id? Of {listing(source.columns)}, {problem}. Name it CustomerId."
    )


def require_exact_ids(session: Session, source: Source, column: str) -> None:
    """A file's ids are read as text, so those that a spreadsheet rounded to zeros are looked for as numbers."""
    source.require_exact_ids(session, column)
    if not source.table:
        numbers = session.view("purchases/id_files.as_numbers", rows=source.sql, column=column)
        Source(source.name, numbers.name, {column: "HUGEINT"}, None).require_exact_ids(session, column)


def _cells(session: Session, source: Source, column: str) -> Relation:
    return session.view("purchases/id_files.cells", rows=source.sql, column=column)


def _weigh(session: Session, ids: Relation, customers: Relation) -> Evidence:
    return Evidence(*session.rows("purchases/id_files.evidence", ids=ids, customers=customers)[0])
