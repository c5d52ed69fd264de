"""The export formats. Adding one takes its writer and a row here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.messages import tr
lazy from regress_gui.core.analysis.snapshot import Snapshot
lazy from regress_gui.core.data.progress import Progress
lazy from regress_gui.report import exporters
lazy from regress_gui.report.settings import ExportSettings
lazy from regress_gui.report.writers.workbook import write_workbook

type Writer = Callable[[Snapshot, Path, ExportSettings, Progress], None]


@dataclass(frozen=True)
class ExportFormat:
    """`label` names the format in the dialog or menu that offers it, and `file_type` in a filter.

    A format that holds neither a report nor a figure is offered in the Export as menu.
    `get_writer` defers the import of the writer until it is used.
    """

    label: str
    file_type: str
    get_writer: Callable[[], Writer]
    holds_report: bool = False
    holds_figure: bool = False
    is_executable: bool = False  # opening the file may run it


EXPORT_FORMATS = {
    ".pdf": ExportFormat(
        "PDF", tr("PDF files"), lambda: exporters.export_pdf, holds_report=True, holds_figure=True
    ),
    ".html": ExportFormat(
        tr("Web page (HTML)"), tr("Web pages"), lambda: exporters.export_html, holds_report=True
    ),
    ".png": ExportFormat(
        tr("Image (PNG)"), tr("PNG images"), lambda: exporters.export_png, holds_figure=True
    ),
    ".tiff": ExportFormat(
        tr("Image (TIFF)"), tr("TIFF images"), lambda: exporters.export_tiff, holds_figure=True
    ),
    ".svg": ExportFormat(
        tr("Drawing (SVG)"), tr("SVG drawings"), lambda: exporters.export_svg, holds_figure=True
    ),
    ".csv": ExportFormat(
        tr("&Data with residuals (CSV)…"), tr("CSV files"), lambda: exporters.export_csv
    ),
    ".xlsx": ExportFormat(
        tr("&Workbook with data and results…"), tr("Workbooks"), lambda: write_workbook
    ),
    ".py": ExportFormat(
        tr("&Python script…"),
        tr("Python scripts"),
        lambda: exporters.export_script,
        is_executable=True,
    ),
}


def get_export_format(path: Path) -> ExportFormat:
    """Return the format for the suffix of `path`; raise Refusal if there is none."""
    suffix = ".tiff" if path.suffix.lower() == ".tif" else path.suffix.lower()
    if suffix not in EXPORT_FORMATS:
        raise Refusal(
            tr(
                "Could not write {file}: its name must end in one of {items}.",
                file=path.name,
                items=", ".join(EXPORT_FORMATS),
            )
        )
    return EXPORT_FORMATS[suffix]
