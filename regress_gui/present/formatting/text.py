"""Sanitize, measure, truncate and wrap user-supplied text."""

import re
from unicodedata import combining, east_asian_width

from regress_gui.core.data.column import Column
from regress_gui.core.document.markup import extract_characters, restore_markup

# Control characters that a terminal interprets or XML forbids, bidirectional overrides, and the
# surrogates that represent undecodable bytes in a file name.
_UNSAFE_CHARACTERS = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)


def sanitize_text(text: str) -> str:
    """Replace tabs and line breaks in `text` with spaces, other unsafe characters with U+FFFD."""
    return _UNSAFE_CHARACTERS.sub(
        lambda match: " " if match[0] in "\t\n\r" else "\ufffd", str(text)
    )


def get_display_width(text: str) -> int:
    """Return the width of `text` in terminal cells; an East Asian wide character takes two."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def truncate_text(text: str, max_width: int) -> str:
    """Truncate `text` with an ellipsis if it is wider than `max_width` cells."""
    text = str(text)  # renders a message in the language in effect
    if get_display_width(text[: 4 * max_width]) <= max_width and len(text) <= 4 * max_width:
        return text
    text = text[:max_width]
    while text and get_display_width(text) >= max_width:
        text = text[:-1]
    return f"{text.rstrip()}…"


def truncate_name(name: str, max_width: int) -> str:
    """Truncate the column `name` to `max_width` cells, preserving its unit."""
    name = str(name)
    unit = name.removeprefix(Column(name).quantity)
    if 2 * get_display_width(unit) >= max_width:
        return truncate_text(name, max_width)
    return truncate_text(name.removesuffix(unit), max_width - get_display_width(unit)) + unit


def wrap_text(text: str, max_width: int, max_lines: int) -> list[str]:
    """Wrap `text` to at most `max_lines` lines of `max_width` cells, at spaces if possible."""
    lines: list[str] = []
    text = str(text)
    while len(lines) < max_lines - 1 and (head := truncate_text(text, max_width)) != text:
        break_index = head.rfind(" ") if " " in head[len(head) // 2 :] else len(head) - 1
        lines.append(text[:break_index])
        text = text[break_index:].lstrip()
    return [*lines, truncate_name(text, max_width)]


def wrap_markup(markup: str, max_width: int, max_lines: int) -> list[str]:
    """Like `wrap_text`, but each line keeps its part of the italics and scripts."""
    return restore_markup(markup, wrap_text(extract_characters(markup), max_width, max_lines))
