"""Lanes: 32 numbers that kernels treat as one value, which the compiler maps onto SIMD registers.

Arithmetic works lane by lane, and a scalar operand stands for itself in every lane. A comparison gives a mask: an
integer whose bit i holds the answer for lane i.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

WIDTH = 32
EVERY_LANE = 2**WIDTH - 1

Lanes = Any
"""The annotation for lanes, which exist only in compiled code."""

intrinsic: Callable[[Any], Any] = extending.intrinsic  # Its own annotation counts the typing context as an argument.


class LanesType(types.Type):
    def __init__(self, dtype: types.Number) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


def _operation(result: Any, operands: tuple[Any, ...], emit: Callable[..., Any], like: Any = None) -> Any:
    """An intrinsic that emits `emit(builder, *operands)`, with its scalar operands spread over lanes `like` these."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def widen(value: Any, kind: Any) -> Any:
            if like is None or kind == like:
                return value
            empty = context.get_value_type(like)(ir.Undefined)
            first = builder.insert_element(empty, context.cast(builder, value, kind, like.dtype), ir.IntType(32)(0))
            return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), WIDTH)(None))

        return emit(builder, *map(widen, values, signature.args))

    return result(*operands), generate


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call the LLVM intrinsic `name` for the vector type of the last argument."""
    suffix = f"v{WIDTH}{arguments[-1].type.element.intrinsic_name}"
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, arguments, fastmath=("reassoc", "nnan", "nsz") if "reduce" in name else ())


def _binary(symbol: Any, emit: Callable[..., Any], result: Any = None) -> None:
    def operation(a: Any, b: Any) -> Any:
        like = a if isinstance(a, LanesType) else b
        return _operation(result or like, (a, b), emit, like)

    @extending.type_callable(symbol)
    def choose(_: Any) -> Any:
        return lambda a, b: operation(a, b)[0] if isinstance(a, LanesType) or isinstance(b, LanesType) else None

    @extending.lower_builtin(symbol, LanesType, LanesType)
    @extending.lower_builtin(symbol, LanesType, types.Number)
    @extending.lower_builtin(symbol, types.Number, LanesType)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return operation(*signature.args)[1](context, builder, signature, values)


def _comparison(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        compare = builder.icmp_signed if isinstance(a.type.element, ir.IntType) else builder.fcmp_ordered
        return builder.zext(builder.bitcast(compare(symbol, a, b), ir.IntType(WIDTH)), ir.IntType(64))

    return emit


_binary(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_binary(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_binary(operator.sub, lambda builder, a, b: builder.fsub(a, b))
_binary(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_binary(operator.lt, _comparison("<"), types.int64)
_binary(operator.le, _comparison("<="), types.int64)
_binary(operator.gt, _comparison(">"), types.int64)
_binary(operator.eq, _comparison("=="), types.int64)


def _extreme(symbol: str) -> Any:
    @intrinsic
    def pick(_: Any, a: Any, b: Any) -> Any:
        return _operation(a, (a, b), lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b), a)

    return pick


def _each(name: str) -> Any:
    @intrinsic
    def apply(_: Any, a: Any) -> Any:
        return _operation(a, (a,), lambda builder, a: _call(builder, name, a.type, a))

    return apply


def _across(name: str, *start: float) -> Any:
    @intrinsic
    def reduce(_: Any, a: Any) -> Any:
        def emit(builder: Any, a: Any) -> Any:
            return _call(builder, f"vector.reduce.{name}", a.type.element, *map(a.type.element, start), a)

        return _operation(a.dtype, (a,), emit)

    return reduce


def _convert(a: LanesType, dtype: Any, *unused: Any) -> Any:
    def emit(builder: Any, a: Any, *_: Any) -> Any:
        if dtype == types.float32:
            return builder.fptrunc(a, ir.VectorType(ir.FloatType(), WIDTH))
        return builder.fpext(a, ir.VectorType(ir.DoubleType(), WIDTH))

    return _operation(LanesType(dtype), (a, *unused), emit)


minimum, maximum = _extreme("<"), _extreme(">")
absolute, sqrt = _each("fabs"), _each("sqrt")
total, smallest, largest = _across("fadd", 0.0), _across("fmin"), _across("fmax")


@intrinsic
def single(_: Any, a: Any) -> Any:
    return _convert(a, types.float32)


@intrinsic
def double(_: Any, a: Any) -> Any:
    return _convert(a, types.float64)


@intrinsic
def like(_: Any, a: Any, array: Any) -> Any:
    """The lanes in the precision of the array."""
    return _convert(a, array.dtype, array)


@intrinsic
def spread(_: Any, value: Any, array: Any) -> Any:
    """The value in every lane, with the type of the array's elements."""
    lanes = LanesType(array.dtype)
    _, generate = _operation(lanes, (value,), lambda builder, value: value, lanes)
    return lanes(value, array), lambda context, builder, signature, values: generate(
        context, builder, signature, values[:1]
    )


@intrinsic
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """a in the lanes of the mask, and b in the others."""
    like = a if isinstance(a, LanesType) else b

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.bitcast(builder.trunc(values[0], ir.IntType(WIDTH)), ir.VectorType(ir.IntType(1), WIDTH))
        pair, select = _operation(like, (a, b), lambda builder, a, b: builder.select(chosen, a, b), like)
        return select(context, builder, pair, values[1:])

    return like(types.int64, a, b), generate


@intrinsic
def first_lane(_: Any, mask: Any) -> Any:
    """The lowest lane in a mask that is not empty. `mask &= mask - 1` then drops it."""
    return _operation(types.int64, (types.int64,), lambda builder, mask: builder.cttz(mask, cgutils.true_bit))


@intrinsic
def count_lanes(_: Any, mask: Any) -> Any:
    return _operation(types.int64, (types.int64,), lambda builder, mask: builder.ctpop(mask))


def _address(context: Any, builder: Any, kind: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, row).data
    return builder.bitcast(data, context.get_value_type(LanesType(kind.dtype)).as_pointer())


@intrinsic
def load(_: Any, row: Any) -> Any:
    """The first 32 numbers of a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, row, values[0]), align=1)

    return (LanesType(row.dtype)(row), generate) if row.layout == "C" else None


@intrinsic
def store(_: Any, row: Any, lanes: Any) -> Any:
    """Write the first 32 numbers of a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[1], _address(context, builder, row, values[0]), align=1)

    return (types.none(row, lanes), generate) if row.layout == "C" and lanes == LanesType(row.dtype) else None


@intrinsic
def prefetch(_: Any, row: Any) -> Any:
    """Ask for the start of an array to be brought into the processor's cache, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(context.make_array(row)(context, builder, values[0]).data, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # For reading, to keep, as data.

    return types.none(row), generate
