"""Read a table or file of customer ids, and match ids with those that liftdb knows."""

import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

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


def read_ids(session: Session, sources: Sequence[Data], *, header_too: bool = True) -> Relation:
    """Return the distinct ids in all the sources, as customer_id.

    A lone column's unknown name may be the first id of a list with no header. It counts as one if `header_too` is set,
    or if it is a customer's.
    """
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
        is_an_id = not named and (header_too or not nobodys(session, [column]))
        columns.append((source.sql, column, is_an_id))
    return session.keep("campaigns/ids.read", columns=columns)


def warn_of_blanks(session: Session, source: Source, column: str) -> None:
    """A mailing tool leaves the id blank for someone whom it knows only by address."""
    others = [other for other in source.columns if other != column]
    if others and (count := session.value("campaigns/ids.blanks", rows=source.sql, column=column, others=others)):
        log.warning("%s is blank in %s of the rows of %s, which are ignored.", column, f"{count:,}", source.name)


def known_customers(session: Session, among: Relation | None = None, also: Relation | None = None) -> Relation:
    """Return customer_id and person for everyone whom a list could be drawn from, or for those `among` some ids."""
    schemas = ["" if each.is_default else f"{each.name}." for each in all_sets(session)]
    with session.public_views():
        return session.keep("campaigns/ids.known", ids=among, schemas=schemas, also=also)


class Lookalike(NamedTuple):
    given: str
    other: str


def lookalikes(session: Session, ids: object, among: object, *, are_digests: bool = False) -> list[Lookalike]:
    """Return each of the ids with every other spelling `among` some customers that may mean the same person."""
    pairs = session.rows("campaigns/ids.lookalikes", ids=ids, among=among, are_digests=are_digests)
    return [Lookalike(*pair) for pair in pairs]


def nobodys(session: Session, ids: Iterable[str], also: Relation | None = None) -> set[str]:
    """Return those of a few ids that are no customer's. Such an id that has a lookalike is taken to be misspelled."""
    if not (texts := sorted(set(ids))):
        return set()
    given = session.keep("campaigns/ids.of_texts", texts=texts)
    known = known_customers(session, given, also)
    return {id for (id,) in session.rows("campaigns/ids.strangers", ids=given, known=known)}


def misspelled(session: Session, pairs: Sequence[Lookalike], also: Relation | None = None) -> list[Lookalike]:
    strangers = nobodys(session, (pair.given for pair in pairs), also)
    return [pair for pair in pairs if pair.given in strangers]


def count_people(session: Session, ids: Relation) -> int:
    return session.value("campaigns/ids.count_people", ids=ids)
