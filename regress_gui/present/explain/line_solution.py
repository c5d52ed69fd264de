"""The numbers in the derivation of a line, each with the digits that the next step needs."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from regress_gui.core.regression.result import FitResult
from regress_gui.present.explain.context import DerivationContext
from regress_gui.present.explain.decimal_sums import SUM_DIGITS
from regress_gui.present.explain.rounding import (
    MIN_DIGITS,
    RoundedValue,
    get_leading_exponent,
    round_until,
    to_decimal_fraction,
)
from regress_gui.present.formatting.numbers import round_to_shortest

_SUM_INDICES = ((0, 0), (0, 1), (0, 2), (1, 2), (1, 1), (2, 2))


@dataclass(frozen=True)
class LineSums:
    """With weights, `n` is Σw and each of the others has a w in it."""

    n: RoundedValue
    x: RoundedValue
    y: RoundedValue
    xy: RoundedValue
    xx: RoundedValue
    yy: RoundedValue


@dataclass(frozen=True)
class LineSolution:
    """m = numerator/denominator, and the line gives `predicted` at `x_value`."""

    sums: LineSums
    numerator: RoundedValue
    denominator: RoundedValue
    m: RoundedValue
    b: RoundedValue
    fixed_point: tuple[RoundedValue, RoundedValue]
    x_value: RoundedValue
    predicted: RoundedValue
    sst: RoundedValue
    sse: RoundedValue
    r_squared: RoundedValue | None


def round_line_sums(context: DerivationContext) -> LineSums:
    """Round the sums of data that give no line."""
    return LineSums(*map(context.decimal_sums.round_entry, _SUM_INDICES))


def choose_prediction_x(context: DerivationContext) -> float:
    """Return the first x to predict at, or else a round one within the data, in the fit's units."""
    sums, design = context.decimal_sums.values, context.design
    prediction_points = context.series.analysis.queries.predict_at
    (origin,), (unit,) = design.origins, design.units
    if prediction_points and not context.model.transform.is_log_x:
        return (prediction_points[0][0] - origin) / unit
    mean = sums[0, 1] / sums[0, 0]
    variance = sums[1, 1] / sums[0, 0] - mean**2
    scale = 10.0 ** (get_leading_exponent(variance) / 2) if variance > 0 else 0.0
    return round_to_shortest(float(mean + context.fixed_point[0]) + scale / 2, scale / 2)


def solve_line(context: DerivationContext, fit: FitResult) -> LineSolution:
    """Round the results, and then the values that they are computed from."""
    n, x, y, _, _, yy = sums = [context.decimal_sums.values[index] for index in _SUM_INDICES]
    numerator, denominator, total = parts = _compute_parts(context, *sums)
    x0, y0 = (x / n, y / n) if context.fit_intercept else context.fixed_point
    m, x_value = numerator / denominator, to_decimal_fraction(choose_prediction_x(context))
    b, sse = y0 - m * x0, _compute_sse(context, *parts, n)
    predicted = _round_prediction(m * x_value + b, total / n, yy / n)
    rounded_b = _refine_coefficient(
        context, 0, b, lambda b: predicted.matches_rounded(m * x_value + b)
    )
    rounded_m = _refine_coefficient(
        context,
        1,
        m,
        lambda m: (
            predicted.matches_rounded(m * x_value + rounded_b.value)
            and rounded_b.matches_rounded(y0 - m * x0)
        ),
    )
    fixed_point = round_until(
        context.fixed_point,
        lambda x, y: context.fit_intercept or rounded_b.matches_rounded(y - rounded_m.value * x),
        6,
    )
    r_squared = _round_r_squared(fit, sse, total)
    rounded_sse = RoundedValue.from_fraction(
        sse, exponent=get_leading_exponent(total if r_squared else yy) - MIN_DIGITS
    )
    if r_squared is not None and not fit.is_exact:
        (rounded_sse,) = round_until([sse], lambda sse: r_squared.matches_rounded(1 - sse / total))
    rounded_sums, rounded_parts = _round_inputs(
        context, rounded_m, rounded_b, rounded_sse, r_squared
    )
    return LineSolution(
        rounded_sums,
        rounded_parts[0],
        rounded_parts[1],
        rounded_m,
        rounded_b,
        (fixed_point[0], fixed_point[1]),
        RoundedValue.from_fraction(x_value, keep_all_digits=True),
        predicted,
        rounded_parts[2],
        rounded_sse,
        r_squared,
    )


