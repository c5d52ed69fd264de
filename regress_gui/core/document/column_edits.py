"""Column edits, which keep the text of formulas and filters valid."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import Column, ColumnId, ColumnType
from regress_gui.core.data.condition import parse_condition, rewrite_condition
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, FitSpec
from regress_gui.core.document.fits import update_fits, update_models
from regress_gui.core.document.formula_columns import (
    Columns,
    evaluate_formulas,
    generate_column_name,
    get_column_formula,
    rewrite_formula,
)
from regress_gui.core.document.model import ModelSpec, map_columns
from regress_gui.i18n.messages import tr


def add_column(document: Document, name: str = "", formula: str = "") -> Document:
    """Append a column that is blank, or computed by `formula` from the preceding columns."""
    columns = document.table.columns
    formula = formula.strip().removeprefix("=").strip()
    if not name.strip():
        name = make_unique_name(
            generate_column_name(columns, formula)
            or str(tr("Column {number}", number=len(columns) + 1)),
            columns,
        )
    return append_column(document, Column(_validate_name(name, columns), formula=formula))


def append_column(document: Document, column: Column) -> Document:
    columns = (*document.table.columns, column)
    if column.formula:
        get_column_formula(columns, len(columns) - 1)

    def append_cells(block: Block) -> Block:
        return evaluate_formulas(
            replace(block, cells=(*block.cells, Cells.create_blank(len(block)))), columns
        )

    return _rewrite_filters(_transform_blocks(document, columns, append_cells), columns[:-1])


def set_formula(document: Document, index: int, formula: str) -> Document:
    old = document.table.columns
    formula = formula.strip().removeprefix("=").strip()
    document = rename_column(document, index, _choose_column_name(formula, index, old, old))
    columns = _replace_column(document.table.columns, index, formula=formula)
    for later_index in range(index, len(columns)):
        if later_index == index or columns[later_index].formula:
            get_column_formula(columns, later_index)
    return _transform_blocks(document, columns, lambda block: evaluate_formulas(block, columns))


def rename_column(document: Document, index: int, name: str) -> Document:
    """Rename a column, updating formulas and the names that were generated from them."""
    old = document.table.columns
    new = _replace_column(old, index, name=_validate_name(name, (*old[:index], *old[index + 1 :])))
    for later_index, column in enumerate(old):
        if later_index > index and column.formula:
            formula = rewrite_formula(column.formula, old[:later_index], new[:later_index])
            new = _replace_column(
                new,
                later_index,
                name=_choose_column_name(formula, later_index, old, new) or column.name,
                formula=formula,
            )
    return _rewrite_filters(replace(document, table=Table(new, document.table.blocks)), old)


def _rewrite_filters(document: Document, old: Columns) -> Document:
    """Make each filter name the columns that it named among `old`, which begin the table."""

    def rewrite_filter(fit: FitSpec) -> FitSpec:
        where = rewrite_condition(fit.model.where, old, document.table.columns)
        return replace(fit, model=replace(fit.model, where=where))

    return update_fits(
        document, {fit.id for fit in document.fits if fit.model.where}, rewrite_filter
    )


def _choose_column_name(formula: str, index: int, old: Columns, new: Columns) -> str:
    """Return the name of a column whose formula changes. A user-defined name is kept."""
    if old[index].name != generate_column_name(old[:index], old[index].formula):
        return old[index].name
    return make_unique_name(
        generate_column_name(new[:index], formula), (*new[:index], *new[index + 1 :])
    )


def set_column_type(document: Document, index: int, column_type: ColumnType) -> Document:
    """Set the type of an empty column."""
    columns = _replace_column(document.table.columns, index, column_type=column_type)
    return replace(document, table=Table(columns, document.table.blocks))


def set_decimals(document: Document, index: int, decimals: int | None) -> Document:
    """Set the decimals that the column at `index` is displayed with; None is automatic."""
    if decimals == document.table.columns[index].decimals:
        return document
    columns = _replace_column(document.table.columns, index, decimals=decimals)
    return replace(document, table=Table(columns, document.table.blocks))


def delete_column(document: Document, index: int) -> Document:
    old = document.table.columns
    name = old[index].name
    if any(index == model.y or model.x == (index,) for model in document.models):
        raise Refusal(
            tr("“{name}” is being fitted. Choose another x or y before deleting it.", name=name)
        )
    if any(index in list_condition_inputs(model, old) for model in document.models):
        raise Refusal(tr("The filter of rows uses “{name}”. Change the filter first.", name=name))
    for i, column in enumerate(old):
        if column.formula and index in get_column_formula(old, i).inputs:
            raise Refusal(
                tr(
                    "The formula of “{column}” uses “{name}”. Delete that first.",
                    column=column.name,
                    name=name,
                )
            )

    return remove_columns(document, {old[index].id})


def remove_columns(document: Document, column_ids: Collection[ColumnId]) -> Document:
    """Remove columns, the options that use them, and each fit that loses its y or every x."""
    if not column_ids:
        return document
    columns = document.table.columns
    retained = {k: k for k, column in enumerate(columns) if column.id not in column_ids}
    fits = tuple(
        fit
        for fit, model in zip(document.fits, document.models, strict=True)
        if model.y in retained and retained.keys() & model.x
    )
    document = replace(document, fits=fits)
    return _transform_blocks(
        update_models(document, document.fit_indices, lambda model: map_columns(model, retained)),
        tuple(columns[index] for index in retained),
        lambda block: replace(block, cells=tuple(block.cells[index] for index in retained)),
    )


def list_condition_inputs(model: ModelSpec, columns: Columns) -> tuple[int, ...]:
    """Return the columns that the filter of `model` reads; none if it is blank or invalid."""
    with suppress(Refusal):
        return parse_condition(model.where, columns).inputs if model.where else ()
    return ()


def _replace_column(columns: Columns, index: int, **changes: Any) -> Columns:
    return (*columns[:index], replace(columns[index], **changes), *columns[index + 1 :])


def _validate_name(name: str, other_columns: Columns) -> str:
    name = name.strip()
    if not name:
        raise Refusal(tr("A column needs a name."))
    if any(column.name == name for column in other_columns):
        raise Refusal(tr("There is already a column named “{name}”.", name=name))
    return name


def make_unique_name(name: str, other_columns: Columns) -> str:
    existing_names = {column.name for column in other_columns}
    while name in existing_names:
        name += " again"
    return name


def _transform_blocks(
    document: Document, columns: Columns, transform_block: Callable[[Block], Block]
) -> Document:
    return replace(
        document, table=Table(columns, tuple(map(transform_block, document.table.blocks)))
    )
