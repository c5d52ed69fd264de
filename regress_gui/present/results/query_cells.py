"""Query results at full precision, one number per cell, for pasting into a spreadsheet."""

from collections.abc import Sequence
from dataclasses import replace

from regress_gui.core.data.block import Cell
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.inference.factors import decode_point, list_input_columns
from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import Interval
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_percent
from regress_gui.present.results.names import get_response_column
from regress_gui.present.results.query_tables import (
    NOTE,
    SAMPLE,
    WEIGHTING_TOTALS,
    describe_sample_flags,
    format_reading_heading,
    list_identity_verdicts,
    list_limits,
    list_weighting_columns,
)

CellColumns = list[tuple[Column, list[Cell]]]
"""The rows match those of the corresponding QueryTable. An undefined value is blank."""


def build_prediction_cells(design: Design, query_results: QueryResults) -> CellColumns:
    results, model = query_results.predictions, design.model
    y, level = get_response_column(design), format_percent(model.level)
    return [
        *(
            _build_value_column(
                column, [[*decode_point(design, p.x)[k:], None][0] for p in results]
            )
            for k, column in enumerate(list_input_columns(design))
        ),
        _build_value_column(y, [p.y for p in results]),
        _build_value_column(_get_error_column(y), [p.std_error for p in results]),
        *_build_interval_columns(
            tr("{level} confidence", level=level), y, [p.confidence for p in results]
        ),
        *_build_interval_columns(
            tr("{level} prediction", level=level), y, [p.prediction for p in results]
        ),
        _build_text_column(
            NOTE,
            [
                _join_sentences(tr("Extrapolated.") if p.extrapolated else "", p.message)
                for p in results
            ],
        ),
    ]


def build_unknown_cells(design: Design, query_results: QueryResults) -> CellColumns:
    """Build the samples. As on screen, each amount is multiplied by its dilution."""
    results, model = query_results.inverse, design.model
    x, amounts = design.columns[model.x[0]], [result.undiluted for result in results]
    y = replace(design.columns[model.y], name=format_reading_heading(design, results))
    is_diluted = any(u.dilution != 1 for u in results)
    return [
        _build_text_column(SAMPLE, [u.name or str(k) for k, u in enumerate(results, 1)]),
        _build_value_column(Column(tr("Readings")), [u.replicates for u in results]),
        _build_value_column(y, [u.y for u in results]),
        _build_value_column(Column("CV (%)"), [u.cv_percent for u in results]),
        _build_value_column(
            Column(tr("Dilution")), [u.dilution if is_diluted else None for u in results]
        ),
        _build_value_column(x, [u.x for u in amounts]),
        _build_value_column(_get_error_column(x), [u.std_error for u in amounts]),
        *_build_interval_columns(format_percent(model.level), x, [u.interval for u in amounts]),
        _build_text_column(
            NOTE,
            [
                _join_sentences(
                    (flags := describe_sample_flags(u)) and f"{flags[0].upper()}{flags[1:]}.",
                    u.message,
                )
                for u in results
            ],
        ),
    ]


def build_weighting_cells(design: Design, query_results: QueryResults) -> CellColumns:
    results = query_results.weightings
    return [
        _build_value_column(
            design.columns[design.model.x[0]], [*results[0].levels, *WEIGHTING_TOTALS]
        ),
        *(
            _build_value_column(Column(name), values)
            for name, values in list_weighting_columns(results).items()
        ),
    ]


def build_agreement_cells(design: Design, query_results: QueryResults) -> CellColumns:
    if (result := query_results.agreement) is None:
        return []
    verdicts = list_identity_verdicts(design, query_results.identity_test)
    rows: list[tuple[str, float | str | None, Interval | None, float | None]] = [
        (tr("Bias"), result.bias, result.bias_interval, None),
        (tr("SD of differences"), result.sd, None, None),
        (tr("Limits of agreement"), None, result.limits, None),
        *((name, verdict, None, p_value) for name, verdict, p_value in verdicts),
    ]
    names, values, intervals, p_values = zip(*rows, strict=True)
    return [
        _build_text_column(tr("Quantity"), names),
        _build_value_column(Column(tr("Value")), values),
        *_build_interval_columns(tr("Range"), Column(""), intervals),
        _build_value_column(Column("p"), p_values),
    ]


