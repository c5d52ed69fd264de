"""The stored key of each setting, and the conversion of settings to and from JSON.

The keys here are the file format: renaming a field in `regress_gui.core` changes no file. An absent
key gives the field's default, and an unknown one is ignored.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_origin

import msgspec

from regress_gui.core.data.column import Column, ColumnId
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, FitSpec, Queries, UnknownSample, ViewState
from regress_gui.core.document.figure import (
    AxisSpec,
    FigureLabel,
    FigureSpec,
    FigureStyle,
    LabelSubject,
    SeriesStyle,
)
from regress_gui.core.document.ids import FitId
from regress_gui.core.document.labels import list_labels
from regress_gui.core.document.model import Factor, Sigma


def _declare_keys(unchanged: str, **renamed: str) -> dict[str, str]:
    """Map each key to its field. The keys in `unchanged` have the names of their fields."""
    return {key: key for key in unchanged.split()} | renamed


_KEYS: dict[type, dict[str, str]] = {
    Column: _declare_keys("name formula decimals", kind="column_type"),
    Sigma: _declare_keys("column value", of="target_column", percent="is_percent"),
    Factor: _declare_keys("column reference"),
    UnknownSample: _declare_keys("readings name dilution", spread="sigma_or_weight", raw="is_raw"),
    Queries: _declare_keys(
        "unknowns formulas formula_units x_intercept limits extreme_lines compare_weights "
        "agreement percent_differences",
        predict="predict_at",
    ),
    ViewState: _declare_keys("x_range y_range sort_column sort_descending locked"),
    SeriesStyle: _declare_keys(
        "group label colour marker marker_size line_style line_width", hidden="is_hidden"
    ),
    AxisSpec: _declare_keys("minimum maximum tick_step", origin="includes_origin"),
    FigureStyle: _declare_keys(
        "name font font_size marker_size line_width spans_axis equation size",
        monochrome="is_monochrome",
        x_grid="has_x_grid",
        y_grid="has_y_grid",
        stems="has_stems",
    ),
    LabelSubject: _declare_keys("type series formula x levels"),
    FigureLabel: _declare_keys("text subject position"),
    FigureSpec: _declare_keys(
        "title x_label y_label log_x log_y confidence_band prediction_band x_axis y_axis style "
        "legend_position equation_position label_column labels",
        predictor="predictor_index",
        means="shows_means",
        error_bars="shows_error_bars",
        differences="shows_differences",
        legend="shows_legend",
        symbols="uses_symbols",
    ),
}
_NESTED_TYPES = {
    "x_axis": AxisSpec,
    "y_axis": AxisSpec,
    "style": FigureStyle,
    "unknowns": UnknownSample,
    "labels": FigureLabel,
    "subject": LabelSubject,
}
_NO_COLUMNS = Table(())


def encode_settings(value: object, table: Table = _NO_COLUMNS, fits: Sequence[FitSpec] = ()) -> Any:
    """Return `value` with its records as dictionaries, and its ids as indices.

    A column's index is that in `table`, and a fit's that in `fits`.
    """
    if (keys := _KEYS.get(type(value))) is not None:
        return {
            key: encode_settings(getattr(value, name), table, fits) for key, name in keys.items()
        }
    if isinstance(value, tuple):
        return [encode_settings(item, table, fits) for item in value]
    if isinstance(value, FitId):
        return [fit.id for fit in fits].index(value)
    return table.get_column_index(value) if isinstance(value, ColumnId) else value


def encode_figure(document: Document) -> Any:
    """Encode the figure of `document`, without the labels of deleted fits and queries."""
    figure = replace(document.figure, labels=tuple(list_labels(document)))
    return encode_settings(figure, document.table, document.fits)


def decode_settings[T](
    data: object, record_type: type[T], table: Table = _NO_COLUMNS, fits: Sequence[FitSpec] = ()
) -> T:
    """Reverse `encode_settings` for one record; raise msgspec.ValidationError if it is invalid."""

    def decode_id(id_type: type, value: object) -> ColumnId | FitId:
        """Return the id at the index `value`; a new one if that is out of range."""
        index = msgspec.convert(value, int)
        if id_type is FitId:
            return fits[index].id if 0 <= index < len(fits) else FitId()
        return table.get_column_id(index) or ColumnId()

    renamed = _rename_keys(data, get_origin(record_type) or record_type)
    return msgspec.convert(renamed, record_type, dec_hook=decode_id)


def _rename_keys(data: object, record_type: type | None) -> object:
    if record_type is None or not isinstance(data, list | dict):
        return data
    if isinstance(data, list):
        return [_rename_keys(item, record_type) for item in data]
    return {
        name: _rename_keys(data[key], _NESTED_TYPES.get(key))
        for key, name in _KEYS[record_type].items()
        if key in data
    }
