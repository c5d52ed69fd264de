"""The manual fit page: m and b, the SSE beside the minimum, the contour plot and the gradient."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from regress_gui.files.parsing.cell import parse_entry
from regress_gui.i18n.messages import tr
from regress_gui.present.explain.contours import ContourMap
from regress_gui.present.explain.sse_surface import SseSurface
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.present.formatting.units import describe_time_origins
from regress_gui.ui.explain.contour_plot import ContourPlot
from regress_gui.ui.explain.handles import get_manual_colour
from regress_gui.ui.explain.manual_line import ManualLine
from regress_gui.ui.explain.steps_view import StepsView
from regress_gui.ui.widgets.appearance import get_current_theme, with_opacity
from regress_gui.ui.widgets.fields import EntryField, create_checkbox
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel
from regress_gui.ui.widgets.layouts import Stretch, create_column, create_row

_Align = Qt.AlignmentFlag
_INSTRUCTIONS = tr("Drag the green line, its handles, or its point on the contour plot.")
_CENTRING_TOOLTIP = tr(
    "Where x is far from zero, the contours over m and b are too thin to see. This plots "
    "the line's "
    "height among the points in place of b."
)


class SseBars(QWidget):
    """Two bars: the SSE of the manual line, and the minimum SSE."""

    def __init__(self) -> None:
        super().__init__()
        self._bars: list[tuple[str, str, float]] = []

    def show_sse(self, manual_sse: str, minimum_sse: str, fraction: float) -> None:
        self._bars = [(tr("Your SSE"), manual_sse, 1.0), (tr("Minimum SSE"), minimum_sse, fraction)]
        self.setAccessibleName(
            tr(
                "Your SSE is {manual_sse}. The minimum SSE is {minimum_sse}.",
                manual_sse=manual_sse,
                minimum_sse=minimum_sse,
            )
        )
        self.setFixedHeight(2 * self.fontMetrics().height() + 14)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, row = get_current_theme(), self.height() / 2
        bars = zip(self._bars, (get_manual_colour(theme), theme.line), strict=False)
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.text))
            for index, ((name, value, fraction), colour) in enumerate(bars):
                bar = QRectF(0, index * row, self.width(), row - 2)
                painter.fillRect(
                    bar.adjusted(0, 0, (fraction - 1) * bar.width(), 0), with_opacity(colour, 0.3)
                )
                for text, side in ((name, _Align.AlignLeft), (value, _Align.AlignRight)):
                    painter.drawText(bar.adjusted(6, 0, -6, 0), side | _Align.AlignVCenter, text)


class ManualFitPage(QWidget):
    def __init__(self, manual_line: ManualLine) -> None:
        super().__init__()
        self._manual_line = manual_line
        self._is_centred: bool | None = None  # None chooses by the shape of the contours
        self.note = PlainLabel(wrap=True)
        self.m = EntryField(tr("Slope m of your line"), "", self._create_setter("m"))
        self.b = EntryField(tr("Intercept b of your line"), "", self._create_setter("b"))
        self.reset_link = LinkButton(tr("Reset"), on_clicked=manual_line.reset_line)
        self.sse_bars, self.plot, self.gradient_view = (
            SseBars(),
            ContourPlot(manual_line),
            StepsView(manual_line.workspace.jobs),
        )
        self.centre_checkbox = create_checkbox(
            tr("Centre the intercept"), self._set_centred, _CENTRING_TOOLTIP
        )
        fields = create_row(
            None,
            PlainLabel("m"),
            Stretch(self.m),
            PlainLabel("b"),
            Stretch(self.b),
            self.reset_link,
        )
        self._body = QWidget()
        create_column(
            self._body, fields, self.sse_bars, self.plot, self.centre_checkbox, self.gradient_view
        )
        create_column(self, self.note, self._body, Stretch())
        self.plot.setFixedHeight(250)
        manual_line.changed.connect(self.sync_with_workspace)

    def sync_with_workspace(self) -> None:
        manual_line, surface = self._manual_line, self._manual_line.surface
        if not self.isVisible():
            return
        self._body.setVisible(surface is not None)
        origins = describe_time_origins(surface.context.design) if surface else []
        self.note.setText(
            manual_line.error_message
            or " ".join(
                [_INSTRUCTIONS, *(tr("Here {origin}.", origin=origin) for origin in origins)]
            )
        )
        if surface is not None:
            self._show_surface(surface)

    def _show_surface(self, surface: SseSurface) -> None:
        line, hidden = self._manual_line.line, self._manual_line.workspace.is_line_hidden
        self.m.set_value(format_local_cell(line.m))
        self.b.set_value(format_local_cell(line.b))
        manual_sse, minimum_sse = surface.format_sse_pair(line)
        minimum_sse, fraction = (
            (tr("hidden"), 0.0) if hidden else (minimum_sse, surface.compute_sse_ratio(line))
        )
        self.sse_bars.show_sse(manual_sse, minimum_sse, fraction)
        is_centred = (
            ContourMap.is_elongated(surface) if self._is_centred is None else self._is_centred
        )
        self.centre_checkbox.setChecked(is_centred)
        self.plot.show_contours(ContourMap.from_surface(surface, is_centred=is_centred))
        self.gradient_view.show_steps(lambda: surface.explain_gradient(line))

    def _set_centred(self) -> None:
        self._is_centred = self.centre_checkbox.isChecked()
        self.sync_with_workspace()

    def _create_setter(self, name: str) -> Callable[[str], None]:
        def set_value(text: str) -> None:
            if isinstance(value := parse_entry(text), str):
                self._manual_line.workspace.error_reported.emit(
                    tr("Give {name} as a number, such as 1.5.", name=name)
                )
            else:
                self._manual_line.set_line(replace(self._manual_line.line, **{name: value}))
            self.sync_with_workspace()

        return set_value
