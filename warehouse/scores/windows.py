"""How far back each step looks, in periods. `benchmarks/set_accuracy.py windows` tries other lengths."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Windows:
    training: int  # A model learns from at most this many.
    pooling: int  # A small segment's curve pools at most this many.
    drift: int  # The floor allows for the drift seen in this many.
    counts: int  # How many will convert is forecast from this many. A set of them must fit in 61 bits.
    young: int  # Features look back about this far, so a model trained on less has not seen them full-grown.


WINDOWS = {
    "week": Windows(training=13, pooling=26, drift=13, counts=61, young=65),
    "month": Windows(training=6, pooling=12, drift=6, counts=39, young=15),
    "quarter": Windows(training=4, pooling=4, drift=4, counts=17, young=5),
}
