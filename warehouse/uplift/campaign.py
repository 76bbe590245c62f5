"""Read a campaign's rows, and refuse those that cannot be trusted."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, replace

from liftdb.sql import InputError, listing
from liftdb.store.assignment import Assignment
from liftdb.store.outcome import Outcome
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.store.sources import Source

log = logging.getLogger(__name__)

MOST_ARMS = 100


@dataclass(frozen=True)
class Campaign:
    source: Source
    rows: Relation  # Those with an arm and an outcome. uplift/campaign.sql names the columns.
    id: str | None
    assignment: Assignment
    outcome: Outcome
    others: dict[str, str]  # The type of each column that has no role.
    arms: dict[str, int]  # Each treated arm's number of rows.
    controls: int

    @property
    def control(self) -> str:
        return self.assignment.control

    @property
    def size(self) -> int:
        return self.controls + sum(self.arms.values())

    def share(self, arm: str) -> float:
        """Return an arm's share of the treated customers."""
        return self.arms[arm] / sum(self.arms.values())


def read_campaign(session: Session, source: Source, id: str | None, assignment: Assignment, outcome: str) -> Campaign:
    id, assignment = id and source.column(id), assignment.within(source)
    roles = [*([id] if id else []), *assignment.columns, source.column(outcome)]
    if len(set(roles)) < len(roles):
        raise InputError(f"The id, arm, outcome and propensity each need their own column: {listing(roles)}.")
    measured = Outcome.read(session, source, outcome)
    others = {column: kind for column, kind in source.columns.items() if column not in roles}
    given = session.view("uplift/campaign", rows=source.sql, id=id, assignment=assignment, outcome=measured)
    sizes = _count_arms(session, source, given, assignment, measured)
    if id:
        source.require_ids(session, id)
        source.note_id(session, id)
    assignment = replace(assignment, control=_control_label(session, assignment, sizes))
    controls = sizes.pop(assignment.control)
    rows = session.create("view", "campaign", f"from {given} where __is_complete")
    return Campaign(source, rows, id, assignment, measured, others, sizes, controls)


def find_label(session: Session, wanted: object, labels: Collection[str]) -> str | None:
    """Return the label that `wanted` means, whatever type the column was read as."""
    return session.value("uplift/find_label", wanted=wanted, labels=list(labels))


def _count_arms(
    session: Session, source: Source, given: Relation, assignment: Assignment, outcome: Outcome
) -> dict[str, int]:
    """Return each arm's number of rows with an outcome."""
    arms = session.arrow("uplift/arms", rows=given, most=MOST_ARMS + 2).to_pylist()
    if not arms:
        raise InputError(f"{source.name} has no rows.")
    sizes = {arm["label"]: arm["complete"] for arm in arms if arm["complete"]}
    if len(sizes) > MOST_ARMS:
        raise InputError(
            f"{assignment.treatment!r} has over {MOST_ARMS} values. Set --treatment to the column of arms."
        )
    if len({label.casefold() for label in sizes}) < len(sizes):
        raise InputError(f"Some arms differ only in letter case: {listing(sizes, 20)}. Spell each arm one way.")
    if assignment.propensity and (impossible := sum(arm["bad_propensities"] for arm in arms)):
        raise InputError(
            f"The propensity {assignment.propensity!r} must be above 0 and below 1, and in {impossible:,} rows it is "
            "not. Leave out customers who could only ever be in one arm."
        )
    if skipped := sum(arm["incomplete"] for arm in arms):
        log.warning(
            "Left out %s rows that have no %r or no %r. If a blank means the control arm or no sale, fill it in.",
            f"{skipped:,}", assignment.treatment, outcome.name,
        )  # fmt: skip
    return sizes


def _control_label(session: Session, assignment: Assignment, labels: Collection[str]) -> str:
    label = find_label(session, assignment.control, labels)
    if label is None:
        raise InputError(
            f"No row has {assignment.treatment} = {assignment.control!r}. Found: {listing(labels, 20)}. "
            "Set --control to the value that marks untreated customers."
        )
    if len(labels) == 1:
        raise InputError(f"Every row has {assignment.treatment} = {label!r}. Include the treated customers too.")
    return label
