"""Merge customers or categories, and have their opt-outs, erasures, draws and lists follow."""

import logging
from collections.abc import Collection

import pandas as pd

from liftdb.campaigns.control.group import keep_earlier_draws, renew_merged_draws
from liftdb.campaigns.forget import erase
from liftdb.campaigns.measuring.figures import store_figures
from liftdb.campaigns.stored import setups_in_use, stored_list
from liftdb.inputs.sources import Data
from liftdb.purchases.erasures import keep_erased_out
from liftdb.purchases.ids import count_people, known_customers
from liftdb.purchases.maps import CATEGORIES, CUSTOMERS, Kind, change_map, map_size, read_map
from liftdb.purchases.opt_outs import share_opt_outs
from liftdb.purchases.reading import erasing, read_again
from liftdb.purchases.setups import setup_tables
from liftdb.sql import InputError
from liftdb.store.relations import Relation
from liftdb.store.session import Session

log = logging.getLogger(__name__)


def merge(session: Session, customers: Data | None, categories: Data | None, *, undo: bool) -> pd.DataFrame:
    sources = {kind: data for kind, data in [(CUSTOMERS, customers), (CATEGORIES, categories)] if data is not None}
    if not sources:
        raise InputError(
            "Give a file of old and new ids as --customers, or a file of old and new category codes as --categories."
        )
    maps = {kind: read_map(session, kind, data) for kind, data in sources.items()}
    if not undo:
        for kind, given in maps.items():
            _warn_if_unknown(session, kind, given)
        if CUSTOMERS in maps:
            keep_earlier_draws(session, session.view("purchases/maps.ids", given=maps[CUSTOMERS]))
    changed = {kind: change_map(session, kind, given, undo=undo) for kind, given in maps.items()}
    if changed.get(CUSTOMERS):
        session.run("purchases/numbers.link_again", session=session)
        share_opt_outs(session)
    if any(changed.values()):
        read_again(session, setups_in_use(session))
        session.changes.has_merged = session.changes.has_withheld = True
    elif undo:
        log.warning(
            "None of these merges was stored, so there is nothing to undo. Give the same rows that you gave when you "
            "merged them."
        )
    if CUSTOMERS in maps:
        _share_erasures(session)
        renew_merged_draws(session)
    rows = [(kind.name, 0 if undo else n, n if undo else 0, map_size(session, kind)) for kind, n in changed.items()]
    return pd.DataFrame(rows, columns=["Map", "Added", "Removed", "Merged"])


def leave_out_listed_twice(session: Session, lists: Collection[str]) -> None:
    """Someone with two ids on one list had two draws, so neither arm of its results can have them."""
    twice = session.keep("campaigns/merge.listed_twice", lists=sorted(lists))
    for (name,) in sorted(set(session.rows("campaigns/merge.mark_listed_twice", lists=sorted(lists), twice=twice))):
        store_figures(session, stored_list(session, name))


def _warn_if_unknown(session: Session, kind: Kind, given: Relation) -> None:
    """A map may come before its data, so this is no reason to stop."""
    if kind is CUSTOMERS:
        known = count_people(session, known_customers(session, session.view("purchases/maps.ids", given=given)))
    else:
        known = session.value("campaigns/merge.known_codes", given=given)
    if not known:
        log.warning("None of the map's %s is in the warehouse. Check their spelling and leading zeros.", kind.name)


def _share_erasures(session: Session) -> None:
    """Erase the other ids of anyone who was erased. Someone who has bought since then keeps those later purchases."""
    erased = session.keep("campaigns/merge.erased")
    if not count_people(session, erased):
        return
    session.run("campaigns/merge.share_erasures", erased=erased)
    sales = [table for table in setup_tables(session) if table.moment]
    gone = session.keep("campaigns/merge.still_gone", erased=erased, sales=sales)
    if count := count_people(session, gone):
        log.info("%s of the map's ids belong to erased customers, so they are erased too.", f"{count:,}")
        erase(session, gone)
        session.compact = True
    with erasing(session, setups_in_use(session)):
        keep_erased_out(session)
