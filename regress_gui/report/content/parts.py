"""The report's data model, which every renderer takes. Templates read its fields by name."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from regress_gui.i18n.conventions import get_conventions
from regress_gui.present.explain.notation import Node
from regress_gui.present.formatting.text import sanitize_text, truncate_text
from regress_gui.present.results.summary import Statistic
from regress_gui.present.results.tables import TextTable

_MAX_CELL_WIDTH = 200
_MAX_UNSPLIT_ROWS = 12


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["plain", "note", "warning"] = "plain"
    part_type: str = field(default="paragraph", init=False)


@dataclass(frozen=True)
class StatisticList:
    """A list of named statistics."""

    statistics: Sequence[Statistic]
    part_type: str = field(default="statistics", init=False)


@dataclass(frozen=True)
class TablePart:
    """A table whose `text_columns` are left-aligned and whose `muted_rows` are grey.

    If `is_splittable`, a renderer may split the rows into chunks placed side by side.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)
    muted_rows: Sequence[int] = ()
    is_splittable: bool = False
    part_type: str = field(default="table", init=False)

    @staticmethod
    def from_table(table: TextTable) -> TablePart:
        return TablePart(
            _truncate_cells(table.header),
            [_truncate_cells(row) for row in table.rows],
            table.text_columns,
            is_splittable=len(table.rows) > _MAX_UNSPLIT_ROWS,
        )


@dataclass(frozen=True)
class FigurePart:
    svg: str
    alt_text: str
    part_type: str = field(default="figure", init=False)


@dataclass(frozen=True)
class CommandPart:
    """A command line whose `arguments` are already quoted."""

    arguments: Sequence[str]
    part_type: str = field(default="command", init=False)


@dataclass(frozen=True)
class Subheading:
    text: str
    part_type: str = field(default="subheading", init=False)


@dataclass(frozen=True)
class FormulaPart:
    """A typeset `expression`, with its single-line `alt_text` for screen readers."""

    expression: Node
    alt_text: str
    part_type: str = field(default="formula", init=False)


Part = Paragraph | StatisticList | TablePart | FigurePart | CommandPart | Subheading | FormulaPart


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Report:
    """A complete report. `equation` is empty for a grouped fit, which has one per group."""

    title: str
    author: str
    date: str
    provenance: Sequence[str]
    notes: Sequence[str]
    equation: str
    key_statistics: Sequence[Statistic]
    sections: Sequence[Section]

    def to_dict(self) -> dict[str, Any]:
        """Return the report as JSON-compatible data, with all text sanitized."""
        return dict(_sanitize_strings(asdict(self))) | {
            "language": get_conventions().language.replace("_", "-")
        }


def _sanitize_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: item if key == "svg" else _sanitize_strings(item) for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_sanitize_strings(item) for item in value]
    return sanitize_text(value) if isinstance(value, str) else value


def _truncate_cells(cells: Iterable[str]) -> list[str]:
    return [truncate_text(cell, _MAX_CELL_WIDTH) for cell in cells]
