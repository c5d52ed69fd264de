"""Logger timestamps: a date beside a time, 20240131, and a time that wraps at midnight."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import SECONDS_PER_DAY, Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.i18n.messages import tr

_DATE_NAME = re.compile(
    r"(?:.*[\W_])?(?:date|datum|fecha|data|day|yyyymmdd|日期)(?:[\W_].*)?", re.I
)


def normalize_timestamps(table: Table) -> tuple[Table, int | None, list[str]]:
    """Return the table with continuous timestamps, the index of an added x column, and notes."""
    for index, column in enumerate(table.columns if table.blocks else ()):
        if column.column_type is ColumnType.NUMBER and _DATE_NAME.fullmatch(column.name):
            table = _convert_compact_dates(table, index)
    types, names = [c.column_type for c in table.columns], [c.name for c in table.columns]
    if ColumnType.TIME not in types or not table.blocks:
        return table, None, []
    time = types.index(ColumnType.TIME)
    if ColumnType.DATE not in types:
        if (unwrapped := _unwrap_midnight(table, time)) is None:
            return table, None, []
        return unwrapped, None, [tr("“{column}” runs on past midnight", column=names[time])]

    day, (low, high) = types.index(ColumnType.DATE), table.get_extent(time)
    if (
        abs(day - time) > 1
        or any((block.cells[day].values % SECONDS_PER_DAY > 0).any() for block in table.blocks)
        or low < 0
        or high > SECONDS_PER_DAY
        or ColumnType.NUMBER not in types
    ):
        return table, None, []
    name = f"{names[day]} + {names[time]}"
    x = [*names, name].index(name) if types[: min(day, time)].count(ColumnType.NUMBER) < 2 else None
    if name in names:
        return table, x, []
    blocks = tuple(
        replace(b, cells=(*b.cells, Cells(b.cells[day].values + b.cells[time].values)))
        for b in table.blocks
    )
    table = Table((*table.columns, Column(name, ColumnType.DATE)), blocks)
    return table, x, [tr("“{name}” added", name=name)]


def _replace_values(
    table: Table, index: int, column_type: ColumnType, values: Iterable[FloatArray]
) -> Table:
    columns = tuple(
        replace(c, column_type=column_type) if i == index else c
        for i, c in enumerate(table.columns)
    )
    blocks = (
        block.with_cells(index, replace(block.cells[index], values=new))
        for block, new in zip(table.blocks, values, strict=True)
    )
    return Table(columns, tuple(blocks))


def _convert_compact_dates(table: Table, index: int) -> Table:
    """Convert column `index` to dates if every number in it is a date such as 20240131."""
    low, high = table.get_extent(index)
    if not 1800_01_01 <= low <= high <= 2200_12_31:
        return table
    converted = []
    for block in table.blocks:
        values = block.cells[index].values
        digits = np.nan_to_num(values, nan=low).astype(np.int64)
        month, day = digits // 100 % 100, digits % 100
        months = ((digits // 10_000 - 1970) * 12 + month - 1).astype("datetime64[M]")
        days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
        valid = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
        if not valid.all() or (values % 1 > 0).any():
            return table
        converted.append(
            np.where(np.isnan(values), np.nan, days.astype(np.float64) * SECONDS_PER_DAY)
        )
    return _replace_values(table, index, ColumnType.DATE, converted)


def _unwrap_midnight(table: Table, index: int) -> Table | None:
    """Add a day at each midnight; return None unless the time wraps with a typical step."""
    low, high = table.get_extent(index)
    if low < 0 or high >= SECONDS_PER_DAY or high - low < SECONDS_PER_DAY / 2:
        return None
    values = table.get_values(index)
    is_number = ~np.isnan(values)
    steps = np.diff(values[is_number])
    is_wrap = steps < 0
    if not 0 < is_wrap.sum() < len(steps) / 2 or (
        steps[is_wrap].max() + SECONDS_PER_DAY > min(2 * steps.max(), SECONDS_PER_DAY / 6)
    ):
        return None
    values[is_number] += SECONDS_PER_DAY * np.concatenate([[0], np.cumsum(is_wrap)])
    return _replace_values(table, index, ColumnType.TIME, np.split(values, table.starts[1:-1]))
