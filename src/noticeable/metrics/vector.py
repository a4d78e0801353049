"""Explicit float32 vectors for Numba kernels, on any processor.

A `Vector` is an LLVM vector of any length, which LLVM splits over the registers that the processor
has; `LANES` fills one register. Every operation rounds as IEEE 754 says and none is reordered or
fused, so results do not depend on the processor. A plain number may stand in for either operand: it
is rounded to float32 and repeated. A `Pointer` counts in elements and checks no bounds.

Everything here works in compiled code only. Each function's body emits its LLVM instructions, and
the lengths it takes must be compile-time constants.
"""

import inspect
import operator
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils, codegen

# Numba's extension interface has no type annotations.
_numba: Any = numba
_types: Any = numba.types
_extending: Any = extending
_cgutils: Any = cgutils
_codegen: Any = codegen

Vector = Any
Pointer = Any
Quad = tuple[Vector, Vector, Vector, Vector]

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


def _register_lanes() -> int:
    """NOTICEABLE_LANES overrides the choice, so that one machine can test every width."""
    if (forced := os.environ.get("NOTICEABLE_LANES")) in ("4", "8", "16"):
        return int(forced)
    features = _numba.config.CPU_FEATURES
    enabled = (_codegen.get_host_cpu_features() if features is None else features).split(",")
    return 16 if "+avx512f" in enabled else 8 if "+avx" in enabled else 4


LANES = _register_lanes()


