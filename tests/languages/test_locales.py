import json
import re
import sys
from importlib.resources import files

import pytest
import typst
from pypdf import PdfReader
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regress_gui.cli import main
from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.formula import normalize_decimal_marks
from regress_gui.files.loader import open_document
from regress_gui.files.options import AUTOMATIC
from regress_gui.files.parsing.cell import parse_entry
from regress_gui.files.paste import apply_locale, read_pasted
from regress_gui.files.project.project_file import save_project
from regress_gui.i18n.conventions import (
    NEUTRAL,
    Conventions,
    set_process_conventions,
    use_conventions,
)
from regress_gui.report.export import export_results
from regress_gui.report.writers import clipboard, typeset
from tests.report.cases import SPRING, open_case
from tests.user import CTRL, Key, enter_file_name, enter_text

GERMAN = Conventions("de", ",", ".")
# y = 1.5 x + 0.25, with residuals of +0.25, -0.25, -0.25 and +0.25.
DATA = "时间,温度\n1,2\n2,3\n3,4.5\n4,6.5\n5,oops\n"


@pytest.fixture
def run_in_locale(tmp_path, monkeypatch, capsys):
    (tmp_path / "a.csv").write_text(DATA, "utf-8")
    monkeypatch.chdir(tmp_path)

    def run_command(locale_name, *arguments):
        if sys.platform == "win32":
            pytest.skip("Windows takes the locale from its settings, not from LC_ALL")
        monkeypatch.setenv("LC_ALL", f"{locale_name}.UTF-8")
        code = main(list(arguments))
        output = capsys.readouterr()
        return output.err if code else output.out

    return run_command


@pytest.fixture
def german_numbers():
    set_process_conventions(GERMAN._replace(language="en"))
    yield
    set_process_conventions(NEUTRAL)


def test_text_follows_the_system_and_the_option(run_in_locale):
    assert re.search(r"(?s)1,50 ± 0,16.*Steigung", run_in_locale("de_DE", "a.csv"))
    assert re.search(r"(?s)1\.50 ± 0\.16.*斜率", run_in_locale("zh_CN", "a.csv"))
    assert re.search(r"(?s)1,50 ± 0,16.*Slope", run_in_locale("de_DE", "a.csv", "--language", "en"))
    assert "Datei" in run_in_locale("en_US", "missing.csv", "--language=de")


@pytest.mark.parametrize(
    "options",
    [
        "spring.csv --leave-out 2 --predict 1.5 --x-intercept",
        "calibration.csv --limits --inverse 0.25 --compare-weights",
        "growth.csv --x 1 --y 2 --group 3",
        "drift.csv --covariance hac",
        "methods.csv --agreement --method passing-bablok",
        "decay.csv --degree 1 --degree 2 --range 0.5,90.5",
        "decay.csv --segmented",
    ],
)
def test_output_for_programs_is_the_same_in_every_locale(run_in_locale, tmp_path, options):
    name, *options = options.split()
    (tmp_path / name).write_bytes(
        files("regress_gui.resources").joinpath("samples", name).read_bytes()
    )
    outputs = []
    for locale_name in ("en_US", "de_DE", "zh_CN"):
        exports = ["--report", "b.csv", "--report", "b.py", "--results", "c.csv"]
        result = json.loads(run_in_locale(locale_name, name, *options, "--json", *exports))
        outputs.append([result, *((tmp_path / path).read_text("utf-8") for path in exports[1::2])])
    assert outputs[1] == outputs[0]
    assert outputs[2] == outputs[0]


def test_report_data_keep_their_decimals_with_a_decimal_comma(run_in_locale, tmp_path):
    (tmp_path / "b.csv").write_text("x,T,g\n1,0.50,a.1\n2,0.75,a.1\n3,1.10,a.1\n")
    run_in_locale("de_DE", "b.csv", "--y", "T^2", "--group", "g", "--report", "b.html")
    text = " ".join(re.sub("<.*?>", " ", (tmp_path / "b.html").read_text("utf-8")).split())
    assert re.search(r"a\.1 1 0,50 0,250* .* a\.1 2 0,75 0,56250* .* a\.1 3 1,10 1,210* ", text)


def test_project_is_the_same_in_every_language(tmp_path):
    contents = []
    for conventions in (NEUTRAL, GERMAN):
        with use_conventions(conventions):
            document, view, _ = open_document(DATA.encode())
            save_project(tmp_path / f"{conventions.language}.regress", document, view)
        contents.append((tmp_path / f"{conventions.language}.regress").read_bytes())
    assert contents[0] == contents[1]


def test_chinese_pdf_has_its_characters(run_in_locale, tmp_path):
    run_in_locale("en_US", "a.csv", "--language", "zh_CN", "--report", "a.pdf")
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages)
    assert all(word in text for word in ("温度", "斜率", "残差", "最小二乘法"))


@pytest.mark.parametrize("name", ["a.pdf", "a.png", "a.tiff"])
def test_chinese_without_a_font_is_refused(run_in_locale, tmp_path, monkeypatch, name):
    monkeypatch.setattr(typeset, "load_fonts", lambda: typst.Fonts(include_system_fonts=False))
    assert "Noto Sans CJK SC" in run_in_locale("en_US", "a.csv", "--report", name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4,125", 4.125),
        ("0,125", 0.125),
        ("1.234,5", 1234.5),
        ("1.5", 1.5),
        ("1,5e3", 1500),
        ("1/0,5", 2),
        ("4.125", "4.125"),
    ],
)
def test_typed_number_has_a_decimal_comma(text, expected):
    with use_conventions(GERMAN):
        assert parse_entry(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4,125", [[4.125]]),
        ("1,5\n2,5", [[1.5, 2.5]]),
        ("1,125\t2,250\n3,375\t4,500", [[1.125, 3.375], [2.25, 4.5]]),
        ("x,y\n1,2\n3,4", [[1, 3], [2, 4]]),
        ("1.5,2.5\n3.5,4.5", [[1.5, 3.5], [2.5, 4.5]]),
    ],
)
def test_pasted_numbers_have_a_decimal_comma(text, expected):
    with use_conventions(GERMAN):
        *_, block = read_pasted(text, apply_locale(text, AUTOMATIC))
    assert [cells.values.tolist() for cells in block.cells] == expected


