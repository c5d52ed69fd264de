"""Small multiples of all series. A click on one makes it the active series."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.small_multiples import SmallMultiples, build_small_multiples
from regress_gui.ui.fit.result_page import ResultPage
from regress_gui.ui.plot.painter import PlotPainter, create_text_metrics
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.appearance import create_scaled_font, get_current_theme, with_opacity

_MIN_CELL_HEIGHT = 56


class OverviewPage(ResultPage):
    has_table = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setWidget(Overview(workspace))


class Overview(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName(tr("Overview"))
        self._workspace = workspace
        self.multiples: SmallMultiples | None = None
        self._is_stale = False
        BackgroundQuery(
            self,
            workspace,
            lambda: workspace.snapshot,
            lambda snapshot, progress: build_small_multiples(
                snapshot, get_current_theme(), progress
            ),
            self._show_multiples,
            self._mark_stale,
        )
        workspace.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, multiples = get_current_theme(), self.multiples
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.background)
            if multiples is None:
                return
            viewport = multiples.create_viewport(self.width() - 1, self.height() - 1)
            painter.setFont(create_scaled_font(self, 0.75))
            painter.setOpacity(0.5 if self._is_stale else 1)
            plot_painter = PlotPainter(painter, viewport, theme)
            for column, row in multiples.cells[self._workspace.scene.active_index :][:1]:
                painter.fillRect(
                    QRectF(
                        plot_painter.to_point(column, row),
                        plot_painter.to_point(column + 1, row + 1),
                    ),
                    with_opacity(theme.point, 0.18),
                )
            plot_painter.draw_items(
                multiples.build_items(viewport, create_text_metrics(painter.font()), theme)
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        multiples, series = self.multiples, self._workspace.scene.series
        if multiples is not None and len(series) == len(multiples.cells):
            cell = (
                int(event.position().x() * multiples.column_count / self.width()),
                int(event.position().y() * multiples.row_count / self.height()),
            )
            if cell in multiples.cells:
                self._workspace.select_series(series[multiples.cells.index(cell)].id)

    def _show_multiples(self, _snapshot: Snapshot, multiples: SmallMultiples) -> None:
        self.multiples, self._is_stale = multiples, False
        self.setMinimumHeight(multiples.row_count * _MIN_CELL_HEIGHT)
        self.update()

    def _mark_stale(self) -> None:
        self._is_stale = True
        self.update()
