"""Explicit float32 vectors for Numba kernels, on any processor.

A `Vector` is one or more of the processor's registers, each of `LANES` floats. An operation on a long
vector is issued for all its registers before the next begins, which hides latency. Every operation
rounds as IEEE 754 says, and none is reordered or fused, so results do not depend on the processor. A
plain number may stand in for any operand: it is rounded to float32 and repeated. A `Pointer` counts
in elements and checks no bounds.

Everything here works in compiled code only. Each function's body emits its LLVM instructions; kernels
call it without `builder`, and with compile-time constants for `lanes`, `stride` and colours' weights.
"""

import inspect
import operator
import os
from collections.abc import Callable, Iterable, Sequence
from functools import reduce, wraps
from itertools import repeat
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


def _register_lanes() -> int:
    """NOTICEABLE_LANES overrides the choice, so that one machine can test every width."""
    if (forced := os.environ.get("NOTICEABLE_LANES")) in ("4", "8", "16"):
        return int(forced)
    features = _numba.config.CPU_FEATURES
    enabled = (_codegen.get_host_cpu_features() if features is None else features).split(",")
    return 16 if "+avx512f" in enabled else 8 if "+avx" in enabled else 4


LANES = _register_lanes()

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(_FLOAT, LANES), ir.VectorType(_INT, LANES)


