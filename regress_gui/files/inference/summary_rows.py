"""Detect Total and Average rows, which must not be fitted as measurements."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.column import ColumnType, format_cell
from regress_gui.core.data.table import Table
from regress_gui.files.inference.builder import TableContents
from regress_gui.files.inference.summary_labels import (
    ANY_STATISTIC,
    Aggregate,
    LabelStrength,
    SummaryLabel,
    find_summary_labels,
)
from regress_gui.files.inference.trimming import remove_lines
from regress_gui.i18n.messages import tr

SUMMARY_REASON = "a total or summary, not a measurement"  # stored in the table, so not translated

_MAX_ROWS_CHECKED = 100_000
_MAX_FOOTER_ROWS = 100
_ROWS_FOR_DIGITS = 50
_SIGNIFICANCE = 0.02


@dataclass(frozen=True)
class _SummaryCandidate:
    """A row's `reported` numbers, each with the values of its column that it may summarize."""

    reported: list[float]
    terms: list[FloatArray]

    def matches_any(self, statistics: tuple[Aggregate, ...]) -> bool:
        """Return whether one of `statistics` reproduces every number as it is displayed."""
        pairs = list(zip(self.terms, self.reported, strict=True))
        return any(
            all(_matches_rounded(statistic(terms), reported) for terms, reported in pairs)
            for statistic in statistics
        )

    @property
    def exceeds_terms(self) -> bool:
        """Whether a number is larger than any of its terms, as a total's would be."""
        return any(abs(s) > np.abs(t).max() for t, s in zip(self.terms, self.reported, strict=True))

    @property
    def repeats_a_row(self) -> bool:
        return all(s in t for t, s in zip(self.terms, self.reported, strict=True))

    @property
    def has_extra_decimals(self) -> bool:
        """Whether a number after the first has more decimals than its terms, as a mean may."""
        pairs = zip(self.terms[1:], self.reported[1:], strict=True)
        return any(
            _get_last_digit_unit(reported) < _get_resolution(terms) for terms, reported in pairs
        )

    @property
    def is_exact_total(self) -> bool:
        return len(self.reported) > 1 and all(
            np.count_nonzero(terms) > 2 and math.isclose(terms.sum(), reported, rel_tol=1e-9)
            for terms, reported in zip(self.terms, self.reported, strict=True)
        )

    @property
    def chance_probability(self) -> float:
        """The approximate probability that a measurement at Σx has the value Σy.

        It is y's resolution divided by the SD of such a sum, and 1 if y is proportional to x.
        """
        x, probability = self.terms[0], 1.0
        for y in self.terms[1:]:
            scatter = y - x * (y.sum() / x.sum()) if len(x) == len(y) and x.sum() else y
            width = math.sqrt(2 * math.pi) * math.hypot(*scatter.tolist())
            if width > 1e-9 * np.abs(y).max():
                probability *= min(1.0, _get_resolution(y) / width)
        return probability


def remove_summary_rows(contents: TableContents) -> tuple[TableContents, list[str]]:
    """Move summary rows to the skipped lines; also return a note on an uncertain last row."""
    lines = find_summary_lines(contents)
    contents = remove_lines(contents, dict.fromkeys(lines, SUMMARY_REASON))
    table = Table(contents.columns, tuple(contents.blocks))
    last = len(table) - 1
    with np.errstate(all="ignore"):
        candidates = (
            _build_candidates(table, last, []) if 3 <= last < _MAX_FOOTER_ROWS and not lines else []
        )
        if any(candidate.is_exact_total for candidate in candidates):
            line = _get_line_number(table, last)
            return contents, [
                tr("line {line} kept although it equals the sum of those above", line=line)
            ]
    return contents, []


def find_summary_lines(contents: TableContents) -> list[int]:
    """Return the line numbers of the summary rows."""
    table = Table(contents.columns, tuple(contents.blocks))
    with np.errstate(all="ignore"):
        summary_rows = _find_labelled(table)
        summary_rows += _find_unlabelled(table, summary_rows)
    return [_get_line_number(table, row) for row in sorted(summary_rows)]


def _find_labelled(table: Table) -> list[int]:
    """Return the rows with a confirmed summary label. A label that fails once is treated as data.

    `Average` may be a grade, `Max` a person and `Total` a company. So a label must be confirmed by
    its arithmetic, or lead its row and either follow a summary, or be as unambiguous as `Average`
    with no measurement after it.
    """
    labels = _find_labels(table)
    end = len(table)
    while end > max(0, len(table) - _MAX_FOOTER_ROWS) and (
        end - 1 in labels or not _is_data(table, end - 1)
    ):
        end -= 1

    summary_rows: list[int] = []
    data_labels: set[str] = set()
    for row, (index, label) in sorted(labels.items()):
        if label.text in data_labels:
            continue
        is_leading = end > 0 and not any(
            isinstance(table.get_cell(row, left), float) for left in range(index)
        )
        is_in_footer = summary_rows[-1:] == [row - 1] or (
            label.strength is not LabelStrength.VAGUE and row >= end
        )
        if (is_leading and is_in_footer) or _is_confirmed(
            label, is_leading, _build_candidates(table, row, summary_rows)
        ):
            summary_rows.append(row)
        else:
            data_labels.add(label.text)
    return summary_rows


