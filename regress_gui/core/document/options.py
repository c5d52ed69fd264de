"""Model options, parsed once for the Python API, the command line and the window's form."""

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.model import (
    REQUESTABLE_COVARIANCES,
    CovarianceType,
    ModelSpec,
    Sigma,
    Transform,
    Weighting,
)
from regress_gui.i18n.messages import tr

_WEIGHTING_RULES = {
    "1/x": Weighting.INVERSE_X,
    **dict.fromkeys(("1/x^2", "1/x²", "1/x**2"), Weighting.INVERSE_X_SQUARED),
}


def _parse_number(value: object, name: str) -> float:
    if not isinstance(value, Real):
        raise Refusal(tr("{name} must be a number, not {value:.40}.", name=name, value=repr(value)))
    return float(value)


def _parse_integer(value: Any, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise Refusal(
            tr("{name} must be a whole number, not {value:.40}.", name=name, value=repr(value))
        ) from None


def _parse_name(value: object, _name: str) -> str:
    return str(value)


def _parse_transform(value: Any, name: str) -> Transform:
    try:
        return Transform(value or Transform.NONE)
    except ValueError:
        raise Refusal(
            tr("{name} must be one of: {items}.", name=name, items=", ".join(Transform))
        ) from None


def _parse_covariance(value: Any, name: str) -> CovarianceType:
    if value not in REQUESTABLE_COVARIANCES:
        raise Refusal(
            tr(
                "{name} must be one of: {items}.",
                name=name,
                items=", ".join(REQUESTABLE_COVARIANCES),
            )
        )
    return CovarianceType(value)


def parse_blank(value: Any, name: str) -> float | Literal["standards"]:
    if value == "standards":
        return "standards"
    with suppress(TypeError, ValueError):
        if math.isfinite(number := float(value)):
            return number
    raise Refusal(
        tr("{name} must be a number, or standards for the mean of the zero standards.", name=name)
    )


SCALAR_OPTIONS: dict[str, Callable[[Any, str], Any]] = {
    "degree": _parse_integer,
    "transform": _parse_transform,
    "method": _parse_name,
    "ratio": _parse_number,
    "time_unit": _parse_name,
    "level": _parse_number,
    "covariance": _parse_covariance,
    "max_lag": _parse_integer,
    "steepest": _parse_integer,
    "last_rows": _parse_integer,
    "last_span": _parse_number,
    "where": _parse_name,
    "fixed_slope": _parse_number,
    "blank": parse_blank,
}
"""The parser of each option that sets the ModelSpec field of the same name."""

MOVING_RANGES = ("steepest", "last_rows", "last_span")
FLAG_OPTIONS = ("segmented", "interaction")


def apply_options(
    model: ModelSpec, options: Mapping[str, Any], format_name: Callable[[str], str] = str
) -> ModelSpec:
    """Return `model` with each of `options` that is not None applied.

    The keys are those of SCALAR_OPTIONS and FLAG_OPTIONS, `through`, `through_origin` and
    `x_range`; others are ignored. `format_name` gives an option's name in error messages.
    """
    specified = {name: value for name, value in options.items() if value is not None}
    changes = {
        name: parse_value(specified[name], format_name(name))
        for name, parse_value in SCALAR_OPTIONS.items()
        if name in specified
    }
    flags: dict[str, Any] = {name: True for name in FLAG_OPTIONS if specified.get(name)}
    if changes := {k: v for k, v in (changes | flags).items() if v != getattr(model, k)}:
        model = replace(model, **changes)
    if ranges := [name for name in ("x_range", *MOVING_RANGES) if name in specified]:
        if len(ranges) > 1:
            raise Refusal(
                tr("{ranges} chooses the range, so give no other.", ranges=format_name(ranges[-1]))
            )
        unset: dict[str, Any] = {
            name: None for name in ("x_range", *MOVING_RANGES) if name not in ranges
        }
        model = replace(model, **unset)
    if "ratio" in specified and model.method != "deming":
        raise Refusal(
            tr(
                "{ratio} applies only to Deming's method. Set {method} to deming, or "
                "omit the ratio.",
                ratio=format_name("ratio"),
                method=format_name("method"),
            )
        )
    if model.covariance is not CovarianceType.NEWEY_WEST:
        if "max_lag" in specified:
            raise Refusal(
                tr(
                    "{max_lag} applies only to Newey-West errors. Set {covariance} to "
                    "newey-west, or omit the lag.",
                    max_lag=format_name("max_lag"),
                    covariance=format_name("covariance"),
                )
            )
        model = model if model.max_lag is None else replace(model, max_lag=None)
    fixed_point = specified.get("through", model.fixed_point)
    if specified.get("through_origin"):
        if "through" in specified:
            raise Refusal(
                tr(
                    "Give either {through_origin} or {through}: a line can be forced "
                    "through only one point.",
                    through_origin=format_name("through_origin"),
                    through=format_name("through"),
                )
            )
        fixed_point = (0.0, 0.0)
    x_range = specified.get("x_range", model.x_range)
    if (fixed_point, x_range) == (model.fixed_point, model.x_range):
        return model
    return replace(model, fixed_point=fixed_point, x_range=x_range)


def parse_weighting_rule(text: str) -> Weighting | None:
    """Parse a rule such as `1/x^2`; return None for any other `text`."""
    return _WEIGHTING_RULES.get(text.replace(" ", ""))


def parse_constant_sigma(
    target_column: int, text: str, name: str, parse_number: Callable[[str], Any] = float
) -> Sigma:
    """Parse an uncertainty such as `0.5` or `2%`. `name` identifies it in error messages."""
    text = text.strip()
    try:
        value = float(parse_number(text.removesuffix("%")))
    except ValueError:
        raise Refusal(
            tr(
                "{name} is “{text}”, which is not an uncertainty. Give a column, a number, or a "
                'percentage such as "5%".',
                name=name,
                text=text,
            )
        ) from None
    if not 0 < value < math.inf:
        raise Refusal(tr("{name} must be above zero, and it is {text}.", name=name, text=text))
    return Sigma(target_column, value=value, is_percent=text.endswith("%"))
