"""Train a model version, compare it with the one in use, and keep the record."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import pyarrow as pa

from liftdb.scores.engine import Engine
from liftdb.scores.guards import warn_if_too_good
from liftdb.scores.months import Month, excluded_months
from liftdb.scores.promises import calibrate, read_evidence
from liftdb.scores.setup import Setup
from liftdb.sql import InputError
from liftdb.store.models import load_models, save_model
from liftdb.store.session import Session
from liftdb.udfs.ranker import POOLED, train_ranker
from liftdb.udfs.score_model import ANY

log = logging.getLogger(__name__)
TRAINING_MONTHS = 6
SAMPLE = {"converters": 150_000, "others": 350_000}


@dataclass(frozen=True)
class Version:
    number: int
    month: Month
    recipe: str
    trained_on: list[Month]
    validated_on: Month
    status: str


def model_name(number: int) -> str:
    return f"scores_v{number}"


def all_versions(session: Session) -> list[Version]:
    return [Version(*row) for row in session.rows("scores/versions")]


def usable_versions(session: Session, setup: Setup, month: Month) -> list[Version]:
    """Return the versions, oldest first, that suit the setup and learned from no excluded or later month."""
    excluded = excluded_months(session)
    return [
        version
        for version in all_versions(session)
        if version.month <= month
        and setup.fits(version.recipe)
        and excluded.isdisjoint([*version.trained_on, version.validated_on])
    ]


def gather_evidence(engine: Engine, number: int, month: Month) -> None:
    """Record how a version ranks a month that it neither trained on nor published."""
    log.info("Trying version %d on %s.", number, f"{month:%Y-%m}")
    engine.rehearse(month, model_name(number))
    engine.session.run("scores/save_evidence", version=number, month=month)


def train(engine: Engine, month: Month, months: Sequence[Month], incumbent: int | None, reason: str) -> int:
    """Train on all but the last of `months` and compare on that last. Return the version to use."""
    session, setup = engine.session, engine.setup
    trained_on, validated_on = list(months[:-1])[-TRAINING_MONTHS:], months[-1]
    log.info("Training a model (%s) on %s to %s.", reason, f"{trained_on[0]:%Y-%m}", f"{trained_on[-1]:%Y-%m}")
    shares = {name: rows // len(trained_on) for name, rows in SAMPLE.items()}
    sample = pa.concat_tables(engine.sample(earlier, **shares) for earlier in trained_on)
    sample = sample.sort_by([(column, "ascending") for column in ("month", "category", "customer_id")])
    if len(sample["label"].unique()) < 2:
        raise InputError(
            f"There is nothing to learn: from {trained_on[0]:%Y-%m} to {trained_on[-1]:%Y-%m}, either all or none "
            "of the audience converted. Check the customer and category columns, --only and --audience."
        )
    start = "Habit" if setup.kind == "transactions" else None
    model = train_ranker(sample, start=start, per_category=setup.ranker == "per-category")

    for twin in usable_versions(session, setup, month):
        if incumbent and twin.month == month:
            load_models(session, [model_name(twin.number)])
            if session.registry.models[model_name(twin.number)].dump()[1] == model.dump()[1]:
                log.info("The same data gave version %d again, which stays %s.", twin.number, twin.status)
                return incumbent

    number = 1 + max((version.number for version in all_versions(session)), default=0)
    session.registry.models[model_name(number)] = model
    gather_evidence(engine, number, validated_on)
    evidence = read_evidence(session.arrow("scores/evidence", version=number, months=[validated_on]))
    calibrate(model, evidence, setup, lambda _, category: category if category in model.forests else ANY)
    auc, incumbent_auc = (
        session.value("scores/mean_auc", version=v or -1, month=validated_on) for v in (number, incumbent)
    )
    metrics = {
        "auc": auc,
        "counting_auc": session.value("scores/mean_auc", steps="_scratch.counting"),
        "incumbent_auc": incumbent_auc,
    }
    warn_if_too_good(auc, model.importance())
    adopted = incumbent is None or (auc or 0) >= (incumbent_auc or 0)
    save_model(
        session,
        model_name(number),
        model,
        source=str(setup.source),
        rows=sample.num_rows,
        parameters={"ranker": setup.ranker, "calibration": setup.calibration, "seed": setup.seed, "pooled": POOLED},
        metrics=metrics,
        importance=model.importance(),
    )
    status = "adopted" if adopted else "rejected"
    record = [number, month, json.dumps(asdict(setup)), reason, trained_on, validated_on, status]
    session.run("scores/save_version", values=[*record, auc, metrics["counting_auc"], incumbent, incumbent_auc])
    aucs = {f"version {number}": auc, f"version {incumbent}": incumbent_auc, "counting": metrics["counting_auc"]}
    compared = ", ".join(f"{name} {value:.4f}" for name, value in aucs.items() if value is not None)
    log.info("Version %d is %s. Mean AUC on %s: %s.", number, status, f"{validated_on:%Y-%m}", compared or "unknown")
    return incumbent if incumbent and not adopted else number
