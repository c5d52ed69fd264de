"""What `regress_gui.fit` takes, refuses and gives."""

import json
import math
import re
import subprocess
import sys
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from regress_gui import Refusal, Result, fit
from regress_gui.core.document.document import create_document
from tests.documents import analyze_first_fit

X, Y = [1, 2, 3, 4, 5], [2.1, 3.9, 6.2, 7.8, 10.1]
SLOPE = 1.99


def test_package_import_is_lazy_and_fit_loads_no_qt():
    script = """
import sys, regress_gui
assert not {"numpy", "scipy", "polars", "PySide6"} & sys.modules.keys()
regress_gui.fit([1, 2, 3], [1, 3, 4]).to_dict()
assert not {"polars", "PySide6"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_two_points_give_their_line_and_report_reason_there_are_no_errors():
    result = fit([1, 2], [2, 3], predict=3)
    assert (result.slope, result.intercept, result.predictions[0].y) == (1, 1, 4)
    assert result.coefficients[1].std_error is result.predictions[0].confidence is None
    assert "both points" in result.undefined["std_error"]


def test_n_by_1_arrays_give_correctly_rounded_line():
    random = np.random.RandomState(0)
    x = 2 * random.rand(100, 1)
    result = fit(x, 4 + 3 * x + random.randn(100, 1))
    assert (result.slope, result.intercept) == (2.968467510701019, 4.222151077447229)


@pytest.mark.parametrize(
    "column",
    [
        tuple,
        iter,
        np.float32,
        pd.Series,
        pl.Series,
        lambda x: {"a": x},
        lambda x: pd.DataFrame({"a": x}),
        lambda x: pl.DataFrame({"a": x}),
        lambda x: list(map(Decimal, x)),
    ],
)
def test_accepts_lists_arrays_and_series(column):
    assert fit(column(X), Y).slope == pytest.approx(SLOPE)


@pytest.mark.parametrize(
    "y",
    [
        *([*Y, gap] for gap in (None, math.nan, math.inf, -math.inf, pd.NA, 10**400)),
        np.ma.array([*Y, 0], mask=[0, 0, 0, 0, 0, 1]),
        np.ma.array([*Y, 0], object, mask=[0, 0, 0, 0, 0, 1]),
        pd.Series([*Y, None], dtype="Float64"),
        pl.Series([*Y, None]),
    ],
    ids=lambda y: type(y).__name__,
)
def test_missing_value_is_counted_and_never_read_as_zero(y):
    result = fit([*X, 6], y)
    assert (result.n, result.unused.missing, result.slope) == (5, 1, pytest.approx(SLOPE))
    assert "1 unused" in repr(result)


def test_unused_rows_are_counted_by_reason():
    unused = fit([-1, *X], [1, *Y], transform="power", x_range=(None, 4)).unused
    assert (unused.total, unused.out_of_domain, unused.out_of_range) == (2, 1, 1)


@pytest.mark.parametrize(
    "dates",
    [
        np.arange("2024-03-01", "2024-03-06", dtype="datetime64[D]"),
        pd.date_range("2024-03-01", periods=5).as_unit("ns"),
        [date(2024, 3, day) for day in X],
        [datetime(2024, 3, day, 2, tzinfo=timezone(timedelta(hours=2))) for day in X],
    ],
)
def test_dates_state_their_origin_and_unit(dates):
    result = fit(dates, Y, time_unit="week", predict=date(2024, 3, 3))
    assert (result.slope, result.intercept) == pytest.approx((7 * SLOPE, 2.04))
    assert result.to_dict()["times"] == [{"column": "x", "origin": "2024-03-01", "unit": "week"}]
    assert (result.predictions[0].date, result.predictions[0].y) == (
        "2024-03-03",
        pytest.approx(6.02),
    )


def test_sigma_can_be_column_number_or_percentage():
    assert fit(X, Y, sigma_y=0.5).coefficients[1].std_error == pytest.approx(0.5 / math.sqrt(10))
    by_percentage = fit(X, Y, sigma_y="5%")
    by_column = fit(X, Y, sigma_y=0.05 * by_percentage.predict(X))
    assert by_percentage.chi_square == pytest.approx(by_column.chi_square)


def test_line_passes_through_chosen_point():
    assert fit(X, Y, through=(2, 5)).predict(2) == 5


def test_predict_takes_point_or_many_and_columns_by_name():
    assert fit(X, Y).predict([0, 1]) == pytest.approx([0.05, 2.04])
    a, b = np.array(X), np.array(Y)
    result = fit(pd.DataFrame({"a": a, "b": b}), 1 + 2 * a + 3 * b)
    assert result.predict([1, 10]) == pytest.approx(33)
    assert result.predict({"b": [10, 0], "a": [1, 0]}) == pytest.approx([33, 1])


def test_result_is_independent_of_later_array_mutation():
    x, y = np.arange(20.0), np.sin(np.arange(20.0) ** 2)
    expected, result = fit(x, y, predict=3).to_dict(), fit(x, y, predict=3)
    x[:], y[5] = 0, 1e6
    assert result.to_dict() == expected


def test_attributes_are_json_keys_at_every_depth():
    def assert_same_keys(value, data):
        if isinstance(data, dict):
            for key, item in data.items():
                assert_same_keys(
                    value[key] if isinstance(value, dict) else getattr(value, key), item
                )
        elif isinstance(data, list):
            for pair in zip(value, data, strict=True):
                assert_same_keys(*pair)
        else:
            assert value == data

    queries = {"predict": 2, "inverse": 5, "formulas": "1/m", "extreme_lines": True}
    result = fit(X * 2, Y + Y[::-1], group=list("aaaaabbbbb"), sigma_y=0.3, **queries)
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert data["groups"]["a"]["predictions"][0]["x"] == 2
    assert data.keys() <= set(dir(result))
    assert_same_keys(result, data)
    assert not hasattr(result, "gradient")


def test_snapshot_without_fit_is_rejected():
    with pytest.raises(Refusal, match="no points"):
        Result(analyze_first_fit(create_document()))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"x": [], "y": []}, "no points"),
        ({"x": [1], "y": [1]}, "only one"),
        ({"x": [2] * 5}, "All x values are equal"),
        ({"x": {"a": [1] * 5, "b": [2] * 5}}, "No x term is left"),
        ({"x": {}}, "at least one x"),
        ({"x": [1, 2]}, "x has 2 values and y has 5"),
        ({"x": [1, 2, "3", 4, 5]}, "Row 3 of x is '3'"),
        ({"x": [1j] * 5}, "not a number"),
        ({"x": [1, 2, 3, 4, date(2024, 1, 1)]}, "mixes numbers and dates"),
        ({"x": [[1, 2], [3]]}, "differ in length"),
        ({"x": None}, "one column"),
        ({"y": np.ones((5, 2))}, "shape (5, 2)"),
        ({"y": [None] * 5}, "No row can be used"),
        ({"degree": 5}, "at least 6 distinct"),
        ({"degree": 1.5}, "whole number"),
        ({"degree": 0}, "from 1 to"),
        ({"level": 95}, "between 0 and 1"),
        ({"level": "95%"}, "must be a number"),
        ({"transform": "cubic"}, "must be one of"),
        ({"transform": "power", "degree": 2}, "either degree or transform"),
        ({"time_unit": "fortnight"}, "unit of time"),
        ({"x_range": (8, 9)}, "within the fit range"),
        ({"x_range": 3}, "pair"),
        ({"through": (1, 1), "through_origin": True}, "either"),
        ({"sigma_y": 0}, "above zero"),
        ({"sigma_y": "lots"}, "sigma_y is “lots”"),
        ({"sigma_y": [1, 1, -1, 1, 1]}, "Row 3 cannot be weighted"),
        ({"sigma_y": 1, "sigma_x": [1, 0, 1, 1, 1]}, "Row 2 cannot be weighted"),
        ({"sigma_x": 1}, "uncertainty of “y”"),
        ({"sigma_y": 1, "weights": X}, "either weights or"),
        ({"weights": [1, 1, 1, 1, 0]}, "Row 5 cannot be weighted"),
        ({"weights": "1/y"}, "weights must be"),
        ({"x": range(-1, 4), "weights": "1/x"}, "no positive weight"),
        ({"method": "lasso"}, "no method"),
        ({"ratio": 2}, "applies only to Deming"),
        ({"method": "deming", "ratio": 0}, "above zero"),
        ({"method": "deming", "degree": 2}, "straight line only"),
        ({"sigma_x": 1, "sigma_y": 1, "degree": 2}, "York method fits a straight line"),
        ({"method": "huber", "sigma_y": 1}, "takes no weights"),
        ({"method": "theil-sen", "through_origin": True}, "cannot be forced"),
        ({"predict": [[1, 2]]}, "one value for each of: x"),
        ({"inverse": [1, 2], "inverse_spread": [1, 2, 3]}, "one for each sample"),
    ],
)
def test_bad_input_is_rejected_with_its_cause(arguments, cause):
    with pytest.raises(Refusal, match=re.escape(cause)):
        fit(**{"x": X, "y": Y} | arguments)
