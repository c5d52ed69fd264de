"""Keep the spelling of numbers: all in a short file, else labels such as `1.1` and `1.10`."""

import re

import numpy as np
import polars as pl

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import MAX_SPELLED_ROWS, format_cell

_MAX_DISTINCT = 2_000
_MAX_INTEGER_ROWS = 50_000
_PLAIN_NUMBER = re.compile(r"[-+]?\d*\.?\d+(?:[eEdD][-+]?\d+)?")
_MAY_DIFFER = r"[.,]\d*0$|^-?0\d|^-?[.,+]|[eEdD]|[.,]0000|[\d.,]{16}"
_IDENTIFIER = r"^(?:0\d+|\d{16,})$"  # a float would lose its leading zeros or its last digits


class SpellingTracker:
    """Tracks one column. Past the first rows, it stays active only while the values repeat."""

    def __init__(self, *, may_hold_labels: bool) -> None:
        self.is_active, self._may_hold_labels = True, may_hold_labels
        self._distinct: set[str] = set()
        self._row_count = 0

    def attach_spellings(self, cells: Cells, texts: pl.Series, decimal_mark: str) -> Cells:
        """Return `cells` with each of `texts` that differs from its formatted number."""
        texts = texts.str.strip_chars().fill_null("")
        if not self._may_hold_labels and self._row_count + len(texts) > MAX_SPELLED_ROWS:
            self.is_active = False
            return cells
        first_rows = texts.arg_unique()
        distinct = texts.gather(first_rows)
        if not (self._may_hold_labels and distinct.str.contains(_IDENTIFIER).any()):
            self._count_distinct(distinct, len(texts))
        if not self.is_active:
            return cells
        spellings, rows = {}, first_rows.filter(distinct.str.contains(_MAY_DIFFER)).to_numpy()
        for text, value in zip(texts.gather(rows), cells.values[rows].tolist(), strict=True):
            spelling = text.translate(str.maketrans(",.", ".,")) if decimal_mark == "," else text
            if format_cell(value) not in ("", spelling) and _PLAIN_NUMBER.fullmatch(spelling):
                spellings[text] = spelling
        if not spellings:
            return cells
        new_codes = range(len(cells.labels), len(cells.labels) + len(spellings))
        codes = texts.replace_strict(
            list(spellings), list(new_codes), default=0, return_dtype=pl.UInt32
        ).to_numpy()
        codes = codes if cells.codes is None else np.maximum(codes, cells.codes)
        return Cells(cells.values, codes, (*cells.labels, *spellings.values()))

    def restart(self) -> None:
        """Prepare for another pass over the same rows."""
        self._distinct, self._row_count = set(), 0

    def _count_distinct(self, distinct: pl.Series, row_count: int) -> None:
        self._distinct.update(distinct.head(_MAX_DISTINCT + 1))
        self._row_count += row_count
        self.is_active = self._row_count <= MAX_SPELLED_ROWS or len(self._distinct) <= _MAX_DISTINCT
        # Parsing text is slow, and a long run of plain integers is unlikely to change its form.
        if self._row_count > _MAX_INTEGER_ROWS and all(map(str.isdigit, self._distinct - {""})):
            self.is_active = False
