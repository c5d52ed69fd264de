"""Adding and moving points on the main plot."""

import math

import numpy as np
from PySide6.QtCore import QPointF

from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.block import Cell, Cells
from regress_gui.core.data.column import ColumnType
from regress_gui.core.document import row_edits
from regress_gui.core.document.document import Document
from regress_gui.core.document.fits import has_several_responses
from regress_gui.core.document.ids import SeriesId
from regress_gui.core.document.model import Weighting
from regress_gui.files.parsing.cell import parse_label
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.axes import Axis
from regress_gui.ui.commands.row_commands import describe_rows
from regress_gui.ui.plot.drags import PreviewDrag
from regress_gui.ui.plot.point_plot import LOCKED_MESSAGE, PointPlot
from regress_gui.ui.plot.snap_grid import compute_snap_lines, snap_to_grid
from regress_gui.ui.state.workspace import BUSY_MESSAGE, Workspace

MAX_MOVED = 1_000


def get_move_restriction(workspace: Workspace) -> str:
    """Return why points cannot be moved on the plot now; "" if they can."""
    model, columns = workspace.model, workspace.document.table.columns
    if workspace.is_busy:
        return BUSY_MESSAGE
    if workspace.is_locked:
        return LOCKED_MESSAGE
    if len(model.x) > 1:
        return tr(
            "With several x columns, a click cannot define a whole row. Type it in the table."
        )
    if workspace.scene.shows_differences:
        return tr("The Bland-Altman plot shows differences, so a click cannot set a row.")
    if workspace.scene.model.blank_value or model.factors:
        return tr(
            "The plot does not show the values as typed, so a click cannot set them. Use the table."
        )
    if model.replicates:
        return tr("With replicates, a click cannot define a whole row. Type it in the table.")
    if model.x[0] == model.y:
        return tr("x and y are the same column. Choose two different ones.")
    for column in (columns[model.x[0]], columns[model.y]):
        if column.formula:
            return tr(
                "“{column}” is a formula, so a click cannot set it. Edit its inputs.",
                column=column.name,
            )
        if column.column_type is ColumnType.TEXT:
            return tr("“{column}” holds text, so a click cannot set it.", column=column.name)
    return ""


def get_add_restriction(workspace: Workspace) -> str:
    model, columns = workspace.model, workspace.document.table.columns
    needed = [model.weight_column] if model.weighting is Weighting.WEIGHTS else []
    needed += [s.column for s in model.sigmas if s.target_column in model.uncertain_columns]
    if model.group_column is not None and not workspace.series.group:
        needed.append(model.group_column)
    missing_names = [columns[i].name for i in needed if i is not None and not columns[i].formula]
    if missing_names and not get_move_restriction(workspace):
        return tr(
            "A click cannot give “{missing_names}”. Type the whole row in the table.",
            missing_names=missing_names[0],
        )
    return get_move_restriction(workspace)


def snap_to_values(plot: PointPlot, position: QPointF) -> tuple[float, float]:
    if plot.workspace.snaps_to_grid:
        position = snap_to_grid(plot, position)
    (x, y), (pixel_width, pixel_height) = plot.to_plot_coordinates(position), _get_tolerances(plot)
    return plot.x_axis.snap_value(x, pixel_width), plot.y_axis.snap_value(y, pixel_height)


def _get_tolerances(plot: PointPlot) -> tuple[float, float]:
    """Return how far a value may be rounded: a pixel, or on the grid, only its rounding error."""
    factor = 1e-6 if plot.workspace.snaps_to_grid else 1
    return plot.pixel_size[0] * factor, plot.pixel_size[1] * factor


def append_point(document: Document, series_id: SeriesId, x: float, y: float) -> Document:
    model = document.get_fit(series_id.fit_id).get_model(document.table)
    cells: dict[int, Cell] = {}
    if model.group_column is not None:
        cells[model.group_column] = parse_label(
            series_id.group, document.table.columns[model.group_column].column_type
        )
    return row_edits.add_row(document, cells | {model.x[0]: x, model.y: y}, by_mouse=True)


def shift_points(
    plot: PointPlot, document: Document, rows: RowIndices, offset: QPointF
) -> Document:
    """Return `document` with `rows` moved by `offset` pixels. A zero component keeps its values,
    and so does an x that several y columns share.
    """
    model, block, (pixel_width, pixel_height) = (
        plot.workspace.model,
        document.table.take_rows(rows),
        _get_tolerances(plot),
    )
    moves = (
        (
            model.x[0],
            plot.x_axis,
            0 if has_several_responses(document) else offset.x() * plot.pixel_size[0],
            pixel_width,
        ),
        (model.y, plot.y_axis, -offset.y() * plot.pixel_size[1], pixel_height),
    )
    columns = {}
    for index, axis, distance, pixel in moves:
        if distance:
            old = block.cells[index]
            new = _shift_values(old.values, axis, distance, pixel)
            columns[index] = Cells(
                new, None if old.codes is None else old.codes * np.isnan(new), old.labels
            )
    return row_edits.set_cells(document, rows, columns, by_mouse=True) if columns else document


def nudge_selection(plot: PointPlot, offset: QPointF) -> None:
    workspace, rows = plot.workspace, plot.workspace.selection
    if len(rows) > MAX_MOVED:
        workspace.status_message.emit(
            tr("At most {max_moved:,} points can be moved at once.", max_moved=MAX_MOVED)
        )
    elif reason := get_move_restriction(workspace):
        workspace.status_message.emit(reason)
    else:
        label = tr("Nudge {rows}", rows=describe_rows(rows))
        if workspace.snaps_to_grid:
            offset = _round_to_steps(plot, offset)
        workspace.apply_edit(
            label, lambda document: shift_points(plot, document, rows, offset), merge=True
        )


def _round_to_steps(plot: PointPlot, offset: QPointF) -> QPointF:
    """Round each component of `offset` away from zero, to whole steps of the snap grid."""
    components = []
    for pixels, lines, pixel in zip(
        (offset.x(), offset.y()), compute_snap_lines(plot), plot.pixel_size, strict=True
    ):
        step = max(lines.step / pixel, 1e-6) if lines.step else 1.0
        components.append(math.copysign(math.ceil(abs(pixels) / step) * step, pixels))
    return QPointF(*components)


def _shift_values(values: FloatArray, axis: Axis, distance: float, pixel: float) -> FloatArray:
    positions = axis.to_plot(values) + distance
    is_visible = np.isfinite(positions)
    moved = values.copy()
    moved[is_visible] = [
        axis.snap_value(position, pixel) for position in positions[is_visible].tolist()
    ]
    return moved


class PointDrag(PreviewDrag):
    """Moves a point with a live preview, as one undo step."""

    def __init__(self, plot: PointPlot, row: int, start: QPointF) -> None:
        self._plot, self._rows, self._start = plot, np.array([row]), start
        super().__init__(plot.workspace, tr("Move {rows}", rows=describe_rows(self._rows)))
        plot.workspace.select_rows(self._rows, plot.workspace.model.y)
        point = plot.find_point_at(start)
        self._centre = start if point is None else plot.get_point_position(point)

    def move_to(self, to: QPointF) -> None:
        offset = (
            snap_to_grid(self._plot, to) - self._centre
            if self._plot.workspace.snaps_to_grid
            else to - self._start
        )
        self._workspace.preview_document(
            shift_points(self._plot, self._document, self._rows, offset)
        )
