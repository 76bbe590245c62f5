"""Tell a table's rows from what an export puts around them: rules, totals, a row count and notes.

A row is left out only if it cannot be data or the sums prove it a total, and never without a word.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from liftdb.loader.lines import VALUE, Row, Table, filled, is_rule, parse, stated_count

TAIL_BYTES = 65_536
MOST_NOTES = 30
TOTAL = re.compile(
    r"((grand|report|overall) )?((sub)?totals?|sum|summe|gesamt(summe|ergebnis)?)( general| général)?:?( ?\(.*\))?:?",
    re.IGNORECASE,
)
AMOUNT = re.compile(r"[-−+(]?[$€£¥]? ?[-−]?[.,]?\d[\d.,'’\s]*[$€£¥%)]?")
CODE = re.compile(r"\S*[\d@]\S*")  # An id, a number, a date or an address: one word, with a digit or an @.


@dataclass(frozen=True)
class Line:
    start: int  # In bytes.
    cells: Row


@dataclass
class Footer:
    """What follows a table's last row."""

    start: int  # In bytes.
    last_row: Line | None = None
    totals: Table = field(default_factory=list)
    notes: Table = field(default_factory=list)
    count: int | None = None
    has_rule: bool = False


class Shape:
    """What a table's rows look like, judged by the first of them."""

    def __init__(self, header: Row, rows: Table) -> None:
        self.width = max((number for number, name in enumerate(header, 1) if name), default=1)  # Up to the last name.
        self.rows = [row for row in rows if any(row) and row != header and not is_rule(row)]
        # Where blank lines come between rows, they set no note apart.
        self.has_gaps = any(
            not any(row) and len(filled(below)) > 1 and len(below) >= self.width for row, below in pairwise(rows)
        )

    def _others(self, row: Row) -> Table:
        """Return the sampled rows that are plainly data, and so a measure for this one."""
        wide = [other for other in self.rows if len(filled(other)) >= min(2, self.width)]
        return [other for other in wide if other != row and not _label(other) and stated_count(other) is None]

    def _column(self, index: int, row: Row) -> Row:
        return [other[index] if index < len(other) else "" for other in self._others(row)]

    def _holds_codes(self, index: int, row: Row) -> bool:
        cells = filled(self._column(index, row))
        return bool(cells) and all(CODE.fullmatch(cell) or VALUE.fullmatch(cell) for cell in cells)

    def is_total(self, row: Row) -> bool:
        """Return whether a row says "Total" where no row of data could: among ids or dates, or out of the columns."""
        if not (label := _label(row)):
            return False
        index = row.index(label)
        return index >= self.width or len(row) < self.width or self._holds_codes(index, row)

    def may_be_total(self, row: Row) -> bool:
        """Return whether only the sums can tell: a customer may be named Total, and a total may have no label."""
        if _label(row):
            return True
        is_all_amounts = any(row) and all(map(AMOUNT.fullmatch, filled(_without_nulls(row))))
        return is_all_amounts and not _without_nulls(row)[0] and all(_without_nulls(self._column(0, row)))

    def is_note(self, row: Row) -> bool:
        """Return whether a row is words about the table: it starts with neither an id nor a value, and is not full."""
        first, *rest = filled(row)
        if CODE.fullmatch(first) or not re.search(r"[^\W\d]| ", first):
            return False
        is_among_codes = self._holds_codes(row.index(first), row)
        if self.width == 1:
            return is_among_codes and " " in first
        if first.endswith(":"):
            return True
        if not rest:  # Among names, it may be a customer of whom nothing else is known.
            return is_among_codes or (not self.has_gaps and (len(row) == 1 or " " in first))
        if len(row) < self.width:
            return is_among_codes and not any(map(AMOUNT.fullmatch, rest))
        return is_among_codes and not any(map(VALUE.fullmatch, rest))

    def is_sentence(self, row: Row) -> bool:
        """Return whether a row is one cell of three words or more, which is more than any cell above it has."""
        first, *rest = filled(row)
        most_words = max((len(cell.split()) for cell in self._column(row.index(first), row)), default=0)
        return self.width > 1 and not rest and len(first.split()) > max(2, most_words)


def is_labelled(row: Row) -> bool:
    return _label(row) is not None


def _label(row: Row) -> str | None:
    """Return the word that calls this row a total, if all its other cells are amounts or blank."""
    words = [cell for cell in filled(_without_nulls(row)) if not AMOUNT.fullmatch(cell)]
    return words[0] if len(words) == 1 and TOTAL.fullmatch(words[0]) else None


def _without_nulls(row: Row) -> Row:
    return ["" if cell in ("NULL", "-", "--") else cell for cell in row]


def find_footer(path: Path, separator: str, shape: Shape) -> Footer:
    """Find where the rows end. Notes start with a sentence, or below a blank line, a rule, a total or a row count."""
    below: list[Line] = []
    footer = Footer(path.stat().st_size)
    for line in _lines_from_the_end(path, separator):
        if not (_ends_a_table(line.cells, shape) or shape.is_note(line.cells)):
            footer.last_row = line
            break
        below.insert(0, line)
    while below and not _starts_the_footer(below[0].cells, shape):
        footer.last_row = below.pop(0)
    for line in below:
        if (count := stated_count(line.cells)) is not None:
            footer.count = count
        elif is_rule(line.cells):
            footer.has_rule = True
        elif any(line.cells):
            (footer.totals if shape.is_total(line.cells) else footer.notes).append(line.cells)
    if len(footer.notes) > MOST_NOTES:
        return Footer(footer.start)
    footer.start = below[0].start if below else footer.start
    return footer


def _starts_the_footer(row: Row, shape: Shape) -> bool:
    return _ends_a_table(row, shape) or row[0].startswith("# ") or shape.is_sentence(row)


def _ends_a_table(row: Row, shape: Shape) -> bool:
    return not any(row) or is_rule(row) or stated_count(row) is not None or shape.is_total(row)


def _lines_from_the_end(path: Path, separator: str) -> Iterator[Line]:
    """Yield the last rows, last first. A line with an odd number of quotes is the end of a cell that spans lines."""
    with path.open("rb") as file:
        offset = file.seek(max(0, path.stat().st_size - TAIL_BYTES))
        lines = file.readlines()[1 if offset else 0 :]
        start = file.tell()
    record = b""
    for line in reversed(lines):
        start, record = start - len(line), line + record
        if record.count(b'"') % 2 == 0:
            rows = list(parse([text + "\n" for text in record.decode(errors="replace").split("\n")[:-1]], separator))
            if len(rows) != 1:
                return
            yield Line(start, rows[0])
            record = b""
