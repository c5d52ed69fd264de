import math

import numpy as np
import pytest

from regress_gui.core.data.block import Cells
from regress_gui.core.data.formula import FUNCTIONS
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document import column_edits, row_edits
from regress_gui.core.document.formula_columns import compute_uncertainty
from regress_gui.core.document.model import Sigma, Weighting
from regress_gui.core.regression.unused_rows import UNUSABLE, iterate_unused_rows
from tests.documents import analyze_first_fit, make_document, set_fit

BASE = make_document(
    {"T (s)": [2.0, 0.5], "Spring length": [3.0, 4.0], "Sepal.Width": [1, 2], "2020": [7, 8]}
)


def evaluate_formula(formula, document=BASE):
    return column_edits.add_column(document, formula=formula)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("T^2", 4),
        ("=T²", 4),
        ("-T^2", -4),
        ("T^3^2", 512),
        ("1/T", 0.5),
        ("2.5e-1*T (s)", 0.5),
        ("LN(T)", math.log(2)),
        ("4*pi^2 × Spring length − Sepal.Width", 12 * math.pi**2 - 1),
        ("[2020] + 2020", 2027),
        ("T + 9^9^9^9", "undefined"),
        ("1/(1/(T-2))", "undefined"),
    ],
)
def test_formula_evaluates_arithmetic(formula, value):
    assert evaluate_formula(formula).table.get_cell(0, 4) == pytest.approx(value)


@pytest.mark.parametrize(
    "formula",
    [
        "__import__('os')",
        "T.real",
        "T if T else 1",
        "[T]*9,1",
        "lambda: T",
        "open(T)",
        "T//2",
        "2T",
        "U",
        "T # c",
        "log(T)",
        "1+1",
        "T+" * 200 + "T",
        "(" * 140 + "T",
        "T*1j",
        "ln(*T)",
        "_input0",
        "T+True",
    ],
)
def test_non_arithmetic_formula_is_rejected(formula):
    with pytest.raises(Refusal):
        evaluate_formula(formula)


def test_formula_column_follows_its_inputs_and_their_names():
    document = evaluate_formula("T^2")
    assert (document.table.columns[4].name, document.table.columns[4].unit) == ("T² (s²)", "s²")
    document = column_edits.rename_column(document, 0, "Period of swing (s)")
    document = row_edits.set_cells(document, np.array([1]), {0: Cells.from_values([3])})
    document = row_edits.add_row(document, {0: 5})
    assert document.table.get_values(4).tolist() == [4, 9, 25]
    with pytest.raises(Refusal, match="uses"):
        column_edits.delete_column(set_fit(document, x=(1,), y=2), 0)


def test_generated_column_name_updates_and_custom_name_is_kept():
    document = evaluate_formula("x+y^2", make_document({"x": [1], "y": [3]}))
    document = column_edits.add_column(evaluate_formula("y^2", document), "Mine", "2*x+y²")
    document = column_edits.rename_column(document, 1, "T (s)")
    assert [c.name for c in document.table.columns[2:]] == ["x+T²", "T² (s²)", "Mine"]
    assert [document.table.get_cell(0, k) for k in (2, 3, 4)] == [10, 9, 11]


def test_missing_sigma_error_names_input_column():
    document = set_fit(evaluate_formula("T^2"), x=(1,), y=4, weighting=Weighting.SIGMA_Y)
    assert "uncertainty of “T (s)”" in analyze_first_fit(document).error_message


def test_rows_outside_domain_are_unused_with_reason():
    document = evaluate_formula("ln(k)", make_document({"t": [1, 2, 3, 4], "k": [1, 0, "", 3]}))
    document = set_fit(document, y=2)
    reasons = [
        row.reason
        for row in iterate_unused_rows(document.table, analyze_first_fit(document).model, UNUSABLE)
    ]
    assert reasons == ["ln(k) is undefined for this row", "k is blank"]
    assert analyze_first_fit(document).fit.n == 2


def compute_sigma(document, *sigmas):
    table = document.table
    return compute_uncertainty(table.blocks[0], table.columns, len(table.columns) - 1, sigmas)


def test_uncertainties_add_in_quadrature_but_shared_input_counts_once():
    sigmas = Sigma(0, value=0.1), Sigma(1, value=10, is_percent=True)
    assert compute_sigma(evaluate_formula("T^2*Spring length"), *sigmas)[0] == pytest.approx(
        math.hypot(1.2, 1.2)
    )
    square = column_edits.add_column(BASE, "S", "T^2")
    assert compute_sigma(evaluate_formula("S/T", square), *sigmas) == pytest.approx([0.1, 0.1])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_derivative_agrees_with_central_difference(name):
    document = evaluate_formula(
        f"{name}(x)", make_document({"x": [0.4 - 1e-6, 0.4, 0.4 + 1e-6], "y": [0] * 3})
    )
    below, _, above = document.table.get_values(2)
    assert compute_sigma(document, Sigma(0, value=1))[1] == pytest.approx(abs(above - below) / 2e-6)
