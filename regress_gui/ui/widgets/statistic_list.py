"""Named values, one per line, each with its description as a tooltip."""

from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QWidget

from regress_gui.present.results.summary import Statistic
from regress_gui.ui.widgets.labels import ElidedLabel, PlainLabel, escape_tooltip


class StatisticListView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[PlainLabel, ElidedLabel]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(12)
        self._grid.setColumnStretch(1, 1)

    def show_statistics(self, statistics: Sequence[Statistic], *, is_stale: bool = False) -> None:
        while len(self._rows) < len(statistics):
            self._rows.append((PlainLabel(tone="muted"), ElidedLabel()))
            for column, label in enumerate(self._rows[-1]):
                self._grid.addWidget(label, len(self._rows) - 1, column)
        for index, (name, value) in enumerate(self._rows):
            for label in (name, value):
                if label.isHidden() != (index >= len(statistics)):
                    label.setVisible(index < len(statistics))
            if index < len(statistics):
                statistic = statistics[index]
                name.setText(statistic.name)
                value.setText(statistic.value)
                value.set_tone("muted" if is_stale else "text")
                name.setToolTip(escape_tooltip(statistic.description))
                value.setToolTip(escape_tooltip(f"{statistic.value}. {statistic.description}"))
