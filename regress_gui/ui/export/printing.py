"""Print the report or the figure as vectors, on the paper that the print dialog chose."""

from pathlib import Path

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPainter
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, scale_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.files.atomic import write_atomically
from regress_gui.i18n.messages import tr
from regress_gui.report.export import check_source_name
from regress_gui.report.exporters import render_pages
from regress_gui.report.settings import ExportSettings, PageSize
from regress_gui.ui.export.page_painter import paint_page


def ask_printer(parent: QWidget, name: str, page_size: PageSize) -> QPrinter | None:
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName(name)
    printer.setPageSize(QPageSize(QSizeF(*sorted(page_size)), QPageSize.Unit.Millimeter))
    if page_size[0] > page_size[1]:
        printer.setPageOrientation(QPageLayout.Orientation.Landscape)
    dialog = QPrintDialog(printer, parent)
    dialog.setOption(QPrintDialog.PrintDialogOption.PrintPageRange, on=False)
    is_accepted = dialog.exec()
    dialog.deleteLater()
    return printer if is_accepted else None


def print_snapshot(
    printer: QPrinter, snapshot: Snapshot, settings: ExportSettings, progress: Progress
) -> None:
    """Print to paper or to a file. A file gets typst's own PDF, whose text can be searched."""
    paper = printer.pageLayout().fullRect(QPageLayout.Unit.Millimeter)
    page_size, progress = (paper.width(), paper.height()), scale_progress(progress, 0, 0.9)
    if printer.outputFormat() is QPrinter.OutputFormat.PdfFormat and printer.outputFileName():
        check_source_name(path := Path(printer.outputFileName()), snapshot.document)
        (pdf,) = render_pages(snapshot, settings, page_size, "pdf", progress)
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(pdf)
    else:
        paint_pages(printer, render_pages(snapshot, settings, page_size, "svg", progress))


def paint_pages(printer: QPrinter, pages: list[bytes]) -> None:
    """Paint each of the SVG `pages`, which have their own margins, on a whole sheet."""
    printer.setFullPage(True)
    painter = QPainter()
    if not painter.begin(printer):
        raise Refusal(tr("The printer could not be started."))
    with painter:
        for index, page in enumerate(pages):
            if index:
                printer.newPage()
            paint_page(painter, page, QRectF(painter.viewport()))
