"""Parse numbers in the common regional formats, and the unit or status flag after one."""

import math
import re
from decimal import Decimal
from functools import cache

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.column import format_cell

_SYMBOL = (
    r"(?:[pnuµμmcdhkMG]?(?:m|g|s|A|K|mol|M|Hz|N|Pa|J|W|C|V|F|Ω|[oO]hms?|S|T|H|L|l|eV|bar|rad|Bq)"
    r"|[°º] ?[CFK]?|[dD]eg ?[CF]?|℃|%|‰|min|h|hr|d|yr|ppm|ppb|rpm|dBm?|psi|atm|lb|ft|in|lx|a\.?u\.?"
    r"|[$€£]|USD|EUR|mmHg|(?i:sec|(?:second|minute|hour|day|volt|amp|count|degree|gram|meter)s?))"
    r"(?:\^?-?\d|[⁻²³¹]+)?"
)
_UNIT_SYMBOL = re.compile(rf"(?:1/)?{_SYMBOL}(?:[ /·*.]{_SYMBOL})*")
_FLAG_MARK = r"\*{1,3}|[†‡]|\([A-Za-z]{1,3}\)|\[[A-Za-z]{1,3}\]"
# k, M, G, m and n are omitted: after a number, they may be multipliers.
_FLAG = re.compile(rf"(?![kKMGmn])[A-Za-z]|[bcdefpru]{{2,3}}|{_FLAG_MARK}")
OTHER_MARK = {".": ",", ",": "."}

_TO_ASCII = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # the full-width forms
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u200b\u200e\u200f\ufeff", "")
    | {"’": "'"}
)
_CURRENCY = r"(?:(?:US|[ACR])?\$|[€£¥￥₹₩₽₺₪₫₱]|USD|EUR|GBP|CHF|JPY|CNY|INR|kr\.?|zł|Kč)"
_ACCOUNTING = re.compile(rf"\(({_CURRENCY}.*)\)|({_CURRENCY} *)\((.*)\)")
_UNIT = r"(?:[^\W\d]|[°℃℉])(?:[^\W\d]|[°/·^-]|\d(?!\w)){0,11}"  # not `WEL008`, an identifier
_WITH_UNIT = re.compile(rf"(.*[0-9]) ?(?![eEdD][+-]?\d)({_UNIT}|{_FLAG_MARK})")


def normalize_to_ascii(text: str) -> str:
    """Convert typographic signs, digits and spaces to ASCII, and strip the result."""
    return (text if text.isascii() else text.translate(_TO_ASCII)).strip()


@cache
def _compile_number_pattern(mark: str) -> re.Pattern[str]:
    group = OTHER_MARK[mark]
    return re.compile(
        rf"""(?: (?P<sign>[+-])?(?:{_CURRENCY}\ *)? | {_CURRENCY}\ *(?P<late_sign>[+-]) )
        (?=[{mark}]?\d)
        (?P<whole> \d*
                 | [1-9]\d{{0,2}} (?P<gap>[{group}\ '])\d{{3}} (?:(?P=gap)\d{{3}})*
                 | [1-9]\d? (?:[{group}]\d\d)+ [{group}]\d{{3}} (?<=,...) )  # lakhs and crores
        (?: [{mark}](?P<fraction>\d+) | \.(?<=[{mark}]) )?
        (?: (?:[eEdD]|\ ?[x×*]\ ?10\^) (?P<exponent>[+-]?\d+) )?
        (?: \ ?(?:%|{_CURRENCY}) )?""",
        re.VERBOSE | re.ASCII,
    )


def parse_number(text: str, mark: str) -> float:
    """Parse `text` with the decimal mark `mark`; return NaN unless it is a finite number."""
    text = normalize_to_ascii(text)
    if text.endswith(")") and (negative := _ACCOUNTING.fullmatch(text)):
        text = "-" + "".join(negative.groups(""))
    if not (match := _compile_number_pattern(mark).fullmatch(text)):
        return math.nan
    sign, late_sign, integer_part, group_separator, fraction, exponent = match.groups("")
    digits = integer_part.replace(group_separator or ",", "")
    value = float(f"{sign or late_sign}{digits}.{fraction}e{exponent or 0}")
    # Nobody groups thousands before an exponent.
    return value if math.isfinite(value) and not (exponent and digits != integer_part) else math.nan


def split_unit(text: str) -> tuple[str, str]:
    """Split `12.5 g` into number and unit or flag; return other `text` with an empty unit."""
    match = _WITH_UNIT.fullmatch(normalize_to_ascii(text)) if len(text) < 50 else None
    if match and any(not math.isnan(parse_number(match[1], mark)) for mark in OTHER_MARK):
        return match[1], match[2]
    return text, ""


def measure_last_digit(text: str) -> float:
    """Return the unit of the last decimal of the plain number `text`; 1 if it has none."""
    return 10.0 ** min(0, int(Decimal(text).as_tuple().exponent))


def measure_resolution(values: FloatArray) -> float:
    """Return the unit of the last decimal that the last 50 of `values` are written to."""
    return min(measure_last_digit(format_cell(value)) for value in values[-50:].tolist())


def is_unit_symbol(text: str) -> bool:
    return _UNIT_SYMBOL.fullmatch(text) is not None


def is_flag(text: str) -> bool:
    """Return whether `text` may be a status flag, such as `p` for provisional."""
    return _FLAG.fullmatch(text) is not None
