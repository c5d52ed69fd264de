"""Detect Total and Average rows, which must not be fitted as measurements."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.column import ColumnType, format_cell
from regress_gui.core.data.table import Table
from regress_gui.files.inference.builder import TableContents
from regress_gui.files.inference.summary_labels import (
    ANY_STATISTIC,
    Statistics,
    SummaryLabel,
    find_summary_labels,
)
from regress_gui.files.inference.trimming import remove_lines
from regress_gui.files.options import ReadingNote, format_line_numbers
from regress_gui.files.parsing.numbers import measure_last_digit, measure_resolution
from regress_gui.i18n.messages import tr, tr_plural

SUMMARY_REASON = "a total or summary, not a measurement"  # stored in the table, so not translated

_MAX_COLUMNS_CHECKED = 20
_MAX_ROWS_CHECKED = 100_000
_MAX_FOOTER_ROWS = 100
_SIGNIFICANCE = 0.02


@dataclass(frozen=True)
class _SummaryCandidate:
    """A row's `reported` numbers, each with the values of its column that it may summarize."""

    reported: list[float]
    last_digits: list[float]
    terms: list[FloatArray]

    def compare_columns(self, statistics: Statistics) -> list[list[bool]]:
        """Return, for each of `statistics`, whether it gives each number to the digits shown."""
        return [
            [
                math.isclose(statistic(terms), value, abs_tol=min(0.51 * digit, abs(value) / 20))
                for terms, value, digit in zip(
                    self.terms, self.reported, self.last_digits, strict=True
                )
            ]
            for statistic in statistics
        ]

    def matches_all_columns(self, statistics: Statistics) -> bool:
        return any(map(all, self.compare_columns(statistics)))

    def matches_label(self, label: SummaryLabel) -> bool:
        """Return whether a column that varies confirms a clear `label`, or all do a vague one."""
        if not label.is_clear:
            return self.matches_all_columns(label.statistics) and not self.is_proportional_sum
        varies = [
            terms.min() < terms.max() or terms[0] != value
            for terms, value in zip(self.terms, self.reported, strict=True)
        ]
        return any(
            all(row) or any(compress(row, varies)) for row in self.compare_columns(label.statistics)
        )

    @property
    def is_proportional_sum(self) -> bool:
        """Whether the row is a sum of columns that are multiples of the first, as any point is."""
        x, *others = self.terms
        return bool(others and self.matches_all_columns((np.sum,))) and all(
            len(y) == len(x) and np.allclose(y * x.sum(), x * y.sum(), rtol=1e-9, atol=0)
            for y in others
        )

    @property
    def is_exact_total(self) -> bool:
        return len(self.reported) > 1 and all(
            np.count_nonzero(terms) > 2 and math.isclose(terms.sum(), reported, rel_tol=1e-9)
            for terms, reported in zip(self.terms, self.reported, strict=True)
        )

    def is_significant(self, *, is_separated: bool) -> bool:
        """Return whether a measurement would be unlikely to match the sum or mean by chance."""
        pairs = list(zip(self.terms, self.reported, strict=True))
        if self.matches_all_columns((np.mean,)):
            has_extra_decimals = any(
                measure_resolution(np.array([mean])) < measure_resolution(t)
                for t, mean in pairs[1:]
            )
            return has_extra_decimals or (is_separated and not all(mean in t for t, mean in pairs))
        if is_separated:
            return self.matches_all_columns((np.sum,)) and not self.is_proportional_sum
        # A measurement at Σx has the value Σy with about y's resolution over the SD of such a sum.
        x, probability = self.terms[0], 1.0
        for y in self.terms[1:] if self.is_exact_total else ():
            scatter = y - x * (y.sum() / x.sum()) if len(x) == len(y) and x.sum() else y
            width = math.sqrt(2 * math.pi) * math.hypot(*scatter.tolist())
            if width > 1e-9 * np.abs(y).max():
                probability *= min(1.0, measure_resolution(y) / width)
        return probability < _SIGNIFICANCE


