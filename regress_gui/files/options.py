"""Import options, and the notes and questions that lead to other options."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.messages import tr

SEPARATORS = {
    ",": tr("commas"),
    ";": tr("semicolons"),
    "\t": tr("tabs"),
    " ": tr("spaces"),
    "|": tr("vertical bars"),
}
DATE_ORDERS = {"dmy": tr("day first"), "mdy": tr("month first"), "ymd": tr("year first")}
TIME_FORMATS = {"hh:mm": tr("hours and minutes"), "mm:ss": tr("minutes and seconds")}


@dataclass(frozen=True)
class ReadOptions:
    """Import options. Those that are None are detected from the file."""

    separator: str | None = None  # one character; " " stands for any run of spaces
    decimal: str | None = None  # "." or ","
    encoding: str | None = None
    header_row: int | None = None  # a line number from 1; 0 for no header
    date_order: str | None = None  # a key of DATE_ORDERS
    sheet: str | None = None  # a name, or else a position from 1
    time_format: str | None = None  # of `12:30`; a key of TIME_FORMATS
    transpose: bool | None = None  # whether each variable is a row
    row_names: bool | None = None  # whether a header that is one name short omits the first
    missing: tuple[str, ...] = ()  # more missing-value codes
    skip_columns: bool | None = None  # whether counters and the like are no default x or y
    skip_summaries: bool | None = None  # whether rows such as Total are skipped
    skip_codes: bool | None = None  # whether declared and overload codes are missing values
    skip_hidden: bool | None = None  # whether a workbook's hidden rows are excluded

    def __post_init__(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            problem = tr(
                "{mark} cannot be the separator. Give one character, such as ; or |.",
                mark=repr(mark),
            )
        elif self.decimal not in (None, ".", ","):
            problem = tr(
                "{decimal} cannot be the decimal mark. Give a point or a comma.",
                decimal=repr(self.decimal),
            )
        elif self.date_order not in (None, *DATE_ORDERS):
            problem = tr(
                "{date_order} is not a date order. Give dmy, mdy or ymd.",
                date_order=repr(self.date_order),
            )
        elif self.time_format not in (None, *TIME_FORMATS):
            problem = tr(
                "{time_format} is not a time format. Give hh:mm or mm:ss.",
                time_format=repr(self.time_format),
            )
        elif (self.header_row or 0) < 0:
            problem = tr("The header row is a line number from 1, or 0 for no header.")
        else:
            return
        raise Refusal(problem)


AUTOMATIC = ReadOptions()


@dataclass(frozen=True)
class ReadingNote:
    """A decision of the reader. `changes` to ReadOptions give the other reading, named `action`."""

    text: str
    action: str = ""
    changes: dict[str, Any] = field(default_factory=dict)


ONE_COLUMN_NOTE = ReadingNote(tr("only one column, where a fit needs one each for x and y"))


def format_line_numbers(lines: Sequence[int], limit: int = 12) -> str:
    """List the first `limit` of `lines` for a note, and count the others."""
    listed, count = ", ".join(map(str, lines[:limit])), len(lines) - limit
    return listed + tr(" and {count:,} more", count=count) if count > 0 else listed


class AmbiguousInputError(Refusal):
    """The file has several valid interpretations. Each of `choices` is a label and its options."""

    def __init__(
        self, question: str, advice: str, choices: tuple[tuple[str, ReadOptions], ...]
    ) -> None:
        super().__init__(f"{question} {advice}")
        self.question = question
        self.choices = choices