class _VectorType(_types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Vector{lanes}")


class _PointerType(_types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Pointer_{dtype}")


@_extending.register_model(_VectorType)
def _vector_model(manager: Any, kind: _VectorType) -> Any:
    return _extending.models.PrimitiveModel(manager, kind, ir.VectorType(_FLOAT, kind.lanes))


@_extending.register_model(_PointerType)
def _pointer_model(manager: Any, kind: _PointerType) -> Any:
    element = manager.lookup(kind.dtype).get_data_type()
    return _extending.models.PrimitiveModel(manager, kind, element.as_pointer())


def _first_vector(*kinds: Any) -> _VectorType | None:
    return next((kind for kind in kinds if isinstance(kind, _VectorType)), None)


def _lower(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Hand `emit` LLVM values: numbers as vectors beside a vector's operands, lengths as ints."""
    names = list(inspect.signature(emit).parameters)[1:]

    def lower(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        vector = _first_vector(*signature.args, signature.return_type)
        arguments = []
        for name, kind, value in zip(names, signature.args, values, strict=True):
            if name == "lanes":
                value = kind.literal_value
            elif name in ("a", "b", "c", "d") and vector and kind != vector:
                value = _repeat(builder, context.cast(builder, value, kind, _types.float32), vector.lanes)
            elif isinstance(kind, _types.Array):
                value = context.make_array(kind)(context, builder, value).data
            arguments.append(value)
        result = emit(builder, *arguments)
        if isinstance(result, list):
            return context.make_tuple(builder, signature.return_type, result)
        return context.get_dummy_value() if result is None else result

    return lower


def _instruction(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make an emitter callable from kernels, without its builder. `result` gives its return type."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def typer(context: Any, *kinds: Any) -> Any:
            return result(*kinds)(*kinds), _lower(emit)

        typer.__signature__ = inspect.signature(emit)  # type: ignore[attr-defined]
        typer.__name__, typer.__doc__ = emit.__name__, emit.__doc__
        return _extending.intrinsic(prefer_literal=True)(typer)  # type: ignore[no-any-return]

    return define


_elementwise = _instruction(_first_vector)
_statement = _instruction(lambda *_: _types.none)


def _pick(builder: Any, first: Any, second: Any, lanes: Iterable[int]) -> Any:
    indices = list(lanes)
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(indices)), indices))


def _repeat(builder: Any, number: Any, lanes: int) -> Any:
    one = builder.insert_element(ir.Constant(ir.VectorType(_FLOAT, 1), ir.Undefined), number, _INT(0))
    return _pick(builder, one, one, [0] * lanes)


def _as_vector(builder: Any, pointer: Any, lanes: int) -> Any:
    return builder.bitcast(pointer, ir.VectorType(pointer.type.pointee, lanes).as_pointer())


def _read(builder: Any, pointer: Any, lanes: int) -> Any:
    return builder.load(_as_vector(builder, pointer, lanes), align=1)


def _write(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(value, _as_vector(builder, pointer, value.type.count), align=1)


def _call(builder: Any, name: str, *operands: Any) -> Any:
    kind = operands[0].type
    signature = ir.FunctionType(kind, [kind] * len(operands))
    function = _cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{kind.count}f32")
    return builder.call(function, operands)


def _transpose_fours(builder: Any, rows: Sequence[Any]) -> list[Any]:
    """Transpose each 4×4 block of four vectors. No element leaves its 128 bits, which is the cheap kind."""

    def weave(first: Any, second: Any, order: Sequence[int]) -> Any:
        lanes = (block + i % 4 + i // 4 * LANES for block in range(0, LANES, 4) for i in order)
        return _pick(builder, first, second, lanes)

    halves = [[weave(*rows[i : i + 2], order) for i in (0, 2)] for order in ((0, 4, 1, 5), (2, 6, 3, 7))]
    return [weave(*pair, order) for pair in halves for order in ((0, 1, 4, 5), (2, 3, 6, 7))]


def _define_operator(symbol: Any, instruction: str) -> None:
    _extending.type_callable(symbol)(lambda _: lambda a, b: _first_vector(a, b))
    lower = _lower(lambda builder, a, b: getattr(builder, instruction)(a, b))
    for kinds in ((_VectorType, _VectorType), (_VectorType, _types.Number), (_types.Number, _VectorType)):
        _extending.lower_builtin(symbol, *kinds)(lower)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
_extending.type_callable(operator.add)(lambda _: lambda a, b: a if isinstance(a, _PointerType) else None)
_extending.lower_builtin(operator.add, _PointerType, _types.Integer)(
    _lower(lambda builder, pointer, count: builder.gep(pointer, [count]))
)


@_instruction(lambda array: _PointerType(array.dtype))
def address(builder: Any, array: Any) -> Pointer:
    """The first element of an array, which the kernel's caller must keep alive."""
    return array


@_instruction(lambda _, lanes: _VectorType(lanes.literal_value))
def splat(builder: Any, a: Any, lanes: int) -> Vector:
    """The number `a` in every lane."""
    return a


@_instruction(lambda _, lanes: _VectorType(lanes.literal_value))
def load(builder: Any, pointer: Pointer, lanes: int) -> Vector:
    return _read(builder, pointer, lanes)


@_statement
def store(builder: Any, pointer: Pointer, a: Vector) -> None:
    _write(builder, pointer, a)


@_instruction(lambda _, lanes: _types.UniTuple(_VectorType(lanes.literal_value), 3))
def load_rgb(builder: Any, pointer: Pointer, lanes: int) -> list[Vector]:
    """Split interleaved pixels, of floats or unsigned integers, into three vectors."""
    samples = _read(builder, pointer, 3 * lanes)
    channels = [_pick(builder, samples, samples, range(first, 3 * lanes, 3)) for first in range(3)]
    if samples.type.element == _FLOAT:
        return channels
    return [builder.uitofp(channel, ir.VectorType(_FLOAT, lanes)) for channel in channels]


@_instruction(lambda *_: _types.UniTuple(_VectorType(LANES), 4))
def load_columns(builder: Any, pointer: Pointer, stride: Any) -> list[Vector]:
    """Four neighbouring columns of `LANES` rows, one vector a column."""
    rows = [
        _read(builder, builder.gep(pointer, [builder.mul(stride, stride.type(y))]), 4) for y in range(LANES)
    ]
    stacked = []
    for first in range(4):
        parts = rows[first::4]
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [_pick(builder, low, high, range(2 * low.type.count)) for low, high in pairs]
        stacked += parts
    return _transpose_fours(builder, stacked)


@_statement
def store_columns(builder: Any, pointer: Pointer, stride: Any, columns: Quad) -> None:
    """The reverse of `load_columns`."""
    stacked = _transpose_fours(builder, _cgutils.unpack_tuple(builder, columns))
    for y in range(LANES):
        row = _pick(builder, stacked[y % 4], stacked[y % 4], range(y - y % 4, y - y % 4 + 4))
        _write(builder, builder.gep(pointer, [builder.mul(stride, stride.type(y))]), row)


@_statement
def prefetch(builder: Any, pointer: Pointer) -> None:
    """Ask for a cache line ahead of its use. Any address is harmless."""
    byte_pointer = ir.IntType(8).as_pointer()
    signature = ir.FunctionType(ir.VoidType(), [byte_pointer, _INT, _INT, _INT])
    function = _cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    read, second_level, data = _INT(0), _INT(2), _INT(1)
    builder.call(function, [builder.bitcast(pointer, byte_pointer), read, second_level, data])


@_instruction(lambda a: _types.UniTuple(_VectorType(a.lanes // 2), 2))
def evens_and_odds(builder: Any, a: Vector) -> list[Vector]:
    return [_pick(builder, a, a, range(first, a.type.count, 2)) for first in range(2)]


@_elementwise
def fma(builder: Any, a: Vector, b: Vector, c: Vector) -> Vector:
    """a·b + c, rounded once. A processor without the instruction does it slowly, in software."""
    return _call(builder, "fma", a, b, c)


@_elementwise
def negated(builder: Any, a: Vector) -> Vector:
    return builder.fneg(a)


@_elementwise
def absolute(builder: Any, a: Vector) -> Vector:
    return _call(builder, "fabs", a)


@_elementwise
def where_greater(builder: Any, a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    """c where a > b, and d elsewhere."""
    return builder.select(builder.fcmp_ordered(">", a, b), c, d)


@_elementwise
def from_exponent(builder: Any, a: Vector, base: Any, step: Any) -> Vector:
    """The float whose bits are base − step·(a's biased exponent), for a ≥ 0: a first guess at a power."""
    integers = ir.VectorType(_INT, a.type.count)
    base, step = (
        builder.bitcast(
            _repeat(builder, builder.bitcast(builder.trunc(n, _INT), _FLOAT), a.type.count), integers
        )
        for n in (base, step)
    )
    exponent = builder.lshr(builder.bitcast(a, integers), ir.Constant(integers, [23] * a.type.count))
    return builder.bitcast(builder.sub(base, builder.mul(exponent, step)), a.type)
