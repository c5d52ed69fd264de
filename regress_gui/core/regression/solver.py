"""The normal equations XᵀWX β = XᵀWy, solved from exact sums."""

from collections.abc import Collection
from dataclasses import dataclass

import gmpy2
import numpy as np

from regress_gui.core.data.arrays import FloatArray, ObjectArray
from regress_gui.core.regression.basis import EPSILON, CentredBasis, Coefficients, expand_powers
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.precision import Number, compute_sqrt, to_float
from regress_gui.core.regression.refinement import eliminate_by_refinement
from regress_gui.core.regression.result import Dependence
from regress_gui.core.regression.sums import Sums
from regress_gui.core.regression.sweep import eliminate_by_sweep


@dataclass(frozen=True, eq=False)
class Solution:
    """Arrays have an entry for every term, the constant first; dropped terms hold zeros.

    `centred` and `centred_root` are in the basis of Curve; `estimates` and `inverse` are for the
    terms as reported. `explained` is the sequential sum of squares of each included term.
    """

    centres: tuple[float, ...]
    scales: tuple[float, ...]
    offset: float
    centred: list[Number]
    centred_root: FloatArray
    estimates: list[Number]
    inverse: ObjectArray | FloatArray
    explained: dict[int, Number]
    vifs: dict[int, Number]
    sse: Number
    total: Number
    dropped: dict[int, Dependence]
    is_exact: bool
    negligible: list[int]

    def compute_covariance(self, variance: Number) -> FloatArray:
        if self.inverse.dtype == object:
            return np.array(
                [[to_float(v * variance) for v in row] for row in self.inverse.tolist()]
            )
        exponent, mantissa = gmpy2.frexp(gmpy2.mpfr(variance))
        with np.errstate(over="ignore"):
            return np.asarray(np.ldexp(self.inverse * float(mantissa), exponent))


def solve_normal_equations(sums: Sums, design: Design) -> Solution:
    """Solve within `use_extended_precision`. Of dependent terms, the later one is dropped."""
    basis = CentredBasis(sums, design)
    result = eliminate_by_refinement(basis) or eliminate_by_sweep(basis)
    zero, sse, terms = basis.number(0), result.sse, range(basis.y_index)
    centred = [result.coefficients.get(k, zero) for k in terms]
    estimates = [sum([centred[j] * factor for j, factor in row]) for row in basis.to_reported]
    estimates[0] += basis.number(basis.offset)
    variance_factors = result.inverse.diagonal().tolist()
    rms, rounding_error = (
        basis.compute_rms(sse),
        basis.bound_error(basis.y_index, result.coefficients, EPSILON),
    )
    return Solution(
        basis.centres,
        basis.scales,
        basis.offset,
        centred,
        result.root,
        estimates,
        result.inverse,
        result.explained,
        _compute_vifs(variance_factors, basis, result.explained),
        zero if basis.number is gmpy2.mpfr and rms <= 1e-30 * rounding_error else sse,
        result.total,
        {k: _build_dependence(k, c, basis) for k, c in result.dropped.items()},
        is_exact=rms <= rounding_error,
        # Indistinguishable from zero, given the rounding of the input.
        negligible=[
            k
            for k in terms
            if abs(to_float(estimates[k]))
            <= rounding_error * compute_sqrt(variance_factors[k] * basis.weight_sum)
        ],
    )


def _compute_vifs(
    variance_factors: list[Number], basis: CentredBasis, terms: Collection[int]
) -> dict[int, Number]:
    """Return the variance inflation factor of each of `terms`, as reported and so not centred."""
    design = basis.design
    if design.model.is_line or design.fixed_point is not None:
        return {}
    scalings = zip(map(gmpy2.mpfr, design.origins), map(gmpy2.mpfr, design.units), strict=True)
    expansion = expand_powers([(1 / u, -o / u) for o, u in scalings], design.model.degree)
    vifs = {}
    for k in terms:
        row = expansion[k]
        square_sum = sum(a * b * basis.get_sum(i, j) for i, a in row for j, b in row)
        term_sum = sum(a * basis.get_sum(0, i) for i, a in row)
        vifs[k] = variance_factors[k] * (square_sum - term_sum**2 / basis.weight_sum)
    return vifs


def _build_dependence(k: int, coefficients: Coefficients, basis: CentredBasis) -> Dependence:
    terms, scalings = basis.design.term_names, basis.scalings
    if basis.design.model.degree > 1:
        return Dependence(terms[k], 0.0, ())
    centre, scale = scalings[k - 1]
    factors = {j: c * scale / scalings[j - 1][1] for j, c in coefficients.items() if j}
    constant = centre + coefficients.get(0, 0) * scale
    constant -= sum(factor * scalings[j - 1][0] for j, factor in factors.items())
    tolerance = basis.bound_error(k, coefficients, 1e-11)
    return Dependence(
        terms[k],
        to_float(constant) if abs(to_float(constant / scale)) > tolerance else 0.0,
        tuple(
            (terms[j], to_float(factor))
            for j, factor in factors.items()
            if abs(to_float(coefficients[j])) * basis.magnitudes[j] > tolerance
        ),
    )
