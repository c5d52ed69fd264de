"""Assign the cells of ragged rows to columns."""

from collections.abc import Sequence

from regress_gui.files.layout.dialect import Dialect
from regress_gui.files.layout.fixed_width import align_cells, find_column_spans
from regress_gui.files.layout.records import TextRow, is_value


class RowAligner:
    """The column structure of a text file, inferred from its first rows."""

    def __init__(self, dialect: Dialect) -> None:
        rows = dialect.layout.sample_rows
        self._width = len(dialect.layout.names)
        self._is_space_separated = dialect.separator == " "
        self._join_text = " " if self._is_space_separated else f"{dialect.separator} "
        self._spans = find_column_spans(rows, self._width) if self._is_space_separated else []
        last = self._width - 1
        self._ends_in_text = sum(last in r.text_columns for r in rows) > sum(
            last in r.value_columns for r in rows
        )

    def assign_cells(self, row: TextRow) -> list[str] | None:
        """Return the cells of `row` by column, or None if they may be shifted.

        A note after the last cell goes in a column of its own.
        """
        cells, width = row.cells, self._width
        if len(cells) == width:
            return cells
        if self._is_space_separated:
            cells = align_cells(row, width, self._spans)
            if len(cells) < width:
                lacks_note = self._ends_in_text and len(cells) == width - 1
                return cells if len(row.value_columns) < 2 or lacks_note else None
        extra = [cell for cell in cells[width:] if cell]
        if not extra:
            return cells[:width]
        if not row.value_columns:
            return [self._join_text.join(filter(None, cells))]
        if not self._ends_in_text:
            is_shifted = is_value(extra[0]) or (
                not self._is_space_separated and any(map(is_value, extra))
            )
            return None if is_shifted else [*cells[:width], self._join_text.join(extra)]
        note = self._join_text.join(filter(None, cells[width - 1 :]))
        return None if is_value(cells[width - 1]) else [*cells[: width - 1], note]

    def is_truncated(self, last: TextRow, before: Sequence[TextRow]) -> bool:
        """Return whether the `last` row ends in a quote, or is shorter than those `before`."""
        if last.text.count('"') % 2 and last.cells[-1].startswith('"') and len(last.cells[-1]) > 1:
            return True
        if len(last.cells) >= self._width or not last.value_columns:
            return False
        if self._is_space_separated and any(
            align_cells(last, self._width, self._spans)[self._width - 1 :]
        ):
            return False
        widths = [len(row.cells) for row in before if row.value_columns]
        return bool(widths) and len(last.cells) < min(widths)
