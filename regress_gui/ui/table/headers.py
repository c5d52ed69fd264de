"""The table's headers. Qt's own would scan the whole selection on every paint."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QAbstractButton, QHeaderView, QWidget

from regress_gui.present.plot.theme import Theme
from regress_gui.ui.commands import column_commands
from regress_gui.ui.commands.fit_commands import (
    extend_responses,
    list_possible_responses,
    toggle_response,
)
from regress_gui.ui.commands.row_commands import create_popup_menu
from regress_gui.ui.table.header_menu import fill_header_menu
from regress_gui.ui.table.model import TableModel
from regress_gui.ui.table.page import TablePage
from regress_gui.ui.table.painting import PADDING
from regress_gui.ui.table.sorting import ColumnKey
from regress_gui.ui.widgets.appearance import blend_colours, create_scaled_font, get_current_theme
from regress_gui.ui.widgets.pixmap_cache import PixmapCache

_MAX_RESIZED_COLUMNS = 60


def _get_header_colour(theme: Theme) -> QColor:
    return blend_colours(theme.background, theme.muted, 0.06)


class CornerCover(QWidget):
    """Paints the button where the headers meet, which selects all, to match them."""

    def __init__(self, table: QWidget) -> None:
        super().__init__(table.findChild(QAbstractButton))
        self.resize(400, 200)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), _get_header_colour(get_current_theme()))


class ColumnHeader(QHeaderView):
    """A click sorts, a double click renames, and the context menu does the rest."""

    about_to_act = Signal()
    """Emitted before any action on a column."""

    def __init__(self, parent: QWidget, model: TableModel) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model = model
        self._press_position: QPoint | None = None
        self._previous_sort: tuple[ColumnKey | None, bool] = None, False
        self.setMinimumSectionSize(36)
        self.sectionDoubleClicked.connect(self._on_double_click)

    def resize_to_contents(self, page: TablePage, *, only_wider: bool) -> None:
        """Resize the columns to their titles and the cells of `page`, up to a limit."""
        model, metrics = self._model, self.fontMetrics()
        bold_metrics = QFontMetrics(create_scaled_font(self, 1, bold=True))
        for section in range(min(len(model.keys), _MAX_RESIZED_COLUMNS)):
            texts = [
                max(model.get_texts(page, section), key=len, default=""),
                "00.000" if section else "",
            ]
            is_time = (column := model.get_column(section)) is not None and column.is_time
            cells = min(
                max(metrics.horizontalAdvance(t[:40]) for t in texts), 215 if is_time else 115
            )
            if (title := bold_metrics.horizontalAdvance(self._get_title(section))) > 155:
                title = 125  # it will be elided anyway, so leave space for the next column
            width = max(cells, title, 28) + 2 * PADDING + 2
            if not only_wider or width > self.sectionSize(section):
                self.resizeSection(section, width)

    def get_section_left(self, section: int) -> int:
        """Return the position of `section`. The Residual column never leaves on the right."""
        left, width = self.sectionViewportPosition(section), self.sectionSize(section)
        is_pinned = section == self._model.residual_section and self.width() > 2.5 * width
        return min(left, self.width() - width) if is_pinned else left

    def find_section_at(self, x: int) -> int:
        pinned = self._model.residual_section
        return (
            pinned
            if 0 <= x - self.get_section_left(pinned) < self.sectionSize(pinned)
            else self.logicalIndexAt(x)
        )

    def list_visible_sections(self) -> dict[int, tuple[int, int]]:
        """Return the left edge and width of each visible section, in the order of painting."""
        last = self.logicalIndexAt(self.width() - 1)
        sections = [
            *range(max(self.logicalIndexAt(0), 0), (last if last >= 0 else self.count() - 1) + 1),
            self._model.residual_section,
        ]
        return {s: (self.get_section_left(s), self.sectionSize(s)) for s in sections}

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, model, height = get_current_theme(), self._model, self.height()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.rect(), _get_header_colour(theme))
            painter.fillRect(
                0, height - 1, self.width(), 1, blend_colours(theme.background, theme.muted, 0.3)
            )
            painter.setFont(create_scaled_font(self, 1, bold=True))
            for section, (left, width) in self.list_visible_sections().items():
                painter.fillRect(left, 0, width, height - 1, _get_header_colour(theme))
                painter.fillRect(left + width - 1, 0, 1, height - 1, theme.grid)
                title = self._get_title(section)
                if model.keys[section] == model.sorting.key:
                    title = ("↓" if model.sorting.descending else "↑") + title
                title = painter.fontMetrics().elidedText(
                    title, Qt.TextElideMode.ElideMiddle, width - 2
                )
                painter.setPen(theme.text if model.get_axis_role(section) else theme.muted)
                painter.drawText(QRect(left, 0, width, height), Qt.AlignmentFlag.AlignCenter, title)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.about_to_act.emit()
        on_edge = self.cursor().shape() == Qt.CursorShape.SplitHCursor
        left = event.button() == Qt.MouseButton.LeftButton
        index, workspace = (
            self.find_section_at(int(event.position().x())) - 1,
            self._model.workspace,
        )
        if left and event.modifiers() and index in list_possible_responses(workspace):
            is_span = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            (extend_responses if is_span else toggle_response)(workspace, index)
            self._press_position = None
            return
        self._press_position = event.position().toPoint() if left and not on_edge else None
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pressed, self._press_position = self._press_position, None
        section = self.find_section_at(int(event.position().x()))
        if pressed is not None and self.find_section_at(pressed.x()) == section >= 0:
            self._cycle_sort(section)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (section := self.find_section_at(event.pos().x())) >= 0:
            self.about_to_act.emit()
            fill_header_menu(menu := create_popup_menu(self), self, self._model, section)
            menu.popup(event.globalPos())

    def _cycle_sort(self, section: int) -> None:
        """Cycle through ascending, descending and unsorted."""
        sorting, key = self._model.sorting, self._model.keys[section]
        self._previous_sort = sorting.key, sorting.descending
        is_same_key = sorting.key == key
        sorting.sort_by(None if is_same_key and sorting.descending else key, descending=is_same_key)

    def _on_double_click(self, section: int) -> None:
        if self._model.get_column(section) is None:
            self._cycle_sort(section)
        else:
            key, descending = self._previous_sort  # the first of the two clicks sorted
            self._model.sorting.sort_by(key, descending=descending)
            column_commands.edit_column(self._model.workspace, self, section - 1)

    def _get_title(self, section: int) -> str:
        name, role = (
            self._model.headerData(section, self.orientation()),
            self._model.get_axis_role(section),
        )
        return f"{role}  {name}" if role and role != name else str(name)


class RowHeader(QHeaderView):
    """Rows keep their numbers when sorted.

    A fixed height makes the cost independent of their count.
    """

    def __init__(self, parent: QWidget, model: TableModel) -> None:
        super().__init__(Qt.Orientation.Vertical, parent)
        self._model = model
        self._cache = PixmapCache(self.viewport())
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(self.fontMetrics().height() + 9)

    def sizeHint(self) -> QSize:
        digits = max(len(str(self._model.rowCount())), 2)
        return QSize(self.fontMetrics().horizontalAdvance("0" * digits) + 2 * PADDING, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, step, first = get_current_theme(), self.defaultSectionSize(), self.logicalIndexAt(0)
        count = min(self.height() // step + 2, self.count() - first)
        numbers = (self._model.get_rows(first, first + count - 1) + 1).tolist()
        labels = [*map(str, numbers), "+"][:count]
        top, metrics = self.sectionViewportPosition(first), self.fontMetrics()
        baseline = top + (step - metrics.height()) // 2 + metrics.ascent()

        def paint_labels(painter: QPainter) -> None:
            painter.setPen(theme.muted)
            for i, label in enumerate(labels):
                painter.drawText(PADDING, baseline + i * step, label)

        with QPainter(self.viewport()) as painter:
            key = labels, baseline, step, theme.muted
            self._cache.draw_pixmap(painter, key, _get_header_colour(theme), paint_labels)
