"""Drag the legend, the equation and the labels."""

from dataclasses import replace

from PySide6.QtCore import QPointF

from regress_gui.core.document.document import Document
from regress_gui.core.document.figure import FigureLabel, Position
from regress_gui.core.document.labels import replace_label
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.boxes import Box, to_box_position
from regress_gui.ui.plot.drags import PreviewDrag
from regress_gui.ui.plot.point_plot import PointPlot

_MIN_DISTANCE = 4  # pixels; a shorter movement is part of a click
_EDIT_NAMES = {"legend": tr("Move legend"), "equation": tr("Move equation")}


class BoxMove(PreviewDrag):
    def __init__(self, plot: PointPlot, box: Box, start: QPointF) -> None:
        name = tr("Move label") if isinstance(box.source, FigureLabel) else _EDIT_NAMES[box.source]
        super().__init__(plot.workspace, name)
        self._plot, self._box, self._start = plot, box, start

    def move_to(self, to: QPointF) -> None:
        (left, top, width, height), offset = self._box.rectangle, to - self._start
        if offset.manhattanLength() < _MIN_DISTANCE and not self._workspace.is_previewing:
            return
        position = to_box_position(
            (left + offset.x(), top + offset.y(), width, height),
            self._plot.plot_viewport,
            self._plot.zoom,
        )
        self._workspace.preview_document(self._set_position(position))

    def _set_position(self, position: Position) -> Document:
        document, source = self._document, self._box.source
        if isinstance(source, FigureLabel):
            return replace_label(document, source, replace(source, position=position))
        figure = (
            replace(document.figure, legend_position=position)
            if source == "legend"
            else replace(document.figure, equation_position=position)
        )
        return replace(document, figure=figure)
