"""Decide whom to contact."""

import logging
import math
from dataclasses import dataclass

from liftdb.sql import InputError
from liftdb.store.session import Session

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Terms:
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


def decide(session: Session, name: str, terms: Terms) -> None:
    """Value every cut-off, choose one, and apply it to the scored customers."""
    session.run("uplift/policy", name=name, terms=terms)
    if session.value("uplift/contacts", name=name, terms=terms) == 0:
        log.warning("No customers are scored yet, so ContactList is empty. `uplift score` will fill it.")
