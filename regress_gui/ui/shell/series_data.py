"""Fit these results: open the results table as a new document."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.progress import Progress, scale_progress
from regress_gui.core.document.document import Document, ViewState
from regress_gui.core.document.paste import is_column_empty
from regress_gui.i18n.messages import tr
from regress_gui.present.results.series_document import X_INDEX, create_series_document
from regress_gui.ui.files.opening import FileOpener
from regress_gui.ui.files.state import FileState
from regress_gui.ui.table.clipboard import paste_text
from regress_gui.ui.table.view import TableView
from regress_gui.ui.widgets.notice import Notice


def open_series_document(
    table: TableView, opener: FileOpener, state: FileState, notice: Notice
) -> None:
    workspace = table.workspace

    def create_document(document: Document, progress: Progress) -> tuple[Document, ViewState]:
        snapshot = analyze_document(document, previous, scale_progress(progress, 0, 0.5))
        snapshot.require_fitted()
        return create_series_document(snapshot, name, scale_progress(progress, 0.5, 1)), ViewState()

    def lacks_values() -> bool:
        return is_column_empty(workspace.document.table, X_INDEX)

    def paste_values() -> None:
        paste_text(table.cells, QApplication.clipboard().text(), range(1), X_INDEX + 1)

    def on_opened() -> None:
        state.mark_unsaved()
        if lacks_values():
            table.setCurrentIndex(table.cells.index(0, X_INDEX + 1))
            table.setFocus()
            text = tr("Enter a value of x for each series, or paste them as a list or a plate map.")
            notice.show_message(text, [(tr("Paste"), paste_values)], applies=lacks_values)

    name, previous = str(tr("{name} results", name=Path(state.name).stem)), workspace.snapshot
    opener.confirm_unsaved_changes(
        lambda: opener.load_document(
            partial(create_document, workspace.history.document), on_opened
        )
    )
