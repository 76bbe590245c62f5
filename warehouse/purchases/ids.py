"""Match customer ids with those that liftdb knows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from liftdb.purchases.id_columns import Column, given_id_columns
from liftdb.store.relations import Relation
from liftdb.store.score_sets import all_sets
from liftdb.store.session import Session


class Lookalike(NamedTuple):
    given: str
    other: str


def known_customers(session: Session, among: Relation | None = None, also: Relation | None = None) -> Relation:
    """Return customer_id and person for everyone who is scored, listed or in the user's own tables, under any id.

    With `among`, return only those of some ids.
    """
    columns = given_id_columns(session, skip_unreadable=True)
    return _customers(session, among, also, columns, under_every_id=bool(session.setting("has_merged_customers")))


def scored_or_listed(session: Session, also: Relation) -> Relation:
    """Return customer_id and person for everyone who is scored or listed. This does not read the user's tables."""
    return _customers(session, None, also, [], under_every_id=False)


def _customers(
    session: Session, among: Relation | None, also: Relation | None, columns: list[Column], *, under_every_id: bool
) -> Relation:
    schemas = ["" if each.is_default else f"{each.name}." for each in all_sets(session)]
    with session.public_views():
        return session.keep(
            "purchases/ids.known", ids=among, schemas=schemas, also=also, columns=columns, under_every_id=under_every_id
        )


def lookalikes(session: Session, ids: object, among: object, *, are_digests: bool = False) -> list[Lookalike]:
    """Return each of the ids with every other spelling `among` some customers that may mean the same person."""
    pairs = session.rows("purchases/ids.lookalikes", ids=ids, among=among, are_digests=are_digests)
    return [Lookalike(*pair) for pair in pairs]


def nobodys(session: Session, ids: Iterable[str], also: Relation | None = None) -> set[str]:
    """Return those of a few ids that are no customer's. Such an id that has a lookalike is taken to be misspelled."""
    if not (texts := sorted(set(ids))):
        return set()
    given = session.keep("purchases/ids.of_texts", texts=texts)
    known = known_customers(session, given, also)
    return {id for (id,) in session.rows("purchases/ids.strangers", ids=given, known=known)}


def misspelled(session: Session, pairs: Sequence[Lookalike], also: Relation | None = None) -> list[Lookalike]:
    strangers = nobodys(session, (pair.given for pair in pairs), also)
    return [pair for pair in pairs if pair.given in strangers]


def count_people(session: Session, ids: Relation) -> int:
    return session.value("purchases/ids.count_people", ids=ids)
