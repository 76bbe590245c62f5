"""Hand an arm's predictions to the SQL that judges them and stores the results."""

import logging
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from liftdb.sql import listing, render
from liftdb.store.session import Session
from liftdb.udfs.segments import segments
from liftdb.udfs.trial import Trial
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.sample import Sample

log = logging.getLogger(__name__)


def balance(session: Session, name: str, arm: str, sample: Sample) -> None:
    uneven = session.rows(
        "uplift/balance", name=name, arm=arm, control=sample.campaign.control, features=sample.features
    )
    if uneven:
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
    features: Mapping[str, str | None],
) -> None:
    """Store the arm's effect, why any feature was left out, and the rows from which a policy is made."""
    columns = {"uplift": unseen, "chance": sample.chance(), "propensity": sample.pair_propensity(arm)}
    session.con.register("_uplift_unseen", pa.table({"position": np.arange(len(unseen)), **columns}))
    about = {"name": experiment.name, "control": experiment.control, "stored_model": experiment.model_name(arm)}
    session.run("uplift/save_arm", arm=arm, features=features, **about)


def judge(
    session: Session, name: str, arm: str, sample: Sample, learner: str, predictions: Mapping[str, np.ndarray]
) -> dict[str, float | None]:
    """Store each model's deciles, curves and metrics, and return the chosen one's metrics."""
    rows = np.flatnonzero(sample.pair(arm))
    shared = {
        "position": rows,
        "held_out": sample.held_out[rows],
        "treated": sample.arm[rows] >= 0,
        "outcome": sample.outcome[rows],
        "propensity": sample.pair_propensity(arm)[rows] if sample.is_weighted else pa.nulls(len(rows), pa.float64()),
    }
    tables = [
        pa.table({"model": pa.repeat(model, len(rows)), "uplift": uplift[rows], **shared})
        for model, uplift in predictions.items()
    ]
    session.con.register("_uplift_predicted", pa.concat_tables(tables))
    session.run("uplift/evaluate", name=name, arm=arm, learner=learner)
    session.run("uplift/compare", name=name, arm=arm, learner=learner)
    return session.arrow("uplift/model_metrics", name=name, arm=arm).to_pylist()[0]


def tree(session: Session, name: str, arm: str, sample: Sample, learner: str, trial: Trial, uplift: np.ndarray) -> None:
    """Grow the tree on the training rows' predictions, and store its leaves' held-out effects."""
    conditions = [
        render("uplift/condition", rules=rules, incomplete=sample.incomplete)
        for rules in segments(trial.features, trial.values, uplift)
    ]
    session.run("uplift/tree", name=name, arm=arm, learner=learner, conditions=conditions)
