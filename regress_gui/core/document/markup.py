r"""The markup of titles and labels: `k_{obs}`, `K^{-1}` and `\it{E. coli}`.

Italics and a script may contain each other. All other text is literal.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

_ELEMENT = re.compile(
    r"(?P<script>[_^])\{(?P<script_text>(?:\\it\{[^{}]+\}|[^{}])+)\}"
    r"|\\it\{(?P<italic_text>(?:[_^]\{[^{}]+\}|[^{}])+)\}"
)
_SCRIPT_CHARACTERS = {
    "^": str.maketrans("0123456789+−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"),
    "_": str.maketrans("0123456789+−", "₀₁₂₃₄₅₆₇₈₉₊₋"),
}


class TextRun(NamedTuple):
    """Text in one style. `script` is "_" for a subscript, "^" for a superscript, or else ""."""

    text: str
    script: str = ""
    is_italic: bool = False


def parse_markup(markup: str) -> list[TextRun]:
    return [run for run in _iterate_runs(TextRun(str(markup))) if run.text]


def _iterate_runs(outer: TextRun) -> Iterator[TextRun]:
    """Yield the runs of the markup in `outer`, which inherit its style."""
    start = 0
    for match in _ELEMENT.finditer(outer.text):
        yield outer._replace(text=outer.text[start : match.start()])
        if match["script"]:
            text = re.sub(r"-(?=\d)", "−", match["script_text"])
            yield from _iterate_runs(TextRun(text, match["script"], outer.is_italic))
        else:
            yield from _iterate_runs(TextRun(match["italic_text"], outer.script, is_italic=True))
        start = match.end()
    yield outer._replace(text=outer.text[start:])


def to_plain_text(markup: str) -> str:
    """Return `markup` without italics, and with Unicode scripts where they exist."""
    if "{" not in markup:
        return markup
    texts = []
    for script, runs in groupby(parse_markup(markup), lambda run: run.script):
        text = "".join(run.text for run in runs)
        converted = text.translate(_SCRIPT_CHARACTERS.get(script, {}))
        texts.append(converted if not script or set(converted).isdisjoint(text) else script + text)
    return "".join(texts)


def extract_characters(markup: str) -> str:
    """Return the characters that `markup` draws, without their styles."""
    return "".join(run.text for run in parse_markup(markup))


def restore_markup(markup: str, lines: Sequence[str]) -> list[str]:
    """Style `lines`, which are `extract_characters(markup)` after wrapping or eliding."""
    characters = [run._replace(text=c) for run in parse_markup(markup) for c in run.text]
    plain, start, restored = extract_characters(markup), 0, []
    for line in lines:
        head_length = _count_common_prefix(line, plain[start:])
        tail_length = _count_common_prefix(line[head_length:][::-1], plain[::-1])
        runs = [
            *characters[start : start + head_length],
            TextRun(line[head_length : len(line) - tail_length]),
            *characters[len(plain) - tail_length :],
        ]
        restored.append(_format_runs(runs))
        start = len(plain) - len(plain[start + head_length :].lstrip())
    return restored


def _count_common_prefix(a: str, b: str) -> int:
    length = min(len(a), len(b))
    return next((index for index in range(length) if a[index] != b[index]), length)


def _format_runs(runs: Sequence[TextRun]) -> str:
    texts = []
    for (script, is_italic), members in groupby(runs, lambda run: (run.script, run.is_italic)):
        text = "".join(run.text for run in members)
        text = f"{script}{{{text}}}" if script else text
        texts.append(rf"\it{{{text}}}" if is_italic else text)
    return "".join(texts)
