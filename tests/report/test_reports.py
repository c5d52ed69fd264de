"""What the PDF and the HTML page say, and what they keep to themselves."""

import getpass
import re
from fractions import Fraction
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.column import Column
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import create_document
from regress_gui.core.document.row_edits import add_row
from regress_gui.report.export import export_snapshot
from regress_gui.report.settings import ExportSettings, Paper, ReportSection
from tests.documents import make_model, set_fit
from tests.report.cases import HOSTILE, LAB, MODELS, SPRING, open_case


def extract_text(snapshot, path, settings=None):
    """The report's text, with no white space, which a PDF does not keep faithfully."""
    export_snapshot(snapshot, path, settings or ExportSettings())
    if path.suffix == ".pdf":
        return remove_whitespace("".join(page.extract_text() for page in PdfReader(path).pages))
    return remove_whitespace(
        unescape(re.sub(r"<style>.*</style>|<[^>]*>", "", path.read_text(), flags=re.S))
    )


def remove_whitespace(text):
    return "".join(text.split())


@pytest.fixture(params=["report.pdf", "report.html"])
def path(request, tmp_path):
    return tmp_path / request.param


def test_report_gives_fit_and_accounts_for_every_row(tmp_path, path):
    data = SPRING + "550,broke,Grace\nTotal,1164.7,\n"
    snapshot, origin = open_case(tmp_path, data, "--leave-out '7=spring slipped'")
    text = extract_text(
        snapshot, path, ExportSettings(author="A. Pupil", notes="Day two", origin=origin)
    )
    x, y = np.loadtxt(SPRING.splitlines(), delimiter=",", skiprows=1, usecols=(0, 1)).T
    (_, b), covariance = np.polyfit(np.delete(x, 6), np.delete(y, 6), 1, cov=True)
    u, v = (np.array([*map(Fraction, np.delete(values, 6))]) for values in (x, y))
    m = float((u - u.mean()) @ v / ((u - u.mean()) @ u))  # 0.38855, which floats round either way
    for said in (
        "Length (mm) vs. Mass (g)",
        "A. Pupil",
        "Day two",
        f"y = {m:.4f} x + {b:.2f}",
        f"{m:.4f} ± {covariance[0, 0] ** 0.5:.4f} mm/g",
        "1 row excluded",
        "7 350 121.0 spring slipped",
        f"Including this row: y = {np.polyfit(x, y, 1)[0]:.4f} x",
        "12 11 Length (mm) is “broke”, not a number",
        "1 line skipped",
        f"50 32.9 {m * 50 + b:.2f} {32.9 - m * 50 - b:.2f}",
        'regress-fit data.csv --x "Mass (g)"',
    ):
        assert remove_whitespace(said) in text
    for private in ("Owner", "Ada", "Grace", tmp_path.name, f"/{getpass.getuser()}"):
        assert private not in text
        assert private.encode() not in path.read_bytes() or private == "Ada"


@pytest.mark.parametrize(("paper", "width"), [(Paper.A4, 595), (Paper.LETTER, 612)])
def test_small_fit_is_one_page_of_vectors_with_no_author(tmp_path, paper, width):
    snapshot, origin = open_case(tmp_path, SPRING, "--leave-out 7=slipped --predict 600")
    export_snapshot(snapshot, tmp_path / "a.pdf", ExportSettings(paper=paper, origin=origin))
    pdf = PdfReader(tmp_path / "a.pdf")
    (page,) = pdf.pages
    assert round(page.mediabox.width) == width
    assert not page.images
    assert not pdf.metadata.author


def test_points_made_by_mouse_are_counted_and_marked(tmp_path, path):
    _, origin = open_case(tmp_path, SPRING)
    snapshot = analyze_document(add_row(origin.document, {0: 470.0, 1: 110.0}, by_mouse=True))
    text = extract_text(snapshot, path, ExportSettings(origin=origin))
    assert remove_whitespace("1 point added by mouse") in text
    assert re.search(r"11470110[\d.−]+addedbymouse", text)
    assert "regress-fit" not in text


def test_rows_excluded_are_counted_even_with_every_section_off(tmp_path, path):
    snapshot, _ = open_case(tmp_path, SPRING, "--leave-out 7=slipped")
    text = extract_text(snapshot, path, ExportSettings(sections=frozenset()))
    assert remove_whitespace("1 row excluded") in text
    assert not any(said in text for said in ("slipped", "Residual", "Checks", "Method"))


