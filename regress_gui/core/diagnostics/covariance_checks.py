"""Make the checks say what the covariance allows for."""

from dataclasses import replace

from regress_gui.core.covariance.adjustment import has_excess_scatter
from regress_gui.core.diagnostics.check import Check, CheckKind
from regress_gui.core.document.model import CovarianceType
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.conventions import localize_number
from regress_gui.i18n.messages import tr

_FINDINGS = {
    CheckKind.AUTOCORRELATION: tr("neighbouring rows are not independent."),
    CheckKind.HETEROSCEDASTICITY: tr(
        "the scatter is larger where the points weigh most on the line."
    ),
    CheckKind.LACK_OF_FIT: (
        tr(
            "the replicates at each x agree with each other better than with the line, as if they "
            "shared an error."
        )
    ),
}
_CAUSES = CheckKind.GROUPS, CheckKind.CURVE, CheckKind.OUTLIER, CheckKind.LEVERAGE
_KINDS = {
    CovarianceType.HAC: CheckKind.AUTOCORRELATION,
    CovarianceType.NEWEY_WEST: CheckKind.AUTOCORRELATION,
    CovarianceType.HC3: CheckKind.HETEROSCEDASTICITY,
    CovarianceType.LACK_OF_FIT: CheckKind.LACK_OF_FIT,
}
_ACTIONS = {
    CovarianceType.HAC: tr("The standard errors allow for this (HAC)."),
    CovarianceType.NEWEY_WEST: (
        tr("The Newey-West errors allow for this, but only in part if it is strong.")
    ),
    CovarianceType.HC3: tr("The standard errors allow for this (HC3)."),
    CovarianceType.LACK_OF_FIT: tr("The standard errors use the lack-of-fit mean square."),
}


def describe_adjustments(
    checks: list[Check], fit: FitResult, model: ResolvedModel, group_count: int
) -> list[Check]:
    """Return `checks` with the finding behind the covariance of `fit`, and its consequence."""
    if fit.covariance_type is CovarianceType.SCALED or has_excess_scatter(fit, group_count):
        checks = [*checks, _build_chi_square_check(fit)]
    if (kind := _KINDS.get(fit.covariance_type)) is None:
        return [_append_warning(check) for check in checks]
    if kind is CheckKind.LACK_OF_FIT:  # these tests take replicates to be independent
        checks = [c for c in checks if c.kind not in (CheckKind.CURVE, CheckKind.AUTOCORRELATION)]
    kinds = [check.kind for check in checks]
    if model.covariance is CovarianceType.AUTO and kind not in kinds:
        cause = next((k for k in kinds if k in _CAUSES), None)
        if cause and kind is not CheckKind.LACK_OF_FIT:
            action = tr(
                "Because of this, the standard errors are {covariance}.",
                covariance=fit.covariance_type.upper(),
            )
            return [
                replace(c, message=f"{c.message} {action}") if c.kind is cause else c
                for c in checks
            ]
        checks = [*checks, Check(kind, _FINDINGS[kind])]
    return [
        replace(check, message=f"{check.message} {_ACTIONS[fit.covariance_type]}")
        if check.kind is kind
        else _append_warning(check)
        for check in checks
    ]


def _append_warning(check: Check) -> Check:
    if check.kind is not CheckKind.AUTOCORRELATION:
        return check
    return replace(
        check,
        message=tr("{message} The standard errors do not allow for this.", message=check.message),
    )


def _build_chi_square_check(fit: FitResult) -> Check:
    factor = localize_number(f"{fit.residual_sd or 0.0:.3g}")
    action = ""
    if fit.covariance_type is CovarianceType.SCALED:
        action = tr("The standard errors are multiplied by {factor}.", factor=factor)
    elif fit.covariance_type is CovarianceType.CLASSICAL:
        action = tr("The standard errors are too small.")
    message = tr(
        "the scatter is {factor} times what the error bars say, by χ². {action}",
        factor=factor,
        action=action,
    )
    return Check(CheckKind.CHI_SQUARE, message.rstrip())
