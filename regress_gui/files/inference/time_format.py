"""Decide whether `12:30` is hours and minutes, or minutes and seconds."""

import re

from regress_gui.files.inference.evidence import FormatEvidence
from regress_gui.files.layout.vocabulary import MINUTES_NAME
from regress_gui.files.parsing.cell_format import CellFormat

_HOURS_NAME = re.compile(
    r"(?<!\w)(?:hh?|hr|std)[:：](?:mm?|min)|clock|time of day|uhrzeit|\b(?:hour|heure|hora|utc|gmt)"
    r"|local time|时刻|時刻",
    re.I,
)
_HOUR = 3_600


def infer_time_format(evidence: FormatEvidence, name: str, *, has_dates: bool) -> CellFormat | None:
    """Return CLOCK or STOPWATCH; None if neither `name` nor the cells decide it."""
    if MINUTES_NAME.search(name):
        return CellFormat.STOPWATCH
    if CellFormat.STOPWATCH not in evidence.ambiguities or _HOURS_NAME.search(name):
        return CellFormat.CLOCK
    if evidence.has_unambiguous_time:  # `50:00` before `1:00:00`: the steadier series is right
        return min(evidence.path_lengths, key=evidence.path_lengths.__getitem__)
    return CellFormat.CLOCK if has_dates or _is_time_of_day(evidence) else None


def _is_time_of_day(evidence: FormatEvidence) -> bool:
    """Return whether the times reach midnight, or ascend from too late a start for a stopwatch."""
    low, high = evidence.ranges[CellFormat.CLOCK]
    if high > 24 * _HOUR:
        return False
    if evidence.first_time > low:  # a log that runs through midnight, or unordered times
        return low < 4 * _HOUR and high >= 20 * _HOUR
    step = (high - low) / max(evidence.count_parsable(CellFormat.CLOCK) - 1, 1)
    return high >= 23 * _HOUR or low >= max(5 * _HOUR, 2.5 * step)
