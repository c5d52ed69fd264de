"""Compute and format the results that the labels on the figure show."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from regress_gui.core.analysis.groups import iterate_used_by_group
from regress_gui.core.analysis.series import Series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.column import Column
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.document.figure import LabelSubject, SubjectType
from regress_gui.core.document.labels import list_labels
from regress_gui.core.inference.calibration import compute_x_intercept
from regress_gui.core.inference.coverage import Coverage
from regress_gui.core.inference.factors import decode_point, expand_points
from regress_gui.core.inference.fit_comparisons import find_intersections
from regress_gui.core.inference.prediction import predict_point
from regress_gui.core.inference.quantities import compute_derived_quantity
from regress_gui.core.inference.segments import get_breakpoint
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import UNDEFINED
from regress_gui.present.formatting.units import format_with_unit
from regress_gui.present.results.column_values import format_column_estimate, format_column_value
from regress_gui.present.results.covariance import append_covariance_name
from regress_gui.present.results.names import describe_responses
from regress_gui.present.results.summary import PENDING


@dataclass(frozen=True)
class LabelText:
    """A label reads `caption`, then `value`. `reason` explains an undefined value.

    `point` is where the result lies on the plot, in the units of the table.
    """

    caption: str
    value: str = PENDING
    reason: str = ""
    point: tuple[float, float] | None = None


@dataclass(frozen=True)
class _Estimate:
    """`message` explains a `value` of None."""

    value: float | None = None
    std_error: float | None = None
    message: str = ""
    point: tuple[float | None, float | None] = (None, None)
    is_extrapolated: bool = False


type LabelTexts = dict[LabelSubject, LabelText]


def list_subjects(snapshot: Snapshot) -> dict[LabelSubject, list[Series]]:
    """Return the series of each labelled result. One whose group has no rows is omitted."""
    subjects = [label.subject for label in list_labels(snapshot.document) if label.subject]
    series = {item.id: item for item in snapshot.series} if subjects else {}
    return {
        subject: [series[series_id] for series_id in subject.series]
        for subject in subjects
        if all(series_id in series for series_id in subject.series)
    }


def list_pending_texts(snapshot: Snapshot) -> LabelTexts:
    """Return the caption of each labelled result, without computing any."""
    texts = {}
    for subject, series in list_subjects(snapshot).items():
        caption = _format_caption(subject, series[0])
        if len(snapshot.series) > len(series):
            caption = f"{', '.join(item.label for item in series)}: {caption}"
        texts[subject] = LabelText(caption)
    return texts


def compute_label_texts(snapshot: Snapshot, progress: Progress = ignore_progress) -> LabelTexts:
    """Return the text of each labelled result. Some need a pass over the rows."""
    texts = list_pending_texts(snapshot)
    for subject, series in list_subjects(snapshot).items():
        estimate = _compute_estimate(subject, series, progress)
        if estimate.value is None:
            texts[subject] = replace(texts[subject], value=UNDEFINED, reason=estimate.message)
            continue
        x, y = estimate.point
        texts[subject] = replace(
            texts[subject],
            value=_format_estimate(estimate, subject, series),
            point=None if x is None or y is None else (x, y),
        )
    return texts


def _format_caption(subject: LabelSubject, series: Series) -> str:
    match subject.type:
        case SubjectType.FORMULA:
            return f"{subject.formula.partition('=')[0].strip() or subject.formula} ="
        case SubjectType.X_INTERCEPT:
            return f"{tr('x-intercept')} ="
        case SubjectType.PREDICTION:
            columns = (series.analysis.table.columns[index] for index in series.model.x)
            values = [
                format_with_unit(format_column_value(value, column), _get_unit(column))
                for value, column in zip(subject.x, columns, strict=False)
            ]
            y = _get_value_column(subject, series).quantity
            return f"{y}({', '.join([*values, *subject.levels])}) ="
        case SubjectType.BREAKPOINT:
            return tr("Breakpoint at")
        case SubjectType.INTERSECTION:
            return tr("Intersection at")


def _get_value_column(subject: LabelSubject, series: Series) -> Column:
    """Return a column that has the type of the result, and any unit that the table gives it."""
    columns, model = series.analysis.table.columns, series.model
    if subject.type is SubjectType.FORMULA:
        return Column("")
    if subject.type is SubjectType.PREDICTION:
        return replace(columns[model.y], name=describe_responses(columns, model.responses))
    return columns[model.x[0]]


def _get_unit(column: Column) -> str:
    return "" if column.is_time else column.unit


def _format_estimate(estimate: _Estimate, subject: LabelSubject, series: list[Series]) -> str:
    column = _get_value_column(subject, series[0])
    unit = dict(series[0].analysis.queries.formula_units).get(subject.formula) or _get_unit(column)
    text = format_with_unit(
        format_column_estimate(estimate.value, estimate.std_error, column), unit
    )
    if estimate.std_error is not None:
        for covariance_type in dict.fromkeys(s.fit.covariance_type for s in series if s.fit):
            text = append_covariance_name(text, covariance_type)
    return text + tr(" (extrapolated)") if estimate.is_extrapolated else text


def _compute_estimate(subject: LabelSubject, series: list[Series], progress: Progress) -> _Estimate:
    first = series[0]
    fit, design = first.fit, first.design
    if not (fit and design and series[-1].fit):
        return _Estimate(message=first.error_message or series[-1].error_message)
    match subject.type:
        case SubjectType.FORMULA:
            # A label has no interval, and that of a nonlinear formula takes longer than a frame.
            without_intervals = replace(fit, undefined=fit.undefined | {"interval": PENDING})
            quantity = compute_derived_quantity(without_intervals, design, subject.formula)
            return _Estimate(quantity.value, quantity.std_error, quantity.message)
        case SubjectType.X_INTERCEPT:
            root = compute_x_intercept(fit, design.model, _read_coverage(first, fit, progress))
            return _Estimate(root.x, root.std_error, root.message, (root.x, 0.0))
        case SubjectType.PREDICTION:
            return _predict_value(subject, fit, design, _read_coverage(first, fit, progress))
        case SubjectType.BREAKPOINT:
            if (knot := get_breakpoint(fit, design)) is None:
                return _Estimate()
            return _Estimate(knot.x, knot.std_error, point=(knot.x, knot.y))
        case SubjectType.INTERSECTION:
            for item in find_intersections(series, progress):
                return _Estimate(item.x, item.x_std_error, item.message, (item.x, item.y))
            return _Estimate(
                message=tr("An intersection needs two straight lines of different readings.")
            )


def _predict_value(
    subject: LabelSubject, fit: FitResult, design: Design, coverage: Coverage
) -> _Estimate:
    for x in expand_points([subject.x], design):
        if decode_point(design, x) == [*subject.x, *subject.levels]:
            result = predict_point(fit, design, coverage, x)
            return _Estimate(
                result.y, result.std_error, result.message, (x[0], result.y), result.extrapolated
            )
    return _Estimate(message=tr("The fit does not have this level."))


def _read_coverage(series: Series, fit: FitResult, progress: Progress) -> Coverage:
    parts = iterate_used_by_group(series.analysis, progress)
    return reduce(
        or_, (Coverage.from_observations(used, fit) for name, used in parts if name == series.group)
    )
