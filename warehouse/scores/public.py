"""All that lists and the control group may ask of the lift scores. The slow imports wait until they are needed."""

from functools import partial

from liftdb.purchases.engine import Engine
from liftdb.purchases.guards import Guards
from liftdb.purchases.purchases import Purchases
from liftdb.scores.parquet import every_run
from liftdb.scores.published import current_period, excluded_periods, published_periods
from liftdb.scores.sets import find_set
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup, stored_setup

__all__ = [
    "check_new_outcomes",
    "current_period",
    "doubt_about_outcomes",
    "every_run",
    "find_set",
    "guarded_purchases",
    "has_own_outcomes",
    "published_periods",
    "recorded_outcomes",
    "renew_customer_columns",
]


def guarded_purchases(score_set: ScoreSet, setup: Setup) -> Guards:
    """Return the purchases as a setup reads them, inside guards that know which periods the set has gone past."""
    purchases, published = Purchases(Engine(score_set.session), setup), published_periods(score_set)
    accepted = [
        period
        for period, feed in purchases.calendar.feeds.items()
        if period in published and period.next in published and published[period].checked_volume == feed.volume
    ]
    is_scored = score_set.is_set_up and stored_setup(score_set).reading == setup.reading
    compare = partial(_rewritten_history, score_set, purchases) if is_scored else None
    return Guards(purchases, excluded_periods(score_set), accepted, compare)


def _rewritten_history(score_set: ScoreSet, purchases: Purchases) -> str | None:
    from liftdb.scores.backends.local import Local
    from liftdb.scores.merges import rewritten_history

    return rewritten_history(Local(score_set.session), score_set, purchases)


def check_new_outcomes(score_set: ScoreSet) -> None:
    """Check the published periods of a set of the user's own features against the outcomes in its table now."""
    from liftdb.scores.checks import check_periods
    from liftdb.scores.run import open_run

    if (current := current_period(score_set)) and stored_setup(score_set).kind == "features":
        check_periods(open_run(score_set), before=current.next)


def has_own_outcomes(score_set: ScoreSet, period: Period) -> bool:
    """Return whether the table of a set of the user's own features has a period's outcomes."""
    from liftdb.scores.run import open_run

    feed = open_run(score_set).source.feeds.get(period) if stored_setup(score_set).kind == "features" else None
    return bool(feed and feed.is_whole)


def recorded_outcomes(score_set: ScoreSet, period: Period) -> str:
    """Return SQL for a checked period's rows of category, customer_id, outcome and spend."""
    from liftdb.scores.backends.local import Local

    backend = Local(score_set.session)
    return str(backend.named(backend.saved(score_set, period, "outcomes")))


def doubt_about_outcomes(score_set: ScoreSet, period: Period) -> str | None:
    from liftdb.scores.guards import collapse

    return None if period in excluded_periods(score_set) else collapse(score_set, period)


def renew_customer_columns(score_set: ScoreSet, period: Period) -> None:
    """Show the customer table as it is now beside the current scores."""
    from liftdb.scores.backends.local import Local
    from liftdb.scores.parquet import note_parquet
    from liftdb.scores.publish import keep_customers

    keep_customers(score_set, Local(score_set.session), stored_setup(score_set), period)
    note_parquet(score_set, period, customers=None)
