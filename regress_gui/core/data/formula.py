"""User formulas such as `T^2` or `4*pi^2/m`, with forward-mode derivatives.

The text is parsed and interpreted here, never executed. All values are floats and the length is
bounded, so evaluation time is bounded too.
"""

import ast
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.conventions import get_conventions
from regress_gui.i18n.messages import tr

MAX_LENGTH = 300

_Function = Callable[[FloatArray], FloatArray]
FUNCTIONS: dict[str, tuple[_Function, _Function]] = {
    "ln": (np.log, np.reciprocal),
    "log10": (np.log10, lambda v: 1 / (v * math.log(10))),
    "log2": (np.log2, lambda v: 1 / (v * math.log(2))),
    "exp": (np.exp, np.exp),
    "sqrt": (np.sqrt, lambda v: 0.5 / np.sqrt(v)),
    "abs": (np.abs, np.sign),
    "sin": (np.sin, np.cos),
    "cos": (np.cos, lambda v: -np.sin(v)),
    "tan": (np.tan, lambda v: 1 / np.cos(v) ** 2),
    "asin": (np.arcsin, lambda v: 1 / np.sqrt(1 - v * v)),
    "acos": (np.arccos, lambda v: -1 / np.sqrt(1 - v * v)),
    "atan": (np.arctan, lambda v: 1 / (1 + v * v)),
    "radians": (np.radians, lambda v: np.full_like(v, math.pi / 180)),
    "degrees": (np.degrees, lambda v: np.full_like(v, 180 / math.pi)),
}
"""Each function with its derivative."""

_CONSTANTS = {"pi": math.pi, "e": math.e}
OPERATOR_ALIASES = str.maketrans(
    {"^": "**", "²": "**2", "³": "**3", "×": "*", "·": "*", "÷": "/", "−": "-", "π": "pi"}
)
_Binary = Callable[[FloatArray, FloatArray], FloatArray]
# Each operator with its derivatives by the left and the right operand.
_OPERATORS: dict[type[ast.operator], tuple[_Binary, _Binary, _Binary]] = {
    ast.Add: (np.add, lambda a, _: np.ones_like(a), lambda _, b: np.ones_like(b)),
    ast.Sub: (np.subtract, lambda a, _: np.ones_like(a), lambda _, b: -np.ones_like(b)),
    ast.Mult: (np.multiply, lambda _, b: b, lambda a, _: a),
    ast.Div: (np.divide, lambda _, b: 1 / b, lambda a, b: -a / b / b),
    ast.Pow: (np.power, lambda a, b: b * a ** (b - 1), lambda a, b: a**b * np.log(a)),
}
INPUT_PREFIX = "_input"


@dataclass(frozen=True)
class Dual:
    """Values with their derivatives by each of some independent quantities."""

    value: FloatArray
    derivatives: Mapping[int, FloatArray]


@dataclass(frozen=True)
class Formula:
    """A validated formula. `inputs` are the keys of the names that it uses."""

    tree: ast.expr
    inputs: tuple[int, ...]

    def evaluate(self, inputs: Mapping[int, Dual]) -> Dual:
        """Return the value, NaN where any step is undefined, and its derivatives."""
        with np.errstate(all="ignore"):
            return _evaluate_node(self.tree, inputs)


def substitute_names(
    text: str, names: Mapping[str, int], format_name: Callable[[int, str], str]
) -> str:
    """Replace each name in `text`, bare or in [brackets], by `format_name(key, original_text)`."""
    ordered = sorted(filter(None, names), key=len, reverse=True)
    bracketed = "|".join(map(re.escape, ordered)) or "(?!)"
    bare = "|".join(re.escape(name) for name in ordered if name[0].isalpha()) or "(?!)"
    pattern = rf"\[({bracketed})\]|(?<![\w.])({bare})(?![^\W²³]|\()"
    return re.sub(pattern, lambda m: format_name(names[m[1] or m[2]], m[0]), text)


def normalize_decimal_marks(text: str, names: Iterable[str] = ()) -> str:
    """Return a typed formula or condition with a point for each decimal comma, as it is stored.

    It changes only under a decimal comma, and never in `names`, [brackets] or quotation marks.
    """
    if get_conventions().decimal_mark != ",":
        return text
    literals = [r"\[[^]]*\]", '"[^"]*"', "“[^”]*”", r"(?<![\w\]])'[^']*'"]
    literals += (re.escape(name) for name in names if "," in name and name[0].isalpha())
    pattern = "|".join([*literals, r"(?<![\w.,])(\d+),(?=\d)"])
    return re.sub(pattern, lambda match: f"{match[1]}." if match[1] else match[0], text)