type _CandidateBuilder = Callable[[int, list[int]], list[_SummaryCandidate]]


def remove_summary_rows(contents: TableContents, *, skip: bool | None) -> TableContents:
    """Move summary rows to the skipped lines; those in doubt too if `skip`, and none if False."""
    if skip is False:
        return contents
    lines, doubts = find_summary_lines(contents)
    if skip:
        lines = sorted([*lines, *doubts])
    elif doubts:
        contents = contents.with_note(
            ReadingNote(doubts[min(doubts)], tr("Skip it as a summary"), {"skip_summaries": True})
        )
    if not lines:
        return contents
    text = tr_plural(
        "line {lines} skipped as a total or summary",
        "lines {lines} skipped as totals or summaries",
        len(lines),
        lines=format_line_numbers(lines),
    )
    note = ReadingNote(text, tr("Fit the summary rows too"), {"skip_summaries": False})
    return remove_lines(contents, dict.fromkeys(lines, SUMMARY_REASON)).with_note(note)


@np.errstate(all="ignore")
def find_summary_lines(contents: TableContents) -> tuple[list[int], dict[int, str]]:
    """Return the line numbers of the summary rows, and why each line that may be one is not."""
    table = Table(contents.columns, tuple(contents.blocks))
    labels, last = _find_labels(table), len(table) - 1
    build_candidates = partial(_build_candidates, _take_compared_columns(table))
    rows = _find_labelled(table, labels, build_candidates)
    rows += _find_unlabelled(table, rows, build_candidates)
    doubts = {
        (line := _get_line_number(table, row)): tr(
            "line {line} kept as the other rows do not give its “{label}”",
            line=line,
            label=label.text,
        )
        for row, (_, label) in sorted(labels.items())[-_MAX_FOOTER_ROWS:]
        if label.is_clear and row not in rows and _count_numbers(table, row) > 1
    }
    candidates = build_candidates(last, []) if 3 <= last < _MAX_FOOTER_ROWS else []
    if not rows and any(candidate.is_exact_total for candidate in candidates):
        line = _get_line_number(table, last)
        doubts[line] = tr("line {line} kept although it equals the sum of those above", line=line)
    return [_get_line_number(table, row) for row in sorted(rows)], doubts


def _take_compared_columns(table: Table) -> Table:
    """Return `table` up to the last of the numeric columns whose arithmetic is checked."""
    numeric = [i for i, c in enumerate(table.columns) if c.column_type is ColumnType.NUMBER]
    if len(numeric) <= _MAX_COLUMNS_CHECKED:
        return table
    end = numeric[_MAX_COLUMNS_CHECKED]
    return Table(table.columns[:end], tuple(replace(b, cells=b.cells[:end]) for b in table.blocks))


def _find_labelled(
    table: Table, labels: dict[int, tuple[int, SummaryLabel]], build_candidates: _CandidateBuilder
) -> list[int]:
    """Return the rows with a confirmed summary label. A label that fails once is treated as data.

    `Average` may be a grade, `Max` a person and `Total` a company. So a label must be confirmed by
    its arithmetic, or lead a row that follows a summary. A clear one may also lead a row that is
    unlike the data: set apart, with fewer numbers, or just above another clear label.
    """
    summary_rows, data_labels = list[int](), set[str]()
    for row, (index, label) in sorted(labels.items()):
        if label.text in data_labels:
            continue
        is_leading = not any(isinstance(table.get_cell(row, left), float) for left in range(index))
        is_unlike = (row + 1 in labels and labels[row + 1][1].is_clear) or (
            row > 0 and (_is_separated(table, row) or _count_numbers(table, row) < 2)
        )
        is_in_footer = summary_rows[-1:] == [row - 1] or (label.is_clear and is_unlike)
        candidates = build_candidates(row, summary_rows)
        if row > 3 and any(c.is_exact_total for c in build_candidates(row - 1, summary_rows)):
            candidates += build_candidates(row, [*summary_rows, row - 1])
        if (is_leading and is_in_footer) or any(c.matches_label(label) for c in candidates):
            summary_rows.append(row)
        else:
            data_labels.add(label.text)
    return summary_rows


