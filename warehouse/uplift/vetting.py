"""Decide which of a campaign's columns may be features. Only the training rows have a say."""

import logging
from dataclasses import dataclass

import numpy as np

from liftdb.sql import InputError
from liftdb.store.features import Profile, is_number, is_text
from liftdb.store.session import Session
from liftdb.udfs.features import Feature, matrix
from liftdb.udfs.leaks import leak, settles_outcome
from liftdb.udfs.trial import Trial
from liftdb.uplift.sample import Sample

log = logging.getLogger(__name__)

MOST_ROWS = 200_000  # A leak shows long before this.


@dataclass(frozen=True)
class Vetted:
    features: list[Feature]
    left_out: dict[str, str]  # Each other column, and the reason.


def vet(session: Session, sample: Sample) -> Vetted:
    features, left_out = [], {}
    for name, kind in sample.columns.items():
        feature = _describe(session, sample, name, kind)
        if isinstance(feature, str):
            left_out[name] = feature
            continue
        trial = _trial_of(sample, feature)
        if reason := leak(trial, 0):
            left_out[name] = reason
            continue
        if settles_outcome(trial, 0):
            log.warning(
                "Some values of %r settle the outcome. Exclude it unless it was known before the contact.", name
            )
        features.append(feature)
    for name, reason in left_out.items():
        log.warning("Left out %r: %s.", name, reason)
    if not features:
        reasons = "; ".join(f"{name!r}: {reason}" for name, reason in left_out.items())
        raise InputError(f"No column can be a feature ({reasons}). Add what was known of customers before the contact.")
    return Vetted(features, left_out)


def _describe(session: Session, sample: Sample, name: str, kind: str) -> Feature | str:
    """Return a column as a feature, or the reason why it cannot be one."""
    if not is_text(kind) and not is_number(kind):
        return f"it is a {kind}; turn it into a number, such as the days before the contact, or into text"
    profile = Profile.of(session, f"(from {sample.rows} where not __held_out)", name, kind)
    return profile.fault or Feature(name, profile.levels)


def _trial_of(sample: Sample, feature: Feature) -> Trial:
    values, is_binary = matrix([feature], sample.table), not sample.campaign.outcome.is_amount
    everyone = Trial([feature], values, sample.treated, sample.outcome, sample.propensity, is_binary=is_binary)
    return everyone.take(np.flatnonzero(~sample.held_out)[:MOST_ROWS])
