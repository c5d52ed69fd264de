"""Render PDF and PNG with typst. Content is passed as JSON, so text is never parsed as markup."""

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
from regress_gui.report.settings import FigureSettings, Paper

_HAN_CHARACTER = re.compile("[\u4e00-\u9fff]")


def render_report_pdf(report: Report, paper: Paper) -> bytes:
    return _compile_template("report.typ", report.to_dict() | {"paper": paper}, "pdf")[0]


def render_report_pages(report: Report, paper: Paper, dpi: float) -> list[bytes]:
    """Render each page of the PDF as a PNG."""
    return _compile_template("report.typ", report.to_dict() | {"paper": paper}, "png", dpi)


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
    return {"svg": svg, "width": settings.width, "height": settings.height}


def _compile_template(
    template_name: str,
    content: dict[str, Any],
    output_format: Literal["pdf", "png"],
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
        format=output_format,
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
