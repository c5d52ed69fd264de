"""Render a formula for a terminal, with matrices in rows and columns and long equations wrapped."""

from collections.abc import Iterator, Sequence

from regress_gui.present.explain.notation import Node, to_plain_text

_TextBlock = list[str]
"""Lines of equal length."""


def get_cell_texts(node: Node) -> list[list[str]]:
    return [[to_plain_text(cell) for cell in row.parts] for row in node.parts]


def render_formula_lines(formula: Node, max_width: int) -> Iterator[str]:
    """Yield the lines of `formula`, wrapping a side beyond `max_width` under the first relation."""
    left_side, *sides = (
        _join_horizontally([_render_node(node) for run in side.parts for node in run.parts])
        for side in formula.parts
    )
    line, indent = left_side, " " * min(len(left_side[0]), 16)
    for side in sides:
        if line is not left_side and len(line[0]) + len(side[0]) > max_width:
            yield from line
            line = [indent]
        line = _join_horizontally([line, side])
    yield from line


def _render_node(node: Node) -> _TextBlock:
    if node.kind != "matrix":
        return [to_plain_text(node)]
    rows = get_cell_texts(node)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    row_brackets = ["[]"] if len(rows) == 1 else ["⎡⎤", *["⎢⎥"] * (len(rows) - 2), "⎣⎦"]
    return [
        "  ".join(map(str.rjust, row, widths, strict=True)).join(brackets)
        for row, brackets in zip(rows, row_brackets, strict=True)
    ]


def _join_horizontally(blocks: Sequence[_TextBlock]) -> _TextBlock:
    """Concatenate `blocks` from left to right, centred vertically."""
    lines = [""] * max(map(len, blocks))
    for block in blocks:
        top = (len(lines) - len(block)) // 2
        for index in range(len(lines)):
            is_inside = 0 <= index - top < len(block)
            lines[index] += block[index - top] if is_inside else " " * len(block[0])
    return lines
