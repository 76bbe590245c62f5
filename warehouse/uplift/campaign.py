"""Read a campaign's rows, and refuse those that cannot be trusted."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from liftdb.dialect.expressions import shell_word
from liftdb.inputs.sources import Source
from liftdb.sql import InputError, ident, listing
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.assignment import Assignment
from liftdb.terms.outcome import Outcome
from liftdb.uplift.arms import find_label, keep_arms

log = logging.getLogger(__name__)

MOST_ARMS = 100
MOST_SEND_TIMES = 50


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
    blanks: dict[str, int]  # Each arm's rows that were left out for having no outcome.
    also: Sequence[Outcome] = ()  # Further outcomes, which are measured and not modelled.

    @property
    def outcomes(self) -> list[Outcome]:
        return [self.outcome, *self.also]

    @property
    def control(self) -> str:
        return self.assignment.control

    @property
    def size(self) -> int:
        return self.controls + sum(self.arms.values())

    @property
    def has_own_ids(self) -> bool:
        """Whether each row has an id of its own. A customer with several rows is a cluster."""
        return self.id is not None and self.id != self.assignment.cluster

    def number(self, arm: str) -> int:
        """Return a treated arm's place among them, from 0."""
        return list(self.arms).index(arm)


def read_campaign(
    session: Session,
    source: Source,
    id: str | None,
    assignment: Assignment,
    outcome: str,
    date: str | None = None,
    also: Sequence[str] = (),
    arms: Sequence[object] = (),
) -> Campaign:
    """With a `date` column, each month's rows are a campaign of their own, with their own split.

    `arms` are the treated arms to keep, if not all.
    """
    id, assignment = source.column(id) if id else None, assignment.within(source)
    _require_own_columns(id, assignment, [source.find(outcome)])
    measured = Outcome.read(session, source, outcome)
    further = {each.name: each for each in (Outcome.read(session, source, given, "--also") for given in also)}
    further.pop(measured.name, None)
    results = {column for each in (measured, *further.values()) for column in each.columns}
    _require_own_columns(id, assignment, list(results))
    roles = {id, *assignment.columns, *results}
    others = {column: kind for column, kind in source.columns.items() if column not in roles}
    date = source.column(date) if date else None
    groups = {"stratum": _stratum(session, source, assignment.strata), "date": date}
    given = session.view(
        "uplift/campaign.given", rows=source.sql, id=id, assignment=assignment, outcome=measured, **groups
    )
    sizes, blanks = _count_arms(session, source, given, assignment, measured)
    if id:
        _require_ids(session, source, id, assignment)
    assignment = replace(assignment, control=_control_label(session, assignment, sizes))
    controls, strata = sizes.pop(assignment.control), None
    kept = keep_arms(session, sizes, arms)
    if kept != sizes:
        share, sizes = sum(kept.values()) / sum(sizes.values()), kept
        given = session.view("uplift/campaign.of_arms", rows=given, labels=[assignment.control, *kept], share=share)
        assignment = assignment.with_treated_kept(share)
    if assignment.strata:
        strata = session.keep("uplift/campaign.strata", rows=given, control=assignment.control, arms=sizes)
        controls, sizes = _count_in_whole_strata(session, strata, assignment.strata, list(sizes))
    shares = [size / sum(sizes.values()) for size in sizes.values()]
    rows = session.view("uplift/campaign.assigned", rows=given, strata=strata, shares=shares)
    return Campaign(source, rows, id, assignment, measured, others, sizes, controls, blanks, list(further.values()))


def _require_own_columns(id: str | None, assignment: Assignment, outcome: Sequence[str | None]) -> None:
    """The id may also be the cluster, and the propensity the strata. No other roles can share a column."""
    groups = {assignment.strata, assignment.propensity}, {assignment.cluster, id}, {assignment.treatment}, set(outcome)
    roles = [column for group in groups for column in group if column]
    if shared := sorted({column for column in roles if roles.count(column) > 1}):
        raise InputError(
            f"The id, arm, outcome, propensity, strata and cluster each need their own column: {listing(shared)}."
        )


def _require_ids(session: Session, source: Source, id: str, assignment: Assignment) -> None:
    if id != assignment.cluster:
        try:
            source.require_ids(session, id)
        except InputError as error:
            raise InputError(f"{error} If a customer has several rows, also give --cluster {shell_word(id)}.") from None
    source.note_id(session, id)


def _stratum(session: Session, source: Source, column: str | None) -> str:
    """Return the SQL of a row's stratum. A send that takes hours gives each row a time of its own, and is one day."""
    if column is None:
        return "null"
    if source.columns[column].startswith("TIMESTAMP"):
        times = session.con.sql(f"select distinct {ident(column)} from {source.sql} limit {MOST_SEND_TIMES + 1}")
        if len(times.fetchall()) > MOST_SEND_TIMES:
            log.info("The arms will be compared within each day of %r, whatever the time of day.", column)
            return f"{ident(column)}::date"
    return ident(column)


def _count_in_whole_strata(
    session: Session, strata: Relation, column: str, arms: list[str]
) -> tuple[int, dict[str, int]]:
    """Return the rows of control and of each treated arm in the strata that have every arm, and name the others."""
    whole, lacking = [], {}
    for stratum, controls, sizes, has_every_arm in session.con.execute(f"from {strata}").fetchall():
        if has_every_arm:
            whole.append([controls, *sizes])
        else:
            lacking[stratum or "(blank)"] = controls + sum(sizes)
    if not whole:
        raise InputError(
            f"No value of {column!r} has customers from every arm, so the arms cannot be compared within its groups. "
            f"If each group was put into one arm as a whole, give --cluster {shell_word(column)}. Otherwise, give "
            "--strata a column with larger groups."
        )
    if lacking:
        rows = f"{sum(lacking.values()):,}"
        log.warning(
            "Left out %s rows, because their value of %r does not occur in every arm, so they have nobody to be "
            "compared with. The values are %s.",
            rows,
            column,
            listing(lacking, 20),
        )
    controls, *sizes = map(sum, zip(*whole, strict=True))
    return controls, dict(zip(arms, sizes, strict=True))


def _count_arms(
    session: Session, source: Source, given: Relation, assignment: Assignment, outcome: Outcome
) -> tuple[dict[str, int], dict[str, int]]:
    """Return each arm's number of rows with an outcome, and without."""
    arms = session.arrow("uplift/campaign.arms", rows=given, most=MOST_ARMS + 2).to_pylist()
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
            f"The propensity {assignment.propensity!r} is each customer's chance of being contacted, so it must be "
            f"above 0 and below 1. In {impossible:,} rows it is not. Leave out customers who could only ever be in "
            "one arm."
        )
    if assignment.cluster and (unplaced := sum(arm["without_cluster"] for arm in arms)):
        raise InputError(
            f"The column {assignment.cluster!r}, which --cluster names, is blank in {unplaced:,} rows. Give each row "
            "the group that it was assigned with or, if it was assigned alone, a value of its own."
        )
    if skipped := sum(arm["incomplete"] for arm in arms):
        log.warning(
            "Left out %s rows that have no %r or no %r. If a blank means the control arm or no sale, fill it in, and "
            "fit again.",
            f"{skipped:,}", assignment.treatment, outcome.name,
        )  # fmt: skip
    return sizes, {arm["label"]: arm["incomplete"] for arm in arms}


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
