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
    notes: list[str] = []
    for index, column in enumerate(table.columns):
        if (
            column.column_type is ColumnType.NUMBER
            and _DATE_NAME.fullmatch(column.name)
            and table.blocks
        ):
            table = _convert_compact_dates(table, index)
    column_types = [column.column_type for column in table.columns]
    if ColumnType.TIME not in column_types or not table.blocks:
        return table, None, notes
    time_index = column_types.index(ColumnType.TIME)
    if ColumnType.DATE not in column_types:
        if (unwrapped := _unwrap_midnight(table, time_index)) is not None:
            table = unwrapped
            notes.append(
                tr("“{column}” runs on past midnight", column=table.columns[time_index].name)
            )
        return table, None, notes

    day = column_types.index(ColumnType.DATE)
    name = f"{table.columns[day].name} + {table.columns[time_index].name}"
    names = [column.name for column in table.columns]
    low, high = table.get_extent(time_index)
    whole_days = not any(
        (block.cells[day].values % SECONDS_PER_DAY > 0).any() for block in table.blocks
    )
    if (
        abs(day - time_index) > 1
        or not whole_days
        or low < 0
        or high > SECONDS_PER_DAY
        or ColumnType.NUMBER not in column_types
    ):
        return table, None, notes
    if name not in names:
        blocks = (
            replace(b, cells=(*b.cells, Cells(b.cells[day].values + b.cells[time_index].values)))
            for b in table.blocks
        )
        table = Table((*table.columns, Column(name, ColumnType.DATE)), tuple(blocks))
        notes.append(tr("“{name}” added", name=name))
        names.append(name)
    is_leading = column_types[: min(day, time_index)].count(ColumnType.NUMBER) < 2
    return table, names.index(name) if is_leading else None, notes


def _replace_values(
    table: Table, index: int, column_type: ColumnType, values: Iterable[FloatArray]
) -> Table:
    columns = (
        *table.columns[:index],
        replace(table.columns[index], column_type=column_type),
        *table.columns[index + 1 :],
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
    if (
        not 0 < is_wrap.sum() < len(steps) / 2
        or (steps[is_wrap] + SECONDS_PER_DAY).max() > 2 * steps.max()
    ):
        return None
    if (steps[is_wrap] + SECONDS_PER_DAY).max() > SECONDS_PER_DAY / 6:
        return None
    values[is_number] += SECONDS_PER_DAY * np.concatenate([[0], np.cumsum(is_wrap)])
    return _replace_values(table, index, ColumnType.TIME, np.split(values, table.starts[1:-1]))
