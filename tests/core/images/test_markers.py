"""The search of a picture in tiles. The pictures are simulated."""

import numpy as np
import pytest

from regress_gui.core.images.markers import find_marker, find_similar_markers


@pytest.mark.parametrize("hole_radius", [0, 6])
def test_finds_each_marker_once_across_tile_borders(hole_radius):
    steps = np.arange(24)
    # The rows of markers cross x = 512 and y = 512 at every offset of up to a radius and more.
    centres = np.hstack([[500 + steps, 20 + 19 * steps], [560 + 22 * steps, 500 + steps]]) + 0.5
    centres[0, :24:2] += 0.25
    image = np.full((560, 1100, 3), 255, np.uint8)
    rows, columns = np.indices(image.shape[:2]) + 0.5
    for x, y in centres.T:
        window = slice(int(y) - 9, int(y) + 10), slice(int(x) - 9, int(x) + 10)
        distances = np.hypot(columns[window] - x, rows[window] - y)
        image[window][(distances <= 8) & (distances >= hole_radius)] = 30, 90, 180
    found = find_similar_markers(image, find_marker(image, tuple(centres[:, 1])))
    assert found == pytest.approx(centres[:, centres[0].argsort()], abs=0.4)
