"""Identify the quantity that a row of results shows, so that a command can act on it."""

from enum import Enum, auto
from typing import NamedTuple


class QuantityKind(Enum):
    FORMULA = auto()
    X_INTERCEPT = auto()
    PREDICTION = auto()
    SAMPLE = auto()
    INTERSECTION = auto()
    BREAKPOINT = auto()


class Quantity(NamedTuple):
    """A result of the active series, or an intersection of two series.

    `position` is its index among the results of its `kind`. `key` is the text of a formula, the x
    of a prediction, the name of a sample, or the names of the two series that intersect.
    """

    kind: QuantityKind
    position: int = 0
    key: str | tuple[float, ...] | tuple[str, str] = ""
