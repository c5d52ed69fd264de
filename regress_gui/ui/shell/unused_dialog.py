"""The list of every line and row that is not in the fit, each with its reason."""

from itertools import islice

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.block import BY_MOUSE
from regress_gui.core.regression.observations import RowStatus
from regress_gui.core.regression.unused_rows import UNUSABLE, iterate_unused_rows
from regress_gui.i18n.messages import tr
from regress_gui.present.results import descriptions
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import create_dialog_buttons
from regress_gui.ui.widgets.labels import PlainLabel
from regress_gui.ui.widgets.layouts import create_column

_MAX_ENTRIES = 2_000
_Entry = tuple[int | None, int, str]
"""A row if there is one, a line of the file or 0, and the reason."""


class UnusedDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Unused and altered rows"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(600, 400)
        self._workspace, self._rows = workspace, list[int | None]()
        source = workspace.document.source
        lines = [f"{source.name}: {source.description}."] if source and source.description else []
        lines.append(
            "; ".join(descriptions.describe_row_counts(workspace.analysis))
            or tr("Every row is in the fit")
        )
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setAccessibleName(tr("Rows"))
        self.list.setHeaderLabels([tr("Line in file"), tr("Row"), tr("Reason")])
        self.list.itemActivated.connect(self._select_entry)
        self._footer = PlainLabel(tr("Looking…"), "muted", wrap=True)
        create_column(
            self,
            PlainLabel("\n".join(lines) + ".", wrap=True),
            self.list,
            self._footer,
            create_dialog_buttons(self, QDialogButtonBox.StandardButton.Close),
            margins=None,
        )
        analysis = workspace.scene.analysis
        self.finished.connect(lambda: workspace.jobs.cancel("listing"))
        workspace.jobs.start("listing", lambda _: _collect_entries(analysis), self._show_entries)

    def _show_entries(self, entries: list[_Entry]) -> None:
        self._rows = [row for row, _, _ in entries]
        for row, line, reason in entries[:_MAX_ENTRIES]:
            QTreeWidgetItem(
                self.list, [str(line or ""), "" if row is None else str(row + 1), reason]
            )
        is_truncated = len(entries) > _MAX_ENTRIES
        more = (
            tr("Only the first {max_entries:,} are listed. ", max_entries=_MAX_ENTRIES)
            if is_truncated
            else ""
        )
        self._footer.setText(
            tr("{more}Double-click a row to see it in the table.", more=more) if entries else ""
        )

    def _select_entry(self, item: QTreeWidgetItem) -> None:
        if (row := self._rows[self.list.indexOfTopLevelItem(item)]) is not None:
            self._workspace.select_rows(np.array([row]))
            self.accept()


def _collect_entries(analysis: FitAnalysis) -> list[_Entry]:
    table, skipped = analysis.table, analysis.document.skipped_lines
    entries: list[_Entry] = [
        (None, line.line, f"{line.reason}: {line.text}" if line.text else line.reason)
        for line in skipped[: _MAX_ENTRIES + 1]
    ]
    statuses = (*UNUSABLE, RowStatus.EXCLUDED, RowStatus.INVALID_WEIGHT)
    for row in islice(iterate_unused_rows(table, analysis.model, statuses), _MAX_ENTRIES + 1):
        excluded_text = tr("excluded") + (f": {row.reason}" if row.reason else "")
        entries.append(
            (row.row, row.line, excluded_text if row.status is RowStatus.EXCLUDED else row.reason)
        )
    for block, start in zip(table.blocks, table.starts.tolist(), strict=False):
        for offset in np.flatnonzero(block.flags & BY_MOUSE)[:_MAX_ENTRIES].tolist():
            entries.append(
                (start + offset, int(block.lines[offset]), tr("added or moved by mouse"))
            )
    return sorted(entries, key=lambda entry: (entry[1] or np.inf, entry[0] or 0))
