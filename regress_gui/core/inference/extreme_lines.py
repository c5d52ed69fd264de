"""The lines of maximum and minimum slope that pass through every error bar."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.sorting import compute_sort_order
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.error_bars import has_error_bars, read_drawn_observations
from regress_gui.core.regression.observations import Observations, iterate_observations
from regress_gui.core.regression.result import FitResult, Interval
from regress_gui.core.regression.weights import compute_weights
from regress_gui.i18n.messages import tr

_MAX_CANDIDATES = 8
_SCREENED_ROWS = 500  # if no line passes through their boxes, none passes through all


@dataclass(frozen=True, eq=False)
class ExtremeLine:
    """The slope and intercept in reported units, and the curve that evaluates the line."""

    slope: float
    intercept: float
    curve: Curve


@dataclass(frozen=True, eq=False)
class ExtremeLines:
    """Each uncertainty is half the difference between the lines.

    Without lines, `message` says why, and `rows` holds any row at fault, counted from 0.
    """

    convention: str = ""
    steepest: ExtremeLine | None = None
    shallowest: ExtremeLine | None = None
    slope_uncertainty: float | None = None
    intercept_uncertainty: float | None = None
    rows: tuple[int, ...] = ()
    message: str = ""


def read_error_bars(analysis: FitAnalysis, progress: Progress) -> dict[str, Observations]:
    """Return the used points that are drawn with a bar, by group; under "", those of all groups.

    A point with a bar along one axis only has a σ of zero along the other.
    """
    table, model, figure = analysis.table, analysis.model, analysis.document.figure
    if not (model.is_line and has_error_bars(figure, table.columns, model)):
        return {}
    parts = iterate_observations(table, model, progress, partial(read_drawn_observations, figure))
    used = Observations.concatenate([part.used for part in parts])
    sigmas = np.array(
        [np.full(len(used), math.nan) if s is None else s for s in (used.sigma_x, used.sigma_y)]
    )
    sigma_x, sigma_y = np.nan_to_num(np.abs(sigmas))
    used = replace(used, sigma_x=None if used.sigma_x is None else sigma_x, sigma_y=sigma_y)
    used = used.take_rows(~np.isnan(sigmas).all(axis=0))
    return {"": used} | {name: used.take_rows(rows) for name, rows in used.iterate_groups()}


def find_extreme_lines(
    fit: FitResult, design: Design, used: Observations | None, progress: Progress
) -> ExtremeLines:
    """Find the lines through the bars of `used`, which comes from `read_error_bars`."""
    if used is None or used.sigma_y is None or not len(used):
        return ExtremeLines(
            message=tr(
                "Max/min slope requires a straight-line fit with error bars. Specify the σ of y."
            )
        )
    shape = tr("every error bar") if used.sigma_x is None else tr("every error box")
    partial_result = ExtremeLines(tr("through {shape}, of ±1σ", shape=shape))
    boxes = _build_error_boxes(fit.curve, design, used, used.sigma_y)
    if not np.isfinite(boxes).all():
        return replace(
            partial_result, message=tr("An error bar reaches zero, which has no logarithm.")
        )
    slopes = _find_slope_range(boxes)
    if slopes is None:
        index, cause = _find_obstacle(fit, used, boxes, progress)
        message = tr(
            "No straight line passes through {shape}: {cause}.",
            shape=shape,
            cause=cause,
        )
        return replace(partial_result, rows=(int(used.rows[index]),), message=message)
    if not all(map(math.isfinite, slopes)):
        return replace(
            partial_result, message=tr("A vertical line fits the error bars, so none is steepest.")
        )
    lines = [_build_line(fit.curve, design, boxes, slope) for slope in slopes]
    shallowest, steepest = sorted(lines, key=lambda line: abs(line.slope))
    return replace(
        partial_result,
        steepest=steepest,
        shallowest=shallowest,
        slope_uncertainty=abs(steepest.slope - shallowest.slope) / 2,
        intercept_uncertainty=abs(steepest.intercept - shallowest.intercept) / 2,
    )


def _find_obstacle(
    fit: FitResult, used: Observations, boxes: FloatArray, progress: Progress
) -> tuple[int, str]:
    """Return the index of the box that most prevents a line, and a clause that names its row."""
    residuals = np.abs(fit.curve.compute_residuals(used.u, used.v))
    worst = compute_sort_order(-residuals * np.sqrt(compute_weights(used, fit)))[:_SCREENED_ROWS]
    for attempt, index in enumerate(worst[:_MAX_CANDIDATES].tolist()):
        progress(attempt / _MAX_CANDIDATES)
        screened = boxes[:, np.delete(worst, attempt)]
        if _find_slope_range(screened) and _find_slope_range(np.delete(boxes, index, axis=1)):
            return index, tr("that of row {rows} makes it impossible", rows=used.rows[index] + 1)
    index = int(worst[0])
    return index, tr(
        "several are in the way, that of row {rows} most of all", rows=used.rows[index] + 1
    )


def _build_error_boxes(
    curve: Curve, design: Design, used: Observations, sigma_y: FloatArray
) -> FloatArray:
    """Return left, right, bottom and top in the curve's basis.

    A fixed point is a box of size zero.
    """

    def compute_bounds(
        values: FloatArray, sigma: FloatArray | None, centre: float, *, is_log: bool
    ) -> list[FloatArray]:
        offsets = [0.0, 0.0] if sigma is None else [-sigma, sigma]
        with np.errstate(all="ignore"):
            return [np.log(values + s) - centre if is_log else values - centre + s for s in offsets]

    x_bounds = compute_bounds(
        used.x[0], used.sigma_x, curve.centres[0], is_log=curve.transform.is_log_x
    )
    y_bounds = compute_bounds(used.y, sigma_y, curve.offset, is_log=curve.transform.is_log_y)
    boxes = np.array([*(side / curve.scales[0] for side in x_bounds), *y_bounds])
    return boxes if design.fixed_point is None else np.column_stack([boxes, np.zeros(4)])


def _find_slope_range(boxes: FloatArray) -> Interval | None:
    """Return the minimum and maximum slope of the lines that intersect every box.

    A rising line must pass above each bottom right corner and below each top left one. A falling
    line is a rising one in the mirror.
    """
    left, right, bottom, top = boxes
    slopes = []
    for sign, low_x, high_x in ((1, right, left), (-1, -left, -right)):
        max_slope = _find_max_slope(low_x, bottom, high_x, top)
        mirrored = _find_max_slope(-low_x, bottom, -high_x, top)
        if max_slope is not None and mirrored is not None and max_slope >= 0:
            slopes += [sign * max_slope, sign * max(-mirrored, 0.0)]
    return (min(slopes), max(slopes)) if slopes else None


def _find_max_slope(
    low_x: FloatArray, low: FloatArray, high_x: FloatArray, high: FloatArray
) -> float | None:
    """Return the largest m with max(low − m x) ≤ min(high − m x), or None.

    The gap between the two sides is convex in m, so Newton's method from above ends at the root.
    """
    i, j = int(low_x.argmin()), int(high_x.argmax())
    if high_x[j] <= low_x[i]:
        vertical = (low_x == low_x[i], high_x == high_x[j])
        is_infeasible = high_x[j] == low_x[i] and low[vertical[0]].max() > high[vertical[1]].min()
        return None if is_infeasible else math.inf
    tolerance = 1e-12 * max(np.abs(low).max(), np.abs(high).max())
    while high_x[j] > low_x[i]:
        slope = float((high[j] - low[i]) / (high_x[j] - low_x[i]))
        lower_intercepts, upper_intercepts = low - slope * low_x, high - slope * high_x
        i, j = int(lower_intercepts.argmax()), int(upper_intercepts.argmin())
        if lower_intercepts[i] - upper_intercepts[j] <= tolerance + 1e-12 * abs(slope * high_x[j]):
            return slope
    return None


def _build_line(
    fitted_curve: Curve, design: Design, boxes: FloatArray, slope: float
) -> ExtremeLine:
    left, right, bottom, _ = boxes
    intercept = np.max(bottom - slope * (right if slope >= 0 else left))
    coefficients = np.array([intercept if design.fixed_point is None else 0.0, slope])
    curve = replace(fitted_curve, coefficients=coefficients, error_scale=None)
    b, m = curve.compute_estimates(design.origins, design.units)
    return ExtremeLine(m, b, curve)
