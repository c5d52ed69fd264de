"""Drag the legend and the equation."""

from dataclasses import replace

from PySide6.QtCore import QPointF

from regress_gui.i18n.messages import tr
from regress_gui.present.plot.annotations import Box, to_box_position
from regress_gui.ui.plot.drags import PreviewDrag
from regress_gui.ui.plot.point_plot import PointPlot


class BoxMove(PreviewDrag):
    def __init__(self, plot: PointPlot, box: Box, start: QPointF) -> None:
        super().__init__(plot.workspace, tr("Move {box}", box=box.name))
        self._plot, self._box, self._start = plot, box, start

    def move_to(self, to: QPointF) -> None:
        (left, top, width, height), offset = self._box.rectangle, to - self._start
        position = to_box_position(
            (left + offset.x(), top + offset.y(), width, height),
            self._plot.plot_viewport,
            self._plot.zoom,
        )
        figure = self._document.figure
        figure = (
            replace(figure, legend_position=position)
            if self._box.name == "legend"
            else replace(figure, equation_position=position)
        )
        self._workspace.preview_document(replace(self._document, figure=figure))
