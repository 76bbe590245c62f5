"""What the value model knows of each customer. Weeks are counted back from the cut-off, so week 0 is the newest."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class History:
    bought: np.ndarray  # By customer and week: 1 if they bought in it, else 0.
    first_week: np.ndarray
    spend: np.ndarray  # All of it. Like the next two, it is net of refunds.
    recent_spend: np.ndarray  # In the last `recent_weeks`.
    earlier_spend: np.ndarray  # In as many weeks before those.
    recent_weeks: int

    @classmethod
    def read(cls, rows: pa.RecordBatch | pa.Table, weeks: int, recent_weeks: int) -> "History":
        """Read the rows of `histories` in sql/value/histories.sql, where each column weeks_N holds 64 weeks as bits."""
        masks = np.column_stack([rows[name] for name in rows.schema.names if name.startswith("weeks_")])
        bought = np.unpackbits(masks.view(np.uint8), axis=1, count=weeks, bitorder="little")
        first_week, spend, recent, earlier = (
            np.asarray(rows[name]) for name in ("first_week", "spend", "recent_spend", "earlier_spend")
        )
        return cls(bought, first_week, spend, recent, earlier, recent_weeks)

    @property
    def last_week(self) -> np.ndarray:
        return self.bought.view(bool).argmax(axis=1)

    def total(self, by_week: np.ndarray) -> np.ndarray:
        """Sum each column of `by_week` over the weeks in which a customer bought. Return one row per column.

        Multiples of 1/256 add up exactly, so the sums do not depend on which customers share a batch.
        """
        exact = (np.rint(256 * by_week) / 256).astype(np.float32)
        return (self.bought.astype(np.float32) @ exact).T.astype(float)

    def before_recent_weeks(self) -> tuple["History", np.ndarray]:
        """Return the history as it was `recent_weeks` ago, and which of today's customers it holds."""
        known = self.first_week >= self.recent_weeks
        earlier = History(
            self.bought[known, self.recent_weeks :],
            self.first_week[known] - self.recent_weeks,
            (self.spend - self.recent_spend)[known],
            self.earlier_spend[known],
            np.full(known.sum(), np.nan),
            self.recent_weeks,
        )
        return earlier, known
