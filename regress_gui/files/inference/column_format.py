"""Infer each column's format from the evidence of the whole table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from regress_gui.core.data.column import Column, ColumnType, format_cell, to_datetime
from regress_gui.files.inference.evidence import ExampleCell, FormatEvidence
from regress_gui.files.layout.vocabulary import HOURS_NAME, MINUTES_NAME
from regress_gui.files.options import DATE_ORDERS, TIME_FORMATS, AmbiguousInputError, ReadOptions
from regress_gui.files.parsing.cell_format import (
    CLOCK_FORMATS,
    DATE_FORMATS,
    DECIMAL_MARKS,
    CellFormat,
    parse_candidates,
)
from regress_gui.files.parsing.numbers import is_flag, is_unit_symbol, normalize_to_ascii
from regress_gui.i18n.messages import capitalize_text, tr

_HOUR = 3_600
_OPTION_NAMES = {
    ColumnType.NUMBER: "decimal",
    ColumnType.DATE: "date_order",
    ColumnType.TIME: "time_format",
}
_OPTION_VALUES = DECIMAL_MARKS | DATE_FORMATS | CLOCK_FORMATS
_FORMATS = {value: cell_format for cell_format, value in _OPTION_VALUES.items()}


@dataclass(frozen=True)
class ColumnFormat:
    """A column's cell format (None for text), and the unit that its numbers may carry.

    With an `ambiguity`, `cell_format` is only the first of the `alternatives`. `is_proven` means
    that the user specified it, or that some cells parse in no other format.
    """

    cell_format: CellFormat | None = None
    unit: str = ""
    is_proven: bool = False
    ambiguity: ExampleCell | None = None
    alternatives: tuple[CellFormat, ...] = ()
    has_flags: bool = False  # a letter after a number is a status flag, and not a unit

    @property
    def column_type(self) -> ColumnType:
        return ColumnType.TEXT if self.cell_format is None else self.cell_format.column_type


def infer_column_formats(
    columns: Sequence[FormatEvidence], names: Sequence[str], options: ReadOptions, separator: str
) -> list[ColumnFormat]:
    """Infer each column's format. An unproven column follows the proven ones, if they agree."""
    has_dates = any(evidence.count_parsable(*DATE_FORMATS) for evidence in columns)
    formats = [
        _infer_format(evidence, name, options, has_dates=has_dates)
        for evidence, name in zip(columns, names, strict=True)
    ]
    proven = {own.cell_format for own in formats if own.is_proven}
    for index, own in enumerate(formats):
        agreed = [cell_format for cell_format in own.alternatives if cell_format in proven]
        settled = agreed[0] if len(agreed) == 1 else None
        if settled is None and own.cell_format in DECIMAL_MARKS:
            settled = _infer_mark_from_separator(columns[index], separator)
        if settled is not None and not own.is_proven:
            formats[index] = ColumnFormat(
                settled, own.unit, len(agreed) == 1, has_flags=own.has_flags
            )
    return formats


def _infer_mark_from_separator(evidence: FormatEvidence, separator: str) -> CellFormat | None:
    """Return the format of `1.234` or `1,234` if `separator` makes it conventional, else None.

    Spreadsheets write semicolons just where the comma is the decimal mark.
    """
    if not evidence.ambiguities.keys() & DECIMAL_MARKS.keys():
        return CellFormat.POINT
    cell_format, alternative = reversed(DECIMAL_MARKS) if separator == ";" else DECIMAL_MARKS
    has_thousands = evidence.has_hundreds and (evidence.has_round_thousands or separator == ";")
    return None if has_thousands or alternative in evidence.ambiguities else cell_format


