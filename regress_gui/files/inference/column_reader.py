"""Convert one column of a batch to cells, and collect evidence about its format."""

import math
import unicodedata

import numpy as np
import polars as pl
from numpy.typing import NDArray

from regress_gui.core.data.arrays import FloatArray, Mask, RowIndices
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import ColumnType
from regress_gui.files.inference.column_format import ColumnFormat
from regress_gui.files.inference.evidence import ExampleCell, FormatEvidence
from regress_gui.files.inference.spellings import SpellingTracker
from regress_gui.files.options import ReadOptions
from regress_gui.files.parsing import vectorized
from regress_gui.files.parsing.cell_format import (
    CLOCK_FORMATS,
    DATE_FORMATS,
    DECIMAL_MARKS,
    NO_CANDIDATES,
    CellFormat,
    parse_candidates,
    parse_canonical_number,
)
from regress_gui.files.parsing.dates import infer_template
from regress_gui.files.parsing.markers import is_missing, unescape_cell
from regress_gui.files.parsing.numbers import is_flag, split_unit
from regress_gui.files.parsing.texts import (
    encode_texts,
    find_distinct_texts,
    match_texts,
    strip_texts,
)

_MIN_VECTORIZED_CELLS = 300  # below this, the scalar parsers are faster
_SLICE_LENGTH = 10_000  # cells converted per call, so that the GIL is released often
# Text that is never a value or a missing-value marker, and so needs no parser.
_LABEL_PATTERNS = (
    r"^(?:[A-Za-z]{1,2}-?|[A-Za-z]{4,}|\w+_)[0-9]+$",  # S0042, but not the currency in kr12
    r"^[A-Za-z]\D{9,}$",  # words
    r"^[A-Za-z][^@]*@",  # an address
)
_HASH_PATTERNS = (r"^[0-9A-Za-z_-]{20,}$", r"(?:[A-Za-z]-?[0-9].*){3}")  # both, as in a UUID


