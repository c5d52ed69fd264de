"""Tables of results, as text and at full precision; the coefficient and ANOVA tables."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from regress_gui.core.data.block import Cell, Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import join_text, tr
from regress_gui.present.formatting import numbers
from regress_gui.present.formatting.numbers import format_integer, format_significant
from regress_gui.present.formatting.units import get_slope_units, get_y_unit
from regress_gui.present.results.covariance import append_error_label, describe_covariance
from regress_gui.present.results.quantity import Quantity, QuantityKind

type ExportValue = float | str | None

_P_DESCRIPTION = tr("The chance of a result this far from zero, if the term had no effect.")


class Heading(NamedTuple):
    """The heading of a displayed column, which an export splits into any `export_names`."""

    text: str
    export_names: tuple[str, ...] = ()
    description: str = ""
    is_text: bool = False  # the first column always is
    is_main: bool = False  # it has each row's main result


class ValueCell(NamedTuple):
    """The rounded `text` of a cell, and its full-precision value under each export name."""

    text: str
    values: tuple[ExportValue, ...]


class RowInfo(NamedTuple):
    """What a row shows. `is_flagged` marks a result that needs caution."""

    quantity: Quantity | None = None
    description: str = ""
    is_flagged: bool = False


type Row = Sequence[str | ValueCell]


@dataclass(frozen=True)
class TextTable:
    """Rounded `rows` under `header`, and the same rows as full-precision `values`.

    `descriptions` has one entry for each column and `row_infos` one for each row, or none.
    """

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    text_columns: tuple[int, ...] = (0,)
    main_column: int | None = None
    descriptions: tuple[str, ...] = ()
    row_infos: tuple[RowInfo, ...] = ()
    export_names: tuple[str, ...] = ()
    values: tuple[tuple[ExportValue, ...], ...] = field(default=(), compare=False)

    @staticmethod
    def from_rows(
        header: Sequence[str | Heading], rows: Sequence[Row], row_infos: Sequence[RowInfo] = ()
    ) -> TextTable:
        """Build a table, omitting any column that is entirely blank."""
        headings = [Heading(h) if isinstance(h, str) else h for h in header]
        cells = [[ValueCell(c, (c,)) if isinstance(c, str) else c for c in row] for row in rows]
        indices = [i for i in range(len(header)) if any(row[i].text for row in cells)]
        exported = [
            (name, [_get_value(row[index], offset) for row in cells])
            for index, heading in enumerate(headings)
            for offset, name in enumerate(heading.export_names or (heading.text,))
        ]
        exported = [(name, values) for name, values in exported if set(values) - {None, ""}]
        return TextTable(
            tuple(headings[i].text for i in indices),
            tuple(tuple(row[i].text for i in indices) for row in cells),
            tuple(k for k, i in enumerate(indices) if not k or headings[i].is_text),
            next((k for k, i in enumerate(indices) if headings[i].is_main), None),
            tuple(headings[i].description for i in indices),
            tuple(row_infos),
            tuple(name for name, _ in exported),
            tuple(zip(*(values for _, values in exported), strict=True)),
        )

    def get_row_info(self, row: int) -> RowInfo:
        return self.row_infos[row] if self.row_infos else RowInfo()


def _get_value(cell: ValueCell, offset: int) -> ExportValue:
    return cell.values[offset] if offset < len(cell.values) else None


EMPTY_TABLE = TextTable((), ())
NOTE = Heading(tr("Note"), is_text=True)


@dataclass(frozen=True)
class ResultTable:
    """A table with its title and notes. `table` has no rows if there are only notes."""

    title: str
    table: TextTable
    notes: tuple[str, ...] = ()
    row_prefix: str = ""  # makes a row's name meaningful outside the table

    @property
    def note(self) -> str:
        return join_text(" ", self.notes)

    def list_values(self) -> dict[str, str]:
        """Return each row's main result by name."""
        if (column := self.table.main_column) is None:
            return {}
        return {self.row_prefix + row[0]: row[column] for row in self.table.rows}


def build_value_table(names: Sequence[str], rows: Sequence[Sequence[ExportValue]]) -> Table:
    """Build a data table of `rows`, with a column for each of `names`."""
    if not names:
        return Table(())
    cells = [Cells.from_values([to_cell(row[k]) for row in rows]) for k in range(len(names))]
    types = (ColumnType.NUMBER if c.codes is None else ColumnType.TEXT for c in cells)
    return Table.from_columns(list(map(Column, map(str, names), types, strict=True)), cells)


def list_heading_keys(names: Iterable[str]) -> list[tuple[str, int]]:
    """Pair each name with its occurrence number, as two columns may have the same name."""
    keys, counts = [], Counter[str]()
    for name in map(str, names):
        counts[name] += 1
        keys.append((name, counts[name]))
    return keys


