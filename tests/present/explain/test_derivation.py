"""The worked solution, followed on a calculator of exact fractions that reads only its text."""

import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document import row_edits
from regress_gui.core.document.document import Queries, create_document
from regress_gui.core.document.model import Sigma, Transform, Weighting
from regress_gui.present.explain.derivation import build_derivation, build_matrix_derivation
from regress_gui.present.explain.notation import to_plain_text
from tests.documents import set_fit

RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
NUMBER = r"\d+(?:\.\d+)?(?:×10[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+)?"
RANDOM = np.random.default_rng(7)
NOISE = RANDOM.normal(size=(9, 40))
STEPS = np.arange(40.0)


def make_series(*columns, kind=ColumnType.NUMBER, predict=(), **model):
    names = [Column("x", kind), Column("y"), *(Column(f"c{k}") for k in range(2, len(columns)))]
    values = [c if isinstance(c, Cells) else np.array(c, float) for c in columns]
    table = Table.from_columns(names, values)
    return analyze_document(
        set_fit(create_document(table), Queries(predict_at=predict), **model)
    ).series[0]


def get_lines(steps):
    return [
        part if isinstance(part, str) else to_plain_text(part) for s in steps for part in s.parts
    ]


def get_formulas(steps):
    return [to_plain_text(p) for s in steps for p in s.parts if getattr(p, "kind", "") == "formula"]


def parse_literal(text):
    """A printed number, and the size of its last digit."""
    digits, _, power = text.replace("−", "-").partition("×10")
    scale = Fraction(10) ** int(power.translate(RAISED) or 0)
    return Fraction(digits) * scale, scale / 10 ** len(digits.partition(".")[2])


def evaluate_node(side):
    """None if the side holds a symbol, or a shortened matrix."""
    if re.search(r"[^\d\s.,;+−×/()\[\]⁰¹²³⁴⁵⁶⁷⁸⁹⁻]", side):
        return None
    code = re.sub(NUMBER, lambda actual: f"N('{actual[0].replace('×', '@')}')", side)
    code = re.sub(r"\)²", ")**2", code).replace("×", "*").replace("−", "-").replace("@", "×")
    code = code.replace("] [", "]@[").replace(") [", ")*[")
    code = code.replace("[", "M([[").replace("]", "]])").replace(";", "],[")
    return eval(
        code, {"N": lambda text: parse_literal(text)[0], "M": lambda r: np.array(r, object)}
    )


def assert_rounds_to(value, printed):
    numbers = [parse_literal(text) for text in re.findall(f"−?{NUMBER}", printed)]
    for exact, (shown, last_digit) in zip(np.ravel(value), numbers, strict=True):
        assert abs(exact - shown) <= last_digit / 2, (float(exact), printed)


def verify_steps(steps):
    """Checks each calculation against its printed result, and counts them."""
    count = 0
    for text in get_formulas(steps):
        sides = re.split(" ([=≈]) ", text)
        for before, relation, after in zip(sides[::2], sides[1::2], sides[2::2], strict=False):
            value = evaluate_node(before)
            if value is not None and evaluate_node(after) is not None:
                count += 1
                assert_rounds_to(value, after)
                assert relation == "≈" or np.all(value == evaluate_node(after)), text
    return count


def verify_matrix_steps(steps, w=""):
    verify_steps(steps)
    gram, moments, inverse = (
        get_last_side(steps, name) for name in (f"Xᵀ{w}X ", f"Xᵀ{w}Y ", "(Xᵀ")
    )
    assert_rounds_to(get_inverse(evaluate_node(gram)), inverse)
    assert_rounds_to(evaluate_node(inverse) @ evaluate_node(moments), get_last_side(steps, "["))


def get_last_side(steps, start):
    actual = [text for text in get_formulas(steps) if text.startswith(start)]
    return re.split(" [=≈] ", actual[-1])[-1]


