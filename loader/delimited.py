"""Find the separator and the header of delimited text. DuckDB parses it.

DuckDB's own sniffer is not used: it silently skips rows that do not fit, or reads the file as one column.
"""

import csv
import io
import itertools
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from liftdb.loader.rows import MOST_LINE_BYTES, Rows
from liftdb.sql import InputError, render

log = logging.getLogger(__name__)
SEPARATORS = "\t;|, "  # On a tie the earlier wins: a comma may be a decimal mark, and a space anything.
HEAD_ROWS = 200
BLANK_LINE = re.compile(r"\n[ \t\x1a]+(?=\n|\Z)")
VALUE = re.compile(r"[-+]?\d[\d.,]*|\d+[-/]\d+[-/]\d+.*")  # A number or a date, which a column's name rarely is.
UNIT = re.compile(r"[$€£¥%]?|-+|[(\[]\D*[)\]]")  # A cell of a row of units, or of a rule under the header.
TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt):?", re.IGNORECASE)
YEAR = re.compile(r"(19|20)\d\d")

Table = list[list[str]]


def open_rows(path: Path, name: str, separator: str | None = None) -> Rows:
    """Return the rows of a scratch file in UTF-8."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MOST_LINE_BYTES))
    head = _head(path, name)
    separator = separator or max(SEPARATORS, key=lambda mark: _fit(head, mark))
    if separator == " ":
        path, separator = _respace(path), ","
        head = _head(path, name)
    table = _split(head, separator)
    if not any(map(any, table)):
        raise InputError(f"{name} is empty.")
    start = _header_row(table)
    header, skip = table[start], start + 1
    if skip < len(table) and all(map(UNIT.fullmatch, table[skip])):
        skip += 1
    body = [row for row in table[skip:] if any(row)]
    if not body:
        raise InputError(f"{name} has a header but no rows.")
    values = [cell for cell, below in zip(header, body[0], strict=False) if VALUE.fullmatch(below)]
    if values and all(map(VALUE.fullmatch, values)) and not all(map(YEAR.fullmatch, values)):
        raise InputError(
            f"Line {start + 1} of {name} holds values such as {values[0]!r} where the column names should be. "
            "Give every column a name."
        )
    if any(map(any, table[:start])):
        log.info("Took line %d of %s as the header, and skipped what is above it.", start + 1, name)
    if all(len(row) == len(header) + 1 for row in body):  # R leaves its row names out of the header.
        header = ["", *header] if any(row[-1] for row in body) else [*header, ""]
    while not header[-1] and all(len(row) < len(header) for row in body):
        header = header[:-1]
    _cut_total(path, name, separator)
    rows = Rows(name, header)
    options = {"separator": separator, "skip": skip, "header": header, "longest": MOST_LINE_BYTES}
    rows.sql = render("load/read_csv", path=path.rename(path.with_name(rows.key)), **options)
    rows.decimal = None if separator == ";" else "."
    return rows


def _head(path: Path, name: str) -> str:
    lines: list[str] = []
    with path.open(encoding="utf-8", errors="replace") as file:
        while sum(map(len, lines)) < MOST_LINE_BYTES and len(lines) < 5 * HEAD_ROWS:
            lines.append(file.readline(MOST_LINE_BYTES + 1))
            if len(lines[-1]) > MOST_LINE_BYTES:
                raise InputError(f"Line {len(lines)} of {name} is longer than the limit of {MOST_LINE_BYTES:,} bytes.")
    return "".join(lines)


def _parse(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    lines = map(str.strip, lines) if separator == " " else lines
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(head: str, separator: str) -> Table:
    rows = itertools.islice(_parse(io.StringIO(head), separator), HEAD_ROWS)
    return [[cell.strip() for cell in row] for row in rows]


def _fit(head: str, separator: str) -> float:
    """Return the share of rows that a separator splits alike. A file of one column is best left to the first."""
    table = [row for row in _split(head, separator) if any(row)]
    widths = Counter(len(row) for row in table if len(row) > 1)
    if not widths:
        return 0
    width, alike = widths.most_common(1)[0]
    if separator == " ":  # Spaces also part the words of a cell, so they need numbers between them and no other mark.
        has_numbers = all(any(map(VALUE.fullmatch, row)) for row in table[-len(table) // 2 + 1 :])
        names = next(row for row in table if len(row) >= width - 1)
        if not has_numbers or len(names) < 2 or re.search(r"[\t;|,]", "".join(names)):
            return -1
    return alike / len(table) if 2 * widths.total() >= len(table) or separator != " " else -1


def _header_row(table: Table) -> int:
    """Return the first row that names most of the columns in use. A title fills only a cell or two."""
    filled = [row for row in table if any(row)]
    counts = Counter(index for row in filled for index, cell in enumerate(row) if cell)
    used = [index for index, count in counts.items() if count > 1 and 10 * count >= len(filled)]
    for number, row in enumerate(table):
        names = sum(map(bool, row))
        unnamed_first = 0 in used and names > 0 and not row[0]
        is_short = names == len(row) == len(used) - 1 > 1
        if 3 * (names + unnamed_first) > 2 * len(used) or is_short:
            return number
    return table.index(filled[0])


def _cut_total(path: Path, name: str, separator: str) -> None:
    """Remove a last row of totals, which would count every amount twice. Unlike a customer, it has empty cells."""
    with path.open("r+b") as file:
        start = file.seek(max(0, path.stat().st_size - 65_536))
        before, _, line = file.read().rstrip(b"\n " + separator.encode()).rpartition(b"\n")
        file.seek(end := start + len(before) + 1)
        cells = next(iter(_split(file.read().decode(errors="replace"), separator)), [])
        words = [cell for cell in cells if cell and not re.search(r"\d", cell)]
        if "" in cells and len(words) == 1 and TOTAL.fullmatch(words[0]) and next(filter(None, cells)) == words[0]:
            log.warning("Left out the last row of %s, which holds totals: %s", name, line.decode(errors="replace"))
            file.truncate(end)


def _respace(path: Path) -> Path:
    """Rewrite columns split by runs of spaces, which DuckDB cannot read, as CSV."""
    target, text = path.with_suffix(".csv"), {"encoding": "utf-8", "errors": "surrogateescape", "newline": ""}
    with path.open(**text) as source, target.open("w", **text) as copy:  # type: ignore[call-overload]
        csv.writer(copy, lineterminator="\n").writerows(_parse(source, " "))
    return target
