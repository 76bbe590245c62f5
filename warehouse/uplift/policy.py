"""Decide whom to contact."""

import logging

from liftdb.store.session import Session
from liftdb.uplift.experiment import Experiment, Terms

log = logging.getLogger(__name__)


def decide(session: Session, experiment: Experiment, terms: Terms) -> None:
    """Value every cut-off, choose one, and apply it to the scored customers."""
    name, is_clustered = experiment.name, experiment.assignment.cluster is not None
    session.run("uplift/policy", name=name, terms=terms, is_clustered=is_clustered)
    if session.value("uplift/contacts.replace", name=name, terms=terms) == 0:
        log.warning("No customers are scored yet, so ContactList is empty. `uplift score` will fill it.")
    if experiment.doubt:
        log.warning("This policy and its profit cannot be trusted. %s", experiment.doubt)
