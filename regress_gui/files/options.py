"""Import options, and the error raised when a file is ambiguous without them."""

from dataclasses import dataclass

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

    def __post_init__(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise Refusal(
                tr(
                    "{mark} cannot be the separator. Give one character, such as ; or |.",
                    mark=repr(mark),
                )
            )
        if self.decimal not in (None, ".", ","):
            raise Refusal(
                tr(
                    "{decimal} cannot be the decimal mark. Give a point or a comma.",
                    decimal=repr(self.decimal),
                )
            )
        if self.date_order is not None and self.date_order not in DATE_ORDERS:
            raise Refusal(
                tr(
                    "{date_order} is not a date order. Give dmy, mdy or ymd.",
                    date_order=repr(self.date_order),
                )
            )
        if self.time_format is not None and self.time_format not in TIME_FORMATS:
            raise Refusal(
                tr(
                    "{time_format} is not a time format. Give hh:mm or mm:ss.",
                    time_format=repr(self.time_format),
                )
            )
        if self.header_row is not None and self.header_row < 0:
            raise Refusal(tr("The header row is a line number from 1, or 0 for no header."))


AUTOMATIC = ReadOptions()


class AmbiguousInputError(Refusal):
    """The file has several valid interpretations. Each of `choices` is a label and its options."""

    def __init__(
        self, question: str, advice: str, choices: tuple[tuple[str, ReadOptions], ...]
    ) -> None:
        super().__init__(f"{question} {advice}")
        self.question = question
        self.choices = choices
