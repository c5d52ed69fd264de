"""The keyword arguments of `fit` and `fit_many`."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from regress_gui.api.inputs import Data


class FitOptions(TypedDict, total=False):
    """The docstring of `fit` describes each. One that is absent or None has its default."""

    degree: int
    through_origin: bool
    through: tuple[Data, float] | None
    transform: str | None
    weights: Data
    sigma_y: Data
    sigma_x: Data
    method: str
    ratio: float | None
    group: Data
    x_range: tuple[Data, Data] | None
    steepest: int | None
    last_rows: int | None
    last_span: float | None
    segmented: bool
    replicates: bool
    categorical: str | Sequence[str] | Mapping[str, object]
    interaction: bool
    where: Data
    fixed_slope: float | None
    blank: float | str | None
    level: float
    time_unit: str
    covariance: str
    max_lag: int | None
    predict: Data
    inverse: Data
    inverse_spread: Data
    dilution: Data
    formulas: str | Sequence[str]
    x_intercept: bool
    limits: bool
    extreme_lines: bool
    compare_weights: bool
    agreement: bool
    percent_differences: bool


def validate_keywords(function_name: str, options: FitOptions) -> None:
    if unknown := options.keys() - FitOptions.__annotations__.keys():
        raise TypeError(f"{function_name}() got an unexpected keyword argument {min(unknown)!r}")
