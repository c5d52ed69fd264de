"""The numbers in the derivation of a line, each with the digits that the next step needs."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from regress_gui.core.regression.result import FitResult
from regress_gui.present.explain.context import DerivationContext
from regress_gui.present.explain.rounding import (
    MIN_DIGITS,
    RoundedValue,
    get_leading_exponent,
    round_until,
    to_decimal_fraction,
)
from regress_gui.present.formatting.numbers import round_to_shortest

_SUM_INDICES = ((0, 0), (0, 1), (0, 2), (1, 2), (1, 1), (2, 2))
_SUM_DIGITS = 6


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
    decimal_sums = context.decimal_sums
    return LineSums(
        *(
            RoundedValue.from_fraction(
                decimal_sums.values[index], _SUM_DIGITS, decimal_sums.is_short_decimal[index]
            )
            for index in _SUM_INDICES
        )
    )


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
    decimal_sums, fit_intercept = context.decimal_sums, context.fit_intercept
    n, x, y, xy, xx, yy = sums = [decimal_sums.values[index] for index in _SUM_INDICES]
    keep_all_digits = [bool(decimal_sums.is_short_decimal[index]) for index in _SUM_INDICES]
    x0, y0 = context.fixed_point

    def compute_parts(*rounded_values: Fraction) -> tuple[Fraction, Fraction, Fraction]:
        """Return the numerator and denominator of m, and the total sum of squares."""
        n, x, y, xy, xx, yy = rounded_values
        return (n * xy - x * y, n * xx - x * x, yy - y * y / n) if fit_intercept else (xy, xx, yy)

    def compute_intercept(m: Fraction, n: Fraction, x: Fraction, y: Fraction) -> Fraction:
        """For a line with a fixed point, `x` and `y` are that point."""
        return (y - m * x) / (n if fit_intercept else 1)

    def compute_sse(
        total: Fraction, numerator: Fraction, denominator: Fraction, n: Fraction
    ) -> Fraction:
        return total - numerator * numerator / (denominator * (n if fit_intercept else 1))

    numerator, denominator, total = compute_parts(*sums)
    pivot = (x, y) if fit_intercept else (x0, y0)
    m, x_value = numerator / denominator, to_decimal_fraction(choose_prediction_x(context))
    b, sse = compute_intercept(m, n, *pivot), compute_sse(total, numerator, denominator, n)

    predicted = _round_prediction(m * x_value + b, total / n, yy / n)
    rounded_b = _refine_coefficient(
        context, 0, b, lambda b: predicted.matches_rounded(m * x_value + b)
    )

    def is_slope_sufficient(m: Fraction) -> bool:
        return predicted.matches_rounded(
            m * x_value + rounded_b.value
        ) and rounded_b.matches_rounded(compute_intercept(m, n, *pivot))

    rounded_m = _refine_coefficient(context, 1, m, is_slope_sufficient)
    fixed = round_until(
        [x0, y0],
        lambda x, y: fit_intercept or rounded_b.matches_rounded(y - rounded_m.value * x),
        6,
    )

    r_squared = _round_r_squared(fit, sse, total)
    rounded_sse = RoundedValue.from_fraction(
        sse, exponent=get_leading_exponent(total if r_squared else yy) - MIN_DIGITS
    )
    if r_squared is not None and not fit.is_exact:
        (rounded_sse,) = round_until([sse], lambda sse: r_squared.matches_rounded(1 - sse / total))

    def are_parts_sufficient(
        numerator: Fraction, denominator: Fraction, total: Fraction, n: Fraction = n
    ) -> bool:
        return rounded_m.matches_rounded(numerator / denominator) and (
            r_squared is None
            or (
                rounded_sse.matches_rounded(compute_sse(total, numerator, denominator, n))
                and r_squared.matches_rounded(1 - rounded_sse.value / total)
            )
        )

    is_numerator_exact = all(keep_all_digits[:4])
    is_denominator_exact = all(keep_all_digits[:2]) and keep_all_digits[4]
    rounded_parts = round_until(
        [numerator, denominator, total],
        are_parts_sufficient,
        keep_all_digits=[
            is_numerator_exact,
            is_denominator_exact,
            keep_all_digits[5] and not fit_intercept,
        ],
    )

    def are_sums_sufficient(*rounded_values: Fraction) -> bool:
        n, x, y = rounded_values[:3]
        return (
            all(
                map(
                    RoundedValue.matches_rounded,
                    rounded_parts[: 3 if r_squared else 2],
                    compute_parts(*rounded_values),
                    strict=False,
                )
            )
            and are_parts_sufficient(
                rounded_parts[0].value, rounded_parts[1].value, rounded_parts[2].value, n
            )
            and (
                not fit_intercept
                or rounded_b.matches_rounded(compute_intercept(rounded_m.value, n, x, y))
            )
        )

    rounded_sums = LineSums(*round_until(sums, are_sums_sufficient, _SUM_DIGITS, keep_all_digits))
    if not fit_intercept:  # the parts of m are the sums themselves
        rounded_parts = round_until(
            [xy, xx, yy], are_parts_sufficient, _SUM_DIGITS, keep_all_digits[3:]
        )
        rounded_sums = LineSums(rounded_sums.n, rounded_sums.x, rounded_sums.y, *rounded_parts)
    return LineSolution(
        rounded_sums,
        rounded_parts[0],
        rounded_parts[1],
        rounded_m,
        rounded_b,
        (fixed[0], fixed[1]),
        RoundedValue.from_fraction(x_value, keep_all_digits=True),
        predicted,
        rounded_parts[2],
        rounded_sse,
        r_squared,
    )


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
