"""The kernel's inner loop, in explicit vectors.

Left to itself, the compiler takes narrow vectors and writes the leaves to memory after every few splits. Here a
strip of rows stays in registers through a whole tree. LLVM cuts the vectors to whatever the processor has.
Numba's cache does not notice a change to this file: touch kernel.py too.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

STRIP = 256  # Rows replayed together.
BYTES, WORDS = ir.VectorType(ir.IntType(8), STRIP), ir.VectorType(ir.IntType(32), STRIP // 4)


@intrinsic
def replay(_: Any, coded: Any, splits: Any, leaf: Any) -> Any:
    """replay(coded, splits, leaf) fills `leaf` with the leaf that each row of a strip reaches in one tree.

    `coded` has STRIP bytes for each column. A row of `splits` has a column, and then a mask, a limit, and the leaves
    from and to which it moves rows, each as a byte four times over. All three arrays must be contiguous.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        coded, splits, leaf = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, arguments, strict=True)
        )
        reached = cgutils.alloca_once(builder, BYTES)
        builder.store(BYTES(None), reached)
        with cgutils.for_range(builder, builder.extract_value(splits.shape, 0)) as loop:
            split = builder.gep(splits.data, [builder.mul(loop.index, loop.index.type(5))])
            column, *test = (builder.load(cgutils.gep(builder, split, field)) for field in range(5))
            mask, limit, source, target = (_for_every_row(builder, word) for word in test)
            values = builder.load(builder.gep(builder.bitcast(coded.data, BYTES.as_pointer()), [column]), align=1)
            before = builder.load(reached)
            passes = builder.icmp_unsigned(">", builder.and_(values, mask), limit)
            moves = builder.and_(builder.icmp_unsigned("==", before, source), passes)
            builder.store(builder.select(moves, target, before), reached)
        builder.store(builder.load(reached), builder.bitcast(leaf.data, BYTES.as_pointer()), align=1)

    return types.void(coded, splits, leaf), generate


def _for_every_row(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    """A processor repeats a word as it loads it, where a single byte would take another step."""
    first = builder.insert_element(WORDS(None), word, word.type(0))
    return builder.bitcast(builder.shuffle_vector(first, first, WORDS(None)), BYTES)
