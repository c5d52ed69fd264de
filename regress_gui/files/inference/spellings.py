"""Keep the spelling of numbers: all in a short file, else labels such as `1.1` and `1.10`."""

import re
from itertools import compress

import numpy as np
import polars as pl

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import MAX_SPELLED_ROWS, format_cell
from regress_gui.files.parsing.texts import (
    encode_texts,
    find_distinct_texts,
    match_texts,
    strip_texts,
)

_MAX_DISTINCT = 2_000
_MAX_INTEGER_ROWS = 50_000
_PLAIN_NUMBER = re.compile(r"[-+]?\d*\.?\d+(?:[eEdD][-+]?\d+)?")
_MAY_DIFFER = r"^-?(?:0\d|[.,+]|\d*[.,](?:0000|\d*0$)|[\d.,]{16}|[\d.,]*[eEdD])"
_IDENTIFIER = r"^(?:0\d+|\d{16,})$"  # a float would lose its leading zeros or its last digits


class SpellingTracker:
    """Tracks one column. Past the first rows, it stays active only while the values repeat."""

    def __init__(self, *, may_hold_labels: bool) -> None:
        self.is_active, self._may_hold_labels = True, may_hold_labels
        self._distinct: set[str] = set()
        self._row_count = 0

    def attach_spellings(self, cells: Cells, texts: pl.Series, decimal_mark: str) -> Cells:
        """Return `cells` with each of `texts` that differs from its formatted number."""
        if not self._may_hold_labels and self._row_count + len(texts) > MAX_SPELLED_ROWS:
            self.is_active = False
            return cells
        distinct, first_rows = find_distinct_texts(texts := strip_texts(texts))
        if not (self._may_hold_labels and match_texts(distinct, _IDENTIFIER).any()):
            self._count_distinct(distinct, len(texts))
        if not self.is_active:
            return cells
        spellings, may_differ = {}, match_texts(distinct, _MAY_DIFFER)
        values = cells.values[first_rows[may_differ]].tolist()
        for text, value in zip(compress(distinct.to_list(), may_differ), values, strict=True):
            spelling = text.translate(str.maketrans(",.", ".,")) if decimal_mark == "," else text
            if format_cell(value) not in ("", spelling) and _PLAIN_NUMBER.fullmatch(spelling):
                spellings[text] = spelling
        if not spellings:
            return cells
        indices = encode_texts(texts, list(spellings))
        codes = np.where(indices < 0, 0, indices + len(cells.labels)).astype(np.uint32)
        codes = codes if cells.codes is None else np.maximum(codes, cells.codes)
        return Cells(cells.values, codes, (*cells.labels, *spellings.values()))

    def restart(self) -> None:
        """Prepare for another pass over the same rows."""
        self._distinct, self._row_count = set(), 0

    def _count_distinct(self, distinct: pl.Series, row_count: int) -> None:
        self._distinct.update(distinct.head(_MAX_DISTINCT + 1).to_list())
        self._row_count += row_count
        self.is_active = self._row_count <= MAX_SPELLED_ROWS or len(self._distinct) <= _MAX_DISTINCT
        # Parsing text is slow, and a long run of plain integers is unlikely to change its form.
        if self._row_count > _MAX_INTEGER_ROWS and all(map(str.isdigit, self._distinct - {""})):
            self.is_active = False
