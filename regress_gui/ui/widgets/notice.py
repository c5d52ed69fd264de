"""A non-modal message at the bottom of the side panel, which reserves a margin for it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QHideEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from regress_gui.i18n.messages import tr
from regress_gui.ui.widgets.appearance import blend_colours, get_current_theme
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel
from regress_gui.ui.widgets.timers import create_timer

NoticeAction = tuple[str, Callable[[], object]]

_GEOMETRY_EVENTS = QEvent.Type.Resize, QEvent.Type.Move, QEvent.Type.Show, QEvent.Type.Hide


class Notice(QWidget):
    reserved_height_changed = Signal(int)
    """The height of the panel that it covers."""

    def __init__(self, window: QWidget, host: QWidget, panel: QWidget) -> None:
        """`host` is the child of `window` that contains `panel`."""
        super().__init__(window)
        self.setObjectName("notice")
        self._host, self._panel = host, panel
        self.is_warning = False
        self.is_pinned = False  # it outlasts the document, and no reading notice replaces it
        self.text = PlainLabel(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.links: list[LinkButton] = []
        self._actions: Sequence[NoticeAction] = ()
        self._column, self._row = QVBoxLayout(self), QHBoxLayout()
        self._column.setContentsMargins(12, 9, 12, 9)
        self._column.addWidget(self.text)
        self._column.addLayout(self._row)
        self._row.addStretch()
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._applies: Callable[[], object] = lambda: True
        self._hide_timer = create_timer(self, self.hide, 10_000)
        self._poll_timer = create_timer(self, self._hide_if_obsolete, 100, repeats=True)
        for widget in (host, panel):
            widget.installEventFilter(self)
        self.hide()

    def show_warning(self, text: str) -> None:
        self.show_message(text, warning=True)

    def show_temporary(
        self,
        text: str,
        actions: Sequence[NoticeAction] = (),
        *,
        applies: Callable[[], object] = lambda: True,
    ) -> None:
        """Show a message that hides itself after a timeout."""
        self.show_message(text, actions, applies=applies)
        self._hide_timer.start()

    def append_message(
        self, text: str, actions: Sequence[NoticeAction], applies: Callable[[], object]
    ) -> None:
        """Add `text` and `actions` to the message that is visible, or else show them alone."""
        if self.isHidden():
            self.show_message(text, actions, applies=applies)
            return
        is_pinned, text = self.is_pinned, f"{self.text.text()}\n\n{text}"
        self.show_message(
            text, [*self._actions, *actions], warning=self.is_warning, applies=applies
        )
        self.is_pinned = is_pinned

    def show_message(
        self,
        text: str,
        actions: Sequence[NoticeAction] = (),
        *,
        warning: bool = False,
        applies: Callable[[], object] = lambda: True,
    ) -> None:
        """Show `text` for as long as `applies` finds its cause."""
        self._hide_timer.stop()
        self._applies = applies
        self._poll_timer.start()
        self.is_warning, self.is_pinned, self._actions = warning, False, actions
        self.text.setText(text)
        while self.links:
            self._row.removeWidget(old := self.links.pop())
            old.hide()
            old.deleteLater()
        for label, action in (*actions, (tr("Close"), lambda: None)):
            link = LinkButton(label)
            link.clicked.connect(self.hide)
            link.clicked.connect(lambda _checked=False, action=action: action())
            self.links.append(link)
            self._row.addWidget(link, alignment=Qt.AlignmentFlag.AlignRight)
            link.show()
        self.show()
        self._update_geometry()
        self.raise_()
        self.update()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self.isHidden() and event.type() in _GEOMETRY_EVENTS:
            self._update_geometry()
        return False

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isHidden():
            self._poll_timer.stop()
            self._applies = lambda: True  # which releases any document that it refers to
            self.reserved_height_changed.emit(0)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = get_current_theme()
        colour = theme.warning if self.is_warning else theme.point
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(blend_colours(theme.background, colour, 0.6))
            painter.setBrush(blend_colours(theme.background, colour, 0.1))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def _hide_if_obsolete(self) -> None:
        if not self._applies():
            self.hide()

    def _update_geometry(self) -> None:
        width = max(min(self._panel.width(), 420) - 16, 240)
        # Links that do not fit side by side go one below another, and not over the plot.
        fits = sum(link.sizeHint().width() + 14 for link in self.links) + 10 <= width
        directions = QHBoxLayout.Direction
        self._row.setDirection(directions.LeftToRight if fits else directions.TopToBottom)
        self._row.setSpacing(14 if fits else 2)
        self._column.invalidate()
        width = max(width, self._row.sizeHint().width() + 24)
        anchor = self._panel if self._panel.isVisible() else self._host
        corner = anchor.mapTo(self.window(), QPoint(anchor.width(), anchor.height()))
        height = self._column.heightForWidth(width)
        self.setGeometry(corner.x() - width - 8, max(corner.y() - height - 8, 0), width, height)
        self.reserved_height_changed.emit(height + 12)
