"""Rewrite typed, programmed and logged notations as tab-separated lines."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from regress_gui.core.data.refusal import Refusal
from regress_gui.files.layout.dialect import detect_separator
from regress_gui.files.layout.names import append_unit
from regress_gui.files.layout.records import is_value, split_line
from regress_gui.files.parsing.markers import is_comment
from regress_gui.files.parsing.numbers import is_unit_symbol
from regress_gui.i18n.messages import tr

_TIMESTAMP_NAME = "Timestamp"

_SAMPLE_LINES = 60
_NUMBER = r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ITEM = rf"(?:{_NUMBER}|(?:np\.)?nan|NaN|None|NA|null)"
_DIGIT = re.compile(r"\d")
_CLOCK = r"(?:\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d:\d\d(?:\.\d+)?"
_TIMESTAMP_PREFIX = re.compile(
    rf"\s*(?:\[({_CLOCK})\]|({_CLOCK})(?:\s*(?:->|>|→)|[\s,;]+(?=[^\W\d][\w ]{{0,30}}[:=])))\s*"
)
_FULL_WIDTH_SEPARATOR = re.compile(r"[\d)）]\s*[，；、]\s*[-−\d(（]|[：＝]\s*[-−\d]")
_FULL_WIDTH_COMMA = re.compile(rf"""[^\t;"]*，\s*{_NUMBER}\s*(?:[,，]|$)""")
_FULL_WIDTH = str.maketrans("，、；：＝（）［］\u3000", ",,;:=()[] ")
_LATEX_MARKUP = re.compile(
    r"\\\\(?:\[\w+\])?|\\(?:begin|end|cline|caption|label)(?:\[.*?\])?\{.*"
    r"|\\[,;! ]|\\[A-Za-z]+|[${}]"
)
_LATEX_SYMBOLS = {r"\pm": "±", r"\times": "×", r"\cdot": "×", r"\%": "%", r"\mu": "µ", "~": " "}
_LIST = rf"[\[{{(]\s*({_ITEM}(?:[,;\s]++{_ITEM})++)[,\s]*[\]}})]"
_NAMED_LIST = re.compile(
    rf"""([^\W\d][\w .()/-]{{0,40}}?)["']?\s*(?:=|<-|:)\s*(?:[\w.]{{1,20}}(?:\(\s*)??)?{_LIST}"""
)
_NAMED_ROW = re.compile(r"\s*([^\W\d][^:=,;\t]{0,40}?)\s*[:=]\s*([-+−\d.][-+−\d.,;eE\s]*)")
_TUPLE = re.compile(rf"[(\[{{]\s*({_ITEM}(?:\s*[,;|]\s*{_ITEM})+)\s*[)\]}}]")
_ASSIGNED_VALUE = re.compile(
    r"""["']?\s*[:=]\s*([-+−]?(?:\d+(?::\d\d)*(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?|nan\b|ovf\b)"""
)
_FIELD_GAP = re.compile(r"[,;|\t]|\s{2,}")
_LABEL = re.compile(r"[^\W\d](?!.*\s\d+$).{0,40}")


@dataclass(frozen=True)
class RewrittenText:
    """Lines for the ordinary reader. `names` replace a header; `is_transposed` lines are columns.

    If `has_timestamps`, the last cell of each row is the timestamp that preceded the line.
    """

    lines: list[str]
    description: str = ""
    separator: str | None = None
    names: tuple[str, ...] = ()
    is_transposed: bool = False
    has_timestamps: bool = False


def rewrite_notation(head: list[str], read_lines: Callable[[], list[str]]) -> RewrittenText | None:
    """Return the rewritten `read_lines()`, or None if its `head` is ordinary delimited text."""
    sample = [line for line in head[: 5 * _SAMPLE_LINES] if not is_comment(line)]
    full_width = [line for line in head if "，" in line and _FULL_WIDTH_COMMA.match(line)]
    if not _rewrite_lines(sample[-_SAMPLE_LINES:] + full_width[:1], is_sample=True):
        return None
    return _rewrite_lines(
        ["" if is_comment(line) else line for line in read_lines()], is_sample=False
    )


