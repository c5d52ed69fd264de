"""Split lines into cells one at a time: slow, but tolerant of stray quotes and ragged rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from regress_gui.files.parsing.cell_format import NO_CANDIDATES, parse_candidates
from regress_gui.files.parsing.markers import is_comment, is_missing
from regress_gui.files.parsing.numbers import split_unit
from regress_gui.files.parsing.uncertainty import split_uncertainty

WIDE_GAP = "  "
"""The delimiter of two or more spaces, between cells that may contain single spaces."""

WORD = re.compile(r'"[^"]*"(?!\S)|[^ \t]+')
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,20}(?:[.,][0-9]{1,20})?(?:[eE][-+]?[0-9]{1,2})?")
_PHRASE = re.compile(r"[^ \t]+(?: [^ \t]+)*")


@dataclass(frozen=True)
class TextRow:
    """The cells of one row, with its first line's number and its text."""

    line: int
    cells: list[str]
    text: str
    is_comment: bool = False

    @cached_property
    def value_columns(self) -> frozenset[int]:
        """The indices of the numbers, dates and times."""
        return frozenset(index for index, cell in enumerate(self.cells) if is_value(cell))

    @cached_property
    def text_columns(self) -> frozenset[int]:
        """The indices of the text cells, other than missing-value markers."""
        others = set(range(len(self.cells))) - self.value_columns
        return frozenset(index for index in others if not is_missing(self.cells[index]))

    @property
    def is_names(self) -> bool:
        """Whether the row has several texts and no value, as a header has."""
        return not self.value_columns and len(self.text_columns) > 1

    @property
    def filled_width(self) -> int:
        """The number of cells up to the last that is not blank."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1]), 0)


def is_value(cell: str) -> bool:
    """Return whether `cell` is a number, with any unit or uncertainty, or a date or time."""
    return bool(
        _PLAIN_NUMBER.fullmatch(cell)  # spares most cells the parsers
        or parse_candidates(cell) is not NO_CANDIDATES
        or split_unit(cell)[1]
        or split_uncertainty(cell)[1]
    )


def split_line(line: str, separator: str) -> list[str]:
    """Split a single `line` into cells."""
    if separator in (" ", WIDE_GAP):
        return list(map(_remove_quotes, (WORD if separator == " " else _PHRASE).findall(line)))
    if '"' in line:
        # The csv module rejects spaces after a closing quote.
        stripped = re.sub(rf'(?<!")" +(?={re.escape(separator)}|$)', '"', line)
        cells = _read_csv_row([stripped], separator)[0]
        return cells or [_remove_quotes(cell.strip()) for cell in line.split(separator)]
    return [cell.strip() for cell in line.split(separator)]


def iterate_records(
    lines: Sequence[str], first_line: int, separator: str, *, comments: bool = True
) -> Iterator[TextRow]:
    """Yield the rows of `lines`, numbered from `first_line`. A quoted cell may span lines."""
    index = 0
    while index < len(lines):
        line, cells, count = lines[index], None, 1
        comment = comments and is_comment(line)
        if line.count('"') % 2 and not comment and separator not in (" ", WIDE_GAP):
            cells, count = _read_csv_row(
                (lines[n] + "\n" for n in range(index, len(lines))), separator
            )
            # A ditto mark or an unclosed quote must not consume the following rows.
            if any(
                other.count(separator) >= len(cells) - 1
                and sum(map(is_value, other.partition('"')[0].split(separator))) >= 2
                for other in lines[index + 1 : index + count]
            ):
                cells, count = None, 1
        yield TextRow(first_line + index, cells or split_line(line, separator), line, comment)
        index += count


def _read_csv_row(lines: Iterable[str], separator: str) -> tuple[list[str], int]:
    """Return the cells of the first row and the number of lines that it spans; [] if malformed."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return [cell.strip() for cell in next(reader)], reader.line_num
    except csv.Error:
        return [], 1


def _remove_quotes(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
