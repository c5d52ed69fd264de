"""A report's row tables: data with residuals, excluded rows and unusable rows."""

import math
from collections.abc import Collection, Iterator
from itertools import islice

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import MAX_SPELLED_ROWS, Column, ColumnType, format_cell
from regress_gui.core.regression.observations import Observations, RowStatus, read_row_means
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.unused_rows import UNUSABLE, iterate_unused_rows
from regress_gui.i18n.conventions import localize_number
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.formatting.numbers import (
    format_aligned_times,
    format_local_cell,
    format_rounded,
    format_significant,
    get_exponent,
)
from regress_gui.present.formatting.text import truncate_name, truncate_text
from regress_gui.present.plot.projection import get_residual_name
from regress_gui.present.plot.scene import Scene
from regress_gui.present.results.equation import format_equation
from regress_gui.present.results.summary import build_headline
from regress_gui.present.results.tables import Heading, TextTable
from regress_gui.report.content.columns import (
    format_row_note,
    list_used_columns,
)
from regress_gui.report.content.parts import Paragraph, Part, TablePart

MAX_DATA_ROWS = 200
EXCERPT_ROWS = 30
MAX_LISTED = 50
_MAX_CELLS = 2_000
_MAX_DECIMALS = 8
_MAX_COLUMNS_PER_TABLE = 8


