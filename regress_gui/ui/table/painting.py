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
from regress_gui.ui.table.model import TableModel
from regress_gui.ui.table.page import TablePage
from regress_gui.ui.widgets.appearance import blend_colours, get_current_theme
from regress_gui.ui.widgets.pixmap_cache import PixmapCache

PADDING = 7
_UNUSABLE = (RowStatus.MISSING, RowStatus.OUT_OF_DOMAIN, RowStatus.INVALID_WEIGHT)


def get_selected_ranges(view: QTableView) -> list[QItemSelectionRange]:
    selection = view.selectionModel().selection()
    return [selection.at(index) for index in range(selection.count())]


def list_selected_rows(view: QTableView) -> list[int]:
    blocks = get_selected_ranges(view)
    return sorted({row for block in blocks for row in range(block.top(), block.bottom() + 1)})


def paint_cells(
    view: QTableView,
    model: TableModel,
    painter: QPainter,
    spans: dict[int, tuple[int, int]],
    cache: PixmapCache,
) -> None:
    """Paint the sections of `spans`, each with its left edge and width.

    Most edits change only the computed columns, so everything else comes from `cache`.
    """
    theme, size = get_current_theme(), view.viewport().size()
    row_height, first = view.verticalHeader().defaultSectionSize(), max(view.rowAt(0), 0)
    count = min(size.height() // row_height + 2, model.rowCount() - first)
    top, rows = view.rowViewportPosition(first), model.get_rows(first, first + count - 1)
    page, pinned_section = TablePage.from_rows(model.workspace.scene, rows), model.residual_section
    area = QRect(0, top, max(map(sum, spans.values())), count * row_height)
    tints = _list_selection_tints(view, model, rows, area, theme)
    pinned_left = spans[pinned_section][0]
    is_overlapping = pinned_left < view.columnViewportPosition(pinned_section)

    def paint_data(painter: QPainter) -> None:
        for rectangle, colour in tints:
            painter.fillRect(rectangle, colour)
        grid_colour, bottom = QColor(theme.grid), top + area.height()
        for i in range(1, count + 1):
            painter.fillRect(0, top + i * row_height - 1, area.width(), 1, grid_colour)
        if is_overlapping:
            painter.fillRect(pinned_left, 0, 1, bottom, theme.receded)
        for section, (left, width) in spans.items():
            cell = QRect(left, top, width, row_height)
            is_covered = section < pinned_section and left + width > pinned_left
            painter.setClipRect(0, 0, pinned_left if is_covered else size.width(), size.height())
            painter.fillRect(left + width - 1, 0, 1, bottom, grid_colour)
            if not section:
                _paint_checkboxes(painter, page, cell, theme)
            elif section < pinned_section:
                _paint_column(painter, model, page, section, cell, theme)

    content = page.build_data_key([s - 1 for s in spans if 0 < s < pinned_section])
    roles = [model.get_axis_role(section) for section in spans]
    has_several_fits = len(model.workspace.document.fits) > 1
    key = content, roles, has_several_fits, spans, area, row_height, tints, is_overlapping, theme
    cache.draw_pixmap(painter, key, QColor(theme.background), paint_data)
    for section, (left, width) in spans.items():
        if section >= pinned_section:
            _paint_column(painter, model, page, section, QRect(left, top, width, row_height), theme)
    _paint_focus_frame(view, painter, theme)


def _paint_focus_frame(view: QTableView, painter: QPainter, theme: Theme) -> None:
    if view.currentIndex().isValid() and view.hasFocus():
        painter.setPen(QPen(QColor(theme.point), 2, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRect(view.visualRect(view.currentIndex()).adjusted(1, 1, -1, -1))


def _list_selection_tints(
    view: QTableView, model: TableModel, rows: RowIndices, area: QRect, theme: Theme
) -> list[tuple[QRect, QColor]]:
    """Return the backgrounds of the selected ones of `rows`, which fill `area`, then of cells."""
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
        start = view.columnViewportPosition(block.left())
        end = view.columnViewportPosition(block.right()) + view.columnWidth(block.right())
        if upper < lower and block.width() < len(model.keys):
            rectangle = QRect(start, area.top() + upper, end - start, lower - upper)
            tints.append((rectangle, blend_colours(theme.background, theme.point, 0.22)))
    return tints


def _paint_column(
    painter: QPainter, model: TableModel, page: TablePage, section: int, cell: QRect, theme: Theme
) -> None:
    column, font, row_height = model.get_column(section), painter.font(), cell.height()
    available_width, left = cell.width() - 2 * PADDING, cell.left() + PADDING
    top = cell.top() + (row_height - painter.fontMetrics().height()) // 2
    normal = QColor(theme.text if model.is_editable(section) else theme.muted)
    faded, warning = blend_colours(theme.background, theme.muted, 0.72), QColor(theme.warning)
    values = page.block.cells[section - 1].values if column else np.zeros(len(page.block))
    text_flags, is_model_column = np.isnan(values).tolist(), bool(model.get_axis_role(section))
    pen = None
    statuses = page.observations.status.tolist()
    is_struck = (page.block.cells[section - 1].get_excluded() if column else values > 0).tolist()
    if len(model.workspace.document.fits) > 1 and column and section - 1 != page.scene.model.y:
        statuses = (page.block.flags & EXCLUDED).tolist()
    for i, text in enumerate(model.get_texts(page, section)):
        if not text:
            continue
        is_text = text_flags[i]
        colour = (
            normal
            if not (statuses[i] or is_struck[i])
            else warning
            if is_model_column and is_text
            else faded
        )
        if colour is not pen:
            painter.setPen(pen := colour)
        shaped, width = _shape_text(
            text[:200], is_text=is_text, available_width=available_width, font=font
        )
        painter.drawStaticText(
            left if is_text else left + available_width - width, top + i * row_height, shaped
        )
        if is_struck[i]:
            painter.fillRect(
                left + available_width - width, cell.center().y() + i * row_height, width, 1, faded
            )


@lru_cache(maxsize=2_048)
def _shape_text(
    text: str, *, is_text: bool, available_width: int, font: QFont
) -> tuple[QStaticText, int]:
    """Return a cell's glyphs and their width. Shaping them costs more than drawing them."""
    text, metrics = text.replace("\n", " "), QFontMetrics(font)
    if (width := metrics.horizontalAdvance(text)) > available_width:
        keep_exponent = not is_text and "e" in text[-5:]
        mode = Qt.TextElideMode.ElideMiddle if keep_exponent else Qt.TextElideMode.ElideRight
        text = metrics.elidedText(text, mode, available_width)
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
