"""Detect the separator: the one that gives the most rows of numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence

from regress_gui.files.layout.records import WIDE_GAP, TextRow, iterate_records

_BY_PRECEDENCE = ("\t", ";", "|", ",", WIDE_GAP, " ")
_DECLARATION = re.compile(r'"?sep=(["]?)([!#-~\t])\1"?[,;\t]*\s*', re.IGNORECASE)
_NUMBERS_RUN_TOGETHER = re.compile(r"[^\s;|\d]*\d[^\s;|]*(?:[\s;|]+[^\s;|\d]*\d[^\s;|]*)+")


def parse_declared_separator(line: str) -> str | None:
    """Return the separator declared by a first line such as `sep=;`."""
    match = _DECLARATION.fullmatch(line)
    return match[2] if match else None


def detect_separator(lines: Sequence[str], specified: str | None, *, comments: bool = True) -> str:
    """Return `specified`, or else the best separator.

    For spaces, choose between " " and WIDE_GAP.
    """
    if specified and specified != " ":
        return specified
    allowed = (WIDE_GAP, " ") if specified else _BY_PRECEDENCE
    present = [
        candidate for candidate in allowed if any(candidate in line.strip(" ") for line in lines)
    ]
    scores = {
        candidate: _score_separator(
            list(iterate_records(lines, 1, candidate, comments=comments)), candidate
        )
        for candidate in present
    }
    best = max(scores.values(), default=0)
    # Spaces split nearly anything, so the others need only come close.
    close = (
        candidate
        for candidate in present
        if scores[candidate] >= best * (1 if candidate == WIDE_GAP else 0.7)
    )
    return next(close, specified or ",")


def _score_separator(rows: list[TextRow], separator: str) -> float:
    """Count the rows of the most common width that have two values; suspect rows weigh less."""
    rows = [row for row in rows if not row.is_comment and len(row.cells) > 1]
    header_widths = {len(row.cells) for row in rows if row.text_columns and not row.value_columns}
    weights: dict[int, float] = defaultdict(float)
    for row in rows:
        is_suspect = (
            separator in (",", WIDE_GAP)
            and len(row.cells) not in header_widths
            and any(map(_NUMBERS_RUN_TOGETHER.fullmatch, row.cells))
            and not any(
                ":" in row.cells[index] for index in row.value_columns
            )  # a date and its time
        )
        if row.value_columns:
            weights[len(row.cells)] += 0.4 if is_suspect or len(row.value_columns) < 2 else 1
    if separator in (",", WIDE_GAP, " "):
        return max(weights.values(), default=0)
    # Numbers never contain these separators, so rows of other widths count as evidence too.
    return (max(weights.values(), default=0) + sum(weights.values())) / 2
