"""The action table, from which the menus, the toolbar and the shortcuts are built."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from regress_gui.i18n.messages import tr
from regress_gui.system import is_macos
from regress_gui.ui.commands import column_commands, fit_commands, row_commands
from regress_gui.ui.export.exporter import Exporter
from regress_gui.ui.files.autosave import Autosave
from regress_gui.ui.files.following import FollowController
from regress_gui.ui.files.opening import FileOpener
from regress_gui.ui.files.preferences import get_opens_locked, toggle_opens_locked
from regress_gui.ui.files.replacing import DataReplacer
from regress_gui.ui.files.saving import FileSaver
from regress_gui.ui.files.source_commands import SourceCommands
from regress_gui.ui.files.state import FileState
from regress_gui.ui.fit.result_tables import ResultTables
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.format_target import FormatTarget
from regress_gui.ui.plot.label_editor import LabelEditor
from regress_gui.ui.plot.snap_dialog import edit_snap_steps
from regress_gui.ui.shell import submenus
from regress_gui.ui.shell.application_entry import ApplicationEntry
from regress_gui.ui.shell.edit_commands import EditCommands
from regress_gui.ui.shell.language import populate_language_menu
from regress_gui.ui.shell.unused_dialog import UnusedDialog
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.table.cell_commands import CellCommands
from regress_gui.ui.table.view import TableView
from regress_gui.ui.widgets.notice import Notice
lazy from regress_gui.ui.export.batch import apply_to_files

_Key = QKeySequence.StandardKey


@dataclass(frozen=True)
class ActionSpec:
    """A menu entry that calls `trigger`, or a submenu that `populate` fills each time it opens.

    With `toolbar_label`, it also appears on the toolbar with `icon`.
    """

    text: str
    trigger: Callable[[], object] | None = None
    shortcuts: tuple[str | QKeySequence.StandardKey, ...] = ()
    populate: Callable[[QMenu], None] | None = None
    is_enabled: Callable[[], object] | None = None
    is_checked: Callable[[], bool] | None = None
    get_suffix: Callable[[], str] | None = None
    toolbar_label: str = ""
    icon: str = ""
    role: QAction.MenuRole = QAction.MenuRole.NoRole


type MenuSpec = list[ActionSpec | None]  # None is a separator

TOOLBAR_ICONS = ("open", "examples", "undo", "redo", "fit-view", "format", "copy", "export")
"""The order of the toolbar's actions."""


def create_open_actions(
    opener: FileOpener,
    state: FileState,
    sources: SourceCommands,
    following: FollowController,
    autosave: Autosave,
) -> MenuSpec:
    return [
        ActionSpec(tr("&New"), opener.new_document, (_Key.New,)),
        ActionSpec(
            tr("&Open…"),
            opener.choose_file,
            (_Key.Open,),
            toolbar_label=tr("Open"),
            icon="open",
        ),
        ActionSpec(tr("Points fro&m a picture…"), opener.choose_picture),
        ActionSpec(tr("A&dd files as groups…"), sources.add_files),
        ActionSpec(tr("Open &recent"), populate=partial(submenus.populate_recent_menu, opener)),
        ActionSpec(
            tr("E&xamples"),
            populate=partial(submenus.populate_examples_menu, opener),
            toolbar_label=tr("Examples"),
            icon="examples",
        ),
        ActionSpec(tr("Re&load"), sources.reload_files, is_enabled=lambda: state.can_reload),
        ActionSpec(
            tr("&Import options…"),
            sources.edit_import_options,
            is_enabled=lambda: state.can_reload,
        ),
        ActionSpec(
            tr("&Follow the file"),
            following.toggle_following,
            is_enabled=lambda: state.can_reload,
            is_checked=lambda: following.is_following,
        ),
        ActionSpec(tr("Recover &unsaved work"), autosave.recover_newest),
    ]


def create_template_actions(
    parent: QWidget, workspace: Workspace, replacer: DataReplacer, notice: Notice
) -> MenuSpec:
    def has_rows() -> bool:
        return bool(len(workspace.document.table))

    return [
        ActionSpec(tr("Replace data…"), replacer.choose_file, is_enabled=has_rows),
        ActionSpec(
            tr("Replace data from clip&board"), replacer.replace_from_clipboard, is_enabled=has_rows
        ),
        ActionSpec(
            tr("Appl&y to files…"),
            lambda: apply_to_files(parent, workspace, notice),
            is_enabled=has_rows,
        ),
    ]


