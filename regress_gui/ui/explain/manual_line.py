"""The state of the manually fitted line, shared by the plot, the contour plot and the fields."""

import math

from PySide6.QtCore import QObject, Signal

from regress_gui.core.analysis.series import Series
from regress_gui.present.explain.sse_surface import Line, SseSurface
from regress_gui.ui.state.workspace import Workspace


class ManualLine(QObject):
    """It has a `surface` only while it is active."""

    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.is_active = False
        self.line = Line(0, 0)
        self.surface: SseSurface | None = None
        self.error_message = ""
        self._is_initialized = False
        self._source: Series | None = None
        self._axes: object = None
        workspace.changed.connect(self._sync_with_workspace)
        workspace.loaded.connect(self.reset_line)

    def set_active(self, *, active: bool) -> None:
        self.is_active, self.surface, self._source = active, None, None
        self._sync_with_workspace()
        self.changed.emit()

    def set_line(self, line: Line) -> None:
        if line != self.line and math.isfinite(line.m + line.b):
            self.line, self._is_initialized = line, True
            self.changed.emit()

    def reset_line(self) -> None:
        self._is_initialized = False
        self._sync_with_workspace()

    def _sync_with_workspace(self) -> None:
        if not self.is_active:
            return
        series, analysis = self.workspace.series, self.workspace.analysis
        if series is not self._source:
            self._source, result = series, SseSurface.from_series(series)
            self.surface, self.error_message = (
                (None, result) if isinstance(result, str) else (result, "")
            )
        model = analysis.model
        axes = model.x, model.y, model.time_unit
        self._is_initialized &= axes == self._axes and len(analysis.table) > 0
        self._axes = axes
        if self.surface is not None and not self._is_initialized:
            self.line, self._is_initialized = self.surface.initial_line, True
        self.changed.emit()
