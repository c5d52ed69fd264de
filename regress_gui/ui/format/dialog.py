"""The Format dialog. It is not modal, and the plot is its preview."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTabWidget, QWidget

from regress_gui.i18n.messages import tr
from regress_gui.ui.format.pages import AxisPage, SeriesPage, TextPage
from regress_gui.ui.format.style_page import StylePage
from regress_gui.ui.plot.format_target import FormatTarget
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import create_dialog_buttons
from regress_gui.ui.widgets.layouts import create_column


class FormatDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Format figure"))
        self.tabs = QTabWidget(usesScrollButtons=False)
        self.pages = [
            AxisPage(workspace, is_x=True),
            AxisPage(workspace, is_x=False),
            SeriesPage(workspace),
            TextPage(workspace),
            StylePage(workspace),
        ]
        for page, title in zip(
            self.pages,
            (tr("X axis"), tr("Y axis"), tr("Series"), tr("Text"), tr("Style")),
            strict=True,
        ):
            self.tabs.addTab(page, title)
        buttons = create_dialog_buttons(self, QDialogButtonBox.StandardButton.Close)
        buttons.button(QDialogButtonBox.StandardButton.Close).setAutoDefault(False)
        create_column(self, self.tabs, buttons, margins=None)
        for keys, action in (
            (QKeySequence.StandardKey.Undo, workspace.undo),
            (QKeySequence.StandardKey.Redo, workspace.redo),
        ):
            QShortcut(QKeySequence(keys), self).activated.connect(action)
        self.tabs.currentChanged.connect(self._refresh_page)
        workspace.changed.connect(self._refresh_page)
        self.adjustSize()
        self.move(parent.geometry().right() - self.width() - 8, parent.geometry().top() + 70)

    def open_page(self, target: FormatTarget) -> None:
        self.show()
        self.tabs.setCurrentIndex(target)
        self._refresh_page()
        self.activateWindow()
        self.pages[target].initial_field.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # which only commit a field
            super().keyPressEvent(event)

    def _refresh_page(self) -> None:
        if self.isVisible():
            self.pages[self.tabs.currentIndex()].refresh_fields()
