"""The "Malta" filters: the squared sums of a plane along sixteen short lines through each pixel.

Errors that line up are seen more than scattered ones. The lines are symmetric about their centre, and
come in mirror images and quarter turns: `u` is a step along one axis, and `v` along the other.
"""

from noticeable.metrics.butteraugli.tiles import PITCH
from noticeable.metrics.compiled import inlined
from noticeable.metrics.vector import LANES, Pointer, Vector, fma, load


@inlined
def sparse_lines(at: Pointer) -> Vector:
    """Five samples a line, for the smoother bands."""
    return (_sparse(at, 1, PITCH) + _sparse(at, PITCH, -1)) + (
        _sparse_slopes(at, 1, -PITCH) + _sparse_slopes(at, PITCH, 1)
    )


@inlined
def dense_lines(at: Pointer) -> Vector:
    """Seven or nine samples a line, for the finest band."""
    return (_dense(at, 1, PITCH) + _dense(at, PITCH, -1)) + (
        _dense_slopes(at, 1, -PITCH) + _dense_slopes(at, PITCH, 1)
    )


@inlined
def _sparse(at: Pointer, u: int, v: int) -> Vector:
    axis = load(at, LANES) + (_ends(at, 2 * u) + _ends(at, 4 * u))
    diagonal = load(at, LANES) + (_ends(at, 2 * (u + v)) + _ends(at, 3 * (u + v)))
    return fma(axis, axis, fma(diagonal, diagonal, _sparse_slopes(at, u, v)))


@inlined
def _sparse_slopes(at: Pointer, u: int, v: int) -> Vector:
    middle = load(at, LANES) + _ends(at, 2 * u + v)
    shallow, even = middle + _ends(at, 4 * u + v), middle + _ends(at, 4 * u + 2 * v)
    steep = middle + _ends(at, 3 * u + 2 * v)
    return fma(shallow, shallow, fma(even, even, steep * steep))


@inlined
def _dense(at: Pointer, u: int, v: int) -> Vector:
    axis = (load(at, LANES) + _ends(at, u)) + (_ends(at, 2 * u) + _ends(at, 3 * u) + _ends(at, 4 * u))
    diagonal = (load(at, LANES) + _ends(at, u + v)) + (_ends(at, 2 * (u + v)) + _ends(at, 3 * (u + v)))
    return fma(axis, axis, fma(diagonal, diagonal, _dense_slopes(at, u, v)))


@inlined
def _dense_slopes(at: Pointer, u: int, v: int) -> Vector:
    """The shallow line counts twice."""
    bend = _ends(at, 2 * u + v)
    shallow = (load(at, LANES) + _ends(at, u)) + (bend + _ends(at, 3 * u + v) + _ends(at, 4 * u + v))
    steep = (load(at, LANES) + _ends(at, u + v)) + (bend + _ends(at, 3 * u + 2 * v))
    return fma(shallow * 2.0, shallow, steep * steep)


@inlined
def _ends(at: Pointer, offset: int) -> Vector:
    return load(at + offset, LANES) + load(at + -offset, LANES)
