"""The JSON records of the figure. Field names and defaults here are the file format."""

from typing import Self

from msgspec import Struct

from regress_gui.core.data.table import Table
from regress_gui.core.document.figure import (
    AxisSpec,
    EquationPlacement,
    FigureSpec,
    FigureStyle,
    LineStyle,
    MarkerShape,
    Position,
    SeriesStyle,
)


class SeriesStyleRecord(Struct, frozen=True):
    group: str = ""
    label: str = ""
    hidden: bool = False
    colour: str = ""
    marker: MarkerShape | None = None
    marker_size: float | None = None
    line_style: LineStyle | None = None
    line_width: float | None = None

    @classmethod
    def from_style(cls, style: SeriesStyle) -> Self:
        return cls(
            group=style.group,
            label=style.label,
            hidden=style.is_hidden,
            colour=style.colour,
            marker=style.marker,
            marker_size=style.marker_size,
            line_style=style.line_style,
            line_width=style.line_width,
        )

    def to_style(self) -> SeriesStyle:
        return SeriesStyle(
            group=self.group,
            label=self.label,
            is_hidden=self.hidden,
            colour=self.colour,
            marker=self.marker,
            marker_size=self.marker_size,
            line_style=self.line_style,
            line_width=self.line_width,
        )


class AxisRecord(Struct, frozen=True):
    minimum: float | None = None
    maximum: float | None = None
    origin: bool = False
    tick_step: float | None = None

    @classmethod
    def from_axis(cls, axis: AxisSpec) -> Self:
        return cls(
            minimum=axis.minimum,
            maximum=axis.maximum,
            origin=axis.includes_origin,
            tick_step=axis.tick_step,
        )

    def to_axis(self) -> AxisSpec:
        return AxisSpec(
            minimum=self.minimum,
            maximum=self.maximum,
            includes_origin=self.origin,
            tick_step=self.tick_step,
        )


class StyleRecord(Struct, frozen=True):
    name: str = "Screen"
    font: str = ""
    font_size: float = 9.0
    marker_size: float = 7.5
    line_width: float = 1.5
    monochrome: bool = False
    x_grid: bool = True
    y_grid: bool = True
    stems: bool = True
    spans_axis: bool = True
    equation: EquationPlacement = EquationPlacement.ABOVE
    size: tuple[float, float] = (160.0, 110.0)

    @classmethod
    def from_style(cls, style: FigureStyle) -> Self:
        return cls(
            name=style.name,
            font=style.font,
            font_size=style.font_size,
            marker_size=style.marker_size,
            line_width=style.line_width,
            monochrome=style.is_monochrome,
            x_grid=style.has_x_grid,
            y_grid=style.has_y_grid,
            stems=style.has_stems,
            spans_axis=style.spans_axis,
            equation=style.equation,
            size=style.size,
        )

    def to_style(self) -> FigureStyle:
        return FigureStyle(
            name=self.name,
            font=self.font,
            font_size=self.font_size,
            marker_size=self.marker_size,
            line_width=self.line_width,
            is_monochrome=self.monochrome,
            has_x_grid=self.x_grid,
            has_y_grid=self.y_grid,
            has_stems=self.stems,
            spans_axis=self.spans_axis,
            equation=self.equation,
            size=self.size,
        )


class FigureRecord(Struct, frozen=True):
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    log_x: bool = False
    log_y: bool = False
    confidence_band: bool = True
    prediction_band: bool = False
    predictor: int | None = None
    x_axis: AxisRecord = AxisRecord()
    y_axis: AxisRecord = AxisRecord()
    style: StyleRecord = StyleRecord()
    means: bool = False
    error_bars: bool = False
    differences: bool = False
    legend: bool = True
    symbols: bool = False
    legend_position: Position | None = None
    equation_position: Position | None = None
    label_column: int | None = None

    @classmethod
    def from_figure(cls, figure: FigureSpec, table: Table) -> Self:
        return cls(
            title=figure.title,
            x_label=figure.x_label,
            y_label=figure.y_label,
            log_x=figure.log_x,
            log_y=figure.log_y,
            confidence_band=figure.confidence_band,
            prediction_band=figure.prediction_band,
            predictor=figure.predictor_index,
            x_axis=AxisRecord.from_axis(figure.x_axis),
            y_axis=AxisRecord.from_axis(figure.y_axis),
            style=StyleRecord.from_style(figure.style),
            means=figure.shows_means,
            error_bars=figure.shows_error_bars,
            differences=figure.shows_differences,
            legend=figure.shows_legend,
            symbols=figure.uses_symbols,
            legend_position=figure.legend_position,
            equation_position=figure.equation_position,
            label_column=table.get_column_index(figure.label_column),
        )

    def to_figure(self, table: Table) -> FigureSpec:
        return FigureSpec(
            title=self.title,
            x_label=self.x_label,
            y_label=self.y_label,
            log_x=self.log_x,
            log_y=self.log_y,
            confidence_band=self.confidence_band,
            prediction_band=self.prediction_band,
            predictor_index=self.predictor,
            x_axis=self.x_axis.to_axis(),
            y_axis=self.y_axis.to_axis(),
            style=self.style.to_style(),
            shows_means=self.means,
            shows_error_bars=self.error_bars,
            shows_differences=self.differences,
            shows_legend=self.legend,
            uses_symbols=self.symbols,
            legend_position=self.legend_position,
            equation_position=self.equation_position,
            label_column=table.get_column_id(self.label_column),
        )
