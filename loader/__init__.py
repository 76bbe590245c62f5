"""Files, data frames and databases into typed tables.

Every source first becomes untyped rows (sources.py). Each column's type is then decided from all of its cells
(kinds.py), so that a late surprise is never rounded or dropped to fit the first rows.
"""

from liftdb.loader.frames import copy_frame
from liftdb.loader.options import Data, Frame, Options, Query, Reading, is_frame
from liftdb.loader.periods import clear_period
from liftdb.loader.repeats import drop_repeats
from liftdb.loader.rows import FILE, date_columns
from liftdb.loader.sources import describe
from liftdb.loader.tables import read

__all__ = [
    "FILE",
    "Data",
    "Frame",
    "Options",
    "Query",
    "Reading",
    "clear_period",
    "copy_frame",
    "date_columns",
    "describe",
    "drop_repeats",
    "is_frame",
    "read",
]
