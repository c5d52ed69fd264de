"""The table's headers. Qt's own would scan the whole selection on every paint."""

import numpy as np
from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QAbstractButton, QHeaderView, QToolTip, QWidget

from regress_gui.present.plot.theme import Theme
from regress_gui.ui.commands import column_commands
from regress_gui.ui.commands.fit_commands import (
    extend_responses,
    list_possible_responses,
    toggle_response,
)
from regress_gui.ui.commands.row_commands import create_popup_menu
from regress_gui.ui.table.column_layout import Spans
from regress_gui.ui.table.header_menu import fill_header_menu
from regress_gui.ui.table.model import TableModel
from regress_gui.ui.table.page import TablePage
from regress_gui.ui.table.painting import PADDING
from regress_gui.ui.table.sorting import ColumnKey
from regress_gui.ui.table.titles import measure_title, wrap_title
from regress_gui.ui.widgets.appearance import blend_colours, create_scaled_font, get_current_theme
from regress_gui.ui.widgets.pixmap_cache import PixmapCache

_MAX_RESIZED_COLUMNS = 30
_TITLE_PADDING = 5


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
    """A click sorts, a double click renames, and the context menu does the rest.

    Qt keeps the widths of the sections, but their positions are those in `spans`.
    """

    about_to_act = Signal()
    """Emitted before any action on a column."""

    def __init__(self, parent: QWidget, model: TableModel) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model = model
        self.spans: Spans = {}
        self._line_count = 1
        self._pressed_section = -1
        self._resizing: tuple[int, int] | None = None  # a section, and its width less the mouse's x
        self._previous_sort: tuple[ColumnKey | None, bool] = None, False
        self.setMinimumSectionSize(36)

    def resize_to_contents(self, page: TablePage) -> None:
        """Resize the first columns, and those of the active fit, to their titles and `page`.

        The others get the width of the last of those first columns.
        """
        model, fitted = self._model, self._model.workspace.model
        first_sections = range(min(len(model.keys), _MAX_RESIZED_COLUMNS))
        sections = {*first_sections, fitted.x[0] + 1, fitted.y + 1}
        sections.update(range(model.residual_section, len(model.keys)))
        widths = {section: self.measure_section(page, section) for section in sections}
        self.setDefaultSectionSize(widths[first_sections[-1]])
        for section, width in widths.items():
            self.resizeSection(section, width)
        self._line_count = self._has_role_line + max(map(len, map(self._wrap_title, sections)))
        self.viewport().update()

    def measure_section(self, page: TablePage, section: int) -> int:
        """Return the width that `section` needs for its title and its cells in `page`."""
        texts = self._model.get_texts(page, section)
        if self._model.get_column(section) is not None:  # text, unlike a number, may be elided
            is_text = np.isnan(page.block.cells[section - 1].values).tolist()
            texts = [t[:14] if flag else t for t, flag in zip(texts, is_text, strict=True)]
        samples = max(texts, key=len, default=""), "00.000" if section else ""
        return max(
            max(map(self.fontMetrics().horizontalAdvance, samples)) + 2 * PADDING + 1,
            measure_title(self._get_title(section), self._create_title_font()) + 2 * _TITLE_PADDING,
        )

    def find_section_at(self, x: float) -> int:
        return next((s for s, (left, width) in self.spans.items() if 0 <= x - left < width), -1)

    def sizeHint(self) -> QSize:
        return QSize(0, self._line_count * self.fontMetrics().height() + 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, height = get_current_theme(), self.height()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.rect(), _get_header_colour(theme))
            painter.fillRect(
                0, height - 1, self.width(), 1, blend_colours(theme.background, theme.muted, 0.3)
            )
            painter.setFont(self._create_title_font())
            for section, (left, width) in self.spans.items():
                painter.fillRect(left + width - 1, 0, 1, height - 1, theme.grid)
                self._paint_title(painter, section, QRect(left, 7, width, height - 14), theme)
            # Blank space after the last whole column must not suggest that there are no more.
            free_area = self.rect().adjusted(max(map(sum, self.spans.values()), default=0), 0, 0, 0)
            text = f"+{(hidden_count := self.count() - len(self.spans))}"
            if hidden_count and painter.fontMetrics().horizontalAdvance(text) < free_area.width():
                painter.setPen(theme.muted)
                painter.drawText(free_area, Qt.AlignmentFlag.AlignCenter, text)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        section, role = self.find_section_at(event.x()), Qt.ItemDataRole.ToolTipRole
        text = self._model.headerData(section, self.orientation(), role) if section >= 0 else ""
        QToolTip.showText(event.globalPos(), text, self)
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.about_to_act.emit()
        x, workspace = round(event.position().x()), self._model.workspace
        section, self._pressed_section = self.find_section_at(x), -1
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if (resized := self._find_edge_at(x)) is not None:
            self._resizing = resized, self.sectionSize(resized) - x
        elif event.modifiers() and section - 1 in list_possible_responses(workspace):
            is_span = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            (extend_responses if is_span else toggle_response)(workspace, section - 1)
        else:
            self._pressed_section = section

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = round(event.position().x())
        if self._resizing is not None:
            section, width = self._resizing[0], self._resizing[1] + x
            self.resizeSection(section, min(max(width, self.minimumSectionSize()), self.width()))
        elif self._find_edge_at(x) is None:
            self.unsetCursor()
        else:
            self.setCursor(Qt.CursorShape.SplitHCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed_section, self._resizing = self._pressed_section, -1, None
        if pressed == self.find_section_at(event.position().x()) >= 0:
            self._cycle_sort(pressed)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        section = self.find_section_at(x := round(event.position().x()))
        if self._model.get_column(section) is None or self._find_edge_at(x) is not None:
            self.mousePressEvent(event)
        else:
            key, descending = self._previous_sort  # the first of the two clicks sorted
            self._model.sorting.sort_by(key, descending=descending)
            column_commands.edit_column(self._model.workspace, self, section - 1)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (section := self.find_section_at(event.pos().x())) >= 0:
            self.about_to_act.emit()
            fill_header_menu(menu := create_popup_menu(self), self, self._model, section)
            menu.popup(event.globalPos())

    @property
    def _has_role_line(self) -> bool:
        """Whether x and y are marked above the titles, as they are unless those are x and y."""
        model = self._model.workspace.model
        return [self._get_title(index + 1) for index in (*model.x[:2], model.y)] != ["x", "y"]

    def _paint_title(self, painter: QPainter, section: int, area: QRect, theme: Theme) -> None:
        role, sorting = self._model.get_axis_role(section), self._model.sorting
        line_height, centred = self.fontMetrics().height(), Qt.AlignmentFlag.AlignHCenter
        is_active = role == "x" or section - 1 in self._model.workspace.model.responses
        painter.setPen(theme.point if is_active else theme.muted)
        if self._model.keys[section] == sorting.key:
            arrow = "↓" if sorting.descending else "↑"
            painter.drawText(area.adjusted(0, -6, -2, 0), Qt.AlignmentFlag.AlignRight, arrow)
        if self._has_role_line:
            painter.drawText(area.translated(0, -2), centred, role)
            area.setTop(area.top() + line_height)
        painter.setPen(theme.text if role else theme.muted)
        for index, line in enumerate(self._wrap_title(section)):
            painter.drawText(area.translated(0, index * line_height), centred, line)

    def _find_edge_at(self, x: int) -> int | None:
        """Return the section whose right edge is at `x`."""
        return next((s for s, span in self.spans.items() if abs(sum(span) - x) <= 3), None)

    def _cycle_sort(self, section: int) -> None:
        """Cycle through ascending, descending and unsorted."""
        sorting, key = self._model.sorting, self._model.keys[section]
        self._previous_sort = sorting.key, sorting.descending
        is_same_key = sorting.key == key
        sorting.sort_by(None if is_same_key and sorting.descending else key, descending=is_same_key)

    def _create_title_font(self) -> QFont:
        return create_scaled_font(self, 1, bold=True)

    def _wrap_title(self, section: int) -> tuple[str, ...]:
        width = self.sectionSize(section) - 2 * _TITLE_PADDING
        return wrap_title(self._get_title(section), self._create_title_font(), width)

    def _get_title(self, section: int) -> str:
        return str(self._model.headerData(section, self.orientation()))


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
