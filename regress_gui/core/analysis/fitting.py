"""Apply the estimator of a model to the sums, or the rows, of each group."""

from dataclasses import replace

from regress_gui.core.analysis.resolution import describe_missing_blank
from regress_gui.core.covariance.adjustment import compare_slopes_by_wald
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.estimators.registry import get_procedure
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.least_squares import (
    LEAST_SQUARES,
    compare_slopes,
)
from regress_gui.core.regression.observations import read_used_observations
from regress_gui.core.regression.resolved_model import Blank
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.statistics import SufficientStatistics, list_group_names
from regress_gui.i18n.messages import tr


def fit_groups(
    table: Table, design: Design, statistics: SufficientStatistics, progress: Progress
) -> FitResult:
    """Return the pooled fit with that of each group, all with the classical covariance."""
    procedure = get_procedure(design.model, design.columns)
    refit, fit_sums = procedure.refit, procedure.fit_sums
    pooled = fit_sums(statistics.pooled, design)
    if refit is not None:
        observations = read_used_observations(table, design.model, progress)
        pooled = refit(observations, design, pooled, progress)
        rows_by_group = dict(observations.iterate_groups())
    model, blanks = design.model, dict(design.model.blanks)
    given_blank = Blank(0.0 if blanks else model.blank_value)
    if blanks or model.blank_value:
        pooled = replace(pooled, blank=blanks.get("", given_blank))
    if model.group_column is None:
        return pooled
    groups, unfitted = {}, {}
    for name in list_group_names(statistics, table, model.group_column):
        try:
            if name not in statistics.used:
                raise Refusal(tr("All of its rows are excluded."))
            if model.blank == "standards" and name not in blanks:
                raise Refusal(describe_missing_blank(design.columns[model.x[0]]))
            fit = fit_sums(statistics.used[name], design)
            if refit is not None:
                fit = refit(observations.take_rows(rows_by_group[name]), design, fit, progress)
            groups[name] = replace(fit, blank=blanks.get(name, given_blank))
        except Refusal as refusal:
            unfitted[name] = str(refusal)
    test = None
    if len(groups) > 1 and pooled.method == LEAST_SQUARES and model.has_free_slope:
        sums = [statistics.used[name] for name in groups]
        test = (
            compare_slopes_by_wald(list(groups.values()), design)
            if refit
            else compare_slopes(sums, design)
        )
    return replace(pooled, groups=groups, unfitted_groups=unfitted, equal_slopes=test)
