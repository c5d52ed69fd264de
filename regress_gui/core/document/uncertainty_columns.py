"""Recognize columns of uncertainties by their names, and offer them as error bars."""

import re
from dataclasses import replace
from functools import lru_cache

from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.document.model import DEFAULT_MODEL, ModelSpec, Sigma, Weighting

_WORD = r"(?i:err(?:or)?|unc(?:ert(?:ainty)?)?|sd|std(?:[ _.]?dev)?|sem?|sigma|fehler|误差)"
_DIFFERENCE = r"(?:[dδΔ]|(?i:delta))[ _]?(.+)"  # an uncertainty only in the unit of its target
_OF_TARGET = [
    re.compile(pattern)
    for pattern in (
        rf"(.+?)[ _.-]?{_WORD}",
        rf"(?:{_WORD}|±|\+/-)[ _.]?(?:in |of )?(.+)",
        r"(?:σ[ _]?|[use]_)(.+)",
        _DIFFERENCE,
        rf"(?:[usσδΔ]|{_WORD})\((.+?)\).*",
    )
]
_GENERIC = re.compile(
    r"(?:±|\+/-).*|.*(?:uncertaint|unsicherheit|incertitude|不确定度).*|unc|sd|sem|std[ .]*dev",
    re.I,
)
_MAX_NAME_LENGTH = 120


@lru_cache(maxsize=8)
def find_uncertainty_columns(columns: tuple[Column, ...]) -> dict[int, int | None]:
    """Map the index of each uncertainty column to that of its quantity, if there is one."""
    numeric = {i: c for i, c in enumerate(columns) if c.column_type is ColumnType.NUMBER}
    indices = {_fold_name(name): i for i, c in numeric.items() for name in (c.quantity, c.name)}
    targets: dict[int, int | None] = {}
    previous = None
    for index, column in numeric.items():
        names = column.name[:_MAX_NAME_LENGTH], column.quantity[:_MAX_NAME_LENGTH]
        matches = (pattern.fullmatch(name) for pattern in _OF_TARGET for name in names)
        candidates = (
            i
            for m in matches
            if m and (i := indices.get(_fold_name(m[1]))) is not None
            if m.re.pattern != _DIFFERENCE or column.unit in ("", columns[i].unit)
        )
        target = next((i for i in candidates if i != index), None)
        if target is not None:
            targets[index] = target
        elif _GENERIC.fullmatch(names[1]):
            targets[index] = previous
        else:
            previous = index
    return targets


def _fold_name(name: str) -> str:
    """Return a word in lower case. A symbol keeps its case, which tells T from t."""
    return name.casefold() if len(Column(name).quantity) > 2 else name


def suggest_error_bars(columns: tuple[Column, ...], model: ModelSpec) -> ModelSpec | None:
    """Return the unweighted `model` with the recognized uncertainties of y and x as its σ."""
    if model.weighting is not Weighting.NONE or model.method != DEFAULT_MODEL.method:
        return None
    sources = {
        target: index
        for index, target in reversed(find_uncertainty_columns(columns).items())
        if index not in (*model.x, model.y)
        and columns[index].unit in ("", _get_unit(columns, target))
    }
    if model.y not in sources:
        return None
    has_x = model.is_line and model.x[0] in sources
    return replace(
        model,
        weighting=Weighting.SIGMA_XY if has_x else Weighting.SIGMA_Y,
        sigmas=tuple(
            Sigma(i, sources[i]) for i in sorted((model.y, *model.x) if has_x else (model.y,))
        ),
    )


def _get_unit(columns: tuple[Column, ...], index: int | None) -> str:
    return "" if index is None else columns[index].unit
