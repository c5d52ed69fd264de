"""What every tab of the results pane offers to the pane."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea

lazy from regress_gui.ui.fit.table_exports import TableExport


class ResultPage(QScrollArea):
    export_requested = Signal(object)
    """A TableExport."""
    paste_requested = Signal()
    """Paste was pressed in a table whose rows come from a field of the Predict tab."""
    quantities_selected = Signal(object)
    """The Quantity of each selected row."""

    has_table = True
    """Whether it can be copied and exported."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def copy_tables(self) -> None:
        """Copy all that the page shows, at full precision."""
        raise NotImplementedError

    def create_export(self) -> TableExport:
        """Return the export of all that the page shows."""
        raise NotImplementedError
