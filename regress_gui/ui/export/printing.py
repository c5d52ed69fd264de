"""Print rendered pages."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPageSize, QPainter
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.messages import tr

PRINT_DPI = 300


def ask_printer(parent: QWidget, name: str, page_size: QPageSize.PageSizeId) -> QPrinter | None:
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName(name)
    printer.setPageSize(QPageSize(page_size))
    dialog = QPrintDialog(printer, parent)
    dialog.setOption(QPrintDialog.PrintDialogOption.PrintPageRange, on=False)
    is_accepted = dialog.exec()
    dialog.deleteLater()
    return printer if is_accepted else None


def print_images(printer: QPrinter, pages: Sequence[QImage], *, is_figure: bool) -> None:
    """Print `pages` at PRINT_DPI, or scaled down to fit. A report has its own margins."""
    printer.setFullPage(not is_figure)
    painter = QPainter()
    if not painter.begin(printer):
        raise Refusal(tr("The printer could not be started."))
    with painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        area = painter.viewport()
        for index, page in enumerate(pages):
            if index:
                printer.newPage()
            scale = min(
                printer.resolution() / PRINT_DPI,
                area.width() / page.width(),
                area.height() / page.height(),
            )
            size = page.size().toSizeF() * scale
            painter.drawImage(QRectF(QPointF((area.width() - size.width()) / 2, 0), size), page)
