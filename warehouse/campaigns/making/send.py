"""What the user asks of a list, and the send that it comes to."""

from collections.abc import Sequence
from dataclasses import dataclass

from liftdb.campaigns.stored import StoredList, stored_lists
from liftdb.campaigns.window import Window
from liftdb.inputs.sources import Data
from liftdb.scores.published import current_period, stored_setup
from liftdb.sql import InputError, listing
from liftdb.store.clock import today
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period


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
    repeats: StoredList | None  # The stored list of this name, if the command is run again.

    @property
    def length(self) -> float:
        """The window's length in periods."""
        return self.window.days / self.period.days

    @property
    def has_own_draw(self) -> bool:
        """Lists with the same seed, other than 0, share their period's draw. A plan never does."""
        return self.repeats.has_own_draw if self.repeats else self.rules.seed == 0 or self.kind == "plan"

    @property
    def draw(self) -> Draw:
        """It depends on the period, so that the same people are not held out for ever."""
        scope = f"{self.period.first_day}:{self.name}" if self.has_own_draw else self.period.first_day
        seed, offers = self.rules.seed, sorted(self.rules.offers)
        return Draw(self.rules.holdout, offers, f"{seed}:list:{scope}", f"{seed}:arm:{scope}:{':'.join(offers)}")


def open_send(name: str, kind: str, score_set: ScoreSet, rules: Rules, period: Period | None = None) -> Send:
    """Return the send, which is for the set's current period unless another is given."""
    if not name.strip():
        raise InputError("A list needs a name.")
    if rules.margin is not None and not (score_set.is_set_up and stored_setup(score_set).amount):
        raise InputError("--margin is a share of revenue, so it needs a score set that was set up with --amount.")
    period = period or current_period(score_set) or Period.holding(today(), score_set.every, score_set.week_start)
    stored = stored_lists(score_set.session).get(name)
    if stored and (stored.kind, stored.score_set, stored.period) != (kind, score_set, period):
        raise frozen(name)
    window = Window.of(period).moved(score_set, period, rules.sent, rules.days, is_recorded=kind == "record")
    if stored and window.is_dated and window != stored.window:
        raise InputError(f"The list {name!r} has other dates. Correct them with `liftdb list results --sent`.")
    return Send(name, kind, score_set, period, window, rules, stored)


def frozen(name: str) -> InputError:
    return InputError(
        f"The list {name!r} is frozen with other members. To write its file again, run `liftdb list export`. For a "
        "new list, choose another name. If the query only lost customers who opted out, `liftdb suppress` them."
    )
