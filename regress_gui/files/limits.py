"""Size limits of input files. The manual states the same figures."""

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.sources import SkippedLine
from regress_gui.i18n.messages import tr

MAX_CELLS = 200_000_000
MAX_COLUMNS = 10_000
MAX_LINE_LENGTH = 1_000_000
MAX_SKIPPED_LINES = 100_000
MAX_UNPACKED_BYTES = 500_000_000


def check_size(rows: int, columns: int) -> None:
    """Raise Refusal if a table of `rows` × `columns` exceeds the limits."""
    if columns > MAX_COLUMNS:
        raise Refusal(
            tr(
                "It has {columns:,} columns, and the limit is {max_columns:,}. Save "
                "only the columns that you need, with one row for each point.",
                columns=columns,
                max_columns=MAX_COLUMNS,
            )
        )
    if rows * columns > MAX_CELLS:
        raise Refusal(
            tr(
                "It has more than {max_cells:,} cells, which is the limit. Save only "
                "the columns or rows that you need.",
                max_cells=MAX_CELLS,
            )
        )


def check_skipped_lines(skipped: list[SkippedLine]) -> None:
    """Raise Refusal if more lines are `skipped` than the limit."""
    if len(skipped) > MAX_SKIPPED_LINES:
        raise Refusal(
            tr(
                "Over {max_skipped_lines:,} of its lines are not rows of the table, such as line "
                "{line:,} ({reason}). Check the separator and the header row.",
                max_skipped_lines=MAX_SKIPPED_LINES,
                line=skipped[-1].line,
                reason=skipped[-1].reason,
            )
        )
