"""Fit an experiment: one model for each arm, judged on rows that had no part in it."""

import logging
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import xgboost

from liftdb.sql import InputError, listing
from liftdb.store.models import save_model
from liftdb.store.session import Session
from liftdb.store.sources import Source
from liftdb.udfs.calibration import METHODS
from liftdb.udfs.learners import arm_outcome
from liftdb.udfs.training import LEARNERS, eliminate_features, importance, train
from liftdb.udfs.trial import Trial
from liftdb.udfs.uplift_model import UpliftModel
from liftdb.uplift import campaign, evaluate, experiment
from liftdb.uplift.sample import Sample, draw

log = logging.getLogger(__name__)

OURS = {"objective", "booster", "base_score", "device", "nthread", "n_jobs", "seed", "random_state"}


@dataclass(frozen=True)
class Options:
    learner: str
    compare: list[str]
    param: dict[str, Any]
    calibrate: str | None
    select_features: bool
    holdout: float
    seed: int

    def __post_init__(self) -> None:
        for learner in (self.learner, *self.compare):
            if learner not in LEARNERS:
                raise InputError(f"There is no learner {learner!r}. Choose from {listing(LEARNERS)}.")
        if self.calibrate not in (None, *METHODS):
            raise InputError(f"There is no calibration {self.calibrate!r}. Choose from {listing(METHODS)}.")
        if not 0 < self.holdout < 1:
            raise InputError(f"--holdout is the share of rows to hold out, between 0 and 1, not {self.holdout}.")
        _check_parameters(self.param)


def fit(
    session: Session,
    name: str,
    source: Source,
    roles: campaign.Roles,
    control: object,
    exclude: Sequence[str],
    options: Options,
) -> None:
    if not name.strip():
        raise InputError("The experiment needs a name.")
    taken = {*roles.columns, *map(source.column, exclude)}
    columns = {column: kind for column, kind in source.columns.items() if column not in taken}
    rows = campaign.read(session, source, roles, control, columns)
    if not columns:
        raise InputError(f"{source.name} has no column left to be a feature. Add what was known before the contact.")
    source.require_numbers(session, columns)
    sample = draw(session, rows, columns, has_id=bool(roles.id), holdout=options.holdout, seed=options.seed)
    if options.calibrate and not np.isin(sample.outcome, (0, 1)).all():
        raise InputError(f"--calibrate adjusts probabilities, and {roles.outcome!r} is an amount. Leave it out.")
    customers = rows.controls + sum(rows.arms.values())
    if len(sample.arm) < customers:
        log.info("Working on a random %s of the %s rows.", f"{len(sample.arm):,}", f"{customers:,}")
    record = experiment.Experiment(name, source.name, source.table, roles, rows.control, customers, list(rows.arms))
    experiment.drop(session, name)
    experiment.save(session, record)
    for arm in record.arms:
        evaluate.balance(session, name, arm, sample)
        _fit_arm(session, record, arm, sample, options)


def _fit_arm(session: Session, record: experiment.Experiment, arm: str, sample: Sample, options: Options) -> None:
    training = sample.pair(arm) & ~sample.held_out
    settings = (options.seed, session.threads, options.param, options.calibrate)
    arrays = (sample.values, sample.arm >= 0, sample.outcome, sample.pair_propensity(arm))
    trial, values = Trial(sample.features, *arrays, *settings).take(training), sample.values
    log.info("Fitting %r on %s rows and %d features.", arm, f"{training.sum():,}", len(trial.features))
    reasons: dict[str, str | None] = {feature.name: "feature selection dropped it" for feature in sample.features}
    if options.select_features:
        kept = eliminate_features(options.learner, trial)
        trial, values = trial.keep(kept), values[:, kept]
        log.info("Feature selection kept %s.", listing((feature.name for feature in trial.features), 20))
    names = [feature.name for feature in trial.features]

    uplift, out_of_fold = train(options.learner, trial)
    predictions = {options.learner: uplift(values)}
    for learner in options.compare:
        if learner not in predictions:
            predictions[learner] = LEARNERS[learner](trial)(values)
    unseen = predictions[options.learner].copy()
    unseen[training] = out_of_fold

    log.info("Judging %r on %s held-out rows.", arm, f"{(sample.pair(arm) & sample.held_out).sum():,}")
    evaluate.record_arm(session, record, arm, sample, unseen, reasons | dict.fromkeys(names) | sample.left_out)
    metrics = evaluate.judge(session, record.name, arm, sample, options.learner, predictions)
    evaluate.tree(session, record.name, arm, sample, options.learner, trial, predictions[options.learner][training])
    save_model(
        session,
        record.model_name(arm),
        UpliftModel(record.name, arm, trial.features, uplift, arm_outcome(trial, treated=False)),
        source=record.source,
        rows=len(trial.outcome),
        parameters=asdict(options),
        metrics=metrics,
        importance=dict(zip(names, importance(uplift, trial.values).tolist(), strict=True)),
    )


def _check_parameters(parameters: dict[str, Any]) -> None:
    """Have XGBoost try the user's parameters before any work is done."""
    if fixed := OURS & parameters.keys():
        raise InputError(f"liftdb sets XGBoost's {listing(sorted(fixed))} itself. See --seed and --threads.")
    trees = parameters.get("n_estimators", 1)
    if not str(trees).isdecimal() or int(trees) < 1:
        raise InputError(f"n_estimators is the most trees to grow, 1 or more, not {trees!r}.")
    rest = {name: value for name, value in parameters.items() if name != "n_estimators"}
    try:
        with warnings.catch_warnings(record=True, action="always") as complaints:
            xgboost.train(rest, xgboost.DMatrix(np.eye(2), [0, 1]), 1)
    except xgboost.core.XGBoostError as error:
        raise InputError(f"XGBoost refuses {rest}: {str(error).partition('Stack trace')[0].strip()}") from None
    if unknown := [name for name in rest if any(f'"{name}"' in str(complaint.message) for complaint in complaints)]:
        raise InputError(f"XGBoost has no parameter {listing(unknown)}. Try max_depth, learning_rate or n_estimators.")
