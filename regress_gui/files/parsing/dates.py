"""Parse dates and times to seconds, independently of the system's time zone and locale."""

import math
import re
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from regress_gui.core.data.column import SECONDS_PER_DAY
from regress_gui.files.parsing.numbers import normalize_to_ascii

LAST_SHORT_YEAR = 2049  # two-digit years run from 1950 to this

_EPOCH = date(1970, 1, 1).toordinal()
_MONTH_NAMES = (  # English, German, French, Spanish, Italian, Portuguese and Dutch
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_CLOCK = r"""(?P<hour>\d\d?):(?P<minute>\d\d|\d(?=:))(?::(?P<second>\d\d?)(?P<fraction>[.,]\d+)?)?
    (?:\ ?(?P<half>[ap]\.?m\.?))?
    (?:\ ?(?:z|utc|gmt))? (?:\ ?(?P<offset>[+-]\d\d(?::?\d\d)?))?"""
_NAME = r"(?P<name>[^\W\d]{3,10})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_CALENDARS = (
    r"(?P<year>\d{4})(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
    r"(?P<first>\d\d?)(?P<gap>[-/]|\.\ ?)(?P<middle>\d\d?)(?P=gap)(?P<last>\d{4}|\d\d)",
    rf"{_DAY}[-/\ ]?{_NAME}[-/,\ ]{{0,2}}(?P<year>\d{{4}}|\d\d)",
    rf"{_NAME}[-/\ ]{_DAY}[-/,\ ]{{1,2}}(?P<year>\d{{4}}|\d\d)",
    rf"(?P<year>\d{{4}})[-/\ ]{_NAME}(?:[-/\ ]{_DAY})?",
    rf"{_NAME}[-/\ ](?P<year>\d{{4}})",
    rf"{_NAME}-(?P<year>\d\d)",  # as spreadsheets show a month
    r"(?P<year>\d{4})[-/](?P<month>\d\d)",
    r"(?P<year>\d{4})[-\ ]?q(?P<quarter>[1-4])",
    r"q(?P<quarter>[1-4])[-\ ](?P<year>\d{4})",
    r"(?P<month>\d\d?)/(?P<year>\d{4})",
    r"(?P<year>\d{4})[年년]\ ?(?P<month>\d\d?)[月월](?:\ ?(?P<day>\d\d?)[日일])?",
)
_DATES = tuple(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\ )?{calendar}(?:(?:t|_|,?\ +){_CLOCK})?"
    for calendar in _CALENDARS
)
_ELAPSED = r"""(?P<sign>-)? (?:(?P<days>\d{1,5}) (?:[.:]|\ ?d(?:ays?)?,?\ ?) (?=\d\d?:\d\d:\d\d))?
    (?:(?P<hour>\d{1,9}):(?=\d\d:|\d\d$))? (?P<minute>\d\d?)
    (?::(?P<second>\d\d)(?P<fraction>[.,]\d+)?)?"""
_ORDERS = {
    "dmy": {"first": "day", "middle": "month", "last": "year"},
    "mdy": {"first": "month", "middle": "day", "last": "year"},
    "ymd": {"first": "year", "middle": "month", "last": "day"},
}
_DIRECTIVES = {"day": "%d", "month": "%m", "minute": "%M", "second": "%S", "half": "%p"}


@cache
def _compile_patterns(patterns: tuple[str, ...]) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.VERBOSE | re.IGNORECASE) for pattern in patterns]


@lru_cache(maxsize=4)  # a text is parsed in each date order
def _match_any(patterns: tuple[str, ...], text: str) -> re.Match[str] | None:
    return next(filter(None, (p.fullmatch(text) for p in _compile_patterns(patterns))), None)


def _extract_fields(match: re.Match[str], order: str) -> dict[str, str]:
    return {_ORDERS[order].get(key, key): text for key, text in match.groupdict().items() if text}


def parse_date(text: str, order: str) -> float:
    """Return Unix time in seconds, or NaN. `order` resolves an ambiguous field order."""
    if not (match := _match_any(_DATES, normalize_to_ascii(text))):
        return math.nan
    parts = _extract_fields(match, order)
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year + 2000 <= LAST_SHORT_YEAR else 1900
    elif len(parts["year"]) != 4:
        return math.nan
    try:
        days = date(year, _parse_month(parts), int(parts.get("day", 1))).toordinal() - _EPOCH
        return (days * SECONDS_PER_DAY * 10**6 + _to_microseconds(parts, last_hour=24)) / 10**6
    except ValueError:
        return math.nan


def parse_time(text: str, *, is_stopwatch: bool = False) -> float:
    """Return the seconds in a time or duration, or NaN.

    `12:30` is hours unless `is_stopwatch`; `12:30.5` is minutes.
    """
    if ":" not in text or not (match := _match_any((_CLOCK, _ELAPSED), normalize_to_ascii(text))):
        return math.nan
    parts = _extract_fields(match, "ymd")
    divisor = 60 if is_stopwatch and parts.keys() - {"sign"} == {"hour", "minute"} else 1
    try:
        return _to_microseconds(parts, 10**9) // divisor / (-(10**6) if "sign" in parts else 10**6)
    except ValueError:
        return math.nan


def _parse_month(parts: dict[str, str]) -> int:
    if "name" not in parts:
        return int(parts.get("month") or 3 * int(parts["quarter"]) - 2)
    (month,) = (n for n, m in enumerate(_MONTH_NAMES, 1) if f" {parts['name'].lower()}" in f" {m}")
    return month


def _to_microseconds(parts: dict[str, str], last_hour: int) -> int:
    hour, minute, second = (int(parts.get(key, 0)) for key in ("hour", "minute", "second"))
    if hour > (12 if "half" in parts else last_hour) or minute > 59 or second > 60:
        raise ValueError("not a time")
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"][0] in "pP")
    minute -= _parse_utc_offset(parts.get("offset", ""))
    fraction = int(parts.get("fraction", "")[1:7].ljust(6, "0"))
    return (
        (int(parts.get("days", 0)) * 24 + hour) * 3600 + minute * 60 + second
    ) * 10**6 + fraction


def _parse_utc_offset(offset: str) -> int:
    """Return the minutes of an `offset` such as -03:30; 0 if it is empty."""
    return int(offset[:3] or 0) * 60 + int(offset[:1] + (offset[3:].lstrip(":") or "0"))


class DateTemplate(NamedTuple):
    """A strptime format. An offset from UTC is literal text in it, which parses far faster."""

    pattern: str
    utc_offset_minutes: int


def infer_template(text: str, order: str | None) -> DateTemplate | None:
    """Infer the template of the date `text`, or of a time of day if `order` is None."""
    match = _match_any(_DATES if order else (_CLOCK,), text)
    if not match or not text.isascii():
        return None
    keys = {key for key in match.groupdict() if match[key]} - {"gap", "offset"}
    fields = {_ORDERS[order or "ymd"].get(key, key): key for key in keys}
    if order and "day" not in fields:
        return None
    for field, key in sorted(fields.items(), key=lambda item: -match.start(item[1])):
        size = len(match[key])
        directive = _DIRECTIVES | {
            "year": "%Y" if size == 4 else "%y",
            "name": "%b" if size == 3 else "%B",
            "hour": "%I" if "half" in fields else "%H",
            "fraction": f"{match[key][0]}%{size - 1}f" if size in (4, 7, 10) else "%.f",
        }
        text = text[: match.start(key)] + directive[field] + text[match.end(key) :]
    return DateTemplate(text, _parse_utc_offset(match["offset"] or ""))
