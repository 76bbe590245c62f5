"""A sampled column of any type, seen as groups of equal values. Neither its name nor its words have any say."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BLANK = re.compile(r"-*|(0001|1753|1899|1900|1970|2999|9999)-\d\d-\d\d.*")  # Systems write those years for "never".
ZERO = re.compile(r"(0|-1)(\.0*)?")
USUAL = 0.75  # A word that this share of the rows hold is what is written where nothing happened.
STRAY_CONTROLS = 0.02  # A few controls get the contact by mistake...
STRAY_RATIO = 20  # ...but far fewer than of the treated.


@dataclass(frozen=True)
class Column:
    name: str
    values: pa.ChunkedArray
    rank: np.ndarray  # Each row's place among the distinct values, from 0. Blanks come last.

    @classmethod
    def of(cls, table: pa.Table, name: str) -> "Column | None":
        """Return None for a type whose values have no order, such as a list."""
        values = table[name]
        if pa.types.is_dictionary(values.type):
            values = values.cast(values.type.value_type)
        try:
            return cls(name, values, pc.rank(values, tiebreaker="dense").to_numpy().astype(np.int32) - 1)
        except (pa.ArrowNotImplementedError, pa.ArrowTypeError):
            return None

    @property
    def is_time(self) -> bool:
        return pa.types.is_temporal(self.values.type)

    @property
    def is_fractional(self) -> bool:
        return pa.types.is_floating(self.values.type) or pa.types.is_decimal(self.values.type)

    def commonest(self, rows: np.ndarray) -> np.ndarray:
        """Return which of all the rows hold the value that is commonest among `rows`."""
        return self.rank == np.bincount(self.rank[rows]).argmax()

    def is_mostly_blank(self, rows: np.ndarray) -> bool:
        return bool(BLANK.fullmatch(self._commonest_text(rows)))

    def is_mostly_empty(self, rows: np.ndarray) -> bool:
        """Return whether the commonest value among `rows` stands for nothing: a blank, a zero, or the usual word."""
        if self.is_mostly_blank(rows) or ZERO.fullmatch(self._commonest_text(rows)):
            return True
        is_word = not (self.is_time or self.is_fractional or pa.types.is_integer(self.values.type))
        return is_word and bool(self.commonest(rows)[rows].mean() >= USUAL)

    def marks(self, control: np.ndarray, treated: np.ndarray) -> np.ndarray | None:
        """Return the rows that lack control's value, if control has one value and some of the treated have others."""
        marked = ~self.commonest(control)
        strays = marked[control].mean()
        return marked if strays <= STRAY_CONTROLS and marked[treated].mean() > STRAY_RATIO * strays else None

    def _commonest_text(self, rows: np.ndarray) -> str:
        value = self.values[int(self.commonest(rows).argmax())].as_py()
        return "" if value is None else str(value).strip()