def _compute_parts(
    context: DerivationContext, *sums: Fraction
) -> tuple[Fraction, Fraction, Fraction]:
    """Return the numerator and denominator of m, and the total sum of squares."""
    n, x, y, xy, xx, yy = sums
    return (
        (n * xy - x * y, n * xx - x * x, yy - y * y / n) if context.fit_intercept else (xy, xx, yy)
    )


def _compute_sse(
    context: DerivationContext,
    numerator: Fraction,
    denominator: Fraction,
    total: Fraction,
    n: Fraction,
) -> Fraction:
    return total - numerator * numerator / (denominator * (n if context.fit_intercept else 1))


def _round_inputs(
    context: DerivationContext,
    m: RoundedValue,
    b: RoundedValue,
    sse: RoundedValue,
    r_squared: RoundedValue | None,
) -> tuple[LineSums, list[RoundedValue]]:
    """Round the sums and the result of `_compute_parts`, so that they give the other arguments."""
    sums = [context.decimal_sums.values[index] for index in _SUM_INDICES]
    is_short = [bool(context.decimal_sums.is_short_decimal[index]) for index in _SUM_INDICES]

    def are_parts_sufficient(
        numerator: Fraction, denominator: Fraction, total: Fraction, n: Fraction = sums[0]
    ) -> bool:
        return m.matches_rounded(numerator / denominator) and (
            r_squared is None
            or (
                sse.matches_rounded(_compute_sse(context, numerator, denominator, total, n))
                and r_squared.matches_rounded(1 - sse.value / total)
            )
        )

    parts = round_until(
        _compute_parts(context, *sums),
        are_parts_sufficient,
        keep_all_digits=[
            all(is_short[:4]),
            all(is_short[:2]) and is_short[4],
            is_short[5] and not context.fit_intercept,
        ],
    )

    def are_sums_sufficient(*rounded_values: Fraction) -> bool:
        (n, x, y), computed = rounded_values[:3], _compute_parts(context, *rounded_values)
        return (
            all(parts[k].matches_rounded(computed[k]) for k in range(3 if r_squared else 2))
            and are_parts_sufficient(parts[0].value, parts[1].value, parts[2].value, n)
            and (not context.fit_intercept or b.matches_rounded((y - m.value * x) / n))
        )

    rounded_sums = round_until(sums, are_sums_sufficient, SUM_DIGITS, is_short)
    if not context.fit_intercept:  # the parts of m are the sums themselves
        rounded_sums[3:] = parts = round_until(
            sums[3:], are_parts_sufficient, SUM_DIGITS, is_short[3:]
        )
    return LineSums(*rounded_sums), parts


def _refine_coefficient(
    context: DerivationContext, k: int, value: Fraction, is_sufficient: Callable[[Fraction], bool]
) -> RoundedValue:
    """Round coefficient `k` as in the equation, adding digits until `is_sufficient` accepts it."""
    default = context.round_coefficient(k, value)
    if is_sufficient(default.value):
        return default
    return round_until(
        [value], lambda v: default.matches_rounded(v) and is_sufficient(v), context.estimates[k][1]
    )[0]


def _round_prediction(value: Fraction, variance: Fraction, mean_square: Fraction) -> RoundedValue:
    """Round `value` finely enough to locate it among the y values, but no finer than they are."""
    scale = get_leading_exponent(variance if variance > mean_square / 10**28 else mean_square) // 2
    exponent = min(get_leading_exponent(value) - MIN_DIGITS + 1, scale - 2)
    return RoundedValue.from_fraction(value, exponent=max(exponent, scale - 6))


def _round_r_squared(fit: FitResult, sse: Fraction, total: Fraction) -> RoundedValue | None:
    """Round R² as the headline does."""
    if fit.r_squared is None or total <= 0:
        return None
    gap = 0 if fit.is_exact else max(get_leading_exponent(sse / total), -15)
    return RoundedValue.from_fraction(1 - sse / total, exponent=min(-MIN_DIGITS, gap))
