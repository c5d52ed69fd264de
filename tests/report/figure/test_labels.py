"""Labels on the exported figure, and what becomes of them when their subject changes."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader
from scipy import stats

from regress_gui.cli import main
from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import FitSpec, Queries, ViewState
from regress_gui.core.document.figure import FigureLabel, FigureSpec, LabelSubject, SubjectType
from regress_gui.core.document.fits import delete_fits, set_fits
from regress_gui.core.document.ids import SeriesId
from regress_gui.core.document.labels import set_labels
from regress_gui.core.document.row_edits import set_excluded
from regress_gui.files.project import storage
from regress_gui.files.project.project_file import open_project, save_project
from regress_gui.report.export import export_snapshot
from regress_gui.report.settings import ExportSettings, FigureSettings
from tests.documents import make_document

SVG = "{http://www.w3.org/2000/svg}"
X = np.arange(12.0)
NOISE = np.array([1, -2, 0, 2, -1, 1, -2, 1, 2, -1, -2, 1]) / 20
RISING, FALLING = 1 + X + NOISE, 12 - X + NOISE[::-1] / 2
FORMULA = "k = 2*m"


@pytest.fixture
def document():
    """Two crossing lines, with a label of the second one's formula and of their intersection."""
    document = make_document({"t (s)": X, "up (V)": RISING, "down (V)": FALLING})
    first = document.fits[0]
    model = first.model.for_response(document.table.columns[2].id)
    second = FitSpec(model, Queries(formulas=("b", FORMULA)))
    series = SeriesId(first.id), SeriesId(second.id)
    subjects = (
        LabelSubject(SubjectType.FORMULA, series[1:], FORMULA),
        LabelSubject(SubjectType.INTERSECTION, series),
    )
    return set_labels(set_fits(document, [first, second]), [FigureLabel("", s) for s in subjects])


@pytest.fixture
def render(tmp_path):
    def render_svg(document, **figure):
        settings = ExportSettings(figure=FigureSettings(**figure))
        export_snapshot(analyze_document(document), tmp_path / "a.svg", settings)
        return ElementTree.parse(tmp_path / "a.svg").getroot()

    return render_svg


def list_texts(root):
    return ["".join(text.itertext()) for text in root.iter(f"{SVG}text")]


def read_estimate(root, caption):
    """Return the value and the error that follow `caption`; None if no text has it."""
    for text in list_texts(root):
        if match := re.search(re.escape(caption) + r" (\S+) ± (\S+)", text):
            return [float(number.replace("−", "-")) for number in match.groups()]
    return None


def read_mark(root, x_ticks, y_ticks):
    """Return the centre of the ring in the units of the axes, by two tick labels of each."""
    (ring,) = (g[0] for g in root.iter(f"{SVG}g") if g.get("fill") == "none")
    ticks = {(t.get("text-anchor"), t.text): t for t in root.iter(f"{SVG}text")}
    x = [float(ticks["middle", str(tick)].get("x")) for tick in x_ticks]
    y = [float(ticks["end", str(tick)].get("y")) - 4 for tick in y_ticks]
    return [
        np.polyval(np.polyfit(pixels, values, 1), float(ring.get(name)))
        for pixels, values, name in ((x, x_ticks, "cx"), (y, y_ticks, "cy"))
    ]


def label_first_fit(document, subject_type, queries, **subject):
    fit = replace(document.fits[0], queries=queries)
    label = FigureLabel("", LabelSubject(subject_type, (SeriesId(fit.id),), **subject))
    return set_labels(set_fits(document, [fit]), [label])


def test_labels_have_values_of_scipy_and_mark_the_intersection(document, render):
    root, up, down = render(document), stats.linregress(X, RISING), stats.linregress(X, FALLING)
    expected = [2 * down.slope, 2 * down.stderr]
    assert read_estimate(root, "down (V): k =") == pytest.approx(expected, abs=5e-5)
    x = (down.intercept - up.intercept) / (up.slope - down.slope)
    assert read_estimate(root, "Intersection at")[0] == pytest.approx(x, abs=5e-4)
    expected = [x, up.intercept + up.slope * x]
    assert read_mark(root, (2, 10), (2, 10)) == pytest.approx(expected, abs=0.01)


def test_breakpoint_is_marked_at_the_corner(render):
    document = make_document({"V (mL)": X, "y": abs(X - 4.5) + 2 + NOISE / 50}, segmented=True)
    root = render(label_first_fit(document, SubjectType.BREAKPOINT, Queries()))
    assert read_estimate(root, "Breakpoint at")[0] == pytest.approx(4.5, abs=0.01)
    assert read_mark(root, (2, 10), (4, 8)) == pytest.approx([4.5, 2], abs=0.02)


def test_prediction_of_one_level_is_labelled_and_flagged(render):
    y = 2 * X + 10 * (X % 2) + NOISE / 10
    document = make_document({"x": X, "y": y, "Kind": ["a", "b"] * 6}, x=(0, 2))
    queries = Queries(predict_at=((20.0,),))
    root = render(
        label_first_fit(document, SubjectType.PREDICTION, queries, x=(20,), levels=("b",))
    )
    coefficients = np.linalg.lstsq(np.column_stack([X**0, X, X % 2]), y)[0]
    expected = coefficients @ [1, 20, 1]
    assert read_estimate(root, "y(20, b) =")[0] == pytest.approx(expected, abs=5e-4)
    assert any(text.endswith("(extrapolated)") for text in list_texts(root))


