"""Build the `regress-fit` command that reproduces a document's results, if one exists."""

import heapq
import math
import re
import shlex
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import groupby, product

import numpy as np

from regress_gui.core.data.block import EXCLUDED
from regress_gui.core.data.column import Column, ColumnType, format_cell
from regress_gui.core.data.table import Table
from regress_gui.core.document.column_edits import list_condition_inputs
from regress_gui.core.document.document import Document, FitSpec
from regress_gui.core.document.formula_columns import rewrite_formula
from regress_gui.core.document.model import ORIGIN, Sigma, Weighting
from regress_gui.core.document.options import MODEL_OPTIONS, format_flag
from regress_gui.core.regression.categories import list_numeric_x
from regress_gui.core.regression.error_bars import has_error_bars
from regress_gui.i18n.conventions import NEUTRAL, use_conventions
from regress_gui.present.formatting.text import sanitize_text
from regress_gui.report.content.columns import list_used_columns, list_used_sigmas
from regress_gui.report.settings import DocumentOrigin

PROGRAM = "regress-fit"
SEPARATOR_NAMES = {"\t": "tab", " ": "space"}
SECONDS = "s"
_MAX_COMMAND_LENGTH = 4_000  # characters; well below the limit of every shell

_Option = tuple[str, str | None]


class _NotReproducibleError(Exception):
    """No command line reproduces the document's results."""


@use_conventions(NEUTRAL)
def build_reproducing_command(
    document: Document, origin: DocumentOrigin | None
) -> list[str] | None:
    """Return the unquoted arguments of the command, to be run in the directory of `origin`.

    Return None unless every value that the fit uses is unchanged from the file.
    """
    if origin is None or not origin.is_current:
        return None
    file_name = "-" if origin.path is None else origin.path.name
    arguments = [
        PROGRAM,
        f"./{file_name}" if origin.path and file_name.startswith("-") else file_name,
    ]
    loaded_document = origin.document
    is_unchanged = document.fits == loaded_document.fits
    try:
        if origin.is_project and is_unchanged and document.table is loaded_document.table:
            options = []
        else:
            options = [
                *_generate_read_options(origin),
                *_merge_fit_options(document, loaded_document.table),
            ]
    except _NotReproducibleError:
        return None
    arguments += (argument for option in options for argument in option if argument is not None)
    command_line = " ".join(arguments)
    return (
        arguments
        if len(command_line) <= _MAX_COMMAND_LENGTH and sanitize_text(command_line) == command_line
        else None
    )


def quote_argument(argument: str) -> str:
    """Quote `argument` for a shell, preferring double quotes, the only kind Windows supports."""
    if re.fullmatch(r"[\w./:+-]+", argument, re.ASCII):
        return argument
    return shlex.quote(argument) if re.search(r'["$`\\!]', argument) else f'"{argument}"'


def _merge_fit_options(document: Document, loaded_table: Table) -> list[_Option]:
    """Return the options of all fits, which must be every combination of y, range and degree."""
    per_fit = [
        list(_OptionBuilder(document, fit, loaded_table).generate_options())
        for fit in document.fits
    ]
    if len(per_fit) == 1:
        return per_fit[0]
    defaults = {"--y": None, "--range": ",", "--degree": "1"}
    shared = {
        tuple(option for option in options if option[0] not in defaults) for options in per_fit
    }
    rows = [
        tuple(dict(options).get(name, default) for name, default in defaults.items())
        for options in per_fit
    ]
    values = [list(dict.fromkeys(column)) for column in zip(*rows, strict=True)]
    if (
        len(shared) > 1
        or rows != list(product(*values))
        or any(fit.model.replicates for fit in document.fits)
    ):
        raise _NotReproducibleError
    names = [column.name for column in loaded_table.columns]
    first = names.index(values[0][0]) if values[0][0] in names else 0
    if len(values[0]) > 3 and values[0] == names[first : first + len(values[0])]:
        values[0] = [f"{values[0][0]}..{values[0][-1]}"]
    repeated = (
        (name, v)
        for (name, default), distinct_values in zip(defaults.items(), values, strict=True)
        if distinct_values != [default]
        for v in distinct_values
    )
    return [*shared.pop(), *repeated]


def _generate_read_options(origin: DocumentOrigin) -> Iterator[_Option]:
    if origin.is_project or any(block.has_marks for block in origin.document.table.blocks):
        yield "--data-only", None
    if origin.is_project:
        return
    for name, value in asdict(origin.options).items():
        option = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{option}" if value else f"--no-{option}", None
        elif isinstance(value, tuple):
            yield from ((f"--{option}", item) for item in value)
        elif value is not None:
            yield f"--{option}", SEPARATOR_NAMES.get(value, str(value))


