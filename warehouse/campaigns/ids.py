"""Read a table or file of customer ids, and find the ids that liftdb knows."""

import logging
from collections.abc import Sequence

from liftdb.inputs.sources import Data, Source, open_source
from liftdb.sql import InputError, listing
from liftdb.store.relations import Relation
from liftdb.store.score_sets import all_sets
from liftdb.store.session import Session

log = logging.getLogger(__name__)
USUAL_NAMES = ("CustomerId", "customer_id", "Customer ID")


def id_column(session: Session, source: Source) -> str | None:
    """Return the column that is named like one which liftdb has been given as a customer id."""
    names = [*USUAL_NAMES, *((score_set.setting("scores") or {}).get("customer") for score_set in all_sets(session))]
    names += [column for _, column in session.setting("id_columns") or []]
    return next(filter(None, map(source.find, names)), None)


def read_ids(session: Session, sources: Sequence[Data]) -> Relation:
    """Return the distinct ids in all the sources, as customer_id."""
    columns = []
    for data in sources:
        source = open_source(session, data)
        named = id_column(session, source)
        if not named and len(source.columns) > 1:
            raise InputError(
                f"Which column of {source.name} is the id? Name it CustomerId. Found: {listing(source.columns)}."
            )
        source.require_exact_ids(session, column := named or next(iter(source.columns)))
        warn_of_blanks(session, source, column)
        columns.append((source.sql, column, not named))
    return session.keep("campaigns/ids.read", columns=columns)


def warn_of_blanks(session: Session, source: Source, column: str) -> None:
    """A mailing tool leaves the id blank for someone whom it knows only by address."""
    others = [other for other in source.columns if other != column]
    if others and (count := session.value("campaigns/ids.blanks", rows=source.sql, column=column, others=others)):
        log.warning("%s is blank in %s of the rows of %s, which are ignored.", column, f"{count:,}", source.name)


def known_customers(session: Session) -> Relation:
    schemas = ["" if each.is_default else f"{each.name}." for each in all_sets(session)]
    with session.public_views():
        return session.keep("campaigns/ids.known", schemas=schemas)