def build_data_parts(analysis: FitAnalysis, fit: FitResult) -> list[Part]:
    """Tabulate the columns that the fit uses; above MAX_DATA_ROWS rows, only the first rows."""
    table, source = analysis.table, analysis.document.table
    column_indices = list_used_columns(source.columns, analysis.spec.get_model(source))
    row_count = len(table) if len(table) <= MAX_DATA_ROWS else EXCERPT_ROWS
    row_indices = np.arange(min(row_count, _MAX_CELLS // len(column_indices) + 1))
    block = table.take_rows(row_indices)
    observations = read_row_means(block, table.columns, analysis.model)
    columns = [
        (
            table.columns[i].name,
            _format_cells(
                block.cells[i], table.columns[i], is_padded=len(table) > MAX_SPELLED_ROWS
            ),
        )
        for i in column_indices
    ]
    columns += _iterate_computed_columns(analysis, fit, observations)
    statuses = map(RowStatus, observations.status.tolist())
    if any(notes := list(map(format_row_note, statuses, block.flags.tolist(), strict=True))):
        columns.append((tr("Note"), notes))
    muted_rows = np.flatnonzero(observations.status != RowStatus.USED).tolist()
    parts: list[Part] = []
    table_count = math.ceil(len(columns) / _MAX_COLUMNS_PER_TABLE)
    for chunk in np.array_split(np.arange(len(columns)), table_count):
        names, cells = zip(
            (tr("Row"), _format_row_numbers(row_indices)), *(columns[k] for k in chunk), strict=True
        )
        header = [truncate_name(name, 60) for name in names]
        text_columns = [len(chunk)] if any(notes) and chunk[-1] == len(columns) - 1 else []
        parts.append(
            TablePart(
                header, list(zip(*cells, strict=True)), text_columns, muted_rows, is_splittable=True
            )
        )
    if len(row_indices) < len(table):
        text = tr(
            "The first {count} of {total:,} rows. Export as CSV to get all rows.",
            count=len(row_indices),
            total=len(table),
        )
        parts.append(Paragraph(text, "note"))
    return parts


def _iterate_computed_columns(
    analysis: FitAnalysis, fit: FitResult, observations: Observations
) -> Iterator[tuple[str, list[str]]]:
    """Yield the heading and cells of each σ that a formula propagates, then those of the fit."""
    columns, model, scene = analysis.table.columns, analysis.model, Scene.from_analysis(analysis)
    explicit_sigma_columns = {sigma.target_column for sigma in model.sigmas}
    for index, sigma in ((model.x[0], observations.sigma_x), (model.y, observations.sigma_y)):
        if sigma is not None and index not in explicit_sigma_columns and not model.replicates:
            texts = [format_significant(s, 2) if math.isfinite(s) else "" for s in sigma.tolist()]
            yield tr("σ of {column}", column=columns[index].name), texts
    fitted, residuals = scene.compute_fitted_y(observations), scene.compute_residuals(observations)
    is_used = observations.status == RowStatus.USED
    if fit.is_exact:
        residuals[is_used] = 0.0
    y_residuals = np.where(is_used & (not fit.is_exact), observations.y - fitted, 0.0)
    yield (
        tr("Fitted"),
        _format_cells(Cells(fitted.round()), columns[model.y])
        if columns[model.y].is_time
        else _format_to_residual_precision(fitted, y_residuals),
    )
    yield (
        get_residual_name(model) + (tr(" of the mean") if model.replicates else ""),
        _format_to_residual_precision(residuals, residuals[is_used]),
    )


def build_excluded_parts(analysis: FitAnalysis) -> list[Part]:
    """Tabulate the excluded rows with their reasons, and report the fit that includes them."""
    table, model, design = analysis.table, analysis.model, analysis.design
    excluded_count = analysis.statistics.statuses[RowStatus.EXCLUDED] if analysis.statistics else 0
    if not excluded_count or design is None:
        return []
    listed_rows = list(
        islice(
            iterate_unused_rows(table, model, [RowStatus.EXCLUDED]), min(excluded_count, MAX_LISTED)
        )
    )
    row_indices = np.array([row.row for row in listed_rows])
    block, column_indices = table.take_rows(row_indices), (*model.x[:3], *model.responses[:4])
    cells = [
        _format_row_numbers(row_indices),
        *(_format_cells(block.cells[i], table.columns[i]) for i in column_indices),
        [
            (f"{table.columns[row.y_column].name}: " if model.replicates else "")
            + (row.reason or tr("none given"))
            for row in listed_rows
        ],
    ]
    header = (tr("Row"), *(table.columns[i].name for i in column_indices), tr("Reason"))
    parts: list[Part] = [
        TablePart.from_table(
            TextTable(header, tuple(zip(*cells, strict=True)), (0, len(header) - 1))
        )
    ]
    parts += _build_truncation_note(excluded_count - len(listed_rows))
    if (all_rows_fit := analysis.fit_with_excluded) is not None:
        current_fits = analysis.fit.groups if analysis.fit else {}
        changed_fits = {
            group: fit
            for group, fit in all_rows_fit.groups.items()
            if group not in current_fits or current_fits[group].n != fit.n
        }
        for name, fit in (
            changed_fits.items() if model.group_column is not None else [("", all_rows_fit)]
        ):
            prefix = tr_plural("Including this row", "Including these rows", excluded_count)
            prefix += tr(", in “{name}”", name=name) if name else ""
            statistics_text = ", ".join(
                f"{item.name} = {item.value}" for item in build_headline(analysis, fit)
            )
            parts.append(
                Paragraph(f"{prefix}: {format_equation(fit, design, table)}; {statistics_text}.")
            )
    return parts


def build_unusable_parts(analysis: FitAnalysis) -> list[Part]:
    """Tabulate the unusable rows and the file lines skipped on import."""
    entries = list_unusable_rows(analysis)
    if not entries:
        return []
    rows = [[str(line or ""), str(row or ""), reason] for line, row, reason in entries]
    unusable_count = analysis.unusable_count + len(analysis.document.skipped_lines)
    return [
        TablePart.from_table(
            TextTable.from_rows([tr("Line"), tr("Row"), Heading(tr("Reason"), is_text=True)], rows)
        ),
        *_build_truncation_note(unusable_count - len(rows)),
    ]


def list_unusable_rows(analysis: FitAnalysis) -> list[tuple[int, int, str]]:
    """Return (line, row, reason) for the first unusable rows and skipped lines.

    Line and row numbers start at 1; 0 means that there is none.
    """
    skipped_lines = analysis.document.skipped_lines
    unusable = islice(
        iterate_unused_rows(analysis.table, analysis.model, UNUSABLE),
        min(analysis.unusable_count, MAX_LISTED),
    )
    entries = [(row.line, row.row + 1, row.reason) for row in unusable]
    # Omit the text of a skipped line, since it includes columns that the fit does not use.
    entries += [(line.line, 0, line.reason) for line in skipped_lines[:MAX_LISTED]]
    return sorted(entries, key=lambda entry: entry[0] or math.inf)[:MAX_LISTED]


def _build_truncation_note(omitted_count: int) -> list[Part]:
    return (
        [
            Paragraph(
                tr_plural("And {count:,} more row.", "And {count:,} more rows.", omitted_count),
                "note",
            )
        ]
        if omitted_count > 0
        else []
    )


def _format_row_numbers(row_indices: RowIndices) -> list[str]:
    return [str(row + 1) for row in row_indices.tolist()]


def _format_cells(cells: Cells, column: Column, *, is_padded: bool = False) -> list[str]:
    """Format `cells` as they were written, with the locale's decimal mark in each number."""
    values = [cells[row] for row in range(len(cells))]
    numbers = {value for value in values if isinstance(value, float)}
    if column.is_time:
        texts = format_aligned_times(numbers, column.column_type)
    elif column.column_type is ColumnType.NUMBER:
        texts = _format_numbers(numbers, is_padded=is_padded or bool(column.formula))
    else:
        texts = {value: format_cell(value, column.column_type) for value in numbers}
    localize = localize_number if column.column_type is ColumnType.NUMBER else str
    return [
        truncate_text(value, 40)
        if isinstance(value, str)
        else localize(cells.get_text(row)) or texts[value]
        for row, value in enumerate(values)
    ]


def _format_numbers(numbers: Collection[float], *, is_padded: bool) -> dict[float, str]:
    """Format `numbers` in full if they are short, and else to 1e-6 of their range.

    With `is_padded`, short numbers all get the same count of decimals.
    """
    texts = [format_cell(value) for value in numbers]
    decimal_count = max((len(text.partition(".")[2]) for text in texts), default=0)
    if decimal_count <= _MAX_DECIMALS and not any("e" in text for text in texts):
        if is_padded:
            return {value: format_rounded(value, -decimal_count) for value in numbers}
        return {value: format_local_cell(value).replace("-", "−") for value in numbers}
    range_exponent = get_exponent(max(numbers) / 2 - min(numbers) / 2 or max(numbers))
    return {
        value: format_significant(value, min(6 + max(get_exponent(value) - range_exponent, 0), 17))
        for value in numbers
    }


def _format_to_residual_precision(values: FloatArray, residuals: FloatArray) -> list[str]:
    """Format `values` to the third significant digit of the largest of `residuals`."""
    max_residual = float(np.abs(residuals[np.isfinite(residuals)]).max(initial=0))
    exponent = get_exponent(max_residual) - 2

    def format_value(value: float) -> str:
        if not math.isfinite(value):
            return ""
        if max_residual and -9 <= exponent <= 0 and abs(value) < 1e15:
            return format_rounded(value, exponent)
        return format_significant(
            value, min(max(get_exponent(value) - exponent + 1, 2), 15) if max_residual else 6
        )

    return list(map(format_value, values.tolist()))
