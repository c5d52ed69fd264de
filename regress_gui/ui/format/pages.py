"""The pages for the axes, the series and the text."""

from dataclasses import replace
from typing import Any

from PySide6.QtGui import QColor, QFontDatabase
from PySide6.QtWidgets import QColorDialog, QWidget

from regress_gui.core.data.column import ColumnId, ColumnType
from regress_gui.core.document.document import FitSpec
from regress_gui.core.document.figure import (
    MIN_FONT_SIZE,
    AxisSpec,
    EquationPlacement,
    LineStyle,
    MarkerShape,
    SeriesStyle,
)
from regress_gui.core.document.fits import update_fits
from regress_gui.core.document.ids import SeriesId
from regress_gui.i18n.messages import tr, tr_context
from regress_gui.present.plot.theme import LIGHT
from regress_gui.ui.commands.fit_commands import restyle_series
from regress_gui.ui.format.page import FormatPage
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton, escape_tooltip

_MARKERS = [
    (tr("Automatic"), None),
    (tr("Circle"), MarkerShape.CIRCLE),
    (tr("Square"), MarkerShape.SQUARE),
    (tr("Triangle"), MarkerShape.TRIANGLE),
    (tr("Inverted triangle"), MarkerShape.INVERTED_TRIANGLE),
    (tr("Star"), MarkerShape.STAR),
]
_LINE_STYLES = [
    (tr("Automatic"), None),
    (tr("Solid"), LineStyle.SOLID),
    (tr("Dashed"), LineStyle.DASHED),
    (tr("Dotted"), LineStyle.DOTTED),
    (tr("Dash-dot"), LineStyle.DASH_DOT),
    (tr("None"), LineStyle.NONE),
]
_PLACEMENTS = [
    (tr("Above the plot"), EquationPlacement.ABOVE),
    (tr("In the plot"), EquationPlacement.INSIDE),
    (tr("Hidden"), EquationPlacement.HIDDEN),
]
_COLOUR_NAMES = (
    tr("Blue"),
    tr("Vermilion"),
    tr("Green"),
    tr("Purple"),
    tr("Orange"),
    tr("Sky blue"),
    tr("Grey"),
    tr("Brown"),
    tr("Indigo"),
    tr("Olive"),
)
_OTHER_COLOUR = "other"


class AxisPage(FormatPage):
    def __init__(self, workspace: Workspace, *, is_x: bool) -> None:
        super().__init__(workspace)
        self._is_x = is_x
        title_field, log_field, grid_field = (
            ("x_label", "log_x", "has_x_grid") if is_x else ("y_label", "log_y", "has_y_grid")
        )
        self._log_field = log_field
        title = self.add_text(
            tr("Title"),
            tr("The column's name"),
            lambda: getattr(self.figure, title_field),
            lambda text: self.set_figure(**{title_field: text}),
        )
        title.setToolTip(escape_tooltip(tr("k_{obs} has a subscript, and K^{-1} a superscript.")))
        self._add_limit_fields()
        self.add_checkbox(
            tr("Log scale"),
            lambda: getattr(self.figure, log_field),
            lambda on: self._set_log(is_log=on),
        )
        self.add_checkbox(
            tr("Grid"),
            lambda: getattr(self.figure.style, grid_field),
            lambda value: self.set_style(**{grid_field: value}),
        )

    def _add_limit_fields(self) -> None:
        self._minimum = self.add_number(
            tr("Minimum"),
            lambda: self._axis.minimum,
            lambda value: self._set_axis(minimum=value),
            self._get_type,
        )
        self.add_number(
            tr("Maximum"),
            lambda: self._axis.maximum,
            lambda value: self._set_axis(maximum=value),
            self._get_type,
        )
        self._tick_step = self.add_number(
            tr("Tick step"),
            lambda: self._axis.tick_step,
            lambda value: self._set_axis(tick_step=value),
        )
        self.add_checkbox(
            tr("Include origin"),
            lambda: self._axis.includes_origin,
            lambda value: self._set_axis(includes_origin=value),
        )

    @property
    def initial_field(self) -> QWidget:
        return self._minimum

    @property
    def _axis(self) -> AxisSpec:
        return self.figure.x_axis if self._is_x else self.figure.y_axis

    def refresh_fields(self) -> None:
        super().refresh_fields()
        self._tick_step.setEnabled(
            self._get_type() is ColumnType.NUMBER and not getattr(self.figure, self._log_field)
        )

    def _get_type(self) -> ColumnType:
        document = self.workspace.document
        return document.table.columns[
            self.workspace.model.x[0] if self._is_x else self.workspace.model.y
        ].column_type

    def _set_axis(self, **changes: Any) -> None:
        axis = replace(self._axis, **changes)
        axis.validate_limits(is_log=getattr(self.figure, self._log_field))
        self.set_figure(**{"x_axis" if self._is_x else "y_axis": axis})

    def _set_log(self, *, is_log: bool) -> None:
        self._axis.validate_limits(is_log=is_log)
        self.set_figure(**{self._log_field: is_log})


