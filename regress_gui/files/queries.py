"""Parse typed or pasted prediction inputs and unknown samples."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from regress_gui.core.data.block import EXCLUDED, Block, Cell, Cells
from regress_gui.core.data.column import Column, ColumnType, format_cell
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import UnknownSample
from regress_gui.core.document.formula_columns import Columns, find_raw_column
from regress_gui.core.document.model import ModelSpec, Weighting
from regress_gui.files.layout.records import is_value
from regress_gui.files.options import AUTOMATIC, ReadOptions
from regress_gui.files.parsing.cell import parse_cell
from regress_gui.files.parsing.markers import is_missing
from regress_gui.files.paste import read_cell_block
from regress_gui.files.reader import read_table
from regress_gui.i18n.messages import tr

MAX_LINES = 5_000

_SAMPLE_NAME_HEADER = re.compile(
    r"(?:(?:sample|unknown|vial|well|tube|probe)[ _]?)?(?:names?|id|no\.?|nr\.?|number|#)?", re.I
)
_DILUTION_HEADER = re.compile(
    r"(?:dilution|dil\.?)(?:[ _]?factor)?|df|verdünnung(?:sfaktor)?|稀释(?:倍数)?", re.I
)
_REPLICATE_SUFFIX = re.compile(r"[\W\d_]|\b\w$")
_NOT_READINGS = re.compile(
    r".*\b(?:mean|average|avg|median|sd|std|stdev|sem?|rsd|cv|dilution|factor|volume)\b.*"
    r"|rep|replicate|run|trial|injection|n",
    re.I,
)


@dataclass(frozen=True)
class _Field:
    """A column of the text. Its name is blank, where there is no header."""

    name: str
    column_type: ColumnType
    cells: list[Cell]

    def get_value(self, row: int, column_type: ColumnType) -> float | None:
        """Return the value at `row`, or None if blank; raise Refusal if not a `column_type`."""
        cell = self.cells[row]
        if isinstance(cell, str) or self.column_type is not column_type:
            text = self.get_text(row)
            if is_missing(text) and not text.startswith(tuple("<>≤≥")):
                return None
            cell = parse_cell(text, column_type)
        if isinstance(cell, str):
            raise Refusal(
                tr(
                    "“{cell}” is not a {column_type}. Nothing was added.",
                    cell=cell[:40],
                    column_type=column_type.label,
                )
            )
        return cell

    def get_text(self, row: int) -> str:
        cell = self.cells[row]
        return cell if isinstance(cell, str) else format_cell(cell, self.column_type)


def read_prediction_inputs(
    text: str, columns: Sequence[Column], options: ReadOptions = AUTOMATIC
) -> list[tuple[float, ...]]:
    """Parse points with a value for each of `columns`, matched by header or else by position."""
    fields = _parse_fields(text, columns, options)
    by_name = {field.name.casefold(): field for field in fields}
    if all(column.name.casefold() in by_name for column in columns):
        fields = [by_name[column.name.casefold()] for column in columns]
    rows = range(len(fields[0].cells))
    if len(columns) == 1 and 1 in (len(fields), len(rows)):
        value_rows = [
            [field.get_value(row, columns[0].column_type)] for field in fields for row in rows
        ]
    elif len(fields) == len(columns):
        pairs = list(zip(fields, columns, strict=True))
        value_rows = [
            [field.get_value(row, column.column_type) for field, column in pairs] for row in rows
        ]
    else:
        value_rows = []
    points = [tuple(value for value in values if value is not None) for values in value_rows]
    points = [values for values in points if values]
    if not points or any(len(values) != len(columns) for values in points):
        names = ", ".join(f"“{column.name}”" for column in columns)
        if len(columns) == 1:
            raise Refusal(tr("Give one row or one column of values of {names}.", names=names))
        raise Refusal(tr("On each line, give one value for each of {names}.", names=names))
    return points


class AmbiguousDilutionError(Refusal):
    """The last column of unnamed samples may be a reading or the dilution."""


@dataclass(frozen=True)
class SampleColumns:
    """The columns of the fit that samples may be given in. `raw` is the input of y's formula.

    `replicates` and `raw_replicates` are the further columns of each. `unrelated` has the
    quantities of the table's other columns, which are not readings, however alike their names.
    """

    y: Column
    raw: Column | None = None
    sigma: Column | None = None
    replicates: tuple[Column, ...] = ()
    raw_replicates: tuple[Column, ...] = ()
    unrelated: frozenset[str] = frozenset()

    @staticmethod
    def from_model(columns: Columns, model: ModelSpec) -> SampleColumns:
        sigma = model.weight_column if model.weighting is Weighting.WEIGHTS else None
        if model.weighting.is_absolute:
            sigma = next((s.column for s in model.sigmas if s.target_column == model.y), None)
        raw, *raw_replicates = (find_raw_column(columns, y) for y in model.responses)
        related = {*model.responses, raw, *raw_replicates}
        return SampleColumns(
            columns[model.y],
            None if raw is None else columns[raw],
            None if sigma is None else columns[sigma],
            tuple(columns[index] for index in model.replicates),
            tuple(columns[index] for index in raw_replicates if index is not None),
            frozenset(c.quantity for index, c in enumerate(columns) if index not in related),
        )


def read_unknowns(
    text: str,
    columns: SampleColumns,
    options: ReadOptions = AUTOMATIC,
    *,
    has_dilution: bool | None = None,
) -> tuple[list[UnknownSample], list[str]]:
    """Return the samples in `text`, and the names of the ignored columns.

    Each line has an optional name, then readings. Lines with the same name are replicates. A column
    named like the σ column holds a reading's σ or weight. `has_dilution` says whether the last
    column is the dilution, if there is no header.
    """
    return _read_samples(
        _parse_fields(text, [columns.y], options), columns, has_dilution=has_dilution
    )


def read_sample_file(path: Path, columns: SampleColumns) -> tuple[list[UnknownSample], list[str]]:
    """Like `read_unknowns`, for a text file or a workbook."""
    result = read_table(path, ReadOptions(transpose=False, time_format="hh:mm"))  # for 1:10
    table = result.document.table
    if len(table) > MAX_LINES:
        raise Refusal(
            tr(
                "{file} has over {max_lines:,} rows: too many samples to list.",
                file=path.name,
                max_lines=MAX_LINES,
            )
        )
    block, has_header = table.take_rows(np.arange(len(table))), bool(result.options.header_row)
    return _read_samples(_to_fields(table.columns, block, has_header=has_header), columns)


def _assign_fields(
    fields: list[_Field], columns: SampleColumns, *, has_dilution: bool | None
) -> tuple[_Field | None, _Field | None, _Field | None, list[_Field]]:
    """Return the fields of the sample names, the σ or weights and the dilutions, and the rest."""
    dilutions = next((field for field in fields if _DILUTION_HEADER.fullmatch(field.name)), None)
    fields = [field for field in fields if field is not dilutions] or fields
    names = next((field for field in fields if field.column_type is ColumnType.TEXT), None)
    if len(fields) > 1 and names is None and _is_sample_number(fields[0]):
        names = fields[0]
    sigma_field = next((f for f in fields if columns.sigma and f.name == columns.sigma.name), None)
    others = [field for field in fields if field is not names and field is not sigma_field]
    if len(others) > 1 and not others[0].name:
        if has_dilution is None and _may_be_dilution(others):
            raise AmbiguousDilutionError(
                tr(
                    "The last column may be the dilution or a reading. Head it Dilution, "
                    "or head the readings."
                )
            )
        dilutions = others.pop() if has_dilution else None
    return names, sigma_field, dilutions, others


def _read_samples(
    fields: list[_Field], columns: SampleColumns, *, has_dilution: bool | None = None
) -> tuple[list[UnknownSample], list[str]]:
    y = columns.y
    names, sigma_field, dilutions, others = _assign_fields(
        fields, columns, has_dilution=has_dilution
    )
    readings, is_raw = _find_readings(others, columns)
    samples: dict[str | int, UnknownSample] = {}
    for row in range(len(fields[0].cells)):
        name = names.get_text(row) if names else ""
        if (
            row == 0
            and name
            and _SAMPLE_NAME_HEADER.fullmatch(name)
            and _is_numbered_header(readings)
        ):
            continue
        values = tuple(
            v for field in readings if (v := field.get_value(row, y.column_type)) is not None
        )
        if values:
            sigma_or_weight = sigma_field.get_value(row, ColumnType.NUMBER) if sigma_field else None
            dilution = _read_dilution(dilutions, row) if dilutions else 1.0
            existing = samples.get(
                name or row, UnknownSample((), name, sigma_or_weight, dilution, is_raw)
            )
            if (existing.sigma_or_weight, existing.dilution) != (sigma_or_weight, dilution):
                raise Refusal(
                    tr(
                        "The readings of “{name}” must share one σ or weight, and one dilution.",
                        name=name,
                    )
                )
            samples[name or row] = replace(existing, readings=existing.readings + values)
        elif name:
            samples.setdefault(name, UnknownSample((), name))
    if not any(sample.readings for sample in samples.values()):
        raise Refusal(tr("Give readings of “{y}”, a sample to a line, after any name.", y=y.name))
    ignored_names = [field.name for field in others if all(field is not r for r in readings)]
    return list(samples.values()), ignored_names


def _find_readings(fields: list[_Field], columns: SampleColumns) -> tuple[list[_Field], bool]:
    """Return the fields that hold readings, and whether they are of the input of y's formula."""
    if columns.replicates:
        matches = _match_replicates(fields, (columns.y, *columns.replicates), columns.unrelated)
    else:
        matches = [f for f in fields if f.name and Column(f.name).quantity == columns.y.quantity]
    if matches:
        return matches, False
    if columns.raw and (
        matches := _match_replicates(
            fields, (columns.raw, *columns.raw_replicates), columns.unrelated
        )
    ):
        return matches, True
    return _select_reading_columns(fields, columns.y), False


