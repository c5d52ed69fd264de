"""Edits of a document whose points come from a picture. They are its first two columns."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document.column_edits import add_column, set_column_type
from regress_gui.core.document.document import Document, Source
from regress_gui.core.document.picture import AxisCalibration, Picture
from regress_gui.core.document.row_edits import insert_blank_rows, set_cells

SERIES_COLUMN = "Series"


def create_picture_document(name: str, picture: Picture) -> Document:
    return Document(source=Source(name, picture.describe_resolution(), picture=picture))


def set_calibration(document: Document, draft: AxisCalibration) -> Document:
    """Store `draft`. Once it is complete, every point gets the value of its pixel under it."""
    source = document.source
    assert source is not None
    assert source.picture is not None
    old, picture = source.picture.calibration, replace(source.picture, draft=draft)
    if draft.is_complete:
        picture, table = replace(picture, calibration=draft), document.table
        values = round_to_resolution(draft, old.to_pixels(_get_points(table)))
        rows = np.flatnonzero(np.isfinite(values).all(axis=0))
        document = set_cells(document, rows, {0: Cells(values[0, rows]), 1: Cells(values[1, rows])})
        document = replace(
            document, figure=replace(document.figure, log_x=draft.log_x, log_y=draft.log_y)
        )
    return replace(
        document, source=replace(source, picture=picture, description=picture.describe_resolution())
    )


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


def add_markers(document: Document, centres: FloatArray, radius: float) -> Document:
    """Add a point at each of `centres` that has none within `radius` pixels.

    If the table also has other points, the markers become a group of their own.
    """
    assert document.picture is not None
    calibration, table = document.picture.calibration, document.table
    existing = calibration.to_pixels(_get_points(table))
    is_near = np.hypot(*(existing[:, :, None] - centres[:, None, :])) <= radius
    matched_rows = np.flatnonzero(is_near.any(axis=1))
    labels = {}
    if document.model.group_column is not None or len(table) - len(matched_rows) > 2:
        document, column, label = _choose_series(document, matched_rows)
        labels = {column: Cells.from_values([label])}
        document = set_cells(document, matched_rows, labels)
    x, y = round_to_resolution(calibration, centres[:, ~is_near.any(axis=0)])
    document = insert_blank_rows(document, len(table), len(x))
    return set_cells(document, len(table) + np.arange(len(x)), {0: Cells(x), 1: Cells(y)} | labels)


def _get_points(table: Table) -> FloatArray:
    return np.array([table.get_values(0), table.get_values(1)])


def _choose_series(document: Document, matched_rows: RowIndices) -> tuple[Document, int, str]:
    """Return the grouped document, its group column, and the group of the new markers."""
    if (column := document.model.group_column) is None:
        column, all_rows = len(document.table.columns), np.arange(len(document.table))
        document = set_column_type(add_column(document, SERIES_COLUMN), column, ColumnType.TEXT)
        document = set_cells(
            document, all_rows, {column: Cells.from_values([f"{SERIES_COLUMN} 1"])}
        )
        document = replace(document, model=replace(document.model, group_column=column))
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
