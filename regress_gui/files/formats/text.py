"""Open a text file as delimited rows, after rewriting any other notation or orientation."""

import csv
import io
import re
from dataclasses import replace
from itertools import zip_longest
from typing import BinaryIO

from regress_gui.core.data.refusal import Refusal
from regress_gui.files.layout.chunks import iterate_chunks
from regress_gui.files.layout.dialect import Dialect, detect_dialect, read_head
from regress_gui.files.layout.notations import RewrittenText, rewrite_notation
from regress_gui.files.limits import check_size
from regress_gui.files.options import ReadOptions
from regress_gui.i18n.messages import tr

_CHUNK_SIZE = 1 << 21
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|!--|[A-Za-z][\w:.-]+(?:\s[^<>]*)?>\s*<)", re.I)


def prepare_text(file: BinaryIO, encoding: str, options: ReadOptions) -> tuple[BinaryIO, Dialect]:
    """Return `file`, or a copy with one row for each point, and the dialect of that."""
    head = read_head(file, encoding, options)
    if _MARKUP.match("\n".join(head[:5])):
        raise Refusal(tr("It is XML or HTML, not a table of text. Export the data as CSV."))
    if options.separator is None and (
        text := rewrite_notation(head, lambda: _read_lines(file, encoding))
    ):
        return open_rewritten(text, options)
    return _isolate_table(file, detect_dialect(head, encoding, options), options)


def open_rewritten(text: RewrittenText, options: ReadOptions) -> tuple[BinaryIO, Dialect]:
    """Return `text` as a file with one row for each point, and its dialect."""
    options = replace(
        options,
        separator=text.separator,
        header_row=0 if text.names else options.header_row,
        transpose=True if text.is_transposed and options.transpose is None else options.transpose,
    )
    result, dialect = _isolate_table(*_open_text("\n".join(text.lines), options), options)
    layout = replace(
        dialect.layout,
        names=text.names or dialect.layout.names,
        notation=text.description,
        has_timestamps=text.has_timestamps,
    )
    return result, replace(dialect, layout=layout)


def _open_text(text: str, options: ReadOptions) -> tuple[BinaryIO, Dialect]:
    file = io.BytesIO(text.encode())
    return file, detect_dialect(read_head(file, "utf-8", options), "utf-8", options)


def _read_lines(file: BinaryIO, encoding: str) -> list[str]:
    chunks = iterate_chunks(file, encoding, _CHUNK_SIZE, _CHUNK_SIZE)
    return [line for chunk in chunks for line in chunk.decode_lines()]


def _isolate_table(
    file: BinaryIO, dialect: Dialect, options: ReadOptions
) -> tuple[BinaryIO, Dialect]:
    """Return `file` without any later table, and with one row for each point."""
    layout = dialect.layout
    if layout.end_line:
        lines = read_head(file, dialect.encoding, options)[: layout.end_line]
        return io.BytesIO("\n".join(lines).encode()), replace(dialect, encoding="utf-8")
    if not layout.is_transposed:
        return file, dialect
    lines = _read_lines(file, dialect.encoding)[layout.start_line - 1 :]
    check_size(0, len(lines))
    records = dialect.split_lines(lines, 1)
    rows = [row.cells for row in records if not row.is_comment and sum(map(bool, row.cells)) > 1]
    check_size(max(map(len, rows), default=0), len(rows))
    separator = dialect.separator.replace(" ", "\t")
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(zip_longest(*rows, fillvalue=""))
    options = replace(options, separator=separator, header_row=None, transpose=False)
    file, dialect = _open_text(text.getvalue(), options)
    new_layout = replace(
        dialect.layout, is_transposed=True, comments=layout.comments, notes=layout.notes
    )
    return file, replace(dialect, layout=new_layout)
