"""Make the arms of a campaign that nobody randomized comparable, as far as its features can."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from liftdb.dialect.expressions import shell_word
from liftdb.sql import InputError
from liftdb.store.session import Session
from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.uplift import chances
from liftdb.udfs.uplift.trial import Trial
from liftdb.uplift.marks import LEAVE_OUT, Effect, Mark
from liftdb.uplift.sample import CONTROL, Sample, require_enough
from liftdb.uplift.vetting import Vetted

LEAST_OVERLAP = 0.5  # The share of its rows that some arm must keep.
TO_BLAME = 0.5  # A column is to blame if it alone settles the arm of this share of the customers whose arm is settled.
ASSUMPTION = (
    "This campaign was not randomized. Its results assume that the data includes everything that influenced both who "
    "was contacted and how they responded. That assumption cannot be checked from the data."
)


def reweigh(session: Session, name: str, sample: Sample, vetted: Vetted) -> Sample:
    """Return the rows that might have been in any arm, with their estimated chances, and record what is assumed."""
    trial = sample.trial(vetted.features, threads=session.threads)
    estimated = chances.estimate(trial, sample.arm - CONTROL)
    kept = chances.overlap(estimated)
    if all(kept[sample.arm == arm].mean() < LEAST_OVERLAP for arm in np.unique(sample.arm)):
        raise InputError(
            f"The arms barely overlap. For {1 - kept.mean():.0%} of the customers, the features show almost for "
            "certain which arm they were in, so the other arms have no similar customers to compare them with. "
            f"{_cause(sample, trial, 1 - kept.mean())}"
        )
    caveat = ASSUMPTION
    if not kept.all():
        caveat += (
            f" The results leave out {(~kept).sum():,} of {len(kept):,} customers, for whom some arm was too rare "
            "to compare, and say nothing of customers like those."
        )
    session.run("uplift/experiments.save_caveat", name=name, caveat=caveat, share=float(kept.mean()))
    reweighed = _with_chances(session, sample, estimated, kept)
    require_enough(reweighed)
    return reweighed if kept.all() else replace(reweighed, overlap=chances.border(trial, kept))


def doubts_of_marks(session: Session, sample: Sample, reweighed: Sample, vetted: Vetted) -> dict[str, str]:
    """Return the arms whose verdict turns on a feature that marks no control.

    The fit takes it for a reason to contact, and so leaves its rows out. If it records the contact, they belong in.
    """
    doubts: dict[str, str] = {}
    for name in vetted.marking:
        column = sample.column(name)
        as_record = _without_feature(session, sample, [each for each in vetted.features if each.name != name])
        for arm in sample.campaign.arms:
            if mark := column and Mark.find(sample, arm, column, vetted.remarks):
                rows = [session.view("uplift/marks.weighted", sample=each, arm=arm) for each in (as_record, reweighed)]
                effects = [Effect.of(session, sample, each) for each in rows]
                if doubt := mark.both_readings(effects[0], effects[1], LEAVE_OUT):
                    doubts.setdefault(arm, doubt)
    return doubts


def _without_feature(session: Session, sample: Sample, others: Sequence[Feature]) -> Sample:
    if not others:
        return sample
    estimated = chances.estimate(sample.trial(others, threads=session.threads), sample.arm - CONTROL)
    return _with_chances(session, sample, estimated, chances.overlap(estimated))


def _with_chances(session: Session, sample: Sample, estimated: np.ndarray, kept: np.ndarray) -> Sample:
    of_arms = estimated[kept, 1:]
    columns = {
        "position": np.flatnonzero(kept),
        "propensity": of_arms.sum(axis=1),
        "shares": pa.FixedSizeListArray.from_arrays((of_arms / of_arms.sum(1)[:, None]).ravel(), of_arms.shape[1]),
    }
    rows = session.keep("uplift/reweigh", sample=sample, chances=session.take("chances", pa.table(columns)))
    return Sample.read(session, sample.campaign, sample.columns, rows)


def _cause(sample: Sample, trial: Trial, settled: float) -> str:
    """Name the feature that alone leaves most customers without some arm, if one does. Others may be confounders."""
    alone = [chances.settled_by(trial, index, sample.arm - CONTROL) for index in range(len(trial.features))]
    if max(alone) < TO_BLAME * settled:
        return "No one column does that, so exclude none. Hold out a random share of the next campaign."
    name = trial.features[int(np.argmax(alone))].name
    stacked = "If it marks campaigns that had different arms, fit each one's rows apart. " * (
        len(sample.campaign.arms) > 1
    )
    return (
        f"{name!r} tells most: it alone settles {max(alone):.0%}. {stacked}If it was recorded after the contact, give "
        f"--exclude {shell_word(name)}. If it decided who was contacted, hold out a random share of the next campaign."
    )
