"""What happened to a customer, as a number."""

import re
from dataclasses import dataclass

from liftdb.dialect.expressions import Expression, as_typed, shell_word
from liftdb.inputs.sources import Source
from liftdb.sql import InputError, ident, literal
from liftdb.store.session import Session, users_sql

MOSTLY = 0.5
MOST_CODES = 6
UNKNOWN_CODES = {-999, -99, -9, -1, 8, 9, 98, 99, 999, 9999}  # What surveys and exports write for "no answer".


@dataclass(frozen=True)
class Outcome:
    """A template reads its values with `lib.outcome(outcome.sql)`: yes is 1, no is 0 and a blank is NULL."""

    name: str  # A column, or an expression as the user wrote it.
    sql: str
    columns: list[str]  # Those that it reads.
    is_amount: bool  # Otherwise it is yes or no.

    @classmethod
    def read(cls, session: Session, source: Source, given: str, option: str = "--outcome") -> "Outcome":
        """Find the outcome in a source and tell its type from all its rows. Refuse values whose meaning is unclear."""
        column = source.find(given)
        if column:
            source.require_numbers(session, [column])
            name, sql, columns = column, ident(column), [column]
        else:
            expression = Expression.parse(session, source, given, option)
            name, sql, columns = given.strip(), expression.sql, expression.columns
        with users_sql(f"The outcome {name!r} cannot be worked out."):
            [found] = session.rows("store/outcome", rows=source.sql, outcome=sql, most_codes=MOST_CODES)
        cells = _Cells(*found)
        written = as_typed(session, column) if column else f"({name})"
        _refuse_undefined(name, option, cells, divides=not column and "/" in sql)
        _refuse_text(name, option, written, cells)
        _refuse_blanks_for_zeros(name, option, written, cells, source.columns.get(name))
        if column:  # Whoever writes an expression has said what the values mean.
            _refuse_codes(name, option, written, cells)
        return cls(name, sql, columns, cells.is_amount)


@dataclass(frozen=True)
class _Cells:
    unreadable: str | None
    infinite: str | None
    undefined_share: float  # Infinite, or not a number.
    commonest: list[tuple[str, float]]  # A few values that are not blank, each with its share of the rows.
    readable_share: float
    blank_share: float
    is_amount: bool
    has_zeros: bool
    codes: list[float]
    example: str | None


def _refuse_undefined(name: str, option: str, cells: _Cells, *, divides: bool) -> None:
    if divides and cells.undefined_share:
        raise InputError(
            f"The outcome {name!r} divides by zero in {cells.undefined_share:.0%} of the rows. Leaving those rows out "
            "would compare only the customers who bought. The contact changes who buys, so a comparison among buyers "
            f"alone would not be fair. Give {option} an amount that every customer has, such as total spend in place "
            "of spend per order."
        )
    if cells.infinite:
        raise InputError(f"The outcome {name!r} holds {cells.infinite!r}, which is no amount. Correct those rows.")


def _refuse_text(name: str, option: str, written: str, cells: _Cells) -> None:
    """Only the user knows which value is the yes, so the advice favours none."""
    if cells.unreadable is None:
        return
    values = dict(cells.commonest)

    def choice(value: str) -> str:
        return f"{option} {shell_word(f'{written} = {literal(value)}')} ({values[value]:.1%} of the rows)"

    if len(values) == 1:
        filled = shell_word(f"coalesce({written} = {literal(cells.unreadable)}, false)")
        advice = f"It holds nothing else. If that is the yes and a blank is the no, give {option} {filled}."
    elif len(values) == MOST_CODES and cells.readable_share > MOSTLY:
        numbers = shell_word(f"try_cast({written} as double)")
        advice = f"Most rows are numbers. To leave out the others, give {option} {numbers}."
    else:
        more = ", or another of its values" if len(values) == MOST_CODES else ""
        advice = f"Say which value is the yes: {' or '.join(map(choice, sorted(values)))}{more}."
    raise InputError(
        f"The outcome {name!r} holds {cells.unreadable!r}, and must be 0/1, true/false, yes/no or an amount. {advice}"
    )


def _refuse_blanks_for_zeros(name: str, option: str, written: str, cells: _Cells, kind: str | None) -> None:
    """Leaving out blanks that mean "did not buy" would compare only the buyers."""
    only_says_yes = len(cells.codes) == 1 and cells.blank_share > 0
    if cells.has_zeros or not cells.codes or not (cells.blank_share > MOSTLY or only_says_yes):
        return
    if kind != "VARCHAR":
        filled = f"coalesce({written}, {'false' if cells.example == 'true' else 0})"
    elif re.search(r"\d", cells.example or ""):
        filled = f"coalesce(try_cast({written} as double), 0)"
    else:
        filled = f"coalesce({written} <> '', false)"
    raise InputError(
        f"The outcome {name!r} is blank in {cells.blank_share:.0%} of the rows, and is never 0. If a blank means no "
        f"sale, give {option} {shell_word(filled)}. If it means unknown, leave those rows out of the source."
    )


def _refuse_codes(name: str, option: str, written: str, cells: _Cells) -> None:
    """Refuse a yes and a no that are not 1 and 0, or that come with a code for "unknown"."""
    answers = [code for code in cells.codes if code not in UNKNOWN_CODES]
    is_other_pair = len(cells.codes) == 2 and not cells.has_zeros
    has_unknowns = answers in ([0, 1], [1, 2]) and len(answers) < len(cells.codes) < MOST_CODES
    if not is_other_pair and not has_unknowns:
        return
    first, second = (f"{code:.15g}" for code in (cells.codes if is_other_pair else answers))
    known = written if is_other_pair else f"case when {written} in ({first}, {second}) then {written} end"
    raise InputError(
        f"The outcome {name!r} holds only {', '.join(f'{code:.15g}' for code in cells.codes)}, which look like codes. "
        f"Say which is the yes: {option} {shell_word(f'{known} = {first}')} or {option} "
        f"{shell_word(f'{known} = {second}')}. If it is an amount, give {option} {shell_word(f'{written} + 0')}."
    )
