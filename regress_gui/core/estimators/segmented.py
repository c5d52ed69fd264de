"""Two joined lines, with the breakpoint that minimizes the sum of squares (Hudson 1966).

Between two adjacent x values, the optimum is where the separate lines of the two sides cross, or
else at one of those x values. Running sums give every candidate in one pass.
"""

import math
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.estimators.common import build_fit_result
from regress_gui.core.estimators.estimator import LEAST_SQUARES_ESTIMATOR
from regress_gui.core.estimators.knot_profile import KnotProfile
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_chi_square_p_value
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import Coefficient, FitResult
from regress_gui.i18n.messages import tr

SLOPE_CHANGE, BREAKPOINT = "slope change", "breakpoint"


def fit_segmented(
    observations: Observations, design: Design, initial_fit: FitResult, progress: Progress
) -> FitResult:
    """Fit two segments, with the Gauss-Newton covariance of all four coefficients."""
    if initial_fit.is_exact:
        raise Refusal(tr("The points lie on one straight line, so there is no breakpoint."))
    line, n, is_absolute = initial_fit.curve, initial_fit.n, design.model.weighting.is_absolute
    residuals = observations.compute_by_chunk(lambda c: line.compute_residuals(c.u, c.v))
    residuals /= (unit := float(np.abs(residuals).max()))
    t = observations.compute_by_chunk(lambda chunk: line.compute_terms(chunk.u)[0])
    curve = replace(line, knot=KnotProfile(t, residuals, observations.weights).find_knot())
    progress(0.6)
    upper = _compute_triangle(observations, curve, residuals)
    change = np.linalg.solve(upper[:3, :3], upper[:3, 4]) * unit
    norm, df = math.hypot(*upper[3:, 4].tolist()) * unit, n - 4
    if not change[2]:
        raise Refusal(tr("The slope does not change, so there is no breakpoint."))
    sd = norm / math.sqrt(df) if df else None
    curve = replace(
        curve,
        coefficients=np.append(line.coefficients + change[:2], [change[2], 0.0]),
        root=np.linalg.inv(upper[:4, :4]).T,
        error_scale=1.0 if is_absolute else sd,
        df=math.inf if is_absolute else df,
    )
    return _build_result(
        curve, initial_fit, design, norm, math.hypot(*upper[2:, 4].tolist()) * unit
    )


def _build_result(
    curve: Curve, initial_fit: FitResult, design: Design, norm: float, line_norm: float
) -> FitResult:
    """`norm` is the root of the sum of squares that `curve` leaves, and `line_norm` a line's."""
    n, df, is_absolute = initial_fit.n, initial_fit.n - 4, design.model.weighting.is_absolute
    sd, sse = norm / math.sqrt(df) if df else None, norm * norm
    terms = (
        *initial_fit.coefficients,
        Coefficient(SLOPE_CHANGE, 0.0),
        Coefficient(BREAKPOINT, 0.0),
    )
    reason = tr(
        "Uncertainties are undefined: two segments need a fifth point to measure the scatter."
    )
    fit = build_fit_result(
        LEAST_SQUARES, curve, replace(initial_fit, coefficients=terms), design, sd, reason
    )
    unexplained = (1 - (initial_fit.r_squared or 0.0)) * (norm / line_norm) ** 2
    return replace(
        fit,
        coefficients=(
            *fit.coefficients[:2],
            *(replace(c, t=None, p_value=None) for c in fit.coefficients[2:]),
        ),
        df_residual=df,
        sse=sse,
        r_squared=1 - unexplained,
        adj_r_squared=1 - unexplained * (n - 1) / df if df else None,
        chi_square=sse if is_absolute else None,
        reduced_chi_square=sse / df if is_absolute and df else None,
        chi_square_p_value=compute_chi_square_p_value(sse, df) if is_absolute and df else None,
        is_exact=norm < 1e-12 * line_norm,
        undefined={} if curve.error_scale is not None else {"std_error": reason},
        least_squares=None,
    )


def _compute_triangle(
    observations: Observations, curve: Curve, residuals: FloatArray
) -> FloatArray:
    """Return R, with a positive diagonal, of the QR of the weighted terms and `residuals`."""
    triangles = []
    for index, chunk in enumerate(observations.split_rows()):
        own_residuals = residuals[index * BLOCK_ROWS :][: len(chunk)]
        matrix = np.array([np.ones(len(chunk)), *curve.compute_terms(chunk.u), own_residuals])
        if chunk.weights is not None:
            matrix *= np.sqrt(chunk.weights)
        triangles.append(np.linalg.qr(matrix.T, "r"))
    upper = np.linalg.qr(np.vstack(triangles), "r")
    return np.asarray(upper * np.where(upper.diagonal() < 0, -1, 1)[:, None])


SEGMENTED_ESTIMATOR = replace(
    LEAST_SQUARES_ESTIMATOR,
    refit=fit_segmented,
    title=tr("Two joined segments"),
    explanation=tr(
        "The points are split between each pair of adjacent x values, and each side gets its "
        "least-squares line. If the two lines cross between that pair, the crossing is a "
        "candidate for the breakpoint; if not, the lines are joined at the better of the two x "
        "values. The candidate with the least sum of squared residuals is the fit."
    ),
)
