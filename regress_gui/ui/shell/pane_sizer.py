"""The sizes of the panes. Each splitter follows these rules until the user moves it."""

import math
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QObject, QSettings, Qt
from PySide6.QtWidgets import QSplitter, QWidget

from regress_gui.ui.fit.headline import Headline
from regress_gui.ui.fit.result_tables import ResultTables
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.table.view import TableView

_PANEL_WIDTH = 360
_MIN_TABLE_WIDTH = 300
_MAX_TABLE_FRACTION = 0.3
_MAX_RESULTS_FRACTION = 0.33
_PLOT_FRACTION = 0.35
_RESIDUAL_FRACTION = 0.25  # of both plots


class PaneSizer(QObject):
    """`panes` holds the table, the plots and the side panel; `sections`, those and `tables`."""

    def __init__(
        self,
        workspace: Workspace,
        table: TableView,
        headline: Headline,
        residuals: QWidget,
        tables: ResultTables,
        *,
        sections: QSplitter,
        panes: QSplitter,
        plots: QSplitter,
    ) -> None:
        super().__init__(sections)
        self._workspace, self._table, self._headline = workspace, table, headline
        self._tables, self._sections, self._panes, self._plots = tables, sections, panes, plots
        self._residuals = residuals
        self._moved_splitters: set[QSplitter] = set()
        self._saved_splitters = {"layout/columns": panes, "layout/plot_heights": plots}
        self._table_width = _MIN_TABLE_WIDTH
        self._fitted_columns: object = None
        self._fitted_table: object = None
        for key, splitter in self._saved_splitters.items():
            if isinstance(state := QSettings().value(key), QByteArray):
                splitter.restoreState(state)
                self._moved_splitters.add(splitter)
        for splitter in (sections, panes, plots):
            splitter.splitterMoved.connect(partial(self._mark_moved, splitter))
            splitter.installEventFilter(self)
        table.columns_resized.connect(self._fit_table_width)
        workspace.loaded.connect(self._refit_table_width)
        headline.height_changed.connect(self._size_sections)
        tables.layout_changed.connect(self._size_sections)

    def save_sizes(self) -> None:
        for key, splitter in self._saved_splitters.items():
            if splitter in self._moved_splitters:
                QSettings().setValue(key, splitter.saveState())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            if watched is self._sections:
                self._size_sections()
            elif watched is self._panes:
                self._size_panes()
            else:
                self._size_plots()
        return False

    def _mark_moved(self, splitter: QSplitter, *_position: int) -> None:
        self._moved_splitters.add(splitter)

    def _refit_table_width(self) -> None:
        self._fitted_columns = None
        self._fit_table_width()

    def _fit_table_width(self) -> None:
        """Fit the table to new columns, until its data are edited: a click must move nothing."""
        table = self._workspace.document.table
        columns = table.columns, self._table.horizontalHeader().count()
        if columns != self._fitted_columns:
            self._fitted_columns, self._fitted_table = columns, table
        if table is self._fitted_table:
            self._table_width = max(self._table.full_width, _MIN_TABLE_WIDTH)
            self._size_panes()

    def _size_panes(self) -> None:
        if self._panes not in self._moved_splitters and not self._workspace.is_presenting:
            width = self._panes.width()
            table_width = min(self._table_width, int(_MAX_TABLE_FRACTION * width))
            plot_width = width - table_width - _PANEL_WIDTH - 2 * self._panes.handleWidth()
            self._panes.setSizes([table_width, plot_width, _PANEL_WIDTH])

    def _size_plots(self) -> None:
        if self._plots not in self._moved_splitters:
            height = self._plots.height() - self._plots.handleWidth()
            residual_height = max(int(_RESIDUAL_FRACTION * height), self._residuals.minimumHeight())
            self._plots.setSizes([height - residual_height, residual_height])

    def _size_sections(self) -> None:
        sections, tables = self._sections, self._tables
        self._panes.setVisible(not tables.is_maximized)
        if sections in self._moved_splitters:
            return
        window_height, height = sections.window().height(), sections.height()
        plot_height = math.ceil(_PLOT_FRACTION * window_height)
        residual_height = max(
            math.ceil(plot_height * _RESIDUAL_FRACTION / (1 - _RESIDUAL_FRACTION)),
            self._residuals.minimumHeight(),
        )
        upper_height = self._headline.minimumHeight() + plot_height + residual_height
        upper_height += self._plots.handleWidth()
        height -= sections.handleWidth()
        results_height = tables.short_height
        if not tables.is_short:
            tall_height = min(height - upper_height, int(_MAX_RESULTS_FRACTION * window_height))
            results_height = max(results_height, tall_height)
        sections.setSizes([height - results_height, results_height])


def create_splitter(orientation: Qt.Orientation, stretch_factors: dict[QWidget, int]) -> QSplitter:
    """Create a splitter of widgets. Only one that does not stretch can collapse, and sideways."""
    is_vertical = orientation is Qt.Orientation.Vertical
    splitter = QSplitter(orientation, handleWidth=3 if is_vertical else 1)
    for index, (widget, factor) in enumerate(stretch_factors.items()):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, factor)
        splitter.setCollapsible(index, not (factor or is_vertical))
    return splitter
