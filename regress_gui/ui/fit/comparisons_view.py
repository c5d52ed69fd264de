"""The tables that compare the series, one under another."""

from PySide6.QtWidgets import QScrollArea, QWidget

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.i18n.messages import tr
from regress_gui.present.results.comparisons import ComparisonTable, build_comparison_tables
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import PlainLabel
from regress_gui.ui.widgets.layouts import Stretch, create_column
from regress_gui.ui.widgets.text_table_view import TextTableView

_NOTHING_TO_COMPARE = tr(
    "Groups and up to 12 lines are compared by slope, two ranges of one curve by their "
    "intersection, "
    "and models of the same rows by AIC, BIC and F."
)


class ComparisonsView(QScrollArea):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(tr("Comparisons"))
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.sections: list[tuple[PlainLabel, TextTableView]] = []
        self._content = QWidget()
        self._message = PlainLabel(_NOTHING_TO_COMPARE, "muted", wrap=True)
        self._column = create_column(self._content, self._message, Stretch(), margins=None)
        self.setWidget(self._content)
        BackgroundQuery(
            self,
            workspace,
            lambda: workspace.snapshot,
            build_comparison_tables,
            self._show_tables,
            lambda: self._content.setEnabled(False),
        )

    def _show_tables(self, _snapshot: Snapshot, tables: list[ComparisonTable]) -> None:
        while len(self.sections) < len(tables):
            self.sections.append((PlainLabel(wrap=True), TextTableView("")))
            for widget in self.sections[-1]:
                self._column.insertWidget(self._column.count() - 1, widget)
        for index, (label, view) in enumerate(self.sections):
            label.setVisible(index < len(tables))
            view.setVisible(index < len(tables))
        for (label, view), item in zip(self.sections, tables, strict=False):
            label.setText(f"{item.title}. {item.note}")
            view.setAccessibleName(item.title)
            view.show_table(item.table)
            view.setFixedHeight(
                (min(len(item.table.rows), 12) + 1) * view.verticalHeader().defaultSectionSize()
                + 18
            )
        self._message.setVisible(not tables)
        self._content.setEnabled(True)
