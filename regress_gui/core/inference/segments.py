"""The breakpoint and the two lines of a segmented fit."""

from dataclasses import dataclass, replace

import numpy as np

from regress_gui.core.estimators.common import build_fit_result
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult, Interval


@dataclass(frozen=True)
class Breakpoint:
    """In the table's units. `std_error` and `interval` are those of `x`.

    `p_value` is that of one straight line, against the two segments.
    """

    x: float
    y: float
    std_error: float | None
    interval: Interval | None
    p_value: float | None


def get_breakpoint(fit: FitResult, design: Design) -> Breakpoint | None:
    if (knot := fit.curve.knot) is None:
        return None
    term, origin, unit = fit.coefficients[-1], design.origins[0], design.units[0]
    x = fit.curve.centres[0] + knot * fit.curve.scales[0]
    return Breakpoint(
        x,
        float(fit.curve.evaluate_at([np.array([x])])[0]),
        term.std_error and term.std_error * unit,
        term.interval and (origin + term.interval[0] * unit, origin + term.interval[1] * unit),
        fit.slope_change_p_value,
    )


def list_segments(fit: FitResult, design: Design) -> list[FitResult]:
    """Return the left and the right segment as straight lines; nothing unless `fit` has two."""
    if fit.curve.knot is None:
        return []
    line = replace(fit, coefficients=fit.coefficients[:2])
    return [
        build_fit_result(fit.method, curve, line, design, fit.residual_sd)
        for curve in fit.curve.split_segments()
    ]
