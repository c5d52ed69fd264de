"""The main window: the table, the plots and the side panel, around one workspace."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QPalette,
)
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QMessageBox,
    QWidget,
)

from regress_gui.core.document.document import ViewState
from regress_gui.i18n.messages import tr
from regress_gui.ui.export.exporter import Exporter
from regress_gui.ui.files.autosave import Autosave
from regress_gui.ui.files.following import FollowController
from regress_gui.ui.files.opening import FileOpener
from regress_gui.ui.files.replacing import DataReplacer
from regress_gui.ui.files.saving import FileSaver
from regress_gui.ui.files.source_commands import SourceCommands
from regress_gui.ui.files.state import FileState
from regress_gui.ui.fit.headline import Headline
from regress_gui.ui.fit.plate_offer import PlateOffer
from regress_gui.ui.fit.query_monitor import QueryMonitor
from regress_gui.ui.fit.result_tables import ResultTables
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.format_target import FormatTarget
from regress_gui.ui.plot.residuals import ResidualPlot
from regress_gui.ui.predict.extreme_lines import ExtremeLinesOverlay
from regress_gui.ui.predict.markers import QueryMarkers
from regress_gui.ui.shell import actions, query_commands
from regress_gui.ui.shell.action_bars import ActionBars
from regress_gui.ui.shell.application_entry import ApplicationEntry
from regress_gui.ui.shell.edit_commands import EditCommands
from regress_gui.ui.shell.edit_notice import PlotEditNotice
from regress_gui.ui.shell.error_log import get_log_path
from regress_gui.ui.shell.pane_sizer import PaneSizer, create_splitter
from regress_gui.ui.shell.presentation import Presentation
from regress_gui.ui.shell.side_panel import SidePanel
from regress_gui.ui.shell.status_bar import StatusBar
from regress_gui.ui.shell.unused_dialog import UnusedDialog
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.table.cell_commands import CellCommands
from regress_gui.ui.table.view import TableView, is_number_start
from regress_gui.ui.widgets.appearance import get_current_theme, load_icon
from regress_gui.ui.widgets.focus_ring import FocusTracker
from regress_gui.ui.widgets.layouts import Stretch, create_column
from regress_gui.ui.widgets.notice import Notice
from regress_gui.version import VERSION
lazy from regress_gui.ui.format.dialog import FormatDialog
lazy from regress_gui.ui.picture.bar import PictureBar
lazy from regress_gui.ui.shell.manual import ManualDialog
lazy from regress_gui.ui.shell.series_data import open_series_document


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        workspace = self.workspace = Workspace(self)
        self.table = TableView(workspace)
        self.headline = Headline(workspace)
        self.canvas = Canvas(workspace)
        self.residuals = ResidualPlot(self.canvas)
        self.extreme_lines = ExtremeLinesOverlay(self.canvas, self.residuals)
        monitor = QueryMonitor(self, workspace)
        self.query_markers = QueryMarkers(self.canvas, monitor)
        self.tables = ResultTables(workspace, monitor)
        self.panel = SidePanel(self.table, self.canvas, self.residuals, monitor)
        self._build_layout()
        self.notice = Notice(self, self.sections, self.panel)
        self.status = StatusBar(workspace)
        state = self.file_state = FileState(workspace, self.get_view_state)
        self.saver = FileSaver(self, workspace, state, self.notice)
        self.opener = FileOpener(self, workspace, state, self.saver, self.notice)
        self.sources = SourceCommands(self, workspace, state, self.opener, self.notice)
        self.replacer = DataReplacer(self, workspace, state, self.opener)
        self.replacer.replaced.connect(self.canvas.zoom_to_fit)
        self.exporter = Exporter(self, workspace, state, self.notice)
        self.autosave = Autosave(workspace, state, self.opener, self.notice)
        self.following = FollowController(workspace, state, self.sources, self.saver, self.notice)
        PlateOffer(workspace, self.opener, self.notice)
        self.picture_bar: PictureBar | None = None
        self._manual: ManualDialog | None = None
        self.format_dialog: FormatDialog | None = None
        self._may_close = self._is_closing = False
        PlotEditNotice(workspace, self.file_state, self.notice)
        FocusTracker(self)
        self.setStatusBar(self.status)
        self.bars = ActionBars(
            self, self._create_menus(), self.table.finish_editing, lambda: self.canvas.is_dragging
        )
        self.presentation = Presentation(
            self.panel, self.panes, self.headline, self.bars.toolbar, self.status.set_hint
        )
        self.setWindowIcon(load_icon("app", 256))
        self._apply_theme()
        self._restore_geometry()
        self._connect_signals()
        self._sync_with_workspace()
        self.canvas.setFocus()

    def get_view_state(self) -> ViewState:
        sorting, viewport, workspace = (
            self.table.cells.sorting,
            self.canvas.plot_viewport,
            self.workspace,
        )
        x, y = (viewport.x, viewport.y) if self.canvas.projection is not None else (None, None)
        return ViewState(
            x,
            y,
            sorting.column_id,
            sorting.descending,
            workspace.is_locked,
            workspace.active_fit.id,
        )

    def show_unused_rows(self) -> None:
        UnusedDialog(self, self.workspace).open()

    def focus_next_pane(self) -> None:
        """Focus the visible pane after the one that has the focus."""
        panes: list[QWidget] = [self.table, self.centre, self.panel, self.tables]
        targets: list[QWidget] = [
            self.table,
            self.canvas,
            self.panel.tabBar(),
            self.tables.tabBar(),
        ]
        start = next((k for k, pane in enumerate(panes) if self._has_focus(pane)), 1) + 1
        target = next(item for item in targets[start:] + targets[:start] if item.isVisible())
        target.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def show_manual(self, page: str = "") -> None:
        """Show `page`, by default the one for the current tab or state."""
        if not page and (self._has_focus(self.panel) or self.panel.currentIndex()):
            page = self.panel.manual_page
        self._manual = self._manual or ManualDialog(self)
        self._manual.open_page(
            page or ("window" if len(self.workspace.document.table) else "getting-started")
        )

    def show_format_dialog(self, target: FormatTarget) -> None:
        self.format_dialog = self.format_dialog or FormatDialog(self, self.workspace)
        self.format_dialog.open_page(target)

    def show_about(self) -> None:
        text = tr(
            "regress-gui {version}\n\nFits a line to data, exactly. It never uses the network.",
            version=VERSION,
        )
        QMessageBox.about(self, tr("About regress-gui"), text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and urls[0].isLocalFile():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        if not urls or not urls[0].isLocalFile():  # the source may have ended since the drag began
            self.notice.show_warning(
                tr("The dropped file is no longer available. Open it from the File menu.")
            )
            return
        paths = sorted(Path(url.toLocalFile()) for url in urls if url.isLocalFile())
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the user's file
        event.accept()
        self.table.finish_editing()
        QTimer.singleShot(0, self, lambda: self.opener.open_files(paths))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.notice.hide()
            self.tables.set_maximized(is_maximized=False)
            self.status.cancel_jobs(include_writes=False)
            self.workspace.set_presenting(is_presenting=False)
        elif is_number_start(event) and self.table.isVisible() and not self._has_focus(self.table):
            self.table.start_new_row(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "bars"):
            self._apply_theme()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.table.finish_editing()
        if self._is_closing or not self._finish_writing():
            event.ignore()
            return
        if not self._may_close:
            is_synchronous = True

            def on_confirmed() -> None:
                self._may_close = True
                if not is_synchronous:
                    self.close()

            self.saver.confirm_unsaved_changes(on_confirmed)
            is_synchronous = False
        event.setAccepted(self._may_close)
        if self._may_close:
            self._save_layout()
            self.workspace.jobs.stop_all()
            self.autosave.discard_copy()

    def _finish_writing(self) -> bool:
        """Wait for any save or export; return False if one failed, so that the user sees why."""
        errors: list[str] = []

        def record_error(message: str) -> None:
            errors.append(message)

        self._is_closing = True
        self.workspace.error_reported.connect(record_error)
        self.status.show_message(tr("The window closes once the file is written."))
        self.workspace.jobs.wait_for_writes()
        self.status.show_message("")
        self.workspace.error_reported.disconnect(record_error)
        self._is_closing = False
        return not errors

    def _focus_empty_canvas(self) -> None:
        """Take the focus from any field, so that typing starts the first row."""
        if not len(self.workspace.document.table) and not self.table.hasFocus():
            self.canvas.setFocus()

    def _show_log(self) -> None:
        if get_log_path().exists():
            QDesktopServices.openUrl(QUrl.fromLocalFile(get_log_path()))
        else:
            self.notice.show_temporary(tr("No error has been logged."))

    def _create_menus(self) -> dict[str, actions.MenuSpec]:
        workspace, table, canvas = self.workspace, self.table, self.canvas
        return {
            tr("&File"): [
                *actions.create_open_actions(
                    self.opener, self.file_state, self.sources, self.following, self.autosave
                ),
                None,
                *actions.create_template_actions(self, workspace, self.replacer, self.notice),
                None,
                *actions.create_save_actions(self, self.saver, self.exporter),
            ],
            tr("&Edit"): actions.create_edit_menu(
                workspace,
                EditCommands(table, self.opener.open_picture),
                CellCommands(table),
                self.exporter,
            ),
            tr("&Data"): actions.create_data_menu(self, workspace, table),
            tr("F&it"): [
                *actions.create_fit_menu(workspace),
                None,
                *query_commands.create_query_actions(self.panel, self.tables),
            ],
            tr("&Graph"): actions.create_graph_menu(canvas, self.residuals),
            tr("&View"): actions.create_view_menu(
                workspace,
                table,
                self.tables,
                self.focus_next_pane,
                self.notice.show_temporary,
            ),
            tr("&Help"): actions.create_help_menu(
                self.show_manual, ApplicationEntry(self.notice), self._show_log, self.show_about
            ),
        }

    def _connect_signals(self) -> None:
        workspace = self.workspace
        workspace.error_reported.connect(self._show_error)
        self.notice.reserved_height_changed.connect(self.panel.reserve_bottom_margin)
        workspace.selection_changed.connect(self.bars.sync_with_workspace)
        workspace.presenting_changed.connect(self.bars.sync_with_workspace)
        workspace.changed.connect(self._sync_with_workspace)
        self.file_state.changed.connect(self._sync_with_workspace)
        workspace.loaded.connect(self._focus_empty_canvas)
        self.tables.export_requested.connect(self.exporter.export_table)
        self.tables.fit_requested.connect(
            lambda: open_series_document(self.table, self.opener, self.file_state, self.notice)
        )
        self.tables.paste_requested.connect(partial(query_commands.paste_queries, self.panel))
        self.tables.quantities_selected.connect(self.query_markers.select_quantities)
        self.canvas.format_requested.connect(self.show_format_dialog)
        self.status.counts_link.clicked.connect(self.show_unused_rows)
        self.status.import_link.clicked.connect(self._on_import_link_clicked)

    def _build_layout(self) -> None:
        horizontal, vertical = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self.plots = create_splitter(vertical, {self.canvas: 3, self.residuals: 1})
        self.centre = QWidget(autoFillBackground=True)
        self.centre.setMinimumWidth(310)
        self._centre_column = create_column(
            self.centre, self.headline, Stretch(self.plots), spacing=0
        )
        self.panes = create_splitter(horizontal, {self.table: 0, self.centre: 1, self.panel: 0})
        self.sections = create_splitter(vertical, {self.panes: 1, self.tables: 0})
        self.setCentralWidget(self.sections)
        self._sizer = PaneSizer(
            self.workspace,
            self.table,
            self.headline,
            self.residuals,
            self.tables,
            sections=self.sections,
            panes=self.panes,
            plots=self.plots,
        )

    def _restore_geometry(self) -> None:
        available_size = self.screen().availableSize() - QSize(0, 36)  # for a title bar
        self.resize(available_size.boundedTo(QSize(1360, 820)))
        if isinstance(geometry := QSettings().value("layout/geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def _save_layout(self) -> None:
        self.workspace.set_presenting(is_presenting=False)
        QSettings().setValue("layout/geometry", self.saveGeometry())
        self._sizer.save_sizes()

    def _show_error(self, text: str) -> None:
        """Show why an operation failed, until the user's next edit or the end of a running one."""
        workspace = self.workspace

        def get_state() -> tuple[object, bool]:
            return workspace.history.document, workspace.is_busy

        state = get_state()
        self.notice.show_message(
            text, warning=True, applies=lambda: get_state() == state or self.following.is_following
        )

    def _apply_theme(self) -> None:
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Window, get_current_theme().background)
        self.centre.setPalette(palette)
        self.bars.update_icons()

    def _sync_with_workspace(self) -> None:
        if self.picture_bar is None and self.workspace.document.picture is not None:
            self.picture_bar = PictureBar(self.canvas)
            self._centre_column.insertWidget(1, self.picture_bar)
        name = f"{self.file_state.name.replace('[*]', '[*][*]')}[*]"
        if self.following.is_following:
            name = tr("{name} (following)", name=name)
        self.setWindowTitle(f"{name} – regress-gui")
        if self.isWindowModified() != self.file_state.is_modified:  # each call redraws the title
            self.setWindowModified(self.file_state.is_modified)
        self.canvas.setAccessibleDescription(self.headline.accessible_text)
        self.bars.sync_with_workspace()

    def _on_import_link_clicked(self) -> None:
        if not self.file_state.source_paths:
            self.show_unused_rows()
        else:
            self.sources.edit_import_options()

    def _has_focus(self, pane: QWidget) -> bool:
        focus = QApplication.focusWidget()
        return focus is not None and pane.isAncestorOf(focus)
