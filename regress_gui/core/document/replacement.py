"""Give a document the rows of another one, and keep its fits, formulas and figure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from regress_gui.core.data.column import Column, ColumnId, ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.column_edits import list_condition_inputs, remove_columns
from regress_gui.core.document.document import Document, detach_sources
from regress_gui.core.document.fits import update_fits
from regress_gui.core.document.formula_columns import find_input_columns
from regress_gui.core.document.merge import merge_rows
from regress_gui.core.document.paste import convert_cells, is_column_empty
from regress_gui.core.document.sources import FileSource, Source
from regress_gui.i18n.messages import tr, tr_plural

type ColumnMapping = Mapping[ColumnId, str | None]
"""The name of the field that fills each column of a template; None leaves it blank."""

_MAX_LISTED_NAMES = 8


def list_required_columns(template: Document) -> list[Column]:
    """Return the columns of data that a fit, a formula or the figure of `template` reads."""
    table, columns = template.table, template.table.columns
    used: set[int | None] = {index for index, column in enumerate(columns) if column.formula}
    used.add(table.get_column_index(template.figure.label_column))
    for model in template.models:
        used.update(model.x, model.responses, (model.group_column, model.weight_column))
        used.update(list_condition_inputs(model, columns), (s.column for s in model.sigmas))
    inputs = {i for index in used if index is not None for i in find_input_columns(columns, index)}
    return [columns[i] for i in sorted(inputs) if columns[i].id != _get_label_column(template)]


def match_columns(template: Document, incoming: Table) -> dict[ColumnId, str]:
    """Match columns to the fields of `incoming` by their name in a file, or else their own."""
    columns = {c.id: c.name for c in template.table.columns if not c.formula}
    columns.pop(_get_label_column(template) or ColumnId(), None)
    candidates = [
        *((i, name) for s in template.file_sources.values() for name, i in s.columns.items()),
        *columns.items(),
    ]
    unused_names, matches = {column.name for column in incoming.columns}, {}
    for column_id, name in candidates:
        if column_id in columns and column_id not in matches and name in unused_names:
            matches[column_id] = name
            unused_names.remove(name)
    return matches


def replace_data(
    template: Document, incoming: Document, mapping: ColumnMapping | None = None
) -> Document:
    """Return `template` with the rows and the source of `incoming`, and without its samples.

    `mapping` is by default that of `match_columns`. Raises Refusal if it lacks a required column.
    A column that nothing reads and no field fills is removed, and each other field is added.
    """
    mapping = match_columns(template, incoming.table) if mapping is None else mapping
    required, origin = list_required_columns(template), incoming.source or Source("")
    _validate_mapping(required, mapping, origin.name)
    label_column = _get_label_column(template)
    document = update_fits(
        replace(template, table=Table(template.table.columns), sources=()),
        template.fit_indices,
        lambda fit: replace(fit, queries=replace(fit.queries, unknowns=())),
    )
    unused_ids = {c.id for c in document.table.columns if not c.formula} - {*mapping, label_column}
    column_ids = {name: column_id for column_id, name in mapping.items()}
    source = replace(
        origin
        if isinstance(origin, FileSource)
        else FileSource(origin.name, origin.description, origin.skipped),
        columns=frozendict(
            (field.name, column_ids.get(field.name) or ColumnId())
            for field in incoming.table.columns
        ),
        label=origin.name,
        label_column=label_column,
    )
    rows = _convert_fields(incoming.table, {mapping[c.id]: c for c in required})
    document = merge_rows(remove_columns(document, unused_ids), 0, source, rows, 0)
    return document if isinstance(origin, FileSource) else detach_sources(document)


def _get_label_column(document: Document) -> ColumnId | None:
    return document.sources[0].label_column if document.sources else None


def _validate_mapping(required: Sequence[Column], mapping: ColumnMapping, file_name: str) -> None:
    if missing := [f"“{column.name}”" for column in required if column.id not in mapping]:
        if len(missing) > _MAX_LISTED_NAMES:
            listed = [*missing[: _MAX_LISTED_NAMES - 2], "…", missing[-1]]
        else:
            listed = missing
        raise Refusal(
            tr_plural(
                "{file} has no column {names}, which the template needs.",
                "{file} has no columns {names}, which the template needs.",
                len(missing),
                file=file_name or tr("The input"),
                names=", ".join(listed),
            )
        )


def _convert_fields(table: Table, targets: Mapping[str | None, Column]) -> Table:
    """Give each field of `table` the type of the column that it fills, so no model changes.

    Text in a column of numbers is not fitted. Raises Refusal for a time in place of a number,
    or the reverse.
    """
    fields, blocks = list(table.columns), table.blocks
    for index, field in enumerate(table.columns):
        old_type, new_type = field.column_type, targets.get(field.name, field).column_type
        if old_type is new_type:
            continue
        is_convertible = new_type is ColumnType.TEXT or (
            old_type is ColumnType.TEXT and new_type is ColumnType.NUMBER
        )
        if not (is_convertible or is_column_empty(table, index)):
            raise Refusal(
                tr(
                    "“{column}” has the type {old_type}, but the template needs {new_type}.",
                    column=field.name,
                    old_type=old_type.label,
                    new_type=new_type.label,
                )
            )
        fields[index] = replace(field, column_type=new_type)
        blocks = tuple(
            block.with_cells(index, convert_cells(block.cells[index], old_type, new_type))
            for block in blocks
        )
    return Table(tuple(fields), blocks)
