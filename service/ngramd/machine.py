"""Machine operations that Numba lacks, written as portable LLVM for use inside kernels.

Indexes are never negative here, which spares the test that Numba adds to every subscript.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

if TYPE_CHECKING:
    from collections.abc import Callable

    def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]: ...

else:
    from numba.extending import intrinsic

LANES = 16  # 32-bit numbers in one cache line, compared at once

_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)

# Indexing with `u(i)` tells Numba that i is not negative.
u: Any = np.uint64


def _address(context: Any, builder: Any, signature: Any, args: Any, reach: int = 0) -> Any:
    """The address of args[0][args[1]]. NUMBA_BOUNDSCHECK checks `reach` items from there."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.int64)
    if reach and context.enable_boundscheck:
        for edge in (index, builder.add(index, _I64(reach - 1))):
            cgutils.do_boundscheck(context, builder, edge, array.nitems)
    return builder.gep(array.data, [index])


def _repeated(builder: Any, number: Any, vector: Any) -> Any:
    """A vector with an int64's low bits in every lane."""
    first = builder.insert_element(vector(None), builder.trunc(number, vector.element), _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, vector.count)(None))


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start loading array[index] into the cache. Any index is safe."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = builder.bitcast(_address(context, builder, signature, args), _I8.as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep_close, data = _I32(0), _I32(3), _I32(1)
        builder.call(function, [pointer, read, keep_close, data])

    return types.void(array, index), build


@intrinsic
def load_int64(typing: Any, data: Any, offset: Any) -> Any:
    """The eight bytes at any offset of a byte array, little-endian."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _address(context, builder, signature, args, reach=8)
        return builder.load(builder.bitcast(pointer, _I64.as_pointer()), align=1)

    return types.int64(data, offset), build


@intrinsic
def load_constant(typing: Any, records: Any, index: Any, field: Any) -> Any:
    """A record's int64 field, by position, that never changes and so may stay in a register."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _address(context, builder, signature, args, reach=1)
        value = builder.load(builder.gep(builder.bitcast(pointer, _I64.as_pointer()), [args[2]]))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    return types.int64(records, index, types.int64), build


@intrinsic
def store_int64(typing: Any, data: Any, offset: Any, value: Any) -> Any:
    """Write eight bytes at any offset of a byte array, little-endian."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = _address(context, builder, signature, args, reach=8)
        builder.store(args[2], builder.bitcast(pointer, _I64.as_pointer()), align=1)

    return types.void(data, offset, types.int64), build


def _comparing_lanes(operator: str) -> Any:
    def compare(typing: Any, numbers: Any, start: Any, number: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            vector = ir.VectorType(_I32, LANES)
            pointer = _address(context, builder, signature, args, reach=LANES)
            values = builder.load(builder.bitcast(pointer, vector.as_pointer()), align=4)
            passed = builder.icmp_signed(operator, values, _repeated(builder, args[2], vector))
            return builder.zext(builder.bitcast(passed, ir.IntType(LANES)), _I64)

        return types.uint64(numbers, start, types.int64), build

    return intrinsic(compare)


# Each takes (numbers, start, number), and compares the LANES int32 numbers from `start` with
# `number` at once. The result is a uint64 with a bit set for each that passes.
lanes_above, lanes_equal = _comparing_lanes(">"), _comparing_lanes("==")


@intrinsic
def bytes_with(typing: Any, data: Any, start: Any, flags: Any) -> Any:
    """A uint64 with a bit for each of the 64 bytes from `start`, set if it has any of `flags`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(_I8, 64)
        pointer = _address(context, builder, signature, args, reach=64)
        values = builder.load(builder.bitcast(pointer, vector.as_pointer()), align=1)
        flagged = builder.and_(values, _repeated(builder, args[2], vector))
        return builder.bitcast(builder.icmp_unsigned("!=", flagged, vector(None)), _I64)

    return types.uint64(data, start, types.int64), build


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    """How many bits of a uint64 are set."""
    return types.int64(types.uint64), lambda _, ops, __, args: ops.ctpop(*args)


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of a uint64's lowest set bit, or 64."""
    return types.int64(types.uint64), lambda _, ops, __, args: ops.cttz(*args, cgutils.false_bit)


@intrinsic
def leading_zeros(typing: Any, bits: Any) -> Any:
    """How many of a uint64's bits lie above its highest set bit."""
    return types.int64(types.uint64), lambda _, ops, __, args: ops.ctlz(*args, cgutils.false_bit)


@intrinsic
def select(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if condition else if_false`, for conditions that a processor cannot predict."""
    kind = typing.unify_types(types.unliteral(if_true), types.unliteral(if_false))

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return kind(types.boolean, kind, kind), build


@intrinsic
def float_from_bits(typing: Any, bits: Any) -> Any:
    """The float64 that has these bits."""
    return types.float64(types.int64), lambda _, ops, __, args: ops.bitcast(*args, ir.DoubleType())


@intrinsic
def bits_of_float(typing: Any, value: Any) -> Any:
    """The bits of a float64. Positive floats and their bits sort alike."""
    return types.int64(types.float64), lambda _, ops, __, args: ops.bitcast(*args, _I64)
