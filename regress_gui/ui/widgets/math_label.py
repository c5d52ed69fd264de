"""Plain text with its symbols in italics. It wraps between its terms, and never shrinks."""

import math
import re

from PySide6.QtCore import QPointF
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QSizePolicy

from regress_gui.ui.widgets.appearance import create_scaled_font
from regress_gui.ui.widgets.labels import PlainLabel

GAP = "      "
"""Separates statistics on one line."""

_SYMBOLS = re.compile(
    rf"(?:^|(?<={GAP}))[ymbnRr](?=²| =)|(?<= )x(?![^\W²³⁴-⁹¹])|(?<== )m(?= x)|(?<=\+ )b$"
)
_WORD_JOINER = "\N{WORD JOINER}"


class MathLabel(PlainLabel):
    """`term_pattern` matches each part of the text that stays on one line if it can."""

    def __init__(self, term_pattern: str) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._terms = re.compile(term_pattern)
        self._layout = QTextLayout()
        self._scale = 0.0

    @property
    def line_height(self) -> int:
        return math.ceil(QFontMetricsF(self.font()).height()) + 1

    @property
    def lines(self) -> list[str]:
        """The text of each line, as it is drawn."""
        lines = map(self._layout.lineAt, range(self._layout.lineCount()))
        units = self._layout.text().encode("utf-16-le")
        texts = (
            units[2 * line.textStart() :][: 2 * line.textLength()].decode("utf-16-le")
            for line in lines
        )
        return [" ".join(text.replace(_WORD_JOINER, "").split()) for text in texts]

    def set_scale(self, scale: float) -> None:
        """Set the font size as a multiple of the application's."""
        if scale != self._scale:
            self._scale = scale
            self.setFont(create_scaled_font(self, scale))

    def wrap_text(self, text: str, width: int) -> int:
        """Draw `text` from now on, in lines of `width`; return their number."""
        measure = QFontMetricsF(self.font()).horizontalAdvance
        symbols = [match.start() for match in _SYMBOLS.finditer(text)]
        characters = list(text)
        if measure(text) > 0.95 * width:
            for term in self._terms.finditer(text):
                if measure(term[0]) < 0.95 * width:
                    for index in range(term.start(), term.end() - 1):
                        characters[index] = _prevent_break(characters[index])
        layout = self._layout = QTextLayout("".join(characters), self.font())
        layout.setFormats([_create_italic_range("".join(characters[:index])) for index in symbols])
        layout.beginLayout()
        while text and (line := layout.createLine()).isValid():
            line.setLineWidth(width - 2)
            baseline = line.lineNumber() * self.line_height + self.fontMetrics().ascent()
            line.setPosition(QPointF(1, baseline - line.ascent()))
        layout.endLayout()
        self.setFixedHeight(layout.lineCount() * self.line_height)
        self.update()
        return layout.lineCount()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._layout.draw(painter, QPointF(0, 1))


def _prevent_break(character: str) -> str:
    """Return text that looks like `character`, after which no line breaks."""
    if character == " ":
        return "\N{NO-BREAK SPACE}"
    return character if character.isascii() and character.isalnum() else character + _WORD_JOINER


def _create_italic_range(preceding_text: str) -> QTextLayout.FormatRange:
    """Return the format of the one character after `preceding_text`. Qt counts UTF-16 units."""
    italic, text_format = QTextLayout.FormatRange(), QTextCharFormat()
    text_format.setFontItalic(True)
    italic.start = len(preceding_text.encode("utf-16-le")) // 2
    italic.length, italic.format = 1, text_format
    return italic