class _OptionBuilder:
    """Converts a document's settings to options that refer to the columns of the loaded table."""

    def __init__(self, document: Document, fit: FitSpec, loaded_table: Table) -> None:
        self._document, self._model, self._queries = (
            document,
            fit.get_model(document.table),
            fit.queries,
        )
        table = document.table
        if len(table) != len(loaded_table):
            raise _NotReproducibleError
        self._column_names: dict[int, str] = {}
        self._formula_indices: list[int] = []
        for index in sorted(list_used_columns(table.columns, self._model)):
            column = table.columns[index]
            matches = (
                k
                for k in _order_columns_by_distance(index, loaded_table)
                if _are_columns_equal(table, index, loaded_table, k)
            )
            loaded_index = next(matches, None)
            if column.formula and (
                loaded_index is None or not loaded_table.columns[loaded_index].formula
            ):
                if any(column.name == other.name for other in loaded_table.columns):
                    raise _NotReproducibleError
                self._formula_indices.append(index)
                self._column_names[index] = column.name
            elif (
                loaded_index is None or loaded_table.columns[loaded_index].formula != column.formula
            ):
                raise _NotReproducibleError
            else:
                self._column_names[index] = loaded_table.columns[loaded_index].name
        self._loaded_columns = loaded_table.columns

    def generate_options(self) -> Iterator[_Option]:
        yield from self._generate_column_options()
        yield from self._generate_model_options()
        yield from self._generate_weighting_options()
        yield from self._generate_exclusion_options()
        yield from self._generate_query_options()

    def _generate_column_options(self) -> Iterator[_Option]:
        model, columns = self._model, self._document.table.columns
        available_columns = list(self._loaded_columns)
        for index in self._formula_indices:
            formula = self._format_formula(index, available_columns)
            available_columns.append(Column(columns[index].name, formula=formula))
            yield "--column", f"{columns[index].name}={formula}"
        yield from (("--x", self._column_names[index]) for index in model.x)
        yield from (("--y", self._column_names[index]) for index in model.responses)
        for factor in (factor for factor in model.factors if factor.column in model.x):
            yield (
                "--categorical",
                self._column_names[factor.column]
                + (f"={factor.reference}" if factor.reference else ""),
            )
        if any(
            self._column_names[i] != columns[i].name for i in list_condition_inputs(model, columns)
        ):
            raise _NotReproducibleError
        if model.replicates:
            yield "--replicates", None
        if model.group_column is not None:
            yield "--group", self._column_names[model.group_column]

    def _format_formula(self, index: int, available_columns: list[Column]) -> str:
        """Rewrite the formula of column `index` to resolve against all `available_columns`."""
        preceding_columns = self._document.table.columns[:index]
        by_name = {column.name: column for column in available_columns}
        aligned_columns = [
            by_name.pop(self._column_names[k])
            if self._column_names.get(k) in by_name
            else Column("", ColumnType.TEXT)
            for k in range(index)
        ]
        formula = self._document.table.columns[index].formula
        text = rewrite_formula(formula, preceding_columns, (*aligned_columns, *by_name.values()))
        if "=" in text:
            raise _NotReproducibleError
        return text

    def _generate_model_options(self) -> Iterator[_Option]:
        model = self._model
        if model.constraint == ORIGIN:
            model = replace(model, constraint=None)
            yield "--through-origin", None
        columns = {
            "x": (list_numeric_x(self._document.table.columns, model) or model.x)[0],
            "y": model.y,
        }
        for name, option in MODEL_OPTIONS.items():
            if option.is_set(model):
                value = option.get_value(model)
                if option.axes:
                    value = self._format_values(value, tuple(map(columns.__getitem__, option.axes)))
                yield format_flag(name), str(value) if option.metavar else None

    def _generate_weighting_options(self) -> Iterator[_Option]:
        model = self._model
        if model.weighting is Weighting.WEIGHTS and model.weight_column is not None:
            yield "--weights", self._column_names[model.weight_column]
        elif model.weighting.is_inverse_x:
            if model.weighting in {
                *self._column_names.values(),
                *(column.name for column in self._loaded_columns),
            }:
                raise _NotReproducibleError
            yield "--weights", model.weighting
        if (
            self._queries.extreme_lines
            and not model.weighting.is_absolute
            and has_error_bars(self._document.figure, self._document.table.columns, model)
        ):
            raise _NotReproducibleError  # no option draws bars that are not weights
        sigmas = list_used_sigmas(self._document.table.columns, model)
        for sigma in sigmas:
            if sigma.target_column == model.y:
                yield "--sigma-y", self._format_sigma(sigma)
            elif sigma.target_column == model.x[0] and model.weighting is Weighting.SIGMA_XY:
                yield "--sigma-x", self._format_sigma(sigma)
            elif "=" in (sigma_text := self._format_sigma(sigma)):
                raise _NotReproducibleError
            else:
                yield "--sigma", f"{self._column_names[sigma.target_column]}={sigma_text}"
        # The command line enables x uncertainties whenever a σ propagates to x.
        x_as_response = replace(model, y=model.x[0], sigmas=tuple(sigmas))
        if (
            model.weighting is Weighting.SIGMA_Y
            and len(model.x) == 1
            and list_used_sigmas(self._document.table.columns, x_as_response)
        ):
            raise _NotReproducibleError

    def _format_sigma(self, sigma: Sigma) -> str:
        if sigma.column is not None:
            return self._column_names[sigma.column]
        text = f"{format_cell(sigma.value)}%" if sigma.is_percent else repr(float(sigma.value))
        if any(column.name == text for column in self._loaded_columns):
            raise _NotReproducibleError
        return text

    def _generate_exclusion_options(self) -> Iterator[_Option]:
        table, runs = self._document.table, list[tuple[str, int, int]]()
        for block, start in zip(table.blocks, table.starts.tolist(), strict=False):
            if any(block.cells[y].excluded is not None for y in self._model.responses):
                raise _NotReproducibleError
            if len(rows := np.flatnonzero(block.flags & EXCLUDED)):
                codes = block.reasons.codes
                breaks = np.diff(rows) > 1
                if codes is not None:
                    breaks |= codes[rows[1:]] != codes[rows[:-1]]
                if len(runs) + breaks.sum() > _MAX_COMMAND_LENGTH / 2:
                    raise _NotReproducibleError
                for run in np.split(rows, np.flatnonzero(breaks) + 1):
                    reason = sanitize_text(str(block.reasons[int(run[0])]))
                    first, last = start + int(run[0]) + 1, start + int(run[-1]) + 1
                    if runs and (runs[-1][0], runs[-1][2]) == (reason, first - 1):
                        first = runs.pop()[1]
                    runs.append((reason, first, last))
        for reason, reason_runs in groupby(sorted(runs), key=lambda run: run[0]):
            row_ranges = ",".join(
                f"{first_row}-{last_row}" if first_row < last_row else f"{first_row}"
                for _, first_row, last_row in reason_runs
            )
            yield "--leave-out", f"{row_ranges}={reason}" if reason else row_ranges

    def _generate_query_options(self) -> Iterator[_Option]:
        model, queries = self._model, self._queries
        yield from (
            (
                "--predict",
                self._format_values(x, list_numeric_x(self._document.table.columns, model)),
            )
            for x in queries.predict_at
        )
        for unknown in queries.unknowns:
            name = f"{sanitize_text(unknown.name)}=" if unknown.name else ""
            sigma_suffix = (
                ""
                if unknown.sigma_or_weight is None
                else f"@{format_cell(unknown.sigma_or_weight)}"
            )
            readings = self._format_values(unknown.readings, (model.y,) * len(unknown.readings))
            dilution = "" if unknown.dilution == 1 else f"*{format_cell(unknown.dilution)}"
            yield "--inverse", name + readings + sigma_suffix + dilution
        if len(raw_flags := {unknown.is_raw for unknown in queries.unknowns}) > 1:
            raise _NotReproducibleError
        if True in raw_flags:
            yield "--raw-readings", None
        yield from (("--formula", formula) for formula in queries.formulas)
        for name in ("x_intercept", "limits", "extreme_lines", "compare_weights", "agreement"):
            if getattr(queries, name):
                yield format_flag(name), None
        if queries.agreement and queries.percent_differences:
            yield "--percent-differences", None

    def _format_values(self, values: tuple[float, ...], column_indices: tuple[int, ...]) -> str:
        column_types = [self._document.table.columns[index].column_type for index in column_indices]
        if len(column_types) != len(values):
            raise _NotReproducibleError
        return ",".join(map(_format_value, values, column_types, strict=False))


