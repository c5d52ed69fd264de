"""Copy and Export give what the tab shows, under the same headings."""

import csv

import numpy as np
import pytest
import statsmodels.api as sm
from openpyxl import load_workbook
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.result_pane import get_displayed_rows, open_result_tab
from tests.user import LEFT, PLAIN, SHIFT, enter_file_name

X = np.arange(1.0, 9)
A = np.array([3.1, 4.8, 7.2, 9.1, 10.8, 13.2, 14.9, 17.1])
B = np.array([1.2, 1.9, 3.2, 3.9, 4.9, 6.2, 6.9, 8.1])
LOT = list("abababab")


@pytest.fixture
def two_fits(user, tmp_path):
    """A window with the fits of A and B on x."""
    lines = (",".join(map(str, row)) for row in zip(X, A, B, LOT, strict=True))
    (tmp_path / "data.csv").write_text("\n".join(["x,A,B,lot", *lines]))
    user.drop_file(tmp_path / "data.csv")
    header = user.table.horizontalHeader()
    position = header.rect().center()
    position.setX(header.sectionViewportPosition(3) + 20)
    QTest.mouseClick(header.viewport(), LEFT, SHIFT, position)
    user.wait_until_idle()
    return user


def export_tab(user, title, path):
    open_result_tab(user, title)
    user.expect_dialogs(enter_file_name(path))
    user.click_button(user.window.tables.export_link)
    user.wait_until_idle()
    if path.suffix == ".xlsx":
        header, *rows = load_workbook(path)[title].values
        return [dict(zip(header, row, strict=True)) for row in rows]
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def read_clipboard():
    return list(csv.DictReader(QApplication.clipboard().text().splitlines(), delimiter="\t"))


def fit_line(y):
    return sm.OLS(y, sm.add_constant(X)).fit()


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_comparisons_tab_exports_the_comparisons_at_full_precision(two_fits, tmp_path, name):
    crossing, slopes = export_tab(two_fits, "Comparisons", tmp_path / name)
    (b1, m1), (b2, m2) = fit_line(A).params, fit_line(B).params
    assert (crossing["Table"], slopes["Table"]) == ("Intersections", "Slope differences")
    assert float(crossing["x"]) == pytest.approx((b2 - b1) / (m1 - m2), rel=1e-10)
    assert (slopes["First"], slopes["Second"]) == ("A", "B")
    assert float(slopes["Difference"]) == pytest.approx(m1 - m2, rel=1e-12)
    assert float(slopes["95% low"]) < m1 - m2 < float(slopes["95% high"])


def test_other_tabs_export_their_own_table(two_fits, tmp_path):
    series = export_tab(two_fits, "Results", tmp_path / "series.csv")
    assert [row["Name"] for row in series] == ["A", "B"]
    expected = fit_line({"A": A, "B": B}[two_fits.window.headline.remark.text()[0]])
    rows = export_tab(two_fits, "Coefficients", tmp_path / "coefficients.csv")
    assert [float(row["Estimate"]) for row in rows] == pytest.approx(expected.params, rel=1e-12)
    assert [float(row["SE"]) for row in rows] == pytest.approx(expected.bse, rel=1e-12)
    rows = export_tab(two_fits, "ANOVA", tmp_path / "anova.xlsx")
    assert [row["Sum of squares"] for row in rows[:2]] == pytest.approx(
        [expected.ess, expected.ssr]
    )
    open_result_tab(two_fits, "Overview")
    assert not two_fits.window.tables.export_link.isEnabled()


def test_results_tab_is_exported_in_its_sorted_order(two_fits, tmp_path):
    header = two_fits.window.tables.page.view.horizontalHeader()
    position = QPoint(header.sectionViewportPosition(2) + 20, 8)
    QTest.mouseClick(header.viewport(), LEFT, PLAIN, position)
    rows = export_tab(two_fits, "Results", tmp_path / "sorted.csv")
    assert [row["Name"] for row in rows] == ["B", "A"]


def test_each_tab_of_a_calibration_is_exported(user, tmp_path):
    user.open_example("A standard curve")
    samples = export_tab(user, "Samples", tmp_path / "samples.xlsx")
    assert [(row["Sample"], row["Dilution"]) for row in samples][:2] == [
        ("Serum", 10),
        ("Lysate", 2),
    ]
    rows = export_tab(user, "Standards", tmp_path / "standards.csv")
    titles = list(dict.fromkeys(row["Table"] for row in rows))
    assert titles == ["Limits", "Back-calculated standards", "Weights compared"]
    assert [row["Unit"] for row in rows if row["Limit"] == "LOD"] == ["µg/mL"]


