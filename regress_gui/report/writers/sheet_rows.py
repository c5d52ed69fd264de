"""The rows of a table as worksheet XML, a block at a time. openpyxl takes 10 µs for each cell."""

import re
from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape

import numpy as np
import polars as pl
from openpyxl.utils import get_column_letter

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import SECONDS_PER_DAY, ColumnType, format_cell
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.table import Table
from regress_gui.present.formatting.text import sanitize_text

_MAX_TEXT_LENGTH = 32_767
_CHARACTER_CODE_START = re.compile("_(?=[xX][0-9A-Fa-f]{4}_)")
_EPOCH_SERIAL = 25_569  # 1970-01-01
_SERIAL_RANGES = {
    ColumnType.DATE: (-2_203_891_200, 253_402_300_799),  # earlier than 1900-03-01 is inconsistent
    ColumnType.TIME: (0, 1e10),
}


def iterate_row_xml(
    table: Table, style_ids: Mapping[ColumnType, int], label_column: int | None, progress: Progress
) -> Iterator[bytes]:
    """Yield the rows from the second on. The numbers in `label_column` keep their spelling."""
    for start, block in table.iterate_batches(progress):
        row_numbers = pl.lit(pl.Series(np.arange(len(block)) + start + 2).cast(pl.String))
        parts = [pl.lit('<row r="'), row_numbers, pl.lit('">')]
        for index, (column, cells) in enumerate(zip(table.columns, block.cells, strict=True)):
            style_id = style_ids.get(column.column_type, 0)
            contents = _format_cells(
                cells, column.column_type, style_id, is_label=index == label_column
            )
            parts.append(pl.lit(f'<c r="{get_column_letter(index + 1)}') + row_numbers + contents)
        rows = pl.concat_str([*parts, pl.lit("</row>")], ignore_nulls=True)
        yield pl.select(rows.str.join()).item().encode()


def escape_cell_text(text: str) -> str:
    """Sanitize `text`, keeping its line breaks, and escape what reads as a code: `_x0041_` is A."""
    return _CHARACTER_CODE_START.sub("_x005F_", "\n".join(map(sanitize_text, text.split("\n"))))


def _format_cells(
    cells: Cells, column_type: ColumnType, style_id: int, *, is_label: bool
) -> pl.Expr:
    """Return the XML of each cell after its reference; null for a blank."""
    values, codes, texts = cells.values, np.zeros(len(cells), np.uint32), list(cells.labels)
    if cells.codes is not None:
        codes = cells.codes * (np.isnan(values) | is_label)
    if column_type in _SERIAL_RANGES:
        low, high = _SERIAL_RANGES[column_type]
        outside = np.flatnonzero((values < low) | (values > high))
        codes[outside] = len(texts) + np.arange(len(outside))
        texts += [format_cell(value, column_type) for value in values[outside].tolist()]
        values = values / SECONDS_PER_DAY + (_EPOCH_SERIAL if column_type is ColumnType.DATE else 0)
    numbers = pl.Series(values, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
    number_xml = pl.lit(f'" s="{style_id}"><v>' if style_id else '"><v>') + numbers + "</v></c>"
    if not codes.any():
        return number_xml
    return pl.lit(
        pl.Series(list(map(_format_text, texts)), dtype=pl.String).gather(codes)
    ).fill_null(number_xml)


def _format_text(text: str) -> str | None:
    escaped = escape(escape_cell_text(text[:_MAX_TEXT_LENGTH]))
    return f'" t="inlineStr"><is><t xml:space="preserve">{escaped}</t></is></c>' if text else None
