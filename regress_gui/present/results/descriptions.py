"""Phrases and sentences on how a fit was made: its method, its caveats and its unused rows."""

import math

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.document.model import (
    CovarianceType,
    FixedSlope,
    LastRows,
    SteepestWindow,
    Transform,
    Weighting,
)
from regress_gui.core.document.recent_range import format_recent_range
from regress_gui.core.estimators.registry import get_estimator
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import RowStatus
from regress_gui.core.regression.result import Dependence, FitResult
from regress_gui.i18n.conventions import localize_number
from regress_gui.i18n.messages import join_text, tr, tr_plural
from regress_gui.present.formatting.numbers import (
    format_local_cell,
    format_row_count,
    format_with_error,
)
from regress_gui.present.formatting.units import (
    describe_time_origins,
)
from regress_gui.present.results.covariance import describe_covariance

_TRANSFORMS = {
    Transform.EXPONENTIAL: tr("exponential by transform: ln y = m x + b"),
    Transform.POWER: tr("power law by transform: ln y = m ln x + b"),
    Transform.LOGARITHMIC: tr("logarithmic by transform: y = m ln x + b"),
}
_WEIGHTINGS = {
    Weighting.SIGMA_Y: tr("weighted by 1/σ²"),
    Weighting.SIGMA_XY: tr("with σ in x and y"),
    Weighting.INVERSE_X: tr("weighted by 1/x"),
    Weighting.INVERSE_X_SQUARED: tr("weighted by 1/x²"),
}


def describe_method(design: Design) -> str:
    """Describe the method in a phrase: `Least squares, through the origin, weighted by 1/x`."""
    return join_text(tr(", "), [get_estimator(design.model).label, *list_method_options(design)])


def list_method_options(design: Design) -> list[str]:
    """Return a phrase for each option in which the model differs from a plain line."""
    return [*_list_term_options(design), *_list_data_options(design), *_list_fit_options(design)]


def _list_term_options(design: Design) -> list[str]:
    model, columns = design.model, design.columns
    parts = []
    if model.method == "deming":
        parts.append(tr("variance ratio y/x = {ratio}", ratio=format_local_cell(model.ratio)))
    if model.degree > 1:
        parts.append(tr("polynomial of degree {degree}", degree=model.degree))
    if model.coding:
        references = (
            tr("{column} relative to “{levels}”", column=columns[i].name, levels=levels[0])
            for i, levels in zip(model.coding.columns, model.coding.levels, strict=True)
        )
        parts += references
    if isinstance(model.constraint, FixedSlope):
        parts.append(
            tr(
                "slope fixed at {fixed_slope}",
                fixed_slope=format_local_cell(model.constraint.slope),
            )
        )
    return parts


def _list_data_options(design: Design) -> list[str]:
    model, columns = design.model, design.columns
    parts = []
    if model.where:
        parts.append(tr("rows where {where}", where=model.where))
    if model.group_column is not None and len(model.blanks) > 1:
        parts.append(tr("the mean of each group's zero standards subtracted"))
    elif model.blank is not None or model.blank_value:
        source = "" if isinstance(model.blank, float) else tr(" (the mean of the zero standards)")
        parts.append(
            tr(
                "blank of {blank_value:.6g} subtracted{source}",
                blank_value=model.blank_value,
                source=source,
            )
        )
    if model.has_breakpoint:
        parts.append(tr("two joined segments"))
    if model.replicates:
        parts.append(tr("{count} replicates", count=len(model.responses)))
    if isinstance(model.fit_range, LastRows):
        parts.append(tr("the last {recent}", recent=format_row_count(model.fit_range.count)))
    elif recent := format_recent_range(model.fit_range, columns[model.x[0]]):
        parts.append(tr("the last {recent}", recent=recent))
    if isinstance(model.fit_range, SteepestWindow):
        parts.append(tr("the steepest {steepest} points", steepest=model.fit_range.size))
    return parts


