"""Start and end the control group, and keep up with who is in it."""

import contextlib
import datetime
import logging
import secrets
from dataclasses import dataclass

from liftdb.campaigns.window import Window
from liftdb.purchases.ids import scored_or_listed
from liftdb.purchases.reading import named_table
from liftdb.sql import InputError, listing
from liftdb.store.clock import today
from liftdb.store.relations import Relation
from liftdb.store.score_sets import sets_in_use
from liftdb.store.session import Session
from liftdb.terms.periods import parse_day
from liftdb.terms.setup import stored_setup

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Group:
    number: int
    since: datetime.date
    until: datetime.date | None  # Its last day, once it has ended.
    share: float
    seed: str


def stored_groups(session: Session) -> list[Group]:
    return [Group(*row) for row in session.rows("campaigns/control/group.stored")]


def standing_group(session: Session) -> Group | None:
    return next((group for group in stored_groups(session) if not group.until), None)


def groups_barring(session: Session, window: Window) -> list[Group]:
    """Return the groups whose members a new list must leave out: the one that stands, and any in the list's days."""
    return [group for group in stored_groups(session) if not group.until or window.overlaps(group.since, group.until)]


def new_seed() -> str:
    return secrets.token_hex(8)


def start_group(session: Session, share: float, on: str | None) -> Group:
    if not 0 < share < 1:
        raise InputError(f"--share is a share between 0 and 1, such as 0.05, not {share}.")
    since, groups = today() if on is None else parse_day(on, "--on"), stored_groups(session)
    if groups and not groups[-1].until:
        raise InputError(
            f"There is already a control group, which began on {groups[-1].since}. Run `liftdb control end` first."
        )
    if groups and groups[-1].until and since < groups[-1].until:
        raise InputError(
            f"The last control group ran until {groups[-1].until}. Start the new one on that day or later."
        )
    group = Group(len(groups) + 1, since, None, share, new_seed())
    session.insert("_liftdb.control_groups", **vars(group))
    session.save_setting("has_control_group", True)
    renew_merged_draws(session)
    enrol(session)
    if earlier := [name for (name,) in session.rows("campaigns/control/group.lists_since", since=since)]:
        log.warning(
            "These lists were made before the control group, and are still running when it starts: %s. If one has "
            "not been sent yet, write its file again with `liftdb list export`, which leaves the group's members "
            "out. If it has been sent, the group got that mail too, so the group's results will be too low by what "
            "it added.",
            listing(earlier),
        )
    return group


def end_group(session: Session, on: str | None) -> None:
    if not (group := standing_group(session)):
        raise InputError("No control group stands.")
    until = today() if on is None else parse_day(on, "--on")
    if until <= group.since:
        log.info("The control group of %s would end on or before its first day, so it is removed.", group.since)
        session.run("campaigns/control/group.remove", group=group)
    elif until > today():
        raise InputError(
            f"--on must be today or earlier, and {until} is later. Ending the control group lets its members be "
            "mailed at once, so it cannot be done in advance."
        )
    else:
        session.run("campaigns/control/group.end", group=group, until=until)
    session.save_setting("has_control_group", False)


def enrol(session: Session) -> None:
    """Store the standing group's members among the customers that liftdb can see now, for the views to show."""
    if not session.setting("has_control_group"):
        return
    columns = []
    for setup in map(stored_setup, sets_in_use(session)):
        for name, column in [(setup.source, setup.customer), (setup.customers, setup.customers_id)]:
            with contextlib.suppress(InputError):  # The next refresh says what is wrong with that table.
                table = named_table(session, name)
                columns.append((table.sql, table.column(str(column))))
    with session.scope():
        loaded = session.keep("campaigns/control/group.loaded", columns=list(dict.fromkeys(columns)))
        known = scored_or_listed(session, also=loaded)
        session.run("campaigns/control/group.enrol", group=standing_group(session), known=known)


def note_drawn(session: Session) -> None:
    """The standing group now decides who is contacted among all the known ids, so each has had a draw of its own."""
    if session.setting("has_control_group"):
        session.run("campaigns/control/group.note_drawn")


def keep_earlier_draws(session: Session, ids: Relation) -> None:
    """Call this before these ids are merged."""
    if stored_groups(session):
        session.run("campaigns/control/group.keep_earlier_draws", ids=ids)


def renew_merged_draws(session: Session) -> None:
    session.run("campaigns/control/group.renew_merged_draws", groups=stored_groups(session))


def note_erasure(session: Session, ids: Relation) -> None:
    """Its months count from the start, so the erased leave every month that is measured after this."""
    if members := session.value("campaigns/control/group.count_erased", ids=ids):
        log.warning(
            "%s of these customers are in the control group. Its results so far stay as they are. Later results "
            "leave the erased customers out. If the mailings made people ask to be erased, those results may be too "
            "high or too low.",
            f"{members:,}",
        )
