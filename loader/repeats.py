"""Drop the incoming rows that a table, or an earlier file, holds already. sql/load/repeats.sql has the thresholds.

Rows have no key, and two real sales can look alike. So each file is first judged as a whole: it repeats what is
held, or it is other sales, or it corrects held rows, which appending cannot do.
"""

import datetime
import logging
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import duckdb

from liftdb.loader.rows import FILE, date_columns
from liftdb.sql import InputError, ident, render

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sides:
    """What is compared."""

    incoming: str  # A table whose column `file` numbers the files from 1.
    table: str | None
    columns: Sequence[str]
    moment: str  # SQL for a row's time.
    among_files: bool = True  # Whether a file is compared with the earlier ones too.
    file: str = FILE


class Span(NamedTuple):
    file: int
    first: datetime.datetime | None
    last: datetime.datetime | None
    has_undated: bool


class Overlap(NamedTuple):
    """How a file compares with the held rows."""

    shared: int
    amid_held: int  # The file's rows at times that held rows cover.
    is_repeat: bool
    repeats_a_whole_day: bool
    surplus: int
    lacks_rows: bool
    has_one_source: bool  # Whether the held rows are not, for example, those of several stores.
    unsettled_day: datetime.date | None


def drop_repeats(
    con: duckdb.DuckDBPyConnection,
    incoming: str,
    files: Sequence[str],
    types: Mapping[str, str],
    *,
    table: str | None = None,
    moment: str | None = None,
    force: bool = False,
) -> int:
    """Drop the repeated rows of each file in turn, and count them. By default, the first date column is the time."""

    def ask(statement: str, **parameters: object) -> list[Any]:
        return con.execute(render(f"load/repeats.{statement}", **parameters)).fetchall()

    dates = date_columns(types)
    moment = moment or (f"{ident(dates[0])}::timestamp" if dates else None)
    sides = Sides(incoming, table, list(types), moment or "null::timestamp")
    # Rows with no date that often look alike, as an experiment's without ids do, say nothing of who they are.
    are_anonymous = not moment and ask("has_many_copies", sides=sides)[0][0]
    sides, dropped = replace(sides, among_files=not are_anonymous), 0

    for span in map(Span._make, ask("spans", sides=sides)):
        if not ask("meets", sides=sides, span=span)[0][0]:
            continue
        ask("compare", sides=sides, span=span)
        found, name = Overlap(*ask("overlap")[0]), files[span.file - 1]
        if not (found.is_repeat or found.repeats_a_whole_day) or (are_anonymous and found.surplus):
            if moment and not force:
                for position, _ in ask("changed_column", sides=sides, span=span):
                    raise _rewritten(name, sides.columns[position], dates)
            if moment and found.amid_held:
                log.info(
                    "Took all of %s as new sales, such as another store's, and added every row. Of its %s rows on "
                    "days that the table already has, only %s look like stored rows, so those were added too, as "
                    "chance matches. If the file was meant to replace those days, load it again with "
                    "--replace-period.",
                    name, f"{found.amid_held:,}", f"{found.shared:,}"
                )  # fmt: skip
            continue
        if found.surplus and found.lacks_rows and not force:
            for day, position in ask("changed_cell", sides=sides, span=span, has_one_source=found.has_one_source):
                raise _unsettled(name, found, day, f"has a row with another {sides.columns[position]!r}", dates)
            if found.unsettled_day:
                raise _unsettled(name, found, found.unsettled_day, "lacks some and has others in their place", dates)
        dropped += ask("drop", sides=sides, span=span, on_every_day=found.is_repeat)[0][0]
    con.execute("drop table if exists _liftdb_rows; drop table if exists _liftdb_days")
    return dropped


def _unsettled(name: str, found: Overlap, day: datetime.date, difference: str, dates: Sequence[str]) -> InputError:
    when = "" if day == datetime.date.max else f"on {day} "
    return InputError(
        f"{name} repeats {found.shared:,} rows that came before it, but {when}it {difference}. Nothing was loaded. "
        f"If it corrects the earlier rows, give it to `liftdb load` alone, with {_replacing(dates)}. If the rows that "
        "differ are further sales, --force adds those. If all of it is another source's, add a column that names the "
        "source."
    )


def _rewritten(name: str, column: str, dates: Sequence[str]) -> InputError:
    return InputError(
        f"{name} repeats rows that came before it, but with another {column!r}, so they would be stored twice. Nothing "
        f"was loaded. To replace the earlier rows, give it to `liftdb load` alone, with {_replacing(dates)}. If they "
        "are further sales, --force adds them."
    )


def _replacing(dates: Sequence[str]) -> str:
    return f"--replace-period {shlex.quote(dates[0])}" if dates else "--replace"
