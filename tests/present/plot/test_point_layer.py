import numpy as np
import pytest

from regress_gui.core.data.block import Cells
from regress_gui.core.data.diff import compute_diff
from regress_gui.core.document import row_edits
from regress_gui.present.plot.point_layer import PointLayer
from regress_gui.present.plot.projection import (
    FILLED,
    build_main_projection,
    build_residual_projection,
)
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.theme import LIGHT
from regress_gui.present.plot.viewport import Viewport
from tests.documents import analyze_first_fit, make_document

FRAME = Viewport((-10, 10), (-10, 10), 200, 200)


@pytest.fixture(scope="module")
def dense_document():
    x, y = np.random.default_rng(0).normal(size=(2, 50_000))
    x[777], y[777] = 8.05, -8.05
    return make_document({"x": x, "y": y})


def build_layer(document, frame=FRAME):
    return PointLayer(
        build_main_projection(Scene.from_analysis(analyze_first_fit(document))), frame, LIGHT
    )


def test_raster_contains_exactly_visible_points(dense_document):
    painted_pixels = build_layer(dense_document).rasters[FILLED].pixels >> 24 == 255
    x, y = dense_document.table.get_values(0), dense_document.table.get_values(1)
    counts = np.histogram2d(-y, x, bins=200, range=[[-10, 10]] * 2)[0]
    assert painted_pixels[counts > 0].all()
    assert not painted_pixels[:40].any()


def test_isolated_outlier_has_full_marker_and_hit_test(dense_document):
    layer = build_layer(dense_document)
    patch = layer.rasters[FILLED].pixels[170:190, 170:190]
    assert (patch == 0xFF0072B2).sum() >= 37
    assert layer.find_rows_near(8.3, -8.3, 8).tolist() == [777]


def test_markers_return_once_few_points_are_in_view(dense_document):
    layer = build_layer(dense_document, Viewport((0, 0.1), (0, 0.1), 200, 200))
    x, y = dense_document.table.get_values(0), dense_document.table.get_values(1)
    assert not layer.rasters
    assert (
        layer.markers.observations.rows.tolist()
        == np.flatnonzero((abs(x - 0.05) < 0.05) & (abs(y - 0.05) < 0.05)).tolist()
    )


def test_incrementally_updated_layer_equals_rebuilt_layer(dense_document):
    layer, document = build_layer(dense_document), dense_document
    for edit in (
        lambda d: row_edits.add_row(d, {0: -7.0, 1: 9.99}),
        lambda d: row_edits.delete_rows(d, np.array([3])),
        lambda d: row_edits.set_cells(d, np.array([10]), {1: Cells.from_values([7.0])}),
        lambda d: row_edits.set_excluded(d, np.array([20]), is_excluded=True),
    ):
        before, document = document, edit(document)
        layer.apply_diff(compute_diff(before.table, document.table))
    followed, fresh = layer.rasters[FILLED].pixels, build_layer(document).rasters[FILLED].pixels
    assert abs(followed.view(np.uint8).astype(int) - fresh.view(np.uint8)).max() <= 2
    assert layer.markers.observations.rows.tolist() == [20]
    assert layer.find_rows_near(8.05, -8.05, 8).tolist() == [776]


@pytest.mark.parametrize("model", [{}, {"degree": 3}, {"x": (0, 2)}])
def test_displacement_bound_covers_residual_changes(model):
    x, y, z = np.random.default_rng(1).uniform(size=(3, 50))
    before = make_document({"x": x, "y": y, "z": z}, **model)
    after = row_edits.set_cells(before, np.array([0]), {1: Cells.from_values([9.0])})
    old, new = (
        build_residual_projection(Scene.from_analysis(analyze_first_fit(d)))
        for d in (before, after)
    )
    rows = np.arange(1, 50)
    moved = abs(old.project_rows(rows).y - new.project_rows(rows).y).max()
    assert 0.99 * moved <= old.bound_displacement(new)[1] <= 3 * moved


def test_draws_many_groups_with_unusable_rows():
    columns = {
        "x": list(range(204)),
        "y": [1, 2, 4, 3] + [""] * 200,
        "g": [0] * 4 + list(range(200)),
    }
    assert build_layer(
        make_document(columns, group_column=2)
    ).markers.observations.rows.tolist() == [
        0,
        1,
        2,
        3,
    ]


def test_only_a_layer_with_every_point_survives_a_pan(dense_document):
    panned, zoomed = Viewport((-7, 13), (-12, 8), 200, 200), Viewport((-1, 1), (-1, 1), 200, 200)
    layer = build_layer(dense_document)
    assert layer.covers_viewport(panned)
    assert not layer.covers_viewport(zoomed)
    assert not build_layer(dense_document, panned).covers_viewport(zoomed)
    assert not build_layer(dense_document, zoomed).covers_viewport(
        Viewport((0, 2), (-1, 1), 200, 200)
    )
    edited = row_edits.add_row(dense_document, {0: 12.0, 1: 0.0})
    layer.apply_diff(compute_diff(dense_document.table, edited.table))
    assert not layer.covers_viewport(panned)


@pytest.mark.parametrize("is_sorted", [False, True])
def test_narrow_view_has_exactly_its_rows(is_sorted):
    x, y = np.random.default_rng(1).uniform(0, 100, size=(2, 50_000))
    x = np.sort(x) if is_sorted else x
    layer = build_layer(make_document({"x": x, "y": y}), Viewport((32, 34), (0, 100), 200, 200))
    assert layer.markers.observations.rows.tolist() == np.flatnonzero(abs(x - 33) <= 1).tolist()
