"""Render pages with typst. Content is passed as JSON, so text is never parsed as markup."""

import io
import json
import re
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import typst
lazy from PIL import Image

from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.messages import tr
from regress_gui.report.content.parts import Report
from regress_gui.report.settings import FigureSettings, PageSize

_HAN_CHARACTER = re.compile("[\u4e00-\u9fff]")
_PRINT_MARGIN_MM = 15.0

type PageFormat = Literal["pdf", "png", "svg"]
"""A PDF holds all pages; the other formats give one file for each page."""


def render_report(
    report: Report, page_size: PageSize, page_format: PageFormat, dpi: float | None = None
) -> list[bytes]:
    content = report.to_dict() | {"page_size": page_size}
    return _compile_template("report.typ", content, page_format, dpi)


def render_figure_page(
    svg: str, page_size: PageSize, page_format: PageFormat, dpi: float | None = None
) -> list[bytes]:
    """Render `svg` as large as the margins of the page allow, in its centre."""
    content = {"svg": svg, "page_size": page_size, "margin": _PRINT_MARGIN_MM}
    return _compile_template("figure.typ", content, page_format, dpi)


def convert_svg_to_pdf(svg: str, settings: FigureSettings) -> bytes:
    return _compile_template("figure.typ", _build_figure_content(svg, settings), "pdf")[0]


def convert_svg_to_image(
    svg: str, settings: FigureSettings, image_format: Literal["PNG", "TIFF"]
) -> bytes:
    """Render `svg` without transparency, and record its resolution in the file."""
    (png,) = _compile_template(
        "figure.typ", _build_figure_content(svg, settings), "png", settings.dpi
    )
    options = {"compression": "tiff_lzw"} if image_format == "TIFF" else {"compress_level": 3}
    with Image.open(io.BytesIO(png)) as image:
        image.convert("RGB").save(
            output := io.BytesIO(), image_format, dpi=(settings.dpi, settings.dpi), **options
        )
    return output.getvalue()


def _build_figure_content(svg: str, settings: FigureSettings) -> dict[str, Any]:
    return {"svg": svg, "page_size": (settings.width, settings.height), "margin": 0}


def _compile_template(
    template_name: str,
    content: dict[str, Any],
    page_format: PageFormat,
    dpi: float | None = None,
) -> list[bytes]:
    data = json.dumps(content, ensure_ascii=False)
    if _HAN_CHARACTER.search(data) and not _has_chinese_font():
        raise Refusal(
            tr(
                "No installed font has Chinese characters. Install Noto Sans CJK SC "
                "(on Linux, the package fonts-noto-cjk) and restart, or export as HTML or SVG."
            )
        )
    output: bytes | list[bytes] = typst.compile(
        get_template_path(template_name),
        font_paths=load_fonts(),
        format=page_format,
        ppi=dpi,
        sys_inputs={"content": data},
    )
    return output if isinstance(output, list) else [output]


def _has_chinese_font() -> bool:
    """typst reports no missing glyph, but it then draws the same box for any two characters."""
    first, second = (
        typst.compile(
            f"#set page(width: auto, height: auto)\n{character}".encode(),
            font_paths=load_fonts(),
            format="svg",
        )
        for character in "斜率"
    )
    return bool(first != second)


def get_template_path(template_name: str) -> str:
    """Return the path of `template_name`. typst needs a path to resolve the template's imports."""
    return str(files("regress_gui.resources").joinpath("templates", template_name))


@cache
def load_fonts() -> typst.Fonts:
    """Load the fonts once: unlike compilation, the search for system fonts holds the GIL."""
    return typst.Fonts(include_system_fonts=True)
