"""Store a list's members with all that will measure it."""

import contextlib
import logging
from collections.abc import Iterator

from liftdb.campaigns.making.eligible import Eligible
from liftdb.campaigns.making.send import Send
from liftdb.campaigns.measuring.figures import store_figures
from liftdb.campaigns.measuring.overlaps import arrive, naming_new_doubts
from liftdb.campaigns.stored import StoredList, change_list, definition_now, stored_list
from liftdb.purchases.engine import Engine
from liftdb.purchases.purchases import Purchases
from liftdb.scores.public import has_own_outcomes, published_periods
from liftdb.store.clock import now
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.costs import cost_of_each, read_costs
from liftdb.terms.setup import has_purchases, stored_setup

log = logging.getLogger(__name__)


def with_scores(send: Send, chosen: Relation) -> Relation:
    session = send.score_set.session
    with session.public_views(send.score_set.name):
        return session.keep(
            "campaigns/making/members.scored", chosen=chosen, target=send.score_set.target_name, length=send.length
        )


def kinds(send: Send) -> Relation:
    """Return a view of each scored customer's kind in each category, with their chance."""
    return send.score_set.session.view(
        "campaigns/measuring/effects.kinds", score_set=send.score_set, period=send.period
    )


def freeze(send: Send, members: Relation, eligible: Eligible | None, **columns: object) -> None:
    """Store a new list, with these further `columns` of _liftdb.lists."""
    session, name, rules = send.score_set.session, send.name, send.rules
    is_late = _is_over(send)
    if is_late and send.kind != "record":
        span = f"the days to {send.window.last_day}" if send.window.is_dated else send.period
        log.warning(
            "The list is for %s, which is over, so it counts purchases that have been made already. That suits a "
            "mailing that was sent then. For a mailing that you will send now, load the latest sales, run `liftdb "
            "scores refresh`, and make a new list.",
            span,
        )
    session.insert(
        "_liftdb.lists",
        list=name,
        kind=send.kind,
        score_set=send.score_set.name,
        target=send.score_set.target_name,
        period=send.period.first_day,
        every=send.period.every,
        sent=send.window.first_day if send.window.is_dated else None,
        last_day=send.window.last_day,
        length=send.length,
        offers=sorted(rules.offers) or None,
        holdout=rules.holdout,
        seed=rules.seed,
        is_late=is_late,
        is_measured=False,
        erased=0,
        erased_held_out=0,
        created_at=now().replace(microsecond=0),
        **definition_now(send.score_set, send.period) | columns,
    )
    is_lapse = not send.score_set.target.if_bought
    members = session.view(
        "campaigns/measuring/effects.described", members=members, kinds=kinds(send), is_lapse=is_lapse
    )
    session.run("campaigns/making/members.save", name=name, members=members)
    if eligible:
        session.run("campaigns/making/members.save_exclusions", name=name, left_out=eligible.left_out)
    _price(send)
    with naming_new_doubts(session, name):
        arrive(session, name)
    store_figures(session, stored_list(session, name))
    session.changes.listed.add(name)


def reprice(send: Send, stored: StoredList) -> None:
    """Give a stored list the --cost and --margin of a command that is run again."""
    if _price(send):
        store_figures(send.score_set.session, stored)


def _price(send: Send) -> bool:
    """Store --cost and --margin, and return whether either was given."""
    session, rules = send.score_set.session, send.rules
    arms = [arm for (arm,) in session.rows("campaigns/making/members.arms", name=send.name)]
    by_folded_name = {arm.strip().casefold(): arm for arm in [*arms, *rules.offers]}
    given = () if rules.cost is None else rules.cost
    if costs := read_costs(given, arms, lambda label: by_folded_name.get(label.strip().casefold())):
        each = cost_of_each(costs, arms)
        session.run("campaigns/making/members.price", name=send.name, costs=each, otherwise=costs.get(None))
    if rules.margin is not None:
        change_list(session, send.name, margin=rules.margin)
    return bool(costs) or rules.margin is not None


def _is_over(send: Send) -> bool:
    """Return whether the window's outcomes are in already. Sources read in place are too big to ask."""
    score_set, published = send.score_set, published_periods(send.score_set).get(send.period)
    if published and published.checked_volume and not send.window.is_dated:
        return True
    if not score_set.is_set_up or score_set.session.setting("in_place"):
        return False
    if has_purchases(score_set):
        return Purchases(Engine(score_set.session), stored_setup(score_set)).calendar.covers(send.window)
    return bool(published) and has_own_outcomes(score_set, send.period)


@contextlib.contextmanager
def taken_back(session: Session) -> Iterator[None]:
    """Undo all that a block stores, for a dry run."""
    session.con.execute("begin")
    try:
        with session.scope():
            yield
    finally:
        session.con.execute("rollback")
        session.reread_settings()