def get_table(steps):
    (node,) = [p for s in steps for p in s.parts if getattr(p, "kind", "") == "table"]
    return [[to_plain_text(cell) for cell in row.parts] for row in node.parts]


def compute_textbook_fit(x, y):
    x, y = ([Fraction(str(value)) for value in column] for column in (x, y))
    mean_x, mean_y = sum(x) / len(x), sum(y) / len(y)
    m = sum((a - mean_x) * (b - mean_y) for a, b in zip(x, y, strict=True))
    m /= sum((a - mean_x) ** 2 for a in x)
    return m, mean_y - m * mean_x


def test_two_points_give_textbook_derivation():
    text = get_lines(build_derivation(make_series([1, 2], [2, 3], predict=((3.0,),))))
    for expected in (
        "SSE = Σ(yᵢ − mxᵢ − b)²",
        "∂SSE/∂m = −2Σxᵢ(yᵢ − mxᵢ − b)",
        "∂SSE/∂b = −2Σ(yᵢ − mxᵢ − b)",
        "5m + 3b = 8",
        "3m + 2b = 5",
        "m = (nΣxy − ΣxΣy)/(nΣx² − (Σx)²)",
        "nΣxy − ΣxΣy = 2 × 8 − 3 × 5 = 1",
        "nΣx² − (Σx)² = 2 × 5 − 3² = 1",
        "b = (Σy − mΣx)/n = (5 − 1 × 3)/2 = 1",
        "ŷ = mx + b = 1 × 3 + 1 = 4",
        "R² = 1 − SSE/SST = 1 − 0/0.5 = 1",
    ):
        assert expected in text


def test_three_points_give_expected_matrix_form():
    text = get_lines(build_matrix_derivation(make_series([1, 2, 3], [1, 2, 2])))
    assert "X = [1, 1; 1, 2; 1, 3]  Y = [1; 2; 2]  A = [b; m]" in text
    assert "XᵀX = [3, 6; 6, 14]" in text
    assert "XᵀY = [5; 11]" in text
    assert text[-1].endswith("≈ [0.6667; 0.5]")


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1.1, 2.3, 3.7, 4.1], [2.2, 3.1, 5.9, 6.3]),
        ([0.1, 0.2, 0.3], [0.1, 0.2, 0.3]),
        ([-3.25, 0.001, 3.249], [1e-3, -7.5, 12]),
        ([1700000000, 1700000060, 1700000127, 1700000181], [20.1, 20.4, 20.3, 20.9]),
        ([1700000000.1, 1700000001.3, 1700000002.6], [20.1, 20.4, 21.3]),
        ([1700000000123, 1710000000457, 1730000000789], [3, 5, 11]),
        ([1.5e-30, 2.5e-30, 4e-30], [3e40, 5.5e40, 7e40]),
    ],
)
def test_sums_are_those_of_decimals_as_typed(x, y):
    steps = build_derivation(make_series(x, y))
    heading, *rows, totals = get_table(steps)
    typed = [(Fraction(str(a)), Fraction(str(b))) for a, b in zip(x, y, strict=True)]
    by_hand = [[a, b, a * b, a * a, b * b] for a, b in typed]
    assert heading == ["i", "x", "y", "xy", "x²", "y²"]
    assert [[parse_literal(cell)[0] for cell in row[1:]] for row in rows] == by_hand
    assert [parse_literal(cell)[0] for cell in totals[1:]] == list(np.sum(by_hand, axis=0))
    assert verify_steps(steps) == 8
    for start, value in zip(("m ", "b "), compute_textbook_fit(x, y), strict=True):
        assert_rounds_to(value, get_last_side(steps, start))