def _match_replicates(
    fields: list[_Field], targets: Sequence[Column], unrelated: Collection[str]
) -> list[_Field]:
    """Return the fields that are named as one of `targets`, apart from a replicate's number."""
    quantities = {column.quantity for column in targets}
    stems = {column.stem.casefold() for column in targets} - {""}
    return [
        field
        for field in fields
        if (quantity := Column(field.name).quantity) in quantities
        or (quantity not in unrelated and Column(field.name).stem.casefold() in stems)
    ]


def _may_be_dilution(fields: list[_Field]) -> bool:
    """Return whether the last of `fields` holds whole numbers that are unlike the other values."""
    values = np.array([Cells.from_values(field.cells).values for field in fields])
    values = values[:, ~np.isnan(values[0] + values[-1])]
    last, others = values[-1], values[:-1]
    if not len(last) or not ((last >= 1) & (last % 1 == 0)).all():
        return False
    means = np.nanmean(others, axis=0)
    return bool(
        (abs(last - means) > 0.3 * abs(means)).any()
        or (len(last) > 1 and (others % 1 > 0).any(axis=0).all())
    )


def _read_dilution(field: _Field, row: int) -> float:
    """Read a factor such as `10`, `10x` or `1:10`; a blank is 1."""
    text = field.get_text(row).strip()
    if field.column_type is ColumnType.TIME and (match := re.fullmatch(r"01:(\d\d):00", text)):
        text = match[1]
    value = parse_cell(re.sub(r"^1\s*[:/]\s*|\s*[x×]$", "", text) or "1")
    if isinstance(value, str) or value <= 0:
        raise Refusal(
            tr("“{text}” is not a dilution, such as 10 or 1:10. Nothing was added.", text=text[:40])
        )
    return value