def _format_value(value: float, column_type: ColumnType) -> str:
    """Format an option value: "" for an infinite bound, and seconds for a fractional time."""
    if math.isnan(value):
        raise _NotReproducibleError
    if math.isinf(value):
        return ""
    if column_type is not ColumnType.NUMBER and not float(value).is_integer():
        return f"{format_cell(value)}{SECONDS}"
    return format_cell(value, column_type)


def _order_columns_by_distance(index: int, table: Table) -> Iterator[int]:
    """Lazily yield the column indices of `table`, those nearest to `index` first."""
    count = len(table.columns)
    left, right = reversed(range(min(index, count))), range(index, count)
    return heapq.merge(left, right, key=lambda k: abs(k - index))


def _are_columns_equal(table: Table, index: int, loaded_table: Table, loaded_index: int) -> bool:
    """Return whether two columns have equal cells. Added or deleted rows count as a difference."""
    if table.columns[index].column_type is not loaded_table.columns[
        loaded_index
    ].column_type or not np.array_equal(table.starts, loaded_table.starts):
        return False
    block_pairs = zip(table.blocks, loaded_table.blocks, strict=True)
    cell_pairs = ((a.cells[index], b.cells[loaded_index]) for a, b in block_pairs)
    return all(a is b or not a.find_differences(b).any() for a, b in cell_pairs)
