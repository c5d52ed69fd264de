"""Special cell text: missing values, comments and escaped formulas."""

import re

from regress_gui.files.parsing.cell_format import NO_CANDIDATES, parse_candidates

SPREADSHEET_ERROR = r"\#(?:N/A|NV|[^\W\d][\w/]*[!?]|\#{2,}(?=[,;\t]))"

_MISSING = re.compile(
    rf"""[-–—−.*?_=:+\#\s]* | n[./]?[ad]\.? | [+-]?(?:nan|inf|infinity|∞) | null | none | nil | nat
    | missing | <na> | \\N | err(?:or)? | [<>≤≥]\ ?(?:[\d.,]+|lo[dq]) | {SPREADSHEET_ERROR}""",
    re.VERBOSE | re.IGNORECASE,
)
COMMENT = rf'[ \t]*"?(?!{SPREADSHEET_ERROR})(?:#|```)'
_COMMENT = re.compile(COMMENT)
_NEEDS_ESCAPE = re.compile(rf"'*(?:[=+@\t\r]|-(?!-*$)|{COMMENT})")


def is_missing(text: str) -> bool:
    """Return whether `text` is blank or a missing-value marker."""
    return _MISSING.fullmatch(text) is not None


def is_comment(line: str) -> bool:
    """Return whether `line` is a # comment or a Markdown code fence."""
    return _COMMENT.match(line) is not None


def escape_cell(text: str, *, among_values: bool) -> str:
    """Prefix an apostrophe if `text` would be read as a formula, a comment or a value."""
    needs_escape = _NEEDS_ESCAPE.match(text) or (
        (among_values or text[:1] == "'")
        and parse_candidates(text.lstrip("'")) is not NO_CANDIDATES
    )
    return f"'{text}" if needs_escape else text


def unescape_cell(text: str) -> str:
    """Reverse `escape_cell`."""
    return text[1:] if text[:1] == "'" and escape_cell(text, among_values=True) != text else text