class ColumnReader:
    """Parses a column with its current format. Without one, it only collects evidence."""

    def __init__(self, options: ReadOptions, *, may_hold_labels: bool) -> None:
        self.spellings = SpellingTracker(may_hold_labels=may_hold_labels)
        self.flagged_lines: list[int] = []
        self.evidence, self.column_format = FormatEvidence(), ColumnFormat()
        self.keep_text = False
        self._was_plain = False  # the last batch held only plain numbers and blanks
        self._options = options
        self._first_spellings: dict[str, str] = {}  # of labels with a micro sign or a Greek mu

    @property
    def decimal_mark(self) -> str | None:
        """The decimal mark if the column may be read directly as numbers; "" for integers."""
        cell_format, ambiguity = self.column_format.cell_format, self.column_format.ambiguity
        if cell_format is None or ambiguity or not self._was_plain or self.spellings.is_active:
            return None
        return DECIMAL_MARKS.get(cell_format) if self._is_mark_settled(cell_format) else ""

    def read_cells(
        self, cells: pl.Series, lines: NDArray[np.int32], stored: FloatArray | None
    ) -> Cells:
        result, cell_format = (
            self._parse_cells(cells, lines, stored),
            self.column_format.cell_format,
        )
        if self.spellings.is_active and cells.dtype == pl.String and cell_format in DECIMAL_MARKS:
            return self.spellings.attach_spellings(result, cells, DECIMAL_MARKS[cell_format])
        return result

    def restart(self) -> None:
        """Prepare to read the rows from the first one again."""
        self.spellings.restart()
        self.flagged_lines = []

    def _parse_cells(
        self, cells: pl.Series, lines: NDArray[np.int32], stored: FloatArray | None
    ) -> Cells:
        cell_format = self.column_format.cell_format
        if cells.dtype == pl.Float64:
            self.evidence.add_unambiguous(CellFormat.POINT, len(cells) - cells.null_count())
            return Cells(cells.to_numpy())

        if cell_format in DECIMAL_MARKS and not self.column_format.is_proven:
            self.evidence.add_thousands_hints(cells)
        values = self._parse_vectorized(cells) if stored is None else self._read_stored(stored)
        (rows,) = np.isnan(values).nonzero()
        if len(rows):
            texts = strip_texts(cells if len(rows) == len(cells) else cells[rows])
            if not (is_filled := texts != "").all():
                rows, texts = rows[is_filled.to_numpy()], texts.filter(is_filled)
        self._was_plain = cell_format in DECIMAL_MARKS and not len(rows)
        if not len(rows):
            return Cells(values)
        if cell_format is None or self.keep_text or len(rows) < _MIN_VECTORIZED_CELLS:
            return self._parse_individually(values, rows, texts, lines[rows])

        table = vectorized.parse_all_formats(texts)
        values[rows] = table[cell_format]
        is_time = ~np.isnan(table[len(DECIMAL_MARKS) :]).all(axis=0)
        is_other_time, is_left = (np.isnan(table[cell_format]) & m for m in (is_time, ~is_time))
        table[:, is_left] = np.nan
        self.evidence.add_candidates(
            table,
            np.ones(len(texts), np.intp),
            lambda n: ExampleCell(int(lines[rows[n]]), texts[n]),
        )
        left = rows[is_left]
        result = self._parse_individually(values, left, texts.filter(is_left), lines[left])
        others = list(texts.filter(is_other_time))
        return (
            result.replace_rows(rows[is_other_time], Cells.from_values(others))
            if others
            else result
        )

    def _read_stored(self, stored: FloatArray) -> FloatArray:
        self.evidence.add_unambiguous(CellFormat.POINT, int(np.count_nonzero(~np.isnan(stored))))
        is_time = self.column_format.column_type in (ColumnType.DATE, ColumnType.TIME)
        return np.full(len(stored), np.nan) if is_time else stored.copy()

    def _parse_vectorized(self, cells: pl.Series) -> FloatArray:
        """Parse the cells in the simplest form of an unambiguous format; NaN elsewhere."""
        cell_format, is_proven = self.column_format.cell_format, self.column_format.is_proven
        values, is_long = np.full(len(cells), np.nan), len(cells) >= _MIN_VECTORIZED_CELLS
        if cell_format is None or self.column_format.ambiguity or self.keep_text:
            return values
        if cell_format in DECIMAL_MARKS:
            values = vectorized.parse_plain_numbers(cells, DECIMAL_MARKS[cell_format])
            if not (self._is_mark_settled(cell_format) if is_long else is_proven):
                values[match_texts(cells, "[.,]")] = np.nan
        elif is_long and (sample := cells.drop_nulls().first()):
            template = infer_template(str(sample), DATE_FORMATS.get(cell_format))
            is_iso = template == infer_template(str(sample), "ymd")
            if template and (cell_format in CLOCK_FORMATS or is_iso or is_proven):
                values = vectorized.parse_datetimes(cells, template, cell_format)
        self.evidence.add_unambiguous(cell_format, int(np.count_nonzero(~np.isnan(values))))
        return values

    def _is_mark_settled(self, cell_format: CellFormat) -> bool:
        """Return whether more numbers with this decimal mark can add no evidence."""
        return self.column_format.is_proven or cell_format in self.evidence.ambiguities

    def _parse_individually(
        self, values: FloatArray, rows: RowIndices, texts: pl.Series, lines: NDArray[np.int32]
    ) -> Cells:
        """Fill in `values` at `rows`, parsing each distinct one of `texts` once."""
        if not len(rows):
            return Cells(values)
        unique_texts = find_distinct_texts(texts)[0]
        starts = range(0, len(unique_texts), _SLICE_LENGTH)
        labels = [text for n in starts for text in unique_texts.slice(n, _SLICE_LENGTH).to_list()]
        text_codes = np.arange(len(labels))
        if len(labels) < len(texts):
            text_codes = encode_texts(texts, labels)
        counts, is_label = np.bincount(text_codes), self._find_labels(unique_texts)
        self.evidence.add_text(int(counts @ is_label), int(np.count_nonzero(is_label)))
        table = np.full((len(CellFormat), len(labels)), np.nan)
        numbers, flagged_codes = np.full(len(labels), np.nan), []
        for code in np.flatnonzero(~is_label).tolist():
            candidates, value = self._parse_text(text := labels[code], int(counts[code]))
            if candidates is not NO_CANDIDATES:
                table[:, code], numbers[code] = candidates, value
            if math.isnan(value):
                labels[code] = unescape_cell(text)
            elif self.column_format.has_flags and split_unit(text)[1]:
                flagged_codes.append(code)
            else:
                labels[code] = ""

        def get_example(code: int) -> ExampleCell:
            line = int(lines[(text_codes == code).argmax()])
            return ExampleCell(line, split_unit(unique_texts[int(code)])[0])

        self.evidence.add_candidates(table, counts, get_example)
        values[rows] = numbers[text_codes]
        if flagged_codes:
            self.flagged_lines += lines[np.isin(text_codes, flagged_codes)].tolist()
        return self._attach_labels(values, rows, labels, text_codes)

    def _attach_labels(
        self, values: FloatArray, rows: RowIndices, texts: list[str], text_codes: RowIndices
    ) -> Cells:
        """Return `values` with `texts[text_codes]` at `rows`, in one spelling for each label."""
        if not "".join(texts).isascii():
            texts = [unicodedata.normalize("NFC", text) for text in texts]
            texts = [
                self._first_spellings.setdefault(key, text) if "µ" in key else text
                for text, key in ((text, text.replace("\u03bc", "µ")) for text in texts)
            ]
        labels = tuple(dict.fromkeys(["", *texts]))
        if len(labels) == 1:
            return Cells(values)
        label_codes = np.arange(1, len(labels))
        if len(labels) <= len(texts):
            code_by_label = {label: code for code, label in enumerate(labels)}
            label_codes = np.array([code_by_label[text] for text in texts])
        codes = np.zeros(len(values), np.uint32)
        codes[rows] = label_codes[text_codes]
        return Cells(
            Cells.create_blank(len(values)).values if np.isnan(values).all() else values,
            codes,
            labels,
        )

    def _find_labels(self, texts: pl.Series) -> Mask:
        is_label = match_texts(texts, "|".join(_LABEL_PATTERNS))
        if is_label.any():
            is_label = is_label & ~match_texts(texts, "^kr")
        if (is_long := match_texts(texts, _HASH_PATTERNS[0])).any():
            is_label = is_label | (is_long & match_texts(texts, _HASH_PATTERNS[1]))
        if missing := list(set(self._options.missing)):
            is_label = is_label & (encode_texts(texts, missing) < 0)
        return is_label

    def _parse_text(self, text: str, count: int) -> tuple[tuple[float, ...], float]:
        """Return the value of `text` in every format, and in the column's format."""
        cell_format, unit = self.column_format.cell_format, ""
        if (candidates := parse_candidates(text)) is NO_CANDIDATES:
            text, unit = split_unit(text)
            if not unit:
                if not is_missing(text) and text not in self._options.missing:
                    self.evidence.add_text(count)
                return candidates, np.nan
            self.evidence.units[unit] += count
            candidates = parse_candidates(text)
        has_flag = self.column_format.has_flags and is_flag(unit)
        if self.keep_text or not (has_flag or unit in ("", self.column_format.unit)):
            return candidates, np.nan
        if cell_format is None:
            return candidates, parse_canonical_number(text)
        value = candidates[cell_format]
        if math.isnan(value) and cell_format in DECIMAL_MARKS and not self._options.decimal:
            other = CellFormat(1 - cell_format)  # 12,5 among values like 12.5 is unambiguous
            value = candidates[other] if DECIMAL_MARKS[other] in text else value
        return candidates, value
