"""Editing the title and the axis labels in place."""

from dataclasses import replace
from typing import Any, Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from regress_gui.i18n.messages import capitalize_text, tr
from regress_gui.ui.plot.point_plot import PointPlot

Label = Literal["title", "x_label", "y_label"]
_NAMES = {"title": tr("title"), "x_label": tr("x-axis title"), "y_label": tr("y-axis title")}


class LabelEditor(QLineEdit):
    """Enter or a click elsewhere commits the text, and Esc cancels.

    Blank restores the column name.
    """

    def __init__(self, plot: PointPlot, label: Label) -> None:
        title = plot.workspace.document.figure.title
        initial_text = {"title": title, "x_label": plot.x_axis.label, "y_label": plot.y_axis.label}[
            label
        ]
        super().__init__(initial_text, plot)
        self._plot, self._label, self._initial_text = plot, label, initial_text
        self.setAccessibleName(tr("Plot {names}", names=_NAMES[label]))
        self.setPlaceholderText(capitalize_text(_NAMES[label]))
        self.resize(min(320, plot.width()), self.sizeHint().height())
        middle, bottom = (plot.width() - self.width()) // 2, plot.height() - self.height()
        positions = {"title": (middle, 0), "x_label": (middle, bottom), "y_label": (0, bottom // 2)}
        self.move(*positions[label])
        self.returnPressed.connect(self._commit_text)
        self.selectAll()
        self.show()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._initial_text)
            self._commit_text()
        else:
            super().keyPressEvent(event)
        event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        reasons = Qt.FocusReason
        if event.reason() not in (reasons.PopupFocusReason, reasons.ActiveWindowFocusReason):
            self._commit_text()

    def _commit_text(self) -> None:
        text, self._initial_text = self.text().strip(), self._initial_text.strip()
        if text != self._initial_text:
            self._initial_text = text
            changes: dict[str, Any] = {self._label: text}
            self._plot.workspace.apply_edit(
                tr("Edit {names}", names=_NAMES[self._label]),
                lambda d: replace(d, figure=replace(d.figure, **changes)),
            )
        if self.hasFocus():
            self._plot.setFocus()
        self.deleteLater()
