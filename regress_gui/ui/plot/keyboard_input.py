"""The keys of the main plot, which add, nudge and select points, and pan and zoom."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from regress_gui.ui.plot.point_edits import nudge_selection
from regress_gui.ui.plot.point_plot import PointPlot

_Key = Qt.Key
ARROWS = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, -1),
    _Key.Key_Down: (0, 1),
}
_ZOOMS = {_Key.Key_Plus: 1.25, _Key.Key_Equal: 1.25, _Key.Key_Minus: 0.8}
_STEPS = {_Key.Key_PageUp: -1, _Key.Key_PageDown: 1}


class KeyboardInput:
    def __init__(self, plot: PointPlot) -> None:
        self._plot = plot
        self._cursor: QPointF | None = None

    def handle_key(self, event: QKeyEvent) -> bool:
        """Act on the key of `event`; return False if it has no action."""
        key, plot, workspace = _Key(event.key()), self._plot, self._plot.workspace
        centre = QPointF(plot.plot_viewport.width, plot.plot_viewport.height) / 2
        if key in ARROWS:
            self._handle_arrow_key(QPointF(*ARROWS[key]), event.modifiers(), centre)
        elif key in (_Key.Key_Return, _Key.Key_Enter) and self._cursor is not None:
            plot.on_background_click(self._cursor)
        elif key in _ZOOMS and len(workspace.document.table):  # else a sign starts a number
            plot.zoom_by(_ZOOMS[key], centre)
        elif key in _STEPS and (row_count := len(workspace.document.table)):
            start = workspace.selection[0] if len(workspace.selection) else min(-_STEPS[key], 0)
            workspace.select_rows(np.array([(start + _STEPS[key]) % row_count]))
        else:
            return False
        return True

    def _handle_arrow_key(
        self, direction: QPointF, modifiers: Qt.KeyboardModifier, centre: QPointF
    ) -> None:
        """Pan with Ctrl; otherwise nudge the selection, or with none, move the keyboard cursor."""
        plot, is_fast = self._plot, bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        if modifiers & Qt.KeyboardModifier.ControlModifier:
            plot.pan_by(direction * -40)
        elif len(plot.workspace.selection):
            nudge_selection(plot, direction * (20 if is_fast else 2))
        else:
            offset = direction * (50 if is_fast else 10)
            self._cursor = plot.clamp_pixel((self._cursor or centre) + offset)
            plot.on_hover(self._cursor, None)
