"""Draw the bounded sample that a fit works on, and hold part of it out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from liftdb.inputs.features import is_number
from liftdb.sql import InputError
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.udfs.inputs.features import Feature, matrix
from liftdb.udfs.uplift.trial import Trial
from liftdb.udfs.uplift.uplift_model import Overlap
from liftdb.uplift.campaign import Campaign
from liftdb.uplift.columns import Column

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
    overlap: Overlap | None = None  # Whom the rows stand for, if not for every customer.

    @classmethod
    def read(cls, session: Session, campaign: Campaign, columns: Mapping[str, str], rows: Relation) -> "Sample":
        table = session.con.sql(f"select * exclude (__id, __amounts) from {rows} order by __position").to_arrow_table()
        arm, is_even = table["__arm_number"].to_numpy(), table["__propensity"].null_count > 0
        propensity = np.full(len(arm), np.mean(arm != CONTROL)) if is_even else table["__propensity"].to_numpy()
        outcome, held_out = table["__outcome"].to_numpy(), table["__held_out"].to_numpy()
        return cls(campaign, columns, rows, table, arm, outcome, held_out, propensity)

    def trial(self, features: Sequence[Feature], arm: str | None = None, **how: Any) -> Trial:
        """Return every row for a learner, with its chance of one arm against control, or else of any arm."""
        propensity = self.propensity if arm is None else self.pair_propensity(arm)
        arrays = matrix(features, self.table), self.treated, self.outcome, propensity
        return Trial(features, *arrays, is_binary=not self.campaign.outcome.is_amount, cluster=self.cluster, **how)

    def also(self, number: int) -> np.ndarray:
        """Return one of the further outcomes. NaN is blank."""
        return pc.list_element(self.table["__also"], number).to_numpy()

    @cached_property
    def column(self) -> Callable[[str], Column | None]:
        """Return a column by its name, ranked only once."""
        return cache(partial(Column.of, self.table))

    @property
    def treated(self) -> np.ndarray:
        return self.arm != CONTROL

    @property
    def cluster(self) -> np.ndarray | None:
        """Each row's cluster, numbered in a random order."""
        return self.table["__unit"].to_numpy() if self.campaign.assignment.cluster else None

    @cached_property
    def leads(self) -> np.ndarray:
        """Which rows stand for what was assigned: one of each cluster, or else every row."""
        is_lead = np.zeros(len(self.arm), bool)
        is_lead[np.unique(self.table["__unit"].to_numpy(), return_index=True)[1]] = True
        return is_lead

    @cached_property
    def stratum(self) -> np.ndarray:
        return self.table["__stratum"].combine_chunks().dictionary_encode().indices.to_numpy()

    def pair(self, arm: str) -> np.ndarray:
        """Return which rows are in the arm or in control."""
        return np.isin(self.arm, (CONTROL, self.campaign.number(arm)))

    def chance_of(self, arm: str) -> np.ndarray:
        return self.propensity * pc.list_element(self.table["__shares"], self.campaign.number(arm)).to_numpy()

    def pair_propensity(self, arm: str) -> np.ndarray:
        """Return each row's chance of the arm, given that it is in the arm or in control."""
        chance = self.chance_of(arm)
        return chance / (chance + 1 - self.propensity)

    def chance(self) -> np.ndarray:
        """Return each row's chance of the arm that it got."""
        chance = 1 - self.propensity
        for number, arm in enumerate(self.campaign.arms):
            chance = np.where(self.arm == number, self.chance_of(arm), chance)
        return chance


def draw(
    session: Session,
    campaign: Campaign,
    columns: Mapping[str, str],
    *,
    holdout: float,
    seed: int,
    amounts: Sequence[str] = (),
) -> Sample:
    """The `amounts` and the further outcomes come along, and have no say in the draw."""
    rows = session.keep(
        "uplift/sample",
        campaign=campaign,
        columns={name: is_number(kind) for name, kind in columns.items()},
        amounts=amounts,
        most=min(MOST_ROWS, MOST_CELLS // max(len(columns), 1)),
        holdout=holdout,
        seed=seed,
    )
    return Sample.read(session, campaign, columns, rows)


def require_enough(sample: Sample) -> None:
    """Refuse a sample from which nothing could be learned, or on which nothing could be judged."""
    for number, label in enumerate([sample.campaign.control, *sample.campaign.arms], CONTROL):
        is_held_out = sample.held_out[sample.arm == number]
        if sample.cluster is not None and len(np.unique(sample.cluster[sample.arm == number])) == 1:
            raise InputError(
                f"The arm {label!r} is a single {sample.campaign.assignment.cluster!r}, so the contact's effect "
                "cannot be separated from anything else that is special about that one. Each arm needs at least two."
            )
        if is_held_out.sum() < FEWEST_HELD_OUT or (~is_held_out).sum() < FEWEST_TRAINING:
            raise InputError(
                f"The arm {label!r} has {len(is_held_out):,} rows, too few to train on {FEWEST_TRAINING} and hold out "
                f"{FEWEST_HELD_OUT}. Leave it out, or merge it with another."
            )
    if np.ptp(sample.outcome) == 0:
        raise InputError(f"Every row's outcome is {sample.outcome[0]:g}, so there is nothing to learn.")
