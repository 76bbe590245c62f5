"""Find the separator, the header and the last row of delimited text. DuckDB parses it.

DuckDB's own sniffer is not used: it silently skips rows that do not fit, or reads the file as one column.
"""

import csv
import io
import itertools
import logging
import os
import re
from collections import Counter
from pathlib import Path

import duckdb

from liftdb.loader import aligned, escapes, margins
from liftdb.loader.lines import VALUE, Row, Table, filled, is_rule, parse, stated_count
from liftdb.loader.options import Options
from liftdb.loader.rows import MOST_LINE_BYTES, Rows
from liftdb.sql import InputError, listing, render

log = logging.getLogger(__name__)
SPACED = {" ": aligned.at_spaces, "  ": aligned.at_wide_gaps}
SEPARATORS = (*"\t;|,", *SPACED)  # On a tie the earlier wins: a comma may be a decimal mark, and a space anything.
HEAD_ROWS = 200
HEAD_LINES = 5 * HEAD_ROWS  # A quoted cell may span lines.
USED_SHARE = 0.1  # A column is in use if this share of the rows fill it.
BLANK_LINE = re.compile(r"\n[ \t\x1a]+(?=\n|\Z)")
UNIT = re.compile(r"[$€£¥%]?|-+|[(\[]\D*[)\]]")  # A cell of a row of units.
BORDER = re.compile(r"\+[-+]+\+")
MARK = re.compile(r"[\t;|,]")
YEAR = re.compile(r"(19|20)\d\d")


