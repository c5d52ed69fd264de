"""Parse a value that the user typed, and report it if it is invalid."""

from regress_gui.core.data.column import ColumnType
from regress_gui.files.parsing.cell import parse_entry
from regress_gui.i18n.messages import tr
from regress_gui.ui.state.workspace import Workspace


def parse_value(workspace: Workspace, text: str, column_type: ColumnType) -> float | None:
    """Parse `text` as a value of `column_type`; report an error and return None if it is not."""
    if not isinstance(value := parse_entry(text, column_type), str):
        return value
    workspace.error_reported.emit(
        tr(
            "“{text}” is not a {column_type}. Nothing was changed.",
            text=text,
            column_type=column_type.label,
        )
    )
    return None
