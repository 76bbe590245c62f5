"""Take apart the batch of rows that DuckDB hands to a UDF."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from liftdb.udfs.inputs.features import ModelError


def as_rows(row: pa.ChunkedArray) -> pa.RecordBatch:
    """Return a STRUCT argument, which is what a table alias becomes, as columns."""
    if not pa.types.is_struct(row.type):
        raise ModelError("Pass the whole row by its table's alias, as in `predict_score('scores', t) from mytable t`.")
    return pa.RecordBatch.from_struct_array(row.chunk(0) if row.num_chunks == 1 else row.combine_chunks())


def as_numbers(column: pa.ChunkedArray) -> np.ndarray:
    """Return integers or doubles that have no NULL. Unlike `to_numpy`, this lets no other thread run meanwhile."""
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    kind = np.dtype(f"{'f' if pa.types.is_floating(array.type) else 'i'}{array.type.byte_width}")
    return np.frombuffer(array.buffers()[1], kind, len(array), array.offset * kind.itemsize)


def as_doubles(values: np.ndarray) -> pa.Array:
    """The same the other way. NaN stays NaN."""
    return pa.Array.from_buffers(pa.float64(), len(values), [None, pa.py_buffer(np.ascontiguousarray(values))])


def by_key(keys: pa.ChunkedArray | pa.Array, rows: Any, compute: Callable[[Any, Any], np.ndarray]) -> np.ndarray:
    """Return `compute(key, its rows)` for each distinct key, in row order. A batch usually has one key."""
    if pa.types.is_dictionary(keys.type):  # An ENUM.
        keys = keys.cast(keys.type.value_type)
    if len(keys) and keys[1:].equals(keys[:-1]):
        return compute(keys[0].as_py(), rows)
    coded = (keys.combine_chunks() if isinstance(keys, pa.ChunkedArray) else keys).dictionary_encode("encode")
    codes = coded.indices.to_numpy()
    positions = [np.flatnonzero(codes == code) for code in range(len(coded.dictionary))]
    parts = [
        compute(key, rows[own] if isinstance(rows, np.ndarray) else rows.take(own))
        for key, own in zip(coded.dictionary.to_pylist(), positions, strict=True)
    ]
    return np.concatenate(parts)[np.argsort(np.concatenate(positions))] if parts else np.empty(0)


def find(known: Mapping[Any, Any], name: str, what: str) -> Any:
    if name not in known:
        names = sorted(known)
        raise ModelError(f"There is no {what} {name!r}. Found: {', '.join(map(repr, names[:8])) or 'none'}.")
    return known[name]
