"""Take in a mailing that another tool made, so that lists know whom it reached."""

import logging

from liftdb.campaigns.making.freeze import freeze, reprice
from liftdb.campaigns.making.send import Rules, open_send, reopen_send
from liftdb.campaigns.stored import stored_lists
from liftdb.inputs.sources import Data
from liftdb.purchases.id_files import read_ids
from liftdb.purchases.ids import count_people, known_customers, lookalikes, misspelled
from liftdb.scores.public import find_set
from liftdb.sql import InputError
from liftdb.store.clock import today
from liftdb.store.score_sets import ScoreSet, sets_in_use
from liftdb.store.session import Session
from liftdb.terms.periods import Period, parse_day
from liftdb.terms.setup import has_purchases

log = logging.getLogger(__name__)


def record_list(session: Session, name: str, data: Data, set_name: str | None, rules: Rules) -> None:
    """It has happened, so only those who have since been erased are left out of it."""
    if stored := stored_lists(session).get(name):
        send = reopen_send(session, stored, "record", set_name, rules)
    else:
        score_set = _default_set(session) if set_name is None else find_set(session, set_name)
        period = Period.holding(parse_day(rules.sent, "--sent"), score_set.every, score_set.week_start)
        send = open_send(name, "record", score_set, rules, period)
    if send.window.first_day > today():
        log.warning(
            "The mailing's day, %s, is still to come. If that is a mistake, correct it with `liftdb list results "
            "--sent`.",
            rules.sent,
        )
    written, known = read_ids(session, [data], header_too=False), known_customers(session)
    ids = session.keep("purchases/erasures.not_erased_since", ids=written, day=send.window.first_day)
    if erased := count_people(session, written) - count_people(session, ids):
        log.info(
            "Kept %s erased customers out of the mailing's record, since `liftdb forget` erased them.", f"{erased:,}"
        )
    if not (people := count_people(session, ids)):
        raise InputError("The mailing has no customer ids, so there is nothing to record.")
    for given, other in misspelled(session, lookalikes(session, ids, known)):
        raise InputError(
            f"The id {given!r} is no customer's, but {other!r} is. Nothing was recorded. Write the ids exactly as "
            "your sales data has them. A spreadsheet may have dropped their leading zeros."
        )
    if (found := count_people(session, known_customers(session, ids))) < people:
        log.warning(
            "%s of the mailing's %s ids are no known customer's. Check that they are written as in your sales data.",
            f"{people - found:,}",
            f"{people:,}",
        )
    members = session.keep("campaigns/making/members.recorded", ids=ids, known=known)
    if not stored:
        freeze(send, members, None, is_foreign=not found)
    elif session.value("campaigns/making/members.differ", name=name, members=members):
        raise InputError(
            f"The list {name!r} is frozen with other members. Choose another name. If the stored list was a mistake, "
            "drop it first, and it then counts as never sent."
        )
    else:
        reprice(send, stored)


def _default_set(session: Session) -> ScoreSet:
    """A purchase is the plainest outcome, so a lapse set comes last."""
    sets = sorted(sets_in_use(session), key=lambda each: (not has_purchases(each), not each.target.if_bought))
    return sets[0] if sets else ScoreSet(session)