def _list_fit_options(design: Design) -> list[str]:
    model, columns = design.model, design.columns
    parts = []
    if model.transform in _TRANSFORMS:
        parts.append(_TRANSFORMS[model.transform])
    x_type = columns[model.x[0]].column_type
    if model.fixed_point == (0, 0):
        parts.append(tr("through the origin"))
    elif model.fixed_point is not None:
        parts.append(
            tr(
                "through ({x}, {y})",
                x=format_local_cell(model.fixed_point[0], x_type),
                y=format_local_cell(model.fixed_point[1]),
            )
        )
    if model.weighting is Weighting.WEIGHTS and model.weight_column is not None:
        parts.append(tr("weighted by {column}", column=columns[model.weight_column].name))
    elif model.weighting in _WEIGHTINGS:
        parts.append(_WEIGHTINGS[model.weighting])
    if model.x_range is not None and not model.group_starts:
        low, high = (
            format_local_cell(bound, x_type) if math.isfinite(bound) else ""
            for bound in model.x_range
        )
        if low and high:
            parts.append(tr("for x from {low} to {high}", low=low, high=high))
        elif low or high:
            parts.append(
                tr("for x from {low}", low=low) if low else tr("for x up to {high}", high=high)
            )
    if model.group_column is not None:
        parts.append(tr("one fit per {column}", column=columns[model.group_column].name))
    return parts


def list_remarks(design: Design, fit: FitResult) -> list[str]:
    """Return sentences on the covariance, undefined statistics, dropped terms and time origin."""
    covariance = describe_covariance(design, fit)
    remarks = [f"{covariance}{_format_classical_estimate(design, fit)}."] if covariance else []
    is_textbook = design.model.covariance is CovarianceType.CLASSICAL
    if fit.slope_change_p_value is not None and not (is_textbook or "segments" in fit.undefined):
        remarks.append(tr("The breakpoint has a profile-likelihood interval."))
    return [
        *remarks,
        *map(describe_dependence, fit.dropped),
        *dict.fromkeys(fit.undefined.values()),
        *(
            tr("Group “{name}” has no line. {reason}", name=name, reason=reason)
            for name, reason in fit.unfitted_groups.items()
        ),
        *(f"{origin}." for origin in describe_time_origins(design)),
    ]


def _format_classical_estimate(design: Design, fit: FitResult) -> str:
    """Return a clause with the classical error of the main coefficient, if there is one."""
    model = design.model
    is_shifted = fit.covariance_type is CovarianceType.CLASSICAL and model.fixed_point is None
    if is_shifted or not model.has_free_slope:
        symbol, term = "b", fit.constant
    elif model.has_breakpoint:
        symbol, term = tr("breakpoint"), fit.slopes[-1]
    elif model.is_line:
        symbol, term = "m", fit.slopes[0]
    else:
        return ""
    value = format_with_error(term.estimate, term.classical_std_error)
    return tr("; classical {symbol} = {value}", symbol=symbol, value=value)


def describe_row_counts(analysis: FitAnalysis) -> list[str]:
    """Return phrases that count the unused rows, and those added or moved by mouse."""
    statistics = analysis.statistics
    if statistics is None:
        return []
    counts = [
        (count := statistics.statuses[RowStatus.EXCLUDED])
        and tr_plural("{count:,} row excluded", "{count:,} rows excluded", count),
        (count := statistics.statuses[RowStatus.OUT_OF_RANGE])
        and tr_plural(
            "{count:,} row outside the fit range", "{count:,} rows outside the fit range", count
        ),
        (count := statistics.statuses[RowStatus.FILTERED])
        and tr_plural("{count:,} row filtered out", "{count:,} rows filtered out", count),
        (count := statistics.statuses[RowStatus.BLANK])
        and tr_plural(
            "{count:,} zero standard not fitted", "{count:,} zero standards not fitted", count
        ),
        (count := statistics.unusable_count)
        and tr_plural("{count:,} row not usable", "{count:,} rows not usable", count),
        (count := statistics.added_by_mouse)
        and tr_plural("{count:,} point added by mouse", "{count:,} points added by mouse", count),
        (count := statistics.moved_by_mouse)
        and tr_plural("{count:,} point moved by mouse", "{count:,} points moved by mouse", count),
    ]
    return [text for text in counts if isinstance(text, str)]


def describe_dependence(dropped: Dependence) -> str:
    """Return a sentence that says why a term was dropped."""
    if not dropped.parts:
        return tr("“{term}” was dropped: it is constant.", term=dropped.term)
    parts = [(factor, f" {name}") for name, factor in dropped.parts]
    if dropped.constant:
        parts.append((dropped.constant, ""))
    text = ""
    for factor, name in parts:
        size = localize_number(f"{abs(factor):.6g}")
        sign = (" − " if text else "−") if factor < 0 else (" + " if text else "")
        text += sign + (name.strip() if size == "1" and name else size + name)
    return tr(
        "“{term}” was dropped: it adds nothing, since {term} = {text}.",
        term=dropped.term,
        text=text,
    )
