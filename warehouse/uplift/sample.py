"""Draw the bounded sample that a fit works on, and decide which of its columns may be features."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from liftdb.sql import InputError
from liftdb.store.features import Profile, is_number, is_text
from liftdb.store.session import Session
from liftdb.udfs.features import Feature, matrix
from liftdb.udfs.leaks import leak, settles_outcome
from liftdb.udfs.trial import Trial
from liftdb.uplift.campaign import Campaign

log = logging.getLogger(__name__)

MOST_ROWS = 1_000_000
MOST_CELLS = 30_000_000  # A wide table gets fewer rows.
FEWEST_TRAINING, FEWEST_HELD_OUT = 20, 5  # In each arm.


@dataclass(frozen=True)
class Sample:
    """The rows of the temporary table _uplift_sample, in the order of its __position."""

    campaign: Campaign
    features: list[Feature]
    left_out: dict[str, str]  # Each other column, and the reason.
    incomplete: set[str]  # The features with missing values.
    values: np.ndarray
    arm: np.ndarray  # A position in campaign.arms, or -1 for control.
    outcome: np.ndarray
    held_out: np.ndarray
    propensity: np.ndarray  # The chance of any treatment.
    is_weighted: bool

    def pair(self, arm: str) -> np.ndarray:
        """Return which rows are in the arm or in control."""
        return np.isin(self.arm, (-1, list(self.campaign.arms).index(arm)))

    def pair_propensity(self, arm: str) -> np.ndarray:
        """Return each row's chance of the arm, given that it is in the arm or in control."""
        chance = self.propensity * self.campaign.share(arm)
        return chance / (chance + 1 - self.propensity)

    def chance(self) -> np.ndarray:
        """Return each row's chance of the arm that it got."""
        shares = np.array([self.campaign.share(arm) for arm in self.campaign.arms])
        return np.where(self.arm < 0, 1 - self.propensity, self.propensity * shares[self.arm])


def draw(
    session: Session, campaign: Campaign, columns: Mapping[str, str], *, has_id: bool, holdout: float, seed: int
) -> Sample:
    """Sample _uplift_source, whose possible features are `columns`, with their types. Only training rows vet them."""
    read_as_text = {name: not is_number(kind) for name, kind in columns.items()}
    most = min(MOST_ROWS, MOST_CELLS // len(columns))
    session.run("uplift/sample", features=read_as_text, has_id=has_id, holdout=holdout, seed=seed, most=most)
    rows = session.arrow("uplift/sampled_rows")
    labels = rows["__arm"].combine_chunks().dictionary_encode()
    order = [campaign.control, *campaign.arms]
    arm = np.array([order.index(label) - 1 for label in labels.dictionary.to_pylist()])[labels.indices.to_numpy()]
    held_out, outcome = rows["__held_out"].to_numpy(), rows["__outcome"].to_numpy()
    for index, label in enumerate(order, -1):
        held, size = held_out[arm == index].sum(), np.sum(arm == index)
        if held < FEWEST_HELD_OUT or size - held < FEWEST_TRAINING:
            raise InputError(
                f"The arm {label!r} has {size:,} rows, too few to train on {FEWEST_TRAINING} and hold out "
                f"{FEWEST_HELD_OUT}. Leave it out, or merge it with another."
            )
    if np.ptp(outcome) == 0:
        raise InputError(f"Every row's outcome is {outcome[0]:g}, so there is nothing to learn.")
    is_weighted = rows["__propensity"].null_count == 0
    propensity = rows["__propensity"].to_numpy() if is_weighted else np.full(len(arm), np.mean(arm >= 0))

    features, left_out, incomplete = [], {}, set()
    for name, kind in columns.items():
        feature = _describe(session, name, kind)
        if isinstance(feature, str):
            left_out[name] = feature
            continue
        training = np.flatnonzero(~held_out)[:200_000]
        trial = Trial(
            [feature], matrix([feature], rows)[training], arm[training] >= 0, outcome[training], propensity[training]
        )
        if reason := leak(trial, 0):
            left_out[name] = reason
            continue
        if settles_outcome(trial, 0):
            log.warning(
                "Some values of %r settle the outcome. Exclude it unless it was known before the contact.", name
            )
        features.append(feature)
        incomplete |= {name} if rows[name].null_count else set()
    for name, reason in left_out.items():
        log.warning("Left out %r: %s.", name, reason)
    if not features:
        reasons = "; ".join(f"{name!r}: {reason}" for name, reason in left_out.items())
        raise InputError(f"No column can be a feature ({reasons}). Add what was known of customers before the contact.")
    values = matrix(features, rows)
    return Sample(campaign, features, left_out, incomplete, values, arm, outcome, held_out, propensity, is_weighted)


def _describe(session: Session, name: str, kind: str) -> Feature | str:
    """Return a column as a feature, or the reason why it cannot be one."""
    if not is_text(kind) and not is_number(kind):
        return f"it is a {kind}; turn it into a number, such as the days before the contact, or into text"
    profile = Profile.of(session, "(from _uplift_sample where not __held_out)", name, kind)
    return profile.fault or Feature(name, profile.levels)
