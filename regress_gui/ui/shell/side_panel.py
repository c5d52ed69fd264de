"""The side panel. A tab is built when it is first shown, so a hidden one costs nothing."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QScrollArea, QSplitter, QTabWidget, QWidget

from regress_gui.i18n.messages import tr
from regress_gui.ui.diagnose.checks_panel import ChecksPanel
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
    width: int = 0  # the panel's width while the tab is open
    reveals_fit: bool = False  # if so, it is disabled while the best-fit line is hidden


FIT_TAB = TabSpec(
    tr("Fit"),
    lambda panel: FitTab(panel.canvas.workspace, ChecksPanel(panel.canvas, panel.residuals)),
    "models",
)
PREDICT_TAB = TabSpec(
    tr("Predict"),
    lambda panel: PredictTab(panel.canvas, panel.request_width),
    "predict",
    reveals_fit=True,
)
DIAGNOSE_TAB = TabSpec(
    tr("Diagnose"), lambda panel: DiagnoseTab(panel.table), "diagnose", width=540, reveals_fit=True
)
EXPLAIN_TAB = TabSpec(
    tr("Explain"), lambda panel: ExplainTab(panel.canvas, panel.isHidden), "explain", width=400
)
TABS = (FIT_TAB, PREDICT_TAB, DIAGNOSE_TAB, EXPLAIN_TAB)
_MIN_PLOT_WIDTH, _MIN_TABLE_WIDTH = 440, 300


class _Spacer(QWidget):
    def sizeHint(self) -> QSize:
        return QSize(self.minimumWidth(), 1)


class SidePanel(QTabWidget):
    table: TableView
    canvas: Canvas
    residuals: ResidualPlot

    def __init__(
        self, panes: QSplitter, table: TableView, canvas: Canvas, residuals: ResidualPlot
    ) -> None:
        """Create the panel, which is the last of the three widgets in `panes`."""
        super().__init__(documentMode=True)
        self.setAccessibleName(tr("Side panel"))
        self.table, self.canvas, self.residuals = table, canvas, residuals
        self._panes = panes
        self._granted_width = 0
        self._original_widths: tuple[int, int] | None = None  # of the table and the panel
        self._areas = [QScrollArea(widgetResizable=True) for _ in TABS]
        for tab, area in zip(TABS, self._areas, strict=True):
            area.setFrameShape(QScrollArea.Shape.NoFrame)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.addTab(area, tab.title)
        self.setMinimumWidth(max(270, self.tabBar().sizeHint().width()))
        self._spacer = _Spacer()  # keeps the tabs in one position while the panel is widened
        self.setCornerWidget(self._spacer, Qt.Corner.TopLeftCorner)
        self.currentChanged.connect(self._on_tab_changed)
        canvas.workspace.loaded.connect(lambda _view: self._on_tab_changed(self.currentIndex()))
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
        self.request_width(TABS[index].width)
        return self.get_page(index)

    def request_width(self, width: int) -> None:
        """Widen the panel, shrinking the plot and then the table, until another tab is opened."""
        if width <= self._granted_width:  # so that the user can narrow it again
            return
        self._granted_width, (left, middle, right) = width, self._panes.sizes()
        requested = width + self._areas[0].verticalScrollBar().sizeHint().width() - right
        from_plot = max(min(requested, middle - _MIN_PLOT_WIDTH), 0)
        from_table = max(min(requested - from_plot, left - _MIN_TABLE_WIDTH), 0)
        if right and (from_plot or from_table):
            self._original_widths = self._original_widths or (left, right)
            sizes = [left - from_table, middle - from_plot, right + from_table + from_plot]
            self._spacer.setFixedWidth(sizes[2] - self._original_widths[1])
            self._panes.setSizes(sizes)

    def restore_width(self) -> None:
        original_widths, self._original_widths, self._granted_width = self._original_widths, None, 0
        self._spacer.setFixedWidth(0)
        if original_widths is not None:
            left, middle, right = self._panes.sizes()
            table, panel = left and max(left, original_widths[0]), min(right, original_widths[1])
            self._panes.setSizes([table, left + middle + right - table - panel, panel])

    def _sync_with_workspace(self) -> None:
        for index, tab in enumerate(TABS):
            is_disabled = tab.reveals_fit and self.canvas.workspace.is_line_hidden
            if is_disabled and index == self.currentIndex():
                self.setCurrentIndex(0)
            if is_disabled == self.isTabEnabled(index):
                self.setTabEnabled(index, not is_disabled)

    def _on_tab_changed(self, index: int) -> None:
        self.restore_width()
        self.request_width(TABS[index].width)
        self.get_page(index)
