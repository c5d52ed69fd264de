"""Add the rows of further files, with a column that names each row's file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count

import numpy as np

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document.column_edits import append_column
from regress_gui.core.document.document import Document
from regress_gui.core.document.fits import update_models
from regress_gui.core.document.merge import merge_rows, validate_fields
from regress_gui.core.document.sources import FileSource, Source

FILE_COLUMN = "File"
_UNTITLED = Source("Untitled")


def combine_documents(document: Document, additions: Sequence[Document]) -> Document:
    """Append the rows of `additions`, matching columns by name, and group every fit by file."""
    document = replace(document, sources=document.sources or (_UNTITLED,))
    table, label_column = document.table, document.sources[0].label_column
    label_index = table.get_column_index(label_column)
    labels = set[str]()
    if label_index is not None:
        labels.update(*(block.cells[label_index].labels for block in table.blocks))
    for addition in additions:
        origin = addition.source or _UNTITLED
        if not isinstance(origin, FileSource):
            origin = FileSource(origin.name, origin.description, origin.skipped)
        label = _create_label(origin, labels)
        source = replace(origin, columns=frozendict(), label=label, label_column=label_column)
        validate_fields(document, source, addition.table.columns)
        document = merge_rows(
            document, len(document.sources), source, addition.table, len(document.table)
        )
    if label_index is None:
        label_index, document = len(document.table.columns), _add_label_column(document)
    return update_models(document, document.fit_indices, partial(replace, group_column=label_index))


def _add_label_column(document: Document) -> Document:
    """Append a column with the label of each row's source."""
    name, labels = FILE_COLUMN, set[str]()
    while any(column.name == name for column in document.table.columns):
        name += " name"
    column = Column(name, ColumnType.TEXT)
    sources = tuple(
        replace(source, label=_create_label(source, labels), label_column=column.id)
        for source in document.sources
    )
    cells = Cells.from_values([source.label for source in sources])
    document = append_column(replace(document, sources=sources), column)
    blocks = tuple(
        block.with_cells(
            len(block.cells) - 1,
            Cells.repeat_label(sources[0].label, len(block))
            if block.source_indices is None
            else cells.take_rows(block.source_indices.astype(np.intp)),
        )
        for block in document.table.blocks
    )
    return replace(document, table=Table(document.table.columns, blocks))


def _create_label(source: Source, labels: set[str]) -> str:
    """Return a label for `source` that is not in `labels`, and add it to them."""
    stem = source.name or _UNTITLED.name
    candidates = chain([stem], (f"{stem} ({number})" for number in count(2)))
    labels.add(label := next(label for label in candidates if label not in labels))
    return label
