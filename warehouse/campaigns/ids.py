"""Read a table or file of customer ids, to suppress or to forget."""

from collections.abc import Sequence

from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.store.sources import Data, Source, open_source

USUAL_NAMES = ("CustomerId", "customer_id", "Customer ID")


def id_column(session: Session, source: Source) -> str | None:
    """Return the column that is named like one which liftdb has been given as a customer id."""
    scores = session.setting("scores") or {}
    names = [*USUAL_NAMES, scores.get("customer"), *(column for _, column in session.setting("id_columns") or [])]
    return next(filter(None, map(source.find, names)), None)


def read_ids(session: Session, sources: Sequence[Data]) -> None:
    """Fill the scratch table `ids`."""
    session.con.execute("create or replace table _scratch.ids (customer_id varchar)")
    for data in sources:
        source = open_source(session, data)
        column = id_column(session, source)
        if not column and len(source.columns) > 1:
            raise InputError(
                f"Which column of {source.name} is the id? Name it CustomerId. Found: {listing(source.columns)}."
            )
        # A bare list of ids has no header, so what was read as one may be the first id.
        session.run(
            "campaigns/ids", rows=source.sql, column=column or next(iter(source.columns)), header_too=not column
        )