def test_labels_follow_reordered_fits_and_queries_through_a_project(document, render, tmp_path):
    first, second = document.fits
    reordered = set_fits(document, [replace(second, queries=Queries(formulas=(FORMULA,))), first])
    save_project(tmp_path / "a.regress", reordered, ViewState())
    actual, expected = render(open_project(tmp_path / "a.regress")[0]), render(document)
    for caption in ("down (V): k =", "Intersection at"):
        assert read_estimate(actual, caption) == read_estimate(expected, caption) is not None


def test_label_of_deleted_fit_or_query_is_neither_drawn_nor_saved(document, render, tmp_path):
    first, second = document.fits
    for changed, kept, removed in (
        (delete_fits(document, {first.id}), "k =", "Intersection at"),
        (set_fits(document, [first, replace(second, queries=Queries())]), "Intersection at", "k ="),
    ):
        root = render(changed)
        assert read_estimate(root, kept)
        assert not any(removed in text for text in list_texts(root))
        save_project(tmp_path / "a.regress", changed, ViewState())
        assert len(open_project(tmp_path / "a.regress")[0].figure.labels) == 1


def test_label_of_failed_fit_gives_the_reason(document, render):
    failed = set_excluded(document, np.arange(len(X)), is_excluded=True, column=2)
    texts = list_texts(render(failed))
    assert {"down (V): k = undefined", "Intersection at undefined"} <= set(texts)
    assert analyze_document(failed).series[1].error_message in " ".join(texts)


def test_labels_follow_replaced_rows(document, render):
    other = make_document({"t": X, "up": RISING, "down": 3 * FALLING}).table
    root = render(replace(document, table=replace(other, columns=document.table.columns)))
    expected = 6 * stats.linregress(X, FALLING).slope
    assert read_estimate(root, "k =")[0] == pytest.approx(expected, abs=5e-4)


def test_long_text_wraps_within_a_narrow_figure(document, render):
    words = [f"<word{index}>" for index in range(12)]
    label = FigureLabel(rf"\it{{{' '.join(words)}}}")
    root = render(set_labels(document, [label]), width=60)
    lines = [t.text for t in root.iter(f"{SVG}tspan") if t.get("font-style") == "italic"]
    assert len(lines) > 2
    assert " ".join(lines).split() == words


@pytest.mark.parametrize(
    "label",
    [
        {"subject": {"type": "intersection", "series": [[0, ""]]}},
        {"subject": {"type": "formula", "series": []}},
        {"text": "a", "position": [float("nan"), 0]},
        {"text": "a" * 501},
    ],
)
def test_project_with_invalid_label_is_refused(document, tmp_path, monkeypatch, label):
    monkeypatch.setattr(storage, "encode_figure", lambda _: {"labels": [label]})
    save_project(tmp_path / "a.regress", document, ViewState())
    with pytest.raises(Refusal, match="damaged"):
        open_project(tmp_path / "a.regress")


def test_command_exports_labels_and_no_raw_markup(document, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    labels = (*document.figure.labels, FigureLabel(r"\it{pH} 7 <b>"))
    figure = FigureSpec(r"\it{E. coli} growth", r"\it{t} (s)", r"\it{U}_{1}", labels=labels)
    fits = replace(document.fits[0], name=r"\it{lacZ} strain"), document.fits[1]
    save_project(tmp_path / "a.regress", replace(document, fits=fits, figure=figure), ViewState())
    names = ["a.svg", "a.html", "a.py", "a.pdf"]
    assert main(["a.regress", "--json", *(f"--report={name}" for name in names)]) == 0
    assert json.loads(capsys.readouterr().out)["fits"][0]["name"] == "lacZ strain"
    assert main(["a.regress"]) == 0
    contents = [(tmp_path / name).read_text("utf-8") for name in names[:-1]]
    contents.append(capsys.readouterr().out)
    pdf_text = "".join(page.extract_text() for page in PdfReader("a.pdf").pages)
    for content in (*contents, pdf_text):
        assert "it{" not in content
    for content in contents[1:]:
        assert "E. coli growth" in content
        assert "lacZ strain" in content
    assert all(text in "".join(pdf_text.split()) for text in ("pH7<b>", "Intersectionat5.5"))
    spans = ElementTree.parse("a.svg").iter(f"{SVG}tspan")
    italics = {span.text for span in spans if span.get("font-style") == "italic"}
    assert italics == {"E. coli", "t", "U", "lacZ", "pH"}


def test_report_of_percent_differences_keeps_result_labels(document, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_project(tmp_path / "a.regress", document, ViewState())
    assert main(["a.regress", "--percent-differences", "--json", "--report", "a.html"]) == 0
    agreement = json.loads(capsys.readouterr().out)["fits"][0]["agreement"]
    assert agreement["bias"] == pytest.approx(np.mean(200 * (RISING - X) / (RISING + X)))
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page.count("Intersection at") == 1  # on the plot of y against x alone
    assert all(text in page for text in ("(% of mean)", "Bias (%)"))
    save_project(tmp_path / "b.regress", set_fits(document, document.fits[:1]), ViewState())
    assert main(["b.regress", "--percent-differences", "--report", "b.html"]) == 0
    assert "--agreement --percent-differences" in (tmp_path / "b.html").read_text("utf-8")