def stack_tables(tables: Sequence[ResultTable]) -> Table:
    """Return the full-precision rows of `tables`; with several, each after its table's title."""
    tables = [item for item in tables if item.table.rows]
    records: list[dict[tuple[str, int], ExportValue]] = []
    for item in tables:
        names = list_heading_keys((tr("Table"), *item.table.export_names))
        records += (dict(zip(names, (item.title, *row), strict=True)) for row in item.table.values)
    keys = list(dict.fromkeys(key for record in records for key in record))
    if len(tables) == 1:
        del keys[0]
    return build_value_table(
        [name for name, _ in keys], [[record.get(key) for key in keys] for record in records]
    )


def to_cell(value: ExportValue) -> Cell:
    """Convert `value` to a cell of a table, which is blank if it is undefined."""
    if isinstance(value, str):
        return str(value)
    return "" if value is None or not math.isfinite(value) else float(value)


def create_number_cell(value: float | None, format_value: Callable[[float], str]) -> ValueCell:
    return ValueCell("" if value is None else format_value(value), (value,))


def create_significant_cell(value: float | None, digits: int = 4) -> ValueCell:
    return create_number_cell(value, lambda number: format_significant(number, digits))


def create_interval_heading(level: float, description: str = "") -> Heading:
    percent = numbers.format_percent(level)
    return Heading(
        format_interval_heading(level),
        (tr("{level} low", level=percent), tr("{level} high", level=percent)),
        description,
    )


def list_coefficient_labels(design: Design, fit: FitResult) -> list[tuple[str, str]]:
    """Return the display name and the unit of each of `fit.coefficients`."""
    is_line = design.model.is_line
    names = [tr("Slope m")] if is_line else [term.term for term in fit.slopes]
    labels = list(zip(names, get_slope_units(design), strict=True))
    if fit.has_intercept:
        labels.insert(0, (tr("Intercept b") if is_line else tr("intercept"), get_y_unit(design)))
    return labels


def format_interval_heading(level: float) -> str:
    return tr("{level} interval", level=numbers.format_percent(level))


def build_coefficient_table(design: Design, fit: FitResult) -> TextTable:
    labels = list_coefficient_labels(design, fit)
    absolute_sigma = design.model.weighting.is_absolute
    is_adjusted = bool(describe_covariance(design, fit))
    rows: list[Row] = []
    for index, (term, (name, unit)) in enumerate(zip(fit.coefficients, labels, strict=True)):
        if term.estimate is None:
            rows.append([name, tr("dropped"), *[""] * 7])
            continue
        is_exact = fit.is_exact and not absolute_sigma and term.std_error is not None
        estimate = 0.0 if fit.is_exact and index in fit.negligible else term.estimate
        std_error = 0.0 if is_exact else term.std_error
        rows.append(
            [
                name,
                ValueCell(numbers.format_with_error(estimate, std_error), (estimate, std_error)),
                unit,
                create_significant_cell(None if fit.classical else term.scaled_std_error, 2),
                create_significant_cell(term.classical_std_error if is_adjusted else None, 2),
                ""
                if is_exact or not term.interval
                else ValueCell(
                    numbers.format_interval(term.interval, term.std_error), term.interval
                ),
                create_significant_cell(term.t, 3),
                create_number_cell(term.p_value, numbers.format_p_value),
                create_significant_cell(term.vif, 3),
            ]
        )
    row_infos = [RowInfo()] * len(rows)
    if design.model.has_breakpoint:
        row_infos[-1] = RowInfo(Quantity(QuantityKind.BREAKPOINT))
    return TextTable.from_rows(_list_coefficient_headings(fit), rows, row_infos)


def _list_coefficient_headings(fit: FitResult) -> list[str | Heading]:
    return [
        tr("Term"),
        Heading(
            append_error_label(tr("Estimate ± SE"), fit),
            (tr("Estimate"), "SE"),
            tr("The coefficient, ± one standard error."),
        ),
        Heading(tr("Unit"), is_text=True),
        Heading(
            tr("Scaled SE"), (), tr("The standard error scaled by √(χ²/dof) to match the scatter.")
        ),
        tr("Classical SE"),
        create_interval_heading(fit.level),
        Heading(
            "z" if math.isinf(fit.curve.df) else "t",
            description=tr("The estimate in units of its standard error."),
        ),
        Heading("p", description=_P_DESCRIPTION),
        Heading(
            "VIF", (), tr("How many times the other x columns inflate this coefficient's variance.")
        ),
    ]


def build_anova_table(fit: FitResult) -> TextTable:
    rows: list[Row] = [
        [
            row.source,
            ValueCell(format_integer(row.df), (row.df,)),
            create_significant_cell(row.sum_sq),
            create_significant_cell(row.mean_sq),
            create_significant_cell(row.f, 3),
            create_number_cell(row.p_value, numbers.format_p_value),
        ]
        for row in fit.anova
    ]
    header: list[str | Heading] = [
        tr("Source"),
        Heading("df", description=tr("Degrees of freedom.")),
        Heading(
            tr("Sum of squares"),
            description=tr("The variation that the term explains, given those above it."),
        ),
        Heading(tr("Mean square"), description=tr("The sum of squares per degree of freedom.")),
        Heading(
            append_error_label("F", fit),
            ("F",),
            tr("The term's mean square against that of the residuals."),
        ),
        Heading("p", description=_P_DESCRIPTION),
    ]
    return TextTable.from_rows(header, rows)
