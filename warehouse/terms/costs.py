"""What a contact costs, as the user gave it."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence

from liftdb.dialect.expressions import shell_word
from liftdb.sql import InputError, listing
from liftdb.workflow import several

log = logging.getLogger(__name__)


def read_costs(given: object, arms: Sequence[str], find: Callable[[str], str | None]) -> dict[str | None, float]:
    """Return the cost of each arm that is named, and under None that of all others. `find` gives a name's arm."""
    if isinstance(given, Mapping):
        given = [f"{arm}={cost}" for arm, cost in given.items()]
    costs: dict[str | None, float] = {}
    for each in several(given):
        label, _, number = str(each).rpartition("=")
        arm = find(label) if label else None
        if label and arm is None:
            raise InputError(
                f"--cost names {label!r}, which is not one of the treated arms. Those are {listing(arms, 20)}."
            )
        if arm in costs:
            log.warning("--cost was given again for %s. Only the last counts.", repr(arm) if arm else "all arms")
        costs[arm] = read_amount("--cost", number)
    return costs


def cost_of_each(costs: Mapping[str | None, float], arms: Sequence[str]) -> dict[str, float]:
    if unpriced := [arm for arm in arms if arm not in costs and None not in costs]:
        raise InputError(f"{listing(unpriced)} has no cost. Add one, as in --cost {shell_word(f'{unpriced[0]}=0.5')}.")
    return {arm: costs[arm if arm in costs else None] for arm in arms}


def read_amount(option: str, given: object) -> float:
    amount = read_number(given)
    if amount is None or not 0 <= amount < math.inf:
        raise InputError(f"{option} must be a number, 0 or more, such as 0.15, not {given!r}.")
    return amount


def read_number(given: object) -> float | None:
    try:
        return float(str(given))
    except ValueError:
        return None
