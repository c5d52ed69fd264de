import math

import numpy as np
import pytest

from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.document.model import Transform
from regress_gui.present.formatting import numbers
from regress_gui.present.plot.axes import Axis, pad_range
from regress_gui.present.results import descriptions, summary
from regress_gui.present.results.equation import format_equation
from tests.documents import analyze_first_fit, make_document


def format_fit_equation(x, y, **model):
    analysis = analyze_first_fit(make_document({"x": x, "y": y}, **model))
    return format_equation(analysis.fit, analysis.design, analysis.table)


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (0.388533, 0.005621, "0.3885 ± 0.0056"),
        (-17.579, 6.758, "−17.6 ± 6.8"),
        (9661.9, 423.4, "9660 ± 420"),
        (1.0, 0.0996, "1.00 ± 0.10"),
        (-0.001, 2.0, "0.0 ± 2.0"),
        (1.2341e-7, 5.6e-9, "(1.234 ± 0.056)×10⁻⁷"),
        (6.0221e23, 1.2e20, "(6.0221 ± 0.0012)×10²³"),
        (1.0, None, "1.000"),
    ],
)
def test_value_is_rounded_to_two_digits_of_its_uncertainty(value, error, text):
    assert numbers.format_with_error(value, error) == text


def test_r_squared_reads_one_only_when_it_is():
    assert [numbers.format_r_squared(v) for v in (0.65108, 0.99999374, 1.0)] == [
        "0.6511",
        "0.999994",
        "1.0000",
    ]


def test_click_snaps_to_fewest_digits_within_pixel():
    cases = [(469.73, 0.8), (3.14159, 0.01), (0.004, 0.01), (1.7e9 + 0.2571, 0.01)]
    assert [numbers.round_to_shortest(*case) for case in cases] == [470, 3.14, 0, 1700000000.26]


@pytest.mark.parametrize(
    ("x", "y", "model", "text"),
    [
        ([1, 2], [2, 3], {}, "y = 1.000 x + 1.000"),
        ([1, 2, 3], [0.1, 0.2, 0.3], {}, "y = 0.1000 x + 0"),
        ([1, 2, 3], [-3, -5, -7], {}, "y = −2.000 x − 1.000"),
        ([1, 2], [2, 4], {"fixed_point": (0, 0)}, "y = 2.000 x"),
        ([0, 1, 2, 3], [1, 0, 3, 10], {"degree": 2}, "y = 2.000 x² − 3.000 x + 1.000"),
        ([1, 2, 4], [3, 12, 48], {"transform": Transform.POWER}, "y = 3.000 x^2.000"),
        ([0, 1], [2, 2 * math.e], {"transform": Transform.EXPONENTIAL}, "y = 2.000 exp(1.000 x)"),
    ],
)
def test_equation_is_formatted_conventionally(x, y, model, text):
    assert format_fit_equation(x, y, **model) == text


@pytest.mark.parametrize("start", [0, 2_000, 1.7e9, 1e13])
def test_printed_equation_reproduces_line(start):
    rng = np.random.default_rng(1)
    t = np.arange(40.0)
    y = 0.8454 * t + rng.normal(0, 0.1, 40)
    _, _, m, _, sign, b = (
        format_fit_equation(start + t, y)
        .replace("−", "-")
        .replace("×10", "e")
        .translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-"))
        .split()
    )
    line = np.polyval(np.polyfit(t, y, 1), t)
    assert float(m) * (start + t) + float(sign + b) == pytest.approx(line, abs=0.01)


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("Mass (g)", "g"),
        ("v [m/s]", "m/s"),
        ("浓度(mg/L)", "mg/L"),
        ("Zeit in s", "s"),
        ("ln(k)", ""),
    ],
)
def test_units_come_from_name(name, unit):
    assert Column(name).unit == unit


def test_slope_has_ratio_of_units():
    analysis = analyze_first_fit(make_document({"t (s)": [1, 2], "v (m/s)": [2, 4]}))
    assert [figure.value for figure in summary.build_headline(analysis)][:2] == [
        "2.000 (m/s)/s",
        "0 m/s",
    ]


def test_dependence_is_described():
    a, b = [0.1, 0.2, 0.7, 0.4, 0.9], [0.2, 0.5, 0.1, 0.8, 0.3]
    columns = {"a": a, "b": b, "total": [0.3, 0.7, 0.8, 1.2, 1.2], "y": [1, 2, 3, 5, 4]}
    analysis = analyze_first_fit(make_document(columns, x=(0, 1, 2), y=3))
    assert "total = a + b." in descriptions.list_remarks(analysis.design, analysis.fit)[0]


@pytest.mark.parametrize("kind", [ColumnType.NUMBER, ColumnType.DATE, ColumnType.TIME])
@pytest.mark.parametrize(
    "bounds", [(0, 10), (1.7e9, 1.7e9 + 4), (1.7e9, 1.71e9), (-3e9, 4e9), (0, 0.002)]
)
def test_ticks_are_distinct_and_within_range(kind, bounds):
    ticks = Axis("", kind).compute_ticks(bounds, 700, horizontal=True)
    assert 2 <= len(ticks) == len({label for _, label in ticks}) <= 11
    assert all(bounds[0] <= position <= bounds[1] for position, _ in ticks)


@pytest.mark.parametrize("bounds", [(1e-100, 3e-100), (-1e300, 1e300), (5, 5), (0, 0)])
def test_any_extent_gets_range_with_ticks(bounds):
    assert len(Axis("").compute_ticks(pad_range(bounds), 400, horizontal=False)) >= 2


def test_dates_and_logarithms_are_labelled_as_such():
    march = 1709251200.0
    assert Axis("", ColumnType.DATE).compute_ticks((march, march + 90_000), 300, horizontal=True)[
        0
    ] == (
        march,
        "2024-03-01",
    )
    assert Axis("", is_log=True).compute_ticks((-1.2, 2.1), 200, horizontal=False) == [
        (-1, "0.1"),
        (0, "1"),
        (1, "10"),
        (2, "100"),
    ]
