"""Validate a stored document before it is used."""

import math
import re
from dataclasses import replace

import numpy as np

from regress_gui.core.data.block import BLOCK_ROWS, Cells
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, Queries, ViewState
from regress_gui.core.document.figure import MAX_LABEL_LENGTH, MAX_LABELS, MAX_POINT_SIZE
from regress_gui.core.document.model import (
    MAX_DEGREE,
    TIME_UNITS,
    ModelSpec,
)
from regress_gui.core.document.picture import AxisCalibration
from regress_gui.files.limits import MAX_CELLS
from regress_gui.i18n.messages import tr

_GROWTH_FACTOR = 10  # edits may take a table past the size of the largest file


class CorruptProjectError(Refusal):
    """The stored data are corrupt."""

    def __init__(self, fault: str) -> None:
        super().__init__(tr("It is damaged or is not a project: {fault}.", fault=fault))


def validate_block_shape(rows: int, columns: int, table_rows: int, table_columns: int) -> None:
    """Validate a block's size against the table's size so far."""
    if not 0 < rows <= BLOCK_ROWS or columns != table_columns:
        raise CorruptProjectError(tr("a block of rows has the wrong size"))
    if table_rows * table_columns > _GROWTH_FACTOR * MAX_CELLS:
        raise CorruptProjectError(tr("its table is impossibly large"))


def validate_cells(cells: Cells) -> None:
    if np.isinf(cells.values).any():
        raise CorruptProjectError(tr("a cell is infinite"))
    if cells.labels[:1] != ("",) or (
        cells.codes is not None and cells.codes.max() >= len(cells.labels)
    ):
        raise CorruptProjectError(tr("a cell's text is missing"))


def validate_calibration(calibration: AxisCalibration) -> None:
    if not calibration.is_complete:
        raise CorruptProjectError(tr("the calibration of its picture is incomplete"))
    calibration.compute_matrix()


def validate_document(document: Document) -> None:
    """Validate the figure, the fits' styles and the rows' sources."""
    figure, width = document.figure, len(document.table.columns)
    if not 0 <= (figure.predictor_index or 0) < width:
        raise CorruptProjectError(tr("its plot shows a column that is not there"))
    if any(
        block.source_indices is not None
        and not 0
        <= block.source_indices.min()
        <= block.source_indices.max()
        < len(document.sources)
        for block in document.table.blocks
    ):
        raise CorruptProjectError(tr("a row comes from a source that is not there"))
    styles = [style for fit in document.fits for style in fit.styles]
    numbers = [*(figure.legend_position or ()), *(figure.equation_position or ())]
    numbers += [
        v or 0.0
        for axis in (figure.x_axis, figure.y_axis)
        for v in (axis.minimum, axis.maximum, axis.tick_step)
    ]
    sizes = [size for s in styles for size in (s.marker_size, s.line_width) if size is not None]
    if not (
        all(map(math.isfinite, numbers))
        and all(0 <= size <= MAX_POINT_SIZE for size in sizes)
        and all(re.fullmatch("(#[0-9a-f]{6})?", style.colour) for style in styles)
        and figure.style.is_valid
        and len(figure.labels) <= MAX_LABELS
        and all(len(label.text) <= MAX_LABEL_LENGTH for label in figure.labels)
    ):
        raise CorruptProjectError(tr("a setting of its figure is out of range"))


def validate_fit(model: ModelSpec, queries: Queries, width: int) -> None:
    columns = [
        *model.x,
        *model.responses,
        model.weight_column,
        model.group_column,
        *(f.column for f in model.factors),
    ]
    columns += [index for sigma in model.sigmas for index in (sigma.target_column, sigma.column)]
    if (
        width < 2
        or not model.x
        or any(index is not None and not 0 <= index < width for index in columns)
    ):
        raise CorruptProjectError(tr("its model uses a column that is not there"))
    numbers = [
        *(model.fixed_point or ()),
        *(sigma.value for sigma in model.sigmas),
    ]
    numbers += [x for point in queries.predict_at for x in point]
    numbers += [
        y for u in queries.unknowns for y in (*u.readings, u.sigma_or_weight or 0.0, u.dilution)
    ]
    if not (
        all(map(math.isfinite, numbers))
        and 0 <= model.degree <= MAX_DEGREE
        and 0 < model.level < 1
        and model.time_unit in TIME_UNITS
    ):
        raise CorruptProjectError(tr("a setting of its model is out of range"))


def sanitize_view(view: ViewState, table: Table) -> ViewState:
    """Reset the invalid fields of `view`, which do not justify rejecting the project."""

    def sanitize_range(bounds: tuple[float, float] | None) -> tuple[float, float] | None:
        return bounds if bounds and -math.inf < bounds[0] < bounds[1] < math.inf else None

    return replace(
        view,
        x_range=sanitize_range(view.x_range),
        y_range=sanitize_range(view.y_range),
        sort_column=table.get_column_id(table.get_column_index(view.sort_column)),
    )
