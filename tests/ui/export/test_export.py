"""Exporting and copying, by the keys and the mouse."""

import subprocess
import sys
import threading

import pytest
from PIL import Image
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regress_gui.report import exporters
from regress_gui.report.settings import ReportSection
from tests.report.cases import SPRING
from tests.user import CTRL, SHIFT, Key, enter_file_name, press_button


@pytest.fixture
def spring(user, tmp_path):
    (path := tmp_path / "spring.csv").write_text(SPRING)
    user.window.opener.open_file(path)
    user.wait_until_idle()
    return path


def press_enter(dialog):
    QTest.keyClick(dialog.focusWidget(), Key.Key_Return)


def press_escape(dialog):
    QTest.keyClick(dialog.focusWidget(), Key.Key_Escape)


def open_by_mnemonics(user, title, letters):
    """Go through a menu and its submenu by their underlined letters."""
    user.press_key(title[0].lower(), Qt.KeyboardModifier.AltModifier)
    for letter in letters:
        QTest.keyClick(QApplication.activePopupWidget(), letter)
    user.wait_until_idle()


def export_report(user, path, answer=press_enter):
    """Export a PDF, and give its text without white space."""
    user.expect_dialogs(answer, enter_file_name(path))
    user.press_key(Key.Key_E, CTRL)
    user.wait_until_idle()
    pages = PdfReader(path.with_suffix(".pdf")).pages
    return "".join("".join(page.extract_text() for page in pages).split())


def test_pdf_takes_shortcut_enter_and_name(user, spring, tmp_path):
    text = export_report(user, tmp_path / "mine")
    assert "y=0.3786x+12.35" in text
    assert "regress-fitspring.csv" in text
    assert not PdfReader(tmp_path / "mine.pdf").metadata.author
    assert user.notice == "Exported mine.pdf."


def test_edited_data_has_command_only_once_it_is_saved(user, spring, tmp_path):
    user.click_points((470, 110))
    text = export_report(user, tmp_path / "a.pdf")
    assert "1pointaddedbymouse" in text
    assert "regress-fit" not in text
    user.expect_dialogs(enter_file_name(tmp_path / "work"))
    user.press_key(Key.Key_S, CTRL)
    user.wait_until_idle()
    assert export_report(user, tmp_path / "b.pdf").endswith("regress-fitwork.regress")


def test_preview_follows_form_and_form_is_persisted(open_window, user, spring, tmp_path):
    def fill_form(dialog):
        user.wait_until(lambda: dialog.preview.pages)
        (before,) = dialog.preview.pages
        user.type_text("Springs\tA. Pupil\tDay two")
        user.click_button(dialog.form.section_boxes[ReportSection.DATA])
        user.choose_option(dialog.form.paper, "Letter")

        def get_preview_shape():
            page = dialog.preview.pages[0]
            return round(page.height() / page.width(), 2)

        user.wait_until(lambda: get_preview_shape() == round(11 / 8.5, 2))
        assert dialog.preview.pages[0] != before
        user.click_button(dialog.export_button)

    text = export_report(user, tmp_path / "a.pdf", fill_form)
    assert text.startswith("SpringsA.Pupil")
    assert "Daytwo" in text
    assert "Fitted" not in text
    assert export_report(user, tmp_path / "b.pdf") == text

    other = open_window()
    other.click_points((1, 2), (3, 4), (5, 7))
    text = export_report(other, tmp_path / "c.pdf")
    assert text.startswith("yvs.xA.Pupil")
    assert "Daytwo" not in text
    assert PdfReader(tmp_path / "c.pdf").pages[0].mediabox.width == 612


def test_figure_has_size_that_was_typed(user, spring, tmp_path):
    def fill_form(dialog):
        user.type_text("\t127\t254\t100")
        press_enter(dialog)

    user.expect_dialogs(fill_form, enter_file_name(tmp_path / "figure"))
    user.press_key(Key.Key_E, CTRL | SHIFT)
    user.wait_until_idle()
    with Image.open(tmp_path / "figure.png") as image:
        assert image.size == (500, 1000)


def test_figure_too_large_to_make_says_so_in_preview(user, spring):
    observations = []

    def fill_form(dialog):
        user.type_text("\t500\t500\t1200")
        user.wait_until(lambda: not dialog.export_button.isEnabled())
        observations.append(dialog.preview.message)
        press_escape(dialog)

    user.expect_dialogs(fill_form)
    user.press_key(Key.Key_E, CTRL | SHIFT)
    assert "Lower its size" in observations[0]


@pytest.mark.parametrize(("letters", "name"), [("pd", "a.csv"), ("pw", "a.xlsx"), ("pp", "a.py")])
def test_data_exports_prompt_only_for_file_name(user, spring, tmp_path, letters, name):
    user.expect_dialogs(enter_file_name(tmp_path / "a"))
    open_by_mnemonics(user, "File", letters)
    assert (tmp_path / name).stat().st_size


@pytest.mark.parametrize("saved", [False, True])
def test_file_that_was_opened_is_never_replaced(user, spring, tmp_path, saved):
    if saved:
        user.expect_dialogs(enter_file_name(tmp_path / "work"))
        user.press_key(Key.Key_S, CTRL)
        user.wait_until_idle()
    user.expect_dialogs(enter_file_name(spring), press_button("Yes"))
    open_by_mnemonics(user, "File", "pd")
    assert "the input data file" in user.notice
    assert spring.read_text() == SPRING


def test_cancel_stops_export_and_leaves_no_file(user, spring, tmp_path, monkeypatch):
    on_continue, build = threading.Event(), exporters.build_report
    monkeypatch.setattr(
        exporters, "build_report", lambda *given: on_continue.wait(30) and build(*given)
    )
    user.expect_dialogs(press_enter, enter_file_name(tmp_path / "slow.pdf"))
    user.press_key(Key.Key_E, CTRL)
    user.wait_until(user.window.status.cancel_link.isVisible)
    user.click_button(user.window.status.cancel_link)
    on_continue.set()
    user.wait_until_idle()
    assert not list(tmp_path.glob("*slow*"))


def test_export_without_fit_reports_reason(user):
    user.press_key(Key.Key_E, CTRL)
    assert user.notice == "There is no fit yet. There are no points to fit."


def test_every_form_reaches_clipboard(user):
    user.click_points((1, 2), (2, 4), (3, 6))

    def copy_and_read(letter):
        open_by_mnemonics(user, "Edit", f"s{letter}")
        return QApplication.clipboard().mimeData()

    assert copy_and_read("e").text() == "y = 2*x + 0"
    assert copy_and_read("l").text() == r"y = 2\,x + 0"
    assert copy_and_read("o").text() == "=2*A2+0"
    assert copy_and_read("s").text().startswith("Regression of y on x")
    assert "Slope m\t2\t" in copy_and_read("r").text()
    assert "<table" in QApplication.clipboard().mimeData().html()
    assert copy_and_read("f").hasImage()
    assert QApplication.clipboard().image().width() == round(160 / 25.4 * 300)


def test_launch_loads_nothing_that_only_files_and_exports_need():
    code = "import sys, regress_gui.ui.shell.main_window; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    heavy = {b"typst", b"jinja2", b"openpyxl", b"regress_gui.report.content.sections"}
    heavy |= {b"polars", b"scipy", b"PIL.Image"}
    assert heavy.isdisjoint(loaded.split())
