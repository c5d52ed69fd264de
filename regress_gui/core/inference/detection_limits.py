"""Limits of detection and quantification, by DIN 32645 and by ICH Q2."""

import math
from dataclasses import dataclass, replace

import numpy as np

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.model import Transform, Weighting
from regress_gui.core.inference.calibration import compute_slope_uncertainty
from regress_gui.core.inference.coverage import Coverage
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_t_critical
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr

ALPHA = 0.01
K = 3


@dataclass(frozen=True)
class DetectionLimits:
    """In units of x, but for `critical_y`. `message` explains any None.

    The first five are those of DIN 32645, for α = β = 0.01, k = 3 and one reading. `lod` is
    3.3 s/m and `loq` is 10 s/m, where s is what `s_name` says.
    """

    method_sd: float | None = None
    critical_y: float | None = None
    decision_limit: float | None = None
    detection_limit: float | None = None
    quantification_limit: float | None = None
    lod: float | None = None
    loq: float | None = None
    s_name: str = ""
    message: str = ""


def compute_detection_limits(fit: FitResult, design: Design, coverage: Coverage) -> DetectionLimits:
    model = design.model
    if (
        not model.is_line
        or model.transform is not Transform.NONE
        or model.fixed_point is not None
        or model.method != LEAST_SQUARES
        or design.columns[model.x[0]].is_time
    ):
        return DetectionLimits(
            message=tr(
                "Limits of detection require a straight least-squares line of signal vs. "
                "amount, with a free intercept."
            )
        )
    try:
        compute_slope_uncertainty(fit)
    except Refusal as refusal:
        return DetectionLimits(message=str(refusal))
    if fit.no_interval_reason:
        return DetectionLimits(message=fit.no_interval_reason)
    # A limit concerns a reading less the same blank, so the error of that cancels.
    reading = fit.reading_error
    if reading.line_root is not None:
        fit = replace(fit, curve=replace(fit.curve, covariance_root=reading.line_root))
    variance = float(reading.compute_variance([np.array(coverage.minimums)])[0])
    s = (fit.curve.error_scale or 0.0) * math.sqrt(variance * coverage.lowest_variance)
    if not s or not fit.slope or (fit.is_exact and not model.weighting.is_absolute):
        return DetectionLimits(
            message=tr("Limits of detection require residual scatter, and these points have none.")
        )
    s0 = s / abs(fit.slope)
    ich_limits = DetectionLimits(lod=3.3 * s0, loq=10 * s0, s_name=tr("residual SD"))
    if reading.sd_curve is not None:
        return replace(
            ich_limits,
            s_name=tr("SD of one reading at the lowest standard"),
            message=tr("DIN 32645 assumes equal scatter at every level, and these errors do not."),
        )
    if model.weighting is not Weighting.NONE:
        return replace(
            ich_limits,
            s_name=tr("SD of one reading at the lowest standard"),
            message=tr(
                "DIN 32645 assumes equal scatter at every level, so it has no limits for a "
                "weighted fit."
            ),
        )
    curve = replace(fit.curve, covariance_root=fit.curve.error_root / math.sqrt(variance))
    return _add_din_limits(ich_limits, replace(fit, curve=curve), fit.slope, s0)


def _add_din_limits(
    ich_limits: DetectionLimits, fit: FitResult, slope: float, s0: float
) -> DetectionLimits:
    """With g(x) = √(1 + 1/n + (x − x̄)²/Q), the decision limit is s₀ t(1 − α) g(0).

    The limit of quantification solves x = k s₀ t(1 − α/2) g(x), a quadratic once squared.
    """
    curve, zero = fit.curve, [np.zeros(1)]
    g0 = math.sqrt(1 + curve.compute_fitted_variance(zero)[0])
    decision = s0 * compute_t_critical(1 - 2 * ALPHA, curve.df) * g0
    din_limits = replace(
        ich_limits,
        method_sd=s0,
        critical_y=float(curve.evaluate_at(zero)[0]) + slope * decision,
        decision_limit=decision,
        detection_limit=2 * decision,
    )
    scale = curve.scales[0]
    half_width = K * s0 * compute_t_critical(1 - ALPHA, curve.df) / scale
    h = (half_width * curve.compute_error_factor(np.array([0.0, 1.0]))) ** 2
    zero_gradient = np.array([1.0, -curve.centres[0] / scale])
    linear = -(half_width**2) * float(curve.error_root @ zero_gradient @ curve.error_root[:, 1])
    constant = (half_width * g0) ** 2
    discriminant = linear**2 + (1 - h) * constant
    if discriminant < 0 or linear + math.sqrt(discriminant) <= 0:
        return replace(
            din_limits, message=tr("The scatter is too large to quantify any amount to a third.")
        )
    return replace(
        din_limits, quantification_limit=scale * constant / (linear + math.sqrt(discriminant))
    )
