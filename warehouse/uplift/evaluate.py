"""Hand an arm's predictions to the SQL that judges them and stores the results."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from liftdb.sql import listing, render
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.udfs.features import Feature
from liftdb.udfs.segments import segments
from liftdb.udfs.trial import Trial
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.sample import Sample

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Judged:
    """The models of one arm."""

    experiment: str
    arm: str
    chosen: str  # The learner whose model will score.
    rows: Relation  # From `predicted_rows`.


def balance(session: Session, name: str, arm: str, sample: Sample, features: Sequence[Feature]) -> None:
    if uneven := session.rows("uplift/balance", name=name, arm=arm, sample=sample, features=features):
        log.warning(
            "%r and control do not look randomized: they differ in %s. See CovariateBalance. If the chance of "
            "treatment varied by design, give it with --propensity. If it was not random, the results mean nothing.",
            arm,
            listing(feature for (feature,) in uneven),
        )


def record_arm(
    session: Session,
    experiment: Experiment,
    arm: str,
    sample: Sample,
    unseen: np.ndarray,
    reasons: Mapping[str, str | None],
) -> None:
    """Store the arm's effect, why any feature was left out, and the rows from which a policy is made."""
    columns = {
        "position": np.arange(len(unseen)),
        "uplift": unseen,
        "chance": sample.chance(),
        "propensity": sample.pair_propensity(arm),
    }
    rows = session.take("unseen", pa.table(columns))
    session.run("uplift/save_arm", experiment=experiment, arm=arm, sample=sample, unseen=rows, reasons=reasons)


def predicted_rows(session: Session, sample: Sample, arm: str, predictions: Mapping[str, np.ndarray]) -> Relation:
    """Return each model's prediction for each sampled row of the arm and of control."""
    rows = np.flatnonzero(sample.pair(arm))
    is_weighted = sample.campaign.assignment.propensity
    shared = {
        "position": rows,
        "held_out": sample.held_out[rows],
        "treated": sample.treated[rows],
        "outcome": sample.outcome[rows],
        "propensity": sample.pair_propensity(arm)[rows] if is_weighted else pa.nulls(len(rows), pa.float64()),
    }
    tables = [
        pa.table({"model": pa.repeat(model, len(rows)), "uplift": uplift[rows], **shared})
        for model, uplift in predictions.items()
    ]
    return session.take("predicted", pa.concat_tables(tables))


def judge(session: Session, judged: Judged) -> dict[str, float | None]:
    """Store each model's deciles, curves, metrics and comparison, and return the chosen one's metrics."""
    session.run("uplift/compare", judged=judged)
    return session.arrow("uplift/evaluate", judged=judged).to_pylist()[0]


def tree(session: Session, judged: Judged, sample: Sample, trial: Trial, uplift: np.ndarray) -> None:
    """Grow the tree on the training rows' predictions, and store its leaves' held-out effects."""
    incomplete = {feature.name for feature in trial.features if sample.table[feature.name].null_count}
    conditions = [
        render("uplift/condition", rules=rules, incomplete=incomplete)
        for rules in segments(trial.features, trial.values, uplift)
    ]
    session.run("uplift/tree", judged=judged, sample=sample, conditions=conditions)
