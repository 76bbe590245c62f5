"""The rows of one file or frame, named but not yet typed."""

import re
import unicodedata
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence

import duckdb

from liftdb.sql import InputError, listing

FILE = "_liftdb_file"  # The column that numbers the files, from 1.
MOST_COLUMNS = 5_000
MOST_LINE_BYTES = 2_000_000
EXACT_FLOATS = 2**53  # From here on, a float cannot tell one whole number from the next.


class Rows:
    def __init__(self, name: str, header: Sequence[str], types: Sequence[str] | None = None, key: str = "") -> None:
        """Without `types`, every cell is text that may stand for anything. With them, the source's types hold."""
        if len(header) > MOST_COLUMNS:
            raise InputError(f"{name} has {len(header):,} columns, and the limit is {MOST_COLUMNS:,}.")
        names = [_tidy(cell) for cell in header]
        counts = Counter(column.casefold() for column in names if column)
        if repeated := [column for column in dict.fromkeys(names) if counts[column.casefold()] > 1]:
            raise InputError(f"{name} has more than one column named {listing(repeated)}. Rename or remove one.")
        self.named = {column.casefold(): column for column in names if column}
        self.unnamed = []
        for index, column in enumerate(names):
            if not column:
                names[index] = f"column{index + 1}"
                while names[index] in counts:
                    names[index] += "_"
                self.unnamed.append(names[index])
        self.name, self.is_typed = name, types is not None
        self.columns = dict(zip(names, types or ["VARCHAR"] * len(names), strict=True))
        self.key = key or new_key()  # Names its scratch file or its registered frame.
        self.is_table = False  # Whether `key` is instead a temporary table.
        self.sql = self.key  # What goes after `from`. Its columns are in the order of `columns`.
        self.decimal: str | None = "."  # The mark to assume in 1.234, if the format suggests one.

    def explain(self, error: duckdb.Error) -> None:
        """If DuckDB's error is about a line of this file, raise it in the user's terms."""
        text = str(error)
        if self.key not in text or not (line := re.search(r"CSV Error on Line: (\d+)", text)):
            return
        names, where = list(self.columns), f"Line {int(line[1]):,} of {self.name}"
        if counts := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", text):
            found = int(counts[2])
            fault = (
                f"ends before the column {names[found]!r}. Is the file cut short, or is this line a note?"
                if found < len(names)
                else f"goes on after the last column, {names[-1]!r}. Put quotes around cells that hold the separator."
            )
        elif "unicode" in text.lower():
            fault = "is not in the encoding of the lines before it. Give `liftdb load` the right one with --encoding."
        elif "unterminated quote" in text:
            fault = 'has a quote that is not closed. Inside a quoted cell, write a quote twice: "".'
        else:
            fault = f"cannot be read. Is a quote left open? A row can hold up to {MOST_LINE_BYTES:,} bytes."
        shown = re.search(r"Original Line: (.{1,120})", text)
        raise InputError(f"{where} {fault}" + (f" It starts: {shown[1]}" if shown else "")) from error


def date_columns(types: Mapping[str, str]) -> list[str]:
    return [column for column, kind in types.items() if kind.startswith(("DATE", "TIMESTAMP")) and "[" not in kind]


def new_key() -> str:
    return f"rows_{uuid.uuid4().hex}"


def as_whole(cell: object) -> object:
    """Return customer 42.0 as 42. A float that is too big to be exact stays one, which shows that it was rounded."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < EXACT_FLOATS else cell


def _tidy(name: str) -> str:
    """Return a name without stray spaces, or nothing if it is one that pandas makes up."""
    name = " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())
    return "" if re.fullmatch(r"Unnamed: \d+|__index_level_\d+__", name) else name