def test_users_text_stays_text(path):
    x = np.arange(6.0)
    columns = [Column(HOSTILE), Column("</svg><script>a\x1b\x00\udcff"), Column("g")]
    document = create_document(
        Table.from_columns(columns, [x, x * x, x // 3]), make_model(group_column=2)
    )
    settings = ExportSettings(
        title='#panic("a") <i>', author="$x$", notes="= not a heading\n{{ 7*7 }}"
    )
    text = extract_text(analyze_document(document), path, settings)
    for said in (HOSTILE, "</svg><script>a", '#panic("a") <i>', "$x$", "= not a", "{{ 7*7 }}"):
        assert remove_whitespace(said) in text
    assert b"<script" not in path.read_bytes()


def test_html_report_has_no_external_resources(tmp_path):
    export_snapshot(open_case(tmp_path, SPRING)[0], tmp_path / "a.html", ExportSettings())
    page = (tmp_path / "a.html").read_text()
    assert not re.search(r"<(script|link|img|iframe)|src=|@import|url\((?!#)", page)


@pytest.mark.parametrize("options", MODELS)
def test_every_model_has_report(tmp_path, options):
    snapshot, origin = open_case(tmp_path, LAB, options)
    text = extract_text(snapshot, tmp_path / "a.html", ExportSettings(origin=origin))
    export_snapshot(snapshot, tmp_path / "a.pdf", ExportSettings())
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert "regress-fitdata.csv" in text
    assert not re.search("None|nan", text)
    page = (tmp_path / "a.html").read_text()
    assert "nan" not in re.search("<svg.*</svg>", page, re.S)[0]
    ElementTree.fromstring(re.search("<svg.*</svg>", page, re.S)[0])


@pytest.mark.parametrize(
    ("data", "options", "text"),
    [
        ("x,y\n1,2\n2,3\n", "", "Uncertainties are undefined"),
        ("x,T\n1,1\n2,2\n3,4\n", "--y T^2 --sigma T=0.1", "3 3 4 16 0.80"),
        ("x,y\n1,5\n2,5\n3,5\n", "", "R² is undefined"),
        ("x,y\n1,0.1\n2,0.2\n3,0.3\n", "", "exactly on the line"),
        ("x,y\n1e200,1e-100\n2e200,3e-100\n3e200,2e-100\n", "--log-y", "10⁻³⁰¹"),
        ("x,y\n-1,-1\n-2,-3\n-3,-2\n", "--log-x --log-y", "0.5000"),
        ("x,y,g\n1,2,a\n2,3,b\n3,5,c\n", "--group g --predict 1", "Group “a” has no line"),
        ("t,y\n08:00,1\n09:00,3\n10:30,4\n", "--x y --y t --predict 2", "08:"),
        ("t,y\n2024-03-01 00:00:00,1\n2024-03-01 00:00:00.25,3\n", "", "03-01 00:00:00.00"),
        (f"x,{'Very long ' * 9}(mg/L)\n1,2\n2,3\n", "", "… (mg/L)"),
    ],
)
def test_degenerate_fits_are_reported_in_full(tmp_path, path, data, options, text):
    assert remove_whitespace(text) in extract_text(open_case(tmp_path, data, options)[0], path)


def test_many_predictors_and_groups_all_appear(path):
    random = np.random.default_rng(0)
    columns = [Column(f"v{k}") for k in range(21)]
    table = Table.from_columns(columns, [*random.normal(size=(20, 300)), np.arange(300.0) % 100])
    topics = ExportSettings(sections=frozenset(ReportSection) - {ReportSection.CHECKS})
    wide = create_document(table, make_model(x=tuple(range(1, 20)), y=0))
    assert extract_text(analyze_document(wide), path, topics).count("v19") >= 4
    assert "99Slopem" in extract_text(
        analyze_document(set_fit(wide, group_column=20)), path, topics
    )


def test_large_report_is_small_and_says_that_its_table_is_cut(path):
    x, noise = np.random.default_rng(0).normal(size=(2, 200_000))
    snapshot = analyze_document(
        create_document(Table.from_columns([Column("x"), Column("y")], [x, x + noise]))
    )
    assert remove_whitespace("The first 30 of the 200,000 fitted rows") in extract_text(
        snapshot, path
    )
    assert path.stat().st_size < 1_000_000