DECIMALS = st.decimals(-1000, 1000, places=2).map(float)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(DECIMALS, DECIMALS), min_size=2, max_size=8, unique_by=lambda p: p[0]),
    st.sampled_from([0, 2_000, 1_700_000_000]),
    st.sampled_from([1, 1 / 3, 1e-12]),
)
def test_displayed_inputs_reproduce_displayed_results(points, shift, factor):
    x, y = [round(a + shift, 2) for a, _ in points], [b * factor for _, b in points]
    analysis = make_series(x, y)
    steps = build_derivation(analysis)
    assert verify_steps(steps) >= 5
    verify_matrix_steps(build_matrix_derivation(analysis))
    m = parse_literal(get_last_side(steps, "m "))
    assert abs(m[0] - compute_textbook_fit(x, y)[0]) <= max(m[1], abs(m[0]) / 10**5)


WEIGHED = {"weighting": Weighting.WEIGHTS, "weight_column": 2}
MODELS = {
    "long floats": ((NOISE[0], NOISE[1]), {}),
    "long Unix times": ((1.7e9 + 100 * NOISE[0], NOISE[1]), {}),
    "barely distinct x": ((1e13 + NOISE[0], NOISE[1]), {}),
    "a perfect line of long floats": ((NOISE[0], NOISE[0] / 3), {}),
    "a nearly perfect line": ((STEPS, STEPS + 1e-7 * NOISE[0]), {}),
    "level y": ((STEPS, np.full(40, 0.1)), {}),
    "huge values": ((1e150 * NOISE[0], 1e140 * NOISE[1]), {}),
    "weights": ((STEPS, NOISE[1].round(1), (1 + STEPS) / 10), WEIGHED),
    "1/x": ((STEPS + 1, NOISE[1].round(1)), {"weighting": Weighting.INVERSE_X}),
    "sigma": (
        (STEPS, NOISE[1]),
        {"weighting": Weighting.SIGMA_Y, "sigmas": (Sigma(1, value=0.3),)},
    ),
    "origin": ((STEPS / 10, NOISE[1].round(2)), {"fixed_point": (0, 0)}),
    "fixed point": ((STEPS / 10, NOISE[1]), {"fixed_point": (1.5, 0.7)}),
    "power law": ((STEPS + 1, np.exp(NOISE[1])), {"transform": Transform.POWER}),
    "dates": ((1.7e9 + 4_000 * STEPS, NOISE[1].round(1)), {"kind": ColumnType.DATE}),
    "cubic in years": ((STEPS + 1980, NOISE[1].round(1)), {"degree": 3}),
    "held parabola": ((STEPS, NOISE[1].round(1)), {"degree": 2, "fixed_point": (2.0, 1.0)}),
    "three x": (tuple(NOISE[:4].round(2)), {"x": (0, 2, 3)}),
}


@pytest.mark.parametrize("name", MODELS)
def test_derivation_reproduces_fit_for_each_model(name):
    columns, model = MODELS[name]
    analysis = make_series(*columns, **model)
    steps, matrices = build_derivation(analysis), build_matrix_derivation(analysis)
    assert verify_steps(steps) or not analysis.model.is_line
    verify_matrix_steps(matrices, "W" * ("weighting" in model))
    fit = analysis.fit
    terms = fit.slopes if "fixed_point" in model else fit.coefficients
    assert_rounds_to([Fraction(term.estimate) for term in terms], get_last_side(matrices, "["))
    if analysis.model.is_line and fit.r_squared is not None:
        assert_rounds_to(Fraction(fit.r_squared), get_last_side(steps, "R²"))
        assert_rounds_to(Fraction(fit.sse), get_last_side(steps, "SSE"))
        assert float(parse_literal(get_last_side(steps, "m "))[0]) == pytest.approx(
            fit.slope, rel=6e-4
        )


def get_inverse(matrix):
    """By Faddeev and LeVerrier, which shares nothing with elimination."""
    identity = np.identity(len(matrix), object)
    partial = identity
    for k in range(1, len(matrix)):
        partial = matrix @ partial - identity * (np.trace(matrix @ partial) / k)
    return partial * len(matrix) / np.trace(matrix @ partial)


