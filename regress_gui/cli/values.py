"""Parse option values: numbers, dates, rows and uncertainties."""

import math
import re
from collections.abc import Sequence

import numpy as np

from regress_gui.core.data.arrays import RowIndices
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import UnknownSample
from regress_gui.files.parsing.cell import parse_cell
from regress_gui.i18n.messages import tr
from regress_gui.report.content.command import SECONDS

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_EXAMPLES = {
    ColumnType.NUMBER: tr("a number"),
    ColumnType.DATE: tr("a date such as 2024-03-01 or 2024-03-01T14:30"),
    ColumnType.TIME: tr("a time such as 14:30:00"),
}


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def parse_value(text: str, column_type: ColumnType, option: str) -> float:
    """Parse `text` for `column_type`. A time may also be given in seconds: `1709251200.5s`."""
    text = text.strip().replace("−", "-")
    if column_type in _EXAMPLES and not (text.endswith(SECONDS) and is_number(text[:-1])):
        result = parse_cell(text, column_type)
    else:
        digits = text.removesuffix(SECONDS) if column_type in _EXAMPLES else text
        result = float(digits) if is_number(digits) else text
    if isinstance(result, str) or not math.isfinite(result):
        raise Refusal(
            tr(
                "{option}: “{text}” is not {column_type}.",
                option=option,
                text=text,
                column_type=_EXAMPLES.get(column_type, _EXAMPLES[ColumnType.NUMBER]),
            )
        )
    return result


def parse_values(
    text: str, column_types: Sequence[ColumnType], option: str, expected: str
) -> tuple[float, ...]:
    """Parse one comma-separated value for each of `column_types`; `expected` describes them."""
    parts = text.split(",")
    if len(parts) != len(column_types):
        raise Refusal(
            tr(
                "{option} takes {expected}, with a point as the decimal mark, not “{text}”.",
                option=option,
                expected=expected,
                text=text,
            )
        )
    return tuple(
        parse_value(part, column_type, option)
        for part, column_type in zip(parts, column_types, strict=True)
    )


def parse_range(text: str, column_type: ColumnType, option: str = "--range") -> tuple[float, float]:
    bounds = text.split(",")
    if len(bounds) != 2:
        raise Refusal(
            tr(
                "{option} takes LOW,HIGH, such as 0,10 or 5, for 5 and over, not “{text}”.",
                option=option,
                text=text,
            )
        )
    low, high = (
        parse_value(bound, column_type, option) if bound.strip() else sign * math.inf
        for bound, sign in zip(bounds, (-1, 1), strict=True)
    )
    return low, high


def parse_unknown(text: str, column_type: ColumnType) -> UnknownSample:
    """Parse `[NAME=]Y[,Y...][@S][*D]`."""
    name, _, rest = text.rpartition("=")
    rest, _, dilution = rest.partition("*")
    readings, separator, sigma_text = rest.partition("@")
    return UnknownSample(
        tuple(parse_value(reading, column_type, "--inverse") for reading in readings.split(",")),
        name,
        parse_value(sigma_text, ColumnType.NUMBER, "--inverse") if separator else None,
        parse_value(dilution or "1", ColumnType.NUMBER, "--inverse"),
    )


def parse_rows(text: str, row_count: int) -> RowIndices:
    """Parse row numbers such as `7,10-12` to ascending zero-based indices."""
    is_selected = np.zeros(row_count, np.bool_)
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,12})(?:-(\d{1,12}))?\s*", part)
        if match is None:
            raise Refusal(tr("--leave-out takes rows such as 7,10-12, not “{text}”.", text=text))
        first, last = int(match[1]), int(match[2] or match[1])
        if not 1 <= first <= last <= row_count:
            raise Refusal(
                tr(
                    "--leave-out: the rows go from 1 to {row_count}, so {part} is not one.",
                    row_count=row_count,
                    part=part,
                )
            )
        is_selected[first - 1 : last] = True
    return np.flatnonzero(is_selected)
