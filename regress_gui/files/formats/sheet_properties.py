"""What calamine does not report, from a sheet's XML: number formats and hidden rows and columns.

An xlsx sheet may be hundreds of megabytes, so it is searched as bytes and not parsed.
"""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, product
from xml.etree import ElementTree

# Patterns of number format codes.
PERCENT = "%"
HOURS_MINUTES = "^[^sy]*h[^sy]*$"
MINUTES_SECONDS = "^[^h]*s[^h]*$"

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]')
_BUILT_IN_CODES = {"9": "0%", "10": "0.00%", "20": "h:mm", "45": "mm:ss", "47": "mmss.0"}
_ROW_OR_CELL = re.compile(rb"<(?:\w+:)?(row|c)(?=[\s/>])([^>]*)")
_FILTER_RANGE = re.compile(rb"""autoFilter [^>]*?ref=["'][A-Z$]+(\d+):[A-Z$]+(\d+)""")
_ODS_FEATURES = re.compile(rb'"percentage"|table:visibility=|number-rows-spanned')

_REFERENCE = rb"""\br=["']([A-Z]*)(\d+)"""

type Position = tuple[int, int]


@dataclass
class SheetProperties:
    """Rows and columns are zero-based. `styled_cells` is by the pattern of their format code."""

    styled_cells: dict[str, set[Position]] = field(default_factory=lambda: defaultdict(set))
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged_ranges: list[tuple[Position, Position]] = field(default_factory=list)
    filtered_rows: set[int] = field(default_factory=set)
    xml: bytes = b""

    def transpose(self) -> SheetProperties:
        """Return the properties of the sheet with its rows as columns."""
        styled = {code: {cell[::-1] for cell in cells} for code, cells in self.styled_cells.items()}
        merged = [(first[::-1], last[::-1]) for first, last in self.merged_ranges]
        return SheetProperties(
            defaultdict(set, styled), self.hidden_columns, self.hidden_rows, merged
        )


def read_sheet_properties(
    package: zipfile.ZipFile | None, name: str, width: int, patterns: Collection[str]
) -> SheetProperties:
    """Read the sheet `name` of `width` columns, with the cells whose format matches `patterns`."""
    parts = package.namelist() if package else []
    if package and "xl/workbook.xml" in parts:
        return _read_xlsx_properties(package, name, width, patterns)
    if (
        package
        and "content.xml" in parts
        and _ODS_FEATURES.search(xml := package.read("content.xml"))
    ):
        return _read_ods_properties(xml, name, width)
    return SheetProperties()


def _read_xlsx_properties(
    package: zipfile.ZipFile, name: str, width: int, patterns: Collection[str]
) -> SheetProperties:
    sheets = _parse_part(package, "xl/workbook.xml").iterfind(".//{*}sheet")
    attributes = _get_attributes(next(sheet for sheet in sheets if sheet.get("name") == name))
    path = _read_relationships(package, "xl/workbook.xml")[attributes["id"]]
    xml = package.read(path)
    # A program that omits the optional references does so from its first rows on.
    first_tags = islice(_ROW_OR_CELL.finditer(xml), 1_000)
    if not all(re.search(_REFERENCE, tag[2]) for tag in first_tags):
        xml = _add_references(xml)
    properties, codes = SheetProperties(xml=xml), _read_format_codes(package)
    for pattern in patterns:
        if styles := [b"%d" % n for n, code in enumerate(codes) if re.search(pattern, code, re.I)]:
            cell = rb"""c (?=[^>]*\bs=["'](?:%b)["'])[^>]*%b""" % (b"|".join(styles), _REFERENCE)
            properties.styled_cells[pattern] = {
                (int(n) - 1, _parse_column(c)) for c, n in re.findall(cell, xml)
            }
    for match in re.finditer(rb"""hidden=["'](?:1|true)""", xml):
        tag = xml[xml.rfind(b"<", 0, match.start()) : xml.find(b">", match.end())]
        values = dict(re.findall(rb"""(\w+)=["']([^"']*)""", tag))
        if b"min" in values:
            properties.hidden_columns.update(
                range(width)[int(values[b"min"]) - 1 : int(values[b"max"])]
            )
        elif b"r" in values:
            properties.hidden_rows.add(int(values[b"r"]) - 1)
    tables = (p for p in _read_relationships(package, path).values() if "/tables/" in p)
    for part in (xml, *map(package.read, tables)) if properties.hidden_rows else ():
        for rows in (range(int(a) - 1, int(b)) for a, b in _FILTER_RANGE.findall(part)):
            properties.filtered_rows.update(row for row in properties.hidden_rows if row in rows)
    return properties


