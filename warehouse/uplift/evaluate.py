"""Hand an arm's predictions to the SQL that judges them and stores the results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from liftdb.sql import render
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.uplift.segments import segments
from liftdb.udfs.uplift.trial import Trial
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.labels import Label
from liftdb.uplift.learn import Learned
from liftdb.uplift.leaves import describe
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
    differing = session.rows("uplift/balance.of_features", name=name, arm=arm, sample=sample, features=features)
    return [feature for (feature,) in differing]


def record_arm(
    session: Session, experiment: Experiment, arm: str, sample: Sample, learned: Learned, **about: object
) -> None:
    """Store the arm's `effect`, `targeting` and `doubt`, its features' `labels` and `reasons`, and its rows."""
    columns = {
        "position": np.arange(len(sample.arm)),
        "uplift": learned.unseen,
        "scoring_uplift": learned.seen,
        "chance": sample.chance(),
        "propensity": sample.pair_propensity(arm),
        **learned.expected._asdict(),
    }
    rows = session.take("unseen", pa.table(columns))
    session.run("uplift/save_arm", experiment=experiment, arm=arm, sample=sample, unseen=rows, **about)


def predicted_rows(session: Session, sample: Sample, arm: str, learned: Learned) -> Relation:
    """Return each model's prediction for each sampled row of the arm and of control, named as the macros name them."""
    rows, assignment = np.flatnonzero(sample.pair(arm)), sample.campaign.assignment
    propensity, outcome = sample.pair_propensity(arm), sample.outcome
    if assignment.observational:  # Weighting this remainder is doubly robust.
        outcome = outcome - learned.expected.whatever_the_arm(propensity)
    shared = {
        "position": rows,
        "unit": sample.table["__unit"].to_numpy()[rows],
        "held_out": sample.held_out[rows],
        "treated": sample.treated[rows],
        "outcome": outcome[rows],
        "propensity": propensity[rows] if assignment.has_uneven_chances else pa.nulls(len(rows), pa.float64()),
    }
    tables = [
        pa.table({"grp": pa.repeat(model, len(rows)), "score": uplift[rows], **shared})
        for model, uplift in learned.predictions.items()
    ]
    return session.take("predicted", pa.concat_tables(tables))


def judge(session: Session, judged: Judged) -> dict[str, float | None]:
    """Store each model's deciles, curves, metrics and comparison, and return the chosen one's metrics."""
    session.run("uplift/compare", judged=judged)
    return session.arrow("uplift/evaluate", judged=judged).to_pylist()[0]


def tree(
    session: Session, judged: Judged, sample: Sample, trial: Trial, uplift: np.ndarray, labels: Mapping[str, Label]
) -> None:
    """Grow the tree on the training rows' predictions, and store its leaves' held-out effects."""
    incomplete = {feature.name for feature in trial.features if sample.table[feature.name].null_count}
    conditions = {
        render("uplift/tree.condition", rules=rules, incomplete=incomplete): describe(rules, sample.table, labels)
        for rules in segments(trial.features, trial.values, uplift)
    }
    session.run("uplift/tree.save", judged=judged, sample=sample, conditions=conditions)
