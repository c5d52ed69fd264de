"""The text of a range that is the end of the data: `500 rows` or `10 min`."""

import re

from regress_gui.core.data.column import Column, format_cell
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.model import FitRange, LastRows, LastSpan
from regress_gui.i18n.conventions import localize_number
from regress_gui.i18n.messages import tr

_SECONDS = {
    "s": 1,
    "sec": 1,
    "second": 1,
    "min": 60,
    "minute": 60,
    "h": 3_600,
    "hour": 3_600,
    "d": 86_400,
    "day": 86_400,
}


def parse_recent_range(x: Column, text: str) -> FitRange:
    """Parse the range `text` of the column `x`; a blank one is all rows."""
    match = re.fullmatch(r"(\d{1,12}(?:[.,]\d+)?)\s*(\w*?)s?", text.lower())
    if not text:
        return None
    if match and match[1].isdecimal() and (match[2] == "row" or text[-1].isdecimal()):
        return LastRows(int(match[1]))
    if not match or (match[2] or "s") not in _SECONDS:
        raise Refusal(
            tr("“{text}” is neither a number of rows nor a time such as 10 min.", text=text)
        )
    if (unit := _get_unit_seconds(x)) is None:
        raise Refusal(tr("“{x}” is not a time, so give a number of rows.", x=x.name))
    return LastSpan(float(match[1].replace(",", ".")) * _SECONDS[match[2] or "s"] / unit)


def format_recent_range(fit_range: FitRange, x: Column) -> str:
    """Format `fit_range`; "" unless it is the end of the data."""
    if not isinstance(fit_range, LastSpan):
        return f"{fit_range.count} rows" if isinstance(fit_range, LastRows) else ""
    if (unit := _get_unit_seconds(x)) is None:
        return format_cell(fit_range.width)
    return localize_number(f"{fit_range.width * unit / 60:.10g} min")


def _get_unit_seconds(x: Column) -> int | None:
    return (
        1
        if x.is_time
        else _SECONDS.get(x.unit.lower() if len(x.unit) < 3 else x.unit.lower().removesuffix("s"))
    )