class _VectorType(_types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Vector{lanes}")

    def model(self, manager: Any) -> Any:
        return ir.ArrayType(_FLOATS, self.lanes // LANES)


class _PointerType(_types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Pointer_{dtype}")

    def model(self, manager: Any) -> Any:
        return manager.lookup(self.dtype).get_data_type().as_pointer()


for _kind in (_VectorType, _PointerType):
    _extending.register_model(_kind)(
        lambda manager, kind: _extending.models.PrimitiveModel(manager, kind, kind.model(manager))
    )


def _first_vector(*kinds: Any) -> _VectorType | None:
    return next((kind for kind in kinds if isinstance(kind, _VectorType)), None)


def _lower(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Hand `emit` each vector as a list of registers, and take its result in the same form.

    Arguments named a to d are operands, and become vectors if they are numbers.
    """
    names = list(inspect.signature(emit).parameters)[1:]

    def lower(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        def unpack(name: str, kind: Any, value: Any) -> Any:
            if name in ("lanes", "stride", "red", "green", "blue"):
                return kind.literal_value
            if isinstance(kind, _VectorType):
                return _cgutils.unpack_tuple(builder, value)
            if name in ("a", "b", "c", "d"):
                register = _repeat(builder, context.cast(builder, value, kind, _types.float32))
                return [register] * (signature.return_type.lanes // LANES)
            if isinstance(kind, _types.Array):
                return context.make_array(kind)(context, builder, value).data
            return value

        result = emit(builder, *map(unpack, names, signature.args, values))
        if isinstance(signature.return_type, _types.UniTuple):
            vectors = [_cgutils.pack_array(builder, [register]) for register in result]
            return context.make_tuple(builder, signature.return_type, vectors)
        if isinstance(signature.return_type, _VectorType):
            return _cgutils.pack_array(builder, result)
        return context.get_dummy_value() if result is None else result

    return lower


def _instruction(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make an emitter callable from kernels. `result` gives its return type from its arguments' types."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def typer(context: Any, *kinds: Any) -> Any:
            return result(*kinds)(*kinds), _lower(emit)

        typer.__signature__ = inspect.signature(emit)  # type: ignore[attr-defined]
        typer.__name__, typer.__doc__ = emit.__name__, emit.__doc__
        return _extending.intrinsic(prefer_literal=True)(typer)  # type: ignore[no-any-return]

    return define


def _each_register(emit: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(emit)
    def emit_all(builder: Any, *arguments: Any) -> list[Any]:
        columns = (each if isinstance(each, list) else repeat(each) for each in arguments)
        return [emit(builder, *operands) for operands in zip(*columns, strict=False)]

    return emit_all


def _elementwise(emit: Callable[..., Any]) -> Callable[..., Any]:
    return _instruction(_first_vector)(_each_register(emit))


_statement = _instruction(lambda *_: _types.none)
_sized = _instruction(lambda *kinds: _VectorType(kinds[-1].literal_value))
_quad = _instruction(lambda *_: _types.UniTuple(_VectorType(LANES), 4))


def _pick(builder: Any, first: Any, second: Any, lanes: Iterable[int]) -> Any:
    indices = list(lanes)
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(indices)), indices))


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_pick(builder, low, high, range(2 * low.type.count)) for low, high in pairs]
    return parts[0]


def _in_fours(builder: Any, pair: Sequence[Any], order: Sequence[int]) -> Any:
    """Shuffle every four lanes of two registers (0 to 3, and 4 to 7) alike, which is the cheap kind."""
    lanes = (block + i % 4 + i // 4 * LANES for block in range(0, LANES, 4) for i in order)
    return _pick(builder, pair[0], pair[1], lanes)


def _repeat(builder: Any, number: Any) -> Any:
    one = builder.insert_element(ir.Constant(ir.VectorType(number.type, 1), ir.Undefined), number, _INT(0))
    return _pick(builder, one, one, [0] * LANES)


def _at(builder: Any, pointer: Any, offset: int, lanes: int = LANES) -> Any:
    return builder.bitcast(builder.gep(pointer, [_INT(offset)]), ir.VectorType(_FLOAT, lanes).as_pointer())


def _read(builder: Any, pointer: Any, offsets: Iterable[int], lanes: int = LANES) -> list[Any]:
    return [builder.load(_at(builder, pointer, offset, lanes), align=4) for offset in offsets]


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(_cgutils.get_or_insert_function(builder.module, signature, name), operands)


def _define_operator(symbol: Any, instruction: str) -> None:
    _extending.type_callable(symbol)(lambda _: lambda a, b: _first_vector(a, b))
    lower = _lower(_each_register(lambda builder, a, b: getattr(builder, instruction)(a, b)))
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


@_sized
def splat(builder: Any, a: Any, lanes: int) -> Vector:
    """The number `a` in every lane."""
    return a


@_sized
def load(builder: Any, pointer: Pointer, lanes: int) -> Vector:
    return _read(builder, pointer, range(0, lanes, LANES))


@_statement
def store(builder: Any, pointer: Pointer, vector: Vector) -> None:
    for i, register in enumerate(vector):
        builder.store(register, _at(builder, pointer, i * LANES), align=4)


@_quad
def load_quad(builder: Any, pointer: Pointer) -> list[Vector]:
    """Four consecutive vectors of `LANES`."""
    return _read(builder, pointer, range(0, 4 * LANES, LANES))


@_statement
def copy_one(builder: Any, source: Pointer, target: Pointer) -> None:
    builder.store(builder.load(source), target)


@_statement
def store_quad(builder: Any, pointer: Pointer, quad: Quad) -> None:
    for i in range(4):
        builder.store(builder.extract_value(quad, [i, 0]), _at(builder, pointer, i * LANES), align=4)


@_quad
def load_columns(builder: Any, pointer: Pointer, stride: int) -> list[Vector]:
    """Four neighbouring columns of `LANES` rows, one vector a column."""
    stacked = []
    for first in range(4):
        rows = _read(builder, pointer, range(first * stride, LANES * stride, 4 * stride), 4)
        stacked.append(_joined(builder, rows))
    halves = stacked[:2], stacked[2:]
    woven = [[_in_fours(builder, pair, order) for pair in halves] for order in ((0, 4, 1, 5), (2, 6, 3, 7))]
    return [_in_fours(builder, pair, order) for pair in woven for order in ((0, 1, 4, 5), (2, 3, 6, 7))]


@_instruction(lambda *_: _VectorType(LANES))
def load_block_sums(builder: Any, pointer: Pointer, stride: int) -> Vector:
    """The sums of `LANES` blocks of 2×2, each added in reading order."""
    rows = [_read(builder, pointer, (row, row + LANES)) for row in (0, stride)]
    corners = [_in_fours(builder, row, order) for row in rows for order in ((0, 2, 4, 6), (1, 3, 5, 7))]
    sums = reduce(builder.fadd, corners)
    in_order = (half + block + i for half in (0, 2) for block in range(0, LANES, 4) for i in (0, 1))
    return [_pick(builder, sums, sums, in_order)]


@_instruction(lambda *_: _VectorType(LANES))
def weigh_differences(
    builder: Any, first: Pointer, second: Pointer, red: int, green: int, blue: int
) -> Vector:
    """Σ weight·(first − second) over the bytes of each of `LANES` RGB pixels. It reads four bytes more."""
    block, shorts = ir.VectorType(ir.IntType(8), 16).as_pointer(), ir.VectorType(ir.IntType(16), 2 * LANES)
    wide = ir.VectorType(_INT, 2 * LANES)

    def widened(pointer: Pointer, channels: tuple[int, int]) -> Any:
        starts = (builder.gep(pointer, [_INT(offset)]) for offset in range(0, 3 * LANES, 12))
        blocks = _joined(builder, [builder.load(builder.bitcast(start, block), align=1) for start in starts])
        places = (
            4 * LANES if i % 2 else i // 16 * 16 + i % 16 // 4 * 3 + channels[i % 4 // 2]
            for i in range(4 * LANES)
        )
        return builder.bitcast(_pick(builder, blocks, ir.Constant(blocks.type, None), places), shorts)

    # Two channels at a time in 16 bits, which x86 multiplies and adds in one instruction. Blue goes
    # twice, since a factor of zero would hide that from the compiler.
    sums = []
    for channels, factors in (((0, 1), (red, green)), ((2, 2), (blue - 1, 1))):
        differences = builder.sext(builder.sub(widened(first, channels), widened(second, channels)), wide)
        products = builder.mul(differences, ir.Constant(wide, list(factors) * LANES))
        sums.append(
            builder.add(*(_pick(builder, products, products, range(i, 2 * LANES, 2)) for i in (0, 1)))
        )
    return [builder.sitofp(builder.add(*sums), _FLOATS)]


@_statement
def look_up(builder: Any, target: Pointer, table: Pointer, indices: Pointer, stride: int, lanes: int) -> None:
    """target[i] = table[indices[i·stride]] for unsigned indices, without using the vector units."""
    target, table = (builder.bitcast(pointer, _INT.as_pointer()) for pointer in (target, table))
    for i in range(lanes):
        index = builder.zext(builder.load(builder.gep(indices, [_INT(i * stride)])), _INT)
        builder.store(builder.load(builder.gep(table, [index])), builder.gep(target, [_INT(i)]))


@_statement
def prefetch(builder: Any, pointer: Pointer) -> None:
    """Ask for a cache line ahead of its use. Any address is harmless."""
    line = builder.bitcast(pointer, ir.IntType(8).as_pointer())
    reading, second_level, data = _INT(0), _INT(2), _INT(1)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), line, reading, second_level, data)


@_elementwise
def between(builder: Any, a: Vector, b: Vector) -> Vector:
    """What a load at p + 1 would give, from those at p and p + 2: cheaper than a misaligned load."""
    return _in_fours(builder, (a, b), (1, 2, 5, 6))


@_elementwise
def fma(builder: Any, a: Vector, b: Vector, c: Vector) -> Vector:
    """a·b + c, rounded once. A processor without the instruction does it slowly, in software."""
    return _call(builder, f"llvm.fma.v{LANES}f32", _FLOATS, a, b, c)


@_elementwise
def negated(builder: Any, a: Vector) -> Vector:
    return builder.fneg(a)


@_elementwise
def absolute(builder: Any, a: Vector) -> Vector:
    return _call(builder, f"llvm.fabs.v{LANES}f32", _FLOATS, a)


@_elementwise
def square_root(builder: Any, a: Vector) -> Vector:
    return _call(builder, f"llvm.sqrt.v{LANES}f32", _FLOATS, a)


@_elementwise
def where_greater(builder: Any, a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    """c where a > b, and d elsewhere."""
    return builder.select(builder.fcmp_ordered(">", a, b), c, d)


@_elementwise
def read_bits(builder: Any, a: Vector) -> Vector:
    """Each float's bits, read as a signed integer and rounded to a float: roughly a scaled logarithm."""
    return builder.sitofp(builder.bitcast(a, _INTS), _FLOATS)


@_elementwise
def from_bits(builder: Any, a: Vector) -> Vector:
    """The reverse of `read_bits`."""
    return builder.bitcast(builder.fptosi(a, _INTS), _FLOATS)


@_elementwise
def from_exponent(builder: Any, a: Vector, base: Any, step: Any) -> Vector:
    """The float whose bits are base − step·(a's biased exponent), for a ≥ 0: a first guess at a power."""
    base, step, shift = (_repeat(builder, builder.trunc(n, _INT)) for n in (base, step, base.type(23)))
    exponent = builder.lshr(builder.bitcast(a, _INTS), shift)
    return builder.bitcast(builder.sub(base, builder.mul(exponent, step)), _FLOATS)
