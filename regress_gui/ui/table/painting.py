"""Paint all visible cells in one pass.

Qt would call the model about ten times per cell, which in Python costs half a frame.
"""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QItemSelectionRange, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPixmap, QStaticText
from PySide6.QtWidgets import QTableView

from regress_gui.core.data.arrays import RowIndices
from regress_gui.core.data.block import BY_MOUSE, EXCLUDED
from regress_gui.core.regression.observations import RowStatus
from regress_gui.present.plot.theme import MOUSE_SHAPE, Theme
from regress_gui.ui.table.column_layout import Spans
from regress_gui.ui.table.model import TableModel
from regress_gui.ui.table.page import TablePage
from regress_gui.ui.widgets.appearance import blend_colours, get_current_theme
from regress_gui.ui.widgets.pixmap_cache import PixmapCache

PADDING = 6
_UNUSABLE = (RowStatus.MISSING, RowStatus.OUT_OF_DOMAIN, RowStatus.INVALID_WEIGHT)


def get_selected_ranges(view: QTableView) -> list[QItemSelectionRange]:
    selection = view.selectionModel().selection()
    return [selection.at(index) for index in range(selection.count())]


def list_selected_rows(view: QTableView) -> list[int]:
    blocks = get_selected_ranges(view)
    return sorted({row for block in blocks for row in range(block.top(), block.bottom() + 1)})


