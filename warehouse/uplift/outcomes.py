"""Measure each arm's effect on each outcome, plain and adjusted, and set the arms against each other."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import stats

from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.udfs.uplift.screen import screen
from liftdb.udfs.uplift.trial import Trial
from liftdb.uplift.sample import Sample

log = logging.getLogger(__name__)

FEWEST_TO_MODEL = 20  # Rows with the outcome, in each arm.
MOST_FREEDOM = 200  # Beyond this, Student's t is as good as normal.


class Expected(NamedTuple):
    """Each sampled row's outcome with an arm and without, as foretold by models that never saw the row."""

    treated: np.ndarray
    control: np.ndarray

    @classmethod
    def of(cls, trial: Trial, rows: np.ndarray, values: np.ndarray) -> "Expected":
        """`trial` is those `rows` of the sample, and `values` the features of all of it."""
        foretold = np.empty((2, len(values)))
        others = np.setdiff1d(np.arange(len(values)), rows, assume_unique=True)
        foretold[:, rows] = trial.outcomes.treated, trial.outcomes.control
        foretold[:, others] = [model(values[others]) for model in trial.outcomes.models]
        return cls(*foretold)

    def whatever_the_arm(self, propensity: np.ndarray) -> np.ndarray:
        """Return what to take off each outcome so that weighting the remainder is doubly robust."""
        return (1 - propensity) * self.treated + propensity * self.control


def expect_also(sample: Sample, arm: str, everyone: Trial) -> list[Expected]:
    """Model each further outcome as `everyone` does the first."""
    found = []
    for number, outcome in enumerate(sample.campaign.also):
        values = sample.also(number)
        rows = np.flatnonzero(sample.pair(arm) & ~np.isnan(values))
        fewest = np.bincount(sample.treated[rows], minlength=2).min()
        if fewest == 0:
            log.warning(
                "%r is blank for all of %r or of control, so there is no effect to measure. If blank means 0, give "
                "--also an expression with coalesce.", outcome.name, arm,
            )  # fmt: skip
        if fewest < FEWEST_TO_MODEL or np.ptp(values[rows]) == 0:
            found.append(Expected(*np.zeros((2, len(values)))))
        else:
            trial = replace(everyone, outcome=values, is_binary=not outcome.is_amount, calibrate=None).take(rows)
            columns = screen(trial)
            found.append(Expected.of(trial.keep(columns), rows, everyone.values[:, columns]))
    return found


class Measured(NamedTuple):
    rows: Relation  # An arm's and control's.
    effect: Relation
    expected: Relation


def record(session: Session, name: str, sample: Sample, arm: str, expected: Sequence[Expected]) -> list[Measured]:
    """Store an arm's effect on each outcome, and return how each was measured."""
    campaign, measured = sample.campaign, []

    def measure(rows: Relation, *, may_cap: bool) -> Relation:
        return session.keep("uplift/effect", rows=rows, assignment=campaign.assignment, may_cap=may_cap)

    for number, outcome in enumerate(campaign.outcomes):
        columns = {"position": np.arange(len(sample.arm)), "propensity": sample.pair_propensity(arm)}
        foretold = session.take("expected", pa.table(columns | expected[number]._asdict()))
        rows = session.view("uplift/outcomes.adjusted", sample=sample, arm=arm, number=number, expected=foretold)
        plain = adjusted = measure(session.keep("uplift/outcomes.with_spread", rows=rows), may_cap=False)
        if not campaign.assignment.observational:  # There, the plain difference is no effect.
            rows = session.view("uplift/outcomes.plain", campaign=campaign, arm=arm, outcome=outcome)
            plain = measure(rows, may_cap=outcome.is_amount and number == 0)
        session.run("uplift/outcomes.save", name=name, arm=arm, outcome=outcome, plain=plain, adjusted=adjusted)
        measured.append(Measured(rows, plain, foretold))
    return measured


def compare_arms(session: Session, name: str, sample: Sample, measured: Mapping[str, Sequence[Measured]]) -> None:
    """Store each pair's difference in each outcome, with intervals that allow for the number of pairs."""
    pairs = len(measured) * (len(measured) - 1) // 2
    if not pairs:
        return
    criticals = stats.t.isf(0.025 / pairs, [*range(1, MOST_FREEDOM), np.inf]).tolist()
    for number, outcome in enumerate(sample.campaign.outcomes):
        rows = {arm: by_outcome[number].rows for arm, by_outcome in measured.items()}
        expected = {arm: by_outcome[number].expected for arm, by_outcome in measured.items()}
        about = {"name": name, "outcome": outcome, "assignment": sample.campaign.assignment, "expected": expected}
        session.run("uplift/outcomes.save_pairs", **about, rows=rows, pairs=pairs, criticals=criticals)
