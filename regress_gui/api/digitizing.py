"""`regress_gui.digitize`: the points in a picture of a graph."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.picture import AxisCalibration
from regress_gui.files.images import decode_reduced_image, read_picture
from regress_gui.files.source import open_source
lazy from regress_gui.core.images.markers import find_marker, find_similar_markers


def digitize(
    path: str | os.PathLike[str],
    *,
    x_axis: Sequence[Sequence[float]],
    y_axis: Sequence[Sequence[float]],
    marker: Sequence[float],
    log_x: bool = False,
    log_y: bool = False,
    box: Sequence[float] | None = None,
) -> tuple[FloatArray, FloatArray]:
    """Return x and y of every marker like the one at `marker`, from left to right.

    Pixels are (column, row), counted from the top left corner of the picture.

    x_axis, y_axis: two known points on the axis, each (column, row, value).
    marker: a pixel of one marker.
    box: search only within (left, top, right, bottom).
    """
    points = np.vstack(
        [_convert_array(x_axis, "x_axis", (2, 3)), _convert_array(y_axis, "y_axis", (2, 3))]
    )
    calibration = AxisCalibration(
        tuple((column, row) for column, row, _ in points.tolist()),
        tuple(points[:, 2].tolist()),
        log_x,
        log_y,
    )
    calibration.compute_matrix()
    column, row = _convert_array(marker, "marker", (2,)).tolist()
    with open_source(Path(path)) as (file, name):
        image, factor = decode_reduced_image(read_picture(file).data)
    if (found := find_marker(image, (column / factor, row / factor))) is None:
        raise Refusal(f"{name} has no marker at column {column:g}, row {row:g}.")
    bounds = None if box is None else tuple((_convert_array(box, "box", (4,)) / factor).tolist())
    x, y = calibration.to_values(factor * find_similar_markers(image, found, bounds))
    return x, y


def _convert_array(values: object, name: str, shape: tuple[int, ...]) -> FloatArray:
    with suppress(TypeError, ValueError):
        if (array := np.array(values, np.float64)).shape == shape and np.isfinite(array).all():
            return array
    raise Refusal(f"{name} must be {' × '.join(map(str, shape))} finite numbers.")
