"""The refresh: check the last period's promises, then make this period's."""

import logging
from collections.abc import Callable, Sequence

from liftdb.progress import progress
from liftdb.scores.checks import check_periods
from liftdb.scores.choice import choose_model
from liftdb.scores.evidence import read_evidence, stored_evidence
from liftdb.scores.guards import collapse, stop_unless, warn_if_nothing_promised
from liftdb.scores.promises import Promises, fit_curves, recent_drift
from liftdb.scores.publish import describe_size, keep_current, publish
from liftdb.scores.published import current_period, excluded_periods, periods_before, published_periods, withdraw
from liftdb.scores.run import Run
from liftdb.scores.scoring import Ranker, score, standardize
from liftdb.scores.volume import foresee
from liftdb.terms.periods import Period

log = logging.getLogger(__name__)
STAGES = 4  # Those that `refresh` announces.


def refresh(
    run: Run, period: Period, begin: Callable[[str], None], *, force: bool, retrain: bool | None, is_final: bool
) -> None:
    """Publish a period from the data before it."""
    stop_unless(force, run.source.doubt_about(period))
    withdraw(run.score_set, period.first_day, period.first_day)

    begin(f"{period.title}: checking the last promises")
    check_periods(run, before=period)  # 1. Record the outcomes, and 2. check the promises.
    if period.previous not in excluded_periods(run.score_set):
        stop_unless(force, collapse(run.score_set, period.previous))
    begin(f"{period.title}: choosing the model")
    with run.session.scope():
        ranker = choose_model(run, period, retrain)
    begin(f"{period.title}: scoring")
    candidates = run.source.candidates(period)  # 3. Compute the features.
    log.info("Scoring %s: %s.", period, describe_size(candidates, run.setup))
    scored = score(run.backend, candidates, ranker)  # 4. Score.
    promises = make_promises(run, period, ranker)  # 5. Fit each spline, and 6. foresee how many will convert.
    volumes = foresee(run, period, candidates, ranker, scored.rows)
    begin(f"{period.title}: ranking and storing")
    scores = standardize(run.backend, scored, candidates, promises, run.setup, volumes)  # 7. Rank and standardize.
    publish(run, period, candidates, scores, promises, volumes, ranker)  # 8. Publish.

    if is_final and period == current_period(run.score_set):
        keep_current(run, period, candidates)
        run.source.note_history(period)
        run.source.advise(candidates)
        warn_if_nothing_promised(run.score_set, period)


def make_promises(run: Run, period: Period, ranker: Ranker) -> Promises:
    score_set, windows = run.score_set, run.windows
    steps = stored_evidence(score_set, ranker.version, periods_before(score_set, period, windows.pooling))
    drift = recent_drift(score_set, periods_before(score_set, period, windows.drift))
    return fit_curves(run.session, read_evidence(run.session, steps), run.setup, drift)


def refresh_each(run: Run, periods: Sequence[Period], *, force: bool, retrain: bool | None = None) -> None:
    """Refresh periods in turn. The current one is replaced, and an earlier one that is published stays as it is."""
    with run.session.scope():
        stop_unless(force, run.source.doubt_about_history())
    with progress(STAGES * len(periods)) as begin:
        for period in periods:
            if _may_publish(run, period):
                with run.session.scope():
                    refresh(run, period, begin, force=force, retrain=retrain, is_final=period == periods[-1])
    run.session.changes.refreshed[run.score_set.name] = force


def _may_publish(run: Run, period: Period) -> bool:
    published = published_periods(run.score_set)
    current = max(published, default=period)
    if period < current and period in published:
        log.warning("%s stays as published, since %s came after it.", period.title, current)
        return False
    if period < current:
        log.warning("%s stays the current %s. If it is a mistake, withdraw it.", current.title, current.every)
    return True
