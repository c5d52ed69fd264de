"""`regress-gui` as it is launched. The jobs that run inside it are in driver/."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from babel.messages import pofile
from openpyxl import load_workbook
from PIL import Image, ImageDraw
from pypdf import PdfReader

from tests.launched.data import X, Y, Z

CATALOGS = sorted((Path(__file__).parents[2] / "resources" / "locale").glob("*.po"))


def assert_equation(text, x, y):
    """Check that `text` has the least-squares line of `x` and `y`, to the digits that it shows."""
    numbers = re.findall(r"-?\d+(?:\.\d+)?", text.replace("−", "-").replace("- ", "-"))
    for number, expected in zip(numbers, np.polyfit(x, y, 1), strict=True):
        resolution = 10.0 ** -len(number.partition(".")[2])
        assert float(number) == pytest.approx(expected, abs=0.51 * resolution), text


def read_points(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=(0, 1)).T


def read_pdf_text(path):
    return "".join("".join(page.extract_text() for page in PdfReader(path).pages).split())


@pytest.mark.exhaustive
def test_every_entry_of_the_menu_bar_runs(run_window):
    dialogs = run_window("menu_jobs:trigger_menu_bar_entries")
    assert dialogs["File"]["Export report…"] == ["Export report", "Export"]
    assert dialogs["Data"]["This column > Use rows where it > is at least…"] == ["Use rows where"]
    assert "Redo" in dialogs["Edit"]


@pytest.mark.exhaustive
def test_every_entry_of_the_context_menus_runs(run_window):
    dialogs = run_window("menu_jobs:trigger_context_menu_entries", "data.csv")
    assert dialogs.keys() >= {"Data table", "Plot", "Results"}
    assert dialogs["Results"]["Export…"] == ["Export results"]


@pytest.mark.exhaustive
def test_every_example_has_a_fit_and_opens_every_tab(run_window):
    screens = run_window("feature_jobs:open_examples")
    assert len(screens) >= 12
    for title, screen in screens.items():
        assert re.search(r"\d", screen["equation"]), title
        assert {"Fit", "Predict", "Diagnose", "Explain"} <= set(screen["tabs"]), title
    assert any("Overview" in screen["tabs"] for screen in screens.values())


def test_exception_in_a_slot_fails_the_job(run_window):
    with pytest.raises(AssertionError, match=r"(?s)error log has entries.*ZeroDivisionError"):
        run_window("feature_jobs:raise_in_slot")


def test_clicked_points_give_their_line(run_window, tmp_path):
    equation = run_window("feature_jobs:click_points")
    x, y = read_points(tmp_path / "points.csv")
    assert (list(x.argsort()), list(y.argsort())) == ([0, 1, 2], [0, 1, 2])
    assert_equation(equation, x, y)


def test_edited_csv_is_saved_as_a_project_that_opens_at_launch(run_window):
    loaded, edited = run_window("feature_jobs:edit_and_save")
    assert_equation(loaded, X, Y)
    assert_equation(edited, X, [5, *Y[1:]])
    assert run_window("feature_jobs:read_equation", "work.regress") == edited


def test_two_fits_are_listed_and_compared(run_window, tmp_path):
    results = run_window("feature_jobs:fit_two_columns", "data.csv")
    slopes = np.polyfit(X, np.column_stack([Y, Z]), 1)[0]
    assert results["Name"] == ["y", "z"]
    assert [float(text.split()[0]) for text in results["Slope"]] == pytest.approx(slopes, abs=1e-3)
    *_, row = csv.DictReader((tmp_path / "comparisons.csv").read_text("utf-8-sig").splitlines())
    assert float(row["Difference"]) == pytest.approx(slopes[0] - slopes[1])


def test_pasted_sample_gives_its_amount(run_window):
    copied = run_window("feature_jobs:calibrate_samples", "data.csv")
    (row,), (slope, intercept) = (
        csv.DictReader(copied.splitlines(), delimiter="\t"),
        np.polyfit(X, Y, 1),
    )
    assert float(row["x"]) == pytest.approx(20 * (8 - intercept) / slope)


def test_find_similar_gives_every_marker_of_a_picture(run_window, tmp_path):
    image = Image.new("RGB", (640, 480), "white")
    marks = {(0, -1): "#ff00ff", (10, -1): "#00ffff", (-0.5, 0): "#ffff00", (-0.5, 20): "#8000ff"}
    for (x, y), colour in (dict.fromkeys(zip(X, Y, strict=True), "#00a000") | marks).items():
        ImageDraw.Draw(image).circle((round(80 + 50 * x), round(430 - 20 * y)), 6, colour)
    image.save(tmp_path / "chart.png")
    run_window("feature_jobs:digitize_picture", "chart.png")
    x, y = read_points(tmp_path / "points.csv")
    assert np.sort(x) == pytest.approx(X, abs=0.1)  # a hundredth of each axis
    assert y[x.argsort()] == pytest.approx(Y, abs=0.2)


def test_followed_file_updates_the_line(run_window):
    assert_equation(
        run_window("feature_jobs:follow_file", "data.csv", "--follow"), [*X, 9], [*Y, 30]
    )


def test_formatted_axis_is_in_the_exported_figure(run_window, tmp_path):
    run_window("feature_jobs:format_figure", "data.csv")
    svg = (tmp_path / "figure.svg").read_text("utf-8").replace("\xa0", " ")
    assert {"Load (kN)", "400"} <= set(re.findall(r">([^<>]+)<", svg))


def test_every_export_format_is_written(run_window, tmp_path):
    run_window("feature_jobs:export_formats", "data.csv")
    paths = sorted(tmp_path.glob("output*"), key=lambda path: -int(path.stem[6:]))
    first = {path.suffix: path for path in paths}
    assert first.keys() >= {".pdf", ".html", ".png", ".tiff", ".svg", ".csv", ".xlsx", ".py"}
    slope = f"{np.polyfit(X, Y, 1)[0]:.3f}"
    assert slope in read_pdf_text(first[".pdf"])
    assert all(slope in first[suffix].read_text("utf-8") for suffix in (".html", ".svg"))
    assert read_points(first[".csv"]) == pytest.approx(np.array([X, Y]))
    assert [row[1] for row in load_workbook(first[".xlsx"])["Data"].values] == ["y", *Y]
    for suffix in (".png", ".tiff"):
        with Image.open(first[suffix]) as image:
            assert image.format == suffix[1:].upper()


def test_figure_and_report_are_printed_to_files(run_window, tmp_path):
    run_window("feature_jobs:print_pages", "data.csv")
    for name in ("figure.pdf", "report.pdf"):
        page = PdfReader(tmp_path / name).pages[0]
        assert not page.images
        assert "R²" in page.extract_text()


@pytest.mark.parametrize("path", CATALOGS, ids=lambda path: path.stem)
def test_window_and_report_use_each_language(run_window, tmp_path, path):
    with path.open("rb") as file:
        catalog = pofile.read_po(file)
    screen = run_window("feature_jobs:tour_window", "data.csv", "--language", path.stem)
    assert screen["menus"][0] == catalog["&File"].string.replace("&", "")
    assert catalog["Predict"].string in screen["tabs"]
    assert catalog["Method"].string in read_pdf_text(tmp_path / "output0.pdf")


def test_language_from_the_menu_applies_at_the_next_launch(run_window):
    assert "Sprache" in run_window("feature_jobs:choose_german")
    assert run_window("feature_jobs:tour_window", "data.csv")["menus"][0] == "Datei"
