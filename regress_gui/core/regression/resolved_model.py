"""A model with the settings that depend on the data, and the key of its sums."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

from regress_gui.core.document.model import ModelSpec, Sigma, Transform, Weighting

_SPEC_FIELDS = tuple(field.name for field in fields(ModelSpec))


@dataclass(frozen=True)
class Coding:
    """The indicator columns that stand for the categorical x of a resolved model.

    The model's x are then the `numeric_count` numeric ones, each factor's indicators, and for an
    interaction, each factor's indicators times each numeric x.
    """

    numeric_count: int
    columns: tuple[int, ...]
    levels: tuple[tuple[str, ...], ...]  # of each factor, the reference first
    has_interaction: bool

    def encode_point(self, numbers: Sequence[float], level_indices: Sequence[int]) -> list[float]:
        indicators = [
            float(k == index)
            for levels, index in zip(self.levels, level_indices, strict=True)
            for k in range(1, len(levels))
        ]
        return [
            *numbers,
            *indicators,
            *(x * d for x in numbers for d in indicators if self.has_interaction),
        ]

    def decode_point(self, values: Sequence[float]) -> list[float | str]:
        """Return the numbers and the levels that `values` encode."""
        point, start = list[float | str](values[: self.numeric_count]), self.numeric_count
        for levels in self.levels:
            indicators = list(values[start : start + len(levels) - 1])
            point.append(levels[indicators.index(1) + 1 if 1 in indicators else 0])
            start += len(levels) - 1
        return point


@dataclass(frozen=True)
class Blank:
    """What is subtracted from y: the mean of `count` zero standards, or for 0, a given value."""

    value: float = 0.0
    count: int = 0


class StatisticsKey(NamedTuple):
    """The settings that decide which rows are summed, and how. Equal keys give equal sums."""

    x: tuple[int, ...]
    responses: tuple[int, ...]
    degree: int
    transform: Transform
    weighting: Weighting
    sigmas: tuple[Sigma, ...]
    weight_column: int | None
    group_column: int | None
    x_range: tuple[float, float] | None
    group_starts: tuple[tuple[str, float], ...]
    where: str
    blank_value: float
    blanks: tuple[tuple[str, Blank], ...]
    coding: Coding | None


@dataclass(frozen=True, kw_only=True)
class ResolvedModel(ModelSpec[int]):
    """Its columns are indices in the table of its analysis, which has any indicator columns."""

    found_range: tuple[float, float] | None = None  # of a `fit_range` that follows the data
    group_starts: tuple[tuple[str, float], ...] = ()  # least x by group, within `found_range`
    blank_value: float = 0.0  # with groups, the mean of all their zero standards
    blanks: tuple[tuple[str, Blank], ...] = ()  # from the standards: of all rows (""), and by group
    coding: Coding | None = None

    @staticmethod
    def from_spec(model: ModelSpec) -> ResolvedModel:
        """Return `model` with nothing resolved yet."""
        return ResolvedModel(**{name: getattr(model, name) for name in _SPEC_FIELDS})

    @property
    def x_range(self) -> tuple[float, float] | None:
        return self.found_range or super().x_range

    def get_group_range(self, group: str) -> tuple[float, float] | None:
        start = dict(self.group_starts).get(group)
        return self.x_range if start is None else (start, math.inf)

    def without_range(self) -> ResolvedModel:
        return replace(self, fit_range=None, found_range=None, group_starts=())

    @cached_property
    def statistics_key(self) -> StatisticsKey:
        return StatisticsKey._make(getattr(self, name) for name in StatisticsKey._fields)
