"""The stored record of an experiment."""

from dataclasses import asdict, dataclass

from liftdb.sql import InputError, listing
from liftdb.store.models import drop_models
from liftdb.store.session import Session
from liftdb.uplift.campaign import Roles


@dataclass(frozen=True)
class Experiment:
    name: str
    source: str
    table: str | None  # The stored table or view that it was fitted on, if it was.
    roles: Roles
    control: str
    customers: int
    arms: list[str]

    def model_name(self, arm: str) -> str:
        """Return the name of an arm's stored model. The escapes keep any two experiments' names apart."""
        return f"uplift/{self.name.replace('%', '%25').replace('/', '%2F')}/{arm}"

    @property
    def model_names(self) -> list[str]:
        return [self.model_name(arm) for arm in self.arms]


def save(session: Session, experiment: Experiment) -> None:
    session.run("uplift/save_experiment", **asdict(experiment), **asdict(experiment.roles))


def load(session: Session, name: str) -> Experiment:
    stored = _stored(session)
    if name not in stored:
        raise InputError(f"There is no experiment {name!r}. Found: {listing(sorted(stored))}. `uplift fit` makes one.")
    return stored[name]


def drop(session: Session, name: str) -> None:
    if experiment := _stored(session).get(name):
        drop_models(session, experiment.model_names)
        session.run("uplift/drop", name=name)


def _stored(session: Session) -> dict[str, Experiment]:
    return {
        name: Experiment(name, source, table, Roles(*roles), control, customers, arms)
        for name, source, table, *roles, control, customers, arms in session.rows("uplift/experiments")
    }
