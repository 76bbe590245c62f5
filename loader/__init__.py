"""Files, data frames and databases into typed tables.

Every source first becomes untyped rows (sources.py). Each column's type is then decided from all of its cells
(kinds.py), so that a late surprise is never rounded or dropped to fit the first rows.
"""

from liftdb.loader.frames import copy_frame
from liftdb.loader.options import Data, Frame, Options, Query, is_frame
from liftdb.loader.sources import describe
from liftdb.loader.tables import FILE, read

__all__ = ["FILE", "Data", "Frame", "Options", "Query", "copy_frame", "describe", "is_frame", "read"]
