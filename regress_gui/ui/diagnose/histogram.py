"""The histogram of the residuals. Its bars select their rows, and show the selected fraction."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent

from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.progress import Progress
from regress_gui.core.diagnostics.normality import RowValues
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.formatting.numbers import format_row_count
from regress_gui.present.plot.axes import Axis, pad_range
from regress_gui.present.plot.diagnostic_plots import STANDARDIZED, DiagnosticPlots
from regress_gui.present.plot.traces import Trace
from regress_gui.ui.diagnose.plots import DiagnosticView
from regress_gui.ui.plot.drags import BoxDrag, Drag
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.state.workspace import MAX_SYNCHRONOUS_ROWS, Workspace
from regress_gui.ui.widgets.appearance import blend_colours

_MIN_BAR_HEIGHT = 2  # pixels, so that one row in a million still shows
_BIN_STEP_BY_KEY = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class HistogramPlot(DiagnosticView):
    """The bars count readings, of which a row has one for each replicate column.

    `selected_counts` has the number of readings of the selected rows in each bin, or is empty.
    """

    def __init__(self, workspace: Workspace, title: str, description: str) -> None:
        super().__init__(workspace, title, description)
        self.selected_counts = NO_ROWS
        self._diagnosis: DiagnosticPlots | None = None
        self._current_bin = -1
        self.set_axes(STANDARDIZED, Axis(tr("Rows")))
        workspace.selection_changed.connect(self._count_selection)

    def show_diagnosis(self, diagnosis: DiagnosticPlots | None) -> None:
        super().show_diagnosis(diagnosis)
        self._diagnosis = diagnosis
        if diagnosis is not None:
            histogram, has_replicates = diagnosis.histogram, diagnosis.scene.model.replicates
            self.set_axes(STANDARDIZED, Axis(tr("Readings") if has_replicates else tr("Rows")))
            half_range = max(-histogram.edges[0], histogram.edges[-1], 3.0)
            normal_peak = float(histogram.compute_expected_counts(np.zeros(1))[0])
            top = max(int(histogram.counts.max()), normal_peak, 4)
            self.fit_ranges(pad_range((-half_range, half_range), 0.02), (0.0, 1.1 * top))
        self._count_selection()

    def draw_under(self, plot_painter: PlotPainter) -> None:
        if self._diagnosis is None:
            return
        histogram, theme = self._diagnosis.histogram, plot_painter.theme
        edge_pixels, baselines = plot_painter.to_pixels(histogram.edges, np.zeros(1))
        edges, baseline = edge_pixels.round().tolist(), float(baselines[0])
        gap = int(edges[1] - edges[0] > 4)
        for counts, colour in (
            (histogram.counts, blend_colours(theme.background, theme.point, 0.65)),
            (self.selected_counts, QColor(theme.selection)),
        ):
            heights = baseline - plot_painter.to_pixels(edge_pixels, counts.astype(np.float64))[1]
            for k in np.flatnonzero(counts).tolist():
                width = max(edges[k + 1] - edges[k] - gap, 1)
                height = max(heights[k], _MIN_BAR_HEIGHT)
                plot_painter.painter.fillRect(
                    QRectF(edges[k], baseline - height, width, height), colour
                )
        positions = np.linspace(
            max(self.plot_viewport.x[0], -6), min(self.plot_viewport.x[1], 6), 73
        )
        plot_painter.draw_line(
            Trace(positions, histogram.compute_expected_counts(positions), is_straight=False),
            theme.line,
            1.3,
        )

    def describe_position(self, position: QPointF, row: int | None) -> str:
        if self._diagnosis is None:
            return ""
        counts, index = self._diagnosis.histogram.counts, self._find_bin(position)
        if not 0 <= index < len(counts):
            return ""
        if self._diagnosis.scene.model.replicates:
            return tr_plural("{count:,} reading", "{count:,} readings", int(counts[index]))
        return format_row_count(int(counts[index]))

    def on_background_click(self, position: QPointF) -> None:
        self._select_bins(self._find_bin(position), self._find_bin(position))

    def start_drag(
        self, position: QPointF, row: int | None, modifiers: Qt.KeyboardModifier
    ) -> Drag:
        return BoxDrag(
            position,
            lambda box: self._select_bins(*map(self._find_bin, (box.topLeft(), box.topRight()))),
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _BIN_STEP_BY_KEY.get(Qt.Key(event.key()))) and self._diagnosis is not None:
            nonempty_bins = np.flatnonzero(self._diagnosis.histogram.counts).tolist()[::step]
            index = next(
                (k for k in nonempty_bins if (k - self._current_bin) * step > 0), nonempty_bins[0]
            )
            self._select_bins(index, index)
        else:
            super().keyPressEvent(event)

    def _find_bin(self, position: QPointF) -> int:
        if self._diagnosis is None:
            return -1
        histogram = self._diagnosis.histogram
        return (
            math.floor(self.to_plot_coordinates(position)[0] / histogram.width)
            - histogram.first_bin
        )

    def _select_bins(self, first: int, last: int) -> None:
        diagnosis, workspace = self._diagnosis, self.workspace
        if diagnosis is None:
            return
        self._current_bin, residuals = first, _get_residuals_by_row(diagnosis)

        def find_rows(progress: Progress) -> RowIndices:
            parts = [NO_ROWS]
            for start in range(0, len(residuals), BLOCK_ROWS):
                progress(start / len(residuals))
                bins = diagnosis.histogram.find_bins(residuals[start : start + BLOCK_ROWS])
                parts.append(start + np.flatnonzero(((bins >= first) & (bins <= last)).any(axis=1)))
            return np.concatenate(parts)

        def select_rows(rows: RowIndices) -> None:
            if workspace.document.table is diagnosis.scene.table:
                workspace.select_rows(rows)

        workspace.jobs.start(
            "selecting",
            find_rows,
            select_rows,
            is_synchronous=len(residuals) <= MAX_SYNCHRONOUS_ROWS,
        )

    def _count_selection(self) -> None:
        diagnosis, rows, jobs = self._diagnosis, self.workspace.selection, self.workspace.jobs
        self.selected_counts = NO_ROWS
        jobs.cancel(self)
        if diagnosis is None or not len(rows) or rows[-1] >= len(diagnosis.scene.table):
            return

        def show_counts(counts: RowIndices) -> None:
            self.selected_counts = counts
            self.redraw()

        jobs.start(
            self,
            lambda _: diagnosis.histogram.count_values(
                _get_residuals_by_row(diagnosis)[rows].ravel()
            ),
            show_counts,
            is_synchronous=len(rows) <= MAX_SYNCHRONOUS_ROWS,
        )


def _get_residuals_by_row(diagnosis: DiagnosticPlots) -> RowValues:
    """Return the residuals with a row for each table row, and a column for each replicate."""
    return diagnosis.residuals.reshape(-1, len(diagnosis.scene.model.responses))
