"""Split a cell such as `5.2 ± 0.1` or `5.2(1)` into the texts of its value and its uncertainty."""

import re
from decimal import Decimal

_NUMBER = r"\d+(?:[.,]\d+)?|[.,]\d+"
_EXPONENT = r"(?:[eE]|\ ?[x×*]\ ?10\^)[-+−]?\d{1,3}"
_UNIT = r"(?:[^\W\d]|[°℃%])[^\s()±+]{0,11}"
_PLUS_MINUS = re.compile(
    rf"""\(? (?P<value>[-+−]?(?:{_NUMBER})(?:{_EXPONENT})?) (?:\ ?(?P<value_unit>{_UNIT}))?
    \ *(?:±|\+/?-)\ * (?P<sigma>(?:{_NUMBER})(?:{_EXPONENT})?)
    (?: \)(?P<exponent>{_EXPONENT})? )? (?:\ ?(?P<unit>{_UNIT}))?""",
    re.VERBOSE,
)
_CONCISE = re.compile(
    rf"""(?P<value>[-+−]?\d+(?:[.,](?P<fraction>\d+))?) \((?P<sigma>\d{{1,3}}|\d+[.,]\d+)\)
    (?P<exponent>{_EXPONENT})? (?:\ ?(?P<unit>{_UNIT}))?""",
    re.VERBOSE,
)
_MAX_LENGTH = 80


def split_uncertainty(text: str) -> tuple[str, str]:
    """Return the value and the absolute uncertainty in `text`; other `text` with an empty one."""
    if len(text) > _MAX_LENGTH or not (
        match := _PLUS_MINUS.fullmatch(text) or _CONCISE.fullmatch(text)
    ):
        return text, ""
    fields = match.groupdict("")
    value, sigma, unit = fields["value"], fields["sigma"], fields["unit"]
    value_unit, mark = fields.get("value_unit", ""), "," if "," in text else "."
    if match.re is _CONCISE and sigma.isdigit():
        sigma = f"{Decimal(sigma).scaleb(-len(fields['fraction'])):f}".replace(".", mark)
    elif unit == "%" and value_unit != "%" and not re.search("[x×*]", value + sigma):
        number, percent = (Decimal(t.replace(",", ".").replace("−", "-")) for t in (value, sigma))
        sigma, unit = f"{abs(number) * percent / 100:f}".replace(".", mark), value_unit
    suffixes = (f"{fields['exponent']} {name}".rstrip() for name in (value_unit or unit, unit))
    return value + next(suffixes), sigma + next(suffixes)
