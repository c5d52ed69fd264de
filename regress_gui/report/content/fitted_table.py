"""The data table, extended with the fitted value and residual of each row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import ADDED_BY_MOUSE, MOVED_BY_MOUSE, Block, Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.progress import Progress, scale_progress
from regress_gui.core.data.table import Table
from regress_gui.core.regression.observations import RowStatus, read_observations
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.projection import get_residual_name
from regress_gui.present.plot.scene import Scene
from regress_gui.present.results.descriptions import describe_row_counts
from regress_gui.report.content.columns import format_row_note


def build_fitted_table(snapshot: Snapshot, progress: Progress) -> Table:
    """Append each fit's fitted values and residuals, and notes on unused or mouse-edited rows."""
    table = snapshot.document.table
    members = snapshot.list_fitted()
    columns, names = list(table.columns), {column.name for column in table.columns}
    cells = [list(block.cells) for block in table.blocks]
    for index, (name, analysis) in enumerate(members):
        suffix = f" {name}" if name else ""
        fit_progress = scale_progress(progress, index / len(members), (index + 1) / len(members))
        for column, parts in _iterate_fit_columns(analysis, suffix, fit_progress):
            while column.name in names:
                column = replace(column, name=tr("{column} (fit)", column=column.name))
            columns.append(column)
            names.add(column.name)
            for block_cells, part in zip(cells, parts, strict=True):
                block_cells.append(part)
    blocks = (
        replace(block, cells=tuple(parts)) for block, parts in zip(table.blocks, cells, strict=True)
    )
    return Table(tuple(columns), tuple(blocks))


def _iterate_fit_columns(
    analysis: FitAnalysis, suffix: str, progress: Progress
) -> Iterator[tuple[Column, Sequence[Cells]]]:
    """Yield each column that one fit adds, with its cells in each block."""
    scene = Scene.from_analysis(analysis)
    table, model, has_notes = analysis.table, analysis.model, bool(describe_row_counts(analysis))
    for y in model.responses:
        fitted, residuals, notes = [], [], []
        for block_index, block in enumerate(table.blocks):
            progress(block_index / len(table.blocks))
            observations = read_observations(block, table.columns, model.for_response(y))
            fitted.append(_to_finite_cells(scene.compute_fitted_y(observations)))
            residuals.append(_to_finite_cells(scene.compute_residuals(observations)))
            if has_notes:
                notes.append(_build_note_cells(block, observations.status.astype(np.int64)))
        if y == model.y:
            yield Column(tr("Fitted{suffix}", suffix=suffix), table.columns[y].column_type), fitted
        response_suffix = f" {table.columns[y].name}" if model.replicates and not suffix else suffix
        yield Column(get_residual_name(model) + response_suffix), residuals
        if has_notes:
            yield (
                Column(
                    tr("Note{response_suffix}", response_suffix=response_suffix), ColumnType.TEXT
                ),
                notes,
            )


def _to_finite_cells(values: FloatArray) -> Cells:
    return Cells(np.where(np.isfinite(values), values, np.nan))


def _build_note_cells(block: Block, status: np.typing.NDArray[np.int64]) -> Cells:
    """Build the Note column of `block`, formatting each distinct note only once."""
    reasons = block.reasons
    mouse_flags = block.flags & (ADDED_BY_MOUSE | MOVED_BY_MOUSE)
    keys = status << 8 | mouse_flags
    if reasons.codes is not None:
        keys |= reasons.codes * (status >= RowStatus.EXCLUDED).astype(np.int64) << 16
    unique_keys, key_indices = np.unique(keys, return_inverse=True)
    notes = [
        format_row_note(RowStatus(key >> 8 & 0xFF), key & 0xFF, reasons.labels[key >> 16])
        for key in unique_keys.tolist()
    ]
    return Cells.from_values(notes).take_rows(key_indices)
