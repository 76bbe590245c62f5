"""Turn rows into the matrix that a model reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class ModelError(ValueError):
    """A model was given rows that it cannot score. The message is meant for the user."""


@dataclass(frozen=True)
class Feature:
    """One input column: a number, or text with the levels seen in training."""

    name: str
    levels: Sequence[str] | None = None

    @cached_property
    def _level_array(self) -> pa.Array:
        return pa.array(self.levels, pa.string())

    def encode(self, column: pa.Array) -> np.ndarray:
        """Return the column as numbers. A missing value or an unseen level is NaN."""
        if self.levels is not None:
            column = pc.index_in(column.cast(pa.string()), self._level_array)
        elif not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
            try:
                column = column.cast(pa.float64())
            except pa.ArrowException as error:
                raise ModelError(f"Feature {self.name!r} must be a number, as it was in training. {error}") from None
        return column.to_numpy(zero_copy_only=False)


def columns_named(rows: pa.RecordBatch | pa.Table, names: Sequence[str]) -> list[pa.Array]:
    """Return the named columns, matched in any letter case."""
    position = {name.casefold(): index for index, name in enumerate(rows.schema.names)}
    if missing := [name for name in names if name.casefold() not in position]:
        raise ModelError(f"The model needs the column {', '.join(map(repr, missing))}, which these rows lack.")
    return [rows.column(position[name.casefold()]) for name in names]


def matrix(features: Sequence[Feature], rows: pa.RecordBatch | pa.Table) -> np.ndarray:
    """Return one float32 row per row and one column per feature, stored column by column."""
    values = np.empty((rows.num_rows, len(features)), np.float32, order="F")
    for index, column in enumerate(columns_named(rows, [feature.name for feature in features])):
        values[:, index] = features[index].encode(column)
    return values