def _add_references(xml: bytes) -> bytes:
    """Give each row and cell that has no `r` attribute the position after the previous one."""
    row = column = 0

    def add_reference(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        own = re.search(_REFERENCE, tag[2])
        if tag[1] == b"row":
            row, column = int(own[2]) if own else row + 1, -1
        else:
            column = _parse_column(own[1]) if own else column + 1
        reference = f"{format_column(column)}{row}".encode()
        return tag[0] if own else b'<%b r="%b"%b' % (tag[1], reference, tag[2])

    return _ROW_OR_CELL.sub(add_reference, xml)


def _parse_part(package: zipfile.ZipFile, path: str) -> ElementTree.Element:
    return ElementTree.fromstring(package.read(path) if path in package.namelist() else "<none/>")


def _read_relationships(package: zipfile.ZipFile, part: str) -> dict[str, str]:
    """Return the path of each part that `part` refers to, by id."""
    directory, name = posixpath.split(part)
    return {
        item.attrib["Id"]: posixpath.normpath(
            posixpath.join(directory, item.attrib["Target"])
        ).lstrip("/")
        for item in _parse_part(package, f"{directory}/_rels/{name}.rels")
    }


def _read_format_codes(package: zipfile.ZipFile) -> list[str]:
    """Return the number format of each cell style without its literal text; "" if unknown."""
    styles = _parse_part(package, "xl/styles.xml")
    codes = _BUILT_IN_CODES | {
        item.get("numFmtId", ""): _LITERAL.sub("", item.get("formatCode", ""))
        for item in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return [codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf")]


@cache
def _parse_column(letters: bytes) -> int:
    return int(sum((code - ord("A") + 1) * 26**k for k, code in enumerate(reversed(letters)))) - 1


def format_column(index: int) -> str:
    """Return the letters of the zero-based column `index`; "" for -1."""
    return "" if index < 0 else format_column(index // 26 - 1) + chr(ord("A") + index % 26)


def _read_ods_properties(content: bytes, name: str, width: int) -> SheetProperties:
    tables = ElementTree.fromstring(content).iterfind(".//{*}table")
    table = next(table for table in tables if _get_attributes(table).get("name") == name)
    properties, column = SheetProperties(), 0
    for attributes in map(_get_attributes, table.iterfind(".//{*}table-column")):
        end = column + int(attributes.get("number-columns-repeated", 1))
        if attributes.get("visibility") == "collapse":
            properties.hidden_columns.update(range(column, min(end, width)))
        column = end
    row = 0
    for element in table.iterfind(".//{*}table-row"):
        attributes, column = _get_attributes(element), 0
        rows = range(row, min(row + int(attributes.get("number-rows-repeated", 1)), 1 << 20))
        visibility = attributes.get("visibility", "visible")
        properties.hidden_rows.update(rows if visibility != "visible" else ())
        properties.filtered_rows.update(rows if visibility == "filter" else ())
        for cell in map(_get_attributes, element):
            end = column + int(cell.get("number-columns-repeated", 1))
            if cell.get("value-type") == "percentage":
                properties.styled_cells[PERCENT].update(
                    product(rows, range(column, min(end, width)))
                )
            if (span := int(cell.get("number-rows-spanned", 1))) > 1:
                properties.merged_ranges.append(((row, column), (row + span - 1, column)))
            column = end
        row = rows.stop
    return properties


def _get_attributes(element: ElementTree.Element) -> dict[str, str]:
    """Return the attributes of `element` by their names without the namespace."""
    return {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
