"""The model form. Each row is hidden until it applies."""

from PySide6.QtWidgets import QWidget

from regress_gui.core.document.fit_names import list_fit_names
from regress_gui.i18n.messages import tr
from regress_gui.ui.fit.band_fields import BandChoice
from regress_gui.ui.fit.column_choices import ColumnChoices
from regress_gui.ui.fit.options_section import OptionsSection
from regress_gui.ui.fit.shape_section import ShapeSection
from regress_gui.ui.fit.weighting_section import WeightingSection
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import create_form_layout
from regress_gui.ui.widgets.labels import PlainLabel


class ModelForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._displayed_state: object = None
        form = self._form = create_form_layout(self)
        self.scope = PlainLabel(tone="muted", wrap=True)
        form.addRow(self.scope)
        self.columns = ColumnChoices(workspace, form)
        self.shape = ShapeSection(workspace, form, self._refresh_fields)
        self.weighting = WeightingSection(workspace, form, self._refresh_fields)
        self.band = BandChoice(workspace)
        form.addRow(tr("Band"), self.band)
        self.options = OptionsSection(workspace, form, self._refresh_fields)
        workspace.changed.connect(self._sync_with_workspace)
        workspace.loaded.connect(lambda _view: self.columns.reset_mode())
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
        )
        if state != self._displayed_state:
            self._displayed_state = state
            self._refresh_fields()

    def _refresh_fields(self) -> None:
        self._refresh_scope()
        self.columns.sync_with_workspace()
        self.shape.refresh_fields()
        self.weighting.refresh_fields()
        self.band.sync_with_workspace()
        self.options.refresh_fields()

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
