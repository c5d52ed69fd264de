"""Tell the user how a file was read, where another reading is possible."""

from collections.abc import Callable

from regress_gui.files.options import ReadOptions
from regress_gui.i18n.messages import tr
from regress_gui.ui.widgets.notice import Notice
lazy from regress_gui.files.reader import ReadResult


def show_reading_notice(
    notice: Notice,
    file_name: str,
    read_result: ReadResult,
    options: ReadOptions,
    reload: Callable[[ReadOptions], None],
    edit_options: Callable[[], None],
) -> None:
    """Show what was passed over in reading with `options`; `reload` reads with other options."""
    if len(read_result.tables) > 1 and options.header_row is None:
        notice.show_temporary(
            tr("{file} has {count} tables.", file=file_name, count=len(read_result.tables)),
            [(tr("Choose another…"), edit_options)],
        )
