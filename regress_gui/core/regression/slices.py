"""Columns of floats as slices of small integers, whose products are exact in float64."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import FloatArray, ObjectArray, RowIndices

# Two slices multiply to 38 bits, and BLOCK_ROWS such products add up to 52.
_BITS = 19
# Enough for every bit from the largest float to the smallest. Rows never written cost no memory.
_MAX_SLICES = 2_098 // _BITS + 2
# With fewer columns, or more slices in one, long integers add up the products faster.
_MIN_LIMB_COLUMNS, _MAX_LIMB_SPAN = 16, 12
# For so flat a matrix, dot products beat BLAS's matrix product, if they are short enough that it
# wakes no threads for them.
_MAX_DOT_SLICES, _DOT_LENGTH = 11, 8_192

Slices = dict[int, FloatArray]
"""A column as the sum of digits × 2^key. The keys are whole multiples of _BITS apart."""


def multiply_columns(left: SliceMatrix, right: SliceMatrix) -> ObjectArray:
    """Return the symmetric matrix of dot products, in units of 2 to the sum of the exponents."""
    products = _multiply_slices(left.digits, right.digits).astype(np.int64)
    if len(right.starts) >= _MIN_LIMB_COLUMNS and max(left.span, right.span) <= _MAX_LIMB_SPAN:
        return _join_limbs(products, left, right)
    totals = np.add.reduceat(products.astype(object) << right.shifts, right.starts, axis=1)
    return np.add.reduceat(totals << left.shifts[:, None], left.starts, axis=0)


def mirror_upper_triangle[T: np.generic](upper: NDArray[T], size: int) -> NDArray[T]:
    """Return the symmetric matrix whose upper triangle, row by row, is `upper`."""
    rows, columns = np.triu_indices(size)
    matrix = np.empty((size, size), upper.dtype)
    matrix[rows, columns] = matrix[columns, rows] = upper
    return matrix


def _join_limbs(products: NDArray[np.int64], left: SliceMatrix, right: SliceMatrix) -> ObjectArray:
    """Add up the `products` of slices in numpy, and make only one long integer for each sum."""
    rows, columns = np.triu_indices(len(left.starts))
    (left_indices, left_shifts), (right_indices, right_shifts) = (
        left.locate_slices(),
        right.locate_slices(),
    )
    products = np.pad(products, (0, 1))
    # A limb holds the products of one exponent. The last limbs take the carries and the sign.
    limbs = np.zeros((left.span + right.span + 3, len(rows)), np.int64)
    right_indices = right_indices[:, columns]
    for i, starts in enumerate(left_indices[:, rows] * products.shape[1]):
        limbs[i : i + right.span] += products.take(starts + right_indices)
    words = np.zeros((len(limbs) * _BITS // 32 + 2, len(rows)), np.int64)
    for index, limb in enumerate(limbs):
        word, shift = divmod(index * _BITS, 32)
        words[word] += (limb & (1 << 32 - shift) - 1) << shift
        words[word + 1] += limb >> 32 - shift
    for word in range(len(words) - 1):
        words[word + 1] += words[word] >> 32
    encoded = np.ascontiguousarray(words.T, "<u4").view(f"V{4 * len(words)}").ravel().tolist()
    shifts = (left_shifts[rows] + right_shifts[columns]).tolist()
    upper = [
        int.from_bytes(data, "little", signed=True) << shift
        for data, shift in zip(encoded, shifts, strict=True)
    ]
    return mirror_upper_triangle(np.array(upper, object), len(left.starts))


def _multiply_slices(left: FloatArray, right: FloatArray) -> FloatArray:
    if left is not right or len(left) > _MAX_DOT_SLICES or left.shape[1] < _DOT_LENGTH // 2:
        return np.asarray(left @ right.T)
    upper = np.zeros((len(left), len(left)))
    for start in range(0, left.shape[1], _DOT_LENGTH):
        chunk = left[:, start : start + _DOT_LENGTH]
        for i, row in enumerate(chunk):
            upper[i, i:] += np.vecdot(chunk[i:], row)
    return np.where(upper, upper, upper.T)


@dataclass(frozen=True)
class SliceMatrix:
    """The slices of several columns as the rows of one matrix."""

    digits: FloatArray
    shifts: ObjectArray
    starts: list[int]
    exponent: int

    @cached_property
    def span(self) -> int:
        """The most slices that a column would have if none between them were omitted."""
        return int(self._ranks.max()) + 1

    def list_slices(self) -> list[Slices]:
        exponents = (self.shifts + self.exponent).tolist()
        return [
            dict(zip(exponents[start:end], self.digits[start:end], strict=True))
            for start, end in pairwise([*self.starts, len(self.digits)])
        ]

    def drop_last_column(self) -> SliceMatrix:
        *starts, end = self.starts
        return SliceMatrix(self.digits[:end], self.shifts[:end], starts, self.exponent)

    def locate_slices(self) -> tuple[RowIndices, RowIndices]:
        """Return each column's row for each rank, or one past the last row; and its least shift."""
        indices = np.full((self.span, len(self.starts)), len(self.digits))
        indices[self._ranks, self._owners] = np.arange(len(self.digits))
        return indices, self._least_shifts

    @cached_property
    def _owners(self) -> RowIndices:
        return np.repeat(np.arange(len(self.starts)), np.diff([*self.starts, len(self.digits)]))

    @cached_property
    def _least_shifts(self) -> RowIndices:
        return np.minimum.reduceat(self.shifts.astype(np.intp), self.starts)

    @cached_property
    def _ranks(self) -> RowIndices:
        return (self.shifts.astype(np.intp) - self._least_shifts[self._owners]) // _BITS

    @staticmethod
    def from_slices(columns: Sequence[Slices]) -> SliceMatrix:
        digits = np.array([digits for column in columns for digits in column.values()])
        return SliceMatrix._from_digits(digits, list(map(list, columns)))

    @staticmethod
    def from_columns(columns: Sequence[FloatArray]) -> SliceMatrix:
        """Split a column of ones and `columns` into slices, in one buffer."""
        digits = _allocate_aligned(_MAX_SLICES + 5 * len(columns), len(columns[0]))
        digits[0], exponents, used_count = 1, [[0]], 1
        for column in columns:
            if len(digits) - used_count < _MAX_SLICES:
                digits = np.concatenate([digits[:used_count], np.empty_like(digits)])
            exponents.append(_write_slices(column, digits[used_count:]))
            used_count += len(exponents[-1])
        return SliceMatrix._from_digits(digits[:used_count], exponents)

    @staticmethod
    def _from_digits(digits: FloatArray, exponents: list[list[int]]) -> SliceMatrix:
        flat = [exponent for column in exponents for exponent in column]
        starts = [0, *accumulate(map(len, exponents[:-1]))]
        return SliceMatrix(digits, np.array(flat, object) - min(flat), starts, min(flat))


