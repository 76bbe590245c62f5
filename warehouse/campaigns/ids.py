"""Read a table or file of customer ids, to suppress or to forget."""

from collections.abc import Sequence

from liftdb.sql import InputError, listing
from liftdb.store.relations import Relation
from liftdb.store.score_sets import all_sets
from liftdb.store.session import Session
from liftdb.store.sources import Data, Source, open_source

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
        columns.append((source.sql, column, not named))
    return session.keep("campaigns/ids.read", columns=columns)
