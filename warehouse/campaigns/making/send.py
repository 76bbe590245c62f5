"""What the user asks of a list, and the send that it comes to."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from liftdb.campaigns.stored import StoredList
from liftdb.campaigns.window import Window
from liftdb.inputs.sources import Data
from liftdb.scores.public import current_period, find_set
from liftdb.sql import InputError, listing
from liftdb.store.clock import today
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.terms.setup import has_purchases, stored_setup


@dataclass(frozen=True)
class Rules:
    """Who may be on a list, which arm each is in, when they are contacted, and what that is worth."""

    suppress: Sequence[Data] = ()
    max_per_customer: int | None = None
    holdout: float = 0
    seed: int = 0
    offers: Sequence[str] = ()
    sent: str | None = None
    days: int | None = None
    rest_days: int | None = None
    cost: object = ()
    margin: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.holdout < 1:
            raise InputError(f"--holdout is a share from 0 up to 1, such as 0.1, not {self.holdout}.")
        if self.max_per_customer is not None and self.max_per_customer < 1:
            raise InputError("--max-per-customer must be at least 1.")
        if self.rest_days is not None and self.rest_days < 0:
            raise InputError(f"--rest-days must be 0 or more, not {self.rest_days}.")
        if self.margin is not None and not 0 < self.margin <= 1:
            raise InputError(f"--margin is the share of revenue that you keep, such as 0.3, not {self.margin}.")
        names = [offer.strip().casefold() for offer in self.offers]
        if len(set(names)) < len(names) or {"", "holdout"}.intersection(names):
            raise InputError(f"Each --arm needs a name of its own, other than Holdout. Given: {listing(self.offers)}.")


@dataclass(frozen=True)
class Draw:
    """What is hashed with a customer's id to give their arm."""

    holdout: float
    offers: Sequence[str]
    holdout_salt: str
    arm_salt: str


@dataclass(frozen=True)
class Send:
    name: str
    kind: str
    score_set: ScoreSet
    period: Period
    window: Window
    rules: Rules

    @property
    def length(self) -> float:
        """The window's length in periods."""
        return self.window.days / self.period.days

    @property
    def draw(self) -> Draw:
        """It depends on the period and the name, so that no two lists hold out the same people."""
        scope = f"{self.period.first_day}:{self.name}"
        seed, offers = self.rules.seed, sorted(self.rules.offers)
        return Draw(self.rules.holdout, offers, f"{seed}:list:{scope}", f"{seed}:arm:{scope}:{':'.join(offers)}")


def open_send(name: str, kind: str, score_set: ScoreSet, rules: Rules, period: Period | None = None) -> Send:
    """Return the send, which is for the set's current period unless another is given."""
    if not name.strip():
        raise InputError("A list needs a name.")
    _require_amounts(score_set, rules)
    period = period or current_period(score_set) or Period.holding(today(), score_set.every, score_set.week_start)
    window = Window.of(period)
    if has_purchases(score_set) and window.overlaps(today(), today()):  # Earlier purchases owe nothing to the contact.
        window = Window(today(), period.days, is_dated=True)
    window = window.moved(score_set, period, rules.sent, rules.days, is_recorded=kind == "record")
    return Send(name, kind, score_set, period, window, rules)


def reopen_send(session: Session, stored: StoredList, kind: str, set_name: str | None, rules: Rules) -> Send:
    """Return the send of a stored list whose command is run again. Refuse a command that is for another list."""
    if kind != stored.kind:
        raise frozen(stored.name, "another command")
    if set_name is not None and find_set(session, set_name) != stored.score_set:
        raise frozen(stored.name, "another --set")
    if (rules.holdout, rules.seed, sorted(rules.offers)) != (stored.holdout, stored.seed, list(stored.offers or [])):
        raise frozen(stored.name, "another --holdout, --seed or --arm")
    score_set, period = stored.score_set or ScoreSet(session), stored.period
    _require_amounts(score_set, rules)
    if stored.window.moved(score_set, period, rules.sent, rules.days, is_recorded=kind == "record") != stored.window:
        raise InputError(f"The list {stored.name!r} has other dates. Correct them with `liftdb list results --sent`.")
    return Send(stored.name, kind, score_set, period, stored.window, rules)


def choice_digest(*terms: object) -> str:
    """Return a digest of what chose among the eligible rows, by which a later command is known to be the same."""
    return hashlib.sha256(json.dumps(terms, default=str).encode()).hexdigest()[:16]


def frozen(name: str, difference: str) -> InputError:
    return InputError(
        f"The list {name!r} is frozen, and was made with {difference}. For a new list, choose another name or, if this "
        "one was never sent, drop it. To write its file again, run the command that made it, with anyone to leave out "
        "in --suppress."
    )


def _require_amounts(score_set: ScoreSet, rules: Rules) -> None:
    if rules.margin is not None and not (score_set.is_set_up and stored_setup(score_set).amount):
        raise InputError("--margin is a share of revenue, so it needs a score set that was set up with --amount.")
