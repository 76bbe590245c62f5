"""Fit an experiment: judge each arm's model on rows that had no part in it, and keep one of all the rows."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from threadpoolctl import threadpool_limits

from liftdb.progress import progress
from liftdb.sql import InputError
from liftdb.store.models import save_model
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.udfs.reasons.contributions import background_of, importance
from liftdb.udfs.uplift.trial import Trial
from liftdb.udfs.uplift.uplift_model import Overlap, Predictor, Ranges, UpliftModel
from liftdb.uplift import coverage, evaluate, experiment, observational, outcomes
from liftdb.uplift.campaign import Campaign
from liftdb.uplift.doubts import NOT_ALIKE, doubt_of
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.history import Joined
from liftdb.uplift.labels import Label, labels_of
from liftdb.uplift.learn import Learned, learn
from liftdb.uplift.options import Options
from liftdb.uplift.parameters import for_forests
from liftdb.uplift.sample import Sample, draw, require_enough
from liftdb.uplift.targeting import judge_targeting
from liftdb.uplift.vetting import Vetted, vet

log = logging.getLogger(__name__)


# The last digits of a matrix product depend on its threads, and trees would make much of them.
@threadpool_limits.wrap(1, "blas")
def fit(
    session: Session,
    name: str,
    campaign: Campaign,
    exclude: Sequence[str],
    options: Options,
    unplanned: Sequence[str],
    history: Joined | None,
) -> None:
    if not name.strip():
        raise InputError("The experiment needs a name.")
    if options.calibrate and campaign.outcome.is_amount:
        raise InputError(
            f"--calibrate adjusts probabilities, and {campaign.outcome.name!r} is an amount. Leave it out."
        )
    excluded = [campaign.source.column(column) for column in exclude]
    kept = [*map(campaign.source.column, options.keep), *(history.names.values() if history else ())]
    record = experiment.replace(session, name, campaign, excluded, unplanned)
    with progress(steps=1 + 2 * len(record.arms)) as begin:
        begin("Examining the columns")
        sample, vetted, doubts = examine(session, record, campaign, options.holdout, options.seed, kept)
        vetted.report(next(filter(None, doubts.values()), None))
        session.run("uplift/amounts.tried", experiment=record, sample=sample)
        how = {
            "seed": options.seed,
            "threads": session.threads,
            "parameters": for_forests(options.param, vetted.features),
            "calibrate": options.calibrate,
        }
        measured, labels = {}, labels_of(history.names if history else {})
        border = coverage.among_all(session, history, excluded) if history else None
        for arm, doubt in doubts.items():
            if doubt:
                log.warning("No effect of %r can be claimed. %s", arm, doubt)
            begin(f"Fitting {arm!r}")
            everyone = sample.trial(vetted.features, arm, **how)
            learned = learn(everyone, sample, arm, options)
            expected = [learned.expected, *outcomes.expect_also(sample, arm, everyone)]
            begin(f"Judging {arm!r}")
            measured[arm] = outcomes.record(session, name, sample, arm, expected)
            with session.scope():
                targeting = _judge_targeting(session, sample, arm, everyone, learned)
                findings = {"effect": measured[arm][0].effect, "targeting": targeting, "doubt": doubt}
                tested: list[Overlap | Ranges] = [*filter(None, [border]), *coverage.own_ranges(learned.whole, history)]
                _store_arm(session, record, arm, sample, vetted, options, learned, findings, tested, labels)
        outcomes.compare_arms(session, name, sample, measured)


def examine(
    session: Session, record: Experiment, campaign: Campaign, holdout: float, seed: int, kept: Sequence[str] = ()
) -> tuple[Sample, Vetted, dict[str, str | None]]:
    """Return the rows to work on, which of their columns may be features, and any doubt of each arm."""
    columns = _offered_columns(session, campaign, record.excluded)
    sample = draw(session, campaign, columns, holdout=holdout, seed=seed, amounts=record.amounts)
    require_enough(sample)
    if len(sample.arm) < campaign.size:
        log.info(
            "To save time and memory, the models use a random %s of the %s rows.",
            f"{len(sample.arm):,}",
            f"{campaign.size:,}",
        )
    vetted, doubts, of_marks = vet(session, sample, kept), {}, {}
    if campaign.assignment.observational and vetted.features:
        drawn, sample = sample, observational.reweigh(session, record.name, sample, vetted)
        of_marks = observational.doubts_of_marks(session, drawn, sample, vetted)
    for arm in record.arms:
        imbalanced = evaluate.balance(session, record.name, arm, sample, vetted.features)
        doubts[arm] = (
            f"{NOT_ALIKE} {of_marks[arm]}" if arm in of_marks else doubt_of(session, sample, vetted, arm, imbalanced)
        )
    return sample, vetted, doubts


def _judge_targeting(session: Session, sample: Sample, arm: str, everyone: Trial, learned: Learned) -> Relation:
    pair, expected = sample.pair(arm), learned.expected.whatever_the_arm(everyone.propensity)
    return judge_targeting(session, everyone.take(pair), sample.held_out[pair], expected[pair], learned.unseen[pair])


def _offered_columns(session: Session, campaign: Campaign, excluded: Sequence[str]) -> dict[str, str]:
    source = campaign.source
    columns = {name: kind for name, kind in campaign.others.items() if name not in excluded}
    if not columns:
        raise InputError(
            f"{source.name} has no column left to be a feature, which is a fact that the model predicts from. Add "
            "columns that say what was known of each customer before the contact."
        )
    source.require_numbers(session, columns)
    return columns


def _store_arm(
    session: Session,
    record: Experiment,
    arm: str,
    sample: Sample,
    vetted: Vetted,
    options: Options,
    learned: Learned,
    findings: Mapping[str, object],
    tested: Sequence[Overlap | Ranges],
    labels: Mapping[str, Label],
) -> None:
    """Judge the training rows' models on the held-out rows, and keep the model of all rows."""
    log.info(
        "Testing the model of %r on %s rows that it has not seen.",
        arm,
        f"{(sample.pair(arm) & sample.held_out).sum():,}",
    )
    reasons = dict.fromkeys(feature.name for feature in vetted.features) | learned.left_out | vetted.left_out
    evaluate.record_arm(session, record, arm, sample, learned, reasons=reasons, labels=labels, **findings)
    predicted = evaluate.predicted_rows(session, sample, arm, learned)
    judged = evaluate.Judged(record.name, arm, options.learner, predicted, is_clustered=sample.cluster is not None)
    metrics = evaluate.judge(session, judged)
    in_training = learned.predictions[options.learner][learned.is_training]
    evaluate.tree(session, judged, sample, learned.training, in_training, labels)

    whole, uplift = learned.whole, learned.uplift
    baseline, names = Predictor([whole.outcomes.models[1]], [1]), [feature.name for feature in whole.features]
    background = background_of(uplift, whole.values)
    save_model(
        session,
        record.model_name(arm),
        UpliftModel(record.name, arm, whole.features, uplift, baseline, background, sample.overlap, tested),
        source=sample.campaign.source.name,
        rows=len(whole.outcome),
        parameters=asdict(options),
        metrics=metrics,
        importance=dict(zip(names, importance(uplift, whole.values).tolist(), strict=True)),
    )
