"""Numbers that stand for a missing value: those that a file declares, and the SCPI codes."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import ColumnType, format_cell
from regress_gui.files.inference.builder import TableContents
from regress_gui.files.options import ReadingNote, ReadOptions
from regress_gui.files.parsing.cell import parse_cell
from regress_gui.i18n.messages import tr

_SCPI_CODES = (9.9e37, -9.9e37, 9.91e37)  # overload, negative overload and not-a-number
_NUMBER = r"(?<![\d.])[-+−]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\.?\d|[a-z]|\ ?[°%])"
_NUMBERS = rf"""["'(\s]*({_NUMBER}(?:(?:,\ |\ or\ |\ and\ ){_NUMBER}){{0,5}})["')\s]*"""
_MISSING = r"""(?:missing | no[\ _-]?(?:data|value|measurement|reading) | (?:fill|null)[\ _]?value
    | not\ available | invalid | fehl(?:wert|end)\w* | manquant\w* | 缺测 | 缺失 | 欠測)"""
_DECLARATION = re.compile(
    rf"""{_MISSING} [\ _-]?(?:values?|data|readings?|[值値])? (?:\ is|\ are)?
        [\s:=,;为は]* {_NUMBERS}
    | {_MISSING} [^\d.;]{{0,50}}? \b(?:as|als|(?:value\ of|set\ to|code[ds]?|flag|mit|durch|par)
        | (?:(?:mark|flagg|cod|fill|replac|denot|indicat|represent|identifi)ed|shown)\ (?:by|with)
        | indicator | marker) (?:\ is)? [\s:=,]* {_NUMBERS}
    | {_NUMBERS} (?:[=:] | if | for(?=\ missing|\ no) | where | means | denotes | indicates | marks
        | represents | signifies | stands | is\ used | bedeutet | steht | 表示)
        [^\d.;,]{{0,25}}? {_MISSING}""",
    re.IGNORECASE | re.VERBOSE,
)
_CALLED_CODE = re.compile(r"code|flag|indicator|marker|\Svalue|\bas\b|\bmeans|\bdenotes", re.I)
_SENTINEL = re.compile(r"[-−].*|\+?9{2,}(?:\.9*0*)?|32767|65535|.*[eE]\+?[23]\d")


def _find_declared_codes(lines: Iterable[str]) -> list[str]:
    """Return the numbers that `lines` declare to stand for a missing value.

    Unless it is called a code, a number must look like one, because it may count the missing rows.
    """
    return [
        number
        for line in lines
        if re.search(_MISSING, line, re.IGNORECASE | re.VERBOSE)
        for match in _DECLARATION.finditer(line[:500])
        for number in re.findall(_NUMBER, "".join(match.groups("")))
        if _CALLED_CODE.search(match[0]) or _SENTINEL.fullmatch(number)
    ]


def blank_missing_codes(
    contents: TableContents, comments: Iterable[str], options: ReadOptions
) -> TableContents:
    """Convert each code in a numeric column to text, with a note on those that occur."""
    specified = {cell for cell in map(parse_cell, options.missing) if isinstance(cell, float)}
    declared = {float(text.replace("−", "-")) for text in _find_declared_codes(comments)}
    codes = specified if options.skip_codes is False else {*specified, *declared, *_SCPI_CODES}
    types = [column_format.column_type for column_format in contents.column_formats]
    blocks, matched_codes = [], set[float]()
    for block in contents.blocks:
        for index, cells in enumerate(block.cells):
            for code in codes if types[index] is ColumnType.NUMBER else ():
                if cells.extent[0] <= code <= cells.extent[1] and len(
                    rows := np.flatnonzero(cells.values == code)
                ):
                    cells = cells.replace_rows(rows, Cells.from_values([format_cell(code)]))
                    block = block.with_cells(index, cells)
                    matched_codes.add(code)
        blocks.append(block)
    if not matched_codes:
        return contents
    names = tr(" and ").join(map(format_cell, sorted(matched_codes)))
    action = tr("Read {names} as data", names=names) if matched_codes - specified else ""
    note = ReadingNote(tr("{names} read as missing", names=names), action, {"skip_codes": False})
    return replace(contents, blocks=blocks).with_note(note)
