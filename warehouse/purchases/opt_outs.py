"""The standing do-not-contact list, which every list and every score set obeys."""

import logging

import pandas as pd

from liftdb.inputs.sources import Data
from liftdb.purchases.id_files import read_ids, require_customers_form
from liftdb.purchases.ids import count_people, known_customers, lookalikes, misspelled, nobodys
from liftdb.purchases.maps import with_other_ids
from liftdb.sql import InputError, listing
from liftdb.store.relations import Relation
from liftdb.store.session import Session

log = logging.getLogger(__name__)


def suppress(session: Session, customers: Data, *, undo: bool, force: bool) -> pd.DataFrame:
    ids = read_ids(session, [customers])
    if not undo and not force:
        _vet(session, ids)
    if undo:
        ids = with_other_ids(session, ids)
    changed = session.value("purchases/opt_outs.remove" if undo else "purchases/opt_outs.add", ids=ids)
    if undo and not changed:
        log.warning("None of these customers was suppressed. Check the ids' spelling and leading zeros.")
    share_opt_outs(session)
    session.changes.has_withheld |= changed > 0
    size = session.value("purchases/opt_outs.size")
    session.save_setting("has_suppressed", size > 0)
    return pd.DataFrame([{"Added": 0 if undo else changed, "Removed": changed if undo else 0, "Suppressed": size}])


def share_opt_outs(session: Session) -> None:
    """Put every id of a merged customer on the list, if any of them is."""
    session.run("purchases/opt_outs.share")


def check_lookalikes(session: Session, members: Relation) -> None:
    if not session.setting("has_suppressed"):
        return
    digests = session.view("purchases/opt_outs.digests")
    near = [pair.other for pair in lookalikes(session, digests, members, are_digests=True)]
    if respelled := sorted(nobodys(session, near)):
        raise InputError(
            f"The list has {listing(respelled)}, which belongs to no known customer, and is spelled nearly as someone "
            "on the do-not-contact list. It may be that person. Write the ids exactly as your sales data has them, "
            "or leave these out of the query."
        )
    if near:
        log.warning(
            "The list has %s, spelled nearly as someone on the do-not-contact list. If they are the same people, "
            "suppress these spellings too, and write the list again.", listing(near)
        )  # fmt: skip


def _vet(session: Session, ids: Relation) -> None:
    customers = known_customers(session)
    staying = session.view("purchases/opt_outs.not_yet_on_it", people=customers)
    new = {id for id, *_ in session.rows("purchases/opt_outs.not_yet_on_it", people=ids)}
    for given, other in misspelled(session, [pair for pair in lookalikes(session, ids, staying) if pair.given in new]):
        raise InputError(
            f"The id to suppress {given!r} is no customer's, but {other!r} is, and would still be listed. They may be "
            "the same person, so nobody was suppressed. Write the ids exactly as your sales data has them, or give "
            "both spellings."
        )
    require_customers_form(session, ids, customers)
    count = count_people(session, session.view("purchases/ids.among", ids=ids, known=customers))
    log.log(logging.INFO if count else logging.WARNING, "%s of the ids to suppress are known customers.", f"{count:,}")
