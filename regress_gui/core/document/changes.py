"""Decide what counts as an unsaved change."""

from dataclasses import replace

from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, Queries
from regress_gui.core.document.figure import FigureSpec, SeriesStyle
from regress_gui.core.document.model import DEFAULT_MODEL, ModelSpec
from regress_gui.i18n.messages import tr


def have_same_content(a: Document, b: Document) -> bool:
    """Return whether `a` and `b` differ at most in the selected columns, bands and scales."""
    return (
        have_same_cells(a.table, b.table)
        and a.picture == b.picture
        and _get_saved_settings(a) == _get_saved_settings(b)
    )


def have_same_cells(a: Table, b: Table) -> bool:
    return (a.columns, a.blocks) == (b.columns, b.blocks)


def have_same_values(original: Table, table: Table) -> bool:
    """Return whether each cell of `table` is a formula's, or that of `original` in its column."""
    pairs = [
        (original.get_column_index(c.id), k) for k, c in enumerate(table.columns) if not c.formula
    ]
    return len(original.blocks) == len(table.blocks) and all(
        i is not None
        and a.cells[i].values is b.cells[k].values
        and a.cells[i].codes is b.cells[k].codes
        for a, b in zip(original.blocks, table.blocks, strict=True)
        for i, k in pairs
    )


def list_csv_losses(document: Document) -> list[str]:
    """Return a phrase for each part of `document` that a CSV file cannot store."""
    table = document.table
    ((model, queries, _, styles), *other_fits), labels = _get_saved_settings(document)
    losses = [
        (any(block.has_marks for block in table.blocks), tr("excluded or marked rows")),
        (any(column.formula for column in table.columns), tr("formulas")),
        (model != DEFAULT_MODEL, tr("the model")),
        (bool(other_fits), tr("several fits")),
        (document.picture is not None, tr("the picture")),
        (queries != Queries(), tr("predictions")),
        (labels != FigureSpec() or bool(styles), tr("the plot's labels and format")),
    ]
    return [phrase for applies, phrase in losses if applies]


def _get_saved_settings(
    document: Document,
) -> tuple[list[tuple[ModelSpec, Queries, str, tuple[SeriesStyle, ...]]], FigureSpec]:
    model, *other_models = document.models
    if not other_models:
        x = model.x if len(model.x) > 1 else DEFAULT_MODEL.x
        model = replace(model, x=x, y=DEFAULT_MODEL.y, time_unit=DEFAULT_MODEL.time_unit)
    fits = [
        (fit_model, fit.queries, fit.name, fit.styles)
        for fit_model, fit in zip((model, *other_models), document.fits, strict=True)
    ]
    return fits, replace(
        document.figure,
        log_x=False,
        log_y=False,
        confidence_band=True,
        prediction_band=False,
        predictor_index=None,
    )
