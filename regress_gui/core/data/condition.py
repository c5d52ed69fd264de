"""Conditions on rows, such as `QC == "ok" and T > 20`: comparisons of formulas, texts and dates."""

import ast
import operator
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

import numpy as np

from regress_gui.core.data.arrays import Mask
from regress_gui.core.data.block import Block
from regress_gui.core.data.column import Column, ColumnType, format_cell
from regress_gui.core.data.formula import (
    INPUT_PREFIX,
    MAX_LENGTH,
    OPERATOR_ALIASES,
    Dual,
    Formula,
    substitute_names,
    validate_node,
)
from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.messages import tr

_TEXT = re.compile(r"""("[^"]*"|“[^”]*”|(?<![\w\]])'[^']*')""")
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_ALIASES = {r"(?<![<>=!])=(?!=)": "==", "<>|≠": "!=", "≤": "<=", "≥": ">="}


@dataclass(frozen=True)
class Condition:
    """`inputs` are the columns that it reads. A comparison with a blank number is false."""

    inputs: tuple[int, ...]
    evaluate: Callable[[Block], Mask]


def get_condition_names(columns: Sequence[Column]) -> dict[str, int]:
    quantities = Counter(column.quantity for column in columns)
    return {c.name: i for i, c in enumerate(columns)} | {
        c.quantity: i for i, c in enumerate(columns) if quantities[c.quantity] == 1
    }


def format_column_reference(column: Column) -> str:
    return column.name if column.name.isidentifier() else f"[{column.name}]"


def rewrite_condition(text: str, old: Sequence[Column], new: Sequence[Column]) -> str:
    """Rewrite `text` from the column names in `old` to those in `new`."""
    parts, names = _TEXT.split(text), get_condition_names(new)

    def format_reference(index: int, name: str) -> str:
        return name if names.get(name.strip("[]")) == index else format_column_reference(new[index])

    parts[::2] = (
        substitute_names(p, get_condition_names(old), format_reference) for p in parts[::2]
    )
    return "".join(parts)


@lru_cache(maxsize=16)
def parse_condition(text: str, columns: tuple[Column, ...]) -> Condition:
    if len(text) > MAX_LENGTH:
        raise Refusal(
            tr("A condition can have at most {max_length} characters.", max_length=MAX_LENGTH)
        )
    parser, parts = _Parser(text, columns), _TEXT.split(text)
    parts[::2] = map(parser.normalize_code, parts[::2])
    parts[1::2] = (repr(literal[1:-1]) for literal in parts[1::2])
    try:
        if any(
            re.search(r"[^\w\s.+\-*/()<>=!]|(?<![\w.])[\d.]+(?![\d.]|[eE][-+]?\d)[^\W\d]", part)
            for part in parts[::2]
        ):
            raise SyntaxError
        tree = ast.parse("".join(parts).strip(), mode="eval").body
    except SyntaxError, ValueError, RecursionError:
        raise parser.create_syntax_error() from None
    return Condition(tuple(sorted(parser.inputs.values())), parser.compile_condition(tree))


class _Parser:
    def __init__(self, text: str, columns: tuple[Column, ...]) -> None:
        self._text, self._columns, self._names = text, columns, get_condition_names(columns)
        self.inputs: dict[str, int] = {}

    def create_syntax_error(self) -> Refusal:
        return Refusal(
            tr(
                '“{text}” is not a condition. Compare columns, as in QC == "ok" and T > 20.',
                text=self._text,
            )
        )

    def normalize_code(self, code: str) -> str:
        def insert_placeholder(index: int, _name: str) -> str:
            self.inputs[f"{INPUT_PREFIX}{index}"] = index
            return f" {INPUT_PREFIX}{index} "

        code = substitute_names(code, self._names, insert_placeholder).translate(OPERATOR_ALIASES)
        for pattern, replacement in _ALIASES.items():
            code = re.sub(pattern, replacement, code)
        return re.sub(r"(?i)\b(and|or|not)\b", lambda match: match[0].lower(), code)

    def compile_condition(self, node: ast.expr) -> Callable[[Block], Mask]:
        match node:
            case ast.BoolOp(op=op, values=values):
                tests, combine = (
                    list(map(self.compile_condition, values)),
                    np.all if isinstance(op, ast.And) else np.any,
                )
            case ast.Compare(left=left, ops=ops, comparators=rights) if all(
                type(op) in _COMPARISONS for op in ops
            ):
                tests = [
                    self._compile_comparison(a, op, b)
                    for a, op, b in zip([left, *rights], ops, rights, strict=False)
                ]
                combine = np.all
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                test = self.compile_condition(operand)
                return lambda block: ~test(block)
            case _:
                raise self.create_syntax_error()
        return lambda block: np.asarray(combine([test(block) for test in tests], axis=0))

    def _compile_comparison(
        self, left: ast.expr, op: ast.cmpop, right: ast.expr
    ) -> Callable[[Block], Mask]:
        compare = _COMPARISONS[type(op)]
        for side, other in ((left, right), (right, left)):
            if isinstance(other, ast.Constant) and isinstance(other.value, str):
                if (
                    index := self.inputs.get(side.id) if isinstance(side, ast.Name) else None
                ) is None:
                    raise Refusal(
                        tr(
                            "In “{text}”, compare “{value}” with one of the columns.",
                            text=self._text,
                            value=other.value,
                        )
                    )
                if self._columns[index].is_time and other.value:
                    constant = ast.Constant(
                        _parse_time(other.value, self._columns[index].column_type)
                    )
                    return self._compile_comparison(
                        *((left, op, constant) if side is left else (constant, op, right))
                    )
                if not isinstance(op, ast.Eq | ast.NotEq):
                    raise Refusal(
                        tr("In “{text}”, text can be compared only by == and !=.", text=self._text)
                    )
                return partial(_compare_text, index, other.value, is_equal=isinstance(op, ast.Eq))
        for side in (left, right):
            validate_node(side, self._text, self._names, set(self.inputs))
        formulas, indices = (Formula(left, ()), Formula(right, ())), self.inputs.values()

        def compare_numbers(block: Block) -> Mask:
            inputs = {index: Dual(block.cells[index].values, {}) for index in indices}
            a, b = (formula.evaluate(inputs).value for formula in formulas)
            return np.broadcast_to(compare(a, b) & ~np.isnan(a) & ~np.isnan(b), len(block))

        return compare_numbers


def _compare_text(column: int, text: str, block: Block, *, is_equal: bool) -> Mask:
    cells = block.cells[column]
    codes = np.zeros(len(cells), np.intp) if cells.codes is None else cells.codes
    matches = np.array([label == text for label in cells.labels])[codes] & (
        np.isnan(cells.values) | (codes > 0)
    )
    with suppress(ValueError):
        matches |= (codes == 0) & (cells.values == float(text)) & (format_cell(float(text)) == text)
    return np.asarray(matches == is_equal)


def _parse_time(text: str, column_type: ColumnType) -> float:
    try:
        instant = datetime.fromisoformat(
            text if column_type is ColumnType.DATE else f"1970-01-01 {text}"
        )
    except ValueError:
        raise Refusal(
            tr(
                "“{text}” is not a {column_type} such as 2024-03-01, 2024-03-01 14:30 or 14:30.",
                text=text,
                column_type=column_type.label,
            )
        ) from None
    return (instant if instant.tzinfo else instant.replace(tzinfo=UTC)).timestamp()
