"""What Export writes for a tab of the results pane."""

from collections.abc import Callable
from dataclasses import dataclass

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.table import Table
from regress_gui.i18n.messages import tr
from regress_gui.present.results.series_table import compute_series_values


@dataclass(frozen=True)
class TableExport:
    """`title` names the sheet of a workbook, and `file_label` ends the default file name."""

    title: str
    file_label: str
    compute_values: Callable[[Snapshot, Progress], Table]


SERIES_TABLE = TableExport(tr("Series"), "results", compute_series_values)
