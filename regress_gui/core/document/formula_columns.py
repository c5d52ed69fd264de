"""Formula columns: evaluation and propagation of uncertainty."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, reduce

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.formula import Dual, Formula, parse_formula, substitute_names
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.model import Sigma
from regress_gui.i18n.messages import tr

UNDEFINED = "undefined"
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")

Columns = tuple[Column, ...]


def get_formula_names(columns: Sequence[Column]) -> dict[str, int]:
    """Map each name that a formula may use to its column index; a unique name may omit its unit."""
    quantities = Counter(column.quantity for column in columns)
    numeric = [(i, c) for i, c in enumerate(columns) if c.column_type is not ColumnType.TEXT]
    # A column named after its formula, such as `1/T`, must not capture that text in later ones.
    short_names = {c.quantity: i for i, c in numeric if quantities[c.quantity] == 1}
    names = {c.name: i for i, c in numeric} | short_names
    return {
        name: i
        for name, i in names.items()
        if _format_powers(name) != _format_powers(columns[i].formula)
    }


def _format_powers(formula: str) -> str:
    """Replace ^2 and ^3 by superscripts."""
    return re.sub(r"\^([23])(?![\w.^])", lambda power: power[1].translate(_SUPERSCRIPTS), formula)


@lru_cache(maxsize=256)
def get_column_formula(columns: Columns, index: int) -> Formula:
    """Parse the formula of column `index`, which may refer to the preceding columns."""
    formula = parse_formula(columns[index].formula, get_formula_names(columns[:index]))
    if not formula.inputs:
        raise Refusal(
            tr(
                "“{formula}” uses no column. Try one such as 1/x or x^2.",
                formula=columns[index].formula,
            )
        )
    return formula


def generate_column_name(columns: Columns, text: str) -> str:
    """Generate a name from the formula `text`, with a unit where it is simple: `T² (s²)`."""
    pattern = re.fullmatch(r"(1/)?([^^]+?)(?:\^(\d))?", text.replace("²", "^2").replace(" /", "/"))
    index = get_formula_names(columns).get(pattern[2].strip()) if pattern else None
    if pattern is None or index is None or not (unit := columns[index].unit):
        return _format_powers(text)
    power = f"{'-' if pattern[1] else ''}{pattern[3] or 1}".translate(_SUPERSCRIPTS)
    unit = unit if unit.replace("°", "").isalpha() else f"({unit})"
    return f"{_format_powers(text)} ({unit}{'' if power == '¹' else power})"


def rewrite_formula(text: str, old: Columns, new: Columns) -> str:
    """Rewrite formula `text` from the column names in `old` to those in `new`."""
    names = get_formula_names(new)

    def format_reference(index: int, original_text: str) -> str:
        if names.get(original_text.strip("[]")) == index:
            return original_text
        column = new[index]
        name = column.quantity if names.get(column.quantity) == index else column.name
        return name if name.isidentifier() else f"[{name}]"

    return substitute_names(text, get_formula_names(old), format_reference)


def evaluate_formulas(block: Block, columns: Columns) -> Block:
    """Return `block` with every formula column recomputed."""
    for index, column in enumerate(columns):
        if column.formula:
            formula = get_column_formula(columns, index)
            inputs = {i: Dual(block.cells[i].values, {}) for i in formula.inputs}
            values = formula.evaluate(inputs).value
            undefined = np.isnan(values)
            for dual in inputs.values():
                undefined &= ~np.isnan(dual.value)
            labelled_cells = Cells(values, undefined.astype(np.uint32), ("", UNDEFINED))
            cells = labelled_cells if undefined.any() else Cells(values)
            block = block.with_cells(index, cells.with_excluded(block.cells[index].excluded))
    return block


def find_input_columns(columns: Columns, index: int) -> tuple[int, ...]:
    """Return the non-formula columns that column `index` depends on, or else `index` itself."""
    if not columns[index].formula:
        return (index,)
    inputs = get_column_formula(columns, index).inputs
    return tuple(sorted({leaf for i in inputs for leaf in find_input_columns(columns, i)}))


def find_raw_column(columns: Columns, y: int) -> int | None:
    """Return the one column that the formula of `y` depends on; None if there is no such column."""
    inputs = find_input_columns(columns, y)
    return inputs[0] if columns[y].formula and len(inputs) == 1 else None


def compute_uncertainty(
    block: Block, columns: Columns, index: int, sigmas: Sequence[Sigma]
) -> FloatArray:
    """Return the σ of column `index`: as specified, or √Σ(∂f/∂xᵢ σᵢ)² over independent inputs.

    A given σ that is negative stays so, and makes a propagated one negative too.
    """
    sigma_by_column = {sigma.target_column: sigma for sigma in sigmas}
    if index in sigma_by_column:
        return _evaluate_sigma(block, sigma_by_column[index])
    contributions = _propagate_sigmas(block, columns, index, sigma_by_column)
    total: FloatArray = reduce(np.hypot, contributions.values(), np.zeros(len(block)))
    for i in contributions:
        total[_evaluate_sigma(block, sigma_by_column[i]) < 0] = -1.0
    return total


def compute_error_correlation(
    block: Block, columns: Columns, first: int, second: int, sigmas: Sequence[Sigma]
) -> FloatArray | None:
    """Return the correlation of two columns' errors; None if they share no uncertain input."""
    if not (columns[first].formula or columns[second].formula):
        return None
    sigma_by_column = {sigma.target_column: sigma for sigma in sigmas}
    a, b = (_propagate_sigmas(block, columns, i, sigma_by_column) for i in (first, second))
    if not (shared := a.keys() & b.keys()):
        return None
    sigma_a, sigma_b = (reduce(np.hypot, c.values(), np.zeros(len(block))) for c in (a, b))
    return np.asarray(sum(a[i] / sigma_a * (b[i] / sigma_b) for i in shared))


def _propagate_sigmas(
    block: Block, columns: Columns, index: int, sigma_by_column: Mapping[int, Sigma]
) -> Mapping[int, FloatArray]:
    """Return ∂f/∂xᵢ σᵢ for column `index`, by the index of each input that has a σ."""

    @cache
    def get_dual(i: int) -> Dual:
        if i in sigma_by_column:
            return Dual(block.cells[i].values, {i: _evaluate_sigma(block, sigma_by_column[i])})
        if not columns[i].formula:
            return Dual(block.cells[i].values, {})
        formula = get_column_formula(columns, i)
        return formula.evaluate({j: get_dual(j) for j in formula.inputs})

    return get_dual(index).derivatives


def _evaluate_sigma(block: Block, sigma: Sigma) -> FloatArray:
    if sigma.column is not None:
        return block.cells[sigma.column].values
    if sigma.is_percent:
        return np.abs(block.cells[sigma.target_column].values) * (sigma.value / 100)
    return np.full(len(block), sigma.value)
