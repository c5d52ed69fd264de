"""Render a report as plain text for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from regress_gui.present.formatting.text import get_display_width, sanitize_text
from regress_gui.report.content.parts import (
    CommandPart,
    FormulaPart,
    Paragraph,
    Part,
    Report,
    StatisticList,
    Subheading,
    TablePart,
)
from regress_gui.report.writers.formula_text import get_cell_texts, render_formula_lines

_INDENT = "  "
_LINE_WIDTH = 96


def render_text(report: Report) -> str:
    lines = [
        report.title,
        *_wrap_paragraph(" · ".join(filter(None, [report.author, *report.provenance]))),
    ]
    for note in report.notes:
        lines += ["", *_wrap_paragraph(note)]
    if report.equation:
        statistics = (f"{item.name} = {item.value}" for item in report.key_statistics)
        lines += ["", _INDENT + report.equation, _INDENT + "    ".join(statistics)]
    for section in report.sections:
        lines += ["", section.title] if section.title else []
        for index, part in enumerate(section.parts):
            is_continuation = isinstance(
                part, Paragraph | CommandPart | FormulaPart
            ) and isinstance(section.parts[index - 1], Paragraph | Subheading | FormulaPart)
            if (index and not is_continuation) or not (index or section.title):
                lines.append("")
            lines += (_INDENT + line for line in _render_part(part))
    return "".join(f"{sanitize_text(line).rstrip()}\n" for line in lines)


def align_columns(rows: Sequence[Sequence[str]], text_columns: Sequence[int]) -> Iterator[str]:
    """Yield `rows` as lines, with `text_columns` left-aligned and the others right-aligned."""
    cells = [[sanitize_text(cell) for cell in row] for row in rows]
    column_widths = [max(map(get_display_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padding = [
            " " * (column_width - get_display_width(cell))
            for cell, column_width in zip(row, column_widths, strict=True)
        ]
        padded = (
            cell + padding[k] if k in text_columns else padding[k] + cell
            for k, cell in enumerate(row)
        )
        yield "  ".join(padded).rstrip()


def _render_part(part: Part) -> list[str]:
    match part:
        case Paragraph(text=text, style="warning"):
            return _wrap_paragraph(f"! {text}", "  ")
        case Paragraph(text=text) | Subheading(text=text):
            return _wrap_paragraph(text)
        case StatisticList(statistics=statistics):
            return list(align_columns([(item.name, item.value) for item in statistics], (0, 1)))
        case TablePart(header=header, rows=rows, text_columns=text_columns):
            return list(align_columns([header, *rows], text_columns))
        case FormulaPart(expression=expression) if expression.kind == "table":
            return [2 * _INDENT + line for line in align_columns(get_cell_texts(expression), ())]
        case FormulaPart(expression=expression):
            return [
                2 * _INDENT + line for line in render_formula_lines(expression, _LINE_WIDTH - 4)
            ]
        case CommandPart(arguments=arguments):
            return [" ".join(arguments)]
    return []


def _wrap_paragraph(text: str, hanging_indent: str = "") -> list[str]:
    return textwrap.wrap(
        sanitize_text(text),
        _LINE_WIDTH,
        subsequent_indent=hanging_indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
