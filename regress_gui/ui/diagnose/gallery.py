"""The diagnostic plots in one or two columns, or one of them large."""

from functools import partial

from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from regress_gui.i18n.messages import tr
from regress_gui.present.plot.diagnostic_plots import DiagnosticPlots
from regress_gui.ui.diagnose.histogram import HistogramPlot
from regress_gui.ui.diagnose.plots import DiagnosticView, ScatterDiagnosticView
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.appearance import create_scaled_font
from regress_gui.ui.widgets.labels import ElidedLabel, LinkButton, PlainLabel, escape_tooltip
from regress_gui.ui.widgets.layouts import Stretch, create_column, create_row
from regress_gui.ui.widgets.timers import create_timer

_MIN_TWO_COLUMN_WIDTH = 410
_THUMBNAIL_ZOOM = 0.88


class PlotCard(QWidget):
    """A plot under its title. Enlarged, it also says how to read it."""

    def __init__(self, plot: DiagnosticView) -> None:
        super().__init__()
        self.plot, self.toggle_link = plot, LinkButton()
        title, description = ElidedLabel(plot.accessibleName()), plot.accessibleDescription()
        title.setFont(create_scaled_font(title, 1, bold=True))
        title.setToolTip(escape_tooltip(description))
        self._description_label = PlainLabel(description, "muted", wrap=True)
        top = create_row(None, Stretch(title), self.toggle_link)
        create_column(self, top, Stretch(plot), self._description_label, spacing=2)
        self.set_enlarged(is_enlarged=False)

    def set_enlarged(self, *, is_enlarged: bool) -> None:
        self.toggle_link.setText(tr("All plots") if is_enlarged else tr("Enlarge"))
        self.toggle_link.setAccessibleName(
            "" if is_enlarged else tr("Enlarge: {title}", title=self.plot.accessibleName())
        )
        self.plot.set_zoom(1 if is_enlarged else _THUMBNAIL_ZOOM)
        self._description_label.setVisible(is_enlarged)


class PlotGallery(QWidget):
    """Updates its plots one at a time, so that no single frame has to render all five."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.cards: list[PlotCard] = []
        self._workspace = workspace
        self._enlarged_card: PlotCard | None = None
        self._diagnosis: DiagnosticPlots | None = None
        self._pending_plots: list[DiagnosticView] = []
        self._update_timer = create_timer(self, self._update_next_plot)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(10)
        self._column_count = 1

    @property
    def is_updating(self) -> bool:
        return bool(self._pending_plots) or any(
            card.plot.is_updating for card in self._visible_cards
        )

    def show_diagnosis(self, diagnosis: DiagnosticPlots | None) -> None:
        if diagnosis is not None and not self.cards:
            self._create_cards()
        self._diagnosis, self._pending_plots = diagnosis, []
        for card in self.cards:
            if diagnosis is None or card not in self._visible_cards:
                card.plot.show_diagnosis(None)
            else:
                self._pending_plots.append(card.plot)
        self._update_timer.start(0)

    def mark_stale(self) -> None:
        self._diagnosis, self._pending_plots = None, []
        for card in self._visible_cards:
            card.plot.mark_stale()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (
            column_count := 2 if self.width() >= _MIN_TWO_COLUMN_WIDTH else 1
        ) != self._column_count:
            self._column_count = column_count
            self._arrange_cards()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.show_diagnosis(None)

    @property
    def _visible_cards(self) -> list[PlotCard]:
        return self.cards if self._enlarged_card is None else [self._enlarged_card]

    def _create_cards(self) -> None:
        """Create the plots after the tab has opened, so that the window is not blocked."""
        self.cards = [PlotCard(plot) for plot in _create_plots(self._workspace)]
        for card in self.cards:
            card.toggle_link.clicked.connect(partial(self._toggle_enlarged, card))
        self._arrange_cards()

    def _update_next_plot(self) -> None:
        if not self._pending_plots:
            return
        plots = (card.plot for card in self._visible_cards)
        if any(plot.is_rendering for plot in plots if plot not in self._pending_plots):
            for plot in self._pending_plots:
                plot.mark_stale()
            self._update_timer.start(20)
        else:
            self._pending_plots.pop(0).show_diagnosis(self._diagnosis)
            self._update_timer.start(1)

    def _toggle_enlarged(self, card: PlotCard) -> None:
        self._enlarged_card = card if self._enlarged_card is None else None
        card.set_enlarged(is_enlarged=self._enlarged_card is card)
        self._arrange_cards()
        if self._diagnosis is None:
            self.mark_stale()
        else:
            self.show_diagnosis(self._diagnosis)

    def _arrange_cards(self) -> None:
        grid, column_count = self._grid, self._column_count if self._enlarged_card is None else 1
        for index, card in enumerate(self._visible_cards):
            grid.removeWidget(card)
            grid.addWidget(card, *divmod(index, column_count))
        for card in self.cards:
            card.setVisible(card in self._visible_cards)
        for row in range(len(self.cards)):
            grid.setRowStretch(row, int(row * column_count < len(self._visible_cards)))
        for column in range(2):
            grid.setColumnStretch(column, int(column < column_count))


def _create_plots(workspace: Workspace) -> list[DiagnosticView]:
    return [
        ScatterDiagnosticView(
            workspace,
            tr("Residuals vs. fitted"),
            tr("An even band is right; a bow means curvature, and a funnel non-constant variance."),
            lambda diagnosis: diagnosis.versus_fitted,
        ),
        ScatterDiagnosticView(
            workspace,
            tr("Residuals vs. order"),
            tr("Waves or a drift mean that something changed while the rows were measured."),
            lambda diagnosis: diagnosis.versus_order,
        ),
        ScatterDiagnosticView(
            workspace,
            tr("Normal Q-Q"),
            tr("Normal scatter follows the line; ends that bend away mean long tails or outliers."),
            lambda diagnosis: diagnosis.quantiles,
        ),
        HistogramPlot(
            workspace,
            tr("Histogram"),
            tr(
                "Normal scatter follows the bell; click a bar, or drag over several, "
                "to select rows."
            ),
        ),
        ScatterDiagnosticView(
            workspace,
            tr("Leverage"),
            tr("Points past the dashed curves, at Cook's distance 0.5 and 1, move the fit a lot."),
            lambda diagnosis: diagnosis.leverage,
        ),
    ]
