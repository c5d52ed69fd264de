"""Wrap the titles of columns, so that a column need not be much wider than its values."""

import re
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics

_WORD = re.compile(r".*?(?:[_\u4e00-\u9fff]\s*|\s+)|.+")
_MAX_LINES = 3
_MAX_WIDTH_CHARACTERS = 15


@lru_cache(maxsize=512)
def wrap_title(title: str, font: QFont, width: int) -> tuple[str, ...]:
    """Break `title` into lines of `width` pixels. What does not fit is elided, but not its end."""
    metrics, lines = QFontMetrics(font), _break_lines(title, font, width)
    lines[_MAX_LINES - 1 :] = ["".join(lines[_MAX_LINES - 1 :])]
    return tuple(
        metrics.elidedText(line.strip(), Qt.TextElideMode.ElideMiddle, width + 1)
        for line in lines
        if line
    )


@lru_cache(maxsize=512)
def measure_title(title: str, font: QFont) -> int:
    """Return the width, up to a limit, in which `title` takes two lines of whole words."""
    metrics, words = QFontMetrics(font), _split_words(title)
    widths = (
        max(metrics.horizontalAdvance("".join(part).strip()) for part in (words[:k], words[k:]))
        for k in range(len(words) + 1)
    )
    return min(*widths, _MAX_WIDTH_CHARACTERS * metrics.averageCharWidth())


def _break_lines(title: str, font: QFont, width: int) -> list[str]:
    metrics, lines = QFontMetrics(font), [""]
    for word in _split_words(title):
        if lines[-1] and metrics.horizontalAdvance((lines[-1] + word).strip()) > width:
            lines.append("")
        lines[-1] += word
    return lines


def _split_words(title: str) -> list[str]:
    """Split `title` after each space, underscore and Chinese character."""
    return _WORD.findall(title if len(title) < 120 else f"{title[:90]}…{title[-25:]}")
