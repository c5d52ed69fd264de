"""Formulas as trees, which typst, MathML and plain text all render. They hold no user's text.

A formula is written much as it reads: `m = {nΣxy − ΣxΣy}/{nΣx² − (Σx)²}`. Braces make a
fraction, `[a, b; c, d]` a matrix, and `<r:yᵢ − ŷᵢ>` a term that can be pointed at. A sign between
spaces is binary.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple


class Term(StrEnum):
    """What a part of a formula stands for on the plot. A row of the table goes by its number."""

    X = "x"
    Y = "y"
    POINTS = "n"
    SLOPE = "m"
    INTERCEPT = "b"
    LINE = "ŷ"
    RESIDUALS = "r"
    SSE = "SSE"
    SST = "SST"
    PREDICTION = "at"


class Node(NamedTuple):
    """A formula's parts are its sides, and theirs the runs between which a line may break."""

    kind: str
    text: str = ""
    parts: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Step:
    """Sentences and formulas under a heading. A lesson shows `term` on the plot with them."""

    title: str
    parts: Sequence[str | Node]
    term: Term | None = None


def number_steps(steps: Iterable[Step]) -> list[Step]:
    return [replace(step, title=f"{k}. {step.title}") for k, step in enumerate(steps, 1)]


_SUPERSCRIPTS, _SUBSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ"
_SCRIPTS = {"raised": (_SUPERSCRIPTS, "0123456789−T"), "lowered": (_SUBSCRIPTS, "0123456789ij")}
_TOKEN = re.compile(
    rf"(?P<relation> [=≈] )|(?P<sign> [+−×] )|(?P<close>\}}/\{{|[)\]}}>]|[,;] )|(?P<gap> +)"
    rf"|(?P<term><\w+:)|(?P<open>[(\[{{])|(?P<number>\d+(?:\.\d+)?)"
    rf"|(?P<raised>[{_SUPERSCRIPTS}]+)|(?P<lowered>[{_SUBSCRIPTS}]+)"
    r"|(?P<name>SS[ET]|RSS|det|diag|median)|(?P<sum>Σ)|(?P<letter>[A-Za-zŷȳλρσ])|(?P<mark>.)"
)
_TERMS = {term.value: term for term in Term} | {"RSS": Term.SSE, "X": Term.X, "Y": Term.Y}

_WIDE_GAP = "  "

_Tokens = deque[tuple[str, str]]


def parse_notation(notation: str) -> Node:
    """Parse `notation`. Two spaces separate list items, and lines then break only between items."""
    in_list = _WIDE_GAP in notation
    sides: list[list[list[Node]]] = [[[]]]
    for node in _parse_nodes(notation):
        if node.kind == "relation" and not in_list:
            sides.append([[]])
        elif node.text == _WIDE_GAP or (node.kind in ("sign", "gap") and not in_list):
            sides[-1].append([])
        sides[-1][-1].append(node)
    return Node(
        "formula", "", tuple(_build_row([_build_row(run) for run in side]) for side in sides)
    )


def build_table_node(rows: Sequence[tuple[str, Sequence[str]]]) -> Node:
    """Build a table from each row's term and cells: the heading first, and the totals last."""
    row_nodes = (
        Node("row", term, tuple(_build_row(_parse_nodes(cell)) for cell in row))
        for term, row in rows
    )
    return Node("table", "", tuple(row_nodes))


def format_matrix(rows: Sequence[Sequence[str]]) -> str:
    return f"[{'; '.join(', '.join(row) for row in rows)}]"


def format_subscript(index: int) -> str:
    return "".join(_SUBSCRIPTS[int(digit)] for digit in str(index))


def to_plain_text(node: Node) -> str:
    """Render `node` as one line of plain text."""
    parts = [to_plain_text(part) for part in node.parts]
    match node.kind:
        case "relation" | "sign":
            return f" {node.text} "
        case "brackets":
            return f"({''.join(parts)})"
        case "fraction":
            numerator, denominator = parts
            numerator = (
                f"({numerator})"
                if re.search(" [+−] ", re.sub(r"\(.*\)", "", numerator))
                else numerator
            )
            return (
                f"{numerator}/({denominator})"
                if re.search("[ ×]|.\\(", denominator)
                else f"{numerator}/{denominator}"
            )
        case "raised" | "lowered":
            script, normal = _SCRIPTS[node.kind]
            return parts[0] + parts[1].translate(str.maketrans(normal, script))
        case "matrix" | "table":
            return format_matrix(
                [[to_plain_text(cell) for cell in row.parts] for row in node.parts]
            )
        case "term":
            return "".join(parts)
    return node.text + "".join(parts)


def _build_row(nodes: Sequence[Node]) -> Node:
    return Node("row", "", tuple(nodes))


def _parse_nodes(notation: str) -> list[Node]:
    tokens = deque((match.lastgroup or "", match[0]) for match in _TOKEN.finditer(notation))
    return _parse_until_close(tokens, in_term=False)[0]


def _parse_until_close(tokens: _Tokens, *, in_term: bool) -> tuple[list[Node], str]:
    """Return the nodes up to the next closing delimiter or separator, and that delimiter."""
    nodes: list[Node] = []
    while tokens:
        kind, text = tokens.popleft()
        if kind == "close":
            return nodes, text
        term = None if in_term else text[1:-1] if kind == "term" else _TERMS.get(text)
        node = _parse_atom(kind, text, tokens, in_term=in_term)
        while tokens and tokens[0][0] in _SCRIPTS:
            script_kind, script = tokens.popleft()
            normal = script.translate(str.maketrans(*_SCRIPTS[script_kind]))
            inner = [Node("name", "T")] if normal == "T" else _parse_nodes(normal)
            node = Node(script_kind, "", (node, _build_row(inner)))
        nodes.append(node if term is None else Node("term", term, (node,)))
    return nodes, ""


def _parse_atom(kind: str, text: str, tokens: _Tokens, *, in_term: bool) -> Node:
    if kind == "term":
        return _build_row(_parse_until_close(tokens, in_term=True)[0])
    if text == "(":
        return Node("brackets", "", tuple(_parse_until_close(tokens, in_term=in_term)[0]))
    if text == "{":
        return Node(
            "fraction",
            "",
            tuple(_build_row(_parse_until_close(tokens, in_term=in_term)[0]) for _ in "ab"),
        )
    if text == "[":
        return Node("matrix", "", tuple(_parse_matrix_rows(tokens, in_term=in_term)))
    return Node(kind, text.strip() or text)


def _parse_matrix_rows(tokens: _Tokens, *, in_term: bool) -> Iterator[Node]:
    cells, delimiter = [], ", "
    while delimiter in (", ", "; "):
        nodes, delimiter = _parse_until_close(tokens, in_term=in_term)
        cells.append(_build_row(nodes))
        if delimiter != ", ":
            yield _build_row(cells)
            cells = []
