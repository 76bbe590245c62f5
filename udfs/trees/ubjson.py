"""Read the UBJSON that XGBoost writes. Asking XGBoost would mean importing it, which takes seconds."""

import io
from typing import Any

import numpy as np

NUMBERS = {
    marker.encode(): np.dtype(f">{kind}")
    for marker, kind in {"i": "i1", "U": "u1", "I": "i2", "l": "i4", "L": "i8", "d": "f4", "D": "f8"}.items()
}
CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def loads(data: bytes) -> Any:
    """Return the document, with its typed lists as NumPy arrays."""
    read = io.BytesIO(data).read

    def value(marker: bytes) -> Any:
        if marker in NUMBERS:
            return np.frombuffer(read(NUMBERS[marker].itemsize), NUMBERS[marker]).item()
        if marker == b"S":
            return read(value(read(1))).decode()
        if marker == b"{":
            return {read(value(size)).decode(): value(read(1)) for size in iter(lambda: read(1), b"}")}
        if marker == b"[":
            kind = None
            if read(1) == b"$":
                kind, _ = NUMBERS[read(1)], read(1)
            count = value(read(1))  # XGBoost gives every list its length.
            if kind is None:
                return [value(read(1)) for _ in range(count)]
            return np.frombuffer(read(count * kind.itemsize), kind)
        return CONSTANTS[marker]

    return value(read(1))
