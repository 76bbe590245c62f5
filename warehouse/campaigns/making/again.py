"""Run a stored list's command again. Members may drop out, but nobody is added and nobody changes arm."""

import logging

from liftdb.campaigns.making.eligible import customers_in, run_query, vet_spellings
from liftdb.campaigns.making.export import keep_file, match_rows
from liftdb.campaigns.making.freeze import reprice
from liftdb.campaigns.making.send import Send, frozen
from liftdb.campaigns.stored import StoredList
from liftdb.dialect.statements import prepare_query
from liftdb.inputs.sources import Source
from liftdb.purchases.id_files import read_ids
from liftdb.scores.public import current_period
from liftdb.store.relations import Relation

log = logging.getLogger(__name__)
ERASED = "(erased)"  # What `forget` leaves of a query that named a customer.


def make_again(send: Send, stored: StoredList, query: str, choice: str) -> None:
    """Take out whom --suppress names and, unless the scores have been refreshed, whom the query no longer gives."""
    session = send.score_set.session
    if stored.choice not in (None, choice):
        what = "other offers, another --budget or " if send.kind == "plan" else ""
        raise frozen(send.name, f"{what}another --max-per-customer")
    is_edited = stored.query != ERASED and query.split() != str(stored.query).split()
    given, matched = read_ids(session, send.rules.suppress), None
    if _is_refreshed(stored):
        if is_edited:
            raise frozen(send.name, "another query, from earlier scores")
        log.warning(
            "The list %r was made from earlier scores, for %s, so its query is not asked again. To take members out, "
            "name them in --suppress. For a list from today's scores, choose another name.", send.name, stored.period
        )  # fmt: skip
        asked = session.view("campaigns/making/again.members", name=send.name)
    else:
        rows = run_query(send.score_set, prepare_query(session, query))
        asked, matched = customers_in(session, rows), match_rows(send, rows)
        _require_same_list(send, rows, asked, given, matched, is_edited=is_edited)
        keep_file(send, rows, matched)
    about = {"name": send.name, "session": session}
    if dropped := session.value("campaigns/making/again.drop_out", given=given, matched=matched, **about):
        log.info(
            "%s of the list's rows drop out. They will be in no later file, but they still count in the list's "
            "results, which keeps the comparison fair.",
            f"{dropped:,}",
        )
    vet_spellings(session, given, asked, session.keep("campaigns/making/again.remaining", **about))
    reprice(send, stored)


def _is_refreshed(stored: StoredList) -> bool:
    score_set = stored.score_set
    if not score_set or current_period(score_set) not in (None, stored.period):
        return True
    with score_set.session.public_views(score_set.name):
        return bool(score_set.session.value("campaigns/making/again.is_rescored", name=stored.name))


def _require_same_list(
    send: Send, rows: Source, asked: Relation, given: Relation, matched: Relation, *, is_edited: bool
) -> None:
    """Refuse a query that is meant for another list, since those who drop out never come back.

    An edited query may only narrow the list. A plan's gives more customers than were chosen, so only its gains tell.
    """
    session = send.score_set.session
    if session.value("campaigns/making/plan.contacts", rows=matched) == 0 and session.con.table(asked.name).shape[0]:
        raise frozen(send.name, "a query that gave other rows: none of those to contact is in this one")
    if send.kind == "plan":
        if is_edited and rows.find("Gain"):
            raise frozen(send.name, "another query for its gains")
        return
    about = {"name": send.name, "asked": asked, "given": given, "session": session}
    if newcomers := session.value("campaigns/making/again.newcomers", **about):
        if is_edited:
            raise frozen(send.name, f"another query, which did not give {newcomers:,} of these customers")
        log.info("The query now gives %s other customers. The list is frozen, so they are not added.", f"{newcomers:,}")
