"""Detect a transposed table, which has one variable in each row."""

from collections import Counter
from dataclasses import replace

import numpy as np

from regress_gui.files.layout.records import TextRow
from regress_gui.files.layout.vocabulary import find_quantity, mask_numbering
from regress_gui.files.options import AmbiguousInputError, ReadOptions
from regress_gui.files.parsing.cell_format import parse_candidates
from regress_gui.files.parsing.numbers import split_unit
from regress_gui.files.parsing.uncertainty import split_uncertainty
from regress_gui.i18n.messages import tr

_MAX_UNAMBIGUOUS_WIDTH = 8  # up to this many values, a row is a point unless shown otherwise


@np.errstate(all="ignore")
def detect_transposed(header: TextRow | None, data: list[TextRow], options: ReadOptions) -> bool:
    """Return whether each row is a variable, not a point; raise if both are equally likely."""
    rows = [row for row in (header, *data[:50]) if row and len(row.value_columns) > 1]
    if len(rows) < 2 or (length := len(first := _parse_row_values(rows[0]))) < 3:
        return False
    if header and _find_quantities([header.cells[i] for i in header.text_columns if i]):
        return False
    labels = [next(filter(None, r.cells[: min(r.value_columns)]), "") for r in rows]
    named = [_parse_row_values(rows[index]) for index in _find_quantities(labels) if index < 3]
    is_numbered = len(set(map(mask_numbering, labels))) == 1
    if (len(named) > 1 and length >= len(rows)) or any(
        len(values) > 3 and values in (sorted(values), sorted(values, reverse=True))
        for values in named
    ):
        return True
    if len(rows) == 2:
        evidence = length > 3, not is_numbered
        return all(evidence) if header and header.is_names else any(evidence)
    if header or length <= max(len(rows), 4):
        return False
    if first[0] != first[1] and np.allclose(np.diff(first), first[1] - first[0], atol=0):
        return True  # only a variable is evenly spaced
    if length <= max(_MAX_UNAMBIGUOUS_WIDTH, 3 * len(rows)) or (is_numbered and labels[0]):
        return False
    raise AmbiguousInputError(
        tr(
            "It has {row_count} rows of {length:,} values. Is each row a variable or a point?",
            row_count=len(rows),
            length=length,
        ),
        tr("It is ambiguous. Give --transpose for the first, or --no-transpose for the second."),
        (
            (tr("One variable in each row"), replace(options, transpose=True)),
            (tr("One point in each row"), replace(options, transpose=False)),
        ),
    )


def _find_quantities(names: list[str]) -> list[int]:
    """Return the indices of the `names` that denote a quantity that no other name denotes."""
    counts = Counter(quantities := list(map(find_quantity, names)))
    return [index for index, word in enumerate(quantities) if word and counts[word] == 1]


def _parse_row_values(row: TextRow) -> list[float]:
    """Return the values of `row`; [] unless one format fits them all, as it does a variable."""
    texts = (split_unit(split_uncertainty(row.cells[i])[0])[0] for i in sorted(row.value_columns))
    formats = zip(*map(parse_candidates, texts), strict=True)
    return next((list(values) for values in formats if not np.isnan(values).any()), [])
