"""Arithmetic on pairs of floats, whose sum has twice the digits of one (Dekker 1971)."""

import numpy as np

from regress_gui.core.data.arrays import FloatArray

type Pair = tuple[FloatArray, FloatArray]

_SLICE_BITS = 21  # so that 1,024 products of two slices add up exactly


def add_exactly(a: FloatArray, b: FloatArray) -> Pair:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def multiply_exactly(a: FloatArray, b: FloatArray) -> Pair:
    product = a * b
    (a_high, a_low), (b_high, b_low) = _split_mantissa(a), _split_mantissa(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def split_rows(matrix: FloatArray, count: int) -> tuple[list[FloatArray], FloatArray]:
    """Return `count` slices of the leading bits of each row of `matrix`, and the remainder."""
    unit = np.ldexp(1.0, np.frexp(np.abs(matrix).max(axis=1, keepdims=True))[1])
    slices = []
    for _ in range(count):
        unit = unit * 2.0**-_SLICE_BITS
        slices.append(np.rint(matrix / unit) * unit)
        matrix = matrix - slices[-1]
    return slices, matrix


def multiply_by_transpose(left_slices: list[FloatArray], right: Pair) -> Pair:
    """Return Σ `left_slices` × `right`ᵀ from exact products of slices (Ozaki and others 2012)."""
    right_slices, remainder = split_rows(right[0], 3)
    high = np.sum(left_slices, axis=0) @ (remainder + right[1]).T
    low = np.zeros_like(high)
    for left_slice in left_slices:
        for right_slice in right_slices:
            high, error = add_exactly(high, left_slice @ right_slice.T)
            low += error
    return high, low


def _split_mantissa(values: FloatArray) -> Pair:
    scaled = values * (2**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high
