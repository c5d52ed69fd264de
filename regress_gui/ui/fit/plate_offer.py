"""The notice that offers a fit of every column when a table of many series is opened."""

from PySide6.QtCore import QObject

from regress_gui.core.document.fits import has_several_responses
from regress_gui.i18n.messages import tr
from regress_gui.ui.commands.fit_commands import fit_all_columns, list_fittable_columns
from regress_gui.ui.files.opening import FileOpener
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.notice import Notice

_MIN_COLUMNS = 8


class PlateOffer(QObject):
    """Create it after any source of reading notices, so that it can add itself to theirs."""

    def __init__(self, workspace: Workspace, opener: FileOpener, notice: Notice) -> None:
        super().__init__(notice)
        self._workspace, self._notice = workspace, notice
        opener.file_read.connect(self._show_offer)
        workspace.text_imported.connect(self._show_offer)

    def _show_offer(self, *_read_details: object) -> None:
        workspace = self._workspace

        def has_one_response() -> bool:
            return not has_several_responses(workspace.document)

        if has_one_response() and (count := len(list_fittable_columns(workspace))) >= _MIN_COLUMNS:
            name = workspace.document.table.columns[workspace.model.y].name
            self._notice.append_message(
                tr("“{column}” is one of many columns that can be fitted.", column=name),
                [
                    (
                        tr("Fit all {count:,} columns", count=count),
                        lambda: fit_all_columns(workspace),
                    )
                ],
                has_one_response,
            )
