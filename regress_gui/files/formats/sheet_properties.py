"""What calamine does not report, from a sheet's XML: percent formats and hidden rows and columns.

An xlsx sheet may be hundreds of megabytes, so it is searched as bytes and not parsed.
"""

import posixpath
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_BUILT_IN_PERCENT_FORMATS = ("9", "10")
_IS_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)""")
_ATTRIBUTE = re.compile(rb"""(\w+)=["']([^"']*)""")
_FILTER_RANGE = re.compile(rb"""autoFilter [^>]*?ref=["'][A-Z$]+(\d+):[A-Z$]+(\d+)""")
_ODS_FEATURES = re.compile(rb'"percentage"|table:visibility=|number-rows-spanned')

type Position = tuple[int, int]


@dataclass
class SheetProperties:
    """Rows and columns are zero-based. `percent_rows` is by column."""

    percent_rows: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    hidden_columns: set[int] = field(default_factory=set)
    filtered_rows: set[int] = field(default_factory=set)
    merged_ranges: list[tuple[Position, Position]] = field(default_factory=list)
    xml: bytes = b""

    def has_formula(self, reference: str) -> bool:
        """Return whether the xlsx cell at `reference`, such as B2, has a formula."""
        return bool(re.search(rf'r="{reference}"[^>/]*><(?:\w+:)?f\b'.encode(), self.xml))


def read_sheet_properties(package: zipfile.ZipFile, name: str, width: int) -> SheetProperties:
    """Read the properties of the sheet `name`, which has `width` columns, of an xlsx or ods."""
    parts = package.namelist()
    if "xl/workbook.xml" in parts:
        return _read_xlsx_properties(package, name, width)
    if "content.xml" in parts and _ODS_FEATURES.search(content := package.read("content.xml")):
        return _read_ods_properties(content, name, width)
    return SheetProperties()


def _read_xlsx_properties(package: zipfile.ZipFile, name: str, width: int) -> SheetProperties:
    sheets = ElementTree.fromstring(package.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = _get_attributes(next(sheet for sheet in sheets if sheet.get("name") == name))
    path = _read_relationships(package, "xl/workbook.xml")[attributes["id"]]
    properties = SheetProperties(xml=(xml := package.read(path)))
    if styles := _find_percent_styles(package):
        style = rf"""s=["'](?:{"|".join(styles)})["']"""
        cell = rf"""c (?=[^>]*\b{style})[^>]*\br=["']([A-Z]+)(\d+)"""
        for letters, number in re.findall(cell.encode(), xml):
            properties.percent_rows[_parse_column_letters(letters)].add(int(number) - 1)
    hidden_rows = set()
    for match in _IS_HIDDEN.finditer(xml):
        tag = xml[xml.rfind(b"<", 0, match.start()) : xml.find(b">", match.end())]
        values = dict(_ATTRIBUTE.findall(tag))
        if b"min" in values:
            last = min(int(values[b"max"]), width)
            properties.hidden_columns.update(range(int(values[b"min"]) - 1, last))
        elif b"r" in values:
            hidden_rows.add(int(values[b"r"]))
    if hidden_rows:
        tables = (p for p in _read_relationships(package, path).values() if "/tables/" in p)
        for part in (xml, *map(package.read, tables)):
            for first, last_row in _FILTER_RANGE.findall(part):
                rows = range(int(first), int(last_row) + 1)
                properties.filtered_rows.update(row - 1 for row in hidden_rows if row in rows)
    return properties


def _read_relationships(package: zipfile.ZipFile, part: str) -> dict[str, str]:
    """Return the path of each part that `part` refers to, by id."""
    directory, name = posixpath.split(part)
    if (path := f"{directory}/_rels/{name}.rels") not in package.namelist():
        return {}
    return {
        item.attrib["Id"]: posixpath.normpath(
            posixpath.join(directory, item.attrib["Target"])
        ).lstrip("/")
        for item in ElementTree.fromstring(package.read(path))
    }


def _find_percent_styles(package: zipfile.ZipFile) -> list[str]:
    if "xl/styles.xml" not in package.namelist():
        return []
    styles = ElementTree.fromstring(package.read("xl/styles.xml"))
    format_ids = {
        number_format.get("numFmtId")
        for number_format in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL.sub("", number_format.get("formatCode", ""))
    }
    return [
        str(index)
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in (*_BUILT_IN_PERCENT_FORMATS, *format_ids)
    ]


def _parse_column_letters(letters: bytes) -> int:
    return int(sum((code - ord("A") + 1) * 26**k for k, code in enumerate(reversed(letters)))) - 1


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
        if attributes.get("visibility") == "filter":
            properties.filtered_rows.update(rows)
        for cell in map(_get_attributes, element):
            end = column + int(cell.get("number-columns-repeated", 1))
            if cell.get("value-type") == "percentage":
                for index in range(column, min(end, width)):
                    properties.percent_rows[index].update(rows)
            if (span := int(cell.get("number-rows-spanned", 1))) > 1:
                properties.merged_ranges.append(((row, column), (row + span - 1, column)))
            column = end
        row = rows.stop
    return properties


def _get_attributes(element: ElementTree.Element) -> dict[str, str]:
    """Return the attributes of `element` by their names without the namespace."""
    return {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
