"""Measure lists by the purchases in their windows."""

import logging

from liftdb.campaigns.window import Window
from liftdb.scores.backends.local import Local
from liftdb.scores.published import stored_setup
from liftdb.scores.run import Run
from liftdb.scores.sources.source import named_table
from liftdb.store.score_sets import ScoreSet

log = logging.getLogger(__name__)
LONGEST_CLOSURE = 2  # Days. A shop may shut for the weekend.


def is_covered(run: Run, window: Window) -> bool:
    """Return whether the transactions hold all of the window's days."""
    periods, feeds = window.periods(run.setup.every), run.source.feeds
    if not all(period in feeds for period in periods) or feeds[min(feeds)].first_day > window.first_day:
        return False
    if all(feeds[period].is_whole for period in periods):
        return True
    return run.session.value("campaigns/outcomes.reach_the_end", purchases=_purchases(run.score_set), window=window)


def take_conversions(score_set: ScoreSet, name: str, window: Window) -> None:
    session, purchases = score_set.session, _purchases(score_set)
    [(first, last, days)] = session.rows("campaigns/outcomes.longest_gap", purchases=purchases, window=window)
    if days > LONGEST_CLOSURE:
        log.warning(
            "Nobody bought anything from %s to %s, in the days of the list %r. If those purchases are missing, its "
            "results are too low: load them, and run `liftdb list results` again.", first, last, name
        )  # fmt: skip
    session.run("campaigns/outcomes.of_window", score_set=score_set, name=name, window=window, purchases=purchases)


def take_revenue(score_set: ScoreSet, name: str, window: Window) -> None:
    if stored_setup(score_set).amount:
        score_set.session.run("campaigns/outcomes.revenue", name=name, window=window, purchases=_purchases(score_set))


def _purchases(score_set: ScoreSet) -> str:
    backend, setup = Local(score_set.session), stored_setup(score_set)
    rows = backend.read(named_table(score_set.session, setup.source))
    [purchases] = backend.view("scores/sources/transactions.purchases", rows=rows, setup=setup).each
    return purchases
