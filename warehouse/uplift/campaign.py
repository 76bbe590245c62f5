"""Read a randomized campaign's rows, and refuse those that cannot be trusted."""

import logging
from collections.abc import Collection
from dataclasses import asdict, dataclass

from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.store.sources import Source

log = logging.getLogger(__name__)

MOST_ARMS = 100


@dataclass(frozen=True)
class Roles:
    """The columns that are not features."""

    id: str | None
    treatment: str
    outcome: str
    propensity: str | None

    @classmethod
    def among(cls, source: Source, *, id: str | None, treatment: str, outcome: str, propensity: str | None) -> "Roles":
        roles = cls(
            id and source.column(id),
            source.column(treatment),
            source.column(outcome),
            propensity and source.column(propensity),
        )
        if len(set(roles.columns)) < len(roles.columns):
            raise InputError(
                f"The id, arm, outcome and propensity each need their own column: {listing(roles.columns)}."
            )
        return roles

    @property
    def columns(self) -> list[str]:
        return [column for column in asdict(self).values() if column]


@dataclass(frozen=True)
class Campaign:
    control: str
    arms: dict[str, int]  # Each treated arm's number of rows.
    controls: int

    def share(self, arm: str) -> float:
        """Return an arm's share of the treated customers."""
        return self.arms[arm] / sum(self.arms.values())


def read(session: Session, source: Source, roles: Roles, control: object, columns: Collection[str]) -> Campaign:
    """Check the rows, and offer them with the given other columns as the temporary view _uplift_source."""
    source.require_numbers(session, [roles.outcome])
    [(rows, skipped, bad_outcome, bad_propensities)] = session.rows(
        "uplift/source", rows=source.sql, features=columns, **asdict(roles)
    )
    if rows == 0:
        raise InputError(f"{source.name} has no rows.")
    if bad_outcome is not None:
        raise InputError(
            f"The outcome {roles.outcome!r} holds {bad_outcome!r}. It must be 0/1, true/false, yes/no or an amount."
        )
    if roles.propensity and bad_propensities:
        raise InputError(
            f"The propensity {roles.propensity!r} must be above 0 and below 1, and in {bad_propensities:,} rows it is "
            "not. Leave out customers who could only ever be in one arm."
        )
    if skipped:
        log.warning(
            "Left out %s rows that have no %r or no %r. If a blank means the control arm or no sale, fill it in.",
            f"{skipped:,}", roles.treatment, roles.outcome,
        )  # fmt: skip
    if roles.id:
        source.require_ids(session, roles.id)
        source.note_id(session, roles.id)
    sizes = dict(session.rows("uplift/arms", most=MOST_ARMS + 1))
    if len(sizes) > MOST_ARMS:
        raise InputError(f"{roles.treatment!r} has over {MOST_ARMS} values. Set --treatment to the column of arms.")
    if len({label.casefold() for label in sizes}) < len(sizes):
        raise InputError(f"Some arms differ only in letter case: {listing(sizes, 20)}. Spell each arm one way.")
    label = find_label(session, control, sizes)
    if label is None:
        raise InputError(
            f"No row has {roles.treatment} = {str(control)!r}. Found: {listing(sizes, 20)}. "
            "Set --control to the value that marks untreated customers."
        )
    controls = sizes.pop(label)
    if not sizes:
        raise InputError(f"Every row has {roles.treatment} = {label!r}. Include the treated customers too.")
    return Campaign(label, sizes, controls)


def find_label(session: Session, wanted: object, labels: Collection[str]) -> str | None:
    """Return the label that `wanted` means, whatever type the column was read as."""
    return session.value("uplift/find_label", wanted=wanted, labels=list(labels))
