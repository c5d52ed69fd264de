"""Least squares from exact sums: estimates, standard errors, tests and goodness of fit."""

import math
from dataclasses import replace
from itertools import starmap

import numpy as np

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_chi_square_p_value
from regress_gui.core.regression.precision import (
    Number,
    compute_sqrt,
    to_float,
    use_extended_precision,
)
from regress_gui.core.regression.result import AnovaRow, Coefficient, FitResult, FTest
from regress_gui.core.regression.solver import Solution, solve_normal_equations
from regress_gui.core.regression.sums import Sums
from regress_gui.i18n.messages import tr

LEAST_SQUARES = "least-squares"


def fit_least_squares(sums: Sums, design: Design) -> FitResult:
    """Minimize Σ w (y − ŷ)². `sums` must cover at least one row."""
    with use_extended_precision(design, sums):
        solution = solve_normal_equations(sums, design)
        _validate_solution(solution, sums.n, design)
        return _build_result(solution, sums.n, design)


def compare_slopes(groups: list[Sums], design: Design) -> FTest | None:
    """Return the F test of parallel lines against separate ones, each with its own intercept."""
    with use_extended_precision(design, *groups):
        separate = [solve_normal_equations(sums, design) for sums in groups]
        if all(solution.is_exact for solution in separate):
            return None
        parallel = solve_normal_equations(
            _pool_within_groups(groups) if design.fixed_point is None else _pool_sums(groups),
            design,
        )
        sse = sum(solution.sse for solution in separate)
        slope_count = sum(len(solution.explained) for solution in separate)
        df = (
            sum(sums.n for sums in groups)
            - slope_count
            - (len(groups) if design.fixed_point is None else 0)
        )
        extra_df = slope_count - len(parallel.explained)
        if df < 1 or extra_df < 1:
            return None
        return FTest.from_statistic(
            max(to_float((parallel.sse - sse) / extra_df / (sse / df)), 0.0), extra_df, df
        )


def compare_intercepts(groups: list[Sums], design: Design) -> FTest | None:
    """Return the F test of one line against parallel lines. The intercepts must be free."""
    with use_extended_precision(design, *groups):
        parallel = solve_normal_equations(_pool_within_groups(groups), design)
        single = solve_normal_equations(_pool_sums(groups), design)
        df = sum(sums.n for sums in groups) - len(parallel.explained) - len(groups)
        if df < 1 or parallel.is_exact or parallel.sse <= 0:
            return None
        f = to_float((single.sse - parallel.sse) / (len(groups) - 1) / (parallel.sse / df))
        return FTest.from_statistic(max(f, 0.0), len(groups) - 1, df)


def _pool_sums(groups: list[Sums]) -> Sums:
    return sum(groups[1:], groups[0])


def _pool_within_groups(groups: list[Sums]) -> Sums:
    """Pool the sums after centring each group, keeping 256 guard bits."""
    parts = []
    for sums in groups:
        z = sums.integers << 256
        centred = z - np.outer(z[0], z[0]) // z[0, 0]
        centred[0, 0] = z[0, 0]
        parts.append(Sums(sums.n, centred, sums.exponent - 256))
    return _pool_sums(parts)


def _validate_solution(solution: Solution, n: int, design: Design) -> None:
    model = design.model
    if n == 1 and design.fixed_point is None:
        raise Refusal(tr("There is only one usable point, and a line needs two."))
    if not solution.explained:
        if len(model.x) > 1:
            raise Refusal(tr("No x term is left to fit: every x column is constant."))
        if design.fixed_point is not None:
            raise Refusal(tr("Every x equals that of the fixed point, so the slope is undefined."))
        raise Refusal(
            tr(
                "All x values are equal, so the line would be vertical and has no slope. "
                "Add a point at another x."
            )
        )
    if solution.dropped and model.degree > 1:
        is_constrained = design.fixed_point is not None
        raise Refusal(
            tr(
                "A polynomial of degree {degree} needs at least {required_count} distinct x "
                "values, and there are only {count}{qualifier}. Lower the degree.",
                degree=model.degree,
                required_count=model.degree + 1 - is_constrained,
                count=len(solution.explained) + 1 - is_constrained,
                qualifier=tr(" besides the fixed point") if is_constrained else "",
            )
        )
    if not all(math.isfinite(to_float(value)) for value in solution.estimates):
        raise Refusal(
            tr("The coefficients overflow the floating-point range. Use other units for x or y.")
        )


