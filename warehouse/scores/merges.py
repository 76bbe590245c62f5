"""Hold published periods, which keep their ids and codes, against purchases whose ids and codes may have changed."""

import datetime

from liftdb.purchases.calendar import Span
from liftdb.purchases.engine import Parts
from liftdb.purchases.maps import current_codes
from liftdb.purchases.purchases import Purchases
from liftdb.purchases.renames import Remembered, vanished_code, vanished_ids
from liftdb.scores.backends.backend import Backend
from liftdb.scores.published import current_period
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period


def as_scored(backend: Backend, score_set: ScoreSet, period: Period, outcomes: Parts) -> Parts:
    """Return a period's outcomes in the purchases under the ids and the codes that it was scored under."""
    session = backend.session
    if not session.setting("has_merged_customers") and not session.setting("has_merged_categories"):
        return outcomes
    customers = backend.view("scores/merges.customers", scores=backend.saved(score_set, period, "scores"))
    customers_now = backend.collect("purchases/features.everything", rows=backend.with_survivors(customers))
    return backend.view(
        "scores/merges.as_scored",
        outcomes=outcomes,
        scored_under=session.keep("scores/merges.scored_under", customers=customers_now),
        segments=session.keep("scores/merges.segments", tables=score_set.tables, period=period),
    )


def rewritten_history(backend: Backend, score_set: ScoreSet, purchases: Purchases) -> str | None:
    """Return a reason if the purchases behind the current scores have other ids or codes now."""
    session, period = backend.session, current_period(score_set)
    if not period or score_set.setting("scored_history") == _history(purchases, period):
        return None
    given = {"tables": score_set.tables, "period": period}
    segments = session.keep("scores/merges.segments", **given)
    rows = backend.view(
        "scores/merges.remembered", scores=backend.saved(score_set, period, "scores"), segments=segments
    )
    categories = current_codes(session, (code for (code,) in session.rows("scores/merges.categories", **given)))
    remembered = Remembered(backend.as_survivors(rows), categories, period.first_day)
    return vanished_ids(purchases, remembered) or vanished_code(purchases, remembered)


def note_history(score_set: ScoreSet, purchases: Purchases, period: Period) -> None:
    """Record which purchases the current period was scored from, so that only a change to them is looked into."""
    score_set.save_setting("scored_history", _history(purchases, period))


def _history(purchases: Purchases, period: Period) -> str:
    """Unlike a list's stamp, this stays as it is after a merge, which makes no id vanish."""
    before = Span(datetime.date.min, (period.first_day - datetime.date.min).days)
    stamp = purchases.session.value("purchases/calendar.stamp", days=purchases.sales.days, span=before)
    return f"{period.first_day} {stamp}"