def _infer_format(
    evidence: FormatEvidence, name: str, options: ReadOptions, *, has_dates: bool
) -> ColumnFormat:
    """Infer a column's format from its own cells."""
    unit, unit_count = max(evidence.units.items(), key=lambda item: item[1], default=("", 0))
    numbers = evidence.count_parsable(*DECIMAL_MARKS)
    usual = unit_count > numbers - unit_count and unit_count >= 0.9 * evidence.units.total()
    if evidence.units[named := Column(name).unit]:
        unit = named
    elif not usual or named or (is_flag(unit) and not is_unit_symbol(unit)):
        unit = ""
    flag_count = 0 if named or unit else _count_flags(evidence, numbers)
    other_unit_count = evidence.units.total() - evidence.units[unit] - flag_count
    counts = {
        ColumnType.NUMBER: numbers - other_unit_count,
        ColumnType.DATE: evidence.count_parsable(*DATE_FORMATS),
        ColumnType.TIME: evidence.count_parsable(CellFormat.CLOCK),
    }
    column_type = max(counts, key=lambda column_type: counts[column_type])
    if counts[column_type] < max(
        evidence.distinct_text_count + other_unit_count / 2, evidence.text_count / 10
    ):
        return ColumnFormat()
    if specified := getattr(options, _OPTION_NAMES[column_type]):
        column_format = ColumnFormat(
            _FORMATS[specified], is_proven=column_type is not ColumnType.TIME
        )
    elif column_type is ColumnType.NUMBER:
        column_format = _infer_decimal_mark(evidence)
    elif column_type is ColumnType.DATE:
        column_format = _infer_date_order(evidence)
    elif (cell_format := _infer_time_format(evidence, name, has_dates=has_dates)) is not None:
        column_format = ColumnFormat(cell_format)
    else:
        ambiguity = evidence.ambiguities[CellFormat.STOPWATCH]
        column_format = ColumnFormat(
            CellFormat.CLOCK, ambiguity=ambiguity, alternatives=(*CLOCK_FORMATS,)
        )
    if column_type is ColumnType.NUMBER:
        return replace(column_format, unit=unit, has_flags=flag_count > 0)
    return column_format


def _count_flags(evidence: FormatEvidence, number_count: int) -> int:
    """Count the flagged numbers; 0 if they are so many that the letters are units or labels."""
    counts = {suffix: count for suffix, count in evidence.units.items() if is_flag(suffix)}
    flag_count, bare_count = sum(counts.values()), number_count - evidence.units.total()
    max_ratio = 1 if any(map(is_unit_symbol, counts)) else 4
    return flag_count if flag_count <= max_ratio * bare_count else 0


def _infer_decimal_mark(evidence: FormatEvidence) -> ColumnFormat:
    points = evidence.count_parsable(CellFormat.POINT, without=CellFormat.COMMA)
    commas = evidence.count_parsable(CellFormat.COMMA, without=CellFormat.POINT)
    formats = tuple(reversed(DECIMAL_MARKS) if commas > points else DECIMAL_MARKS)
    if points or commas:
        ambiguity = evidence.ambiguities.get(formats[1]) if points and commas else None
    else:
        ambiguity = evidence.ambiguities.get(formats[1]) or evidence.ambiguities.get(formats[0])
    return ColumnFormat(formats[0], "", bool(points or commas), ambiguity, formats)


def _infer_date_order(evidence: FormatEvidence) -> ColumnFormat:
    counts = {cell_format: evidence.count_parsable(cell_format) for cell_format in DATE_FORMATS}
    usual, other = sorted((CellFormat.DMY, CellFormat.MDY), key=lambda order: -counts[order])
    if 2 * counts[usual] < counts[year_first := CellFormat.YMD]:
        return ColumnFormat(year_first, is_proven=True)
    # Nearly any date with a two-digit year parses year first, which counts if it spans less time.
    spans = {order: high - low for order, (low, high) in evidence.ranges.items()}
    ambiguity = evidence.ambiguities.get(year_first)
    if ambiguity and counts[year_first] >= counts[usual] and spans[year_first] < spans[usual]:
        formats = (year_first, usual)
        return ColumnFormat(year_first, is_proven=True, ambiguity=ambiguity, alternatives=formats)
    ambiguity = evidence.proofs.get(other)  # in a column of both orders, no date can be trusted
    example = evidence.ambiguities.get(CellFormat.MDY)
    if not evidence.proofs and example and example.text.partition(" ")[0].count(".") != 2:
        ambiguity = example  # dates with dots are day first wherever they are used
    return ColumnFormat(usual, "", bool(evidence.proofs), ambiguity, (usual, other))


