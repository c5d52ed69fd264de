"""Text for the assumption checks and the tests on the residuals."""

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.progress import Progress
from regress_gui.core.diagnostics.residuals import compute_durbin_watson, compute_lack_of_fit
from regress_gui.core.regression.result import FitResult, FTest
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting import numbers
from regress_gui.present.results.summary import Statistic

_MIN_DF = 3


def describe_passed_checks(fit: FitResult) -> str:
    """Return the text shown when no check fails; empty for an exact fit."""
    if fit.is_exact:
        return ""
    if fit.df_residual < _MIN_DF:
        return tr("There are too few points to check the fit.")
    return tr("No sign of curvature, outliers or non-constant variance.")


def run_residual_tests(analysis: FitAnalysis, progress: Progress) -> list[Statistic]:
    """Run the Durbin-Watson and lack-of-fit tests where defined.

    Each takes a pass over the rows.
    """
    if analysis.fit is None or analysis.fit.df_residual < _MIN_DF:
        return []
    statistics = []
    if (
        statistic := compute_durbin_watson(analysis, lambda fraction: progress(fraction / 2))
    ) is not None:
        description = tr("Near 2 when each residual is unrelated to the one before.")
        statistics.append(
            Statistic(tr("Durbin-Watson"), numbers.format_significant(statistic, 3), description)
        )
    test = compute_lack_of_fit(analysis, lambda fraction: progress((1 + fraction) / 2))
    description = tr("A small p says that the residuals are larger than the replicates' scatter.")
    return statistics + format_f_test(tr("Lack-of-fit"), test, description)


def format_f_test(name: str, test: FTest | None, description: str) -> list[Statistic]:
    if test is None:
        return []
    value = f"{numbers.format_significant(test.f, 3)}, p = {numbers.format_p_value(test.p_value)}"
    return [Statistic(f"{name} F({test.df[0]}, {test.df[1]})", value, description)]
