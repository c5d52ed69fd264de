"""Merge the rows of a source into the table: the step that all commands on sources share."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import Column, ColumnId, ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.column_edits import append_column, make_unique_name, set_column_type
from regress_gui.core.document.document import Document
from regress_gui.core.document.formula_columns import Columns, find_input_columns
from regress_gui.core.document.row_edits import delete_rows, insert_blocks
from regress_gui.core.document.sources import (
    RECORDED_ROW_COUNT,
    FileSource,
    SkippedLine,
    compute_row_checksums,
    find_source_rows,
)
from regress_gui.i18n.messages import tr


@dataclass(frozen=True, eq=False)
class AppendedRows:
    """Rows from the end of a growing file. They replace the row of `stale_line`, unless it is 0."""

    fields: Columns
    rows: Block
    skipped: tuple[SkippedLine, ...] = ()
    stale_line: int = 0


def append_rows(
    source_index: int, path: Path, appended: AppendedRows, document: Document
) -> Document:
    """Add `appended` to the source `source_index`, unless that is not the file at `path`."""
    if (source := document.file_sources.get(source_index)) is None or source.path != path:
        return document
    rows, stale_line = appended.rows, appended.stale_line
    if stale_line:
        document = delete_rows(document, find_source_rows(document.table, source_index, stale_line))
    last_rows = (
        *(entry for entry in source.last_rows if entry[0] != stale_line),
        *compute_row_checksums(rows.take_rows(slice(-RECORDED_ROW_COUNT, None))),
    )
    source = replace(
        source,
        skipped=tuple({s.line: s for s in (*source.skipped, *appended.skipped)}.values()),
        last_rows=last_rows[-RECORDED_ROW_COUNT:],
    )
    incoming = Table(appended.fields, tuple(rows.split_rows()))
    return merge_rows(document, source_index, source, incoming, len(document.table))


def merge_rows(
    document: Document, source_index: int, source: FileSource, incoming: Table, position: int
) -> Document:
    """Store `source`, and insert its rows `incoming` at the row `position`.

    A field that fills no column yet gets a new one. An empty table takes the fields' types.
    """
    source = replace(source, columns=match_fields(document, source, incoming.columns))
    known_ids = {i for s in document.file_sources.values() for i in s.columns.values()}
    for file_field in incoming.columns:
        column_id = source.columns[file_field.name]
        if (index := document.table.column_indices.get(column_id)) is not None:
            column = document.table.columns[index]
            is_retyped = column.column_type is not file_field.column_type and not column.formula
            if is_retyped and not len(document.table):
                document = set_column_type(document, index, file_field.column_type)
        elif column_id not in known_ids:
            name = make_unique_name(file_field.name, document.table.columns)
            document = append_column(document, Column(name, file_field.column_type, id=column_id))
    columns = document.table.columns
    blocks = [_align_block(block, columns, source_index, source) for block in incoming.blocks]
    return insert_blocks(document.with_source(source_index, source), position, blocks)


def match_fields(
    document: Document, source: FileSource, file_fields: Columns
) -> frozendict[str, ColumnId]:
    """Map each of `file_fields` to the column that it fills, or to a new id.

    A source that was read before keeps its columns. If as many fields have other names, each takes
    the place of the field that was at its position in the file. A new source shares the columns
    of the other files' fields, and then those that have its fields' names.
    """
    names = [file_field.name for file_field in file_fields]
    candidates = list(source.columns.items())
    if len(names) == len(source.columns):
        candidates += zip(names, source.columns.values(), strict=True)
    candidates += (item for s in document.file_sources.values() for item in s.columns.items())
    if not source.columns:
        candidates += ((c.name, c.id) for c in document.table.columns)
    matches: dict[str, ColumnId | None] = dict.fromkeys(names)
    used_ids = {source.label_column}
    for name, column_id in candidates:
        if name in matches and matches[name] is None and column_id not in used_ids:
            matches[name] = column_id
            used_ids.add(column_id)
    return frozendict((name, column_id or ColumnId()) for name, column_id in matches.items())


def validate_fields(document: Document, source: FileSource, file_fields: Columns) -> None:
    """Raise Refusal unless the fields of `source` can join the rows of other sources."""
    columns, column_ids = document.table.columns, match_fields(document, source, file_fields)
    added_types = {column_ids[f.name]: f.column_type for f in file_fields}
    fitted = {
        index
        for model in document.models
        for axis in (*model.x, *model.responses)
        for index in find_input_columns(columns, axis)
    }
    for index, column in enumerate(columns):
        if column.id not in added_types and index in fitted and column.id != source.label_column:
            raise Refusal(
                tr(
                    "{name} has no column “{column}”. Files are matched by column name.",
                    name=source.name,
                    column=column.name,
                )
            )
        added_type = added_types.get(column.id, column.column_type)
        if added_type is not column.column_type and (
            index in fitted or ColumnType.TEXT not in (added_type, column.column_type)
        ):
            raise Refusal(
                tr(
                    "“{column}” has the type {added_type} in {name}, and {column_type} "
                    "in {file_name}.",
                    column=column.name,
                    added_type=added_type.label,
                    name=source.name,
                    column_type=column.column_type.label,
                    file_name=document.sources[0].name,
                )
            )


def _align_block(block: Block, columns: Columns, source_index: int, source: FileSource) -> Block:
    """Return `block`, which has the fields of `source`, with the cells of `columns`."""
    cells_by_id = dict(zip(source.columns.values(), block.cells, strict=True))
    if source.label_column is not None:
        cells_by_id[source.label_column] = Cells.repeat_label(source.label, len(block))
    cells = tuple(cells_by_id.get(c.id, Cells.create_blank(len(block))) for c in columns)
    indices = np.broadcast_to(np.int32(source_index), len(block)) if source_index else None
    is_aligned = cells == block.cells and indices is block.source_indices
    return block if is_aligned else replace(block, cells=cells, source_indices=indices)
