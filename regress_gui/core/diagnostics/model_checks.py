"""Check that the data bear out a breakpoint, a steepest window or a rank interval."""

import math

import numpy as np

from regress_gui.core.covariance.selection_effects import SLOPE_CHANGE_ALPHA
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.table import Table
from regress_gui.core.diagnostics.check import Check, CheckKind, Remedy
from regress_gui.core.document.model import LINE, SteepestWindow
from regress_gui.core.estimators.common import compute_robust_sd
from regress_gui.core.estimators.registry import get_estimator
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_t_p_value
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.steepest_window import read_level_means
from regress_gui.i18n.messages import tr

_WINDOW_ALPHA = 0.05


def check_breakpoint(fit: FitResult, design: Design) -> Check | None:
    if fit.slope_change_p_value is None or fit.slope_change_p_value < SLOPE_CHANGE_ALPHA:
        return None
    message = tr(
        "the change of slope may be zero: one straight line fits about as well, so there may be "
        "no breakpoint."
    )
    return Check(
        CheckKind.BREAKPOINT,
        message,
        remedy=Remedy.from_changes(tr("Fit one line"), design.model, design.columns, shape=LINE),
    )


def check_window(fit: FitResult, design: Design, table: Table, progress: Progress) -> Check | None:
    """Test the slope of the steepest window against the noise of all rows, by Bonferroni.

    The noise comes from each point's distance to the line through its two neighbours.
    """
    model, window = design.model, design.model.fit_range
    if not (
        isinstance(window, SteepestWindow)
        and model.x_range
        and (levels := read_level_means(table, model, progress))
    ):
        return None
    x, u, v, weights = levels
    if len(x) <= window.size:
        return None
    right = (u[1:-1] - u[:-2]) / (u[2:] - u[:-2])
    distances = (1 - right) * v[:-2] + right * v[2:] - v[1:-1]
    distances /= np.sqrt(
        (1 - right) ** 2 / weights[:-2] + right**2 / weights[2:] + 1 / weights[1:-1]
    )
    noise = compute_robust_sd(distances) or math.sqrt(np.mean(distances**2))
    is_inside = (x >= model.x_range[0]) & (x <= model.x_range[1])
    offsets = u[is_inside] - np.average(u[is_inside], weights=weights[is_inside])
    weighted = weights[is_inside] * offsets
    t = abs(weighted @ v[is_inside]) / np.sqrt(weighted @ offsets) / noise
    # The median of overlapping distances is worth about a third as many independent values.
    p_value = compute_t_p_value(t, max(len(distances) / 3, fit.df_residual))
    if p_value * (len(x) - window.size + 1) < _WINDOW_ALPHA:
        return None
    message = tr("this window is no steeper than the steepest that noise alone would give.")
    remedy = Remedy.from_changes(tr("Fit all points"), model, design.columns, fit_range=None)
    return Check(CheckKind.STEEPEST, message, remedy=remedy)


def check_ties(fit: FitResult, design: Design) -> Check | None:
    tie_remedy = get_estimator(design.model).tie_remedy
    if not (fit.no_interval_reason and tie_remedy) or isinstance(
        design.model.fit_range, SteepestWindow
    ):
        return None
    label, method = tie_remedy
    message = tr("many pairs of points have exactly the same slope, which biases the median.")
    remedy = Remedy.from_changes(label, design.model, design.columns, method=method)
    return Check(CheckKind.TIES, message, remedy=remedy)
