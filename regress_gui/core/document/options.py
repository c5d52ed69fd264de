"""The model's options: one table for the command line, the Python API, the form and projects."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, Literal

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.model import (
    DEFAULT_MODEL,
    ORIGIN,
    REQUESTABLE_COVARIANCES,
    TIME_UNITS,
    Between,
    CovarianceType,
    FixedPoint,
    FixedSlope,
    LastRows,
    LastSpan,
    ModelSpec,
    Polynomial,
    Segmented,
    Sigma,
    SteepestWindow,
    Transform,
    Transformed,
    Weighting,
)
from regress_gui.i18n.messages import tr

_WEIGHTING_RULES = {
    "1/x": Weighting.INVERSE_X,
    **dict.fromkeys(("1/x^2", "1/x²", "1/x**2"), Weighting.INVERSE_X_SQUARED),
}


@dataclass(frozen=True)
class ModelOption:
    """An option that sets one `field` of a ModelSpec, by default the field named like it.

    `name` is released: it is the keyword in Python, the key in a project and, with hyphens, the
    flag. `parse` converts a value or its text, given the name to show in an error. `metavar` is
    empty for a flag. With a `variant`, the field holds that record of the value, and `default`
    stands for any other. `axes` names the axis of each number of a pair.
    """

    name: str
    metavar: str
    help: str
    parse: Callable[[Any, str], Any]
    field: str = ""
    variant: type | None = None
    default: object = None
    axes: str = ""

    def get_value(self, model: ModelSpec[Any]) -> Any:
        value = getattr(model, self.field or self.name)
        if self.variant is None:
            return value
        if not isinstance(value, self.variant):
            return self.default
        parts = tuple(vars(value).values())
        return parts if self.axes else next(iter(parts), True)

    def is_set(self, model: ModelSpec[Any]) -> bool:
        return bool(self.get_value(model) != self.get_value(DEFAULT_MODEL))

    def apply_value[C](self, model: ModelSpec[C], value: Any) -> ModelSpec[C]:
        """Return `model` with the parsed `value`; None restores the default."""
        name = self.field or self.name
        if value == self.get_value(model):
            return model
        if value is None or (self.variant and value == self.default):
            value = getattr(DEFAULT_MODEL, name)
        elif self.variant is not None:
            value = self.variant(*(value if self.axes else [value] if self.metavar else []))
        return replace(model, **{name: value})


def _parse_number(value: Any, name: str) -> float:
    with suppress(ValueError, OverflowError):
        if isinstance(value, Real | str) and math.isfinite(number := float(value)):
            return number
    raise Refusal(tr("{name} must be a number, not {value:.40}.", name=name, value=repr(value)))


def _parse_integer(value: Any, name: str) -> int:
    with suppress(TypeError, ValueError):
        return int(value) if isinstance(value, str) else operator.index(value)
    raise Refusal(
        tr("{name} must be a whole number, not {value:.40}.", name=name, value=repr(value))
    )


def _parse_text(value: object, _name: str) -> str:
    return str(value)


def _parse_flag(value: object, _name: str) -> bool:
    return bool(value)


def _parse_pair(value: Any, name: str) -> tuple[float, float]:
    with suppress(TypeError, ValueError):
        first, second = map(float, value)
        if not (math.isnan(first) or math.isnan(second)):
            return first, second
    raise Refusal(tr("{name} must be a pair of numbers or dates.", name=name))


def _parse_choice[T: str](choices: Sequence[T], value: Any, name: str) -> T:
    if (value := value or "none") not in choices:
        raise Refusal(tr("{name} must be one of: {items}.", name=name, items=", ".join(choices)))
    return choices[choices.index(value)]


def _parse_blank(value: Any, name: str) -> float | Literal["standards"]:
    if value == "standards":
        return "standards"
    with suppress(Refusal):
        return _parse_number(value, name)
    raise Refusal(
        tr("{name} must be a number, or standards for the mean of the zero standards.", name=name)
    )


# In a stored model that sets one field twice, the later option holds.
_OPTIONS = (
    ModelOption(
        "degree",
        "N",
        tr("fit a polynomial; repeat it for one fit each"),
        _parse_integer,
        "shape",
        Polynomial,
        default=1,
    ),
    ModelOption(
        "transform",
        "KIND",
        ", ".join(list(Transform)[1:]),
        partial(_parse_choice, list(Transform)),
        "shape",
        Transformed,
        default=Transform.NONE,
    ),
    ModelOption(
        "segmented",
        "",
        tr("fit two joined lines and their breakpoint"),
        _parse_flag,
        "shape",
        Segmented,
        default=False,
    ),
    ModelOption(
        "through",
        "X,Y",
        tr("constrain the line through this point"),
        _parse_pair,
        "constraint",
        FixedPoint,
        axes="xy",
    ),
    ModelOption(
        "fixed_slope", "M", tr("fit only the intercept"), _parse_number, "constraint", FixedSlope
    ),
    ModelOption(
        "interaction", "", tr("give each level of a categorical x its own slope"), _parse_flag
    ),
    ModelOption(
        "x_range",
        "LOW,HIGH",
        tr("fit only this x range, with an empty bound unlimited; repeat it for one fit each"),
        _parse_pair,
        "fit_range",
        Between,
        axes="xx",
    ),
    ModelOption(
        "last_span",
        "WIDTH",
        tr("fit only this much of x before its end; seconds for a time"),
        _parse_number,
        "fit_range",
        LastSpan,
    ),
    ModelOption(
        "last_rows", "N", tr("fit only the last N rows"), _parse_integer, "fit_range", LastRows
    ),
    ModelOption(
        "steepest",
        "K",
        tr("fit the K consecutive x values with the steepest slope"),
        _parse_integer,
        "fit_range",
        SteepestWindow,
    ),
    ModelOption(
        "where", "CONDITION", tr('use only these rows, such as QC == "ok" and T > 20'), _parse_text
    ),
    ModelOption(
        "blank",
        "VALUE",
        tr("subtract this from y and the samples; or standards, the mean y at x = 0"),
        _parse_blank,
    ),
    ModelOption("method", "NAME", tr("the estimator, least-squares by default"), _parse_text),
    ModelOption(
        "ratio", "R", tr("for Deming: the error variance of y over that of x"), _parse_number
    ),
    ModelOption(
        "time_unit",
        "UNIT",
        tr("with dates, slope per {items}", items=", ".join(TIME_UNITS)),
        _parse_text,
    ),
    ModelOption(
        "covariance",
        "TYPE",
        tr("auto (default), classical, hc3, hac or newey-west"),
        partial(_parse_choice, REQUESTABLE_COVARIANCES),
    ),
    ModelOption("max_lag", "N", tr("the maximum lag of Newey-West errors"), _parse_integer),
    ModelOption("level", "P", tr("the confidence level of all intervals (0.95)"), _parse_number),
)
MODEL_OPTIONS = {option.name: option for option in _OPTIONS}


def format_flag(name: str) -> str:
    """Return the command line's flag for the option `name`."""
    return "--range" if name == "x_range" else f"--{name.replace('_', '-')}"


