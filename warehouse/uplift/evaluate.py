"""Hand an arm's predictions to the SQL that judges them and stores the results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from liftdb.sql import render
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.udfs.features import Feature
from liftdb.udfs.segments import segments
from liftdb.udfs.trial import Trial
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.sample import Sample


@dataclass(frozen=True)
class Judged:
    """The models of one arm."""

    experiment: str
    arm: str
    chosen: str  # The learner whose model will score.
    rows: Relation  # From `predicted_rows`.
    is_clustered: bool

    def split(self, held_out: bool) -> str:
        return f"(from {self.rows} where held_out = {held_out})"


def balance(session: Session, name: str, arm: str, sample: Sample, features: Sequence[Feature]) -> list[str]:
    """Store how alike the arm and control are, and return the features that differ by more than chance allows."""
    if not features:
        return []
    return [
        feature for (feature,) in session.rows("uplift/balance", name=name, arm=arm, sample=sample, features=features)
    ]


def record_arm(
    session: Session,
    experiment: Experiment,
    arm: str,
    sample: Sample,
    unseen: np.ndarray,
    reasons: Mapping[str, str | None],
    doubt: str | None,
) -> None:
    """Store the arm's effect, why any feature was left out, and the rows from which a policy is made."""
    columns = {
        "position": np.arange(len(unseen)),
        "uplift": unseen,
        "chance": sample.chance(),
        "propensity": sample.pair_propensity(arm),
    }
    rows = session.take("unseen", pa.table(columns))
    effect = session.keep("uplift/effect", campaign=sample.campaign, arm=arm)
    about = {"effect": effect, "doubt": doubt, "reasons": reasons}
    session.run("uplift/save_arm", experiment=experiment, arm=arm, sample=sample, unseen=rows, **about)


def predicted_rows(session: Session, sample: Sample, arm: str, predictions: Mapping[str, np.ndarray]) -> Relation:
    """Return each model's prediction for each sampled row of the arm and of control, named as the macros name them."""
    rows = np.flatnonzero(sample.pair(arm))
    is_weighted = sample.campaign.assignment.has_uneven_chances
    shared = {
        "position": rows,
        "unit": sample.table["__unit"].to_numpy()[rows],
        "held_out": sample.held_out[rows],
        "treated": sample.treated[rows],
        "outcome": sample.outcome[rows],
        "propensity": sample.pair_propensity(arm)[rows] if is_weighted else pa.nulls(len(rows), pa.float64()),
    }
    tables = [
        pa.table({"grp": pa.repeat(model, len(rows)), "score": uplift[rows], **shared})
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
        render("uplift/tree.condition", rules=rules, incomplete=incomplete)
        for rules in segments(trial.features, trial.values, uplift)
    ]
    session.run("uplift/tree.save", judged=judged, sample=sample, conditions=conditions)
