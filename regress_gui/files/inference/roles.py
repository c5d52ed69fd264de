"""Choose the default x and y columns of a newly opened table."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document.uncertainty_columns import find_uncertainty_columns
from regress_gui.files.layout.names import is_time_name
from regress_gui.files.parsing.markers import is_missing
from regress_gui.i18n.messages import tr

_COUNTED_NOUN = (
    r"trial|run|sample|test|obs|observation|row|point|reading|measurement|record|replicate|rep"
    r"|subject|student|case|item|serial|versuch|messung|essai|pts?|pnt|seq|sequence|scan|entry|line"
)
_COUNTER = re.compile(rf"(?:data ?)?(?:{_COUNTED_NOUN})\.?|column 1", re.IGNORECASE)
_IDENTIFIER = re.compile(
    rf"(?:(?:{_COUNTED_NOUN}|sl?)[ _./]*)?(?:no|nr|num|number|n°|№|#|id|index|idx)\.?"
    r"|cycle n[or]\.?|.+[ _]id|序号|编号",
    re.IGNORECASE,
)
_UNNAMED = ("", "Unnamed: 0", "rownames", "...1")
_MAX_NOTES = 3
_MIN_COPY_CORRELATION = 0.999


class _Role(IntEnum):
    """Why a numeric column is no default axis. If too few remain, the lowest role is used."""

    TIME_COPY = auto()
    COUNTER = auto()
    HIDDEN = auto()
    UNCERTAINTY = auto()
    CONSTANT = auto()
    SETTINGS = auto()


_ROLE_NOTES = {
    _Role.TIME_COPY: tr("it repeats the time"),
    _Role.HIDDEN: tr("it is hidden"),
    _Role.CONSTANT: tr("it is constant"),
}


@dataclass(frozen=True)
class DefaultAxes:
    """The indices of x and y, and notes on the columns before them that were skipped."""

    x: int
    y: int
    notes: list[str]


def choose_default_axes(
    table: Table, names: Sequence[str], hidden_columns: Collection[int], x: int | None
) -> DefaultAxes:
    """Choose the first two numeric columns that have no other role.

    `names` are as the header has them. `x` is an added column of timestamps, if there is one.
    """
    columns = table.columns
    usable = [
        index
        for index, column in enumerate(columns)
        if column.column_type is not ColumnType.TEXT and _has_values(table, index)
    ]
    roles: dict[int, _Role] = {}
    if len(usable) < 2:
        unusable = [index for index in range(len(columns)) if index not in usable]
        unusable.sort(key=lambda index: columns[index].column_type is ColumnType.TEXT)
        x, y = sorted((usable + unusable)[:2])
    else:
        accepted = [] if x is None else [x]
        for index in usable if len(usable) > 2 else ():
            if len(accepted) > 1 and any(not columns[i].is_time for i in accepted[1:]):
                break
            if role := _find_role(table, names, index, accepted, index in hidden_columns):
                roles[index] = role
            elif index != x:
                accepted.append(index)
        x, y = _assign_axes(columns, usable, roles, x)
    return DefaultAxes(x, y, _describe_skipped_columns(table, names, roles, x, y))


def _assign_axes(
    columns: Sequence[Column], usable: list[int], roles: dict[int, _Role], x: int | None
) -> tuple[int, int]:
    remaining = [index for index in usable if index not in roles]
    for index in sorted(roles, key=roles.__getitem__):
        if len(remaining) < 2 or all(columns[i].is_time for i in remaining):
            remaining = sorted([*remaining, index])
    numbers = [index for index in remaining if not columns[index].is_time]
    if x is None:
        # Time is never the response: `Level, Date` is the level against the date.
        is_only_number = numbers == remaining[:1]
        x = remaining[1] if is_only_number else remaining[0]
    return x, next(index for index in numbers + remaining if index != x)


def _find_role(
    table: Table, names: Sequence[str], index: int, accepted: list[int], is_hidden: bool
) -> _Role | None:
    low, high = table.get_extent(index)
    if is_hidden:
        return _Role.HIDDEN
    if _holds_settings(table, index):
        return _Role.SETTINGS
    if index in find_uncertainty_columns(table.columns):
        return _Role.UNCERTAINTY
    if low == high and len(table) > 2:
        return _Role.CONSTANT
    if any(names) and index < len(names) and _is_row_counter(table, index, names[index]):
        return _Role.COUNTER
    if any(_is_time_copy(table, index, other) for other in accepted if other != index):
        return _Role.TIME_COPY
    return None


def _describe_skipped_columns(
    table: Table, names: Sequence[str], roles: dict[int, _Role], x: int, y: int
) -> list[str]:
    """Return a note for each named column that a user would expect to be x or y."""
    if not len(table):
        return []
    is_x_counter = x < len(names) and _has_values(table, x) and _is_row_counter(table, x, names[x])
    notes = []
    for index, name in enumerate(names[: y + 1 + is_x_counter]):
        if not name or index in (x, y):
            continue
        column, reason = table.columns[index], ""
        if index in roles:
            reason = _ROLE_NOTES.get(roles[index], "")
        elif not _has_values(table, index):
            labels = (label for block in table.blocks for label in block.cells[index].labels)
            reason = tr("it has no values") * all(map(is_missing, labels))
        elif column.column_type is ColumnType.TEXT and x < index < y:
            reason = tr("it is mostly text")
        notes += [tr("“{column}” skipped as {reason}", column=column.name, reason=reason)] * bool(
            reason
        )
    return notes[:_MAX_NOTES]


def _has_values(table: Table, column: int) -> bool:
    return any(not np.isnan(block.cells[column].values).all() for block in table.blocks)


def _is_row_counter(table: Table, column: int, name: str) -> bool:
    """Return whether `column` only numbers the rows."""
    values = table.blocks[0].cells[column].values
    values = values[~np.isnan(values)]
    if table.columns[column].is_time or (values % 1).any():
        return False
    if (column == 0 and name in _UNNAMED) or _IDENTIFIER.fullmatch(name):
        return True
    # `Run` and `Reading` also name quantities, so these must be seen to count.
    is_increment = np.isin(np.diff(values), (0, 1))
    return bool(_COUNTER.fullmatch(name) and 2 * is_increment.sum() >= len(is_increment))


def _holds_settings(table: Table, column: int) -> bool:
    """Return whether `column` has the values of `name, value` pairs that stand beside the data."""
    if not column or table.columns[column - 1].column_type is not ColumnType.TEXT:
        return False
    labels, cells = table.blocks[0].cells[column - 1 : column + 1]
    if labels.codes is None or len(labels.labels) <= np.count_nonzero(labels.codes):
        return False  # a setting's name does not repeat
    is_filled = ~np.isnan(cells.values) | (labels.codes > 0)
    text_count = sum(not is_missing(label) for label in cells.labels if not label[:1].isdigit())
    return not is_filled[-max(len(cells) // 5, 2) :].any() or (
        text_count > 1 and not is_filled.all()
    )


def _is_time_copy(table: Table, column: int, other: int) -> bool:
    """Return whether both columns are times, and one is a linear function of the other."""
    pair = table.columns[column], table.columns[other]
    if not all(c.is_time or is_time_name(c.name) for c in pair):
        return False
    values = np.array([table.blocks[0].cells[index].values for index in (column, other)])
    values = values[:, ~np.isnan(values).any(axis=0)]
    if values.shape[1] < 3:
        return False
    with np.errstate(all="ignore"):
        return bool(np.corrcoef(*(values - values[:, :1]))[0, 1] > _MIN_COPY_CORRELATION)
