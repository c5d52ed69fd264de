"""Text widgets that follow the theme and never interpret user text as HTML."""

import html
import re
from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QAbstractButton, QLabel, QSizePolicy

from regress_gui.ui.widgets.appearance import create_scaled_font, get_current_theme

_TRUNCATED_NUMBER = re.compile(r"[−(]*\d\S*…$")


def escape_tooltip(text: str) -> str:
    """Escape `text` for a tooltip, in which Qt would otherwise detect markup."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def escape_mnemonics(text: str) -> str:
    """Escape `text` for a menu or button, where & marks a mnemonic."""
    return text.replace("&", "&&")


def elide_text(text: str, metrics: QFontMetrics, width: int) -> str:
    """Shorten `text` to `width`, dropping a number whole and never its last digits."""
    elided = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
    return text if elided == text else _TRUNCATED_NUMBER.sub("…", elided)


class PlainLabel(QLabel):
    """Plain text in one of the theme's colours (`tone`). Wrapped text never widens its parent."""

    def __init__(self, text: str = "", tone: str = "text", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        if wrap:
            self.setWordWrap(True)
            policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            policy.setHeightForWidth(True)
            self.setSizePolicy(policy)
        self.set_tone(tone)

    def show_text(self, text: str) -> None:
        """Show `text`, or hide the label if `text` is empty."""
        self.setText(text)
        self.setVisible(bool(text))

    def set_tone(self, tone: str) -> None:
        self._tone = tone
        colour = QColor(getattr(get_current_theme(), tone))
        if self.palette().color(QPalette.ColorRole.WindowText) != colour:
            palette = QPalette()
            palette.setColor(QPalette.ColorRole.WindowText, colour)
            self.setPalette(palette)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.set_tone(self._tone)
        super().changeEvent(event)


class ElidedLabel(PlainLabel):
    """A single line that is elided to its width, so that new text never changes the layout."""

    def __init__(self, text: str = "", tone: str = "text") -> None:
        super().__init__(text, tone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = elide_text(self.text(), self.fontMetrics(), self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class LinkButton(QAbstractButton):
    """A button styled as a link. Its text is plain, and is elided if necessary."""

    def __init__(
        self,
        text: str = "",
        tone: str = "point",
        *,
        on_clicked: Callable[..., object] | None = None,
        tooltip: str = "",
    ) -> None:
        super().__init__()
        if on_clicked is not None:
            self.clicked.connect(on_clicked)
        self.setToolTip(tooltip)
        self.tone = tone
        self.setText(text)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        self._text = text
        super().setText(escape_mnemonics(text))

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self._text) + 2, metrics.height() + 2)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(60, 100))

    def paintEvent(self, event: QPaintEvent) -> None:
        font, theme = self.font(), get_current_theme()
        font.setUnderline(self.underMouse() or self.hasFocus())
        text = elide_text(self._text, self.fontMetrics(), self.width())
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(getattr(theme, self.tone if self.isEnabled() else "muted"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


def create_heading(text: str) -> PlainLabel:
    label = PlainLabel(text.upper(), "muted")
    label.setFont(create_scaled_font(label, 0.9, bold=True))
    label.setContentsMargins(0, 8, 0, 0)
    return label
