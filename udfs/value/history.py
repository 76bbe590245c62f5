"""What the value model knows of each customer. Weeks are counted back from the cut-off, so week 0 is the newest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

KEY_BASE = 2**16  # More than any number of weeks. sql/value/histories.sql makes the same keys.


@dataclass(frozen=True)
class Records:
    """All that the model of visits needs of a customer, as one whole number each. A visit is a week with a purchase.

    Many customers share a record, so the model works on the distinct ones.
    """

    keys: np.ndarray

    @cached_property
    def repeats(self) -> np.ndarray:
        """The visits after the first."""
        return self.keys // KEY_BASE**2

    @cached_property
    def first_week(self) -> np.ndarray:
        return self.keys // KEY_BASE % KEY_BASE

    @cached_property
    def last_week(self) -> np.ndarray:
        return self.keys % KEY_BASE

    def distinct(self) -> tuple["Records", np.ndarray]:
        """Return the distinct records in order, and the place of each of these among them."""
        keys, places = np.unique(self.keys, return_inverse=True)
        return Records(keys), places


@dataclass(frozen=True)
class History:
    records: Records
    bought: np.ndarray  # By customer and week: 1 if they bought in it, else 0.
    spend: np.ndarray  # All of it. Like the next two, it is net of refunds.
    recent_spend: np.ndarray  # In the last `recent_weeks`.
    earlier_spend: np.ndarray  # In as many weeks before those.
    recent_weeks: int

    @classmethod
    def read(cls, rows: pa.RecordBatch | pa.Table, weeks: int, recent_weeks: int) -> "History":
        """Read the rows of `histories` in sql/value/histories.sql, where each column weeks_N holds 64 weeks as bits."""
        masks = np.column_stack([rows[name] for name in rows.schema.names if name.startswith("weeks_")])
        bought = np.unpackbits(masks.view(np.uint8), axis=1, count=weeks, bitorder="little")
        keys, spend, recent, earlier = (
            np.asarray(rows[name]) for name in ("record", "spend", "recent_spend", "earlier_spend")
        )
        return cls(Records(keys), bought, spend, recent, earlier, recent_weeks)

    def total(self, by_week: np.ndarray) -> np.ndarray:
        """Sum each column of `by_week` over the weeks in which a customer bought. Return one row per column.

        Multiples of 1/1024 add up exactly, so the sums do not depend on which customers share a batch.
        """
        exact = (np.ceil(1024 * by_week) / 1024).astype(np.float32)
        return (self.bought.astype(np.float32) @ exact).T.astype(float)

    def before_recent_weeks(self) -> tuple["History", np.ndarray]:
        """Return the history as it was `recent_weeks` ago, and which of today's customers it holds."""
        recent, known = self.recent_weeks, self.records.first_week >= self.recent_weeks
        bought, first_week = self.bought[known, recent:], self.records.first_week[known] - recent
        keys = ((bought.sum(axis=1, dtype=np.int64) - 1) * KEY_BASE + first_week) * KEY_BASE + bought.argmax(axis=1)
        spend, unknown = (self.spend - self.recent_spend)[known], np.full(len(keys), np.nan)
        return History(Records(keys), bought, spend, self.earlier_spend[known], unknown, recent), known
