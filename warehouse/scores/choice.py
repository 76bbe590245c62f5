"""Choose the model that scores a period: the one in use, or a new one if it needs replacing and the new one wins."""

import logging
from collections.abc import Sequence

from liftdb.purchases.guards import odd_volume
from liftdb.scores.published import excluded_periods, published_periods
from liftdb.scores.run import Run
from liftdb.scores.scoring import Ranker
from liftdb.scores.training import gather_evidence, train
from liftdb.scores.versions import Version, all_versions, as_ranker, load_version, usable_versions
from liftdb.sql import InputError
from liftdb.terms.periods import Period
from liftdb.udfs.scores.score_model import ScoreModel

log = logging.getLogger(__name__)
FEWEST_PERIODS = 2  # One to learn from, and a later one to validate on.
GROWTH, FEWEST_NEW_PERIODS = 4 / 3, 2  # A young history must grow by both before a model is trained on it again.


def choose_model(run: Run, period: Period, retrain: bool | None) -> Ranker:
    """Return the model to score with, once there is evidence of how it ranked the last whole period.

    Unless `retrain` says yes or no, a new model is tried on decay, when a short history has grown, and once a year.
    """
    if run.source.brings_raw_scores:
        return as_ranker(run.score_set, 0, ScoreModel([], {}))
    excluded = excluded_periods(run.score_set)
    history = [
        earlier for earlier in run.source.periods_to_learn_from() if earlier < period and earlier not in excluded
    ]
    versions = usable_versions(run.score_set, run.setup, period)
    incumbent = _incumbent(run, versions, history)
    if not incumbent or retrain:
        _require_history(run, period, history)
        is_upgrade = not versions and any(version.is_outdated for version in all_versions(run.score_set))
        return train(
            run, period, history, incumbent, "on demand" if incumbent else "upgrade" if is_upgrade else "first model"
        )
    if retrain is None and versions[-1].period < period and len(history) >= FEWEST_PERIODS:
        if run.session.value("scores/checks/record.has_decayed", tables=run.score_set.tables, period=history[-1]):
            return train(run, period, history, incumbent, "decay")
        if history_has_grown(history, since=versions[-1].validated_on, young=run.windows.young):
            return train(run, period, history, incumbent, "more history")
        if run.source.has_new_features(versions[-1].trained_on, history[:-1][-run.windows.training :]):
            return train(run, period, history, incumbent, "more history")
        if versions[-1].period <= period.year_before:
            return train(run, period, history, incumbent, "a year old")
    return incumbent


def history_has_grown(history: Sequence[Period], *, since: Period, young: int) -> bool:
    known = sum(period <= since for period in history)
    return known < young and len(history) >= known * GROWTH and len(history) >= known + FEWEST_NEW_PERIODS


def _incumbent(run: Run, versions: Sequence[Version], history: Sequence[Period]) -> Ranker | None:
    """Return the newest adopted version that did not train on the last period, with its evidence of that period."""
    if not history:
        return None
    last = history[-1]
    adopted = [version for version in versions if version.status == "adopted" and version.trained_on[-1] < last]
    if not adopted:
        return None
    incumbent = load_version(run.score_set, adopted[-1].number)
    published = published_periods(run.score_set).get(last)
    if not published or published.version != incumbent.version:
        with run.session.scope():
            gather_evidence(run, incumbent, last)
    return incumbent


def _require_history(run: Run, period: Period, history: Sequence[Period]) -> None:
    source = run.source
    if len(history) < FEWEST_PERIODS:
        raise InputError(
            f"A model for {period} needs {source.history_needed.format(every=period.every)} before it, so that it can "
            f"be validated on a later {period.every} than it learns from. The data runs from {min(source.feeds)} to "
            f"{max(source.feeds)}."
        )
    volumes, excluded = source.volumes(), excluded_periods(run.score_set)
    for earlier in history[:-1][-run.windows.training :]:
        if doubt := odd_volume(volumes, earlier, excluded):
            log.warning(
                "%s If that period's data was bad, run `liftdb scores exclude` to keep it out of training.", doubt
            )