def open_rows(
    con: duckdb.DuckDBPyConnection, path: Path, name: str, options: Options, separator: str | None = None
) -> Rows:
    """Return the rows of a scratch file in UTF-8."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MOST_LINE_BYTES))
    if not separator:
        path, separator = _find_separator(path, name, options)
    table = _split(_head(path, name), separator)
    if not any(map(any, table)):
        raise InputError(f"{name} is empty.")
    start = _header_row([[] if is_rule(row) else row for row in _without_ending(table)])
    if any(any(row) and not is_rule(row) for row in table[:start]):
        log.info("Took line %d of %s as the header, and skipped what is above it.", start + 1, name)
    header, skip = table[start], start + 1
    rules = [row for row in table[skip : skip + 1] if is_rule(row)]
    if _starts_with_units(table[skip:]):
        if not rules:
            log.warning("Left out the units below the header of %s: %s.", name, _shown([table[skip]]))
        skip += 1

    shape = margins.Shape(header, _without_ending(table[skip:]))
    footer = margins.find_footer(path, separator, shape)
    if start and BORDER.fullmatch("".join(table[start - 1])) and rules and not footer.has_rule:
        raise InputError(f"{name} has a border above its rows and none below them. Is the file cut short?")
    os.truncate(path, footer.start)
    table = _split(_head(path, name), separator)
    skip = _next_row(table, skip)
    totals = []
    if skip < len(table) and shape.is_total(table[skip]):
        totals.append(table[skip])
        skip = _next_row(table, skip + 1)
    totals += footer.totals

    body = [row for row in table[skip:] if any(row)]
    if options.lists_ids:  # Its first row may be data, and its only row.
        header = [cell if cell.casefold() not in map(str.casefold, header[:n]) else "" for n, cell in enumerate(header)]
    elif not body:
        raise InputError(f"{name} has a header but no rows.")
    else:
        _require_names(header, body[0], f"Line {start + 1} of {name}")
    header = _fit_header(header, body) if body else header
    rows = Rows(name, header)
    path = path.rename(path.with_name(rows.key))
    layout = {"path": path, "separator": separator, "header": header, "rules": rules, "longest": MOST_LINE_BYTES}
    rows.sql = render("load/read_csv", **layout, skip=skip)
    rows.decimal = None if separator == ";" else "."

    ends = [body[0], footer.last_row.cells if footer.last_row else []] if len(body) > 1 else [[], []]
    first_is_total, last_is_total = _add_up(con, rows, [row if shape.may_be_total(row) else [] for row in ends])
    if first_is_total:
        totals.append(body[0])
        rows.sql = render("load/read_csv", **layout, skip=skip + 1)
    if last_is_total and footer.last_row:
        totals.append(footer.last_row.cells)
        os.truncate(path, footer.last_row.start)

    if footer.count is not None:
        _require_count(con, rows, footer.count, len(totals))
    if totals:
        log.warning("Left out the totals of %s: %s.", name, _shown(totals))
    if footer.notes:
        log.warning("Left out the notes below the rows of %s: %s.", name, _shown(footer.notes))
    return rows


def _find_separator(path: Path, name: str, options: Options) -> tuple[Path, str]:
    """Return a file that DuckDB can read, and its separator."""
    head = _head(path, name)
    if split := aligned.by_rule(head.split("\n")):
        return aligned.write_csv(path, split), ","
    marks = [mark for mark in SEPARATORS if not (options.lists_ids and mark == " ")]  # A phone number has spaces.
    separator = max(marks, key=lambda mark: _fit(head, mark))
    if separator in SPACED:
        return aligned.write_csv(path, SPACED[separator]), ","
    return escapes.undo_escapes(path, separator), separator


def _head(path: Path, name: str) -> str:
    lines: list[str] = []
    size = 0
    with path.open(encoding="utf-8", errors="replace") as file:
        while size < MOST_LINE_BYTES and len(lines) < HEAD_LINES and (line := file.readline(MOST_LINE_BYTES + 1)):
            lines.append(line)
            size += len(line)
            if len(line) > MOST_LINE_BYTES:
                raise InputError(f"Line {len(lines)} of {name} is longer than the limit of {MOST_LINE_BYTES:,} bytes.")
    return "".join(lines)


def _split(head: str, separator: str) -> Table:
    lines = io.StringIO(head)
    rows = map(SPACED[separator], lines) if separator in SPACED else parse(lines, separator)
    return list(itertools.islice(rows, HEAD_ROWS))


def _without_ending(table: Table) -> Table:
    """Return the rows above a SQL client's row count. What follows it says nothing of the table's layout."""
    ending = next((number for number, row in enumerate(table) if stated_count([" ".join(row)]) is not None), 0)
    has_rows_above = sum(map(any, table[:ending])) > 1
    return table[:ending] if has_rows_above else table


def _fit(head: str, separator: str) -> float:
    """Return the share of rows that a separator splits alike. A file of one column is best left to the first."""
    table = [row for row in _without_ending(_split(head, separator)) if any(row) and not is_rule(row)]
    widths = Counter(len(row) for row in table if len(row) > 1)
    if not widths:
        return 0
    width, alike = widths.most_common(1)[0]
    if (
        separator in SPACED
    ):  # Spaces also part the words of a cell, so they need numbers between them and no other mark.
        later_half = table[-len(table) // 2 + 1 :]
        has_numbers = all(any(map(VALUE.fullmatch, row)) for row in later_half)
        names = next(row for row in table if len(row) >= width - 1)
        splits_most_rows = 2 * widths.total() >= len(table)
        if not (has_numbers and splits_most_rows) or len(names) < 2 or MARK.search("".join(names)):
            return -1
    return alike / len(table)


def _header_row(table: Table) -> int:
    """Return the first row that names over two thirds of the columns in use. A title fills only a cell or two."""
    rows = [row for row in table if any(row)]
    counts = Counter(index for row in rows for index, cell in enumerate(row) if cell)
    used = [index for index, count in counts.items() if count > 1 and count >= USED_SHARE * len(rows)]
    for number, row in enumerate(table):
        names = len(filled(row))
        unnamed_first = 0 in used and names > 0 and not row[0]
        lacks_only_row_names = names == len(row) == len(used) - 1 > 1
        if 3 * (names + unnamed_first) > 2 * len(used) or lacks_only_row_names:
            return number
    return table.index(rows[0]) if rows else 0


def _starts_with_units(table: Table) -> bool:
    """Words in brackets are units only above numbers. Among words they are data, such as "(not set)"."""
    if not table or not any(table[0]) or not all(map(UNIT.fullmatch, table[0])):
        return False
    bracketed = [index for index, cell in enumerate(table[0]) if cell.startswith(("(", "["))]
    below = (row[index] for row in table[1:] for index in bracketed if index < len(row))
    return not bracketed or any(VALUE.fullmatch(cell) or margins.AMOUNT.fullmatch(cell) for cell in below)


def _next_row(table: Table, number: int) -> int:
    """Return the first row from this one on that is neither empty nor a rule, or this one if there is none."""
    return next((n for n in range(number, len(table)) if any(table[n]) and not is_rule(table[n])), number)


def _require_names(header: Row, first_row: Row, where: str) -> None:
    above_values = [cell for cell, below in zip(header, first_row, strict=False) if VALUE.fullmatch(below)]
    if above_values and all(map(VALUE.fullmatch, above_values)) and not all(map(YEAR.fullmatch, above_values)):
        raise InputError(
            f"{where} holds values such as {above_values[0]!r} where the column names should be. "
            "Give every column a name."
        )


def _fit_header(header: Row, body: Table) -> Row:
    """Return a header as wide as the rows. R leaves its row names out of it, and some tools end it in a separator."""
    if all(len(row) == len(header) + 1 for row in body):
        return ["", *header] if any(row[-1] for row in body) else [*header, ""]
    while not header[-1] and all(len(row) < len(header) for row in body):
        header = header[:-1]
    return header


def _add_up(con: duckdb.DuckDBPyConnection, rows: Rows, suspects: Table) -> list[bool]:
    """Return, for each suspect, whether it holds the sums of the other rows. An empty row is no suspect."""
    whole = [row for row in suspects if len(row) == len(rows.columns)]
    verdicts = []
    for row in suspects:
        amounts = {number: cell for number, cell in enumerate(row, 1) if margins.AMOUNT.fullmatch(cell)}
        if row not in whole or not amounts:
            verdicts.append(False)
            continue
        labelled = margins.is_labelled(row)
        sql = render("load/adds_up", rows=rows.sql, amounts=amounts, copies=whole.count(row), labelled=labelled)
        sums = _query(con, rows, sql)
        rest_are_rates = all(is_sum or cell.endswith("%") for is_sum, cell in zip(sums, amounts.values(), strict=True))
        verdicts.append(any(sums) and (labelled or rest_are_rates))  # Beside a label may be an average.
        if not verdicts[-1] and (labelled or any(sums)):
            log.warning(
                "Kept the row %s of %s as data: it looks like a total, but it is not the sum of the others. If it is "
                "a total, remove it.",
                _shown([row]), rows.name
            )  # fmt: skip
    return verdicts


def _require_count(con: duckdb.DuckDBPyConnection, rows: Rows, stated: int, totals: int) -> None:
    (found,) = _query(con, rows, f"select count(*) from {rows.sql}")
    if stated not in (found, found + totals):
        raise InputError(
            f"{rows.name} says at its end that it has {stated:,} rows, but {found:,} hold values. Export it again, "
            "or if that is as it should be, remove the line with the count."
        )


def _query(con: duckdb.DuckDBPyConnection, rows: Rows, sql: str) -> tuple:
    try:
        return con.execute(sql).fetchall()[0]
    except duckdb.Error as error:
        rows.explain(error)
        raise


def _shown(table: Table) -> str:
    return listing((" ".join(filled(row)) for row in table), margins.MOST_NOTES)
