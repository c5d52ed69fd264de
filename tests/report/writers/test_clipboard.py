"""The forms that are pasted elsewhere."""

import math
from datetime import datetime

import numpy as np
import pytest

from regress_gui.report.writers import clipboard
from tests.report.cases import LAB, open_case

# By hand: m = 3/2 and b = −2/3, with standard errors √(1/12) and √(7/18).
THREE = "Load (N),Stretch (mm)\n1,1\n2,2\n3,4\n"


def test_equations_keep_every_digit(tmp_path):
    snapshot, _ = open_case(tmp_path, THREE)
    assert clipboard.format_equation_text(snapshot.get_analysis()) == f"y = 1.5*x - {2 / 3}"
    assert clipboard.format_equation_latex(snapshot.get_analysis()) == rf"y = 1.5\,x - {2 / 3}"
    assert clipboard.format_equation_formula(snapshot.get_analysis()) == f"=1.5*A2-{2 / 3}"


def test_latex_escapes_names_and_raises_powers_of_ten(tmp_path):
    data = "a_1,b%,c#\n1,0,2e-20\n0,1,3e-20\n2,0,4e-20\n"
    snapshot, _ = open_case(tmp_path, data, "--x 1 --x 2 --y 3 --through-origin")
    assert clipboard.format_equation_latex(snapshot.get_analysis()) == (
        r"\text{c\#} = 2 \times 10^{-20}\,\text{a\_1} + 3 \times 10^{-20}\,\text{b\%}"
    )


@pytest.mark.parametrize(
    "options",
    [
        "--degree 3",
        "--x x --x z --x sum",
        "--transform power",
        "--transform exponential",
        "--transform logarithmic",
        "--x when --y y --time-unit hour --degree 2",
        "--x when --y y",
        "--x y --y when",
    ],
)
def test_spreadsheet_formula_gives_fitted_value(tmp_path, options):
    snapshot, _ = open_case(tmp_path, LAB, options)
    table, model = snapshot.document.table, snapshot.get_analysis().model

    def evaluate_in_sheet(value, index):
        days = (datetime(1970, 1, 1) - datetime(1899, 12, 30)).days
        return value / 86_400 + days if table.columns[index].is_time else value

    x = [table.get_cell(5, index) for index in model.x]
    cells = {f"{'ABC'[k]}2": evaluate_in_sheet(x[k], index) for k, index in enumerate(model.x)}
    formula = clipboard.format_equation_formula(snapshot.get_analysis())[1:].replace("^", "**")
    actual = eval(formula, {"LN": math.log, "EXP": math.exp} | cells)
    expected = snapshot.get_analysis().fit.curve.evaluate_at([np.array([value]) for value in x])[0]
    assert actual == pytest.approx(evaluate_in_sheet(expected, model.y), rel=1e-9)


def test_table_has_full_precision_in_both_forms(tmp_path):
    html, text = clipboard.format_results_table(open_case(tmp_path, THREE)[0])
    header, intercept, slope, *_ = (line.split("\t") for line in text.splitlines())
    assert header[:4] == ["Quantity", "Value", "Standard error", "Unit"]
    assert (float(intercept[1]), slope[1], slope[3]) == (-2 / 3, "1.5", "mm/N")
    assert float(slope[2]) == pytest.approx(math.sqrt(1 / 12), rel=1e-15)
    assert f"<td>{-2 / 3}</td>" in html


def test_names_in_table_stay_text(tmp_path):
    data = "x,y,g\n1,1,=A1\n2,2,=A1\n1,2,<b>\n2,5,<b>\n"
    snapshot, _ = open_case(tmp_path, data, "--group g")
    html, text = clipboard.format_results_table(snapshot)
    assert "<b>" not in html
    for copied in (text, clipboard.format_equation_formula(snapshot.get_analysis())):
        assert not any(line.startswith("=") for line in copied.splitlines())


def test_sentence_names_method_and_kind_of_error(tmp_path):
    snapshot, _ = open_case(tmp_path, THREE + "4,0\n", "--leave-out 4")
    assert clipboard.format_sentence(snapshot.get_analysis()) == (
        "Regression of Stretch (mm) on Load (N) (least squares) gave y = 1.500 x − 0.6667 "
        "(m = 1.50 ± 0.29 mm/N, 95% CI −2.17 to 5.17; b = −0.67 ± 0.62 mm; R² = 0.9643; n = 3). "
        "Uncertainties are standard errors. (1 row excluded.)"
    )
