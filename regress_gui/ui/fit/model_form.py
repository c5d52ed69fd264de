"""The model form. Each row is hidden until it applies."""

from PySide6.QtWidgets import QWidget

from regress_gui.core.document.fit_names import list_fit_names
from regress_gui.i18n.messages import tr
from regress_gui.ui.fit.band_fields import BandChoice
from regress_gui.ui.fit.column_choices import ColumnChoices
from regress_gui.ui.fit.error_bar_section import ErrorBarSection
from regress_gui.ui.fit.method_section import MethodSection
from regress_gui.ui.fit.row_section import RowSection
from regress_gui.ui.fit.shape_section import ShapeSection
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import create_form_layout
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel


class ModelForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._displayed_state: object = None
        self._is_expanded = False
        form = self._form = create_form_layout(self)
        form.setHorizontalSpacing(8)
        self.scope = PlainLabel(tone="muted", wrap=True)
        form.addRow(self.scope)
        self.columns = ColumnChoices(workspace, form)
        self.shape = ShapeSection(workspace, form, self._refresh_fields)
        self.band = BandChoice(workspace)
        form.addRow(tr("Band"), self.band)
        self.error_bars = ErrorBarSection(workspace, form, self._refresh_fields)
        self.method = MethodSection(workspace, form, self._refresh_fields, self.error_bars)
        self.rows = RowSection(workspace, form, self._refresh_fields)
        self.more_link = LinkButton(on_clicked=self._toggle_expanded)
        form.addRow("", self.more_link)
        workspace.changed.connect(self._sync_with_workspace)
        workspace.loaded.connect(lambda _view: self.columns.reset_mode())
        workspace.loaded.connect(lambda _view: self.error_bars.reset_mode())
        self._sync_with_workspace()

    def _sync_with_workspace(self) -> None:
        workspace, document = self._workspace, self._workspace.document
        state = (
            document.table.columns,
            self._workspace.model,
            document.figure,
            workspace.scene.groups,
            len(document.fits),
            workspace.active_fit.name,
            workspace.analysis.model.coding,
            workspace.series_selection,
            workspace.series.id,
            workspace.find_range_targets(),
            workspace.active_fit.queries.extreme_lines,
        )
        if state != self._displayed_state:
            self._displayed_state = state
            self._refresh_fields()

    def _refresh_fields(self) -> None:
        self._refresh_scope()
        self.columns.sync_with_workspace()
        self.shape.refresh_fields()
        self.band.sync_with_workspace()
        self.error_bars.refresh_fields()
        self.method.refresh_fields(is_expanded=self._is_expanded)
        self.rows.refresh_fields(is_expanded=self._is_expanded)
        self.more_link.setText(tr("Fewer options") if self._is_expanded else tr("More options"))

    def _toggle_expanded(self) -> None:
        self._is_expanded = not self._is_expanded
        self._refresh_fields()

    def _refresh_scope(self) -> None:
        document, selected_count = (
            self._workspace.document,
            len(self._workspace.series_selection.fit_ids),
        )
        if len(document.fits) > 1:
            name = list_fit_names(document)[document.fit_indices[self._workspace.active_fit.id]]
            subject = (
                tr("{selected_count:,} selected fits", selected_count=selected_count)
                if selected_count > 1
                else f"“{name}”"
            )
            self.scope.setText(tr("Changes apply to {subject}.", subject=subject))
        self._form.setRowVisible(self.scope, len(document.fits) > 1)