def _rewrite_lines(lines: list[str], *, is_sample: bool) -> RewrittenText | None:
    timestamps, result = [], None
    if _is_common(_TIMESTAMP_PREFIX.match, lines):
        matches = list(map(_TIMESTAMP_PREFIX.match, lines))
        timestamps = [(m[1] or m[2]) if m else "" for m in matches]
        lines = [line[m.end() :] if m else line for line, m in zip(lines, matches, strict=True)]
        result = RewrittenText(lines, tr("a timestamped log"))
    has_full_width = any("，" in line and _FULL_WIDTH_COMMA.match(line) for line in lines)
    if has_full_width or _is_common(
        lambda line: not line.isascii() and _FULL_WIDTH_SEPARATOR.search(line), lines
    ):
        lines = [line.translate(_FULL_WIDTH) for line in lines]
        result = RewrittenText(lines, tr("full-width punctuation"))
    if not timestamps:
        result = _rewrite_latex(lines) or _rewrite_lists(lines, is_sample=is_sample) or result
    if result is None or result.separator is None:
        result = (
            _rewrite_tuples(lines) or _rewrite_labelled(lines) or _rewrite_commas(lines) or result
        )
    has_timestamps = result and len(timestamps) == len(result.lines)
    return _append_timestamps(result, timestamps) if result and has_timestamps else result


def _is_common(matches: Callable[[str], object], lines: list[str]) -> bool:
    """Return whether `matches` accepts most of the lines that have a digit."""
    numeric_lines = list(filter(_DIGIT.search, lines[: 50 * _SAMPLE_LINES]))
    return sum(map(bool, map(matches, numeric_lines))) > 0.6 * len(numeric_lines)


def _rewrite_latex(lines: list[str]) -> RewrittenText | None:
    if not _is_common(lambda line: "&" in line, lines) or not any("\\\\" in line for line in lines):
        return None
    rows = []
    for line in lines:
        for command, symbol in _LATEX_SYMBOLS.items():
            line = line.replace(command, symbol)
        cells = _LATEX_MARKUP.sub("", line).split("&") if "&" in line else []
        rows.append("\t".join(" ".join(cell.split()) for cell in cells))
    return RewrittenText(rows, tr("LaTeX rows"), "\t")


def _rewrite_lists(lines: list[str], *, is_sample: bool) -> RewrittenText | None:
    """Rewrite `x = [1, 2, 3]`, `x: 1 2 3` or two bare lists, if they hold nearly all the digits."""
    text = "\n".join(lines)
    named = _NAMED_LIST.findall(text) if re.search("[=:]|<-", text) else []
    bare = re.findall(_LIST, text)
    lists = [
        (name, re.split(r"[;\s]+" if ";" in items else r"[,\s]+", items))
        for name, items in named or (zip("xy", bare, strict=True) if len(bare) == 2 else ())
    ]
    if not named:
        lists += [(row[1], _split_items(row[2])) for row in map(_NAMED_ROW.fullmatch, lines) if row]
        lists = [(name, items) for name, items in lists if len(items) > 2]
    listed_digits = sum(len(_DIGIT.findall("".join(items))) for _, items in lists)
    if len(dict(lists)) < max(len(lists), 2) or listed_digits < 0.7 * len(_DIGIT.findall(text)):
        return None
    (first_name, first), (second_name, second) = lists[:2]
    if len(first) != len(second) and not is_sample:
        raise Refusal(
            tr(
                "“{first_name}” has {first_count:,} values and “{second_name}” has "
                "{second_count:,}. Give one of each for every point.",
                first_name=first_name,
                first_count=len(first),
                second_name=second_name,
                second_count=len(second),
            )
        )
    rewritten = ["\t".join([name.strip(), *items]).replace("np.", "") for name, items in lists]
    return RewrittenText(rewritten, tr("lists"), "\t", is_transposed=True)


def _split_items(text: str) -> list[str]:
    """Split at any spaces, semicolons or bars, which leaves `1,5` whole; else at commas."""
    text = text.strip().rstrip(",;")
    return re.split(r"\s*[;|]\s*|,\s+|\s+,?\s*" if re.search(r"[\s;|]", text) else ",", text)


