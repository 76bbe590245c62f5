"""Split text into rows of cells, and know the shapes that a cell or a line can have."""

import csv
import re
from collections.abc import Iterable, Iterator

Row = list[str]
Table = list[Row]

VALUE = re.compile(r"[-+]?\d[\d.,]*|\d+[-/]\d+[-/]\d+.*")  # A number or a date, which a column's name rarely is.
RULE = re.compile(r"[-=+|:\s]*(--|==)[-=+|:\s]*")
ROW_COUNT = re.compile(  # "(3 rows affected)", "3 record(s) selected.", "3 rows in set (0.01 sec)"
    r"\(?(?P<count>\d[\d,]*?)[ ,](row|record)(s|\(s\))?"
    r"(\)| (affected|selected|in set|produced|returned|fetched|downloaded|exported|found)\b.*)",
    re.IGNORECASE,
)


def parse(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Yield each row's cells, without the spaces around them."""
    lines = map(str.strip, lines) if separator == " " else lines
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def filled(row: Row) -> Row:
    return [cell for cell in row if cell]


def is_rule(row: Row) -> bool:
    """Return whether a row is a line drawn with dashes. A row of cells that each say "-" is not."""
    return bool(RULE.fullmatch(" ".join(row)))


def stated_count(row: Row) -> int | None:
    """Return the number of rows that a SQL client's closing line states, if this is one."""
    found = ROW_COUNT.fullmatch(",".join(filled(row)))
    return int(found["count"].replace(",", "")) if found else None
