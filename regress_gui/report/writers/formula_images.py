"""Render formulas as images for the screen. typst releases the GIL while it compiles."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import typst

from regress_gui.present.explain.notation import Node, Term
from regress_gui.present.plot.theme import Theme
from regress_gui.report.writers.typeset import get_template_path, load_fonts

_EDGE_QUERY = """query(<edge>).map(edge => {
  let position = edge.location().position()
  (edge.value, position.page - 1, position.x.pt(), position.y.pt())
})"""


@dataclass(frozen=True)
class FormulaStyle:
    """Rendering options. Lengths are in logical pixels, each `pixel_ratio` image pixels wide."""

    width: int
    font_size: float
    pixel_ratio: float
    theme: Theme


@dataclass(frozen=True)
class TermBounds:
    """The position of a term in the image of its formula."""

    term: str
    left: float
    right: float
    baseline: float


@dataclass(frozen=True)
class FormulaImage:
    png: bytes
    term_bounds: Sequence[TermBounds]

    @property
    def height(self) -> int:
        """The height in image pixels, read from the PNG header."""
        return int.from_bytes(self.png[20:24])


def render_formula_images(formulas: Sequence[Node], style: FormulaStyle) -> list[FormulaImage]:
    """Render `formulas`, with data terms in the point colour and fit terms in the line colour."""
    theme = style.theme
    colours = dict.fromkeys((Term.X, Term.Y), theme.point)
    colours |= dict.fromkeys((Term.SLOPE, Term.INTERCEPT, Term.LINE), theme.line)
    content = {
        "width": style.width,
        "font_size": style.font_size,
        "text_colour": theme.text,
        "colours": colours,
    }
    compiler = typst.Compiler(
        get_template_path("formulas.typ"),
        font_paths=load_fonts(),
        sys_inputs={"content": json.dumps(content | {"formulas": formulas})},
    )
    output: bytes | list[bytes] | None = compiler.compile(format="png", ppi=72 * style.pixel_ratio)
    pages = output if isinstance(output, list) else [output or b""]
    edges = json.loads(compiler.eval(_EDGE_QUERY))
    term_bounds: list[list[TermBounds]] = [[] for _ in formulas]
    for (term, page, left, baseline), (*_, right, _) in zip(edges[::2], edges[1::2], strict=True):
        term_bounds[page].append(TermBounds(term, left, right, baseline))
    return list(map(FormulaImage, pages, term_bounds, strict=True))
