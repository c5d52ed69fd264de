"""The residual plot and the max/min slope use the bars that the main plot draws."""

from dataclasses import replace

import numpy as np
import pytest

from regress_gui.core.document.document import Queries
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.model import Sigma, Transform, Weighting
from regress_gui.core.inference.queries import evaluate_queries
from regress_gui.present.plot.projection import build_residual_projection
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.traces import build_residual_bars, compute_residual_bar_extent
from tests.documents import analyze_first_fit, make_document, set_fit

X = np.array([100.0, 200, 400, 800])
READINGS = np.array([[0.11, 0.13], [0.19, 0.22], [0.42, 0.38], [0.83, 0.78]])
MEANS, SDS = READINGS.mean(axis=1), READINGS.std(axis=1, ddof=1)


def analyze_columns(columns, figure, **model):
    document = make_document(columns, **model)
    return analyze_first_fit(
        set_fit(replace(document, figure=figure), Queries(extreme_lines=True), **model)
    )


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ({}, SDS),
        ({"weighting": Weighting.INVERSE_X}, SDS),
        ({"weighting": Weighting.INVERSE_X_SQUARED}, SDS),
        ({"weighting": Weighting.WEIGHTS, "weight_column": 0}, SDS),
        ({"weighting": Weighting.SIGMA_Y, "sigmas": (Sigma(1, value=5.0),)}, SDS),
        ({"weighting": Weighting.INVERSE_X, "transform": Transform.POWER}, SDS / MEANS),
    ],
)
def test_residual_bars_of_means_are_the_sd_and_are_in_view(model, expected):
    columns = {"x": X, "A1": READINGS[:, 0], "A2": READINGS[:, 1]}
    analysis = analyze_columns(columns, FigureSpec(shows_means=True), replicates=(2,), **model)
    projection = build_residual_projection(Scene.from_analysis(analysis))
    _, low, _, high = build_residual_bars(projection, projection.project_rows(np.arange(4)))
    assert (high - low) / 2 == pytest.approx(expected)
    assert compute_residual_bar_extent(projection) == max(-low.min(), high.max())


# Between (1, 2) and (3, 6), bars of ±h allow slopes of 2 ± h, and boxes (4 ± 2h) / (2 ∓ 2w).
@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ({"sigmas": (Sigma(1, value=0.5),)}, (2.5, 1.5)),
        ({"sigmas": (Sigma(1, value=0.5),), "weighting": Weighting.INVERSE_X}, (2.5, 1.5)),
        ({"sigmas": (Sigma(0, value=0.5), Sigma(1, value=0.5))}, (5, 1)),
        ({"sigmas": (Sigma(0, value=0.5),)}, (4, 4 / 3)),
        ({"sigmas": (Sigma(1, column=2),)}, (2.25, 1.75)),  # the middle point has no bar
    ],
)
def test_extreme_lines_pass_through_bars_that_are_not_weights(model, expected):
    columns = {"x": [1.0, 2, 3], "y": [2.0, 4, 6], "u": [0.25, np.nan, 0.25]}
    analysis = analyze_columns(columns, FigureSpec(shows_error_bars=True), **model)
    lines = evaluate_queries(analysis).extreme_lines
    assert (lines.steepest.slope, lines.shallowest.slope) == pytest.approx(expected)
    hidden = evaluate_queries(analyze_columns(columns, FigureSpec(), **model)).extreme_lines
    assert hidden.steepest is None


def test_extreme_lines_of_each_group_pass_through_the_sd_of_its_means():
    columns = {"x": [1.0, 3, 1, 3], "A": [1.0, 5, 0, 8], "B": [3.0, 7, 4, 12], "g": [1.0, 1, 2, 2]}
    analysis = analyze_columns(
        columns, FigureSpec(shows_means=True), replicates=(2,), group_column=3
    )
    groups = evaluate_queries(analysis).groups
    assert [groups[name].extreme_lines.steepest.slope for name in "12"] == pytest.approx(
        [2 + 2**0.5, 4 + 8**0.5]
    )
