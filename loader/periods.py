"""Remove the stored rows that an extract replaces, unless that looks like an accident."""

import datetime
import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import duckdb

from liftdb.loader.rows import FILE
from liftdb.sql import InputError, render

log = logging.getLogger(__name__)
FEW_ROWS = 5  # Losing no more than this stops nothing, and so few rows at one end of a file may be strays.


class Span(NamedTuple):
    starts: datetime.datetime
    ends: datetime.datetime
    undated: int  # Incoming rows.

    def __str__(self) -> str:
        return f"from {self.starts.date()} to {self.ends.date()}"


class Loss(NamedTuple):
    """A stored week or day that would be left with under half of its rows."""

    unit: str
    first_day: datetime.date
    last_day: datetime.date
    before: int
    after: int


def clear_period(
    con: duckdb.DuckDBPyConnection, table: str, incoming: str, column: str, name: str, *, force: bool
) -> None:
    """Remove the table's rows from the first incoming row's time to the last one's."""
    span = Span(*_ask(con, "span", table=table, incoming=incoming, column=column)[0])
    if span.undated:
        raise InputError(f"{span.undated:,} rows of {name} have no {column!r}, so they belong to no period.")
    if not span.starts:  # Every row was an erased customer's.
        return
    if not force:
        losses = [Loss(*row) for row in _ask(con, "losses", table=table, incoming=incoming, column=column, span=span)]
        for unit in ("week", "day"):
            if sum(loss.before - loss.after for loss in losses if loss.unit == unit) > FEW_ROWS:
                lost = [loss for loss in losses if loss.unit == unit]
                raise InputError(_explain(name, span, lost, _stray_row(con, incoming, column, lost)))
    ((removed,),) = _ask(con, "remove", table=table, column=column, span=span)
    log.info("Removed the %s rows %s.", f"{removed:,}", span)
    if kept := _ask(con, "kept_at_the_ends", table=table, column=column, span=span)[0][0]:
        log.info(
            "Kept %s rows of those days, since they are from before %s or after %s, which the file does not cover.",
            f"{kept:,}",
            span.starts,
            span.ends,
        )


def _stray_row(con: duckdb.DuckDBPyConnection, incoming: str, column: str, losses: Sequence[Loss]) -> str | None:
    """Return the cells of the first or last row, if it is nearly alone and stretches the span over the losses."""
    ends = _ask(con, "outermost", incoming=incoming, column=column, file=FILE)

    def distance(day: datetime.date) -> int:
        return min(abs(edge - day).days for loss in losses for edge in (loss.first_day, loss.last_day))

    strays = [(in_week, distance(day), cells) for day, cells, in_week, in_day in ends if in_day <= FEW_ROWS]
    return min(strays)[-1] if strays else None


def _explain(name: str, span: Span, losses: Sequence[Loss], stray: str | None) -> str:
    worst = max(losses, key=lambda loss: loss.before - loss.after)
    when = f"the week from {worst.first_day} to {worst.last_day}" if worst.unit == "week" else str(worst.first_day)
    others = f", and {len(losses) - 1} more {worst.unit}s with under half" if len(losses) > 1 else ""
    cause = (
        f"One row may be a stray, with a mistyped date far from the others. It starts: {stray[:120]}"
        if stray
        else "Is it only one store's?"
    )
    return (
        f"{name} runs {span}. Replacing those days would leave {when} with {worst.after:,} of its {worst.before:,} "
        f"rows{others}, so nothing was changed. Use --append to add only its new rows, or --force to replace the "
        f"days all the same. {cause}"
    )


def _ask(con: duckdb.DuckDBPyConnection, statement: str, **parameters: object) -> list[Any]:
    return con.execute(render(f"load/period.{statement}", **parameters)).fetchall()
