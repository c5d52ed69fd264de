"""Edit the title, the axis titles and the labels in place."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from regress_gui.i18n.messages import capitalize_text, tr
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.widgets.labels import escape_tooltip

Label = Literal["title", "x_label", "y_label"]
_NAMES = {"title": tr("title"), "x_label": tr("x-axis title"), "y_label": tr("y-axis title")}
_MARKUP_HINT = r"\it{E. coli}, k_{obs}, K^{-1}"


class InlineEditor(QLineEdit):
    """Enter or a click elsewhere passes a changed text to `on_commit`, and Esc cancels."""

    def __init__(self, plot: PointPlot, text: str, on_commit: Callable[[str], None]) -> None:
        super().__init__(text, plot)
        self._plot, self._initial_text, self._on_commit = plot, text, on_commit
        self.setPlaceholderText(_MARKUP_HINT)
        self.setToolTip(escape_tooltip(_MARKUP_HINT))
        self.resize(min(320, plot.width()), self.sizeHint().height())
        self.returnPressed.connect(self._commit_text)

    def open_at(self, corner: QPoint) -> None:
        """Show the editor with its top left corner at `corner`, kept within the plot."""
        free = self._plot.size() - self.size()
        self.move(min(max(corner.x(), 0), free.width()), min(max(corner.y(), 0), free.height()))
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
            self._on_commit(text)
        if self.hasFocus():
            self._plot.setFocus()
        self.deleteLater()


class LabelEditor(InlineEditor):
    """Edits the title or an axis title. Blank restores the column name."""

    def __init__(self, plot: PointPlot, label: Label) -> None:
        title = plot.workspace.document.figure.title
        texts = {"title": title, "x_label": plot.x_axis.label, "y_label": plot.y_axis.label}

        def set_title(text: str) -> None:
            changes: dict[str, Any] = {label: text}
            plot.workspace.apply_edit(
                tr("Edit {names}", names=_NAMES[label]),
                lambda d: replace(d, figure=replace(d.figure, **changes)),
            )

        super().__init__(plot, texts[label], set_title)
        self.setAccessibleName(tr("Plot {names}", names=_NAMES[label]))
        self.setPlaceholderText(capitalize_text(_NAMES[label]))
        middle, bottom = (plot.width() - self.width()) // 2, plot.height() - self.height()
        positions = {"title": (middle, 0), "x_label": (middle, bottom), "y_label": (0, bottom // 2)}
        self.open_at(QPoint(*positions[label]))