def _select_reading_columns(fields: list[_Field], y: Column) -> list[_Field]:
    """Select the readings. Named columns are replicates only if their names differ by a suffix."""
    named = [
        f for f in fields if f.column_type is y.column_type and not _NOT_READINGS.fullmatch(f.name)
    ]
    if len({_REPLICATE_SUFFIX.sub("", field.name).casefold() for field in named}) > 1:
        raise Refusal(
            tr(
                "“{first}” to “{last}” do not look like replicates. Head the "
                "readings “{quantity}”, or paste them without the other columns.",
                first=named[0].name,
                last=named[-1].name,
                quantity=y.quantity,
            )
        )
    return named if fields[:1] and fields[0].name else fields


def _is_sample_number(field: _Field) -> bool:
    """Return whether a numeric first column has a sample-name header, or counts up from 1."""
    if field.name:
        return _SAMPLE_NAME_HEADER.fullmatch(field.name) is not None
    numbers = [cell for cell in field.cells if not isinstance(cell, str)]
    return numbers[:1] == [1] and numbers[-1] > 1 and bool(np.isin(np.diff(numbers), (0, 1)).all())


def _is_numbered_header(fields: list[_Field]) -> bool:
    """Return whether the first row is 1, 2, 3…, which is a header."""
    return [field.cells[0] for field in fields] == list(range(1, len(fields) + 1))


def _parse_fields(text: str, columns: Sequence[Column], options: ReadOptions) -> list[_Field]:
    if text.count("\n") > MAX_LINES or len(text) > 200 * MAX_LINES:
        raise Refusal(
            tr(
                "That is too much to list here. Give at most {max_lines:,} lines.",
                max_lines=MAX_LINES,
            )
        )
    lines = [line for line in text.splitlines() if line.strip()]
    if "\n" not in text and "\t" not in text:
        # In a typed list, "100 200" is two numbers, and "1,5" is one.
        separator_pattern = (
            r"[,;]\s+|;" if any(column.is_time for column in columns) else r"[,;]?\s+|;"
        )
        text = re.sub(separator_pattern, "\t", text.strip().rstrip(",;"))
    elif len(columns) == 1 and all(is_value(line) for line in lines[1:] or lines):
        options = replace(options, separator=options.separator or "\t")  # 12,5 is not 12 and 5
    fields = _read_fields(text, options)
    for separator in "; ,":
        if len(fields) == 1 and fields[0].column_type is ColumnType.TEXT and separator in text:
            with suppress(Refusal):
                split = _read_fields(text, replace(options, separator=separator))
                fields = split if split[-1].column_type is not ColumnType.TEXT else fields
    return fields


def _read_fields(text: str, options: ReadOptions) -> list[_Field]:
    """Parse `text` into fields, dropping summary rows."""
    options = replace(options, time_format=options.time_format or "hh:mm")
    columns, has_header, block = read_cell_block(text, options)
    return _to_fields(columns, block, has_header=has_header)


def _to_fields(columns: Sequence[Column], block: Block, *, has_header: bool) -> list[_Field]:
    rows = np.flatnonzero(block.flags & EXCLUDED == 0).tolist()
    return [
        _Field(column.name if has_header else "", column.column_type, [cells[row] for row in rows])
        for column, cells in zip(columns, block.cells, strict=True)
    ]
