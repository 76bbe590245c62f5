"""The stored record of an experiment."""

import math
from dataclasses import dataclass

from liftdb.sql import InputError, listing
from liftdb.store.assignment import Assignment
from liftdb.store.models import drop_models
from liftdb.store.session import Session
from liftdb.uplift.campaign import Campaign


@dataclass(frozen=True)
class Terms:
    """What a policy was asked for."""

    value: float
    cost: float
    budget: float | None

    def __post_init__(self) -> None:
        if not math.isfinite(self.value) or self.value == 0:
            raise InputError(
                f"--value is the worth of one unit of the outcome (below 0 if it is a loss), not {self.value}."
            )
        for option, amount in (("--cost", self.cost), ("--budget", self.budget)):
            if amount is not None and not 0 <= amount < math.inf:
                raise InputError(f"{option} must be a number, 0 or more, not {amount}.")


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
    doubt: str | None = None  # Of any of its arms.

    def model_name(self, arm: str) -> str:
        """Return the name of an arm's stored model. The escapes keep any two experiments' names apart."""
        return f"uplift/{self.name.replace('%', '%25').replace('/', '%2F')}/{arm}"

    @property
    def model_names(self) -> list[str]:
        return [self.model_name(arm) for arm in self.arms]


def replace(session: Session, name: str, campaign: Campaign, excluded: list[str]) -> Experiment:
    """Record a campaign as an experiment, in place of any of that name."""
    drop(session, name)
    session.run("uplift/experiments.save", name=name, campaign=campaign, excluded=excluded)
    table, outcome = campaign.source.table, campaign.outcome.name
    return Experiment(name, table, campaign.id, campaign.assignment, outcome, excluded, list(campaign.arms))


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
        parts = {"assignment": Assignment(**row["assignment"]), "terms": row["terms"] and Terms(**row["terms"])}
        stored[row["name"]] = Experiment(**row | parts)
    return stored
