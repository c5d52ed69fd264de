"""The writer of each export format. Every file is written atomically."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.inference.queries import QueryResults, evaluate_queries
from regress_gui.files.atomic import write_atomically
from regress_gui.i18n.conventions import NEUTRAL, use_conventions, use_language
from regress_gui.report.content.sections import build_report
from regress_gui.report.settings import (
    DPI_RANGE,
    ExportSettings,
    FigureSettings,
    PageSize,
    select_fitted_series,
)
lazy from regress_gui.files.formats.csv_writer import write_csv
lazy from regress_gui.report.content.fitted_table import build_fitted_table
lazy from regress_gui.report.figure.figure import render_figure_svg
lazy from regress_gui.report.writers import typeset
lazy from regress_gui.report.writers.script import write_script
lazy from regress_gui.report.writers.templates import load_template

_Writer = Callable[[Snapshot, Path, ExportSettings, Progress], None]
_Renderer = Callable[[Snapshot, ExportSettings, Progress], bytes]


def render_figure_png(
    snapshot: Snapshot, settings: FigureSettings, progress: Progress = ignore_progress
) -> bytes:
    return typeset.convert_svg_to_image(
        _validate_and_render_figure(snapshot, settings, progress), settings, "PNG"
    )


def render_preview(
    snapshot: Snapshot,
    settings: ExportSettings,
    pixel_width: int,
    progress: Progress = ignore_progress,
) -> list[bytes]:
    """Render the export for `settings` as PNG images about `pixel_width` pixels wide."""
    if not settings.figure_only:
        return render_print_preview(snapshot, settings, pixel_width, progress)
    settings.figure.validate_size()
    dpi = min(
        max(round(pixel_width * 25.4 / settings.figure.width), DPI_RANGE[0]), settings.figure.dpi
    )
    with use_language(settings.language):
        return [render_figure_png(snapshot, replace(settings.figure, dpi=dpi), progress)]


def render_print_preview(
    snapshot: Snapshot, settings: ExportSettings, pixel_width: int, progress: Progress
) -> list[bytes]:
    """Render the printed pages as PNG images `pixel_width` pixels wide."""
    page_size = settings.page_size
    dpi = pixel_width * 25.4 / page_size[0]
    return render_pages(snapshot, settings, page_size, "png", progress, dpi)


def render_pages(
    snapshot: Snapshot,
    settings: ExportSettings,
    page_size: PageSize,
    page_format: typeset.PageFormat,
    progress: Progress,
    dpi: float | None = None,
) -> list[bytes]:
    """Render the report on pages of `page_size`; with `figure_only`, the figure fitted to one."""
    with use_language(settings.language):
        if settings.figure_only:
            svg = _validate_and_render_figure(snapshot, settings.figure, progress)
            return typeset.render_figure_page(svg, page_size, page_format, dpi)
        report = build_report(snapshot, settings, progress)
        return typeset.render_report(report, page_size, page_format, dpi)


def _validate_and_render_figure(
    snapshot: Snapshot, settings: FigureSettings, progress: Progress
) -> str:
    settings.validate_size()
    settings = select_fitted_series(snapshot, settings)
    analysis = snapshot.get_analysis(settings.active_series)
    query_results = (
        evaluate_queries(analysis, scale_progress(progress, 0, 0.1))
        if analysis.queries.extreme_lines
        else QueryResults()
    )
    return render_figure_svg(snapshot, query_results, settings, scale_progress(progress, 0.1, 1))


def _render_pdf(snapshot: Snapshot, settings: ExportSettings, progress: Progress) -> bytes:
    if settings.figure_only:
        svg = _validate_and_render_figure(snapshot, settings.figure, progress)
        return typeset.convert_svg_to_pdf(svg, settings.figure)
    return render_pages(snapshot, settings, settings.page_size, "pdf", progress)[0]


def _render_html(snapshot: Snapshot, settings: ExportSettings, progress: Progress) -> bytes:
    report = build_report(snapshot, settings, progress)
    return load_template("report.html").render(report.to_dict()).encode()


def _render_svg(snapshot: Snapshot, settings: ExportSettings, progress: Progress) -> bytes:
    return _validate_and_render_figure(snapshot, settings.figure, progress).encode()


def _render_image(
    image_format: Literal["PNG", "TIFF"],
    snapshot: Snapshot,
    settings: ExportSettings,
    progress: Progress,
) -> bytes:
    svg = _validate_and_render_figure(snapshot, settings.figure, progress)
    return typeset.convert_svg_to_image(svg, settings.figure, image_format)


def _create_writer(render: _Renderer) -> _Writer:
    """Wrap `render`, which returns the content of a file, in an atomic writer."""

    def write_file(
        snapshot: Snapshot, path: Path, settings: ExportSettings, progress: Progress
    ) -> None:
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(render(snapshot, settings, scale_progress(progress, 0, 0.9)))
            progress(1.0)  # the last cancellation point

    return write_file


@use_conventions(NEUTRAL)
def export_csv(
    snapshot: Snapshot, path: Path, _settings: ExportSettings, progress: Progress
) -> None:
    write_csv(
        build_fitted_table(snapshot, scale_progress(progress, 0, 0.2)),
        path,
        scale_progress(progress, 0.2, 1),
    )


@use_conventions(NEUTRAL)
def export_script(
    snapshot: Snapshot, path: Path, _settings: ExportSettings, progress: Progress
) -> None:
    write_script(snapshot, path, progress)


export_pdf = _create_writer(_render_pdf)
export_html = _create_writer(_render_html)
export_svg = _create_writer(_render_svg)
export_png = _create_writer(partial(_render_image, "PNG"))
export_tiff = _create_writer(partial(_render_image, "TIFF"))
