"""The worked solution in the terminal, the PDF and the HTML."""

import subprocess
import sys
from html.parser import HTMLParser

from pypdf import PdfReader

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.block import Cells
from regress_gui.core.document.column_edits import rename_column
from regress_gui.report.content.sections import build_report
from regress_gui.report.export import export_snapshot
from regress_gui.report.settings import ExportSettings, ReportSection
from regress_gui.report.writers.text import render_text
from tests.present.explain.test_derivation import make_series

WORKED = ExportSettings(sections=frozenset({ReportSection.WORKING}))
MARKUP = "<b>$x$ #emph[1]"


def marked_up():
    document = make_series([1.1, 2.3, 3.7], [2, 3.5, 7]).analysis.document
    return analyze_document(rename_column(document, 0, MARKUP))


def run_regress_fit(*options):
    command = [sys.executable, "-X", "utf8", "-c", "from regress_gui.cli import main; exit(main())"]
    data = "x,y\n1,2\n2,3\n"
    return subprocess.run(
        [*command, "-", *options], input=data, capture_output=True, encoding="utf-8"
    )


def test_explain_prints_derivation_with_its_matrices_in_rows():
    text = run_regress_fit("--explain").stdout
    assert "nΣxy − ΣxΣy = 2 × 8 − 3 × 5 = 1\n" in text
    assert "      XᵀX = ⎡2  3⎤\n            ⎣3  5⎦\n" in text


def test_explain_with_json_and_no_report_is_rejected():
    refused = run_regress_fit("--explain", "--json")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--explain prints text" in refused.stderr


def test_report_has_derivation_per_group_only_on_request():
    groups = Cells.from_values(["a", "a", "b", "b"])
    series = make_series([1, 2, 1, 3], [2, 3, 1, 7], groups, group_column=2)
    snapshot = analyze_document(series.analysis.document)
    assert "Worked" not in render_text(build_report(snapshot, ExportSettings()))
    first, second = render_text(build_report(snapshot, WORKED)).split("Worked solution: b\n")
    assert "m = 1/1 = 1" in first
    assert "m = 12/4 = 3" in second


def test_pdf_has_derivation_as_text_and_prints_names_as_they_are(tmp_path):
    export_snapshot(marked_up(), tmp_path / "r.pdf", WORKED)
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)
    assert f"Here x is “{MARKUP}”" in text
    assert "36.15" in text  # 1.1 × 2 + 2.3 × 3.5 + 3.7 × 7


def test_html_has_derivation_as_mathml(tmp_path):
    export_snapshot(marked_up(), tmp_path / "r.html", WORKED)
    html, tags = (tmp_path / "r.html").read_text("utf-8"), set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(html)
    assert {"math", "mfrac", "mtable"} <= tags
    assert "b" not in tags
    assert "<mn>36.15</mn>" in html
