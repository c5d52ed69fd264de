"""String operations on a column of cells: by polars if it is long, else by Python.

A polars expression takes about 0.1 ms even for one cell, which a wide table pays for each column.
"""

import re

import numpy as np
import polars as pl

from regress_gui.core.data.arrays import Mask, RowIndices

_MIN_POLARS_CELLS = 500


def strip_texts(cells: pl.Series) -> pl.Series:
    """Return `cells` without surrounding whitespace, and with "" for null."""
    if len(cells) >= _MIN_POLARS_CELLS:
        return cells.str.strip_chars().fill_null("")
    texts = cells.to_list()
    stripped = [text.strip() if text else "" for text in texts]
    return cells if stripped == texts else pl.Series(stripped, dtype=pl.String)


def replace_in_texts(cells: pl.Series, replacements: dict[str, str]) -> pl.Series:
    """Replace each character that is a key of `replacements` with its value."""
    if len(cells) >= _MIN_POLARS_CELLS:
        return cells.str.replace_many(replacements)
    table = str.maketrans(replacements)
    return pl.Series([text and text.translate(table) for text in cells.to_list()], dtype=pl.String)


def match_texts(cells: pl.Series, pattern: str) -> Mask:
    """Return the mask of the `cells` that contain `pattern`, a regex valid in Python and Rust."""
    if len(cells) >= _MIN_POLARS_CELLS:
        return cells.str.contains(pattern).fill_null(value=False).to_numpy()
    texts = [text or "" for text in cells.to_list()] if cells.null_count() else cells.to_list()
    return np.fromiter(map(re.compile(pattern).search, texts), np.bool_, len(texts))


def find_distinct_texts(texts: pl.Series) -> tuple[pl.Series, RowIndices]:
    """Return the distinct `texts` in order of appearance, and the first row of each."""
    if len(texts) >= _MIN_POLARS_CELLS:
        rows = texts.arg_unique()
        return texts.gather(rows), rows.to_numpy().astype(np.intp)
    first_rows: dict[str, int] = {}
    for row, text in enumerate(texts.to_list()):
        first_rows.setdefault(text, row)
    if len(first_rows) < len(texts):
        texts = pl.Series(list(first_rows), dtype=pl.String)
    return texts, np.fromiter(first_rows.values(), np.intp)


def encode_texts(texts: pl.Series, labels: list[str]) -> RowIndices:
    """Return the index of each of `texts` in the distinct `labels`, or -1."""
    if len(texts) >= _MIN_POLARS_CELLS:
        indices = pl.Series(np.arange(len(labels)))
        return texts.replace_strict(labels, indices, default=-1).to_numpy()
    codes = {label: code for code, label in enumerate(labels)}
    return np.array([codes.get(text, -1) for text in texts.to_list()], np.intp)
