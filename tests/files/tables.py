"""Tables and documents as plain values that a test can compare."""

from datetime import UTC, datetime

from regress_gui.files.options import ReadOptions
from regress_gui.files.reader import read_table


def get_rows(table):
    return [row for block in table.blocks for row in get_block_rows(block)]


def get_block_rows(block):
    return [[cells[row] for cells in block.cells] for row in range(len(block))]


def get_names(table):
    return [column.name for column in table.columns]


def get_line_numbers(table):
    return [line for block in table.blocks for line in block.lines.tolist()]


def read_text(text, **options):
    return read_table(text.encode(), ReadOptions(**options)).document


def get_points(document):
    """The rows that have a number in both default columns."""
    pairs = (
        (row[document.models[0].x[0]], row[document.models[0].y])
        for row in get_rows(document.table)
    )
    return [pair for pair in pairs if all(isinstance(value, float) for value in pair)]


def to_timestamp(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def dump_document(document):
    """All that a document holds, with numbers as their bits."""
    blocks = [
        (
            [cells.values.tobytes() for cells in block.cells],
            get_block_rows(block),
            block.flags.tolist(),
            [block.reasons[row] for row in range(len(block))],
            block.lines.tolist(),
        )
        for block in document.table.blocks
    ]
    parts = document.models[0], document.source, document.fits[0].queries, document.figure
    return document.table.columns, blocks, parts
