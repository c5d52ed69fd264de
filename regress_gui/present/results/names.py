"""The names of a document's figure, responses and fits."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from regress_gui.core.data.column import Column
from regress_gui.core.document.document import Document, FitSpec
from regress_gui.core.document.fits import list_responses
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.markup import to_plain_text
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.units import format_name_with_unit


def format_title(document: Document, spec: FitSpec) -> str:
    """Return the figure's title, by default `y vs. x`, with the x of the fit `spec`."""
    columns, model = document.table.columns, spec.get_model(document.table)
    x = ", ".join(columns[index].name for index in model.x)
    x = x if len(model.x) <= 4 else tr("{count} predictors", count=len(model.x))
    return to_plain_text(document.figure.title) or tr(
        "{responses} vs. {x}", responses=describe_responses(columns, list_responses(document)), x=x
    )


def describe_responses(columns: Columns, indices: Iterable[int]) -> str:
    """Name the y columns `indices`: by the name of one, or by what several names have in common."""
    return _describe_columns(tuple(columns[index] for index in indices))


def get_response_column(design: Design) -> Column:
    """Return the y column of `design`; with replicates, under the name that they share."""
    columns = tuple(design.columns[index] for index in design.model.responses)
    return replace(columns[0], name=_describe_columns(columns))


@lru_cache(maxsize=4)
def _describe_columns(columns: tuple[Column, ...]) -> str:
    if len(columns) == 1:
        return columns[0].name
    stems = {column.stem for column in columns}
    units = {column.unit for column in columns}
    stem, unit = stems.pop() if len(stems) == 1 else "", units.pop() if len(units) == 1 else ""
    return format_name_with_unit(stem or tr("Value"), unit)
