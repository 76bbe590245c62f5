"""Rewrite columns that are set apart by spaces, which DuckDB cannot read, as CSV."""

import csv
import re
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from liftdb.loader.lines import ROW_COUNT, Row, filled, parse

Splitter = Callable[[str], Row]
SPACED_RULE = re.compile(r" *[-=]+( +[-=]+)+ *")
PADDING_TAB = re.compile(r"(^|\s)\t|\t\s")  # SQL*Plus pads with tabs. One between two words is part of a cell.


def at_spaces(line: str) -> Row:
    return next(parse([line], " "), [])


def at_wide_gaps(line: str) -> Row:
    """Split where two spaces meet, so that the words of a cell stay together."""
    return re.split(r" {2,}", line.strip())


def by_rule(head: list[str]) -> Splitter | None:
    """Return a splitter for a table whose rule, a run of dashes under each name, shows where its columns start."""
    number = next((number for number, line in enumerate(head) if number and SPACED_RULE.fullmatch(line)), None)
    if number is None or "|" in head[number - 1]:
        return None
    starts = [run.start() for run in re.finditer(r"[-=]+", head[number])][1:]
    pads_with_tabs = any(map(PADDING_TAB.search, head))

    def split(line: str) -> Row:
        """A line that runs across a gap stays whole. It is then a note, or it is refused for being too short."""
        line = line.expandtabs() if pads_with_tabs else line
        if any(line[start - 1 : start].strip() for start in starts):
            return [line.strip()]
        return [line[start:end].strip() for start, end in pairwise([0, *starts, len(line)])]

    is_under_names = len(filled(split(head[number - 1]))) > 1
    has_aligned_rows = any(len(filled(split(line))) > 1 for line in head[number + 1 : number + 3])
    return split if is_under_names and has_aligned_rows else None


def write_csv(path: Path, split: Splitter) -> Path:
    target = path.with_suffix(".csv")
    with (
        path.open(encoding="utf-8", errors="surrogateescape", newline="") as source,
        target.open("w", encoding="utf-8", errors="surrogateescape", newline="") as copy,
    ):
        writer = csv.writer(copy, lineterminator="\n")
        rows = (_cells(line.rstrip("\n"), split) for line in source)
        last = next(rows, [])
        for row in rows:
            writer.writerow(last)
            last = row
        while last and not last[-1]:  # The file ended inside this line, so its missing cells may have been cut off.
            last.pop()
        writer.writerow(last)
    return target


def _cells(line: str, split: Splitter) -> Row:
    if not line.strip():
        return []
    return [line.strip()] if ROW_COUNT.fullmatch(line.strip()) else split(line)
