"""The SSE of any line as a function of m and b, computed from the sums alone."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from regress_gui.core.analysis.series import Series
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.model import Transform
from regress_gui.core.estimators.registry import get_estimator
from regress_gui.core.regression.precision import compute_sqrt, to_float
from regress_gui.i18n.messages import tr
from regress_gui.present.explain.context import DerivationContext
from regress_gui.present.explain.derivation import describe_missing_context
from regress_gui.present.explain.notation import Node, Step, parse_notation
from regress_gui.present.explain.rounding import RoundedValue, format_result, to_decimal_fraction
from regress_gui.present.formatting.numbers import format_significant, round_to_shortest


@dataclass(frozen=True)
class Line:
    """y = m x + b, with x as in the equation."""

    m: float
    b: float

    @staticmethod
    def from_point(m: float, x: float, y: float, m_tolerance: float, y_tolerance: float) -> Line:
        """Return the line with the fewest digits near the slope `m` and the point (`x`, `y`)."""
        m = round_to_shortest(m, m_tolerance)
        return Line(m, round_to_shortest(y - m * x, y_tolerance))

    def evaluate_at[T: (float, FloatArray)](self, x: T) -> T:
        return self.m * x + self.b


@dataclass(frozen=True, eq=False)
class SseSurface:
    context: DerivationContext

    @staticmethod
    def from_series(series: Series) -> SseSurface | str:
        """Return the surface of `series`, or a sentence that says why there is none."""
        model, figure = series.model, series.analysis.document.figure
        if (context := DerivationContext.from_series(series)) is None:
            return describe_missing_context(series)
        is_free_line = model.is_line and model.transform is Transform.NONE and context.fit_intercept
        if not is_free_line or get_estimator(model).refit:
            return tr(
                "A manual fit is compared with a straight least-squares line whose intercept is "
                "free. Choose that in the Fit tab."
            )
        if figure.log_x or figure.log_y:
            return tr("A manual fit needs linear axes. Turn off the log axes in the View menu.")
        return context.series.error_message if context.fit is None else SseSurface(context)

    @cached_property
    def total_weight(self) -> Fraction:
        """n, or Σw."""
        return Fraction(self.context.decimal_sums.values[0, 0])

    @cached_property
    def mean(self) -> tuple[Fraction, Fraction]:
        _, x, y = self.context.decimal_sums.values[0] / self.total_weight
        return x, y

    @cached_property
    def centred(self) -> tuple[Fraction, Fraction, Fraction]:
        """The sums of x², xy and y², about the means."""
        sums, (x, y), n = self.context.decimal_sums.values, self.mean, self.total_weight
        return sums[1, 1] - n * x * x, sums[1, 2] - n * x * y, sums[2, 2] - n * y * y

    @cached_property
    def standard_deviations(self) -> tuple[float, float]:
        """The standard deviations of x and y; for constant y, a fraction of its magnitude."""
        xx, _, yy = self.centred
        x_sd, y_sd = compute_sqrt(xx / self.total_weight), compute_sqrt(yy / self.total_weight)
        return x_sd, y_sd or abs(float(self.mean[1])) / 10 or 1

    @cached_property
    def best_line(self) -> Line:
        m = self.centred[1] / self.centred[0]
        return Line(to_float(m), to_float(self.mean[1] - m * self.mean[0]))

    @property
    def initial_line(self) -> Line:
        """The initial manual line: horizontal, near the mean of y."""
        return Line.from_point(0, 0, float(self.mean[1]), 0, self.standard_deviations[1] / 4)

    @cached_property
    def minimum_sse(self) -> Fraction:
        xx, xy, yy = self.centred
        fit = self.context.fit
        return Fraction(0) if fit is not None and fit.is_exact else yy - xy * xy / xx

    def compute_sse(self, line: Line) -> Fraction:
        (xx, xy, yy), m = self.centred, to_decimal_fraction(line.m)
        return max(
            yy
            - 2 * m * xy
            + m * m * xx
            + self.total_weight * self._compute_mean_residual(line) ** 2,
            self.minimum_sse,
        )

    def compute_gradient(self, line: Line) -> tuple[Fraction, Fraction]:
        """Return ∂SSE/∂m and ∂SSE/∂b at `line`."""
        xx, xy, _ = self.centred
        by_b = -2 * self.total_weight * self._compute_mean_residual(line)
        return -2 * (xy - to_decimal_fraction(line.m) * xx) + self.mean[0] * by_b, by_b

    def format_sse_pair(self, line: Line) -> tuple[str, str]:
        """Format the SSE of `line` and the minimum SSE, with enough digits to distinguish them."""
        pair = to_float(self.compute_sse(line)), to_float(self.minimum_sse)
        for digits in range(4, 9):
            manual_text, minimum_text = (format_significant(value, digits) for value in pair)
            if manual_text != minimum_text:
                return manual_text, minimum_text
        return format_significant(pair[0]), format_significant(pair[1])

    def to_x[T: (float, FloatArray)](self, plotted: T) -> T:
        """Convert the table's x to the equation's, which differ for times."""
        design = self.context.design
        return (plotted - design.origins[0]) / design.units[0]

    def explain_gradient(self, line: Line) -> list[Step]:
        """Explain each partial derivative, and the direction that reduces SSE."""
        sum_symbol = "Σwᵢ" if self.context.is_weighted else "Σ"
        slopes = self.compute_gradient(line)
        parts: list[str | Node] = []
        for name, factor, slope in zip("mb", ("xᵢ", ""), slopes, strict=True):
            derivative = f"{{∂SSE}}/{{∂{name}}} = −2{sum_symbol}{factor}rᵢ"
            move = (
                tr("Positive: lower {name}, and SSE falls.", name=name)
                if slope > 0
                else tr("Negative: raise {name}, and SSE falls.", name=name)
            )
            parts += [
                parse_notation(f"{derivative} {format_result(RoundedValue.from_fraction(slope))}"),
                move if slope else tr("Zero: no change in {name} alone can help.", name=name),
            ]
        if not any(slopes):
            parts.append(tr("Both are zero. This is the best-fit line."))
        return [Step("", parts)]

    def compute_sse_ratio(self, line: Line) -> float:
        """Return the minimum SSE divided by that of `line`: 1 for the best-fit line."""
        sse = self.compute_sse(line)
        return to_float(self.minimum_sse / sse) if sse else 1.0

    def _compute_mean_residual(self, line: Line) -> Fraction:
        return (
            self.mean[1] - to_decimal_fraction(line.m) * self.mean[0] - to_decimal_fraction(line.b)
        )
