"""What a response is worth, what each contact costs, and what may be spent."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass

from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.terms.costs import cost_of_each, read_amount, read_costs, read_number
from liftdb.uplift.arms import find_label

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Terms:
    value: float | None  # The worth of one unit of the outcome...
    column: str | None  # ...or the column that gives it for each customer.
    costs: dict[str, float]  # Of each arm that a plan may send.
    budget: float | None

    @property
    def common_cost(self) -> float | None:
        """The cost of a contact, if it is the same in every arm."""
        return min(self.costs.values()) if len(set(self.costs.values())) == 1 else None


def read_terms(
    session: Session,
    arms: Sequence[str],
    unplanned: Sequence[str],
    columns: Sequence[str],
    value: object,
    cost: object,
    budget: object,
) -> Terms:
    """No plan may send the `unplanned` arms. `columns` are those that the value may name."""
    worth, column = read_number(value), None
    if worth is None:
        column = next((name for name in columns if name.casefold() == str(value).strip().casefold()), None)
        if column is None:
            raise InputError(
                f"--value must be a number, or a column of numbers that `uplift fit` stored, and {value!r} is "
                f"neither. The stored columns are: {listing(columns, 20)}. To store another, fit again and name it "
                "with --exclude."
            )
    elif not math.isfinite(worth) or worth == 0:
        raise InputError(f"--value is the worth of one unit of the outcome (below 0 if it is a loss), not {value}.")
    return Terms(
        worth,
        column,
        _costs(session, arms, unplanned, cost),
        None if budget is None else read_amount("--budget", budget),
    )


def _costs(session: Session, arms: Sequence[str], unplanned: Sequence[str], given: object) -> dict[str, float]:
    """A bare number is the cost of every arm that has none of its own."""
    costs = read_costs(given, arms, lambda label: find_label(session, label, arms))
    if unplanned:
        log.warning(
            "No plan sends %s, because too few customers got it in the campaign. To allow it, fit again, and give "
            "--arm for each arm that you want to keep, this one included.",
            listing(unplanned),
        )
    return cost_of_each(costs, [arm for arm in arms if arm not in unplanned])
