"""Presentation mode: the equation and the plot alone, large, with single keys for a lesson."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSplitter, QWidget

from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document
from regress_gui.i18n.messages import tr
from regress_gui.ui.fit.headline import Headline
from regress_gui.ui.shell.side_panel import EXPLAIN_TAB, SidePanel
lazy from regress_gui.ui.explain.tab import ExplainTab

_ZOOM = 1.7
_PANEL_WIDTH = 530
_KEY_HINT = tr(
    "R  hide or reveal the line      C  clear      L  manual fit      E  explain      → ←  "
    "steps      Esc  leave"
)


class Presentation(QObject):
    """Rearranges the window whenever `Workspace.is_presenting` changes."""

    def __init__(
        self,
        panel: SidePanel,
        panes: QSplitter,
        headline: Headline,
        toolbar: QWidget,
        show_hint: Callable[[str], None],
    ) -> None:
        super().__init__(panes)
        self._panel, self._panes, self._show_hint = panel, panes, show_hint
        workspace = self._workspace = panel.canvas.workspace
        self._zoomed_views = headline, panel.canvas, panel.residuals
        self._surrounding_widgets = panel.table, panel, panel.residuals, toolbar
        self._hidden_widgets: list[QWidget] = []
        self._sizes: list[int] = []
        self._shortcuts = []
        for key, handler in (
            ("R", lambda: workspace.set_line_hidden(hidden=not workspace.is_line_hidden)),
            ("C", self._clear_points),
            ("L", self._toggle_manual_fit),
            ("E", self._toggle_panel),
            ("Right", lambda: self._move_step(1)),
            ("Left", lambda: self._move_step(-1)),
        ):
            shortcut = QShortcut(QKeySequence(key), panes, enabled=False, autoRepeat=False)
            shortcut.activated.connect(
                lambda handler=handler: panel.canvas.is_dragging or handler()
            )
            self._shortcuts.append(shortcut)
        workspace.presenting_changed.connect(self._apply_layout)

    def _apply_layout(self) -> None:
        panel, is_active = self._panel, self._workspace.is_presenting
        if is_active:
            self._sizes = self._panes.sizes()
            self._hidden_widgets = [
                widget for widget in self._surrounding_widgets if not widget.isHidden()
            ]
        for widget in self._hidden_widgets:
            widget.setVisible(not is_active)
        if not is_active:
            self._panes.setSizes(self._sizes)
        window, full_screen = panel.window(), Qt.WindowState.WindowFullScreen
        window.setWindowState(
            window.windowState() | full_screen if is_active else window.windowState() & ~full_screen
        )
        for view in self._zoomed_views:
            view.set_zoom(_ZOOM if is_active else 1)
        for shortcut in self._shortcuts:
            shortcut.setEnabled(is_active)
        self._show_hint(_KEY_HINT if is_active else "")
        panel.canvas.setFocus()

    def _clear_points(self) -> None:
        workspace = self._workspace
        if workspace.is_locked:
            workspace.status_message.emit(
                tr("The data is locked. Unlock it in the Data menu to clear it.")
            )
        elif len(workspace.document.table):
            workspace.apply_edit(tr("Clear points"), _remove_all_rows)

    def _toggle_manual_fit(self) -> None:
        tab = cast("ExplainTab", self._panel.open_tab(EXPLAIN_TAB))
        tab.toggle_manual_fit()
        if tab.manual_line.is_active and tab.manual_line.error_message:
            self._workspace.status_message.emit(tab.manual_line.error_message)

    def _move_step(self, offset: int) -> None:
        if self._panel.isHidden():
            self._toggle_panel()
        cast("ExplainTab", self._panel.open_tab(EXPLAIN_TAB)).move_step(offset)

    def _toggle_panel(self) -> None:
        panel = self._panel
        panel.setVisible(panel.isHidden())
        panel.open_tab(EXPLAIN_TAB)
        self._panes.setSizes([0, self._panes.width() - _PANEL_WIDTH, _PANEL_WIDTH])
        panel.canvas.setFocus()


def _remove_all_rows(document: Document) -> Document:
    """Remove all rows and the source, so that new points are not flagged as additions to a file."""
    return replace(document, table=Table(document.table.columns), sources=())
