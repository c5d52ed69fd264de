"""Parse clipboard text as a block of cells, keeping its shape."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import Column
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.files.formats.delimited import DelimitedReader
from regress_gui.files.formats.text import open_rewritten
from regress_gui.files.inference.builder import TableBuilder
from regress_gui.files.inference.column_format import build_ambiguity_error
from regress_gui.files.inference.summary_rows import SUMMARY_REASON, find_summary_lines
from regress_gui.files.inference.trimming import exclude_lines
from regress_gui.files.layout.dialect import Dialect, detect_dialect, detect_separator
from regress_gui.files.layout.notations import rewrite_notation
from regress_gui.files.layout.records import TextRow, is_value, iterate_records
from regress_gui.files.layout.table import TableLayout
from regress_gui.files.options import AUTOMATIC, ReadOptions
from regress_gui.files.parsing.markers import is_comment
from regress_gui.i18n.conventions import get_conventions
from regress_gui.i18n.messages import tr

_SAMPLE_SIZE = 1 << 18
_LINE_END = re.compile(r"\r\n?|\n")


def read_pasted(
    text: str, options: ReadOptions = AUTOMATIC, progress: Progress = ignore_progress
) -> tuple[tuple[Column, ...], bool, Block]:
    """Return the columns, whether `text` has a header, and the cells, including blank ones.

    Summary rows are kept but excluded from the fit. May raise `AmbiguousInputError`.
    """
    text = text.encode(errors="replace").decode() or "\n"
    if options.separator is None and (
        rewritten := rewrite_notation(
            _LINE_END.split(text[:_SAMPLE_SIZE]), lambda: _LINE_END.split(text)
        )
    ):
        return _read_block(*open_rewritten(rewritten, options), options, progress)
    return read_cell_block(text, options, progress)


def apply_locale(text: str, options: ReadOptions) -> ReadOptions:
    """Where the locale has a decimal comma, read one comma within a number as that mark."""
    sample = text[:_SAMPLE_SIZE]
    separator = next((mark for mark in "\t;" if mark in sample), None)
    if (
        get_conventions().decimal_mark != ","
        or options.decimal
        or options.separator
        or not re.search(r"\d,\d", sample)
        or (not separator and re.search(r"\D,|,\D|,\d+[,.]", sample))  # commas separate cells
        or re.search(r",\d{3}[.,]\d|[(\[][-−\d, ]+[;|]", sample)  # thousands, or pairs in brackets
    ):
        return options
    separator = separator or (" " if re.search(r"\d +[-\d]", sample) else "\t")
    return replace(options, decimal=",", separator=separator)


def read_cell_block(
    text: str, options: ReadOptions, progress: Progress = ignore_progress
) -> tuple[tuple[Column, ...], bool, Block]:
    """Like `read_pasted`, but for delimited cells only, whose rows stay rows."""
    text = text.encode(errors="replace").decode() or "\n"
    head = _LINE_END.split(text[:_SAMPLE_SIZE])[:200]
    options = replace(
        options, separator=options.separator or _detect_separator(head), transpose=False
    )
    dialect = _detect_pasted_dialect(head, options)
    return _read_block(io.BytesIO(text.encode()), dialect, options, progress)


def _read_block(
    file: BinaryIO, dialect: Dialect, options: ReadOptions, progress: Progress
) -> tuple[tuple[Column, ...], bool, Block]:
    batch_reader = DelimitedReader(file, dialect, may_be_truncated=False)
    contents = TableBuilder(batch_reader, options, dialect.separator).read_contents(progress)
    if skipped_line := next((line for line in contents.skipped if not is_comment(line.text)), None):
        raise Refusal(
            tr(
                "Could not paste. Line {line:,} {reason}: {text}",
                line=skipped_line.line,
                reason=skipped_line.reason,
                text=skipped_line.text[:60],
            )
        )
    for column, column_format in zip(contents.columns, contents.column_formats, strict=True):
        if column_format.ambiguity:
            raise build_ambiguity_error(column_format, column.name, options)

    contents = exclude_lines(contents, find_summary_lines(contents)[0], SUMMARY_REASON)
    block = Block.concatenate(
        contents.blocks or [Block.from_cells([Cells.create_blank(0)] * len(contents.names))]
    )
    block = replace(block, lines=np.zeros(len(block), np.int32))
    return contents.columns, dialect.layout.header_line > 0 or any(dialect.layout.names), block


def _detect_separator(head: list[str]) -> str:
    """Detect the separator: a tab for anything a spreadsheet may have copied, even one column."""
    lines = [line.strip(" ") for line in head if line.strip(" ")]
    if not lines or any("\t" in line for line in lines):
        return "\t"
    pairs = [re.fullmatch(r"-?\d+,(0|[1-9]\d*)", line) for line in lines]
    if len(lines) > 1 and all(pairs) and any(pair and len(pair[1]) != 3 for pair in pairs):
        return ","
    separator = detect_separator(lines, None)
    rows = list(iterate_records(lines, 1, separator))
    has_header = len(rows) > 1 and len(rows[0].text_columns) > 1 and separator in ",;|"
    multi_value_count = sum(len(row.value_columns) > 1 for row in rows)
    return (
        separator[0]
        if multi_value_count > (0 if has_header else sum(map(is_value, lines)))
        else "\t"
    )


def _detect_pasted_dialect(head: list[str], options: ReadOptions) -> Dialect:
    """Detect the dialect as for a file if there is a header; otherwise every line is a row."""
    separator = options.separator or "\t"
    rows = list(iterate_records(head, 1, separator, comments=separator != "\t"))
    with suppress(Refusal):  # text with no table in it is still cells
        dialect = detect_dialect(head, "utf-8", options)
        if _is_lossless_layout(dialect.layout, rows) or (
            separator != "\t" and dialect.layout.start_line == 1 and not dialect.layout.end_line
        ):
            return dialect
    width = max((len(row.cells) for row in rows if not row.is_comment), default=1)
    return Dialect("utf-8", separator, separator != "\t", TableLayout(("",) * width, 0, 1))


def _is_lossless_layout(layout: TableLayout, rows: list[TextRow]) -> bool:
    """Return whether `layout` has a header over values, preceded only by titles and settings."""
    has_only_settings = all(
        0 in row.text_columns if row.line < layout.header_line else len(row.value_columns) > 1
        for row in rows
        if row.line <= layout.header_line and row.value_columns and not row.is_comment
    )
    has_data = any(row.value_columns for row in layout.sample_rows)
    return layout.header_line > 0 and has_data and has_only_settings and not layout.skipped
