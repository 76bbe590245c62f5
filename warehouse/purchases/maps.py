"""The maps that say which customer ids are one customer, and which category codes are one category."""

from collections.abc import Iterable
from dataclasses import dataclass

from liftdb.inputs.sources import Data, open_source
from liftdb.loader import Options
from liftdb.purchases.id_files import id_column, require_exact_ids
from liftdb.sql import InputError
from liftdb.store.relations import Relation
from liftdb.store.session import Session


@dataclass(frozen=True)
class Kind:
    name: str
    header: str  # The user's column of what was merged.
    column: str  # The same in liftdb's tables.
    table: str
    resolved: str


CUSTOMERS = Kind("customers", "CustomerId", "customer_id", "_liftdb.customer_merges", "_liftdb.merged_ids")
CATEGORIES = Kind("categories", "CategoryCode", "category", "_liftdb.category_merges", "_liftdb.merged_codes")


def read_map(session: Session, kind: Kind, data: Data) -> Relation:
    """Return the rows that merge something, as the links of maps.sql."""
    source = open_source(session, data, options=Options(lists_ids=True))
    old = (kind is CUSTOMERS and id_column(session, source)) or source.column(kind.header)
    new = source.column("MergedInto")
    for column in (old, new) if kind is CUSTOMERS else ():
        require_exact_ids(session, source, column)
    given = session.keep("purchases/maps.given", kind=kind, rows=source.sql, old=old, new=new)
    if line := session.value("purchases/maps.first_blank", given=given):
        raise InputError(f"Row {line:,} of {source.name} has a {new} but no {old}. Nothing was merged.")
    return given


def change_map(session: Session, kind: Kind, given: Relation, *, undo: bool) -> int:
    """Add links to the stored map, or take them out. Return how many that changed."""
    with session.scope():
        links = session.keep(f"purchases/maps.{'without' if undo else 'with'}_given", kind=kind, given=given)
        paths = _follow_chains(session, links)
        if not undo:
            _refuse_two_targets(session, given, links, paths)
        if changed := abs(session.count(links) - map_size(session, kind)):
            session.run("purchases/maps.save", kind=kind, links=links, paths=paths)
            session.save_setting(f"has_merged_{kind.name}", map_size(session, kind) > 0)
            session.save_setting("map_changes", (session.setting("map_changes") or 0) + 1)
    return changed


def map_size(session: Session, kind: Kind) -> int:
    return session.count(kind.table)


def with_other_ids(session: Session, ids: Relation) -> Relation:
    """Return some ids of `read_ids`, and every other id of the same customers."""
    return session.keep("purchases/maps.with_others", ids=ids) if session.setting("has_merged_customers") else ids


def current_codes(session: Session, codes: Iterable[str]) -> list[str]:
    """Return the codes that these categories have today."""
    survivors = dict(session.rows("purchases/maps.codes")) if session.setting("has_merged_categories") else {}
    return sorted({survivors.get(code, code) for code in codes})


def first_codes(session: Session, codes: Iterable[str]) -> list[str]:
    """Return the first code that each of these categories had, for draws that must not change with it."""
    firsts = dict(session.rows("purchases/maps.first_codes")) if session.setting("has_merged_categories") else {}
    return [firsts.get(code, code) for code in codes]


def _follow_chains(session: Session, links: Relation) -> Relation:
    """Return each source with the end of its chain. Each round doubles the steps, and only a circle never ends."""
    paths, before = session.keep("purchases/maps.first_steps", links=links), None
    while unfinished := session.value("purchases/maps.unfinished", paths=paths):
        if unfinished == before:
            [(line, old, new)] = session.rows("purchases/maps.in_circle", links=links, paths=paths)
            raise InputError(
                f"Row {line:,} of the map merges {old!r} into {new!r}, which leads back to {old!r}. Nothing was "
                "merged. Remove a row of that circle, or take an earlier merge back with --undo."
            )
        paths, before = session.keep("purchases/maps.further", paths=paths), unfinished
    return paths


def _refuse_two_targets(session: Session, given: Relation, links: Relation, paths: Relation) -> None:
    """Two targets are no conflict if they are merged with each other."""
    conflicts = session.rows("purchases/maps.second_target", given=given, links=links, paths=paths)
    for line, old, new, other_line, other in conflicts:
        earlier = f"row {other_line:,} merges it" if other_line else "it was already merged"
        remedy = "Keep one of the two rows." if other_line else "Take that merge back with --undo first."
        raise InputError(
            f"Row {line:,} of the map merges {old!r} into {new!r}, but {earlier} into {other!r}. Nothing was merged. "
            + remedy
        )
