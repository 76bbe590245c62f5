"""Decide whom to contact."""

import logging
import math

from liftdb.sql import InputError
from liftdb.store.session import Session

log = logging.getLogger(__name__)


def decide(session: Session, name: str, value: float, cost: float, budget: float | None) -> None:
    if not math.isfinite(value) or value == 0:
        raise InputError(f"--value is the worth of one unit of the outcome (below 0 if it is a loss), not {value}.")
    for flag, amount in (("--cost", cost), ("--budget", budget)):
        if amount is not None and not 0 <= amount < math.inf:
            raise InputError(f"{flag} must be a number, 0 or more, not {amount}.")
    terms = {"value": float(value), "cost": float(cost), "budget": None if budget is None else float(budget)}
    session.run("uplift/policy", name=name, **terms)
    if session.value("uplift/contacts", name=name, **terms) == 0:
        log.warning("No customers are scored yet, so ContactList is empty. `uplift score` will fill it.")
