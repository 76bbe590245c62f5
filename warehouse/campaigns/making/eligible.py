"""From a query's rows to the customers who may be listed, each with their arm."""

import logging
from dataclasses import dataclass

from liftdb.campaigns.control.group import groups_barring
from liftdb.campaigns.making.send import Send
from liftdb.inputs.sources import Source
from liftdb.loader import Frame, copy_frame
from liftdb.purchases.id_files import read_ids, require_customers_form
from liftdb.purchases.ids import count_people, known_customers, lookalikes, misspelled
from liftdb.purchases.maps import with_other_ids
from liftdb.purchases.opt_outs import check_lookalikes
from liftdb.sql import InputError, listing
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session, users_sql

log = logging.getLogger(__name__)
FRAME = "_liftdb_data_frame"  # The temporary table, as ListResults shows it in Query.


@dataclass(frozen=True)
class Eligible:
    asked: Relation  # customer_id: everyone in the rows.
    given: Relation  # The ids of --suppress.
    left_out: Relation  # customer_id and reason.
    drawn: Relation  # customer_id, held_out and offer: the rest.


def as_query(session: Session, given: str | Frame) -> str:
    """Return the user's query, or one for their frame's rows."""
    if isinstance(given, str):
        return given
    copy_frame(session.con, given, FRAME)
    rows = Source("the data frame", FRAME, session.columns(FRAME), None)
    rows.require_exact_ids(session, "CustomerId")
    return f"from {FRAME}"


def run_query(score_set: ScoreSet, query: str) -> Source:
    """Return the query's rows, numbered in `_row`. Bare names of views mean the set's."""
    session = score_set.session
    # On one thread, a `top N` that ends inside a tie takes the same rows every time.
    with session.options(threads=1, search_path=f"warehouse.{score_set.name},warehouse.main"), users_sql():
        rows = session.keep("campaigns/making/eligible.numbered", query=query)
    return Source("The query", rows.name, session.columns(f"(select * exclude (_row) from {rows})"), None)


def customers_in(session: Session, rows: Source) -> Relation:
    """Return the customers whom the rows ask to contact."""
    id, contact = rows.column("CustomerId"), rows.find("Contact")
    return session.keep("campaigns/making/eligible.customers", rows=rows.sql, id=id, contact=contact)


def draw_eligible(send: Send, rows: Source, *, has_real_ids: bool = True) -> Eligible:
    session, rules = send.score_set.session, send.rules
    asked, resting = customers_in(session, rows), None
    given = with_other_ids(session, read_ids(session, rules.suppress))
    if rules.rest_days is not None:
        resting = session.keep("campaigns/making/eligible.resting", sent=send.window.first_day, days=rules.rest_days)
    left_out = session.keep(
        "campaigns/making/eligible.left_out",
        customers=asked,
        given=given if rules.suppress else None,
        groups=groups_barring(session, send.window) if has_real_ids else [],
        resting=resting,
        has_suppressed=session.setting("has_suppressed"),
        has_merged=has_real_ids and session.setting("has_merged_customers"),
    )
    _protect_running_lists(send, asked, left_out)
    for reason, count in session.rows("campaigns/making/eligible.reasons", left_out=left_out):
        log.info("Left out %s customers who are %s.", f"{count:,}", reason)
    drawn = session.keep("campaigns/making/eligible.drawn", customers=asked, left_out=left_out, draw=send.draw)
    return Eligible(asked, given, left_out, drawn)


def _protect_running_lists(send: Send, asked: Relation, left_out: Relation) -> None:
    """Leave out every member of a list in the same days, if only one of its arms would get this mailing."""
    session, who = send.score_set.session, {"customers": asked, "left_out": left_out}
    if lists := [name for (name,) in session.rows("campaigns/making/eligible.spoiled", window=send.window, **who)]:
        session.run("campaigns/making/eligible.leave_out_members", lists=lists, **who)
        log.warning(
            "This list would reach one arm of %s, its contacted or its holdout, and skip nearly all of the other. "
            "The two could then no longer be compared. So this list leaves out the members of both arms. You can "
            "mail them once the earlier list's days are over.", listing(lists)
        )  # fmt: skip


def vet_spellings(session: Session, given: Relation, asked: Relation, members: Relation) -> None:
    """Stop if a member may be someone who was to be left out, under another spelling."""
    if ids := count_people(session, given):
        near = lookalikes(session, given, members)
        for id, member in misspelled(session, near, also=asked):
            raise InputError(
                f"The id to suppress {id!r} is no customer's, but {member!r} would be listed, and may be the same "
                "person. Write the ids exactly as your sales data has them. A spreadsheet may have dropped their "
                "leading zeros."
            )
        if near:
            log.warning(
                "The list has %s, spelled nearly like the suppressed ids %s. If they are the same people, suppress "
                "both spellings, and run this again.",
                listing(pair.other for pair in near), listing(pair.given for pair in near),
            )  # fmt: skip
        known = count_people(session, known_customers(session, given, also=asked))
        if not known:
            require_customers_form(session, given, known_customers(session, also=asked), can_force=False)
        level = logging.INFO if known else logging.WARNING
        log.log(level, "%s of the %s ids to suppress are known customers.", f"{known:,}", f"{ids:,}")
    check_lookalikes(session, members)
