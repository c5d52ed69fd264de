"""Resolve the columns that options name."""

import re
from collections.abc import Callable, Collection
from itertools import product

from regress_gui.cli import values
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.column_edits import add_column
from regress_gui.core.document.document import Document
from regress_gui.core.document.model import Factor
from regress_gui.i18n.messages import tr

_MAX_LISTED_COLUMNS = 20


class ColumnResolver:
    """Resolves column references in options, adding formula columns to `document` as needed."""

    def __init__(self, document: Document, ambiguous_columns: Collection[int]) -> None:
        self._ambiguous_columns = ambiguous_columns
        self.document = document
        self.original_count = len(document.table.columns)

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.document.table.columns

    def find_by_name(self, text: str) -> int | None:
        return next((k for k, column in enumerate(self.columns) if column.name == text), None)

    def find_existing(self, text: str) -> int | None:
        """Look up `text` by exact name, then by position, then ignoring unit and case."""
        if (index := self.find_by_name(text)) is not None:
            return index
        text = text.strip()
        if re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= self.original_count:
            return int(text) - 1
        names: list[tuple[str, ...]] = [(c.name, c.quantity) for c in self.columns]
        formulas: list[tuple[str, ...]] = [(c.formula or c.name,) for c in self.columns]
        normalizers: list[Callable[[str], str]] = [str, str.casefold]
        for normalize, aliases in product(normalizers, (names, formulas)):
            matches = [k for k, a in enumerate(aliases) if normalize(text) in map(normalize, a)]
            if len(matches) == 1:
                return matches[0]
        return None

    def find_or_add(self, text: str, option: str) -> int:
        if (index := self.find_existing(text)) is not None:
            return index
        cause = ""
        if re.search(r"[-+*/^(²³]", text) and not values.is_number(text):
            try:
                self.document = add_column(self.document, formula=text)
                return len(self.columns) - 1
            except Refusal as refusal:
                cause = tr(" As a formula: {refusal}", refusal=refusal)
        listed = ", ".join(
            f"{k} “{c.name}”" for k, c in enumerate(self.columns[:_MAX_LISTED_COLUMNS], 1)
        )
        more = ", …" * (len(self.columns) > _MAX_LISTED_COLUMNS)
        raise Refusal(
            tr(
                "{option}: there is no column “{text}”. There are: {listed}{more}.{cause}",
                option=option,
                text=text,
                listed=listed,
                more=more,
                cause=cause,
            )
        )

    def find_span(self, text: str, option: str) -> list[int]:
        """Resolve one column, or the numeric columns from FIRST to LAST in `FIRST..LAST`."""
        if ".." not in text or self.find_existing(text) is not None:
            return [self.find_numeric(text, option)]
        first, last = (self.find_numeric(end, option) for end in text.split("..", 1))
        if first > last:
            raise Refusal(
                tr(
                    "{option}: in “{text}”, the first column comes after the last.",
                    option=option,
                    text=text,
                )
            )
        return [
            k for k in range(first, last + 1) if self.columns[k].column_type is not ColumnType.TEXT
        ]

    def find_factor(self, text: str) -> Factor:
        """Resolve `COL[=LEVEL]`."""
        name, _, level = (
            (text, "", "") if self.find_existing(text) is not None else text.partition("=")
        )
        return Factor(self.find_or_add(name, "--categorical"), level)

    def find_numeric(self, text: str, option: str, *, allows_text: bool = False) -> int:
        index = self.find_or_add(text, option)
        column, is_ambiguous = self.columns[index], index in self._ambiguous_columns
        if column.column_type is ColumnType.TEXT and (is_ambiguous or not allows_text):
            advice = tr("can be read in two ways. Give --decimal, --date-order or --time-format")
            raise Refusal(
                f"{option}: “{column.name}” {advice if is_ambiguous else tr('holds text')}."
            )
        return index
