"""Tell the user how a file was read, where another reading is possible."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from regress_gui.files.options import ReadOptions
from regress_gui.i18n.messages import capitalize_text
from regress_gui.ui.widgets.notice import Notice
lazy from regress_gui.files.reader import ReadResult


def show_reading_notice(
    notice: Notice,
    file_name: str,
    read_result: ReadResult,
    options: ReadOptions,
    reload: Callable[[ReadOptions], None],
) -> None:
    """Show what was passed over in reading with `options`; `reload` reads with other options."""
    notes = read_result.notes[:5]
    actions = {n.action: partial(reload, replace(options, **n.changes)) for n in notes if n.action}
    if notes and not (notice.is_pinned and notice.isVisible()):
        lines = [file_name, *(f"• {capitalize_text(note.text)}" for note in notes)]
        notice.show_message("\n".join(lines), list(actions.items()))
