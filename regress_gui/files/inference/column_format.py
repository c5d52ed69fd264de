"""Infer each column's format from the evidence of the whole table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from regress_gui.core.data.column import Column, ColumnType, format_cell, to_datetime
from regress_gui.files.inference.evidence import ExampleCell, FormatEvidence
from regress_gui.files.inference.time_format import infer_time_format
from regress_gui.files.options import DATE_ORDERS, TIME_FORMATS, AmbiguousInputError, ReadOptions
from regress_gui.files.parsing.cell_format import (
    CLOCK_FORMATS,
    DATE_FORMATS,
    DECIMAL_MARKS,
    CellFormat,
    parse_candidates,
)
from regress_gui.files.parsing.numbers import normalize_to_ascii
from regress_gui.files.parsing.units import is_flag, is_unit_symbol
from regress_gui.i18n.messages import tr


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
    independent_formats = [
        _infer_format(evidence, name, options, has_dates)
        for evidence, name in zip(columns, names, strict=True)
    ]
    proven_formats = {
        column_format.cell_format
        for column_format in independent_formats
        if column_format.is_proven
    }
    column_formats = []
    for evidence, column_format in zip(columns, independent_formats, strict=True):
        agreed = [
            cell_format
            for cell_format in column_format.alternatives
            if cell_format in proven_formats
        ]
        if not column_format.is_proven and len(agreed) == 1:
            column_format = _settle_format(column_format, agreed[0], is_proven=True)
        elif not column_format.is_proven and column_format.cell_format in DECIMAL_MARKS:
            cell_format = _infer_mark_from_separator(evidence, separator)
            column_format = (
                column_format
                if cell_format is None
                else _settle_format(column_format, cell_format, is_proven=False)
            )
        column_formats.append(column_format)
    return column_formats


def _settle_format(old: ColumnFormat, cell_format: CellFormat, is_proven: bool) -> ColumnFormat:
    return ColumnFormat(cell_format, old.unit, is_proven, has_flags=old.has_flags)


def _infer_mark_from_separator(evidence: FormatEvidence, separator: str) -> CellFormat | None:
    """Return the format of `1.234` or `1,234` if `separator` makes it conventional, else None.

    Spreadsheets write semicolons just where the comma is the decimal mark.
    """
    if not evidence.ambiguities.keys() & DECIMAL_MARKS.keys():
        return CellFormat.POINT
    cell_format, alternative = (
        (CellFormat.COMMA, CellFormat.POINT)
        if separator == ";"
        else (CellFormat.POINT, CellFormat.COMMA)
    )
    has_thousands = evidence.has_hundreds and (
        evidence.has_round_thousands or cell_format is CellFormat.COMMA
    )
    return None if has_thousands or alternative in evidence.ambiguities else cell_format


def _infer_format(
    evidence: FormatEvidence, name: str, options: ReadOptions, has_dates: bool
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
    if column_type is ColumnType.NUMBER:
        return replace(
            _infer_decimal_mark(evidence, options.decimal), unit=unit, has_flags=flag_count > 0
        )
    return (
        _infer_date_order(evidence, options.date_order)
        if column_type is ColumnType.DATE
        else _infer_clock(evidence, name, options.time_format, has_dates)
    )


def _count_flags(evidence: FormatEvidence, number_count: int) -> int:
    """Count the flagged numbers; 0 if they are so many that the letters are units or labels."""
    counts = {suffix: count for suffix, count in evidence.units.items() if is_flag(suffix)}
    flag_count, bare_count = sum(counts.values()), number_count - evidence.units.total()
    max_ratio = 1 if any(map(is_unit_symbol, counts)) else 4
    return flag_count if flag_count <= max_ratio * bare_count else 0


def _infer_clock(
    evidence: FormatEvidence, name: str, specified: str | None, has_dates: bool
) -> ColumnFormat:
    if specified:
        return ColumnFormat(next(f for f, text in CLOCK_FORMATS.items() if text == specified))
    if (cell_format := infer_time_format(evidence, name, has_dates)) is not None:
        return ColumnFormat(cell_format)
    ambiguity = evidence.ambiguities[CellFormat.STOPWATCH]
    return ColumnFormat(CellFormat.CLOCK, ambiguity=ambiguity, alternatives=tuple(CLOCK_FORMATS))


def _infer_decimal_mark(evidence: FormatEvidence, specified: str | None) -> ColumnFormat:
    if specified:
        return ColumnFormat(
            CellFormat.POINT if specified == "." else CellFormat.COMMA, is_proven=True
        )
    points = evidence.count_parsable(CellFormat.POINT, without=CellFormat.COMMA)
    commas = evidence.count_parsable(CellFormat.COMMA, without=CellFormat.POINT)
    cell_format, alternative = (
        (CellFormat.COMMA, CellFormat.POINT)
        if commas > points
        else (CellFormat.POINT, CellFormat.COMMA)
    )
    if points or commas:
        ambiguity = evidence.ambiguities.get(alternative) if points and commas else None
        return ColumnFormat(
            cell_format,
            is_proven=True,
            ambiguity=ambiguity,
            alternatives=(cell_format, alternative),
        )
    ambiguity = evidence.ambiguities.get(CellFormat.COMMA) or evidence.ambiguities.get(
        CellFormat.POINT
    )
    return ColumnFormat(cell_format, ambiguity=ambiguity, alternatives=(cell_format, alternative))


def _infer_date_order(evidence: FormatEvidence, specified: str | None) -> ColumnFormat:
    if specified:
        return ColumnFormat(
            next(s for s, order in DATE_FORMATS.items() if order == specified), is_proven=True
        )
    parsable_counts = {
        cell_format: evidence.count_parsable(cell_format) for cell_format in DATE_FORMATS
    }
    cell_format, alternative = sorted(
        (CellFormat.DMY, CellFormat.MDY), key=lambda cell_format: -parsable_counts[cell_format]
    )
    if 2 * parsable_counts[cell_format] < parsable_counts[CellFormat.YMD]:
        return ColumnFormat(CellFormat.YMD, is_proven=True)
    if (ambiguity := evidence.ambiguities.get(CellFormat.YMD)) and parsable_counts[
        CellFormat.YMD
    ] >= parsable_counts[cell_format]:
        # Nearly any date with a two-digit year parses year first. That interpretation counts
        # only if it gives a shorter date range.
        length = {cell_format: high - low for cell_format, (low, high) in evidence.ranges.items()}
        if length[CellFormat.YMD] < length[cell_format]:
            return ColumnFormat(
                CellFormat.YMD,
                is_proven=True,
                ambiguity=ambiguity,
                alternatives=(CellFormat.YMD, cell_format),
            )
    ambiguity = evidence.proofs.get(
        alternative
    )  # in a column of both orders, no date can be trusted
    if not evidence.proofs and (ambiguity := evidence.ambiguities.get(CellFormat.MDY)):
        dotted = ambiguity.text.partition(" ")[0].count(".") == 2
        ambiguity = (
            None if dotted else ambiguity
        )  # dates with dots are day first wherever they are used
    return ColumnFormat(
        cell_format,
        is_proven=bool(evidence.proofs),
        ambiguity=ambiguity,
        alternatives=(cell_format, alternative),
    )


def build_ambiguity_error(
    column_format: ColumnFormat, ambiguity: ExampleCell, name: str, options: ReadOptions
) -> AmbiguousInputError:
    """Build the error that asks the user to resolve `ambiguity`."""
    values = parse_candidates(ambiguity.text)
    interpretations, choices, flags = [], [], []
    for cell_format in column_format.alternatives:
        if cell_format in DECIMAL_MARKS:
            interpretations.append(format_cell(values[cell_format]))
            label = tr("Decimal point") if cell_format is CellFormat.POINT else tr("Decimal comma")
            resolved_options = replace(options, decimal=DECIMAL_MARKS[cell_format])
            flags.append(f"--decimal '{DECIMAL_MARKS[cell_format]}'")
        elif cell_format in CLOCK_FORMATS:
            first, second = (int(part) for part in normalize_to_ascii(ambiguity.text).split(":"))
            units = ("h", "min") if cell_format is CellFormat.CLOCK else ("min", "s")
            interpretations.append(f"{first} {units[0]} {second} {units[1]}")
            label = TIME_FORMATS[CLOCK_FORMATS[cell_format]].capitalize()
            resolved_options = replace(options, time_format=CLOCK_FORMATS[cell_format])
            flags.append(f"--time-format {CLOCK_FORMATS[cell_format]}")
        else:
            interpretations.append(_format_long_date(values[cell_format]))
            label = DATE_ORDERS[DATE_FORMATS[cell_format]].capitalize()
            resolved_options = replace(options, date_order=DATE_FORMATS[cell_format])
            flags.append(f"--date-order {DATE_FORMATS[cell_format]}")
        choices.append(
            (
                tr(
                    "{label}: {text} is {interpretations}",
                    label=label,
                    text=ambiguity.text,
                    interpretations=interpretations[-1],
                ),
                resolved_options,
            )
        )
    location = tr(
        "{text} on line {line:,}, in column “{name}”,",
        text=ambiguity.text,
        line=ambiguity.line,
        name=name,
    )
    question_text = tr(
        "Is {location} {first} or {second}?",
        location=location,
        first=interpretations[0],
        second=interpretations[1],
    )
    if column_format.column_type is ColumnType.NUMBER:
        cause = (
            tr("The comma is ambiguous: it may be the decimal mark or a thousands separator.")
            if "," in ambiguity.text
            else tr("The point is ambiguous: it may be the decimal mark or a thousands separator.")
        )
    elif column_format.column_type is ColumnType.TIME:
        cause = tr("The time format is ambiguous.")
    else:
        cause = tr("The order of day, month and year is ambiguous.")
        if math.isnan(values[column_format.alternatives[0]]):
            usual, unusual = (
                DATE_ORDERS[DATE_FORMATS[cell_format]] for cell_format in column_format.alternatives
            )
            question_text = tr(
                "Are the dates {usual} like most, or {unusual} like {value}?",
                usual=usual,
                unusual=unusual,
                value=location.removesuffix(","),
            )
    advice = tr(
        "{cause} Give {first_option} for the first, or {second_option} for the second.",
        cause=cause,
        first_option=flags[0],
        second_option=flags[1],
    )
    return AmbiguousInputError(question_text, advice, tuple(choices))


def _format_long_date(seconds: float) -> str:
    if math.isnan(seconds):
        return tr("not a date")
    day = to_datetime(seconds)
    return f"{day.day} {day:%B} {day.year}"