def test_long_tables_and_wide_matrices_are_shortened():
    rows = get_table(build_derivation(make_series(np.arange(5_000), np.arange(5_000) % 7)))
    assert [row[0] for row in rows] == ["i", "1", "2", "3", "4", "5", "⋮", "5000", "Σ"]
    assert rows[-1][1] == str(4_999 * 5_000 // 2)
    steps = build_matrix_derivation(make_series(*NOISE, x=(0, *range(2, 9))))
    expected = np.linalg.lstsq(np.column_stack([np.ones(40), NOISE[0], *NOISE[2:]]), NOISE[1])[0]
    assert "⋱" in get_last_side(steps, "XᵀX ")
    assert_rounds_to([Fraction(value) for value in expected[[0, 1, -1]]], get_last_side(steps, "["))


def test_ill_conditioned_matrices_are_marked_not_reproducible():
    steps = build_matrix_derivation(make_series(1.7e9 + STEPS, NOISE[0], degree=4))
    assert "too large to compute by hand" in get_lines(steps)[-1]


@pytest.mark.parametrize("y", [np.full(40, 1e13), 3e12 * NOISE[0]])
def test_derivation_with_zero_among_large_numbers_is_reproducible(y):
    analysis = make_series(1e12 * NOISE[0], y)
    assert verify_steps(build_derivation(analysis))
    verify_matrix_steps(build_matrix_derivation(analysis))


def test_only_rows_in_chosen_groups_fit_are_listed():
    groups = Cells.from_values(["a", "b", "a", "b", "b", "b"])
    document = make_series(
        [1, 2, 3, 4, 5, 6], [1, 2, 3, 5, 9, 7], groups, group_column=2
    ).analysis.document
    steps = build_derivation(
        analyze_document(row_edits.set_excluded(document, np.array([4]), is_excluded=True)).series[
            1
        ]
    )
    assert [row[:3] for row in get_table(steps)[1:]] == [
        ["2", "2", "2"],
        ["4", "4", "5"],
        ["6", "6", "7"],
        ["Σ", "12", "14"],
    ]


def test_singular_matrix_reports_reason_and_what_was_done():
    x = np.array([1.0, 2, 3, 5])
    steps = build_matrix_derivation(make_series(x, [2, 3, 5, 6], 2 * x + 1, x=(0, 2)))
    text = " ".join(get_lines(steps))
    assert "det(XᵀX) = 0" in text
    assert "“c2” was dropped: it adds nothing, since c2 = 2 x + 1." in text
    assert_rounds_to(compute_textbook_fit(x, [2, 3, 5, 6])[::-1], get_last_side(steps, "[a₀; a₁]"))


@pytest.mark.parametrize(
    ("x", "y", "missing"),
    [
        ([], [], "no points yet"),
        ([1], [2], "a line needs two"),
        ([0.1, 0.1, 0.1], [1, 2, 3], "All x values are equal"),
    ],
)
def test_derivation_without_fit_reports_reason(x, y, missing):
    for lesson in (build_derivation, build_matrix_derivation):
        steps = lesson(make_series(x, y))
        assert missing in get_lines(steps)[0]
        assert any(text.endswith(" = 0") for text in get_formulas(steps)) == bool(x)
        verify_steps(steps)


@pytest.mark.parametrize("method", ["huber", "theil-sen", "deming"])
def test_another_method_says_what_it_minimises_instead(method):
    (step,) = build_derivation(make_series(STEPS, NOISE[0], method=method))
    assert step.title.lower() == f"the {method} method"
    assert "minimises" in step.parts[0]
    assert len(get_formulas([step])) == 1


def test_derivation_omits_result_of_hidden_line():
    analysis = make_series([0, 1, 2], [4.25, 11, 17.75])
    for lesson in (build_derivation, build_matrix_derivation):
        assert "6.75" in re.findall(NUMBER, " ".join(get_lines(lesson(analysis))))
        assert "6.75" not in re.findall(
            NUMBER, " ".join(get_lines(lesson(analysis, hide_result=True)))
        )