def apply_options(
    model: ModelSpec, options: Mapping[str, Any], format_name: Callable[[str], str] = str
) -> ModelSpec:
    """Return `model` with each of `options` that is not None applied.

    The keys are those of MODEL_OPTIONS, and `through_origin`; others are ignored. `format_name`
    gives an option's name in error messages.
    """
    setters = {}
    if options.get("through_origin"):
        model, setters["constraint"] = replace(model, constraint=ORIGIN), "through_origin"
    for name, option in MODEL_OPTIONS.items():
        if options.get(name) is None:
            continue
        value = option.parse(options[name], format_name(name))
        if (
            option.variant
            and value != option.default
            and setters.setdefault(option.field, name) != name
        ):
            first, second = format_name(setters[option.field]), format_name(name)
            raise Refusal(
                tr("Give either {first} or {second}, not both.", first=first, second=second)
            )
        model = option.apply_value(model, value)
    if options.get("ratio") is not None and model.method != "deming":
        raise Refusal(
            tr(
                "{ratio} applies only to Deming's method. Set {method} to deming, or "
                "omit the ratio.",
                ratio=format_name("ratio"),
                method=format_name("method"),
            )
        )
    if model.covariance is not CovarianceType.NEWEY_WEST and options.get("max_lag") is not None:
        raise Refusal(
            tr(
                "{max_lag} applies only to Newey-West errors. Set {covariance} to "
                "newey-west, or omit the lag.",
                max_lag=format_name("max_lag"),
                covariance=format_name("covariance"),
            )
        )
    has_lag = model.covariance is CovarianceType.NEWEY_WEST
    return model if has_lag else MODEL_OPTIONS["max_lag"].apply_value(model, None)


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
