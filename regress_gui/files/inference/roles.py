"""Choose the default x and y: the first two numeric columns, unless their values rule them out."""

from collections.abc import Collection, Sequence

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document.uncertainty_columns import find_uncertainty_columns
from regress_gui.files.layout import vocabulary
from regress_gui.files.options import ReadingNote
from regress_gui.files.parsing.markers import is_missing
from regress_gui.files.parsing.numbers import measure_resolution
from regress_gui.i18n.messages import tr

_MAX_NOTES = 3

type _Role = tuple[int, str]  # a rank, and why the column is no default axis


@np.errstate(all="ignore")
def choose_default_axes(
    table: Table,
    names: Sequence[str],
    hidden_columns: Collection[int],
    x: int | None,
    *,
    skip: bool | None,
) -> tuple[int, int, list[ReadingNote]]:
    """Return the indices of x and y, and notes on the columns before them that are skipped.

    `names` are as the header has them. `x` is an added column of timestamps, if there is one.
    `skip` is ReadOptions.skip_columns: if True, a column that counts is a counter by any name.
    """
    columns = table.columns
    is_text = [column.column_type is ColumnType.TEXT for column in columns]
    usable = [i for i in range(len(columns)) if not is_text[i] and _has_values(table, i)]
    if len(usable) < 2:
        x, y = sorted(sorted(range(len(columns)), key=lambda i: (i not in usable, is_text[i]))[:2])
        return x, y, _describe_skipped_columns(table, names, {}, x, y)
    roles: dict[int, _Role] = {}
    accepted = [] if x is None else [x]
    for index in usable if len(usable) > 2 and skip is not False else ():
        if any(not columns[i].is_time for i in accepted[1:]):
            break
        is_counter = _is_counter(table, names, index, by_any_name=bool(skip))
        if role := _find_role(table, index, accepted, hidden_columns, is_counter=is_counter):
            roles[index] = role
        elif index != x:
            accepted.append(index)
    x, y = _assign_axes(columns, usable, roles, x)
    notes = _describe_skipped_columns(table, names, roles, x, y)
    may_skip_x = skip is None and len(usable) - len(roles) > 2 and len(columns[x].name) > 2
    if may_skip_x and _is_counter(table, names, x, by_any_name=True):
        text = tr("“{column}” used as x although it counts the rows", column=columns[x].name)
        notes.append(ReadingNote(text, tr("Skip that column"), {"skip_columns": True}))
    return x, y, notes


def _assign_axes(
    columns: Sequence[Column], usable: list[int], roles: dict[int, _Role], x: int | None
) -> tuple[int, int]:
    """Return x and y. While too few columns have no role, the one of lowest rank is used."""
    remaining = [index for index in usable if index not in roles]
    for index in sorted(roles, key=roles.__getitem__):
        if len(remaining) < 2 or all(columns[i].is_time for i in remaining):
            remaining = sorted([*remaining, index])
    numbers = [index for index in remaining if not columns[index].is_time]
    if x is None:  # time is never the response: `Level, Date` is the level against the date
        x = remaining[1] if numbers == remaining[:1] else remaining[0]
    return x, next(index for index in numbers + remaining if index != x)


def _find_role(
    table: Table, index: int, accepted: list[int], hidden: Collection[int], *, is_counter: bool
) -> _Role | None:
    """Return the role of highest rank that column `index` has, after the `accepted` ones."""
    values, (low, high) = _get_first_values(table, index), table.get_extent(index)
    is_flag = (low, high) == (0, 1) and len(values) > 3 and not (values % 1).any()
    roles = {
        tr("it repeats the time"): any(
            _is_time_copy(table, index, i) for i in {*accepted} - {index}
        ),
        tr("it is nearly constant"): _is_steady_temperature(table, index),
        tr("it is only 0 or 1"): is_flag,
        tr("it numbers the rows"): is_counter and not is_flag,
        tr("it is hidden"): index in hidden,
        tr("it is an uncertainty"): _is_uncertainty(table, index),
        tr("it is constant"): low == high and len(table) > 2,
        tr("it holds settings"): _holds_settings(table, index),
    }
    return max(((rank, text) for rank, text in enumerate(roles) if roles[text]), default=None)


