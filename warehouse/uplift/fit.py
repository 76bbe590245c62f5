"""Fit an experiment: one model for each arm, judged on rows that had no part in it."""

import logging
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from liftdb.sql import InputError, listing
from liftdb.store.models import save_model
from liftdb.store.session import Session
from liftdb.udfs.contributions import background_of, importance
from liftdb.udfs.features import matrix
from liftdb.udfs.learners import arm_outcome
from liftdb.udfs.training import LEARNERS, eliminate_features, train
from liftdb.udfs.trial import Trial
from liftdb.udfs.uplift_model import UpliftModel
from liftdb.uplift import evaluate, experiment
from liftdb.uplift.campaign import Campaign
from liftdb.uplift.doubts import doubt_of
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.options import Options
from liftdb.uplift.sample import Sample, draw, require_enough
from liftdb.uplift.vetting import Vetted, vet

log = logging.getLogger(__name__)


def fit(session: Session, name: str, campaign: Campaign, exclude: Sequence[str], options: Options) -> None:
    if not name.strip():
        raise InputError("The experiment needs a name.")
    if options.calibrate and campaign.outcome.is_amount:
        raise InputError(
            f"--calibrate adjusts probabilities, and {campaign.outcome.name!r} is an amount. Leave it out."
        )
    excluded = [campaign.source.column(column) for column in exclude]
    record = experiment.replace(session, name, campaign, excluded)
    sample, vetted, doubts = examine(session, record, campaign, options.holdout, options.seed)
    vetted.report(next(filter(None, doubts.values()), None))
    for arm, doubt in doubts.items():
        if doubt:
            log.warning("No effect of %r can be claimed. %s", arm, doubt)
        with session.scope():
            _fit_arm(session, record, arm, sample, vetted, options, doubt)


def examine(
    session: Session, record: Experiment, campaign: Campaign, holdout: float, seed: int
) -> tuple[Sample, Vetted, dict[str, str | None]]:
    """Return the rows to work on, which of their columns may be features, and any doubt of each arm."""
    columns = _offered_columns(session, campaign, record.excluded)
    sample = draw(session, campaign, columns, holdout=holdout, seed=seed)
    require_enough(sample)
    if len(sample.arm) < campaign.size:
        log.info("Working on a random %s of the %s rows.", f"{len(sample.arm):,}", f"{campaign.size:,}")
    vetted, doubts = vet(session, sample), {}
    for arm in record.arms:
        imbalanced = evaluate.balance(session, record.name, arm, sample, vetted.features)
        doubts[arm] = doubt_of(sample, vetted, arm, imbalanced)
    return sample, vetted, doubts


def _offered_columns(session: Session, campaign: Campaign, excluded: Sequence[str]) -> dict[str, str]:
    source = campaign.source
    columns = {name: kind for name, kind in campaign.others.items() if name not in excluded}
    if not columns:
        raise InputError(f"{source.name} has no column left to be a feature. Add what was known before the contact.")
    source.require_numbers(session, columns)
    return columns


def _fit_arm(
    session: Session, record: Experiment, arm: str, sample: Sample, vetted: Vetted, options: Options, doubt: str | None
) -> None:
    everyone = Trial(
        vetted.features,
        matrix(vetted.features, sample.table),
        sample.treated,
        sample.outcome,
        sample.pair_propensity(arm),
        is_binary=not sample.campaign.outcome.is_amount,
        cluster=sample.cluster,
        seed=options.seed,
        threads=session.threads,
        parameters=options.param,
        calibrate=options.calibrate,
    )
    is_training = sample.pair(arm) & ~sample.held_out
    log.info("Fitting %r on %s rows and %d features.", arm, f"{is_training.sum():,}", len(everyone.features))
    if options.select_features:
        everyone = everyone.keep(eliminate_features(options.learner, everyone.take(is_training)))
        log.info("Feature selection kept %s.", listing((feature.name for feature in everyone.features), 20))
    trial = everyone.take(is_training)
    names = [feature.name for feature in trial.features]

    uplift, out_of_fold = train(options.learner, trial)
    predictions = {options.learner: uplift(everyone.values)}
    for learner in options.compare:
        if learner not in predictions:
            predictions[learner] = LEARNERS[learner](trial)(everyone.values)
    unseen = np.copy(predictions[options.learner])
    unseen[is_training] = out_of_fold

    log.info("Judging %r on %s held-out rows.", arm, f"{(sample.pair(arm) & sample.held_out).sum():,}")
    evaluate.record_arm(session, record, arm, sample, unseen, _reasons(vetted, kept=names), doubt)
    predicted = evaluate.predicted_rows(session, sample, arm, predictions)
    judged = evaluate.Judged(record.name, arm, options.learner, predicted, is_clustered=sample.cluster is not None)
    metrics = evaluate.judge(session, judged)
    evaluate.tree(session, judged, sample, trial, predictions[options.learner][is_training])
    save_model(
        session,
        record.model_name(arm),
        UpliftModel(
            record.name,
            arm,
            trial.features,
            uplift,
            arm_outcome(trial, treated=False),
            background_of(uplift, trial.values),
        ),
        source=sample.campaign.source.name,
        rows=len(trial.outcome),
        parameters=asdict(options),
        metrics=metrics,
        importance=dict(zip(names, importance(uplift, trial.values).tolist(), strict=True)),
    )


def _reasons(vetted: Vetted, kept: Sequence[str]) -> dict[str, str | None]:
    """Return why each offered column was left out of a model, which is None for those that it reads."""
    reasons: dict[str, str | None] = {}
    for feature in vetted.features:
        reasons[feature.name] = None if feature.name in kept else "feature selection dropped it"
    return reasons | vetted.left_out
