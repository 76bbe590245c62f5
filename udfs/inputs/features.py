"""Turn rows into the matrix that a model reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BATCH_ROWS = 65_536
SPACES = " \t\u00a0\u202f\u3000"  # As in sql/load/cells.sql.
NUMBERS = {kind.id for kind in (pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.float32(), pa.float64())}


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

    def encode(self, column: pa.Array) -> pa.Array:
        """Return the column as numbers. An unseen level is missing."""
        if self.levels is not None:
            return self._level_numbers(column.cast(pa.string()))
        try:
            return column.cast(pa.float64())
        except pa.ArrowException as error:
            raise ModelError(f"Feature {self.name!r} must be a number, as it was in training. {error}") from None

    def _level_numbers(self, text: pa.Array) -> pa.Array:
        """Loading removed the spaces around the training rows' text, and a UDF may get rows that were never loaded."""
        found = pc.index_in(text, self._level_array)
        if found.null_count == text.null_count:
            return found
        return pc.coalesce(found, pc.index_in(pc.utf8_trim(text, SPACES), self._level_array))


def _positions(rows: pa.RecordBatch | pa.Table, names: Sequence[str]) -> list[int]:
    position = {name.casefold(): index for index, name in enumerate(rows.schema.names)}
    try:
        return [position[name.casefold()] for name in names]
    except KeyError:
        missing = ", ".join(repr(name) for name in names if name.casefold() not in position)
        raise ModelError(f"The model needs the column {missing}, which these rows lack.") from None


def columns_named(rows: pa.RecordBatch | pa.Table, names: Sequence[str]) -> list[pa.Array]:
    """Return the named columns, matched in any letter case."""
    return [rows.column(position) for position in _positions(rows, names)]


def matrix(features: Sequence[Feature], rows: pa.RecordBatch | pa.Table) -> np.ndarray:
    """Return one float32 row per row and one column per feature, stored column by column. NaN is missing."""
    chosen = rows.select(_positions(rows, [feature.name for feature in features]))
    if isinstance(chosen, pa.RecordBatch) and chosen.num_rows and features:
        return _stacked(features, chosen)
    values, start = np.empty((rows.num_rows, len(features)), np.float32, order="F"), 0
    for batch in pa.table(chosen).to_batches(BATCH_ROWS) if values.size else ():
        values[start : (start := start + batch.num_rows)] = matrix(features, batch)
    return values


def _stacked(features: Sequence[Feature], columns: pa.RecordBatch) -> np.ndarray:
    """Copy all the columns in one call: a call for each, under the GIL, would cost as much as the trees."""
    for index, (feature, kind) in enumerate(zip(features, columns.schema.types, strict=True)):
        if feature.levels is not None or kind.id not in NUMBERS:
            columns = columns.set_column(index, feature.name, feature.encode(columns.column(index)))
    with np.errstate(over="ignore"):  # Beyond float32 is as good as infinite.
        return columns.to_tensor(null_to_nan=True, row_major=False).to_numpy().astype(np.float32, copy=False)
