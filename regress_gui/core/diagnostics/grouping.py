"""Detect a text column whose values follow different lines."""

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import Cells
from regress_gui.core.diagnostics.check import Check, CheckKind, Remedy
from regress_gui.core.diagnostics.subsample import SubsampleFit
from regress_gui.core.regression.distributions import compute_f_p_value
from regress_gui.i18n.messages import tr

_MAX_GROUPS = 100
_MIN_GROUP_SIZE = 3
_MIN_EXPLAINED_FRACTION = 0.5
_ALPHA = 1e-4


def check_grouping(subsample_fit: SubsampleFit, analysis: FitAnalysis) -> Check | None:
    """Suggest the text column whose groups' own lines explain most of the residuals."""
    table, model, sample = analysis.table, analysis.model, subsample_fit.sample
    if model.group_column is not None or not table.text_columns:
        return None
    block, residuals = table.take_rows(sample.observations.rows), subsample_fit.raw_residuals
    fractions = {
        index: _measure_explained_fraction(
            block.cells[index],
            sample.terms[int(sample.fit_intercept)],
            residuals,
            sample.sqrt_weights**2,
        )
        for index in table.text_columns
    }
    index = max(fractions, key=fractions.__getitem__)
    if fractions[index] < _MIN_EXPLAINED_FRACTION:
        return None
    name = table.columns[index].name
    remedy = Remedy.from_changes(
        tr("Fit a line per “{name}”", name=name), model, table.columns, group_column=index
    )
    return Check(
        CheckKind.GROUPS,
        tr("the points follow a different line for each value of “{name}”.", name=name),
        (),
        remedy,
    )


def _measure_explained_fraction(
    labels: Cells, t: FloatArray, residuals: FloatArray, weights: FloatArray
) -> float:
    """Return the fraction of the SSE that a line for each label explains; 0 if not significant."""
    if labels.codes is None or not labels.codes.all():
        return 0.0
    _, groups, sizes = np.unique(labels.codes, return_inverse=True, return_counts=True)
    if not 2 <= len(sizes) <= _MAX_GROUPS or sizes.min() < _MIN_GROUP_SIZE:
        return 0.0
    totals = np.bincount(groups, weights)
    dt, de = (v - (np.bincount(groups, weights * v) / totals)[groups] for v in (t, residuals))
    sum_tt = np.bincount(groups, weights * dt * dt)
    has_slope = sum_tt > 1e-12 * sum_tt.sum()
    remaining = weights @ de**2 - (np.bincount(groups, weights * dt * de) ** 2 / sum_tt).sum(
        where=has_slope
    )
    fraction, extra_df = (
        min(float(1 - remaining / (weights @ residuals**2)), 1 - 1e-15),
        2 * len(sizes) - 2,
    )
    df = len(t) - 2 * len(sizes)
    # Labels that only name the levels of x, or ranges of it, would explain any curve.
    if not (
        fraction > 0 and sum_tt.sum() > 0.1 * (weights @ (t - np.average(t, weights=weights)) ** 2)
    ):
        return 0.0
    p_value = compute_f_p_value(fraction / extra_df / ((1 - fraction) / df), extra_df, df)
    return fraction if p_value < _ALPHA else 0.0
