"""Warnings about a campaign's columns. Columns that earn the same warning share one."""

import logging
from dataclasses import dataclass, field

from liftdb.sql import listing

log = logging.getLogger(__name__)
MOST_NAMED = 20


@dataclass
class Remarks:
    """The columns that mark some of the treated and no one in control, by what there is to say of them."""

    by_advice: dict[str, dict[str, str]] = field(default_factory=dict)

    def add(self, column: str, seen: str, advice: str) -> None:
        """`seen` describes this column, and `advice` must suit any column."""
        self.by_advice.setdefault(advice, {}).setdefault(column, seen)

    def warn(self) -> None:
        for advice, columns in self.by_advice.items():
            if len(columns) == 1:
                log.warning("%s. %s", *columns.values(), advice)
            else:
                log.warning(
                    "Each of the columns %s has a value that is found among contacted customers, and almost never in "
                    "control. %s",
                    listing(columns, MOST_NAMED), advice,
                )  # fmt: skip


def warn_of_left_out(reasons: dict[str, str]) -> None:
    """Say why the model does not use these columns, once for each reason."""
    for reason in dict.fromkeys(reasons.values()):
        columns = [column for column in reasons if reasons[column] == reason]
        opening = "The reason:" if len(columns) == 1 else "The reason is the same for each:"
        log.warning("The model does not use %s. %s %s.", listing(columns, MOST_NAMED), opening, reason)
