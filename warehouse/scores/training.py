"""Train a model version, compare it with the one in use on a later period, and keep the record."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict

import pyarrow as pa
import pyarrow.compute as pc

from liftdb.purchases.engine import Parts
from liftdb.scores.calibration import calibrate
from liftdb.scores.contacted import outcomes_without_contacts
from liftdb.scores.evidence import save_evidence, stored_evidence
from liftdb.scores.guards import warn_if_too_good
from liftdb.scores.run import Run
from liftdb.scores.sample import draw_sample, share_of_customers
from liftdb.scores.scoring import Ranker
from liftdb.scores.sources.source import Candidates, ScoreSource
from liftdb.scores.tallies import Tallies, mean_auc, rehearse
from liftdb.scores.versions import all_versions, as_ranker, load_version, usable_versions
from liftdb.sql import InputError
from liftdb.store.models import save_model
from liftdb.terms.periods import Period
from liftdb.udfs.scores.ranker import POOLED, describe, train_amount, train_ranker
from liftdb.udfs.scores.score_model import ScoreModel
from liftdb.udfs.trees.threads import at_most

log = logging.getLogger(__name__)


def train(run: Run, period: Period, history: Sequence[Period], incumbent: Ranker | None, reason: str) -> Ranker:
    """Train on all but the last period of `history` and compare on that last. Return the better model."""
    session, score_set, setup = run.session, run.score_set, run.setup
    trained_on, validated_on = list(history[:-1])[-run.windows.training :], history[-1]
    log.info("Training a model (%s) on %s to %s.", reason, trained_on[0], trained_on[-1])
    candidates, outcomes = (
        run.source.candidates(validated_on),
        outcomes_without_contacts(run, run.source, validated_on).rows,
    )
    share = share_of_customers(run.backend, candidates, outcomes, len(trained_on))
    sampled = run.source.sample(candidates.customers, share, through=trained_on[-1])
    sample = _sample(run, sampled, trained_on)
    with at_most(session.threads):
        model = train_ranker(
            sample,
            start=run.source.start_feature,
            is_falling=not setup.definition.if_bought,
            per_category=setup.ranker == "per-category",
        )
    if incumbent and _was_tried(run, period, model):
        return incumbent

    number = 1 + max((version.number for version in all_versions(score_set)), default=0)
    challenger = as_ranker(score_set, number, model)
    log.info("Trying version %d of the model on %s, which it did not train on.", number, validated_on)
    tallies = _validate(run, challenger, candidates, outcomes, sample)
    save_evidence(score_set, tallies.steps, number, validated_on)
    gains = describe(sample, model)
    auc, counting_auc = mean_auc(session, tallies.steps), mean_auc(session, tallies.by_counting)
    incumbent_auc = (
        mean_auc(session, stored_evidence(score_set, incumbent.version, [validated_on])) if incumbent else None
    )
    metrics = {"auc": auc, "counting_auc": counting_auc, "incumbent_auc": incumbent_auc}
    warn_if_too_good(auc, gains)
    winner = incumbent if incumbent and (auc or 0) < (incumbent_auc or 0) else challenger
    status = "adopted" if winner is challenger else "rejected"

    save_model(
        session,
        challenger.name,
        model,
        source=str(setup.source),
        rows=sample.num_rows,
        parameters={"ranker": setup.ranker, "calibration": setup.calibration, "seed": setup.seed, "pooled": POOLED},
        metrics=metrics,
        importance=gains,
    )
    session.insert(
        f"{score_set.tables}.score_versions",
        version=number,
        period=period.first_day,
        recipe=json.dumps(asdict(setup)),
        reason=reason,
        trained_on=[earlier.first_day for earlier in trained_on],
        validated_on=validated_on.first_day,
        status=status,
        incumbent=incumbent and incumbent.version,
        **metrics,
    )
    aucs = {
        f"version {number}": auc,
        f"version {incumbent and incumbent.version}": incumbent_auc,
        "counting": counting_auc,
    }
    compared = ", ".join(f"{name} {value:.4f}" for name, value in aucs.items() if value is not None)
    log.info("Version %d is %s. Mean AUC on %s: %s.", number, status, validated_on, compared or "unknown")
    return winner


def _validate(run: Run, ranker: Ranker, candidates: Candidates, outcomes: Parts, sample: pa.Table) -> Tallies:
    """Calibrate a new model on a period that it never saw, finish it, and return how it ranks that period."""
    backend, setup, model = run.backend, run.setup, ranker.model
    tallies = rehearse(backend, candidates, outcomes, ranker, setup)
    calibrate(run.session, model, tallies.steps, setup)
    if setup.definition.is_amount:  # The amount builds on the calibrated chance of buying, and changes the ranking.
        with at_most(run.session.threads):
            model.amount = train_amount(sample, model, setup.definition.amount_line)
        tallies = rehearse(backend, candidates, outcomes, ranker, setup)
    return tallies


def gather_evidence(run: Run, ranker: Ranker, period: Period) -> Tallies:
    """Record how a version ranks a period that it neither trained on nor published."""
    log.info("Trying version %d of the model on %s, which it did not train on.", ranker.version, period)
    outcomes = outcomes_without_contacts(run, run.source, period).rows
    tallies = rehearse(run.backend, run.source.candidates(period), outcomes, ranker, run.setup)
    save_evidence(run.score_set, tallies.steps, ranker.version, period)
    return tallies


def _sample(run: Run, source: ScoreSource, periods: Sequence[Period]) -> pa.Table:
    """Return the periods' labelled rows."""
    sample = _in_order(pa.concat_tables(_draw(run, source, period, len(periods)) for period in periods))
    if len(sample["label"].unique()) < 2:
        raise InputError(
            f"There is nothing to learn: from {periods[0]} to {periods[-1]}, either all or none of the audience "
            "converted. Check the customer and category columns, --only, --audience and --active-days."
        )
    if run.setup.definition.is_amount and not pc.max(sample["spend"]).as_py():
        raise InputError(
            f"There is no spend to learn: {run.setup.amount!r} is empty from {periods[0]} to {periods[-1]}."
        )
    return sample


def _draw(run: Run, source: ScoreSource, period: Period, periods: int) -> pa.Table:
    with run.session.scope():
        candidates, outcomes = source.candidates(period), outcomes_without_contacts(run, source, period)
        return draw_sample(run.backend, candidates, outcomes.rows, period, run.setup, periods)


def _in_order(sample: pa.Table) -> pa.Table:
    """Sort rows in an order that only the data decides."""
    return sample.sort_by([(key, "ascending") for key in ("period", "first_code", "customer_id")])


def _was_tried(run: Run, period: Period, model: ScoreModel) -> bool:
    """Return whether an earlier run for this period trained the very same trees."""
    for version in usable_versions(run.score_set, run.setup, period):
        if version.period == period and _trees(load_version(run.score_set, version.number).model) == _trees(model):
            log.info(
                "Training on the same data gave the same model as version %d, which stays %s.",
                version.number,
                version.status,
            )
            return True
    return False


def _trees(model: ScoreModel) -> list[bytes]:
    return [forest.ubjson for forest in model.forests.values()]
