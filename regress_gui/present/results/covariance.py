"""Text that names a covariance other than the classical one."""

from regress_gui.core.covariance.sandwich import choose_max_lag
from regress_gui.core.document.model import CovarianceType
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr

COVARIANCE_LABELS = {
    CovarianceType.AUTO: tr("Automatic"),
    CovarianceType.CLASSICAL: tr("Classical"),
    CovarianceType.HC3: tr("HC3 (robust)"),
    CovarianceType.HAC: tr("HAC (autocorrelation)"),
    CovarianceType.NEWEY_WEST: tr("Newey-West"),
}
_DESCRIPTIONS = {
    CovarianceType.HC3: tr("Errors allow for non-constant variance (HC3)"),
    CovarianceType.HAC: tr("Errors allow for autocorrelation (HAC)"),
    CovarianceType.NEWEY_WEST: tr("Errors are Newey-West, to lag {lag}"),
    CovarianceType.SCALED: tr("Errors are scaled by √(χ²/dof)"),
    CovarianceType.LACK_OF_FIT: tr("Errors use the lack-of-fit mean square"),
}


def describe_covariance(design: Design, fit: FitResult) -> str:
    """Return a clause without a full stop; "" if the covariance is classical or pending."""
    max_lag = design.model.max_lag
    lag = choose_max_lag(fit.n) if max_lag is None else max_lag
    return _DESCRIPTIONS.get(fit.covariance_type, "").format(lag=lag)
