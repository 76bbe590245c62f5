"""Decide which of a campaign's columns may be features. Only the training rows have a say."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from liftdb.inputs.features import Profile, is_number, is_text
from liftdb.sql import InputError
from liftdb.store.session import Session
from liftdb.udfs.inputs.features import Feature, matrix
from liftdb.udfs.uplift.leaks import Leak, gives_away_arm, outcome_leak, settles_outcome
from liftdb.udfs.uplift.trial import Trial
from liftdb.uplift.columns import Column
from liftdb.uplift.remarks import Remarks, warn_of_left_out
from liftdb.uplift.sample import Sample

MOST_ROWS = 200_000  # A leak shows long before this.
UNLIKELY = 1e-3


@dataclass
class Vetted:
    features: list[Feature] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # Each other column, and the reason.
    suspect: list[str] = field(default_factory=list)  # Columns that settle the outcome for some customers.
    identifiers: set[str] = field(default_factory=set)
    results: set[str] = field(default_factory=set)  # Columns that record the outcome, which the contact may change.
    marking: list[str] = field(default_factory=list)  # Where nobody randomized: features that mark no control.
    remarks: Remarks = field(default_factory=Remarks)

    def warn(self) -> None:
        warn_of_left_out(self.left_out)
        self.remarks.warn()

    def report(self, doubt: str | None) -> None:
        """Warn of what was left out, and refuse to go on if that is everything."""
        self.warn()
        if not self.features:
            reasons = "; ".join(f"{name!r}: {reason}" for name, reason in self.left_out.items())
            advice = doubt or (
                "Add columns to the results that say what was known of each customer before the contact, such as "
                "their past spend."
            )
            raise InputError(f"No column can be a feature ({reasons}). {advice}")


def vet(session: Session, sample: Sample, kept: Sequence[str] = ()) -> Vetted:
    """The `kept` columns are known to be from before the contact."""
    vetted = Vetted()
    for name, kind in sample.columns.items():
        if not is_text(kind) and not is_number(kind):
            advice = "turn it into a number, such as the days before the contact, or into text"
            _set_aside(vetted, sample, name, f"it is a {kind}; {advice}")
            continue
        profile = Profile.of(session, f"(from {sample.rows} where not __held_out)", name, kind)
        profile = replace(profile, name="any")  # Only its values may make it an id.
        if profile.is_identifier:
            vetted.identifiers.add(name)
        if profile.fault:
            _set_aside(vetted, sample, name, profile.fault)
        else:
            _look_for_leaks(vetted, sample, Feature(name, profile.levels), is_kept=name in kept)
    return vetted


def _set_aside(vetted: Vetted, sample: Sample, name: str, reason: str) -> None:
    """Leave out a column that no model can read. An order's date or number still tells who bought, by its blanks."""
    vetted.left_out[name] = reason
    if sample.table[name].null_count:
        is_filled = sample.table[name].is_valid().to_numpy().astype(np.float32)
        trial = _trial_of(sample, Feature(name), is_filled[:, None])
        if not gives_away_arm(trial, 0) and outcome_leak(trial, 0):
            vetted.results.add(name)


def _look_for_leaks(vetted: Vetted, sample: Sample, feature: Feature, *, is_kept: bool) -> None:
    trial = _trial_of(sample, feature, matrix([feature], sample.table))
    column = sample.column(feature.name)
    find = _leak_where_chosen if sample.campaign.assignment.observational else _leak_where_randomized
    found = find(trial, column, sample)
    if not found:
        if settles_outcome(trial, 0):
            vetted.suspect.append(feature.name)
            if not is_kept:
                vetted.left_out[feature.name] = (
                    "some of its values settle the outcome, as if it was recorded afterwards; if it was known before "
                    "the contact, give its name to --keep"
                )
                return
        vetted.features.append(feature)
        if sample.campaign.assignment.observational and column and _marks_no_control(column, sample):
            vetted.marking.append(feature.name)
        return
    vetted.left_out[feature.name] = found.value
    # A wave in which nobody bought also settles the outcome. What marks a result is that it is empty for most others.
    others = sample.outcome == 0
    is_mostly_empty = bool(column and others.any() and column.is_mostly_empty(others))
    if found is Leak.OUTCOME or (found is Leak.CHANGED and is_mostly_empty):
        vetted.results.add(feature.name)


def _leak_where_randomized(trial: Trial, column: Column | None, sample: Sample) -> Leak | None:
    if gives_away_arm(trial, 0):
        return Leak.ARM
    return outcome_leak(trial, 0) or (Leak.ARM if column and _marks_no_control(column, sample) else None)


def _leak_where_chosen(trial: Trial, column: Column | None, sample: Sample) -> Leak | None:
    """Where nobody randomized, what differs between the arms may be why they were chosen, and must not be dropped."""
    found = outcome_leak(trial, 0)
    if found is Leak.OUTCOME or not column:
        return found
    others = sample.outcome == 0
    only_responders_have_it = others.any() and column.is_mostly_empty(others) and column.commonest(others)[others].all()
    return found if only_responders_have_it else None


def _marks_no_control(column: Column, sample: Sample) -> bool:
    """Return whether a column marks only the treated, in too many rows for chance. A rare trait might in a few."""
    control, treated = ~sample.treated & ~sample.held_out, sample.treated & ~sample.held_out
    marked = column.marks(control, treated) if control.any() and treated.any() else None
    return marked is not None and bool(
        np.log(sample.propensity[marked & treated & sample.leads]).sum() < np.log(UNLIKELY)
    )


def _trial_of(sample: Sample, feature: Feature, values: np.ndarray) -> Trial:
    everyone = Trial(
        [feature],
        values,
        sample.treated,
        sample.outcome,
        sample.propensity,
        is_binary=not sample.campaign.outcome.is_amount,
        cluster=sample.cluster,
    )
    return everyone.take(np.flatnonzero(~sample.held_out)[:MOST_ROWS])