def parse_formula(text: str, names: Mapping[str, int]) -> Formula:
    """Parse and validate `text`; `names` maps each allowed name to its input key."""
    if len(text) > MAX_LENGTH:
        raise Refusal(
            tr("A formula can have at most {max_length} characters.", max_length=MAX_LENGTH)
        )
    used_keys: set[int] = set()

    def insert_placeholder(key: int, _original_text: str) -> str:
        used_keys.add(key)
        return f" {INPUT_PREFIX}{key} "

    source = substitute_names(text.strip().removeprefix("="), names, insert_placeholder).translate(
        OPERATOR_ALIASES
    )
    try:
        # Anything else could only be a string, a comment, or a number that Python warns about.
        if re.search(r"[^\w\s.+\-*/()]|(?<![\w.])[\d.]+(?![\d.]|[eE][-+]?\d)[^\W\d]", source):
            raise SyntaxError
        tree = ast.parse(source.strip(), mode="eval").body
    except SyntaxError, ValueError, RecursionError:
        raise Refusal(
            tr(
                "“{text}” is not a formula. Use numbers, names, + - * / ^ and "
                "brackets, as in 2*T^2 or ln(k).",
                text=text,
            )
        ) from None
    validate_node(tree, text, names, {f"{INPUT_PREFIX}{key}" for key in used_keys})
    return Formula(tree, tuple(sorted(used_keys)))


def validate_node(node: ast.expr, text: str, names: Mapping[str, int], inputs: set[str]) -> None:
    match node:
        case ast.Constant(value=value) if type(value) in (int, float):
            return
        case ast.Name(id=name):
            if name not in inputs and name not in _CONSTANTS:
                valid_names = ", ".join(list({key: n for n, key in names.items()}.values())[:12])
                raise Refusal(
                    tr(
                        "“{name}” is not a name that this formula can use ({valid_names}).",
                        name=name,
                        valid_names=valid_names,
                    )
                )
        case ast.UnaryOp(op=ast.USub() | ast.UAdd(), operand=operand):
            validate_node(operand, text, names, inputs)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            validate_node(left, text, names, inputs)
            validate_node(right, text, names, inputs)
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
            if name.lower() == "log":
                raise Refusal(tr("“log” could mean either base. Write ln or log10."))
            if name.lower() not in FUNCTIONS:
                raise Refusal(
                    tr(
                        "“{name}” is not a function. There are: {items}.",
                        name=name,
                        items=", ".join(FUNCTIONS),
                    )
                )
            validate_node(argument, text, names, inputs)
        case _:
            raise Refusal(
                tr("“{text}” is more than arithmetic. Use + - * / ^ and functions only.", text=text)
            )


def _evaluate_node(node: ast.expr, inputs: Mapping[int, Dual]) -> Dual:
    match node:
        case ast.Constant(value=int() | float() as value):
            return Dual(np.array(float(value)), {})
        case ast.Name(id=name) if name in _CONSTANTS:
            return Dual(np.array(_CONSTANTS[name]), {})
        case ast.Name(id=name):
            return inputs[int(name.removeprefix(INPUT_PREFIX))]
        case ast.UnaryOp(op=op, operand=operand):
            a = _evaluate_node(operand, inputs)
            sign = np.array(-1.0 if isinstance(op, ast.USub) else 1.0)
            return _apply_chain_rule(sign * a.value, (a, lambda: sign))
        case ast.BinOp(left=left, op=op, right=right):
            a, b = _evaluate_node(left, inputs), _evaluate_node(right, inputs)
            apply, derivative_a, derivative_b = _OPERATORS[type(op)]
            result = apply(a.value, b.value)
            if isinstance(op, ast.Pow):  # NaN^0 and 1^NaN are 1, which would hide a blank
                result = result + 0 * a.value + 0 * b.value
            return _apply_chain_rule(
                result,
                (a, lambda: derivative_a(a.value, b.value)),
                (b, lambda: derivative_b(a.value, b.value)),
            )
        case ast.Call(func=ast.Name(id=name), args=[argument]):
            a = _evaluate_node(argument, inputs)
            function, derivative = FUNCTIONS[name.lower()]
            return _apply_chain_rule(function(a.value), (a, lambda: derivative(a.value)))
    raise AssertionError(f"unchecked {node}")


def _apply_chain_rule(value: FloatArray, *operands: tuple[Dual, Callable[[], FloatArray]]) -> Dual:
    derivatives: dict[int, FloatArray] = {}
    for operand, partial_derivative in operands:
        for key, inner in operand.derivatives.items():
            derivatives[key] = derivatives.get(key, 0.0) + partial_derivative() * inner
    return Dual(np.where(np.isfinite(value), value, np.nan), derivatives)
