"""Parse one value, as typed into a cell or given on the command line."""

import math
import re

import numpy as np

from regress_gui.core.data.block import Cell, Cells
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.formula import parse_formula
from regress_gui.core.data.refusal import Refusal
from regress_gui.files.parsing.cell_format import parse_candidates, parse_canonical_number
from regress_gui.i18n.conventions import get_conventions

_ARITHMETIC = re.compile(r"=|(?!(?:[\d.,]+(-[\d.,]+)+|\d+/\d+/\d+)$)(?=.*\d).*[-+*/^(×÷]", re.S)


def parse_cell(text: str, column_type: ColumnType = ColumnType.NUMBER) -> Cell:
    """Parse `text` for a column of `column_type`.

    Invalid or ambiguous text is returned unchanged.
    """
    point, comma, day_first, month_first, _, time, _ = parse_candidates(text := text.strip())
    match column_type:
        case ColumnType.NUMBER:
            candidates = [point] if "." in text and not math.isnan(point) else [point, comma]
        case ColumnType.DATE:
            dotted = text.partition(" ")[0].count(".") == 2  # 03.04.2024 is always day first
            candidates = [day_first] if dotted else [day_first, month_first]
        case ColumnType.TIME:
            candidates = [time]
        case ColumnType.TEXT:
            candidates = [parse_canonical_number(text)]
    values = {value for value in candidates if not math.isnan(value)}
    return values.pop() if len(values) == 1 else text


def parse_label(text: str, column_type: ColumnType) -> Cell:
    """Parse the name of a group. A number that would be spelled differently stays text."""
    cell = parse_cell(text, column_type)
    is_number = isinstance(cell, float) and column_type is ColumnType.NUMBER
    return parse_cell(text, ColumnType.TEXT) if is_number else cell


def parse_local_label(text: str, column_type: ColumnType) -> Cell:
    """Like `parse_label`, for a number that is written with the locale's decimal mark."""
    if "." not in text and isinstance(parse_local_cell(text, column_type), float):
        text = _exchange_marks(text, column_type)
    return parse_label(text, column_type)


def parse_local_cell(text: str, column_type: ColumnType = ColumnType.NUMBER) -> Cell:
    """Like `parse_cell`, for a number that is written as the user's locale writes it."""
    cell = parse_cell(_exchange_marks(text, column_type), column_type)
    return text.strip() if isinstance(cell, str) else cell


def _exchange_marks(text: str, column_type: ColumnType) -> str:
    is_exchanged = column_type is ColumnType.NUMBER and get_conventions().decimal_mark == ","
    return text.translate(str.maketrans(",.", ".,")) if is_exchanged else text


def parse_entry(text: str, column_type: ColumnType = ColumnType.NUMBER) -> Cell:
    """Like `parse_local_cell`, and evaluate arithmetic such as `1/298.15` or `=2*200`.

    Without "=", what may be a date or a range, such as `1/2/2024` or `3-5`, stays text.
    """
    cell = parse_local_cell(text, column_type)
    if (
        not isinstance(cell, str)
        or column_type is not ColumnType.NUMBER
        or not _ARITHMETIC.match(cell)
    ):
        return cell
    try:
        value = float(
            parse_formula(cell.replace(get_conventions().decimal_mark, "."), {}).evaluate({}).value
        )
    except Refusal:
        return cell
    return float(f"{value:.15g}") if math.isfinite(value) else cell  # so that 0.1+0.2 is 0.3


def parse_typed_cell(text: str, column_type: ColumnType) -> Cells:
    """Parse one typed cell, keeping the spelling of a number such as `0.10`."""
    cell, spelling = parse_entry(text, column_type), _exchange_marks(text.strip(), column_type)
    if (
        column_type is ColumnType.NUMBER
        and re.fullmatch(r"-?\d+\.\d*0", spelling)
        and isinstance(cell, float)
    ):
        return Cells(np.array([cell]), np.ones(1, np.uint32), ("", spelling))
    return Cells.from_values([cell])
