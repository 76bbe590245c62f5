"""Early looks at a list whose days are not all in."""

from collections.abc import Sequence
from statistics import NormalDist

from liftdb.campaigns.stored import StoredList, members_of
from liftdb.campaigns.window import Window
from liftdb.purchases.calendar import Calendar
from liftdb.purchases.purchases import Purchases
from liftdb.terms.periods import DAY

EVER_WRONG = 0.01  # The chance that any of an arm's early intervals misses. Its days share it equally (Bonferroni).


def critical_value(days: int) -> float:
    """Return how many standard errors each early interval reaches, in a window of so many days."""
    return NormalDist().inv_cdf(1 - EVER_WRONG / (days - 1) / 2)


def days_so_far(stored: StoredList, calendar: Calendar) -> Window | None:
    """Return the window's wholly loaded days, short of its last."""
    window = stored.window
    if not window.is_dated or stored.outcome or calendar.first_day > window.first_day:
        return None
    days = (min(calendar.last_whole_day, window.last_day - DAY) - window.first_day).days + 1
    return Window(window.first_day, days, is_dated=True) if days > 0 else None


def store_progress(stored: StoredList, categories: Sequence[str], purchases: Purchases, so_far: Window) -> None:
    session, through = purchases.session, so_far.last_day
    events = session.keep(
        "campaigns/measuring/progress.events",
        list=stored,
        categories=categories,
        purchases=purchases.rows,
        codes=purchases.sales.categories,
        through=through,
    )
    looks = session.keep(
        "campaigns/measuring/progress.looks",
        members=members_of(stored.name),
        events=events,
        first_day=so_far.first_day,
        through=through,
        critical=critical_value(stored.window.days),
        is_lapse=not stored.target.if_bought,
        has_amounts=bool(purchases.setup.amount),
    )
    session.run("campaigns/measuring/progress.save", name=stored.name, looks=looks)
