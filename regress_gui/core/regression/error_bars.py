"""The error bars that a figure draws, whether or not they weight the fit."""

import math
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.block import Block
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.formula_columns import (
    Columns,
    compute_uncertainty,
    find_input_columns,
)
from regress_gui.core.document.model import ModelSpec
from regress_gui.core.regression.observations import Observations, read_observations, read_row_means
from regress_gui.core.regression.resolved_model import ResolvedModel


def has_error_bars(figure: FigureSpec, columns: Columns, model: ModelSpec) -> bool:
    """Return whether `read_drawn_observations` gives a σ of x or of y."""
    return (
        model.weighting.is_absolute
        or (figure.shows_means and bool(model.replicates))
        or (
            figure.shows_error_bars
            and any(_has_sigma(columns, model, index) for index in _list_axis_columns(model))
        )
    )


def read_drawn_observations(
    figure: FigureSpec, block: Block, columns: Columns, model: ResolvedModel, rows: RowIndices | int
) -> Observations:
    """Read `block` as `figure` draws it, with the half-lengths of the bars as the sigmas.

    The sigma of a point without a bar is NaN.
    """
    if figure.shows_means and model.replicates:
        return read_row_means(block, columns, model, rows)
    observations = read_observations(block, columns, model, rows)
    if model.weighting.is_absolute or not figure.shows_error_bars:
        return observations
    sigma_x = sigma_y = None
    if len(model.x) == 1 and _has_sigma(columns, model, model.x[0]):
        sigma_x = _read_sigma(block, columns, model, model.x[0]).repeat(len(model.responses))
    if any(_has_sigma(columns, model, y) for y in model.responses):
        sigmas = [_read_sigma(block, columns, model.for_response(y), y) for y in model.responses]
        sigma_y = np.column_stack(sigmas).ravel()
    return replace(observations, sigma_x=sigma_x, sigma_y=sigma_y)


def _list_axis_columns(model: ModelSpec) -> tuple[int, ...]:
    return (*model.x, *model.responses) if len(model.x) == 1 else model.responses


def _has_sigma(columns: Columns, model: ModelSpec, index: int) -> bool:
    inputs = {index, *find_input_columns(columns, index)}
    return any(sigma.target_column in inputs for sigma in model.sigmas)


def _read_sigma(block: Block, columns: Columns, model: ResolvedModel, index: int) -> FloatArray:
    if not _has_sigma(columns, model, index):
        return np.full(len(block), math.nan)
    return compute_uncertainty(block, columns, index, model.sigmas)
