"""Replace the rows of a source by those that its file now has."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import Mask, RowIndices
from regress_gui.core.data.block import EXCLUDED, Block
from regress_gui.core.data.column import ColumnId, ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.row_matching import hash_rows, match_keys
from regress_gui.core.data.table import Table
from regress_gui.core.document.column_edits import make_unique_name, remove_columns, rename_column
from regress_gui.core.document.document import Document, FitSpec
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.formula_columns import Columns, find_input_columns
from regress_gui.core.document.merge import match_fields, merge_rows, validate_fields
from regress_gui.core.document.model import map_columns
from regress_gui.core.document.row_edits import delete_rows, set_cells, set_excluded
from regress_gui.core.document.sources import FileSource, find_source_rows
from regress_gui.i18n.messages import tr, tr_plural


def reload_source(
    document: Document, source_index: int, incoming: Document
) -> tuple[Document, list[str]]:
    """Return `document` with the rows of `incoming`, and a sentence on each thing that was lost.

    Exclusions, and the cells of columns that the user added, follow their rows' values. If the
    file is unchanged, so that only the import options can differ, they follow the line.
    """
    old, previous = document.file_sources[source_index], document
    source = replace(
        incoming.file_sources[0],
        columns=old.columns,
        label=old.label,
        label_column=old.label_column,
    )
    old_rows = find_source_rows(document.table, source_index)
    position = int(old_rows[0]) if len(old_rows) else len(document.table)
    if len(old_rows) < len(document.table):
        validate_fields(document, source, incoming.table.columns)
    column_ids = match_fields(document, source, incoming.table.columns)
    document = delete_rows(document, old_rows)
    removed_ids = _find_lost_columns(document, source_index, column_ids, incoming.table.columns)
    document = remove_columns(document, removed_ids)
    document = merge_rows(document, source_index, source, incoming.table, position)
    notes = [
        tr("“{column}” was removed, as {file} no longer gives it.", column=c.name, file=old.name)
        for c in previous.table.columns
        if c.id in removed_ids
    ]
    document, rename_notes = _rename_columns(document, source_index, old)
    is_same_file = old.signature is not None and old.signature == source.signature
    new_rows = position + np.arange(len(incoming.table))
    document, row_notes = _carry_over_cells(
        previous.table, old_rows, document, new_rows, source_index, is_same_file=is_same_file
    )
    if not document.fits:
        document = _create_default_fit(document, source_index, incoming)
    return document, notes + rename_notes + row_notes


def _find_lost_columns(
    document: Document, source_index: int, column_ids: Mapping[str, ColumnId], file_fields: Columns
) -> set[ColumnId]:
    """Return the columns that no field fills any more, and the formulas that lose an input."""
    table, sources = document.table, document.file_sources
    lost_ids = set(sources.pop(source_index).columns.values()).difference(
        column_ids.values(), *(source.columns.values() for source in sources.values())
    )
    if len(table):  # other sources have values in them
        return set()
    text_ids = {column_ids[f.name] for f in file_fields if f.column_type is ColumnType.TEXT}
    unusable_ids = lost_ids | text_ids
    return lost_ids | {
        column.id
        for index, column in enumerate(table.columns)
        if column.formula
        and any(
            table.columns[i].id in unusable_ids for i in find_input_columns(table.columns, index)
        )
    }


def _rename_columns(
    document: Document, source_index: int, old: FileSource
) -> tuple[Document, list[str]]:
    """Give each column whose field has a new name that name, and say so."""
    old_names, notes = {column_id: name for name, column_id in old.columns.items()}, []
    for name, column_id in document.file_sources[source_index].columns.items():
        index = document.table.column_indices.get(column_id)
        if index is not None and old_names.get(column_id, name) != name:
            columns = document.table.columns
            notes.append(tr("“{old}” is now “{new}”.", old=columns[index].name, new=name))
            name = make_unique_name(name, (*columns[:index], *columns[index + 1 :]))
            document = rename_column(document, index, name)
    return document, notes


def _carry_over_cells(
    old_table: Table,
    old_rows: RowIndices,
    document: Document,
    new_rows: RowIndices,
    source_index: int,
    *,
    is_same_file: bool,
) -> tuple[Document, list[str]]:
    """Copy exclusions and the cells of user-added columns from `old_rows` to their `new_rows`."""
    source, table = document.file_sources[source_index], document.table
    pairs = {
        c.id: (index, table.column_indices[c.id])
        for index, c in enumerate(old_table.columns)
        if c.id in table.column_indices
    }
    key_pairs = [pairs[i] for i in source.columns.values() if i in pairs]
    filled_ids = {i for s in document.file_sources.values() for i in s.columns.values()}
    own_pairs = [
        pair
        for column_id, pair in pairs.items()
        if column_id not in {*filled_ids, source.label_column}
        and not table.columns[pair[1]].formula
    ]
    own_columns = [old for old, _ in own_pairs]
    is_edited = old_table.map_blocks(partial(_find_edited_rows, own_columns))[old_rows]
    if not is_edited.any():
        return document, []
    if is_same_file:
        old_keys, new_keys = old_table.map_blocks(_get_line_keys), table.map_blocks(_get_line_keys)
    else:
        old_keys = old_table.map_blocks(partial(hash_rows, [old for old, _ in key_pairs]))
        new_keys = table.map_blocks(partial(hash_rows, [new for _, new in key_pairs]))
    targets = np.append(new_rows, -1)[match_keys(old_keys[old_rows], new_keys[new_rows], is_edited)]
    block = old_table.take_rows(old_rows[is_edited])
    document, lost_count = _copy_exclusions(block, targets, document, dict(pairs.values()))
    notes = []
    if lost_count:
        notes.append(
            tr_plural(
                "{count:,} exclusion was dropped, as its row is no longer in the file.",
                "{count:,} exclusions were dropped, as their rows are no longer in the file.",
                lost_count,
            )
        )
    order = targets.argsort()[np.count_nonzero(targets < 0) :]
    cells = {new: block.cells[old].take_rows(order) for old, new in own_pairs}
    return set_cells(document, targets[order], cells) if cells else document, notes


def _get_line_keys(block: Block) -> NDArray[np.uint64]:
    return block.lines.astype(np.uint64)


def _find_edited_rows(own_columns: Sequence[int], block: Block) -> Mask:
    """Return the mask of the rows with an exclusion, or with a cell in one of `own_columns`."""
    masks = [cells.excluded for cells in block.cells if cells.excluded is not None]
    masks += [~block.cells[column].find_blanks() for column in own_columns]
    return reduce(np.logical_or, masks, block.flags & EXCLUDED > 0)


def _copy_exclusions(
    block: Block, targets: RowIndices, document: Document, column_map: Mapping[int, int]
) -> tuple[Document, int]:
    """Repeat the exclusions of `block` in the rows `targets`; count those whose target is -1."""
    masks: dict[int | None, Mask] = {None: block.flags & EXCLUDED > 0}
    masks |= {new: block.cells[old].get_excluded() for old, new in column_map.items()}
    lost_count = 0
    for column, mask in masks.items():
        lost_count += int(np.count_nonzero(mask & (targets < 0)))
        rows_by_reason = defaultdict(list)
        for row in np.flatnonzero(mask & (targets >= 0)).tolist():
            rows_by_reason[block.reasons.get_text(row)].append(targets[row])
        for reason, rows in rows_by_reason.items():
            document = set_excluded(
                document, np.sort(rows), is_excluded=True, reason=reason, column=column
            )
    return document, lost_count


def _create_default_fit(document: Document, source_index: int, incoming: Document) -> Document:
    """Return `document`, which has lost all its fits, with that of `incoming`."""
    column_ids = dict(enumerate(document.file_sources[source_index].columns.values()))
    model = map_columns(incoming.models[0], column_ids)
    if not document.table.column_indices.keys() >= {*model.x, model.y}:
        raise Refusal(tr("The columns of {file} have changed.", file=incoming.sources[0].name))
    figure = FigureSpec(document.figure.title, style=document.figure.style)
    return replace(document, fits=(FitSpec(model),), figure=figure)
