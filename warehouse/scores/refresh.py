"""The refresh: check the last period's promises, then make this period's."""

import logging
from collections.abc import Callable, Sequence

from liftdb.progress import progress
from liftdb.scores.calibration import calibrate, calibrate_amounts
from liftdb.scores.checks import check_periods
from liftdb.scores.choice import choose_model
from liftdb.scores.evidence import read_evidence, stored_evidence
from liftdb.scores.guards import collapse, stop_unless, warn_if_nothing_promised
from liftdb.scores.promises import Promises, fit_curves, recent_drift
from liftdb.scores.publish import describe_size, keep_current, publish
from liftdb.scores.published import current_period, excluded_periods, periods_before, published_periods, withdraw
from liftdb.scores.run import Run
from liftdb.scores.scoring import Ranker, score, standardize
from liftdb.scores.value import check_values, publish_values
from liftdb.scores.volume import foresee
from liftdb.store.models import renew_description
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period
from liftdb.terms.setup import has_purchases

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
    evidence = stored_evidence(
        run.score_set, ranker.version, periods_before(run.score_set, period, run.windows.pooling)
    )
    promises = make_promises(run, period, evidence)  # 5. Fit each spline, and the calibration.
    power = recalibrate(run, ranker, evidence)
    volumes = foresee(run, period, candidates, ranker, scored, power)  # 6. Foresee how many will convert.
    begin(f"{period.title}: ranking and storing")
    scores = standardize(run.backend, scored, candidates, ranker, promises, run.setup, volumes)  # 7. Standardize.
    publish(run, period, candidates, scores, promises, volumes, ranker)  # 8. Publish.
    publish_values(run, period, candidates.customers)  # 9. Value each customer over the next year.

    if is_final and period == current_period(run.score_set):
        keep_current(run, period, candidates)
        run.source.note_history(period)
        run.source.advise(candidates)
        warn_if_nothing_promised(run.score_set, period)


def make_promises(run: Run, period: Period, evidence: Relation) -> Promises:
    drift = recent_drift(run.score_set, periods_before(run.score_set, period, run.windows.drift))
    return fit_curves(run.session, read_evidence(run.session, evidence), run.setup, drift)


def recalibrate(run: Run, ranker: Ranker, evidence: Relation) -> float:
    """Fit the model's curves anew. A spend set's are part of its RawScore, so it gets a power of that instead."""
    if run.setup.definition.is_amount:
        return calibrate_amounts(run.session, evidence, run.setup)
    if not ranker.version or run.session.con.execute(f"from {evidence} limit 1").fetchall():
        calibrate(run.session, ranker.model, evidence, run.setup)
    if ranker.version:
        renew_description(run.session, ranker.name, ranker.model)
    return 1.0


def refresh_each(run: Run, periods: Sequence[Period], *, force: bool, retrain: bool | None = None) -> None:
    """Refresh periods in turn. The current one is replaced, and an earlier one that is published stays as it is."""
    with run.session.scope():
        stop_unless(force, run.source.doubt_about_history())
    if not has_lists_measured_first(run.score_set):
        run.session.changes.refreshed[run.score_set.name] = force
    with progress(STAGES * len(periods)) as begin:
        for period in periods:
            if _may_publish(run, period):
                with run.session.scope():
                    refresh(run, period, begin, force=force, retrain=retrain, is_final=period == periods[-1])
    check_values(run)


def has_lists_measured_first(score_set: ScoreSet) -> bool:
    """Purchases measure a list without the refresh. A set's own outcomes do so only once they are checked."""
    return has_purchases(score_set) and current_period(score_set) is not None


def _may_publish(run: Run, period: Period) -> bool:
    published = published_periods(run.score_set)
    current = max(published, default=period)
    if period < current and period in published:
        log.warning(
            "%s stays as published, since %s came after it. Only the latest period can be scored again.",
            period.title,
            current,
        )
        return False
    if period < current:
        log.warning(
            "%s stays the current %s, since it is the latest that is published. If it was published by mistake, "
            "remove it with `liftdb scores withdraw`.",
            current.title,
            current.every,
        )
    return True
