"""Text that names a covariance other than the classical one."""

import math

from regress_gui.core.covariance.sandwich import choose_max_lag
from regress_gui.core.document.model import CovarianceType
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import Coefficient, FitResult, FTest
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


_SHORT_LABELS = {
    CovarianceType.HC3: "HC3",
    CovarianceType.HAC: "HAC",
    CovarianceType.NEWEY_WEST: tr("Newey-West"),
    CovarianceType.SCALED: tr("scaled"),
    CovarianceType.LACK_OF_FIT: tr("lack of fit"),
}


def describe_covariance(design: Design, fit: FitResult) -> str:
    """Return a clause without a full stop; "" if the errors are classical or pending."""
    max_lag = design.model.max_lag
    lag = choose_max_lag(fit.n) if max_lag is None else max_lag
    clause = _DESCRIPTIONS.get(fit.covariance_type, "").format(lag=lag)
    if not fit.has_blank_error:
        return clause
    if clause:
        return tr("{clause}, and include that of the blank", clause=clause)
    return tr("Errors include that of the blank")


def format_test_name(name: str, test: FTest) -> str:
    return f"{name} (Welch)" if test.is_welch else name


def append_covariance_name(text: str, covariance_type: CovarianceType) -> str:
    label = _SHORT_LABELS.get(covariance_type)
    return text if label is None else f"{text} ({label})"


def append_error_label(text: str, fit: FitResult | None, term: Coefficient | None = None) -> str:
    """Return `text`, which has a ±, with the name of its errors unless they are classical.

    The error of a blank is named only beside a `term` that it changes.
    """
    if fit is None or (term is not None and term.std_error is None):
        return text
    if fit.covariance_type in _SHORT_LABELS:
        return append_covariance_name(text, fit.covariance_type)
    errors = term and (term.std_error or 0.0, term.classical_std_error or 0.0)
    if fit.has_blank_error and errors and not math.isclose(*errors):
        return tr("{text} (with blank)", text=text)
    return text
