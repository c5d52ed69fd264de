"""Detect collinear predictors by the variance inflation factor."""

from regress_gui.core.diagnostics.check import Check, CheckKind, Remedy
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr

MIN_VIF = 10.0


def check_collinearity(fit: FitResult, design: Design) -> Check | None:
    model = design.model
    slopes = (fit.least_squares or fit).slopes
    # Rounded, so that of two with the same VIF the later one is named.
    vif, index = max((float(f"{c.vif or 0:.6g}"), index) for index, c in enumerate(slopes))
    if len(model.x) < 2 or vif < MIN_VIF:
        return None
    name = slopes[index].term
    message = tr(
        "“{name}” nearly follows from the other x columns (VIF {vif:.3g}), so their "
        "separate effects are hard to tell apart.",
        name=name,
        vif=vif,
    )
    x = model.x[:index] + model.x[index + 1 :]
    remedy = Remedy.from_changes(tr("Try without “{name}”", name=name), model, design.columns, x=x)
    return Check(CheckKind.COLLINEAR, message, remedy=None if model.coding else remedy)
