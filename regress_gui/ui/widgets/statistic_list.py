"""Named values, one below another, each with its description as a tooltip. Long ones wrap."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from regress_gui.present.results.summary import Statistic
from regress_gui.ui.widgets.appearance import set_bold
from regress_gui.ui.widgets.labels import PlainLabel, escape_tooltip

_MAX_NAME_WIDTH = 165


class StatisticListView(QWidget):
    menu_requested = Signal(object, QPoint)
    """The Statistic that was right-clicked, and the global position."""

    def __init__(self) -> None:
        super().__init__()
        self.statistics: Sequence[Statistic] = ()
        self.rows: list[tuple[PlainLabel, PlainLabel]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(12)
        self._grid.setColumnStretch(1, 1)

    def show_statistics(self, statistics: Sequence[Statistic], *, is_stale: bool = False) -> None:
        if [item.name for item in statistics] != [item.name for item in self.statistics]:
            self._show_names(statistics)
        self.statistics = statistics
        for (name, value), statistic in zip(self.rows, statistics, strict=False):
            value.setText(statistic.value.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"))
            value.set_tone("muted" if is_stale else "text")
            for label in (name, value):
                label.setToolTip(escape_tooltip(statistic.description))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        for (_, value), statistic in zip(self.rows, self.statistics, strict=False):
            if event.pos().y() <= value.geometry().bottom():
                self.menu_requested.emit(statistic, event.globalPos())
                return

    def _show_names(self, statistics: Sequence[Statistic]) -> None:
        names = [item.name for item in statistics]
        while len(self.rows) < len(names):
            self.rows.append((PlainLabel(tone="muted", wrap=True), PlainLabel(wrap=True)))
            for column, label in enumerate(self.rows[-1]):
                label.setAlignment(Qt.AlignmentFlag.AlignTop)
                self._grid.addWidget(label, len(self.rows) - 1, column)
        for index, labels in enumerate(self.rows):
            for label in labels:
                label.setVisible(index < len(names))
        measure = self.fontMetrics().horizontalAdvance
        width = min(max(map(measure, names), default=0), _MAX_NAME_WIDTH) + 2
        self._grid.setColumnMinimumWidth(0, width)
        for (name, value), statistic in zip(self.rows, statistics, strict=False):
            name.setText(statistic.name)
            set_bold(value, bold=statistic.quantity is not None)
