"""Rewrite text with backslash escapes, as MySQL exports it, as CSV. DuckDB reads no escape outside quotes."""

import csv
import mmap
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

SAMPLE_BYTES = 65_536
BEFORE_A_LETTER = re.compile(r"(\\\\)|\\(?=\w)")  # \N, for a missing value, stays as it is.


def undo_escapes(path: Path, separator: str) -> Path:
    """Return the file itself, unless the lines around its first escape split more evenly with escapes than without."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        escape = re.compile(rb'\\["\n' + re.escape(separator.encode()) + rb"]")
        if (backslash := text.find(b"\\")) < 0 or not (first := escape.search(text, backslash)):
            return path
        sample = text[max(0, first.start() - SAMPLE_BYTES) : first.start() + SAMPLE_BYTES]
    lines = sample.decode(errors="replace").splitlines(keepends=True)
    if _misfits(_unescaped(lines, separator)) >= _misfits(csv.reader(lines, delimiter=separator, strict=True)):
        return path
    target = path.with_suffix(".unescaped")
    with (
        path.open(encoding="utf-8", errors="surrogateescape", newline="") as source,
        target.open("w", encoding="utf-8", errors="surrogateescape", newline="") as copy,
    ):
        try:
            csv.writer(copy, delimiter=separator, lineterminator="\n").writerows(_unescaped(source, separator))
        except csv.Error:  # DuckDB will name the line.
            return path
    return target


def _unescaped(lines: Iterable[str], separator: str) -> Iterable[list[str]]:
    kept = (BEFORE_A_LETTER.sub(r"\\\\", line) for line in lines)
    return csv.reader(kept, delimiter=separator, escapechar="\\", strict=True)


def _misfits(rows: Iterable[list[str]]) -> int:
    """Count the rows that do not have the usual number of cells. A misplaced quote counts as such a row."""
    widths: Counter[int] = Counter()
    broken, remaining = 0, iter(rows)
    while True:
        try:
            widths.update(len(row) for row in remaining if row)
            return broken + widths.total() - max(widths.values(), default=0)
        except csv.Error:
            broken += 1
