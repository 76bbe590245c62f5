"""The stored record of an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass

from liftdb.sql import InputError, listing
from liftdb.store.models import drop_models
from liftdb.store.session import Session
from liftdb.terms.assignment import Assignment
from liftdb.uplift.amounts import amount_columns
from liftdb.uplift.campaign import Campaign
from liftdb.uplift.terms import Terms


@dataclass(frozen=True)
class Experiment:
    name: str
    table: str | None  # The stored table or view that it was fitted on, if it was.
    id: str | None
    assignment: Assignment
    outcome: str
    excluded: list[str]
    arms: list[str]
    terms: Terms | None = None  # Its policy's, if it has one.
    doubt: str | None = None  # Of any arm that a plan may send.
    caveat: str | None = None  # What it assumes, if nobody randomized.
    amounts: Sequence[str] = ()  # The columns that a policy may take as each customer's value.
    unplanned: Sequence[str] = ()  # The arms that no plan may send.
    targeting_p_value: float | None = None  # The least of the other arms', times their number.

    def model_name(self, arm: str) -> str:
        """Return the name of an arm's stored model. The escapes keep any two experiments' names apart."""
        return f"uplift/{self.name.replace('%', '%25').replace('/', '%2F')}/{arm}"

    @property
    def model_names(self) -> list[str]:
        return [self.model_name(arm) for arm in self.arms]


def replace(
    session: Session, name: str, campaign: Campaign, excluded: list[str], unplanned: Sequence[str]
) -> Experiment:
    """Record a campaign as an experiment, in place of any of that name."""
    drop(session, name)
    table, outcome, amounts = campaign.source.table, campaign.outcome.name, amount_columns(campaign, excluded)
    excluded = sorted({*excluded, *(column for further in campaign.also for column in further.columns)})
    session.run("uplift/experiments.save", name=name, campaign=campaign, excluded=excluded, amounts=amounts)
    parts = name, table, campaign.id, campaign.assignment, outcome, excluded, list(campaign.arms)
    return Experiment(*parts, amounts=amounts, unplanned=unplanned)


def load(session: Session, name: str) -> Experiment:
    stored = _stored(session)
    if name not in stored:
        raise InputError(f"There is no experiment {name!r}. Found: {listing(sorted(stored))}. `uplift fit` makes one.")
    return stored[name]


def drop(session: Session, name: str) -> None:
    if experiment := _stored(session).get(name):
        drop_models(session, experiment.model_names)
        session.run("uplift/experiments.drop", name=name)


def _stored(session: Session) -> dict[str, Experiment]:
    stored = {}
    for row in session.arrow("uplift/experiments.stored").to_pylist():
        terms = row["terms"] and Terms(**row["terms"] | {"costs": dict(row["terms"]["costs"])})
        parts = {"assignment": Assignment(**row["assignment"]), "terms": terms}
        stored[row["name"]] = Experiment(**row | parts)
    return stored
