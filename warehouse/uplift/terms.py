"""What a response is worth, what each contact costs, and what may be spent."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from liftdb.dialect.expressions import shell_word
from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.uplift.arms import find_label
from liftdb.workflow import several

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
    worth, column = _number(value), None
    if worth is None:
        column = next((name for name in columns if name.casefold() == str(value).strip().casefold()), None)
        if column is None:
            raise InputError(
                f"--value is a number, or a column of numbers that the fit kept, and {value!r} is neither. It kept "
                f"{listing(columns, 20)}. To have another kept, give it to the fit's --exclude."
            )
    elif not math.isfinite(worth) or worth == 0:
        raise InputError(f"--value is the worth of one unit of the outcome (below 0 if it is a loss), not {value}.")
    return Terms(
        worth, column, _costs(session, arms, unplanned, cost), None if budget is None else _amount("--budget", budget)
    )


def _costs(session: Session, arms: Sequence[str], unplanned: Sequence[str], given: object) -> dict[str, float]:
    """A bare number is the cost of every arm that has none of its own."""
    if isinstance(given, Mapping):
        given = [f"{arm}={cost}" for arm, cost in given.items()]
    costs: dict[str | None, float] = {}
    for each in several(given):
        label, _, number = str(each).rpartition("=")
        arm = find_label(session, label, arms) if label else None
        if label and arm is None:
            raise InputError(f"--cost names {label!r}, which is no treated arm. The arms: {listing(arms, 20)}.")
        if arm in costs:
            log.warning("--cost was given again for %s. Only the last counts.", repr(arm) if arm else "all arms")
        costs[arm] = _amount("--cost", number)
    if unplanned:
        log.warning(
            "No plan sends %s, which had too few rows. To allow it, name it in the fit's --arm.", listing(unplanned)
        )
    arms = [arm for arm in arms if arm not in unplanned]
    if unpriced := [arm for arm in arms if arm not in costs and None not in costs]:
        raise InputError(f"{listing(unpriced)} has no cost. Add one, as in --cost {shell_word(f'{unpriced[0]}=0.5')}.")
    return {arm: costs[arm if arm in costs else None] for arm in arms}


def _amount(option: str, given: object) -> float:
    amount = _number(given)
    if amount is None or not 0 <= amount < math.inf:
        raise InputError(f"{option} must be a number, 0 or more, such as 0.15, not {given!r}.")
    return amount


def _number(given: object) -> float | None:
    try:
        return float(str(given))
    except ValueError:
        return None
