"""Treatment coding: replace each categorical x by indicator columns at the end of the table."""

import math
from dataclasses import replace

import numpy as np

from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import Column, ColumnType, format_cell
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.model import LINE, TIME_UNITS, Factor, ModelSpec
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.core.regression.design import get_origin
from regress_gui.core.regression.resolved_model import Coding, ResolvedModel
from regress_gui.i18n.messages import tr

MAX_LEVELS = 50


def list_factors(columns: Columns, model: ModelSpec) -> list[Factor]:
    marked = {factor.column: factor for factor in model.factors}
    return [
        marked.get(i) or Factor(i)
        for i in model.x
        if i in marked or columns[i].column_type is ColumnType.TEXT
    ]


def list_numeric_x(columns: Columns, model: ModelSpec) -> tuple[int, ...]:
    categorical = {factor.column for factor in list_factors(columns, model)}
    return tuple(index for index in model.x if index not in categorical)


def list_levels(table: Table, column: int) -> list[str]:
    """Return the values of `column` in order of appearance; raise Refusal if they are too many."""
    levels, header = dict[str, None](), table.columns[column]
    for block in table.blocks:
        cells = block.cells[column]
        rows = cells.first_rows[: MAX_LEVELS + 2].tolist()
        levels |= dict.fromkeys(filter(None, (_get_level(cells, row, header) for row in rows)))
        if len(levels) > MAX_LEVELS or len(levels) == len(table) > 2:
            count = (
                tr("over {max_levels} values", max_levels=MAX_LEVELS)
                if len(levels) > MAX_LEVELS
                else tr("another value in every row")
            )
            raise Refusal(
                tr(
                    "“{header}” has {count}, like a column of identifiers, so it "
                    "cannot be a categorical x.",
                    header=header.name,
                    count=count,
                )
            )
    return list(levels)


def encode_factors(
    table: Table, model: ResolvedModel, cache: AnalysisCache
) -> tuple[Table, ResolvedModel]:
    """Return `table` with the indicator columns, and the model that has them as its x."""
    factors, columns = list_factors(table.columns, model), table.columns
    numeric = list_numeric_x(columns, model)
    if model.shape != LINE or model.y in model.x:
        raise Refusal(
            tr(
                "A categorical x needs the linear model and another column as y. For a "
                "curve for each level, use groups."
            )
        )
    if not numeric:
        _validate_without_numeric_x(model)
    levels = tuple(_order_levels(table, factor) for factor in factors)
    coding = Coding(
        len(numeric), tuple(factor.column for factor in factors), levels, model.interaction
    )
    names = [
        f"{columns[f.column].name}[{level}]"
        for f, values in zip(factors, levels, strict=True)
        for level in values[1:]
    ]
    names += [f"{columns[i].name}:{name}" for i in numeric for name in names if model.interaction]
    scalings = tuple(
        (i, get_origin(table, i), TIME_UNITS[model.time_unit] if columns[i].is_time else 1)
        for i in numeric
        if model.interaction
    )
    blocks = tuple(_encode_block(block, columns, coding, scalings, cache) for block in table.blocks)
    x = (*numeric, *range(len(columns), len(columns) + len(names)))
    return Table((*columns, *map(Column, names)), blocks), replace(
        model, x=x, coding=coding, factors=()
    )


def _validate_without_numeric_x(model: ResolvedModel) -> None:
    """Raise Refusal for an option that would apply to the values of an indicator column."""
    if model.fit_range is not None:
        raise Refusal(
            tr("A fit range needs a numeric x. To choose among the levels, use a row filter.")
        )
    if model.weighting.is_inverse_x:
        raise Refusal(
            tr(
                "Weights of {weighting} need one x column, of plain numbers.",
                weighting=model.weighting,
            )
        )
    if model.blank == "standards":
        raise Refusal(tr("A blank from the standards needs a numeric x. Give its value."))


def _order_levels(table: Table, factor: Factor) -> tuple[str, ...]:
    levels, name = list_levels(table, factor.column), table.columns[factor.column].name
    if len(levels) < 2:
        raise Refusal(
            tr("“{name}” needs at least two different values to be a categorical x.", name=name)
        )
    if factor.reference and factor.reference not in levels:
        raise Refusal(
            tr(
                "“{name}” has no level “{reference}”. There are: {items}.",
                name=name,
                reference=factor.reference,
                items=", ".join(levels[:12]),
            )
        )
    return tuple(dict.fromkeys([factor.reference or levels[0], *levels]))


def _get_level(cells: Cells, row: int, column: Column) -> str:
    return cells.get_text(row) or format_cell(cells.values[row] + 0.0, column.column_type)


def _encode_block(
    block: Block,
    columns: Columns,
    coding: Coding,
    scalings: tuple[tuple[int, float, int], ...],
    cache: AnalysisCache,
) -> Block:
    key, coded = cache.coded_blocks.get(block, (None, block))
    if key == (coding, scalings):
        return coded
    indicators = []
    for column, levels in zip(coding.columns, coding.levels, strict=True):
        cells, indices = block.cells[column], np.full(len(block), math.nan)
        codes = np.zeros(len(block), np.uint32) if cells.codes is None else cells.codes
        for row in cells.first_rows.tolist():
            if level := _get_level(cells, row, columns[column]):
                indices[
                    codes == codes[row]
                    if codes[row]
                    else (codes == 0) & (cells.values == cells.values[row])
                ] = levels.index(level)
        indicators += [(indices == k) + 0 * indices for k in range(1, len(levels))]
    products = [
        (block.cells[i].values - origin) / unit * d
        for i, origin, unit in scalings
        for d in indicators
    ]
    coded = replace(block, cells=(*block.cells, *map(Cells, [*indicators, *products])))
    cache.coded_blocks[block] = (coding, scalings), coded
    return coded
