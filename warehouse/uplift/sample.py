"""Draw the bounded sample that a fit works on, and hold part of it out."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from liftdb.sql import InputError
from liftdb.store.features import is_number
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.uplift.campaign import Campaign

MOST_ROWS = 1_000_000
MOST_CELLS = 30_000_000  # A wide table gets fewer rows.
FEWEST_TRAINING, FEWEST_HELD_OUT = 20, 5  # In each arm.
CONTROL = -1


@dataclass(frozen=True)
class Sample:
    """Some of a campaign's rows. `table` and the arrays hold them in the order of their __position."""

    campaign: Campaign
    columns: Mapping[str, str]  # The type of each column that might be a feature.
    rows: Relation
    table: pa.Table
    arm: np.ndarray  # A position in campaign.arms, or CONTROL.
    outcome: np.ndarray
    held_out: np.ndarray
    propensity: np.ndarray  # The chance of any treatment.

    @property
    def treated(self) -> np.ndarray:
        return self.arm != CONTROL

    def pair(self, arm: str) -> np.ndarray:
        """Return which rows are in the arm or in control."""
        return np.isin(self.arm, (CONTROL, list(self.campaign.arms).index(arm)))

    def pair_propensity(self, arm: str) -> np.ndarray:
        """Return each row's chance of the arm, given that it is in the arm or in control."""
        chance = self.propensity * self.campaign.share(arm)
        return chance / (chance + 1 - self.propensity)

    def chance(self) -> np.ndarray:
        """Return each row's chance of the arm that it got."""
        shares = np.array([self.campaign.share(arm) for arm in self.campaign.arms])
        return np.where(self.treated, self.propensity * shares[self.arm], 1 - self.propensity)


def draw(session: Session, campaign: Campaign, columns: Mapping[str, str], *, holdout: float, seed: int) -> Sample:
    rows = session.keep(
        "uplift/sample",
        campaign=campaign,
        columns={name: is_number(kind) for name, kind in columns.items()},
        most=min(MOST_ROWS, MOST_CELLS // len(columns)),
        holdout=holdout,
        seed=seed,
    )
    table = session.con.sql(f"select * exclude (__id) from {rows} order by __position").to_arrow_table()
    arm = table["__arm_number"].to_numpy()
    if campaign.assignment.propensity:
        propensity = table["__propensity"].to_numpy()
    else:
        propensity = np.full(len(arm), np.mean(arm != CONTROL))
    outcome, held_out = table["__outcome"].to_numpy(), table["__held_out"].to_numpy()
    return Sample(campaign, columns, rows, table, arm, outcome, held_out, propensity)


def require_enough(sample: Sample) -> None:
    """Refuse a sample from which nothing could be learned, or on which nothing could be judged."""
    for number, label in enumerate([sample.campaign.control, *sample.campaign.arms], CONTROL):
        is_held_out = sample.held_out[sample.arm == number]
        if is_held_out.sum() < FEWEST_HELD_OUT or (~is_held_out).sum() < FEWEST_TRAINING:
            raise InputError(
                f"The arm {label!r} has {len(is_held_out):,} rows, too few to train on {FEWEST_TRAINING} and hold out "
                f"{FEWEST_HELD_OUT}. Leave it out, or merge it with another."
            )
    if np.ptp(sample.outcome) == 0:
        raise InputError(f"Every row's outcome is {sample.outcome[0]:g}, so there is nothing to learn.")
