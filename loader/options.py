"""What can be read, and the answers to what a file cannot tell."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from liftdb.sql import InputError, listing

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Query:
    """Rows that another database will send."""

    url: str = field(repr=False)  # It may hold a password.
    sql: str


Data = File | Sequence[File] | pd.DataFrame | pa.Table | pa.RecordBatch


@dataclass(frozen=True)
class Options:
    sheet: str | None = None
    encoding: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    text: Sequence[str] = ()  # Columns to keep as they are written.
    codes: Sequence[str] = ()  # Columns that join text in a table, so they are neither numbers nor dates.

    def __post_init__(self) -> None:
        for option, value, known in (
            ("--date-order", self.date_order, ("dmy", "mdy", "ymd")),
            ("--decimal", self.decimal, (".", ",")),
        ):
            if value is not None and value not in known:
                raise InputError(f"{option} cannot be {value!r}. Choose from {listing(known)}.")
