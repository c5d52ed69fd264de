"""Solve the normal equations by the sweep operator (Goodnight 1979), in p³/2 long operations."""

import numpy as np

from regress_gui.core.regression.basis import CentredBasis, Elimination, Matrix, apply_congruence
from regress_gui.core.regression.precision import compute_sqrt, to_float


def eliminate_by_sweep(basis: CentredBasis) -> Elimination:
    """Enter the terms in order. Of dependent terms, the later one is dropped."""
    matrix, y_index, degree = basis.compute_sums(), basis.y_index, basis.design.model.degree
    for k in range(1, y_index):
        if (k - 1) % degree:
            basis.magnitudes[k] = basis.compute_rms(matrix[k][k])
    swept: list[int] = []
    root, explained, dropped = np.zeros((y_index, y_index)), {}, {}
    total = matrix[y_index][y_index]
    for k in range(basis.design.fixed_point is not None, y_index):
        row = matrix[k]
        coefficients = {j: row[j] for j in swept}
        if k and basis.is_rounding(k, coefficients, row[k]):
            dropped[k] = coefficients
            continue
        # The component of term k orthogonal to the preceding terms, normalized.
        root[k, k] = 1
        for j in swept:
            root[k, j] = -to_float(row[j])
        root[k] /= compute_sqrt(row[k])
        _sweep_term(matrix, k)
        swept.append(k)
        if k:
            explained[k] = row[y_index] * matrix[k][y_index]
        else:
            total = matrix[y_index][y_index]
    zero, terms, is_swept = basis.number(0), range(y_index), set(swept).issuperset
    inverse = [[-matrix[i][j] if is_swept((i, j)) else zero for j in terms] for i in terms]
    return Elimination(
        {j: matrix[j][y_index] for j in swept},
        root,
        np.array(apply_congruence(basis.to_reported, inverse), object),
        explained,
        dropped,
        matrix[y_index][y_index],
        total,
    )


def _sweep_term(matrix: Matrix, k: int) -> None:
    """Bring term `k` into the fit, replacing the rows of the symmetric `matrix`.

    Swept rows and columns then hold −(XᵀX)⁻¹, and their entries in any other column are that
    column's coefficients; the other diagonal entries are residual sums of squares.
    """
    column = matrix[k]
    inverse = 1 / column[k]
    ratios = [value * inverse for value in column]
    ratios[k] = -inverse
    for i, factor in enumerate(column):
        if i == k:
            matrix[i] = ratios
        else:
            upper = [v - factor * r for v, r in zip(matrix[i][i:], ratios[i:], strict=True)]
            matrix[i] = [row[i] for row in matrix[:i]] + upper
            matrix[i][k] = ratios[i]
