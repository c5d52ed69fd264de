"""Writing to a terminal or a pipe, whatever its encoding."""

import codecs
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.present.formatting.text import sanitize_text, truncate_text
from regress_gui.system import prefers_ascii

_PROGRESS_DELAY = 0.5  # seconds
_BAR_WIDTH = 24
_ASCII_SPELLINGS = str.maketrans(
    {"−": "-", "×": "x", "±": "+/-", "·": "|", "“": '"', "”": '"', "’": "'", "…": "...", "–": "-"}
    | {"σ": "sigma", "χ": "chi", "α": "alpha", "β": "beta", "√": "sqrt", "Σ": "sum", "⁻": "-"}
    | {"°": "deg", "µ": "u"}
    | dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789", strict=True))
)
_SUPERSCRIPTS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"


def write_output(text: str) -> None:
    sys.stdout.write(_make_encodable(text, sys.stdout))


def write_error(message: str) -> None:
    with suppress(OSError):
        sys.stderr.write(_make_encodable(f"regress-fit: {sanitize_text(message)}\n", sys.stderr))


@contextmanager
def show_progress(label: str) -> Iterator[Progress]:
    """Show a temporary progress bar on stderr, if that is a terminal and the work is slow."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    label = _make_encodable(truncate_text(sanitize_text(label), 40), sys.stderr)
    next_draw_time, bar_text = time.monotonic() + _PROGRESS_DELAY, ""

    def draw_bar(fraction: float) -> None:
        nonlocal next_draw_time, bar_text
        if time.monotonic() >= next_draw_time:
            next_draw_time = time.monotonic() + 0.1
            bar_text = (
                f"[{'#' * round(fraction * _BAR_WIDTH):-<{_BAR_WIDTH}}] {fraction:4.0%} {label}"
            )
            print(f"\r{bar_text}", end="", file=sys.stderr, flush=True)

    try:
        yield draw_bar
    finally:
        if bar_text:
            print(f"\r{'':{_BAR_WIDTH + 49}}\r", end="", file=sys.stderr, flush=True)


def _make_encodable(text: str, stream: TextIO) -> str:
    """Transliterate what `stream` cannot encode, so that no sign or power is lost."""
    encoding = stream.encoding or "utf-8"
    symbol_encoding = "ascii" if prefers_ascii(stream) else encoding
    if codecs.lookup(symbol_encoding).name.startswith("utf"):
        return text
    pieces = []
    for previous, char in zip(f" {text}", text, strict=False):
        if char in _SUPERSCRIPTS:
            pieces.append("^" * (previous not in _SUPERSCRIPTS) + char.translate(_ASCII_SPELLINGS))
        else:
            pieces.append(
                char if char.encode(symbol_encoding, "ignore") else char.translate(_ASCII_SPELLINGS)
            )
    return "".join(pieces).encode(encoding, "backslashreplace").decode(encoding)