def paint_cells(
    view: QTableView, model: TableModel, painter: QPainter, spans: Spans, cache: PixmapCache
) -> dict[int, int]:
    """Paint the sections of `spans`; return the width that each needs if a number does not fit.

    Most edits change only the computed columns, so everything else comes from `cache`.
    """
    theme, size = get_current_theme(), view.viewport().size()
    row_height, first = view.verticalHeader().defaultSectionSize(), max(view.rowAt(0), 0)
    count = min(size.height() // row_height + 2, model.rowCount() - first)
    top, rows = view.rowViewportPosition(first), model.get_rows(first, first + count - 1)
    page, first_computed = TablePage.from_rows(model.workspace.scene, rows), model.residual_section
    area = QRect(0, top, max(map(sum, spans.values()), default=0), count * row_height)
    tints, required_widths = _list_selection_tints(view, model, rows, area, spans), {}

    def paint_section(painter: QPainter, section: int) -> None:
        cell = QRect(spans[section][0], top, spans[section][1], row_height)
        if not section:
            _paint_checkboxes(painter, page, cell, theme)
        elif (width := _paint_column(painter, model, page, section, cell, theme)) > cell.width():
            required_widths[section] = width

    def paint_data(painter: QPainter) -> None:
        for rectangle, colour in tints:
            painter.fillRect(rectangle, colour)
        for i in range(1, count + 1):
            painter.fillRect(0, top + i * row_height - 1, area.width(), 1, theme.grid)
        for section, (left, width) in spans.items():
            is_before_gap = section + 1 not in spans and section + 1 < len(model.keys)
            line_colour = theme.receded if is_before_gap else theme.grid
            painter.fillRect(left + width - 1, 0, 1, top + area.height(), line_colour)
            if section < first_computed:
                paint_section(painter, section)

    content = page.build_data_key([s - 1 for s in spans if 0 < s < first_computed])
    roles = [model.get_axis_role(section) for section in spans]
    has_several_fits = len(model.workspace.document.fits) > 1
    key = content, roles, has_several_fits, spans, area, row_height, tints, theme
    cache.draw_pixmap(painter, key, QColor(theme.background), paint_data)
    for section in spans:
        if section >= first_computed:
            paint_section(painter, section)
    _paint_focus_frame(view, painter, theme)
    return required_widths


def _paint_focus_frame(view: QTableView, painter: QPainter, theme: Theme) -> None:
    if view.currentIndex().isValid() and view.hasFocus():
        painter.setPen(QPen(QColor(theme.point), 2, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRect(view.visualRect(view.currentIndex()).adjusted(1, 1, -1, -1))


def _list_selection_tints(
    view: QTableView, model: TableModel, rows: RowIndices, area: QRect, spans: Spans
) -> list[tuple[QRect, QColor]]:
    """Return the backgrounds of the selected ones of `rows`, which fill `area`, then of cells."""
    theme = get_current_theme()
    row_height, first = view.verticalHeader().defaultSectionSize(), max(view.rowAt(0), 0)
    selection, tint = model.workspace.selection, blend_colours(theme.background, theme.point, 0.12)
    is_selected = selection.searchsorted(rows, "right") > selection.searchsorted(rows)
    tints = [
        (QRect(0, area.top() + i * row_height, area.width(), row_height), tint)
        for i in np.flatnonzero(is_selected).tolist()
    ]
    for block in get_selected_ranges(view):
        upper = max(block.top() - first, 0) * row_height
        lower = min((block.bottom() - first + 1) * row_height, area.height())
        selected = [span for s, span in spans.items() if block.left() <= s <= block.right()]
        if selected and upper < lower and block.width() < len(model.keys):
            start, end = selected[0][0], sum(selected[-1])
            rectangle = QRect(start, area.top() + upper, end - start, lower - upper)
            tints.append((rectangle, blend_colours(theme.background, theme.point, 0.22)))
    return tints


def _paint_column(
    painter: QPainter, model: TableModel, page: TablePage, section: int, cell: QRect, theme: Theme
) -> int:
    """Paint `section` from `cell` down; return the width that its numbers need."""
    column, font, row_height = model.get_column(section), painter.font(), cell.height()
    available_width, left = cell.width() - 2 * PADDING, cell.left() + PADDING
    top = cell.top() + (row_height - painter.fontMetrics().height()) // 2
    normal = QColor(theme.text if model.is_editable(section) else theme.muted)
    faded, warning = blend_colours(theme.background, theme.muted, 0.72), QColor(theme.warning)
    values = page.block.cells[section - 1].values if column else np.zeros(len(page.block))
    text_flags, is_model_column = np.isnan(values).tolist(), bool(model.get_axis_role(section))
    pen, number_width = None, 0
    statuses = page.observations.status.tolist()
    is_struck = (page.block.cells[section - 1].get_excluded() if column else values > 0).tolist()
    if len(model.workspace.document.fits) > 1 and column and section - 1 != page.scene.model.y:
        statuses = (page.block.flags & EXCLUDED).tolist()
    for i, text in enumerate(model.get_texts(page, section)):
        if not text:
            continue
        is_text = text_flags[i]
        unused_colour = warning if is_model_column and is_text else faded
        colour = unused_colour if statuses[i] or is_struck[i] else normal
        if colour is not pen:
            painter.setPen(pen := colour)
        shaped, width = _shape_text(
            text[:200], is_text=is_text, available_width=available_width, font=font
        )
        number_width = number_width if is_text else max(number_width, width)
        painter.drawStaticText(
            left if is_text else left + available_width - width, top + i * row_height, shaped
        )
        if is_struck[i]:
            painter.fillRect(
                left + available_width - width, cell.center().y() + i * row_height, width, 1, faded
            )
    return number_width + 2 * PADDING


@lru_cache(maxsize=2_048)
def _shape_text(
    text: str, *, is_text: bool, available_width: int, font: QFont
) -> tuple[QStaticText, int]:
    """Return a cell's glyphs and their width. Shaping them costs more than drawing them.

    Text is elided to `available_width`. A wider number has no glyphs, but still its own width.
    """
    text, metrics = text.replace("\n", " "), QFontMetrics(font)
    if (width := metrics.horizontalAdvance(text)) > available_width:
        if not is_text:
            return QStaticText(), width
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, available_width)
        width = metrics.horizontalAdvance(text)
    shaped = QStaticText(text)
    shaped.setTextFormat(Qt.TextFormat.PlainText)
    return shaped, width


def _paint_checkboxes(painter: QPainter, page: TablePage, cell: QRect, theme: Theme) -> None:
    pixel_ratio = painter.device().devicePixelRatioF()
    left, top, row_height = (
        cell.center().x() - 8,
        cell.top() + (cell.height() - 16) // 2,
        cell.height(),
    )
    states = zip(page.block.flags.tolist(), page.observations.status.tolist(), strict=True)
    for i, (flags, status) in enumerate(states):
        box = _render_checkbox(
            theme,
            is_checked=not flags & EXCLUDED,
            unusable=status in _UNUSABLE,
            by_mouse=flags & BY_MOUSE > 0,
            pixel_ratio=pixel_ratio,
        )
        painter.drawPixmap(left, top + i * row_height, box)


@lru_cache(maxsize=32)
def _render_checkbox(
    theme: Theme, *, is_checked: bool, unusable: bool, by_mouse: bool, pixel_ratio: float
) -> QPixmap:
    box = QPixmap(round(28 * pixel_ratio), round(16 * pixel_ratio))
    box.setDevicePixelRatio(pixel_ratio)
    box.fill(Qt.GlobalColor.transparent)
    with QPainter(box) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(blend_colours(theme.background, theme.muted, 0.7))
        painter.drawRoundedRect(QRectF(1.5, 1.5, 13, 13), 2.5, 2.5)
        colour = QColor(theme.warning if unusable else theme.point)
        painter.setPen(QPen(colour, 1.9, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        if is_checked and unusable:
            painter.drawLine(QPointF(8, 4.5), QPointF(8, 8.5))
            painter.drawPoint(QPointF(8, 11.6))
        elif is_checked:
            painter.drawPolyline([QPointF(4.5, 8.3), QPointF(7, 10.8), QPointF(11.5, 5.2)])
        if by_mouse:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.mouse))
            painter.drawPolygon([QPointF(22 + 3 * x, 8 + 3 * y) for x, y in MOUSE_SHAPE])
    return box
