"""What a user can change about a stored list: its days, what measures it, and whether it exists."""

import logging

from liftdb.campaigns.making.export import drop_file
from liftdb.campaigns.measuring.figures import store_figures
from liftdb.campaigns.measuring.measure import Measurer
from liftdb.campaigns.measuring.overlaps import arrive, leave, naming_new_doubts, neighbours_of
from liftdb.campaigns.measuring.responses import take_responses
from liftdb.campaigns.stored import StoredList, change_list, definition_now, stored_list, stored_lists
from liftdb.campaigns.window import Window
from liftdb.inputs.sources import Data
from liftdb.scores.public import check_new_outcomes
from liftdb.sql import InputError
from liftdb.store.session import Session
from liftdb.terms.periods import parse_day

log = logging.getLogger(__name__)
PURCHASES = "purchases"  # As --outcome, it takes a list back from another tool's outcomes.


def take_in_outcomes(session: Session, name: str | None, *, recount: bool = False, force: bool = False) -> None:
    """Measure one list, or all of them, by the data that is loaded now."""

    def asked() -> list[StoredList]:
        return list(stored_lists(session).values()) if name is None else [stored_list(session, name)]

    if recount:
        for stored in asked():
            _redefine(session, stored, is_named=name is not None)
    for score_set in dict.fromkeys(each.score_set for each in asked() if not each.counts_purchases):
        if score_set and score_set.is_set_up:
            check_new_outcomes(score_set)
    Measurer(session, force, recount).measure(asked())


def _redefine(session: Session, stored: StoredList, *, is_named: bool) -> None:
    score_set = stored.score_set
    if score_set and score_set.is_set_up and score_set.target == stored.target:
        change_list(session, stored.name, **definition_now(score_set, stored.period))
    elif is_named:
        raise InputError(
            f"The score set of {stored.name!r} is gone or has another target, so it cannot be recounted. Any results "
            "that the list has stay as they are."
        )


def correct_window(session: Session, name: str, sent: object, days: int | None) -> None:
    """Move a list's window. What was measured in the old one goes."""
    stored = stored_list(session, name)
    period = stored.period
    if stored.kind == "record" and sent is not None:  # No scores chose it, so any day will do.
        period = period.on(parse_day(sent, "--sent"))
    if (
        window := stored.window.moved(stored.score_set, period, sent, days, is_recorded=stored.kind == "record")
    ) == stored.window:
        return
    if stored.is_measured:
        log.warning("The results of %r for its days to %s are discarded.", name, stored.window.last_day)
    neighbours, is_cut_short = neighbours_of(session, name), _is_cut_short(session, stored, window)
    with naming_new_doubts(session, name):
        length = window.days / period.days
        session.run("campaigns/lists.move", name=name, window=window, length=length, is_cut_short=is_cut_short)
        change_list(session, name, period=period.first_day)
        leave(session, name, neighbours)
        arrive(session, name)
        store_figures(session, stored)


def _is_cut_short(session: Session, stored: StoredList, window: Window) -> bool:
    """Return whether a dated list now ends early, on a day whose results the user could already see."""
    if not (stored.window.is_dated and stored.counts_purchases and window.days < stored.window.days):
        return False
    return Measurer(session).guards_of(stored).calendar.covers(window)


def choose_outcome(session: Session, name: str, source: Data | None, outcome: str | None) -> None:
    stored = stored_list(session, name)
    if source is not None and outcome:
        take_responses(session, name, source, outcome)
    elif source is not None or outcome != PURCHASES:
        raise InputError(
            "Give --from with --outcome: --from names the file of responses, and --outcome says which of its rows "
            f"are a yes. To go back to measuring the list by purchases, give only --outcome {PURCHASES}."
        )
    elif stored.outcome:
        session.run("campaigns/measuring/responses.drop", name=name)
    store_figures(session, stored)


def drop_list(session: Session, name: str) -> None:
    """The list then counts as never sent, except in the results that others already have."""
    stored, neighbours = stored_list(session, name), neighbours_of(session, name)
    if stored.is_measured or stored.outcome:
        log.warning("The results of the list %r are discarded.", name)
    session.run("campaigns/measuring/overlaps.keep_traces", name=name, neighbours=neighbours)
    session.run("campaigns/lists.drop", name=name)
    session.changes.tallied.add(name)
    drop_file(session, name)
    leave(session, name, neighbours)
