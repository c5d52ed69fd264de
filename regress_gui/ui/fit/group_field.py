"""The field that chooses among the groups of the active fit."""

from regress_gui.core.document.ids import SeriesId
from regress_gui.i18n.messages import tr
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField


class GroupField(ChoiceField[SeriesId]):
    def __init__(self, workspace: Workspace, description: str) -> None:
        super().__init__(tr("Group"), description, self._select_series)
        self._workspace = workspace

    def sync_with_workspace(self) -> bool:
        """List the groups; return whether there are any."""
        active = self._workspace.series
        options = [(name, active.id._replace(group=name)) for name in active.analysis.group_names]
        self.set_options(options, active.id)
        return bool(options)

    def _select_series(self, series_id: SeriesId) -> None:
        self._workspace.select_series(series_id, self._workspace.series_selection.fit_ids)