def _allocate_aligned(rows: int, length: int) -> FloatArray:
    """Allocate a matrix; a long one aligned to a cache line, which speeds loads by a third."""
    if length < _DOT_LENGTH // 2:
        return np.empty((rows, length))
    buffer = np.empty(rows * length + 8)
    start = -buffer.ctypes.data // 8 % 8
    return buffer[start : start + rows * length].reshape(rows, length)


def _write_slices(values: FloatArray, digits: FloatArray) -> list[int]:
    """Write the slices of `values` into the first rows of `digits`; return their exponents."""
    exponent = math.frexp(max(values.max(), -values.min()))[1]
    exponents: list[int] = []
    remainder, scale = _allocate_aligned(1, len(values))[0], 0  # in units of 2^scale
    while True:
        exponent -= _BITS
        row = digits[len(exponents)]
        if exponent > 0:  # scaling down would lose the smallest values
            np.trunc(_scale_by_power_of_two(values, -exponent, row), out=row)
            values = np.subtract(values, row * 2.0**exponent, out=remainder)
        else:
            np.trunc(_scale_by_power_of_two(values, scale - exponent, remainder), out=row)
            values, scale = np.subtract(remainder, row, out=remainder), exponent
        # Values of very different sizes leave empty slices between them.
        if len(exponents) < 4 or (row != 0).any():
            exponents.append(exponent)
        if not (remainder[0] or remainder[-1] or np.count_nonzero(remainder != 0)):
            return exponents


def _scale_by_power_of_two(values: FloatArray, exponent: int, out: FloatArray) -> FloatArray:
    """Return `values` × 2^`exponent`.

    Multiplication is faster than ldexp if the factor is a float.
    """
    if abs(exponent) < 1000:
        return np.multiply(values, 2.0**exponent, out=out)
    return np.ldexp(values, exponent, out=out)


def multiply_elementwise(a: Slices, b: Slices) -> Slices:
    """Multiply `a` and `b`, propagating carries so that every digit stays under 2^_BITS."""
    raw: Slices = {}
    for a_exponent, a_digits in a.items():
        for b_exponent, b_digits in b.items():
            exponent = a_exponent + b_exponent
            if exponent in raw:
                raw[exponent] += a_digits * b_digits
            else:
                raw[exponent] = a_digits * b_digits
    product: Slices = {}
    while raw:
        exponent = min(raw)
        digits = raw.pop(exponent)
        carry = np.trunc(digits * 2.0**-_BITS)
        if (carry != 0).any():
            digits -= carry * 2.0**_BITS
            carry_exponent = exponent + _BITS
            raw[carry_exponent] = raw[carry_exponent] + carry if carry_exponent in raw else carry
        if (digits != 0).any() or not (raw or product):
            product[exponent] = digits
    return product