def _is_confirmed(
    label: SummaryLabel, is_leading: bool, candidates: list[_SummaryCandidate]
) -> bool:
    if (
        label.strength is LabelStrength.TOTAL
        and is_leading
        and (not candidates or candidates[0].exceeds_terms)
    ):
        return True  # a total may include rows that the file omits
    if label.strength is LabelStrength.VAGUE:
        candidates = [
            c for c in candidates if not (c.matches_any((np.sum,)) and _is_proportional(c))
        ]
    return any(candidate.matches_any(label.statistics) for candidate in candidates)


def _is_proportional(candidate: _SummaryCandidate) -> bool:
    """Return whether every column is a multiple of the first, so that sums prove nothing."""
    x, *others = candidate.terms
    return bool(others) and all(
        len(y) == len(x) and np.allclose(y * x.sum(), x * y.sum(), rtol=1e-9, atol=0)
        for y in others
    )


def _find_unlabelled(table: Table, labelled: list[int]) -> list[int]:
    """Return the unlabelled summary rows at the end of `table`, detected by their arithmetic."""
    summary_rows: list[int] = []
    for row in range(max(3, len(table) - 5), len(table)):
        if row in labelled:
            continue
        above = sorted(other for other in labelled + summary_rows if other < row)
        follows, is_separated = above[-1:] == [row - 1], _is_separated(table, row)
        candidates = (
            _build_candidates(table, row, above) if is_separated or row <= _MAX_ROWS_CHECKED else []
        )
        heads_footer = row + 1 in labelled and any(c.is_exact_total for c in candidates)
        is_separated = is_separated or heads_footer
        if any(
            c.matches_any(ANY_STATISTIC) if follows else _is_significant_match(c, is_separated)
            for c in candidates
        ):
            summary_rows.append(row)
        elif _is_data(table, row):
            summary_rows.clear()
    return summary_rows


def _is_significant_match(candidate: _SummaryCandidate, is_separated: bool) -> bool:
    """Return whether a measurement would be unlikely to match the arithmetic by chance."""
    if candidate.matches_any((np.mean,)):
        return candidate.has_extra_decimals or (is_separated and not candidate.repeats_a_row)
    if is_separated:
        return candidate.matches_any((np.sum,)) and not _is_proportional(candidate)
    return candidate.is_exact_total and candidate.chance_probability < _SIGNIFICANCE


def _build_candidates(table: Table, row: int, summary_rows: list[int]) -> list[_SummaryCandidate]:
    """Interpret `row` as a summary of its group, of all rows above, or (at the top) of the rest."""
    numbers = [
        index
        for index, column in enumerate(table.columns)
        if column.column_type is ColumnType.NUMBER
    ][:20]
    reported = {
        index: cell for index in numbers if isinstance(cell := table.get_cell(row, index), float)
    }
    first, last = max(0, row - _MAX_ROWS_CHECKED), min(len(table), row + _MAX_ROWS_CHECKED)
    ranges = [(max(summary_rows[-1] + 1 if summary_rows else 0, first), row), (first, row)]
    candidates = []
    for start, end in dict.fromkeys(ranges + [(first, last)] * (row < 2)):
        rows = np.arange(start, end)
        cells = table.take_rows(rows[~np.isin(rows, [*summary_rows[-1000:], row])]).cells
        terms = [cells[index].values[~np.isnan(cells[index].values)] for index in reported]
        if reported and min(map(len, terms)) > 1:
            candidates.append(_SummaryCandidate(list(reported.values()), terms))
    return candidates


def _get_line_number(table: Table, row: int) -> int:
    index, offset = table.locate_row(row)
    return int(table.blocks[index].lines[offset])


def _is_separated(table: Table, row: int) -> bool:
    """Return whether `row` follows a blank line, or lacks the leading cell of the row above."""
    first_cell, above = table.get_cell(row, 0), table.get_cell(row - 1, 0)
    is_dissimilar = (first_cell == "" and above != "") or (
        isinstance(first_cell, str) and isinstance(above, float)
    )
    return is_dissimilar or _get_line_number(table, row) > _get_line_number(table, row - 1) + 1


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


def _is_data(table: Table, row: int) -> bool:
    index, offset = table.locate_row(row)
    return sum(isinstance(cells[offset], float) for cells in table.blocks[index].cells) > 1


def _get_last_digit_unit(value: float) -> float:
    return 10.0 ** min(0, int(Decimal(format_cell(value)).as_tuple().exponent))


def _get_resolution(values: FloatArray) -> float:
    """Return the unit of the last digit that `values` are written to."""
    return min(map(_get_last_digit_unit, values[-_ROWS_FOR_DIGITS:].tolist()))


def _matches_rounded(exact: float | np.floating, reported: float) -> bool:
    tolerance = min(0.51 * _get_last_digit_unit(reported), abs(reported) / 20)
    return math.isclose(exact, reported, rel_tol=1e-9, abs_tol=tolerance)