class SeriesPage(FormatPage):
    """Formats the active series, and those of any other selected fits."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.add_choice(
            tr("Series"),
            lambda: [(s.name, s.id) for s in workspace.scene.series],
            lambda: workspace.scene.active_series.id,
            workspace.select_series,
        )
        self.add_choice(
            tr("Colour"), self._list_colours, lambda: self._style.colour, self._set_colour
        )
        self.add_choice(
            tr("Marker"),
            lambda: _MARKERS,
            lambda: self._style.marker,
            lambda value: self._restyle_selection(marker=value),
        )
        self.add_size(
            tr("Marker size"),
            lambda: self._get_size("marker_size"),
            lambda value: self._set_size(marker_size=value),
        )
        self.add_choice(
            tr_context("style", "Line"),
            lambda: _LINE_STYLES,
            lambda: self._style.line_style,
            lambda value: self._restyle_selection(line_style=value),
        )
        self.add_size(
            tr("Line width"),
            lambda: self._get_size("line_width"),
            lambda value: self._set_size(line_width=value),
        )
        self._add_figure_fields()

    def _add_figure_fields(self) -> None:
        """Add the fields that apply to all series."""
        link = LinkButton(
            tr("Use these sizes for every series"),
            on_clicked=lambda: self._share_sizes(
                marker_size=self._get_size("marker_size"), line_width=self._get_size("line_width")
            ),
        )
        self.add_field(
            link.text(), link, lambda: link.setVisible(len(self.workspace.scene.series) > 1)
        )
        self.add_checkbox(
            tr("Lines span the whole axis"),
            lambda: self.figure.style.spans_axis,
            lambda value: self.set_style(spans_axis=value),
        )
        self.add_checkbox(
            tr("Residual stems"),
            lambda: self.figure.style.has_stems,
            lambda value: self.set_style(has_stems=value),
        )

    @property
    def _style(self) -> SeriesStyle:
        return self.workspace.scene.active_series.style

    def _get_size(self, name: str) -> float:
        return float(
            getattr(self.figure.style, name)
            if (size := getattr(self._style, name)) is None
            else size
        )

    def _set_size(self, **sizes: Any) -> None:
        is_lone_series = len(self.workspace.scene.series) == 1
        (self._share_sizes if is_lone_series else self._restyle_selection)(**sizes)

    def _share_sizes(self, **sizes: Any) -> None:
        """Put `sizes` in the figure's style, which can be saved, in place of any series' own."""
        figure = replace(self.figure, style=replace(self.figure.style, **sizes))
        cleared: dict[str, Any] = dict.fromkeys(sizes)

        def clear_sizes(fit: FitSpec) -> FitSpec:
            for style in fit.styles:
                fit = fit.with_style(replace(style, **cleared))
            return fit

        self.workspace.apply_edit(
            tr("Format series"),
            lambda document: replace(
                update_fits(document, document.fit_indices, clear_sizes), figure=figure
            ),
        )

    def _list_colours(self) -> list[tuple[str, str]]:
        options = [
            (tr("Automatic"), ""),
            (tr("Black"), "#000000"),
            *zip(_COLOUR_NAMES, LIGHT.groups, strict=True),
        ]
        if (colour := self._style.colour) not in dict(options).values():
            options.append((colour, colour))
        return [*options, (tr("Other…"), _OTHER_COLOUR)]

    def _set_colour(self, colour: str) -> None:
        if colour == _OTHER_COLOUR:
            selected = QColorDialog.getColor(QColor(self._style.colour or LIGHT.point), self)
            colour = selected.name() if selected.isValid() else self._style.colour
        self._restyle_selection(colour=colour)

    def _restyle_selection(self, **changes: Any) -> None:
        group = self.workspace.scene.active_series.group
        keys = [SeriesId(fit_id, group) for fit_id in self.workspace.series_selection.fit_ids]
        restyle_series(self.workspace, tr("Format series"), keys, **changes)


class TextPage(FormatPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        fonts = [(tr("Sans serif"), ""), *((family, family) for family in QFontDatabase.families())]
        self.add_text(
            tr("Title"),
            tr("None"),
            lambda: self.figure.title,
            lambda text: self.set_figure(title=text),
        )
        self.add_choice(
            tr("Font"),
            lambda: fonts,
            lambda: self.figure.style.font,
            lambda value: self.set_style(font=value),
        )
        self.add_size(
            tr("Font size"),
            lambda: self.figure.style.font_size,
            lambda value: self.set_style(font_size=value),
            MIN_FONT_SIZE,
        )
        self.add_choice(
            tr("Equation"),
            lambda: _PLACEMENTS,
            lambda: self.figure.style.equation,
            lambda value: self.set_style(equation=value),
        )
        self.add_checkbox(
            tr("Column names in the equation"),
            lambda: self.figure.uses_symbols,
            lambda value: self.set_figure(uses_symbols=value),
        )
        self.add_checkbox(
            tr("Legend"),
            lambda: self.figure.shows_legend,
            lambda value: self.set_figure(shows_legend=value),
        )
        self.add_choice(
            tr("Point labels"),
            self._list_columns,
            lambda: self.figure.label_column,
            lambda value: self.set_figure(label_column=value),
        )
        self._add_placement_link()

    def _add_placement_link(self) -> None:
        link = LinkButton(
            tr("Place the legend and equation clear of the data"),
            on_clicked=lambda: self.set_figure(legend_position=None, equation_position=None),
        )
        self.add_field(
            tr("Place"),
            link,
            lambda: link.setEnabled(
                bool(self.figure.legend_position or self.figure.equation_position)
            ),
        )

    def _list_columns(self) -> list[tuple[str, ColumnId | None]]:
        return [
            (tr("None"), None),
            *((column.name, column.id) for column in self.workspace.document.table.columns),
        ]
