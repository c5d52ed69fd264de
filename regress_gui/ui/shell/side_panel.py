"""The side panel. A tab is built when it is first shown, so a hidden one costs nothing."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QTabWidget, QWidget

from regress_gui.i18n.messages import tr
from regress_gui.ui.diagnose.checks_panel import ChecksPanel
from regress_gui.ui.fit.query_monitor import QueryMonitor
from regress_gui.ui.fit.tab import FitTab
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.residuals import ResidualPlot
from regress_gui.ui.table.view import TableView
lazy from regress_gui.ui.diagnose.tab import DiagnoseTab
lazy from regress_gui.ui.explain.tab import ExplainTab
lazy from regress_gui.ui.predict.tab import PredictTab


@dataclass(frozen=True)
class TabSpec:
    title: str
    build: Callable[[SidePanel], QWidget]
    manual_page: str
    reveals_fit: bool = False  # if so, it is disabled while the best-fit line is hidden


FIT_TAB = TabSpec(
    tr("Fit"),
    lambda panel: FitTab(
        panel.canvas.workspace, panel.monitor, ChecksPanel(panel.canvas, panel.residuals)
    ),
    "models",
)
PREDICT_TAB = TabSpec(
    tr("Predict"),
    lambda panel: PredictTab(panel.canvas),
    "predict",
    reveals_fit=True,
)
DIAGNOSE_TAB = TabSpec(
    tr("Diagnose"), lambda panel: DiagnoseTab(panel.table), "diagnose", reveals_fit=True
)
EXPLAIN_TAB = TabSpec(
    tr("Explain"), lambda panel: ExplainTab(panel.canvas, panel.isHidden), "explain"
)
TABS = (FIT_TAB, PREDICT_TAB, DIAGNOSE_TAB, EXPLAIN_TAB)


class SidePanel(QTabWidget):
    table: TableView
    canvas: Canvas
    residuals: ResidualPlot
    monitor: QueryMonitor

    def __init__(
        self, table: TableView, canvas: Canvas, residuals: ResidualPlot, monitor: QueryMonitor
    ) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName(tr("Side panel"))
        self.table, self.canvas, self.residuals = table, canvas, residuals
        self.monitor = monitor
        self._areas = [QScrollArea(widgetResizable=True) for _ in TABS]
        for tab, area in zip(TABS, self._areas, strict=True):
            area.setFrameShape(QScrollArea.Shape.NoFrame)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.addTab(area, tab.title)
        self.setMinimumWidth(max(270, self.tabBar().sizeHint().width()))
        self.currentChanged.connect(self.get_page)
        canvas.workspace.changed.connect(self._sync_with_workspace)
        self.get_page(0)

    @property
    def manual_page(self) -> str:
        return TABS[self.currentIndex()].manual_page

    def get_page(self, index: int) -> QWidget:
        area = self._areas[index]
        if (page := area.widget()) is None:
            area.setWidget(page := TABS[index].build(self))
        return page

    def open_tab(self, tab: TabSpec) -> QWidget:
        index = TABS.index(tab)
        self.setCurrentIndex(index)
        return self.get_page(index)

    def reserve_bottom_margin(self, height: int) -> None:
        """Keep `height` pixels at the bottom of each tab free, for a notice."""
        for area in self._areas:
            area.setViewportMargins(0, 0, 0, height)

    def _sync_with_workspace(self) -> None:
        for index, tab in enumerate(TABS):
            is_disabled = tab.reveals_fit and self.canvas.workspace.is_line_hidden
            if is_disabled and index == self.currentIndex():
                self.setCurrentIndex(0)
            if is_disabled == self.isTabEnabled(index):
                self.setTabEnabled(index, not is_disabled)
