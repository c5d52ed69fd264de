"""Detect the dialect of a text file. Its separator is that which gives most rows of numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO

from regress_gui.core.data.refusal import Refusal
from regress_gui.files.layout.chunks import iterate_chunks
from regress_gui.files.layout.records import WIDE_GAP, TextRow, is_value, iterate_records
from regress_gui.files.layout.table import MAX_HEAD_LINES, TableLayout, detect_layout
from regress_gui.files.limits import check_size
from regress_gui.files.options import AmbiguousInputError, ReadOptions
from regress_gui.i18n.messages import tr

_BY_PRECEDENCE = ("\t", ";", "|", ",", WIDE_GAP, " ")
_NUMBERS_RUN_TOGETHER = re.compile(r"[^\s;|\d]*\d[^\s;|]*(?:[\s;|]+[^\s;|\d]*\d[^\s;|]*)+")
_HEAD_SIZE = 1 << 18
_SAMPLE_LINE_COUNTS = (80, MAX_HEAD_LINES)  # the second only if the first may miss the table
_GAP_BEFORE_TEXT = re.compile(r"\n[,; \t]*\n[ \t\"#\[]*[^\W\d]")
_DECLARATION = re.compile(r'"?sep=(["]?)([!#-~\t])\1"?[,;\t]*\s*', re.IGNORECASE)
_NUMBERED_LABEL = re.compile(r'"?#\d+"?[^\d.]')


@dataclass(frozen=True)
class Dialect:
    """`delimiter` is the separator or WIDE_GAP.

    If `has_comments`, lines starting with # are comments.
    """

    encoding: str
    delimiter: str
    has_comments: bool
    layout: TableLayout

    @property
    def separator(self) -> str:
        return self.delimiter[0]

    def split_lines(self, lines: list[str], first_line: int) -> Iterator[TextRow]:
        return iterate_records(lines, first_line, self.delimiter, comments=self.has_comments)


def read_head(file: BinaryIO, encoding: str, options: ReadOptions) -> list[str]:
    """Return the first lines of `file`, which reach past any specified header."""
    head: list[str] = []
    for chunk in iterate_chunks(file, encoding, _HEAD_SIZE, _HEAD_SIZE):
        head += chunk.decode_lines()
        if len(head) > (options.header_row or 0) + 5:
            break
    return head


def detect_dialect(head: list[str], encoding: str, options: ReadOptions) -> Dialect:
    """Detect whatever `options` does not specify, from the lines in `head`."""
    header_line = options.header_row or 0
    sample = [line for line in head[: header_line + _SAMPLE_LINE_COUNTS[0]] if line.strip()]
    if not any(map(str.strip, head)):
        raise Refusal(tr("It is empty."))
    for delimiter in ",;\t|" if options.separator is None else options.separator.strip(" "):
        check_size(0, min((line.count(delimiter) for line in sample[-2:]), default=0) + 1)
    # Rows labelled #1, #2 and so on are no comments when they are most of the file.
    has_comments = 2 * sum(bool(_NUMBERED_LABEL.match(line)) for line in sample) <= len(sample)
    declared = match[2] if (match := _DECLARATION.fullmatch(head[0])) else None
    for count in _SAMPLE_LINE_COUNTS:
        lines = ["" if declared else head[0], *head[1 : header_line + count]]
        delimiter = detect_separator(
            lines[max(header_line - 1, 0) :], options.separator or declared, comments=has_comments
        )
        rows = list(iterate_records(lines, 1, delimiter, comments=has_comments))
        data_count = sum(len(row.value_columns) > 1 and not row.is_comment for row in rows[-60:])
        rest = "\n".join(head[len(lines) - 1 : MAX_HEAD_LINES])  # which may hold another table
        if len(lines) == len(head) or (data_count >= 30 and not _GAP_BEFORE_TEXT.search(rest)):
            break
    is_truncated = len(lines) < len(head) or sum(map(len, head)) + len(head) >= _HEAD_SIZE
    if (
        is_truncated
        and not (data_count or header_line)
        and all(r.is_comment or r.text_columns for r in rows if any(r.cells))
    ):
        raise Refusal(
            tr(
                "Its first {count:,} lines have no table of numbers, and no more are "
                "searched. Give the line number of the header (--header-row), or "
                "delete the lines above it.",
                count=len(lines),
            )
        )
    layout = detect_layout(rows, options, delimiter)
    if (
        delimiter == ","
        and not (options.separator or declared)
        and _is_one_column(rows, layout, options)
    ):
        return detect_dialect(head, encoding, replace(options, separator=";"))
    return Dialect(encoding, delimiter, has_comments, layout)


def _is_one_column(rows: list[TextRow], layout: TableLayout, options: ReadOptions) -> bool:
    """Return whether lines such as `1,5` are single numbers; raise if that is ambiguous."""
    data = [row for row in layout.sample_rows if row.value_columns]
    pairs = [row for row in data if len(row.cells) == 2]
    if layout.header_line or not pairs or not all(is_value(row.text.strip()) for row in data):
        return False
    has_single_name = any(
        row.line == layout.start_line - 1 and row.text_columns and not row.is_comment
        for row in rows
    )
    if has_single_name and any(re.match(r"0\d", row.cells[1]) for row in pairs):
        return True
    if has_single_name and options.header_row is None:
        raise AmbiguousInputError(
            tr(
                "Is {text} on line {line:,} one number or two?",
                text=pairs[0].text,
                line=pairs[0].line,
            ),
            tr("There is only one name above it. Give --separator ';' for one, or ',' for two."),
            (
                (tr("One column of numbers with commas"), replace(options, separator=";")),
                (tr("Two columns"), replace(options, separator=",")),
            ),
        )
    return False


def detect_separator(lines: Sequence[str], specified: str | None, *, comments: bool = True) -> str:
    """Return `specified`, or else the best separator. Spaces are either " " or WIDE_GAP."""
    if specified and specified != " ":
        return specified
    marks = [
        mark
        for mark in ((WIDE_GAP, " ") if specified else _BY_PRECEDENCE)
        if any(mark in line.strip(" ") for line in lines)
    ]
    if len(marks) < 2:
        return marks[0] if marks else specified or ","
    scores = {
        mark: _score_separator(list(iterate_records(lines, 1, mark, comments=comments)), mark)
        for mark in marks
    }
    best = max(scores.values())
    # Spaces split nearly anything, so the others need only come close.
    return next(mark for mark in marks if scores[mark] >= best * (1 if mark == WIDE_GAP else 0.7))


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
            and not any(":" in row.cells[i] for i in row.value_columns)  # a date and its time
        )
        if row.value_columns:
            weights[len(row.cells)] += 0.4 if is_suspect or len(row.value_columns) < 2 else 1
    if separator in (",", WIDE_GAP, " "):
        return max(weights.values(), default=0)
    # Numbers never contain these separators, so rows of other widths count as evidence too.
    return (max(weights.values(), default=0) + sum(weights.values())) / 2