def _find_unlabelled(
    table: Table, labelled: list[int], build_candidates: _CandidateBuilder
) -> list[int]:
    """Return the unlabelled summary rows at the end of `table`, detected by their arithmetic."""
    summary_rows: list[int] = []
    for row in range(max(3, len(table) - 5), len(table)):
        if row in labelled:
            continue
        above = sorted(other for other in labelled + summary_rows if other < row)
        follows, is_separated = above[-1:] == [row - 1], _is_separated(table, row)
        candidates = (
            build_candidates(row, above) if is_separated or row <= _MAX_ROWS_CHECKED else []
        )
        is_separated |= row + 1 in labelled and any(c.is_exact_total for c in candidates)
        if any(
            c.matches_all_columns(ANY_STATISTIC)
            if follows
            else c.is_significant(is_separated=is_separated)
            for c in candidates
        ):
            summary_rows.append(row)
        elif _count_numbers(table, row) > 1:
            summary_rows.clear()
    return summary_rows


def _build_candidates(table: Table, row: int, summary_rows: list[int]) -> list[_SummaryCandidate]:
    """Interpret `row` as a summary of its group, of all rows above, or (at the top) of the rest."""
    own = table.take_rows(np.array([row])).cells
    numeric = [i for i, c in enumerate(table.columns) if c.column_type is ColumnType.NUMBER]
    reported = {index: value for index in numeric if isinstance(value := own[index][0], float)}
    # A text beside a number is its spelling, or ends in a flag.
    spellings = (own[index].get_text(0) for index in reported)
    digits = [
        measure_last_digit(text if text.replace(".", "", 1).isdecimal() else format_cell(value))
        for text, value in zip(spellings, reported.values(), strict=True)
    ]
    first = max(0, row - _MAX_ROWS_CHECKED)
    ranges = {(max([first, *(r + 1 for r in summary_rows[-1:])]), row), (first, row)}
    if row < 2:
        ranges.add((0, min(len(table), _MAX_ROWS_CHECKED)))
    candidates = []
    for rows in (np.arange(start, end) for start, end in ranges):
        cells = table.take_rows(rows[~np.isin(rows, [*summary_rows[-1000:], row])]).cells
        terms = [cells[index].values[~np.isnan(cells[index].values)] for index in reported]
        if reported and min(map(len, terms)) > 1:
            candidates.append(_SummaryCandidate(list(reported.values()), digits, terms))
    return candidates


def _get_line_number(table: Table, row: int) -> int:
    index, offset = table.locate_row(row)
    return int(table.blocks[index].lines[offset])


def _is_separated(table: Table, row: int) -> bool:
    """Return whether `row` follows a wider gap than the row above, or lacks its leading cell."""
    first_cell, above = table.get_cell(row, 0), table.get_cell(row - 1, 0)
    is_unlike = isinstance(first_cell, str) and (
        isinstance(above, float) or first_cell == "" != above
    )
    lines = [_get_line_number(table, max(other, 0)) for other in (row - 2, row - 1, row)]
    return is_unlike or lines[2] - lines[1] > max(lines[1] - lines[0], 1)


def _find_labels(table: Table) -> dict[int, tuple[int, SummaryLabel]]:
    """Map each row to the column index and value of its first possible summary label."""
    labels: dict[int, tuple[int, SummaryLabel]] = {}
    for start, block in zip(table.starts.tolist(), table.blocks, strict=False):
        for index, cells in enumerate(block.cells):
            if cells.codes is None:
                continue
            for code, label in find_summary_labels(cells.labels):
                rows = np.flatnonzero(cells.codes == code) + start
                if len(rows) <= max(len(block) / 3, 1):  # more would be a category
                    for row in rows.tolist():
                        labels.setdefault(row, (index, label))
    return labels


def _count_numbers(table: Table, row: int) -> int:
    index, offset = table.locate_row(row)
    return sum(isinstance(cells[offset], float) for cells in table.blocks[index].cells)
