"""The bowl of SSE and its map, against sums over the rows themselves."""

from fractions import Fraction

import numpy as np
import pytest

from regress_gui.core.document.model import Weighting
from regress_gui.present.explain.contours import ContourMap
from regress_gui.present.explain.sse_surface import Line, SseSurface
from tests.present.explain.test_derivation import make_series, parse_literal

X, Y, W = [1, 2, 4, 7], [2.5, 3, 6.1, 8], [1, 2, 0.5, 4]
UNIX = [1_700_000_000 + 60 * x for x in X]


def compute_residuals(x, m, b):
    return np.array(
        [Fraction(str(y)) - Fraction(m) * a - Fraction(b) for a, y in zip(x, Y, strict=True)]
    )


def test_sse_and_its_derivatives_are_those_of_weighted_rows():
    surface = SseSurface.from_series(
        make_series(X, Y, W, weighting=Weighting.WEIGHTS, weight_column=2)
    )
    r, w = compute_residuals(X, "0.3", "1.1"), np.array([Fraction(weight) for weight in W])
    assert surface.compute_sse(Line(0.3, 1.1)) == sum(w * r * r)
    assert surface.compute_gradient(Line(0.3, 1.1)) == (-2 * sum(w * r * X), -2 * sum(w * r))


@pytest.mark.parametrize(("x", "opened"), [(X, False), (X, True), (UNIX, True)])
def test_every_line_on_contour_has_sse_of_its_label(x, opened):
    surface = SseSurface.from_series(make_series(x, Y))
    contour_map = ContourMap.from_surface(surface, is_centred=opened)
    labelled = [
        c
        for c in contour_map.compute_contours(
            contour_map.compute_ranges(surface.initial_line, surface.best_line)[0]
        )
        if c.sse
    ]
    assert len(labelled) == 3
    for contour in labelled:
        for m, height in zip(contour.m[::7], contour.high[::7], strict=True):
            r = compute_residuals(
                x, m, Fraction(height) - Fraction(m) * Fraction(contour_map.pivot)
            )
            assert float(sum(r * r)) == pytest.approx(
                float(parse_literal(contour.sse)[0]), rel=1e-6
            )


def test_centring_widens_contours_for_unix_times():
    surface = SseSurface.from_series(make_series(UNIX, Y))
    assert ContourMap.is_elongated(surface)
    assert not ContourMap.is_elongated(SseSurface.from_series(make_series(X, Y)))
    contour_map = ContourMap.from_surface(surface, is_centred=True)
    pixel_x, (low, high) = contour_map.compute_ranges(surface.initial_line, surface.best_line)
    inner = contour_map.compute_contours(pixel_x)[0]
    assert max(inner.high - inner.low) > (high - low) / 6


def test_step_along_arrow_lowers_sse_more_than_one_to_either_side():
    surface = SseSurface.from_series(make_series(X, Y))
    pixel_x, up = ContourMap.from_surface(surface, is_centred=False).compute_descent_direction(
        Line(0.2, 7), (0.001, 0.005)
    )

    def compute_sse(turn):
        angle = np.arctan2(up, pixel_x) + turn
        return sum(
            compute_residuals(X, 0.2 + 0.001 * np.cos(angle), 7 + 0.005 * np.sin(angle)) ** 2
        )

    assert compute_sse(0) < min(compute_sse(-0.2), compute_sse(0.2))


@pytest.mark.parametrize("model", [{"degree": 2}, {"fixed_point": (0, 0)}, {"method": "huber"}])
def test_other_models_say_what_manual_line_needs(model):
    assert "straight least-squares line" in SseSurface.from_series(make_series(X, Y, **model))
