"""Numbers that stand for a missing value: those that a file declares, and the SCPI codes."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import ColumnType, format_cell
from regress_gui.files.inference.builder import TableContents
from regress_gui.files.parsing.cell import parse_cell
from regress_gui.i18n.messages import tr

_SCPI_CODES = (9.9e37, -9.9e37, 9.91e37)  # overload, negative overload and not-a-number
_NUMBER = r"(?<![\w.])[-+−]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\w)"
_MENTION = re.compile(
    r"missing|no[ _-]?data|fill[ _]?value|not available|invalid|no (?:value|measurement|reading)"
    r"|null[ _]value|fehl(?:wert|end)|manquant|缺测|缺失|欠測",
    re.IGNORECASE,
)
_DECLARATION = re.compile(
    r"(?:(?:missing|no[ _-]?data|fill)[ _-]?(?:value|data)?[ _-]?(?:code|flag|indicator|marker)"
    rf"|(?:missing|nodata|fill)_?value)[\s:=,;\"]{{1,8}}({_NUMBER})",
    re.IGNORECASE,
)
_SENTINEL = re.compile(r"[-−].*|\+?9{2,}(?:\.9*0*)?|32767|65535|.*[eE]\+?[23]\d")


def find_declared_codes(lines: Iterable[str]) -> list[float]:
    """Return the missing-value codes that the comments and settings in `lines` declare.

    Unless it is called a code, a number must look like one, because it may count the missing rows.
    """
    texts = []
    for line in lines:
        if _MENTION.search(line):
            texts += _DECLARATION.findall(line)
            texts += filter(_SENTINEL.fullmatch, re.findall(_NUMBER, line[:500]))
    return [float(text.replace("−", "-")) for text in texts]


def blank_missing_codes(
    contents: TableContents, declared: Collection[float], specified: Collection[str]
) -> tuple[TableContents, list[str]]:
    """Convert each code in a numeric column to text; also return a note on those that occur."""
    parsed = (parse_cell(text) for text in specified)
    codes = np.array([*_SCPI_CODES, *declared, *(c for c in parsed if isinstance(c, float))])
    numeric_columns = [
        index
        for index, column_format in enumerate(contents.column_formats)
        if column_format.column_type is ColumnType.NUMBER
    ]
    blocks, matched_codes = [], set[float]()
    for block in contents.blocks:
        for index in numeric_columns:
            cells = block.cells[index]
            low, high = cells.extent
            for code in codes[(codes >= low) & (codes <= high)].tolist():
                if len(rows := np.flatnonzero(cells.values == code)):
                    cells = cells.replace_rows(rows, Cells.from_values([format_cell(code)]))
                    block = block.with_cells(index, cells)
                    matched_codes.add(code)
        blocks.append(block)
    names = tr(" and ").join(format_cell(code) for code in sorted(matched_codes))
    return replace(contents, blocks=blocks), [tr("{names} read as missing", names=names)] * bool(
        names
    )
