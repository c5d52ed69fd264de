"""The rows of the legend and of the equation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from regress_gui.core.inference.prediction import compute_reading_weights
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import (
    UNDEFINED,
    format_interval,
    format_percent,
    format_r_squared,
    format_significant,
)
from regress_gui.present.formatting.units import format_with_unit
from regress_gui.present.plot.boxes import BoxRow, BoxSpec
from regress_gui.present.plot.display import DASHED, DOTTED, Marker
from regress_gui.present.plot.layers import get_marker
from regress_gui.present.plot.projection import FILLED, HOLLOW, MOUSE
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.series_styles import MAX_DISTINCT_SERIES, ResolvedSeriesStyle
from regress_gui.present.plot.theme import Theme
from regress_gui.present.results.equation import format_equation
from regress_gui.present.results.series_table import format_series_equation

_MAX_EQUATIONS = 6


def list_legend_rows(
    scene: Scene, theme: Theme, *, is_dense: bool, has_equations: bool
) -> list[BoxRow]:
    """Return a row for each kind of point and line that needs explaining."""
    rows = _list_series_rows(scene, theme, is_dense=is_dense, has_equations=has_equations)
    style, figure = scene.get_series_style(scene.active_index, theme), scene.document.figure
    statistics, queries = scene.analysis.statistics, scene.analysis.queries
    if statistics is not None and statistics.added_by_mouse + statistics.moved_by_mouse:
        rows.append(BoxRow(tr("added or moved by mouse"), get_marker(style, MOUSE, theme)))
    if figure.shows_means and scene.model.replicates:
        rows.append(BoxRow(tr("mean ± SD"), get_marker(style, FILLED, theme)))
    if scene.shows_differences:
        return rows + _list_agreement_rows(scene, style)
    if scene.fit is None:
        return rows
    if queries.agreement and scene.is_direct:
        rows.append(BoxRow(tr("identity"), line=(theme.muted, 1.2, DOTTED)))
    if scene.fit.least_squares is not None and scene.is_direct:
        rows.append(BoxRow(tr("least squares"), line=(style.line_colour, 1, DASHED)))
    return rows


def _list_agreement_rows(scene: Scene, style: ResolvedSeriesStyle) -> list[BoxRow]:
    if (agreement := scene.agreement) is None:
        if scene.is_provisional:
            return []
        return [BoxRow(tr("limits of agreement {limits}", limits=UNDEFINED))]
    unit = "%" if agreement.is_percent else ""
    bias = format_with_unit(format_significant(agreement.bias, 3), unit)
    limits = format_with_unit(format_interval(agreement.limits, agreement.sd), unit)
    colour = style.line_colour
    return [
        BoxRow(tr("bias {bias}", bias=bias), line=(colour, style.line_width, ())),
        BoxRow(tr("limits of agreement {limits}", limits=limits), line=(colour, 1.2, DASHED)),
    ]


def list_report_legend_rows(scene: Scene, theme: Theme, *, has_hollow_row: bool) -> list[BoxRow]:
    """Return the rows that a report adds to the legend, for the bands and the hollow points."""
    fit, figure, statistics = scene.fit, scene.document.figure, scene.analysis.statistics
    if fit is None or scene.shows_differences:
        return []
    style, listed = scene.get_series_style(scene.active_index, theme), _list_named_indices(scene)
    colour, rows = theme.muted if len(listed) > 1 else style.line_colour, list[BoxRow]()
    has_bands = (
        scene.predictor_index is not None
        and (fit.curve.error_scale is not None or fit.rank_band is not None)
        and not fit.no_interval_reason
    )
    levels = _describe_levels(scene, listed) if has_bands else []
    if figure.confidence_band:
        rows += (
            BoxRow(tr("{level} confidence band", level=level) + names, band_colour=colour)
            for level, names in levels
        )
    if (
        figure.prediction_band
        and compute_reading_weights(scene.model, np.ones(1), np.ones(1)) is not None
    ):
        rows += (
            BoxRow(tr("{level} prediction band", level=level) + names, line=(colour, 1, DASHED))
            for level, names in levels
        )
    if (
        has_hollow_row
        and statistics
        and statistics.statuses.total() > statistics.n + statistics.unusable_count
    ):
        rows.append(BoxRow(tr("not in the fit"), get_marker(style, HOLLOW, theme)))
    return rows


def _list_named_indices(scene: Scene) -> list[int]:
    """Return the indices of the series that the legend names."""
    return sorted(filterfalse(scene.is_receded, scene.visible_indices))[:MAX_DISTINCT_SERIES]


def _list_series_rows(
    scene: Scene, theme: Theme, *, is_dense: bool, has_equations: bool
) -> list[BoxRow]:
    """Return a row for each named series, and one for all others; none for a lone series."""
    if len(scene.series) == 1:
        return []
    rows, listed = [], _list_named_indices(scene)
    for index in listed:
        item, style = scene.series[index], scene.get_series_style(index, theme)
        equation = (
            has_equations
            and len(listed) <= _MAX_EQUATIONS
            and format_series_equation(item, uses_symbols=scene.document.figure.uses_symbols)
        )
        rows.append(
            BoxRow(
                f"{item.label}: {equation}" if equation else item.label,
                get_marker(replace(style, shape=()) if is_dense else style, FILLED, theme),
                (style.line_colour, style.line_width * 0.8, style.dashes),
            )
        )
    if count := len(scene.visible_indices) - len(listed):
        rows.append(
            BoxRow(tr("{count:,} others", count=count), Marker(3, theme.receded, theme.receded))
        )
    return rows


def _describe_levels(scene: Scene, indices: Sequence[int]) -> list[tuple[str, str]]:
    """Return each level of the series at `indices`, and their names if the levels differ."""
    names_by_level: dict[float, list[str]] = {}
    for index in indices:
        item = scene.series[index]
        names_by_level.setdefault(item.model.level, []).append(item.label)
    if len(names_by_level) < 2:
        return [(format_percent(next(iter(names_by_level), scene.model.level)), "")]
    return [
        (format_percent(level), f": {', '.join(names)}") for level, names in names_by_level.items()
    ]


def list_equation_rows(scene: Scene) -> list[BoxRow]:
    """Return the equation and R² of a figure with one series."""
    fit, design = scene.active_series.fit, scene.active_series.design
    if len(scene.series) > 1 or not (fit and design) or scene.shows_differences:
        return []
    uses_symbols = scene.document.figure.uses_symbols
    lines = format_equation(
        fit, design, scene.table, uses_symbols=uses_symbols, is_multiline=True
    ).splitlines()
    if fit.r_squared is not None:
        lines.append(f"R² = {format_r_squared(fit.r_squared)}")
    return list(map(BoxRow, lines))


def list_box_specs(
    scene: Scene, equation_rows: Sequence[BoxRow], legend_rows: Sequence[BoxRow]
) -> list[BoxSpec]:
    figure = scene.document.figure
    return [
        BoxSpec("equation", equation_rows, figure.equation_position),
        BoxSpec("legend", legend_rows, figure.legend_position),
    ]
