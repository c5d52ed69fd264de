"""Vectorized parsers for the most common formats. NaN leaves a cell to the scalar parsers."""

import numpy as np
import polars as pl

from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.files.parsing.cell_format import (
    CLOCK_FORMATS,
    DATE_FORMATS,
    DECIMAL_MARKS,
    NO_CANDIDATES,
    CellFormat,
    parse_candidates,
)
from regress_gui.files.parsing.dates import LAST_SHORT_YEAR, DateTemplate, infer_template
from regress_gui.files.parsing.numbers import OTHER_MARK

_YEAR_1000 = -30_610_224_000
_AFTER_SHORT_YEARS = float(np.datetime64(f"{LAST_SHORT_YEAR + 1}", "s").astype(np.int64))
_EXACT_MICROSECONDS = 2.0**53
_MAX_TEMPLATES = 4


def parse_plain_numbers(cells: pl.Series, mark: str) -> FloatArray:
    """Parse numbers that have no thousands separator, currency or percent sign."""
    if mark == ",":
        cells = cells.str.replace_many([",", "."], [".", "?"])
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > len(cells) / 2:  # perhaps padded, or with Fortran's exponents
        numbers = cells.str.strip_chars().str.replace("D", "e", literal=True)
        numbers = numbers.cast(pl.Float64, strict=False)
    values = numbers.to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def parse_formatted_numbers(cells: pl.Series, mark: str) -> FloatArray:
    """Parse numbers with thousands separators, currency or percent signs."""
    group = OTHER_MARK[mark]
    integer_pattern = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+)"
    matches = cells.str.contains(rf"^[-−]?[$€£]?{integer_pattern}(?:[{mark}][0-9]+)? ?[%€]?$")
    stripped = cells.str.replace_many(
        [group, "$", "€", "£", "%", " ", "−", mark], ["", "", "", "", "", "", "-", "."]
    )
    return np.where(matches.fill_null(False).to_numpy(), parse_plain_numbers(stripped, "."), np.nan)


def parse_datetimes(cells: pl.Series, pattern: DateTemplate, cell_format: CellFormat) -> FloatArray:
    """Parse dates or times of day that match `pattern`."""
    pattern_text = pattern.pattern
    try:
        if cell_format in CLOCK_FORMATS:
            is_minutes = cell_format is CellFormat.STOPWATCH and pattern_text == "%H:%M"
            times = cells.str.to_time(pattern_text, strict=False, cache=False)
            parsed = times.to_physical() // (60_000 if is_minutes else 1000)
        else:
            dates = cells.str.to_datetime(pattern_text, time_unit="us", strict=False, cache=False)
            parsed = dates.to_physical()
    except pl.exceptions.PolarsError:
        return np.full(len(cells), np.nan)
    microseconds = parsed.cast(pl.Float64).to_numpy() - pattern.utc_offset_minutes * 6e7
    seconds = microseconds / 1e6
    # strptime takes 24 for the year 24, and has its own idea of the century of a short year.
    upper_bound = _AFTER_SHORT_YEARS if "%y" in pattern_text else np.inf
    is_reliable = (
        (np.abs(microseconds) < _EXACT_MICROSECONDS)
        & (seconds > _YEAR_1000)
        & (seconds < upper_bound)
    )
    return np.asarray(np.where(is_reliable, seconds, np.nan))


def parse_all_formats(cells: pl.Series) -> FloatArray:
    """Return one row of values for each CellFormat; NaN where a cell's format is uncommon."""
    table = np.full((len(CellFormat), len(cells)), np.nan)
    unparsed = np.arange(len(cells))
    tried: set[object] = set()
    for attempt in range(_MAX_TEMPLATES):
        if not len(unparsed):
            break
        sample = cells[int(unparsed[len(unparsed) * attempt // _MAX_TEMPLATES])]
        values = parse_candidates(sample)
        if values is NO_CANDIDATES:
            continue
        unparsed_cells = cells.gather(unparsed)
        if not np.isnan(values[: len(DECIMAL_MARKS)]).all():
            if DECIMAL_MARKS[CellFormat.POINT] in tried:
                continue
            tried.update(DECIMAL_MARKS.values())
            for cell_format, mark in DECIMAL_MARKS.items():
                table[cell_format, unparsed] = parse_formatted_numbers(unparsed_cells, mark)
        elif np.isnan(values[CellFormat.CLOCK]):
            _add_dates(table, unparsed, unparsed_cells, sample)
        elif clock_template := infer_template(sample, None):
            for cell_format in CLOCK_FORMATS:
                table[cell_format, unparsed] = parse_datetimes(
                    unparsed_cells, clock_template, cell_format
                )
        unparsed = unparsed[np.isnan(table[:, unparsed]).all(axis=0)]
    return table


def _add_dates(table: FloatArray, indices: RowIndices, cells: pl.Series, sample: str) -> None:
    templates = {
        cell_format: infer_template(sample, order) for cell_format, order in DATE_FORMATS.items()
    }
    if (
        len(set(templates.values())) > 1
        and (day_first := templates[CellFormat.DMY])
        and "%Y" in day_first.pattern
    ):
        templates[CellFormat.YMD] = None  # no day has four digits
    parsed = {
        date_template: parse_datetimes(cells, date_template, CellFormat.DMY)
        for date_template in set(templates.values())
        if date_template
    }
    for cell_format, date_template in templates.items():
        if date_template:
            table[cell_format, indices] = parsed[date_template]
