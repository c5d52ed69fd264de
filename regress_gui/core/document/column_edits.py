"""Column edits, which keep the column references of formulas and of the model valid."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import Column, ColumnId, ColumnType
from regress_gui.core.data.condition import parse_condition, rewrite_condition
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, FitSpec
from regress_gui.core.document.figure import AxisSpec, FigureSpec
from regress_gui.core.document.fits import update_fits
from regress_gui.core.document.formula_columns import (
    Columns,
    evaluate_formulas,
    generate_column_name,
    get_column_formula,
    rewrite_formula,
)
from regress_gui.core.document.model import TIME_UNITS, ModelSpec, Weighting
from regress_gui.i18n.messages import tr


def add_column(document: Document, name: str = "", formula: str = "") -> Document:
    """Append a column that is blank, or computed by `formula` from the preceding columns."""
    columns = document.table.columns
    formula = formula.strip().removeprefix("=").strip()
    if not name.strip():
        name = make_unique_name(
            generate_column_name(columns, formula) or f"Column {len(columns) + 1}", columns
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

    return _transform_blocks(document, columns, append_cells)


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
    if any(fit.model.where for fit in document.fits):
        document = update_fits(
            document,
            lambda _, fit: replace(
                fit, model=replace(fit.model, where=rewrite_condition(fit.model.where, old, new))
            ),
        )
    return replace(document, table=Table(new, document.table.blocks))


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


def delete_column(document: Document, index: int) -> Document:
    old = document.table.columns
    name = old[index].name
    if any(index == fit.model.y or fit.model.x == (index,) for fit in document.fits):
        raise Refusal(
            tr("“{name}” is being fitted. Choose another x or y before deleting it.", name=name)
        )
    if any(index in list_condition_inputs(fit.model, old) for fit in document.fits):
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

    def remove_references(_position: int, fit: FitSpec) -> FitSpec:
        model = replace(fit.model, x=tuple(i for i in fit.model.x if i != index))
        updated = set_model(document.with_fits([fit]), model).fits[0]
        return replace(updated, model=map_columns(updated.model, mapping))

    mapping = {i: i - (i > index) for i in range(len(old)) if i != index}
    figure = map_figure_columns(document.figure, mapping)
    if index in document.model.x:
        figure = replace(figure, x_label="", predictor_index=None)
    document = replace(update_fits(document, remove_references), figure=figure)
    return remove_columns(document, {old[index].id})


def remove_columns(document: Document, column_ids: Collection[ColumnId]) -> Document:
    columns = document.table.columns
    indices = [index for index, column in enumerate(columns) if column.id not in column_ids]
    return (
        _transform_blocks(
            document,
            tuple(columns[index] for index in indices),
            lambda block: replace(block, cells=tuple(block.cells[index] for index in indices)),
        )
        if column_ids
        else document
    )


def list_condition_inputs(model: ModelSpec, columns: Columns) -> tuple[int, ...]:
    """Return the columns that the filter of `model` reads; none if it is blank or invalid."""
    with suppress(Refusal):
        return parse_condition(model.where, columns).inputs if model.where else ()
    return ()


def map_figure_columns(figure: FigureSpec, mapping: Mapping[int, int]) -> FigureSpec:
    column = figure.label_column
    return replace(figure, label_column=None if column is None else mapping.get(column))


def set_model(document: Document, model: ModelSpec) -> Document:
    """Set the model, resetting the queries, labels and fit range that refer to other columns."""
    old, queries, figure = document.model, document.queries, document.figure
    if model.x != old.x:
        queries = replace(queries, predict_at=())
        figure = replace(figure, x_label="", predictor_index=None, x_axis=AxisSpec())
        if model.x[:1] != old.x[:1] and model.x_range == old.x_range:
            model = replace(model, x_range=None)
    if model.y != old.y and not document.other_fits:
        figure = replace(figure, y_label="", y_axis=AxisSpec())
    return replace(document, model=model, queries=queries, figure=figure)


def adapt_time_unit(document: Document) -> Document:
    """If x is a time, give the slope per the longest unit that fits three times in its span."""
    table, model = document.table, document.model
    extents = [table.get_extent(i) for i in model.x if table.columns[i].is_time]
    if not extents or not (span := extents[0][1] - extents[0][0]) > 0:
        return document
    units = ("year", "day", "hour", "minute")
    unit = next((unit for unit in units if span >= 3 * TIME_UNITS[unit]), "second")
    return replace(document, model=replace(model, time_unit=unit))


def select_x_column(model: ModelSpec, index: int) -> ModelSpec:
    """Return `model` with `index` as its only x column. Selecting the y column swaps x and y."""
    replicates = tuple(i for i in model.replicates if i != index)
    return replace(
        model, x=(index,), y=model.x[0] if index == model.y else model.y, replicates=replicates
    )


def select_y_column(model: ModelSpec, index: int) -> ModelSpec:
    return replace(
        model, x=tuple(model.y if i == index else i for i in model.x), y=index, replicates=()
    )


def map_columns(model: ModelSpec, mapping: Mapping[int, int]) -> ModelSpec:
    """Renumber the columns of `model`, dropping each option whose column is not in `mapping`."""

    def map_optional(column: int | None) -> int | None:
        return None if column is None else mapping.get(column)

    sigmas = tuple(
        replace(s, target_column=mapping[s.target_column], column=map_optional(s.column))
        for s in model.sigmas
        if s.target_column in mapping and (s.column is None or s.column in mapping)
    )
    weight_column = map_optional(model.weight_column)
    is_unweighted = model.weighting is Weighting.WEIGHTS and weight_column is None
    return replace(
        model,
        x=tuple(mapping[index] for index in model.x),
        y=mapping[model.y],
        replicates=tuple(mapping[index] for index in model.replicates if index in mapping),
        weighting=Weighting.NONE if is_unweighted else model.weighting,
        factors=tuple(
            replace(f, column=mapping[f.column]) for f in model.factors if f.column in mapping
        ),
        sigmas=sigmas,
        weight_column=weight_column,
        group_column=map_optional(model.group_column),
    )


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
