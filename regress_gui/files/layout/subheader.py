"""Join a header on two rows, such as `Conc,Abs,,` over `(mM),1,2,3`, into one row of names."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from regress_gui.core.data.column import Column
from regress_gui.files.layout.names import append_unit, is_bracketed, is_units_row
from regress_gui.files.layout.records import TextRow
from regress_gui.files.layout.vocabulary import find_quantity
from regress_gui.files.parsing.numbers import is_unit_symbol, split_unit


@dataclass(frozen=True)
class _Heading:
    """A name in the upper row, and the `cells` under it from the column index `start`."""

    name: str
    start: int
    cells: list[str]

    @property
    def is_merged(self) -> bool:
        return any(self.cells[1:])

    @property
    def has_units(self) -> bool:
        """Whether `cells` are units. Bare ones, such as `A`, must repeat or be of a quantity."""
        cells = [cell for cell in self.cells if cell]
        allows_bare = len(set(cells)) < len(cells) or bool(find_quantity(self.name))
        return all(is_bracketed(cell) or (allows_bare and is_unit_symbol(cell)) for cell in cells)

    def list_column_names(self) -> list[str]:
        """Return a name for each of `cells`."""
        column, has_units = Column(self.name), self.has_units
        names = [
            append_unit(self.name, cell)
            if has_units
            else append_unit(f"{column.quantity} {cell}".strip(), column.unit)
            for cell in self.cells
        ]
        return [name if self.cells[index] or index == 0 else "" for index, name in enumerate(names)]


def merge_header_rows(rows: Sequence[TextRow], header_row: int | None) -> list[TextRow]:
    """Return `rows` with each header on two rows as one, unless the second is `header_row`."""
    merged, below = list(rows), None
    for index in reversed(range(len(rows) - 2)):
        upper, lower, following = rows[index : index + 3]
        below = following if any(following.cells) else below
        is_adjacent = lower.line == upper.line + 1 != header_row
        if below and is_adjacent and _is_subheader(upper, lower, below):
            names = [name for h in _list_headings(upper, lower) for name in h.list_column_names()]
            merged[index : index + 2] = [TextRow(upper.line, names, f"{upper.text}\n{lower.text}")]
    return merged


def _list_headings(upper: TextRow, lower: TextRow) -> list[_Heading]:
    """Group the cells of `lower`. A merged cell of `upper` is followed by blanks, or by copies."""
    headings: list[_Heading] = []
    for index, (name, cell) in enumerate(zip_longest(upper.cells, lower.cells, fillvalue="")):
        if headings and (not name or (cell and name == headings[-1].name)):
            headings[-1].cells.append(cell)
        else:
            headings.append(_Heading(name, index, [cell]))
    return headings


def _is_subheader(upper: TextRow, lower: TextRow, below: TextRow) -> bool:
    """Return whether `lower` divides some headings of `upper`, and has at most a unit for others.

    `below` is the next row that is not blank.
    """
    if not upper.is_names or upper.is_comment or lower.is_comment or is_units_row(upper):
        return False
    headings = _list_headings(upper, lower)
    is_merged = any(heading.is_merged for heading in headings)
    undivided = upper.text_columns & {
        heading.start
        for heading in headings
        if not (cell := heading.cells[0])
        or (heading.has_units and not heading.is_merged and (is_merged or is_bracketed(cell)))
    }
    if lower.value_columns:
        is_names = is_merged and _are_values_names(lower, below, undivided)
    else:
        is_names = bool(lower.text_columns) and (is_merged or not is_units_row(lower))
    is_over_data = is_units_row(below) or (
        bool(below.value_columns) and undivided <= below.text_columns | below.value_columns
    )
    return bool(undivided) and is_names and is_over_data


def _are_values_names(row: TextRow, below: TextRow, ignored_columns: frozenset[int]) -> bool:
    """Return whether the cells of `row` count from 1, or have units that those `below` lack."""
    cells = [cell for index, cell in enumerate(row.cells) if cell and index not in ignored_columns]
    return cells[:2] == ["1", "2"] or (
        all(split_unit(cell)[1] for cell in cells)
        and not any(split_unit(below.cells[index])[1] for index in below.value_columns)
    )
