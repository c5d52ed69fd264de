"""Pages as they will be exported, one under another."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from regress_gui.i18n.messages import tr
from regress_gui.ui.widgets.appearance import blend_colours, get_current_theme

_GAP = 14
_MAX_PAGE_HEIGHT = 100_000  # pixels


class PagePreview(QAbstractScrollArea):
    """The `pages` are all of one size. Without any, it shows `message`.

    A page fills the width, unless `shows_whole_page` needs it narrower.
    """

    def __init__(self, *, shows_whole_page: bool) -> None:
        super().__init__()
        self._shows_whole_page = shows_whole_page
        self.setAccessibleName(tr("Preview"))
        self.setMinimumSize(320, 300)
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOff if shows_whole_page else policy.ScrollBarAlwaysOn
        )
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

    def get_page_rectangle(self, index: int) -> QRect:
        """Return where the page at `index` is drawn in the viewport."""
        view, size = self.viewport().size(), self.pages[0].size()
        max_height = view.height() - 2 * _GAP if self._shows_whole_page else _MAX_PAGE_HEIGHT
        size.scale(self.page_width, max_height, Qt.AspectRatioMode.KeepAspectRatio)
        top = max(_GAP, (view.height() - len(self.pages) * size.height()) // 2)
        top += index * (size.height() + _GAP) - self.verticalScrollBar().value()
        return QRect(QPoint((view.width() - size.width()) // 2, top), size)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_bar()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, view = get_current_theme(), self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(view, blend_colours(theme.background, theme.text, 0.16))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for index, page in enumerate(self.pages):
                painter.drawImage(self.get_page_rectangle(index), page)
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(view.adjusted(_GAP, 0, -_GAP, 0), flags, self.message)

    def _update_scroll_bar(self) -> None:
        page_height = self.get_page_rectangle(0).height() if self.pages else 0
        content_height = len(self.pages) * (page_height + _GAP) + _GAP
        viewport_height = self.viewport().height()
        self.verticalScrollBar().setRange(0, max(content_height - viewport_height, 0))
        self.verticalScrollBar().setPageStep(viewport_height)
