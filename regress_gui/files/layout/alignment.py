"""Assign the cells of ragged rows to columns; between spaces, by their position."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from regress_gui.files.layout.dialect import Dialect
from regress_gui.files.layout.records import WIDE_GAP, WORD, TextRow, is_value, split_line


class RowAligner:
    """The column structure of a text file, inferred from its first rows."""

    def __init__(self, dialect: Dialect) -> None:
        rows, self._width = dialect.layout.sample_rows, len(dialect.layout.names)
        self._is_space_separated = dialect.separator == " "
        self._join_text = " " if self._is_space_separated else f"{dialect.separator} "
        self._spans = _find_column_spans(rows, self._width) if self._is_space_separated else []
        last = self._width - 1
        self._ends_in_text = (
            sum((last in r.text_columns) - (last in r.value_columns) for r in rows) > 0
        )

    def assign_cells(self, row: TextRow) -> list[str] | None:
        """Return the cells of `row` by column, or None if they may be shifted.

        A note after the last cell goes in a column of its own.
        """
        cells, width = row.cells, self._width
        if len(cells) == width:
            return cells
        if self._is_space_separated:
            cells = _align_cells(row, width, self._spans)
            if len(cells) < width:
                lacks_note = self._ends_in_text and len(cells) == width - 1
                return cells if len(row.value_columns) < 2 or lacks_note else None
        if not (extra := [cell for cell in cells[width:] if cell]):
            return cells[:width]
        if not row.value_columns:
            return [self._join_text.join(filter(None, cells))]
        if not self._ends_in_text:
            is_shifted = any(map(is_value, extra[:1] if self._is_space_separated else extra))
            return None if is_shifted else [*cells[:width], self._join_text.join(extra)]
        note = self._join_text.join(filter(None, cells[width - 1 :]))
        return None if is_value(cells[width - 1]) else [*cells[: width - 1], note]

    def is_truncated(self, last: TextRow, before: Sequence[TextRow]) -> bool:
        """Return whether the `last` row ends in a quote, or is shorter than those `before`."""
        if last.text.count('"') % 2 and last.cells[-1].startswith('"') and len(last.cells[-1]) > 1:
            return True
        if len(last.cells) >= self._width or not last.value_columns:
            return False
        if len(last.cells) >= min((len(r.cells) for r in before if r.value_columns), default=0):
            return False
        cells = _align_cells(last, self._width, self._spans) if self._is_space_separated else []
        return not any(cells[self._width - 1 :])


def _find_column_spans(rows: Sequence[TextRow], width: int) -> list[tuple[int, int]]:
    """Return each column's character range; empty if the columns are not aligned."""
    word_spans = ([word.span() for word in WORD.finditer(row.text.expandtabs())] for row in rows)
    complete_rows = [words for words in word_spans if len(words) == width]
    spans = [
        (min(start for start, _ in column), max(end for _, end in column))
        for column in zip(*complete_rows, strict=True)
    ]
    is_padded = any(WIDE_GAP in row.text.expandtabs() for row in rows)
    return spans if is_padded and all(a[1] < b[0] for a, b in pairwise(spans)) else []


def _align_cells(row: TextRow, width: int, spans: list[tuple[int, int]]) -> list[str]:
    """Split `row` into `width` cells, by its gaps or by position, if possible."""
    if len(words := split_line(row.text, " ")) >= width:
        splits = (words, split_line(row.text, WIDE_GAP))
        return next((cells for cells in splits if len(cells) == width), words)
    cells = [""] * width
    for word, match in zip(words, WORD.finditer(row.text.expandtabs()), strict=True):
        columns = [n for n, (a, b) in enumerate(spans) if match.start() < b and a < match.end()]
        if len(columns) != 1 or cells[columns[0]]:
            return words
        cells[columns[0]] = word
    return cells


def collapse_spaces(data: bytes) -> bytes:
    """Collapse each run of spaces and tabs to one space, and strip each line."""
    codes = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    space = codes == ord(" ")
    space[:-1] &= space[1:] | (codes[1:] == ord("\n"))
    codes = codes[~space]
    leading = codes == ord(" ")
    leading[1:] &= codes[:-1] == ord("\n")
    return bytes(codes[~leading].data)
