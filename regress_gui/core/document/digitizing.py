"""Edits of a document whose points come from a picture."""

import math
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from regress_gui.core.data.arrays import NO_ROWS, FloatArray, RowIndices
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.column_edits import add_column, set_column_type
from regress_gui.core.document.document import Document, create_document
from regress_gui.core.document.fits import update_models
from regress_gui.core.document.ids import FitId
from regress_gui.core.document.picture import AxisCalibration, Picture
from regress_gui.core.document.row_edits import insert_blank_rows, set_cells
from regress_gui.core.document.sources import ImageSource, find_source_rows
from regress_gui.i18n.messages import tr

SERIES_COLUMN = "Series"


def create_picture_document(name: str, picture: Picture) -> Document:
    document = create_document()
    x, y = (column.id for column in document.table.columns)
    source = ImageSource(
        name, picture.describe_resolution(), picture=picture, x_column=x, y_column=y
    )
    return document.with_source(0, source)


def get_picture_columns(document: Document) -> tuple[int | None, int | None]:
    """Return the indices of the picture's x and y columns; None for one that was deleted."""
    source, indices = document.image_source, document.table.column_indices
    assert source is not None
    return indices.get(source.x_column), indices.get(source.y_column)


def get_picture_points(document: Document, rows: RowIndices) -> FloatArray:
    """Return the picture's x and y in `rows`; NaN for a column that was deleted."""
    cells = document.table.take_rows(rows).cells
    return np.array(
        [
            np.full(len(rows), math.nan) if index is None else cells[index].values
            for index in get_picture_columns(document)
        ]
    )


def set_calibration(document: Document, draft: AxisCalibration) -> Document:
    """Store `draft`. Once it is complete, every point gets the value of its pixel under it."""
    source = document.image_source
    assert source is not None
    picture = replace(source.picture, draft=draft)
    if draft.is_complete:
        document = _recalibrate_points(document, picture.calibration, draft)
        picture = replace(picture, calibration=draft)
        document = replace(
            document, figure=replace(document.figure, log_x=draft.log_x, log_y=draft.log_y)
        )
    return document.with_source(
        0, replace(source, picture=picture, description=picture.describe_resolution())
    )


def _recalibrate_points(document: Document, old: AxisCalibration, new: AxisCalibration) -> Document:
    rows, columns = find_source_rows(document.table, 0), get_picture_columns(document)
    points = get_picture_points(document, rows)
    if None in columns:  # while the marks stay, the value on one axis decides its new value
        if new.marks != old.marks:
            raise Refusal(tr("A column of the picture was deleted, so its marks cannot move."))
        points[[index is None for index in columns]] = 1.0
    values = round_to_resolution(new, old.to_pixels(points))
    is_finite = np.isfinite(values).all(axis=0)
    cells = {i: Cells(v[is_finite]) for i, v in zip(columns, values, strict=True) if i is not None}
    return set_cells(document, rows[is_finite], cells)


def round_to_resolution(calibration: AxisCalibration, pixels: FloatArray) -> FloatArray:
    """Return the values of `pixels`, without the digits below a twentieth of a pixel."""
    values = calibration.to_values(pixels)
    with np.errstate(all="ignore"):
        exponents = np.floor(np.log10(np.abs(calibration.to_values(pixels + 0.05) - values)))
    pairs = zip(values.ravel().tolist(), exponents.ravel().tolist(), strict=True)
    return np.reshape(
        [
            round(value, -int(exponent)) if math.isfinite(exponent) else value
            for value, exponent in pairs
        ],
        values.shape,
    )


def add_markers(document: Document, fit_id: FitId, centres: FloatArray, radius: float) -> Document:
    """Add a point at each of `centres` that has none within `radius` pixels.

    If the table also has other points, the markers become a group of the fit `fit_id`.
    """
    assert document.picture is not None
    calibration, table = document.picture.calibration, document.table
    x_index, y_index = get_picture_columns(document)
    assert x_index is not None
    assert y_index is not None
    rows = find_source_rows(table, 0)
    existing = calibration.to_pixels(get_picture_points(document, rows))
    is_near = np.hypot(*(existing[:, :, None] - centres[:, None, :])) <= radius
    matched_rows = rows[is_near.any(axis=1)]
    labels = {}
    if (
        document.get_fit(fit_id).model.group_column is not None
        or len(table) - len(matched_rows) > 2
    ):
        document, column, label = _choose_series(document, fit_id, matched_rows)
        labels = {column: Cells.from_values([label])}
        document = set_cells(document, matched_rows, labels)
    x, y = round_to_resolution(calibration, centres[:, ~is_near.any(axis=0)])
    document = insert_blank_rows(document, len(table), len(x))
    return set_cells(
        document, len(table) + np.arange(len(x)), {x_index: Cells(x), y_index: Cells(y)} | labels
    )


def start_series(document: Document, fit_id: FitId) -> tuple[Document, str]:
    """Return `document` with the fit `fit_id` grouped, and the name of a group that has no rows."""
    document, _, label = _choose_series(document, fit_id, NO_ROWS)
    return document, label


def _choose_series(
    document: Document, fit_id: FitId, matched_rows: RowIndices
) -> tuple[Document, int, str]:
    """Return the grouped document, its group column, and the group of the new markers."""
    if (column := document.get_fit(fit_id).get_model(document.table).group_column) is None:
        column, all_rows = len(document.table.columns), np.arange(len(document.table))
        document = set_column_type(add_column(document, SERIES_COLUMN), column, ColumnType.TEXT)
        document = set_cells(
            document, all_rows, {column: Cells.from_values([f"{SERIES_COLUMN} 1"])}
        )
        document = update_models(document, {fit_id}, partial(replace, group_column=column))
    labels = [str(document.table.get_cell(row, column)) for row in range(len(document.table))]
    totals = Counter(labels)
    for label, count in Counter(labels[row] for row in matched_rows).most_common(1):
        if 2 * count > totals[label]:
            return document, column, label
    return (
        document,
        column,
        next(
            name
            for k in range(1, len(totals) + 2)
            if (name := f"{SERIES_COLUMN} {k}") not in totals
        ),
    )
