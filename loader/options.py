"""What can be read, and the answers to what a file cannot tell."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias, TypeGuard

import pandas as pd

from liftdb.sql import InputError, listing

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Query:
    """Rows that another database will send."""

    url: str = field(repr=False)  # It may hold a password.
    sql: str


class ArrowStream(Protocol):
    """Rows in Arrow's standard protocol: Arrow's own tables and readers, Polars frames and DuckDB relations."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Frame: TypeAlias = pd.DataFrame | ArrowStream
Data: TypeAlias = File | Sequence[File] | Frame


def is_frame(value: object) -> TypeGuard[Frame]:
    """A series or a chunked array streams too, but is one column. The class is asked, as a column may have any name."""
    kind = type(value)
    is_one_column = hasattr(kind, "dtype") or hasattr(kind, "chunks")
    return hasattr(kind, "__arrow_c_stream__") and not is_one_column


@dataclass(frozen=True)
class Reading:
    """How some files were read, where a later file may not tell."""

    decimal: str | None = None
    date_order: str | None = None
    text: Sequence[str] = ()
    units: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Each column's currency signs or codes.


@dataclass(frozen=True)
class Options:
    sheet: str | None = None
    encoding: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    text: Sequence[str] = ()  # Columns to keep as they are written.
    codes: Sequence[str] = ()  # Columns that join text in a table, so they are neither numbers nor dates.
    numbers: Sequence[str] = ()  # Columns that join numbers in a table.
    lists_ids: bool = False  # Whether it is a list of ids, whose cells stay text and which may have no header.
    earlier: Reading = Reading()  # That of the table which the rows join.

    def __post_init__(self) -> None:
        for option, value, known in (
            ("--date-order", self.date_order, ("dmy", "mdy", "ymd")),
            ("--decimal", self.decimal, (".", ",")),
        ):
            if value is not None and value not in known:
                raise InputError(f"{option} cannot be {value!r}. Choose from {listing(known)}.")