def build_ambiguity_error(
    column_format: ColumnFormat, name: str, options: ReadOptions
) -> AmbiguousInputError:
    """Build the error that asks the user to resolve the ambiguity of the column `name`."""
    assert column_format.ambiguity is not None
    line, text = column_format.ambiguity.line, column_format.ambiguity.text
    formats, option = column_format.alternatives, _OPTION_NAMES[column_format.column_type]
    labels, values = zip(*(_describe_reading(text, f) for f in formats), strict=True)
    settings: list[Any] = [_OPTION_VALUES[cell_format] for cell_format in formats]
    choices = tuple(
        (label, replace(options, **{option: s})) for label, s in zip(labels, settings, strict=True)
    )
    location = tr("{text} on line {line:,}, in column “{name}”,", text=text, line=line, name=name)
    question = tr(
        "Is {location} {first} or {second}?", location=location, first=values[0], second=values[1]
    )
    if option == "decimal":
        settings = list(map(repr, settings))
        cause = (
            tr("The comma is ambiguous: it may be the decimal mark or a thousands separator.")
            if "," in text
            else tr("The point is ambiguous: it may be the decimal mark or a thousands separator.")
        )
    elif option == "time_format":
        cause = tr("The time format is ambiguous.")
    else:
        cause = tr("The order of day, month and year is ambiguous.")
        if math.isnan(parse_candidates(text)[formats[0]]):
            question = tr(
                "Are the dates {usual} like most, or {unusual} like {value}?",
                usual=DATE_ORDERS[settings[0]],
                unusual=DATE_ORDERS[settings[1]],
                value=location.removesuffix(","),
            )
    first, second = (f"--{option.replace('_', '-')} {setting}" for setting in settings)
    advice = tr(
        "{cause} Give {first_option} for the first, or {second_option} for the second.",
        cause=cause,
        first_option=first,
        second_option=second,
    )
    return AmbiguousInputError(question, advice, choices)


def _describe_reading(text: str, cell_format: CellFormat) -> tuple[str, str]:
    """Return a label for reading `text` in `cell_format`, and its value, written unambiguously."""
    number, setting = parse_candidates(text)[cell_format], _OPTION_VALUES[cell_format]
    if cell_format in DECIMAL_MARKS:
        name, value = (
            tr("Decimal point") if setting == "." else tr("Decimal comma"),
            format_cell(number),
        )
    elif cell_format in CLOCK_FORMATS:
        template = "{} h {} min" if cell_format is CellFormat.CLOCK else "{} min {} s"
        name, value = (
            TIME_FORMATS[setting],
            template.format(*map(int, normalize_to_ascii(text).split(":"))),
        )
    else:
        day = None if math.isnan(number) else to_datetime(number)
        name, value = (
            DATE_ORDERS[setting],
            f"{day.day} {day:%B} {day.year}" if day else tr("not a date"),
        )
    label = tr("{label}: {text} is {interpretations}", label=name, text=text, interpretations=value)
    return capitalize_text(label), value


def _infer_time_format(
    evidence: FormatEvidence, name: str, *, has_dates: bool
) -> CellFormat | None:
    """Return CLOCK or STOPWATCH; None if neither `name` nor the cells decide it."""
    if MINUTES_NAME.search(name):
        return CellFormat.STOPWATCH
    if CellFormat.STOPWATCH not in evidence.ambiguities or HOURS_NAME.search(name):
        return CellFormat.CLOCK
    if evidence.has_unambiguous_time:  # `50:00` before `1:00:00`: the steadier series is right
        return min(evidence.path_lengths, key=evidence.path_lengths.__getitem__)
    return CellFormat.CLOCK if has_dates or _is_time_of_day(evidence) else None


def _is_time_of_day(evidence: FormatEvidence) -> bool:
    """Return whether the times reach midnight, or ascend from too late a start for a stopwatch."""
    low, high = evidence.ranges[CellFormat.CLOCK]
    if high > 24 * _HOUR or evidence.first_time > low:  # unless a log runs through midnight
        return low < 4 * _HOUR and 20 * _HOUR <= high <= 24 * _HOUR
    step = (high - low) / max(evidence.count_parsable(CellFormat.CLOCK) - 1, 1)
    return high >= 23 * _HOUR or low >= max(5 * _HOUR, 2.5 * step)