def _describe_skipped_columns(
    table: Table, names: Sequence[str], roles: dict[int, _Role], x: int, y: int
) -> list[ReadingNote]:
    """Return a note for each column that a user would expect to be x or y."""
    notes = []
    for index, name in enumerate(names[: y + 1 + (x in roles)] if len(table) else ()):
        column, action = table.columns[index], ""
        labels = (label for block in table.blocks for label in block.cells[index].labels)
        if index in roles and index < y and index != x:
            reason, action = roles[index][1], tr("Use the first columns")
        elif index in (x, y) or not name:
            continue
        elif not _has_values(table, index) and all(map(is_missing, labels)):
            reason = tr("it has no values")
        elif column.column_type is ColumnType.TEXT and x < index < y and _has_values(table, index):
            reason = tr("it is mostly text")
        else:
            continue
        text = tr("“{column}” skipped as {reason}", column=column.name, reason=reason)
        notes.append(ReadingNote(text, action, {"skip_columns": False}))
    return notes[:_MAX_NOTES]


def _has_values(table: Table, column: int) -> bool:
    return any(not np.isnan(block.cells[column].values).all() for block in table.blocks)


def _get_first_values(table: Table, column: int) -> FloatArray:
    return (values := table.blocks[0].cells[column].values)[~np.isnan(values)]


def _is_counter(table: Table, names: Sequence[str], index: int, *, by_any_name: bool) -> bool:
    """Return whether column `index` counts or identifies the rows, and is named for that."""
    values, name = _get_first_values(table, index), table.columns[index].name[:100]
    if not any(names) or table.columns[index].is_time or len(values) < 2 or (values % 1).any():
        return False
    if (index == 0 and not names[0]) or vocabulary.IDENTIFIER_NAME.fullmatch(name):
        return bool(np.gcd.reduce(values.clip(-1e18, 1e18).astype(np.int64)) == 1)  # not 20, 40, 60
    steps = np.diff(values)
    # A count from 0 or 1 may lack a few deleted rows.
    is_dense = len(np.unique(values)) / (np.ptp(values) + 1) >= (0.7 if values.min() < 2 else 0.95)
    is_shuffled = np.array_equal(np.sort(values), np.arange(len(values)) + 1)
    counts = is_shuffled or (is_dense and 2 * np.sum(steps == 1) >= np.count_nonzero(steps) > 0)
    is_named = (
        not vocabulary.find_quantity(name) if by_any_name else vocabulary.is_counter_name(name)
    )
    return bool(counts and is_named)


def _is_uncertainty(table: Table, index: int) -> bool:
    """Return whether column `index` is named as an uncertainty, and varies as little as one."""
    targets = find_uncertainty_columns(table.columns)
    target, (low, high) = targets.get(index), table.get_extent(index)
    if target is None or table.columns[index].unit not in ("", table.columns[target].unit):
        return index in targets
    target_low, target_high = table.get_extent(target)
    return low >= 0 and high - low <= (target_high - target_low) / 2


def _is_steady_temperature(table: Table, index: int) -> bool:
    """Return whether column `index` is a temperature that only flickers around its set point."""
    values, (low, high) = _get_first_values(table, index), table.get_extent(index)
    is_temperature = vocabulary.TEMPERATURE_NAME.search(table.columns[index].name)
    if not is_temperature or len(values) < 4 or not 0 < high - low <= min(1.5, abs(low) / 25):
        return False
    has_few_levels = len(np.unique(values)) <= min(5, len(values) / 2)
    return has_few_levels or abs(np.corrcoef(np.arange(len(values)), values)[0, 1]) < 0.8


def _holds_settings(table: Table, column: int) -> bool:
    """Return whether `column` has the values of `name, value` pairs that stand beside the data."""
    if not column or table.columns[column - 1].column_type is not ColumnType.TEXT:
        return False
    labels, cells = table.blocks[0].cells[column - 1 : column + 1]
    if labels.codes is None or len(labels.labels) <= np.count_nonzero(labels.codes):
        return False  # a setting's name does not repeat
    is_filled = ~np.isnan(cells.values) | (labels.codes > 0)
    text_count = sum(not is_missing(label) for label in cells.labels if not label[:1].isdigit())
    ends_early = not is_filled[-max(len(cells) // 5, 2) :].any()
    return ends_early or (text_count > 1 and not is_filled.all())


def _is_time_copy(table: Table, column: int, other: int) -> bool:
    """Return whether both columns are times that differ only by unit, origin and rounding."""
    pair = table.columns[other], table.columns[column]
    if not all(c.is_time or vocabulary.is_time_name(c.name) for c in pair):
        return False
    values = np.array([table.blocks[0].cells[index].values for index in (other, column)])
    a, b = values[:, ~np.isnan(values).any(axis=0)]
    if len(a) < 3 or not np.ptp(a):
        return False
    scale = 1 if pair[0].unit == pair[1].unit != "" else np.ptp(b) / np.ptp(a)
    tolerance = scale * measure_resolution(a) + measure_resolution(b)
    if any(c.is_time for c in pair):  # a timestamp is taken a varying moment after the reading
        tolerance += np.ptp(b) / 50
    return bool(np.ptp(b - scale * a) <= tolerance)
