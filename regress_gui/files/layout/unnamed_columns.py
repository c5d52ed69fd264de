"""Rows with more cells than the header has names: row names, split numbers or further columns."""

import re
from dataclasses import replace
from itertools import pairwise

from regress_gui.core.data.column import Column
from regress_gui.core.data.refusal import Refusal
from regress_gui.files.layout.records import TextRow
from regress_gui.files.layout.vocabulary import LABEL_NAME, is_time_name
from regress_gui.files.options import AmbiguousInputError, ReadOptions
from regress_gui.i18n.messages import tr


def extend_names(
    names: list[str], width: int, data: list[TextRow], separator: str, options: ReadOptions
) -> list[str]:
    """Extend `names` to `width` for rows that have more cells than the header."""
    split_rows = [r for r in data if separator == "," and _may_have_split_number(r, len(names))]
    if width == len(names) + 1 and all(len(row.cells) == width for row in data[:-1]):
        if options.row_names is False:
            return [*names, ""]
        if options.row_names or _detect_row_names(
            names, data, options, may_be_numbered=not split_rows
        ):
            return ["", *names]
    if split_rows:
        raise Refusal(
            tr(
                "Line {line} has {filled_width} cells, but the header has {count}: "
                "{text}. If its numbers hold commas, save it with semicolons between "
                "the cells, or with the numbers in quotes. If not, give every column a "
                "name, or read it with no header (--header-row 0).",
                line=split_rows[0].line,
                filled_width=split_rows[0].filled_width,
                count=len(names),
                text=split_rows[0].text[:60],
            )
        )
    return names + [""] * (width - len(names))


def _detect_row_names(
    names: list[str], data: list[TextRow], options: ReadOptions, *, may_be_numbered: bool
) -> bool:
    """Return whether the first column is the unnamed one, as R writes it; raise if ambiguous."""
    labels, first_name = [row.cells[0] for row in data], names[0][:100]
    if len(set(labels)) < len(labels):
        return False
    if all(row.text.startswith('"') and not row.text.endswith('"') for row in data):
        return True
    is_text_next = all(1 in row.text_columns for row in data)
    if all(0 in row.text_columns for row in data):
        ends_in_value = all(len(names) in row.value_columns for row in data)
        return ends_in_value and (is_text_next or not LABEL_NAME.fullmatch(first_name))
    counts = [[str(n + start) for n in range(len(data))] for start in (0, 1)]
    if len(data) < 3 or labels not in counts or not may_be_numbered:
        return False
    if is_text_next or not (is_time_name(first_name) or Column(first_name).unit):
        return True
    raise AmbiguousInputError(
        tr(
            "The header has {name_count} names for {column_count} columns. Is the first column, "
            "which counts {first}, {second}, {third}, “{first_name}” or a row number?",
            name_count=len(names),
            column_count=len(names) + 1,
            first=labels[0],
            second=labels[1],
            third=labels[2],
            first_name=first_name,
        ),
        tr("It is ambiguous. Give --no-row-names for the first, or --row-names for the second."),
        (
            (
                tr("The first column is “{first_name}”", first_name=first_name),
                replace(options, row_names=False),
            ),
            (tr("The first column numbers the rows"), replace(options, row_names=True)),
        ),
    )


def _may_have_split_number(row: TextRow, width: int) -> bool:
    """Return whether the extra cells of `row` may come from commas inside numbers."""
    has_split = any(
        re.fullmatch(r"\D?\d+", left) and re.match(r"\d+$|\d{3}\.", right)
        for left, right in pairwise(row.cells)
    )
    return row.filled_width > width and has_split and row.filled_width - 1 in row.value_columns
