"""The numbers of the matrix form, each to the digits that the next one needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from regress_gui.core.data.arrays import ObjectArray
from regress_gui.core.regression.precision import to_fraction, use_extended_precision
from regress_gui.core.regression.solver import solve_normal_equations
from regress_gui.present.explain.context import MAX_TERMS, DerivationContext, invert_exactly
from regress_gui.present.explain.decimal_sums import SUM_DIGITS
from regress_gui.present.explain.rounding import RoundedValue, get_leading_exponent, round_until

_MAX_NUMBER_LENGTH = 48  # characters of a number that anyone might type into a calculator

Entries = dict[tuple[int, int], RoundedValue]
"""Keyed by row and column index in ZᵀWZ. The index of y is −1."""


@dataclass(frozen=True)
class MatrixSolution:
    """If `is_reproducible`, the rounded entries give the rounded estimates on a calculator."""

    sums: Entries
    inverse: Entries = field(default_factory=dict)
    estimates: dict[int, RoundedValue] = field(default_factory=dict)
    is_reproducible: bool = False


def abbreviate_indices(indices: Sequence[int]) -> list[int | None]:
    """Return the `indices` that are written out; None stands for an ellipsis."""
    return [*indices[:2], None, indices[-1]] if len(indices) > MAX_TERMS else list(indices)


def solve_matrix_form(context: DerivationContext) -> MatrixSolution:
    decimal_sums, included = context.decimal_sums, context.retained_columns
    listed = {
        k
        for indices in (context.columns, included)
        for k in abbreviate_indices(indices)
        if k is not None
    }
    indices = [(j, k) for j in listed for k in (*listed, -1)]
    if (
        context.fit
        and len(context.columns) <= MAX_TERMS
        and (inverse := invert_exactly(decimal_sums.values[np.ix_(included, included)])) is not None
    ):
        solution = _solve_reproducibly(context, indices, inverse)
        numbers = (*solution.sums.values(), *solution.inverse.values())
        if all(len(str(number)) <= _MAX_NUMBER_LENGTH for number in numbers):
            return solution
    sums = {index: decimal_sums.round_entry(index) for index in indices}
    if context.fit is None:
        return MatrixSolution(sums)
    with use_extended_precision(context.design, context.sums):
        solved = solve_normal_equations(context.sums, context.design)
    square = [(j, k) for j, k in indices if j in included and k in included]
    return MatrixSolution(
        sums,
        {
            index: RoundedValue.from_fraction(to_fraction(solved.inverse[index]), SUM_DIGITS)
            for index in square
        },
        {k: context.round_coefficient(k, to_fraction(solved.estimates[k])) for k in included},
    )


def _solve_reproducibly(
    context: DerivationContext, indices: list[tuple[int, int]], inverse: ObjectArray
) -> MatrixSolution:
    decimal_sums, included = context.decimal_sums, context.retained_columns
    moments = decimal_sums.values[included, -1].tolist()
    estimates = list(map(context.round_coefficient, included, inverse @ moments, strict=True))

    def reproduces_estimates(entries: Sequence[Fraction], moments: Sequence[Fraction]) -> bool:
        product = np.array(entries, object).reshape(inverse.shape) @ np.array(moments, object)
        return all(map(RoundedValue.matches_rounded, estimates, product, strict=True))

    entries = round_until(
        inverse.ravel().tolist(),
        lambda *rounded_values: reproduces_estimates(rounded_values, moments),
    )
    for index, (j, k) in enumerate(np.ndindex(inverse.shape)):
        if not inverse[j, k]:  # a zero has no significant digits to set its tolerance
            exponent = (
                get_leading_exponent(inverse.item(j, j) * inverse.item(k, k)) // 2 - SUM_DIGITS
            )
            entries[index] = RoundedValue.from_fraction(Fraction(0), exponent=exponent)

    def are_sums_sufficient(*rounded_values: Fraction) -> bool:
        by_index = dict(zip(indices, rounded_values, strict=True))
        if not reproduces_estimates(
            [e.value for e in entries], [by_index[k, -1] for k in included]
        ):
            return False
        recomputed_inverse = invert_exactly(
            np.array([[by_index[j, k] for k in included] for j in included], object)
        )
        return recomputed_inverse is not None and all(
            map(RoundedValue.matches_rounded, entries, recomputed_inverse.ravel(), strict=True)
        )

    values = [decimal_sums.values[index] for index in indices]
    keep_all_digits = [decimal_sums.is_short_decimal[index] for index in indices]
    return MatrixSolution(
        dict(
            zip(
                indices,
                round_until(values, are_sums_sufficient, SUM_DIGITS, keep_all_digits),
                strict=True,
            )
        ),
        dict(zip([(j, k) for j in included for k in included], entries, strict=True)),
        dict(zip(included, estimates, strict=True)),
        is_reproducible=True,
    )
