"""Pages as they will be exported, one under another."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from regress_gui.i18n.messages import tr
from regress_gui.ui.widgets.appearance import blend_colours, get_current_theme

_GAP = 14


class PagePreview(QAbstractScrollArea):
    """The `pages` are all of one size. Without any, it shows `message`."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Preview"))
        self.setMinimumSize(320, 300)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(30)
        self.pages: list[QImage] = []
        self.message = tr("Making the preview…")

    @property
    def page_width(self) -> int:
        return self.viewport().width() - 2 * _GAP

    def show_pages(self, pages: list[QImage], message: str = "") -> None:
        self.pages, self.message = pages, message
        self.setAccessibleDescription(message)
        self._update_scroll_bar()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_bar()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, view = get_current_theme(), self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(view, blend_colours(theme.background, theme.text, 0.16))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            height = self._get_page_height()
            top = max(_GAP, (view.height() - len(self.pages) * height) // 2)
            for index, page in enumerate(self.pages):
                pixel_y = top + index * (height + _GAP) - self.verticalScrollBar().value()
                painter.drawImage(QRectF(_GAP, pixel_y, self.page_width, height), page)
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(view.adjusted(_GAP, 0, -_GAP, 0), flags, self.message)

    def _get_page_height(self) -> int:
        if not self.pages:
            return 0
        return round(self.page_width * self.pages[0].height() / self.pages[0].width())

    def _update_scroll_bar(self) -> None:
        content_height = len(self.pages) * (self._get_page_height() + _GAP) + _GAP
        viewport_height = self.viewport().height()
        self.verticalScrollBar().setRange(0, max(content_height - viewport_height, 0))
        self.verticalScrollBar().setPageStep(viewport_height)