def test_overview_draws_each_series_and_highlights_the_clicked_one(two_fits):
    open_result_tab(two_fits, "Overview")
    overview = two_fits.window.tables.page.widget()

    def grab_halves():
        image = overview.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)
        return np.array_split(pixels[..., :3].astype(int), 2, axis=1)

    for index, name in enumerate("AB"):
        position = QPoint(overview.width() * (1 + 2 * index) // 4, overview.height() // 2)
        QTest.mouseClick(overview, LEFT, PLAIN, position)
        two_fits.wait_until_idle()
        assert two_fits.window.headline.remark.text().startswith(f"{name}.")
        assert np.argmin([np.median(half) for half in grab_halves()]) == index
    # The lines are the only red pixels. They share their axes, and a pixel's row grows downward.
    lines = (np.nonzero(half[..., 0] - half[..., 2] > 100) for half in grab_halves())
    first, second = (np.polyfit(columns, -rows, 1)[0] for rows, columns in lines)
    assert first / second == pytest.approx(fit_line(A).params[1] / fit_line(B).params[1], rel=0.05)


def test_text_only_x_shows_every_result_tab(two_fits):
    two_fits.choose_option(two_fits.window.panel.get_page(0).form.columns.x, "lot")
    for title in ("Results", "Overview", "Coefficients", "ANOVA", "Comparisons"):
        open_result_tab(two_fits, title)
    effects = [series.fit.slopes[0].estimate for series in two_fits.workspace.snapshot.series]
    assert effects == pytest.approx([y[1::2].mean() - y[::2].mean() for y in (A, B)])


def test_copied_amounts_are_those_on_screen(user, tmp_path):
    lines = (f"{x},{a},{a + 0.2}" for x, a in zip(X, A, strict=True))
    (tmp_path / "standards.csv").write_text("\n".join(["BSA (µg/mL),Abs 1,Abs 2", *lines]), "utf-8")
    user.drop_file(tmp_path / "standards.csv")
    columns = user.window.panel.get_page(0).form.columns
    user.choose_option(columns.y, "Several columns…")
    user.click_button(columns.responses.all_link)
    user.click_button(columns.responses.replicates)
    tab = user.open_tab("Predict")
    tab.unknowns.field.setFocus()
    user.paste_text("Sample\tAbs 1\tAbs 2\tDilution\nSerum\t9.0\t9.4\t20\n")
    user.click_button(user.window.tables.copy_link)
    user.wait_until_idle()
    (copied,), (intercept, slope) = read_clipboard(), fit_line(A + 0.1).params
    expected = 20 * (9.2 - intercept) / slope
    assert float(copied["BSA (µg/mL)"]) == pytest.approx(expected, rel=1e-12)
    assert float(copied["95% low"]) < expected < float(copied["95% high"])
    assert (copied["Readings"], float(copied["Mean Abs"])) == ("2", pytest.approx(9.2))
    displayed = get_displayed_rows(user)[0][5]
    assert float(displayed.split()[0]) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("x", ["lot", "shift"])
@pytest.mark.parametrize("series", ["groups", "files"])
def test_text_only_x_with_groups_or_files_shows_every_tab(user, tmp_path, x, series):
    shifts, sites = "uvwuvwuv" * 2, "p" * 8 + "q" * 8
    rows = zip(range(16), [*A, *B], LOT * 2, shifts, sites, strict=True)
    text = "\n".join(["x,y,lot,shift,site", *(",".join(map(str, row)) for row in rows)])
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in paths:
        path.write_text(text)
    form = user.window.panel.get_page(0).form
    if series == "files":
        user.drop_file(*paths)
    else:
        user.drop_file(paths[0])
        user.click_button(form.options.more_link)
        user.choose_option(form.options.group, "site")
    user.choose_option(form.columns.x, x)
    for title in ("Results", "Comparisons", "Overview", "ANOVA", "Coefficients"):
        open_result_tab(user, title)
    assert len(get_displayed_rows(user)) == {"lot": 2, "shift": 3}[x]
    for title in ("Predict", "Diagnose", "Explain"):
        assert user.open_tab(title).isVisible()
    assert f"yvs.{x}" in user.export_pdf(tmp_path / "report.pdf")
