"""Vectorized parsers for the most common formats. NaN leaves a cell to the scalar parsers."""

import numpy as np
import polars as pl

from regress_gui.core.data.arrays import FloatArray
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
from regress_gui.files.parsing.texts import replace_in_texts, strip_texts

_YEAR_1000 = -30_610_224_000
_AFTER_SHORT_YEARS = float(np.datetime64(f"{LAST_SHORT_YEAR + 1}", "s").astype(np.int64))
_EXACT_MICROSECONDS = 2.0**53
_MAX_TEMPLATES = 4


def parse_plain_numbers(cells: pl.Series, mark: str) -> FloatArray:
    """Parse numbers that have no thousands separator, currency or percent sign."""
    if mark == ",":
        cells = replace_in_texts(cells, {".": "?", ",": "."})
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > len(cells) / 2:  # perhaps padded, or with Fortran's exponents
        numbers = replace_in_texts(strip_texts(cells), {"D": "e"}).cast(pl.Float64, strict=False)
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
    return np.where(
        matches.fill_null(value=False).to_numpy(), parse_plain_numbers(stripped, "."), np.nan
    )


def parse_datetimes(
    cells: pl.Series, template: DateTemplate, cell_format: CellFormat
) -> FloatArray:
    """Parse dates or times of day that match `template`."""
    try:
        if cell_format in CLOCK_FORMATS:
            is_minutes = cell_format is CellFormat.STOPWATCH and template.pattern == "%H:%M"
            times = cells.str.to_time(template.pattern, strict=False, cache=False)
            parsed = times.to_physical() // (60_000 if is_minutes else 1000)
        else:
            parsed = cells.str.to_datetime(
                template.pattern, time_unit="us", strict=False, cache=False
            )
    except pl.exceptions.PolarsError:
        return np.full(len(cells), np.nan)
    microseconds = (
        parsed.to_physical().cast(pl.Float64).to_numpy() - template.utc_offset_minutes * 6e7
    )
    seconds = microseconds / 1e6
    # strptime takes 24 for the year 24, and has its own idea of the century of a short year.
    upper_bound = _AFTER_SHORT_YEARS if "%y" in template.pattern else np.inf
    is_in_range = (seconds > _YEAR_1000) & (seconds < upper_bound)
    is_exact = np.abs(microseconds) < _EXACT_MICROSECONDS
    return np.asarray(np.where(is_in_range & is_exact, seconds, np.nan))


def parse_all_formats(cells: pl.Series) -> FloatArray:
    """Return one row of values for each CellFormat; NaN where a cell's format is uncommon."""
    table = np.full((len(CellFormat), len(cells)), np.nan)
    unparsed, has_tried_numbers = np.arange(len(cells)), False
    for attempt in range(_MAX_TEMPLATES):
        if not len(unparsed):
            break
        sample = cells[int(unparsed[len(unparsed) * attempt // _MAX_TEMPLATES])]
        values, rest, parsed = parse_candidates(sample), cells.gather(unparsed), {}
        if not np.isnan(values[: len(DECIMAL_MARKS)]).all():
            marks = {} if has_tried_numbers else DECIMAL_MARKS
            parsed = {f: parse_formatted_numbers(rest, mark) for f, mark in marks.items()}
            has_tried_numbers = True
        elif np.isnan(values[CellFormat.CLOCK]):
            parsed = {} if values is NO_CANDIDATES else _parse_dates(rest, sample)
        elif template := infer_template(sample, None):
            parsed = {f: parse_datetimes(rest, template, f) for f in CLOCK_FORMATS}
        for cell_format, column in parsed.items():
            table[cell_format, unparsed] = column
        unparsed = unparsed[np.isnan(table[:, unparsed]).all(axis=0)] if parsed else unparsed
    return table


def _parse_dates(cells: pl.Series, sample: str) -> dict[CellFormat, FloatArray]:
    """Parse `cells` like `sample` in each date order, once for each distinct template."""
    templates = {f: infer_template(sample, order) for f, order in DATE_FORMATS.items()}
    day_first = templates[CellFormat.DMY]
    if len(set(templates.values())) > 1 and day_first and "%Y" in day_first.pattern:
        templates[CellFormat.YMD] = None  # no day has four digits
    parsed = {t: parse_datetimes(cells, t, CellFormat.DMY) for t in set(templates.values()) if t}
    return {f: parsed[template] for f, template in templates.items() if template}