def _rewrite_commas(lines: list[str]) -> RewrittenText | None:
    """Rewrite `1,5, 2,25`, unless a split at every comma is more regular or fits the header."""
    sample = [line.strip() for line in lines[: 50 * _SAMPLE_LINES] if "," in line]
    rows = [cells for line in sample if len(cells := re.split(r",\s+", line)) > 1]
    data = [cells for cells in rows if sum(map(is_value, cells)) > 1]
    if 2 * len(data) < len(sample) or not any(is_value(c) and "," in c for r in data for c in r):
        return None
    ((count, frequency),) = Counter(line.count(",") for line in sample).most_common(1)
    has_plain_header = sample[0].count(",") == count and not any(
        map(is_value, sample[0].split(","))
    )
    if has_plain_header or frequency > max(Counter(map(len, rows)).values()):
        return None
    rewritten = [re.sub(r",\s+|(?<!\d),|,(?!\d)", "\t", line) for line in lines]
    return RewrittenText(rewritten, tr("commas with spaces"), "\t")


def _rewrite_tuples(lines: list[str]) -> RewrittenText | None:
    if not _is_common(
        lambda s: _TUPLE.search(s) and not re.search(r"\b\d", _TUPLE.sub("", s)), lines
    ):
        return None
    rows = []
    for line in lines:
        if tuples := _TUPLE.findall(line):
            rows += ["\t".join(_split_items(items)) for items in tuples]
        elif re.search(r"[=\[\]]\s*$", line):  # the start or the end of a list of tuples
            rows.append("")
        else:
            rows.append(re.sub(r"\s*[,;|]\s*", "\t", re.sub(r"^\s*\((.*)\)\s*$", r"\1", line)))
    return RewrittenText(rows, tr("pairs in brackets"), "\t")


def _parse_fields(line: str) -> list[tuple[str, str]]:
    """Return the name, with any unit, and the value of each `label=value` or `label: value`."""
    if ":" not in line and "=" not in line:
        return []
    label, *parts = _ASSIGNED_VALUE.split(line[:10_000])
    fields = []
    for position in range(0, len(parts), 2):
        value, rest = parts[position : position + 2]
        label = label.strip(" \t,;|{([\"'>")
        unit, *following = _FIELD_GAP.split(rest.lstrip(" "), maxsplit=1)
        if not following and position + 2 < len(parts):
            first_word, _, words = unit.partition(" ")
            has_unit = words and is_unit_symbol(first_word)
            unit, following = (first_word, [words]) if has_unit else ("", [unit])
        if not _LABEL.fullmatch(label) or (
            _DIGIT.search(unit) and not is_unit_symbol(unit.strip())
        ):
            return []
        fields.append((append_unit(label, unit.strip(" })]")), value))
        label = "".join(following)
    return [] if _DIGIT.search(label) else fields


def _rewrite_labelled(lines: list[str]) -> RewrittenText | None:
    """Put each label in a column. A row ends where one of its labels occurs again."""
    if not _is_common(_parse_fields, lines):
        return None
    parsed = list(map(_parse_fields, lines))
    counts = Counter(name for fields in parsed for name, _ in fields)
    names = [name for name, count in counts.items() if count > 1]
    if 2 * sum(counts[name] for name in names) <= counts.total():
        return None  # settings, each of which is named once
    records, record = dict[int, dict[str, str]](), dict[str, str]()
    for index, fields in enumerate(parsed):
        values = {name: value for name, value in fields if counts[name] > 1}
        if values and (
            not records or not record.keys().isdisjoint(values) or next(iter(values)) == names[0]
        ):
            record = records[index] = {}
        record |= values
    rows = [
        "\t".join(records[index].get(name, "") for name in names) if index in records else ""
        for index in range(len(lines))
    ]
    return RewrittenText(rows, tr("labelled values"), "\t", tuple(names))


def _append_timestamps(text: RewrittenText, timestamps: list[str]) -> RewrittenText:
    """Append each line's timestamp as its last cell, and name it in a header of the same width."""
    separator = text.separator or detect_separator(text.lines[:_SAMPLE_LINES], None)
    rows = [split_line(line, separator) for line in text.lines]
    widths = Counter(len(cells) for cells in rows[:_SAMPLE_LINES] if any(map(is_value, cells)))
    width = max(widths, key=widths.__getitem__, default=1)
    for cells, timestamp in zip(rows, timestamps, strict=True):
        if len(cells) == width and any(cells):
            cells.append(timestamp if any(map(is_value, cells)) else _TIMESTAMP_NAME)
    names = (*text.names, _TIMESTAMP_NAME) if text.names else ()
    return RewrittenText(
        [*map("\t".join, rows)], text.description, "\t", names, has_timestamps=True
    )
