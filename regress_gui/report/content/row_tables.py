"""A report's row tables: data with residuals, excluded rows and unusable rows."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.unusable_rows import MAX_LISTED, list_unusable_rows
from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import MAX_SPELLED_ROWS, Column, ColumnType
from regress_gui.core.data.progress import Progress
from regress_gui.core.regression.observations import Observations, RowStatus, read_row_means
from regress_gui.core.regression.unused_rows import iterate_unused_rows
from regress_gui.i18n.messages import join_text, tr, tr_context, tr_plural
from regress_gui.present.formatting.cells import format_cells
from regress_gui.present.formatting.numbers import (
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
from regress_gui.report.content.parts import Paragraph, Part, Section, TablePart

MAX_DATA_ROWS = 200
EXCERPT_ROWS = 30
_MAX_CELLS = 2_000
_MAX_COLUMNS_PER_TABLE = 8
_UNSELECTED = (RowStatus.OUT_OF_RANGE, RowStatus.FILTERED)


class _TextColumn(NamedTuple):
    heading: str
    cells: Sequence[str]
    is_left_aligned: bool = False


def build_data_sections(
    fits: Sequence[tuple[str, FitAnalysis]], progress: Progress
) -> Iterator[Section]:
    """Yield one table of data for all of the named `fits` that list the same rows."""
    fits_by_rows: dict[tuple[tuple[int, ...], str], list[tuple[str, FitAnalysis]]] = {}
    for name, analysis in fits:
        fits_by_rows.setdefault(_select_rows(analysis, progress), []).append((name, analysis))
    for (rows, note), members in fits_by_rows.items():
        names = join_text("; ", (name for name, _ in members))
        parts = _build_data_tables(members, np.array(rows))
        if note:
            parts.append(Paragraph(note, "note"))
        title = tr("{section}: {name}", section=tr("Data"), name=names)
        yield Section(title if len(fits_by_rows) > 1 else tr("Data"), parts)


def _select_rows(analysis: FitAnalysis, progress: Progress) -> tuple[tuple[int, ...], str]:
    """Return the indices of the rows to list, and a note on any others.

    A short table also lists its excluded and unusable rows.
    """
    table, rows, row_count = analysis.table, list[int](), 0
    is_short = len(table) <= MAX_DATA_ROWS
    for block, start in zip(table.blocks, table.starts.tolist(), strict=False):
        progress(start / len(table))
        status = read_row_means(block, table.columns, analysis.model).status
        is_listed = ~np.isin(status, _UNSELECTED) if is_short else status == RowStatus.USED
        row_count += int(is_listed.sum())
        rows += (start + np.flatnonzero(is_listed)[: MAX_DATA_ROWS - len(rows)]).tolist()
    max_row_count = MAX_DATA_ROWS if row_count <= MAX_DATA_ROWS else EXCERPT_ROWS
    rows = rows[: min(max_row_count, _MAX_CELLS // len(_list_input_columns(analysis)) + 1)]
    note = ""
    if len(rows) < row_count:
        note = tr(
            "The first {count} of the {total:,} fitted rows. Export as CSV to get all rows.",
            count=len(rows),
            total=row_count,
        )
    elif row_count < len(table):
        note = tr("The other rows are not in this fit. Export as CSV to get all rows.")
    return tuple(rows), note


def _list_input_columns(analysis: FitAnalysis) -> list[int]:
    table = analysis.document.table
    return list_used_columns(table.columns, analysis.spec.get_model(table))


def _build_data_tables(fits: Sequence[tuple[str, FitAnalysis]], rows: RowIndices) -> list[Part]:
    """Tabulate `rows`: for each of `fits`, its columns that are not yet listed, and its results."""
    columns, listed_indices, is_muted = [], set[int](), np.ones(len(rows), np.bool_)
    for name, analysis in fits:
        table = analysis.table
        block, is_padded = table.take_rows(rows), len(table) > MAX_SPELLED_ROWS
        for index in _list_input_columns(analysis):
            if index not in listed_indices:
                listed_indices.add(index)
                column = table.columns[index]
                cells = _format_cells(block.cells[index], column, is_padded=is_padded)
                columns.append(
                    _TextColumn(column.name, cells, column.column_type is ColumnType.TEXT)
                )
        observations = read_row_means(block, table.columns, analysis.model)
        results = [_TextColumn(*pair) for pair in _iterate_computed_columns(analysis, observations)]
        statuses = map(RowStatus, observations.status.tolist())
        if any(notes := list(map(format_row_note, statuses, block.flags.tolist(), strict=True))):
            results.append(_TextColumn(tr("Note"), notes, is_left_aligned=True))
        suffix = f" ({name})" if len(fits) > 1 else ""
        columns += (column._replace(heading=column.heading + suffix) for column in results)
        is_muted &= observations.status != RowStatus.USED
    row_numbers = _TextColumn(tr("Row"), _format_row_numbers(rows))
    table_count = math.ceil(len(columns) / _MAX_COLUMNS_PER_TABLE)
    return [
        _join_columns([row_numbers, *(columns[k] for k in chunk)], np.flatnonzero(is_muted))
        for chunk in np.array_split(np.arange(len(columns)), table_count)
    ]


def _join_columns(columns: Sequence[_TextColumn], muted_rows: RowIndices) -> TablePart:
    return TablePart(
        [truncate_name(column.heading, 60) for column in columns],
        list(zip(*(column.cells for column in columns), strict=True)),
        [index for index, column in enumerate(columns) if column.is_left_aligned],
        muted_rows.tolist(),
        is_splittable=True,
    )


def _iterate_computed_columns(
    analysis: FitAnalysis, observations: Observations
) -> Iterator[tuple[str, list[str]]]:
    """Yield the heading and cells of each σ that a formula propagates, then those of the fit."""
    columns, model, scene = analysis.table.columns, analysis.model, Scene.from_analysis(analysis)
    fit = analysis.require_fit()[1]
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
        tr("Fitted − blank") if model.blank_value else tr("Fitted"),
        _format_cells(Cells(fitted.round()), columns[model.y])
        if columns[model.y].is_time
        else _format_to_residual_precision(fitted, y_residuals),
    )
    heading = get_residual_name(model)
    yield (
        tr("{residual} of the mean", residual=heading) if model.replicates else heading,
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
            statistics = (f"{item.name} = {item.value}" for item in build_headline(analysis, fit))
            result = f"{format_equation(fit, design, table)}; {', '.join(statistics)}"
            parts.append(Paragraph(_describe_inclusion(excluded_count, name, result)))
    return parts


def _describe_inclusion(row_count: int, group: str, result: str) -> str:
    if not group:
        return tr_plural(
            "Including this row: {result}.",
            "Including these rows: {result}.",
            row_count,
            result=result,
        )
    return tr_plural(
        "Including this row, in “{group}”: {result}.",
        "Including these rows, in “{group}”: {result}.",
        row_count,
        group=group,
        result=result,
    )


def build_unusable_parts(analysis: FitAnalysis) -> list[Part]:
    """Tabulate the unusable rows and the file lines skipped on import."""
    entries = list_unusable_rows(analysis)
    if not entries:
        return []
    rows = [[str(line or ""), str(row or ""), reason] for line, row, reason in entries]
    unusable_count = analysis.unusable_count + len(analysis.document.skipped_lines)
    return [
        TablePart.from_table(
            TextTable.from_rows(
                [tr_context("of a file", "Line"), tr("Row"), Heading(tr("Reason"), is_text=True)],
                rows,
            )
        ),
        *_build_truncation_note(unusable_count - len(rows)),
    ]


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
    return [truncate_text(text, 40) for text in format_cells(cells, column, is_padded=is_padded)]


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
