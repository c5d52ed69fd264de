"""A list of columns with check boxes, for choosing several x or several y."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy


class ColumnList(QListWidget):
    """`on_toggled` receives the indices of the checked columns after a change by the user."""

    def __init__(
        self, name: str, max_visible_rows: int, on_toggled: Callable[[tuple[int, ...]], None]
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._max_visible_rows, self._on_toggled = max_visible_rows, on_toggled
        self._options: list[tuple[str, int]] = []
        self._checked: set[int] | None = None
        self.itemChanged.connect(self._report_checked, Qt.ConnectionType.QueuedConnection)

    def set_options(self, options: list[tuple[str, int]], checked: Collection[int]) -> None:
        """List the name and index of each column in `options`, and check the indices `checked`."""
        if (options, set(checked)) == (self._options, self._checked):
            return
        with QSignalBlocker(self):
            if options != self._options:
                self.clear()
                self.addItems([name for name, _ in options])
            self._options, self._checked = options, set(checked)
            for row, (_, index) in enumerate(options):
                self.item(row).setCheckState(
                    Qt.CheckState.Checked if index in self._checked else Qt.CheckState.Unchecked
                )
        row_count = min(len(options), self._max_visible_rows)
        self.setFixedHeight(max(self.sizeHintForRow(0), 1) * row_count + 6)

    def _report_checked(self, _item: QListWidgetItem) -> None:
        checked = tuple(
            index
            for row, (_, index) in enumerate(self._options)
            if self.item(row).checkState() == Qt.CheckState.Checked
        )
        self._checked = set(checked)
        self._on_toggled(checked)
