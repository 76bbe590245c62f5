"""Make the arms of a campaign that nobody randomized comparable, as far as its features can."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from liftdb.dialect.expressions import shell_word
from liftdb.sql import InputError
from liftdb.store.session import Session
from liftdb.udfs.uplift import chances
from liftdb.udfs.uplift.splits import evidence_by_band, evidence_by_group
from liftdb.uplift.sample import CONTROL, Sample, require_enough
from liftdb.uplift.vetting import Vetted

LEAST_OVERLAP = 0.5  # The share of its rows that some arm must keep.
ASSUMPTION = (
    "This campaign was not randomized. Its results assume that the features hold everything that bore on both who "
    "was contacted and the outcome, which the data cannot show."
)


def reweigh(session: Session, name: str, sample: Sample, vetted: Vetted) -> Sample:
    """Return the rows that might have been in any arm, with their estimated chances, and record what is assumed."""
    trial = sample.trial(vetted.features, threads=session.threads)
    estimated = chances.estimate(trial, sample.arm - CONTROL)
    kept = chances.overlap(estimated)
    if all(kept[sample.arm == arm].mean() < LEAST_OVERLAP for arm in np.unique(sample.arm)):
        chooser = _most_telling(sample, vetted)
        raise InputError(
            f"The arms barely overlap: the features all but settle the arm of {1 - kept.mean():.0%} of the customers, "
            f"so there are no like customers to compare. {chooser!r} tells most. If it was recorded after the contact, "
            f"give --exclude {shell_word(chooser)}. Otherwise hold out a random share of the next campaign."
        )
    caveat = ASSUMPTION
    if not kept.all():
        caveat += (
            f" They leave out {(~kept).sum():,} of {len(kept):,} customers, for whom some arm was too rare to compare, "
            "and say nothing of customers like those."
        )
    session.run("uplift/experiments.save_caveat", name=name, caveat=caveat, share=float(kept.mean()))
    of_arms = estimated[kept, 1:]
    columns = {
        "position": np.flatnonzero(kept),
        "propensity": of_arms.sum(axis=1),
        "shares": pa.FixedSizeListArray.from_arrays((of_arms / of_arms.sum(1)[:, None]).ravel(), of_arms.shape[1]),
    }
    rows = session.keep("uplift/reweigh", sample=sample, chances=session.take("chances", pa.table(columns)))
    reweighed = Sample.read(session, sample.campaign, sample.columns, rows)
    require_enough(reweighed)
    return reweighed if kept.all() else replace(reweighed, overlap=chances.border(trial, kept))


def _most_telling(sample: Sample, vetted: Vetted) -> str:
    def evidence(name: str) -> float:
        column = sample.column(name)
        tests = (evidence_by_group, evidence_by_band)
        return max(test(column.rank, sample.treated, sample.propensity) for test in tests) if column else 0

    return max((feature.name for feature in vetted.features), key=evidence)