def create_save_actions(parent: QWidget, saver: FileSaver, exporter: Exporter) -> MenuSpec:
    return [
        ActionSpec(tr("&Save"), saver.save_document, (_Key.Save,)),
        ActionSpec(tr("Save &as…"), saver.save_as, (_Key.SaveAs, "Ctrl+Shift+S")),
        ActionSpec(tr("Save as &CSV…"), saver.save_csv),
        None,
        ActionSpec(
            tr("&Export report…"),
            lambda: exporter.export_with_dialog(is_figure=False),
            ("Ctrl+E",),
            toolbar_label=tr("Export report"),
            icon="export",
        ),
        ActionSpec(
            tr("Export fi&gure…"),
            lambda: exporter.export_with_dialog(is_figure=True),
            ("Ctrl+Shift+E",),
        ),
        ActionSpec(tr("Ex&port as"), populate=exporter.fill_export_menu),
        ActionSpec(tr("Prin&t figure…"), lambda: exporter.print_pages(is_figure=True), ("Ctrl+P",)),
        ActionSpec(
            tr("Print report…"), lambda: exporter.print_pages(is_figure=False), ("Ctrl+Shift+P",)
        ),
        None,
        ActionSpec(
            tr("&Quit"), parent.close, (_Key.Quit, "Ctrl+Q"), role=QAction.MenuRole.QuitRole
        ),
    ]


def create_edit_menu(
    workspace: Workspace,
    commands: EditCommands,
    cells: CellCommands,
    exporter: Exporter,
) -> MenuSpec:
    return [
        ActionSpec(
            tr("&Undo"),
            workspace.undo,
            (_Key.Undo,),
            is_enabled=lambda: workspace.history.undo_label,
            get_suffix=lambda: workspace.history.undo_label,
            toolbar_label=tr("Undo"),
            icon="undo",
        ),
        ActionSpec(
            tr("&Redo"),
            workspace.redo,
            (_Key.Redo, "Ctrl+Shift+Z", "Ctrl+Y"),
            is_enabled=lambda: workspace.history.redo_label,
            get_suffix=lambda: workspace.history.redo_label,
            toolbar_label=tr("Redo"),
            icon="redo",
        ),
        None,
        ActionSpec(tr("Cu&t"), commands.cut_selection, (_Key.Cut,)),
        ActionSpec(tr("&Copy"), commands.copy_selection, (_Key.Copy,)),
        ActionSpec(
            tr("Copy re&sult"),
            populate=exporter.fill_copy_menu,
            toolbar_label=tr("Copy"),
            icon="copy",
        ),
        ActionSpec(tr("&Paste"), commands.paste_clipboard, (_Key.Paste,)),
        ActionSpec(tr("Select &all"), commands.select_all, (_Key.SelectAll,)),
        None,
        *_create_cell_actions(cells),
    ]


def _create_cell_actions(cells: CellCommands) -> MenuSpec:
    return [
        ActionSpec(tr("Fill &down"), cells.fill_down, ("Ctrl+D",)),
        ActionSpec(tr("Fill s&eries…"), cells.fill_series, ("Ctrl+Shift+D",)),
        ActionSpec(tr("&Find…"), cells.find_text, (_Key.Find,)),
        ActionSpec(tr("Find &next"), cells.find_next, ("F3",)),
    ]


def create_data_menu(parent: QWidget, workspace: Workspace, table: TableView) -> MenuSpec:
    return [
        ActionSpec(
            tr("&Insert row"), lambda: row_commands.insert_row(workspace), ("Ctrl+I", "Ins")
        ),
        ActionSpec(
            tr("&Delete rows"),
            lambda: row_commands.delete_selection(workspace),
            ("Ctrl+Backspace", "Ctrl+Del") if is_macos() else ("Ctrl+Del",),
            is_enabled=lambda: len(workspace.selection),
        ),
        ActionSpec(
            tr("&Exclude or include\tSpace"),
            lambda: row_commands.toggle_excluded(workspace, workspace.selection),
            is_enabled=lambda: len(workspace.selection),
        ),
        ActionSpec(
            tr("Exclude with a &reason…"),
            lambda: row_commands.exclude_with_reason(workspace, parent),
            is_enabled=lambda: len(workspace.selection),
        ),
        ActionSpec(tr("Include &all"), lambda: row_commands.include_all(workspace)),
        ActionSpec(tr("List &unused rows…"), lambda: UnusedDialog(parent, workspace).open()),
        None,
        ActionSpec(tr("Add &column…"), lambda: column_commands.add_column(workspace, parent)),
        ActionSpec(
            tr("Add &formula column…"),
            lambda: column_commands.add_column(workspace, parent, by_formula=True),
        ),
        ActionSpec(tr("&This column"), populate=partial(submenus.populate_column_menu, table)),
        None,
        ActionSpec(
            tr("&Lock data"),
            lambda: workspace.set_locked(locked=not workspace.is_locked),
            ("Ctrl+L",),
            is_checked=lambda: workspace.is_locked,
        ),
        ActionSpec(tr("&Open files locked"), toggle_opens_locked, is_checked=get_opens_locked),
    ]


