"""Join the tables of several files, with a column that names each row's file."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, SkippedLine, Source
from regress_gui.core.document.fits import update_fits
from regress_gui.core.document.formula_columns import Columns, evaluate_formulas, find_input_columns
from regress_gui.i18n.messages import tr

FILE_COLUMN = "File"


def combine_documents(document: Document, additions: Sequence[Document]) -> Document:
    """Append the rows of `additions`, matching columns by name, and group every fit by file."""
    columns = document.table.columns
    file_index = next(
        (
            fit.model.group_column
            for fit in document.fits
            if fit.model.group_column is not None
            and _is_file_column(columns[fit.model.group_column])
        ),
        None,
    )
    labels = (
        set()
        if file_index is None
        else {label for block in document.table.blocks for label in block.cells[file_index].labels}
    )
    for addition in additions:
        _validate_addition(document, addition)
        names = {column.name for column in columns}
        columns += tuple(
            replace(c, formula="") for c in addition.table.columns if c.name not in names
        )
    parts = list(additions)
    if file_index is None:
        name = FILE_COLUMN
        while any(column.name == name for column in columns):
            name += " name"
        file_index, columns = len(columns), (*columns, Column(name, ColumnType.TEXT))
        parts.insert(0, document)
        blocks = []
    else:
        blocks = [_align_block(b, document.table.columns, columns) for b in document.table.blocks]
    skipped: list[SkippedLine] = []
    for part in parts:
        label = stem = _get_file_name(part)
        for number in count(2):
            if label not in labels:
                break
            label = f"{stem} ({number})"
        labels.add(label)
        for block in part.table.blocks:
            cells = Cells.from_values([label]).take_rows(np.zeros(len(block), np.intp))
            blocks.append(
                _align_block(block, part.table.columns, columns).with_cells(file_index, cells)
            )
        skipped += (
            replace(s, reason=f"{label}: {s.reason}")
            for s in (part.source.skipped if part.source else ())
        )
    if document.source and parts[0] is not document:
        skipped[:0] = document.source.skipped
    source = Source(
        _get_file_name(document),
        tr("combined from {count} files", count=len(labels - {""})),
        tuple(skipped),
    )
    combined = replace(document, table=Table(columns, tuple(blocks)), source=source)
    return update_fits(
        combined, lambda _, fit: replace(fit, model=replace(fit.model, group_column=file_index))
    )


def _is_file_column(column: Column) -> bool:
    return column.column_type is ColumnType.TEXT and column.name.replace(" name", "") == FILE_COLUMN


def _get_file_name(document: Document) -> str:
    return (document.source and document.source.name) or "Untitled"


def _validate_addition(document: Document, addition: Document) -> None:
    columns, name = document.table.columns, _get_file_name(addition)
    added_types = {column.name: column.column_type for column in addition.table.columns}
    fitted = {
        i
        for axis in (*document.model.x, *document.model.responses)
        for i in find_input_columns(columns, axis)
    }
    for index, column in enumerate(columns):
        if column.name not in added_types and index in fitted:
            raise Refusal(
                tr(
                    "{name} has no column “{column}”. Files are matched by column name.",
                    name=name,
                    column=column.name,
                )
            )
        added_type = added_types.get(column.name, column.column_type)
        if added_type is not column.column_type and (
            index in fitted or ColumnType.TEXT not in (added_type, column.column_type)
        ):
            raise Refusal(
                tr(
                    "“{column}” has the type {added_type} in {name}, and {column_type} "
                    "in {file_name}.",
                    column=column.name,
                    added_type=added_type.label,
                    name=name,
                    column_type=column.column_type.label,
                    file_name=_get_file_name(document),
                )
            )


def _align_block(block: Block, own_columns: Columns, columns: Columns) -> Block:
    """Return `block` with the cells of `columns`, which are blank where it has none."""
    by_name = {column.name: cells for column, cells in zip(own_columns, block.cells, strict=True)}
    cells = tuple(by_name.get(column.name, Cells.create_blank(len(block))) for column in columns)
    return evaluate_formulas(replace(block, cells=cells), columns)