def test_window_reads_shows_and_copies_decimal_commas(german_numbers, user):
    user.type_text("1\t4,125\n3\t5,125\n")
    user.wait_until_idle()
    assert user.equation == "y = 0,5000 x + 3,625"
    assert clipboard.format_equation_formula(user.workspace.analysis) == "=0,5*A2+3,625"
    user.press_key(Key.Key_A, CTRL)
    user.press_key(Key.Key_C, CTRL)
    assert "1\t4,125" in QApplication.clipboard().text()


@pytest.mark.parametrize(("text", "group"), [("1,5", "1.5"), ("1.5", "1.5"), ("2,50", "2.50")])
def test_typed_decimal_comma_joins_numeric_group(german_numbers, user, tmp_path, text, group):
    rows = [f"{x},{x * x},{dose}\n" for dose in ("1.5", "2.50") for x in (1, 2, 3)]
    (tmp_path / "a.csv").write_text("x,y,dose\n" + "".join(rows))
    user.drop_file(tmp_path / "a.csv")
    form = user.window.panel.get_page(0).form
    user.click_button(form.more_link)
    user.choose_option(form.rows.group, "dose")
    user.click_cell(6, 1)
    user.type_text(f"4\t16\t{text}\n")
    user.wait_until_idle()
    row_counts = {name: fit.n for name, fit in user.fit.groups.items()}
    assert row_counts == {"1.5": 3, "2.50": 3} | {group: 4}
    assert not user.fit.unfitted_groups


def test_input_method_starts_an_edit_in_the_table(user):
    user.type_text("1\t")
    event = QInputMethodEvent()
    event.setCommitString("样品")
    QApplication.sendEvent(QApplication.focusWidget(), event)
    user.type_text("\n")
    assert user.workspace.document.table.blocks[0].cells[1][0] == "样品"


def test_report_is_exported_in_another_language_than_the_window(user, tmp_path):
    user.open_example("A spring")

    def fill_form(dialog):
        for box, letter in ((dialog.form.language, "D"), (dialog.form.format, "W")):
            QTest.keyClicks(box, letter)
        user.click_button(dialog.export_button)

    user.expect_dialogs(fill_form, enter_file_name(tmp_path / "a"))
    user.press_key(Key.Key_E, CTRL)
    user.wait_until_idle()
    page = (tmp_path / "a.html").read_text("utf-8")
    assert 'lang="de"' in page
    assert "Steigung" in page
    assert not re.search(r"\b(the|Slope|Least|Residuals?)\b", page.partition("<body")[2])


def test_figure_stays_sans_serif_in_chinese(run_in_locale, tmp_path):
    run_in_locale("zh_CN", "a.csv", "--report", "a.pdf", "--figure-only")
    names = re.findall(rb"/BaseFont ?/\w+\+([\w-]+)", (tmp_path / "a.pdf").read_bytes())
    assert names
    assert not [name for name in names if b"Serif" in name]


@pytest.mark.parametrize(
    ("locale_name", "heading"), [("de_DE", "Dateizeile"), ("zh_CN", "文件行号")]
)
def test_column_of_file_lines_is_not_headed_as_a_straight_line(run_in_locale, locale_name, heading):
    assert re.search(rf"(?m)^ +{heading} ", run_in_locale(locale_name, "a.csv"))


def test_fit_names_of_a_german_window_are_exported_in_english(tmp_path):
    with use_conventions(GERMAN):
        options = "--range 0.5,300 --range 250, --degree 1 --degree 2"
        snapshot = analyze_document(open_case(tmp_path, SPRING, options)[0].document)
        assert {"0,5 bis 300, Gerade", "ab 250, Grad 2"} < {s.name for s in snapshot.series}
        export_results(snapshot, tmp_path / "a.csv")
    text = (tmp_path / "a.csv").read_text("utf-8")
    assert '"0.5 to 300, line"' in text
    assert '"from 250, degree 2"' in text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("9,81*m", "9.81*m"),
        ("x^0,5 + 1,5e-3 - 2.5", "x^0.5 + 1.5e-3 - 2.5"),
        ("Dosis 1,5 mg * 2,5", "Dosis 1,5 mg * 2.5"),
        ('[0,5 M] > 0,5 and g == "1,5"', '[0,5 M] > 0.5 and g == "1,5"'),
        ("b0,1 + 1.000,5", "b0,1 + 1.000,5"),
    ],
)
def test_decimal_comma_in_formula_is_stored_as_a_point(text, expected):
    assert normalize_decimal_marks(text) == text
    with use_conventions(GERMAN):
        assert normalize_decimal_marks(text, ["Dosis 1,5 mg"]) == expected


def test_formula_column_takes_a_decimal_comma(german_numbers, user):
    user.type_text("1\t4\n2\t5\n")
    user.expect_dialogs(enter_text("9,81*x"))
    user.choose_menu_entry("Data", "Add formula column")
    user.wait_until_idle()
    assert user.get_rows() == [(1, 4, 9.81), (2, 5, 19.62)]
    assert user.workspace.document.table.columns[2].formula == "9.81*x"