def _build_result(solution: Solution, n: int, design: Design) -> FitResult:
    model, fit_intercept = design.model, design.fixed_point is None
    df = n - len(solution.explained) - fit_intercept
    absolute_sigma = model.weighting.is_absolute
    variance = solution.sse / df if df else None
    scale = 1 if absolute_sigma else variance
    is_constant = compute_sqrt(solution.total) == 0 or (solution.is_exact and _is_flat(solution))
    unexplained = None if is_constant else solution.sse / solution.total
    first_term = int(model.fixed_point == (0, 0))
    sse, mean_sq = to_float(solution.sse), None if variance is None else to_float(variance)
    residual_sd = None if variance is None else compute_sqrt(variance)
    anova, overall_test = _compute_anova(solution, design, variance, df)
    covariance = (
        None if scale is None else solution.compute_covariance(scale)[first_term:, first_term:]
    )
    return FitResult(
        method=LEAST_SQUARES,
        n=n,
        df_residual=df,
        level=model.level,
        coefficients=_build_coefficients(solution, design, variance, df, first_term),
        curve=_build_curve(solution, design, residual_sd, df),
        has_intercept=not first_term,
        covariance=None if covariance is None else tuple(map(tuple, covariance.tolist())),
        sse=sse,
        residual_sd=residual_sd,
        r_squared=None if unexplained is None else to_float(1 - unexplained),
        adj_r_squared=(
            to_float(1 - unexplained * (n - fit_intercept) / df)
            if df and unexplained is not None
            else None
        ),
        f=overall_test.f if overall_test else None,
        f_p_value=overall_test.p_value if overall_test else None,
        anova=(*anova, AnovaRow(tr("Residuals"), df, sse, mean_sq)),
        chi_square=sse if absolute_sigma else None,
        reduced_chi_square=mean_sq if absolute_sigma else None,
        chi_square_p_value=compute_chi_square_p_value(sse, df) if absolute_sigma and df else None,
        dropped=tuple(solution.dropped.values()),
        is_exact=solution.is_exact,
        negligible=tuple(k - first_term for k in solution.negligible if k >= first_term),
        undefined=_explain_undefined(solution, design, n, df, is_constant=is_constant),
    )


def _build_coefficients(
    solution: Solution, design: Design, variance: Number | None, df: int, first_term: int
) -> tuple[Coefficient, ...]:
    """Return the coefficients from index `first_term` on. `variance` is SSE / `df`."""
    absolute_sigma, level = design.model.weighting.is_absolute, design.model.level
    scale = 1 if absolute_sigma else variance

    def build_coefficient(k: int, term: str) -> Coefficient:
        if k in solution.dropped:
            return Coefficient(term, None)
        factor = solution.inverse[k, k]
        std_error = None if scale is None else compute_sqrt(factor * scale)
        result = Coefficient.from_estimate(
            term,
            to_float(solution.estimates[k]),
            std_error,
            math.inf if absolute_sigma else df,
            level,
        )
        if solution.is_exact and not absolute_sigma:
            result = replace(result, t=None, p_value=None)
        if absolute_sigma and variance is not None:
            result = replace(result, scaled_std_error=compute_sqrt(factor * variance))
        if k in solution.vifs:
            result = replace(result, vif=to_float(solution.vifs[k]))
        return result

    return tuple(starmap(build_coefficient, enumerate(design.term_names[first_term:], first_term)))


def _build_curve(solution: Solution, design: Design, residual_sd: float | None, df: int) -> Curve:
    model, absolute_sigma = design.model, design.model.weighting.is_absolute
    return Curve(
        solution.centres,
        solution.scales,
        model.degree,
        solution.offset,
        np.array(list(map(to_float, solution.centred))),
        solution.centred_root,
        1.0 if absolute_sigma else residual_sd,
        math.inf if absolute_sigma else df,
        model.transform,
        design.date_flags,
    )


def _compute_anova(
    solution: Solution, design: Design, variance: Number | None, df: int
) -> tuple[list[AnovaRow], FTest | None]:
    """Return the sequential ANOVA row of each effect, and the F test of all effects."""

    def compute_f_test(sum_sq: Number, term_count: int) -> FTest | None:
        return (
            FTest.from_statistic(to_float(sum_sq / term_count / variance), term_count, df)
            if df > 0 and not solution.is_exact
            else None
        )

    rows, test = [], None
    for name, indices in design.effects:
        if parts := [solution.explained[k] for k in indices if k in solution.explained]:
            sum_sq, count = sum(parts[1:], parts[0]), len(parts)
            test = compute_f_test(sum_sq, count)
            f, p_value = (test.f, test.p_value) if test else (None, None)
            mean_sq = to_float(sum_sq / count)
            rows.append(AnovaRow(name, count, to_float(sum_sq), mean_sq, f, p_value))
    if len(solution.explained) != 1:
        test = compute_f_test(solution.total - solution.sse, len(solution.explained))
    return rows, test


def _explain_undefined(
    solution: Solution, design: Design, n: int, df: int, *, is_constant: bool
) -> dict[str, str]:
    """Return the reason for each statistic that is undefined. `is_constant` refers to y."""
    undefined, absolute_sigma = {}, design.model.weighting.is_absolute
    if not df:
        subject = tr("Scaled errors") if absolute_sigma else tr("Uncertainties")
        undefined["std_error"] = (
            tr(
                "{subject} are undefined: the line passes through both points, which "
                "leaves no scatter to measure. Add a third.",
                subject=subject,
            )
            if n == 2 and design.model.is_line
            else tr(
                "{subject} are undefined: there are as many coefficients as points, "
                "which leaves no scatter to measure.",
                subject=subject,
            )
        )
    elif solution.is_exact and not absolute_sigma:
        undefined["t"] = tr("The points lie exactly on the line, so t, p and F are undefined.")
    if is_constant:
        undefined["r_squared"] = tr("R² is undefined: y does not vary.")
    return undefined


def _is_flat(solution: Solution) -> bool:
    return all(k in solution.negligible for k in solution.explained)