def build_derived_cells(design: Design, query_results: QueryResults) -> CellColumns:
    """Build the derived quantities. An x-intercept that is a time gets its own columns."""
    x, level = design.columns[design.model.x[0]], format_percent(design.model.level)
    rows = [
        (q.formula, q.value, q.std_error, q.interval, q.message) for q in query_results.formulas
    ]
    if (x_intercept := query_results.x_intercept) is not None:
        note = _join_sentences(
            tr("Extrapolated.") if x_intercept.out_of_range else "", x_intercept.message
        )
        rows.insert(
            0, (tr("x-intercept"), x_intercept.x, x_intercept.std_error, x_intercept.interval, note)
        )
    columns = [_build_text_column(tr("Quantity"), [row[0] for row in rows])]
    is_time = bool(x_intercept and x.is_time)
    for column, indices in ((x, range(is_time)), (Column(tr("Value")), range(is_time, len(rows)))):
        selected_rows = [row if index in indices else None for index, row in enumerate(rows)]
        columns += [
            _build_value_column(column, [row[1] if row else None for row in selected_rows]),
            _build_value_column(
                _get_error_column(column), [row[2] if row else None for row in selected_rows]
            ),
            *_build_interval_columns(
                level, column, [row[3] if row else None for row in selected_rows]
            ),
        ]
    return [*columns, _build_text_column(NOTE, [row[4] for row in rows])]


def build_extreme_line_cells(_design: Design, query_results: QueryResults) -> CellColumns:
    result = query_results.extreme_lines
    if result is None or result.steepest is None or result.shallowest is None:
        return []
    lines = result.steepest, result.shallowest
    return [
        _build_text_column(
            tr("Line"), [tr("Steepest"), tr("Shallowest"), tr("Half the difference")]
        ),
        _build_value_column(
            Column("m"), [*(line.slope for line in lines), result.slope_uncertainty]
        ),
        _build_value_column(
            Column("b"), [*(line.intercept for line in lines), result.intercept_uncertainty]
        ),
    ]


def build_limit_cells(design: Design, query_results: QueryResults) -> CellColumns:
    results = list_limits(design, query_results.limits) if query_results.limits else []
    return [
        _build_text_column(tr("Limit"), [name for name, _, _, _ in results]),
        _build_value_column(Column(tr("Value")), [value for _, value, _, _ in results]),
        _build_text_column(tr("Unit"), [unit for _, _, unit, _ in results]),
        _build_text_column(NOTE, [rule for _, _, _, rule in results]),
    ]


def build_standard_cells(design: Design, query_results: QueryResults) -> CellColumns:
    results, model = query_results.standards, design.model
    x, y = design.columns[model.x[0]], get_response_column(design)
    return [
        _build_value_column(Column(tr("Row")), [s.row + 1 for s in results]),
        _build_value_column(x, [s.x for s in results]),
        _build_value_column(y, [s.y for s in results]),
        _build_value_column(replace(x, name=tr("Found")), [s.calculated_x for s in results]),
        _build_value_column(Column(tr("Error (%)")), [s.error_percent for s in results]),
    ]


def _build_value_column(
    column: Column, values: Sequence[float | str | None]
) -> tuple[Column, list[Cell]]:
    return column, ["" if value is None else value for value in values]


def _get_error_column(column: Column) -> Column:
    return Column("SE (s)" if column.is_time else "SE")


def _build_text_column(name: str, texts: Sequence[str]) -> tuple[Column, list[Cell]]:
    return Column(name, ColumnType.TEXT), list(texts)


def _build_interval_columns(
    name: str, value_column: Column, intervals: Sequence[Interval | None]
) -> CellColumns:
    return [
        _build_value_column(
            Column(f"{name} {side}", value_column.column_type),
            [bounds and bounds[k] for bounds in intervals],
        )
        for k, side in enumerate((tr("low"), tr("high")))
    ]


def _join_sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
