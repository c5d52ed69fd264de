"""The print preview, and what reaches a file or a printer."""

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog

from regress_gui.core.data.progress import ignore_progress
from regress_gui.report.exporters import render_pages
from regress_gui.report.settings import ExportSettings, FigureSettings, ReportSection
from regress_gui.ui.export.page_painter import paint_page
from regress_gui.ui.export.printing import paint_pages
from tests.report.cases import SPRING, open_case
from tests.user import CTRL, SHIFT, Key

A4 = (210.0, 297.0)


@pytest.fixture
def snapshot(tmp_path):
    return open_case(tmp_path, SPRING)[0]


def print_to_file(path):
    def accept_dialog(dialog):
        dialog.printer().setOutputFileName(str(path))
        QDialog.done(dialog, QDialog.DialogCode.Accepted)

    return accept_dialog


def assert_whole_page_in_view(user, dialog):
    user.wait_until(lambda: dialog.preview.pages)
    assert dialog.preview.viewport().rect().contains(dialog.preview.get_page_rectangle(0))


def test_figure_is_previewed_and_fills_a_landscape_page(user, tmp_path):
    user.open_example("A spring")

    def accept_preview(dialog):
        assert_whole_page_in_view(user, dialog)
        user.choose_option(dialog.form.paper, "A4")
        user.click_button(dialog.export_button)

    user.expect_dialogs(accept_preview, print_to_file(tmp_path / "a.pdf"))
    user.press_key(Key.Key_P, CTRL)
    user.wait_until_idle()
    (page,) = PdfReader(tmp_path / "a.pdf").pages
    assert [page.mediabox.width, page.mediabox.height] == pytest.approx([842, 595], abs=1)
    assert not page.images
    assert "Mass (g)" in page.extract_text()


def test_preview_of_tall_figure_shows_all_of_it(user):
    user.open_example("A spring")

    def fill_form(dialog):
        user.type_text("\t100\t200\t")
        user.wait_until(lambda: any(p.height() > p.width() for p in dialog.preview.pages))
        assert_whole_page_in_view(user, dialog)
        QTest.keyClick(dialog.focusWidget(), Key.Key_Escape)

    user.expect_dialogs(fill_form)
    user.press_key(Key.Key_E, CTRL | SHIFT)


def test_printing_never_replaces_the_data_file(user, tmp_path):
    (path := tmp_path / "spring.csv").write_text(SPRING)
    user.drop_file(path)
    user.expect_dialogs(lambda d: user.click_button(d.export_button), print_to_file(path))
    user.press_key(Key.Key_P, CTRL | SHIFT)
    user.wait_until_idle()
    assert "the input data file" in user.notice
    assert path.read_text() == SPRING


def test_printer_receives_vectors_and_the_text_of_the_figure(qapp, snapshot, tmp_path):
    settings = ExportSettings(sections=frozenset({ReportSection.FIGURE}))
    pages = render_pages(snapshot, settings, A4, "svg", ignore_progress)
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setOutputFileName(str(tmp_path / "a.pdf"))
    paint_pages(printer, pages * 2)
    printed = PdfReader(tmp_path / "a.pdf").pages
    assert len(printed) == 2 * len(pages)
    assert not printed[0].images
    assert "Mass(g)" in "".join(printed[0].extract_text().split())


def test_printer_does_not_outline_filled_paths(qapp, tmp_path):
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setOutputFileName(str(tmp_path / "a.pdf"))
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M0 0L5 5H0Z"/></svg>'
    paint_pages(printer, [svg])
    operations = PdfReader(tmp_path / "a.pdf").pages[0].get_contents().operations
    assert [name for _, name in operations if name in (b"f", b"f*", b"S", b"B")] == [b"f"]


@pytest.mark.parametrize("is_figure", [True, False])
def test_painted_page_matches_that_of_typst(qapp, snapshot, is_figure):
    settings = ExportSettings(
        sections=frozenset({ReportSection.FIGURE, ReportSection.DIAGNOSTIC_PLOTS}),
        figure=FigureSettings(view=((100, 400), (60, 120))),  # the line leaves the plot
        figure_only=is_figure,
    )
    pngs, svgs = (
        render_pages(snapshot, settings, A4, name, ignore_progress, 100) for name in ("png", "svg")
    )
    for png, svg in zip(pngs, svgs, strict=True):
        expected = QImage.fromData(png)
        actual = QImage(expected.size(), QImage.Format.Format_RGB32)
        actual.fill(QColor("white"))
        with QPainter(actual) as painter:
            paint_page(painter, svg, QRectF(actual.rect()))
        # The two may choose different fonts for the figure, so the means of blocks are compared.
        assert abs(compute_block_means(actual) - compute_block_means(expected)).max() < 16


def compute_block_means(image, side=40):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    blue = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1) & 0xFF
    rows, columns = image.height() // side, image.width() // side
    return (
        blue[: rows * side, : columns * side].reshape(rows, side, columns, side).mean(axis=(1, 3))
    )