def create_fit_menu(workspace: Workspace) -> MenuSpec:
    return [
        ActionSpec(tr("Fit &all columns"), lambda: fit_commands.fit_all_columns(workspace)),
        None,
        ActionSpec(tr("D&uplicate fit"), lambda: fit_commands.duplicate_selected_fits(workspace)),
        ActionSpec(
            tr("D&elete fit"),
            lambda: fit_commands.delete_selected_fits(workspace),
            is_enabled=lambda: len(workspace.document.fits) > 1,
        ),
    ]


def create_graph_menu(canvas: Canvas, residuals: QWidget) -> MenuSpec:
    workspace = canvas.workspace
    return [
        ActionSpec(
            tr("F&ormat figure…"),
            lambda: canvas.format_requested.emit(FormatTarget.STYLE),
            ("Ctrl+1",),
            toolbar_label=tr("Format"),
            icon="format",
        ),
        ActionSpec(tr("Plot t&itle…"), lambda: LabelEditor(canvas, "title")),
        ActionSpec(tr("&X-axis title…"), lambda: LabelEditor(canvas, "x_label")),
        ActionSpec(tr("&Y-axis title…"), lambda: LabelEditor(canvas, "y_label")),
        ActionSpec(tr("Add &text…"), lambda: canvas.labels.add_text()),
        None,
        *_create_axis_actions(workspace, canvas),
        ActionSpec(
            tr("&Residual plot"),
            lambda: residuals.setVisible(residuals.isHidden()),
            is_checked=lambda: not residuals.isHidden(),
        ),
        None,
        ActionSpec(
            tr("Snap to &grid"),
            workspace.toggle_snapping,
            is_checked=lambda: workspace.snaps_to_grid,
        ),
        ActionSpec(tr("&Snap step…"), lambda: edit_snap_steps(canvas)),
    ]


def create_view_menu(
    workspace: Workspace,
    table: TableView,
    tables: ResultTables,
    focus_next_pane: Callable[[], None],
    show_notice: Callable[[str], None],
) -> MenuSpec:
    return [
        ActionSpec(
            tr("&Coefficient table"),
            tables.toggle_coefficients,
            is_checked=lambda: tables.is_always_visible,
        ),
        ActionSpec(
            tr("&Influence columns"),
            lambda: table.show_influence(is_visible=not table.has_influence_columns),
            is_checked=lambda: table.has_influence_columns,
        ),
        ActionSpec(tr("&Next pane"), focus_next_pane, ("F6",)),
        None,
        ActionSpec(
            tr("&Hide best-fit line"),
            lambda: workspace.set_line_hidden(hidden=not workspace.is_line_hidden),
            ("Ctrl+R",),
            is_checked=lambda: workspace.is_line_hidden,
        ),
        ActionSpec(
            tr("&Presentation"),
            workspace.toggle_presenting,
            ("F5",),
            is_checked=lambda: workspace.is_presenting,
        ),
        ActionSpec(tr("&Appearance"), populate=submenus.populate_appearance_menu),
        ActionSpec(tr("&Language"), populate=partial(populate_language_menu, show_notice)),
    ]


def create_help_menu(
    show_manual: Callable[[str], None],
    entry: ApplicationEntry,
    show_log: Callable[[], None],
    show_about: Callable[[], None],
) -> MenuSpec:
    return [
        ActionSpec(tr("&Manual"), lambda: show_manual(""), (_Key.HelpContents, "F1")),
        ActionSpec(tr("&Keyboard shortcuts"), lambda: show_manual("window")),
        None,
        ActionSpec(tr("A&dd to applications"), entry.add_entry),
        ActionSpec(
            tr("&Remove from applications"), entry.remove_entry, is_enabled=lambda: entry.is_added
        ),
        None,
        ActionSpec(tr("Open error &log"), show_log),
        ActionSpec(tr("&About"), show_about, role=QAction.MenuRole.AboutRole),
    ]


def _create_axis_actions(workspace: Workspace, canvas: Canvas) -> MenuSpec:
    return [
        ActionSpec(
            tr("Zoom to &fit"),
            canvas.zoom_to_fit,
            ("Ctrl+0",),
            toolbar_label=tr("Zoom to fit"),
            icon="fit-view",
        ),
        ActionSpec(
            tr("&Log x axis"),
            partial(_toggle_figure_field, workspace, tr("Change x axis"), "log_x"),
            is_enabled=lambda: len(workspace.model.x) == 1,
            is_checked=lambda: workspace.document.figure.log_x,
        ),
        ActionSpec(
            tr("Log y &axis"),
            partial(_toggle_figure_field, workspace, tr("Change y axis"), "log_y"),
            is_enabled=lambda: len(workspace.model.x) == 1,
            is_checked=lambda: workspace.document.figure.log_y,
        ),
    ]


def _toggle_figure_field(workspace: Workspace, label: str, name: str) -> None:
    figure = workspace.document.figure
    changes: dict[str, Any] = {name: not getattr(figure, name)}
    workspace.set_figure(label, replace(figure, **changes))
