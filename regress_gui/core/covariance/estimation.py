"""The covariance step, which follows estimation and leaves the coefficients unchanged."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from regress_gui.core.covariance.adjustment import (
    apply_covariance,
    compare_slopes_by_wald,
    has_excess_scatter,
    remove_errors,
    scale_by_chi_square,
)
from regress_gui.core.covariance.replicates import LackOfFit
from regress_gui.core.covariance.sandwich import (
    choose_max_lag,
    estimate_hac,
    estimate_hc3,
    estimate_newey_west,
)
from regress_gui.core.covariance.selection import Selection, select_covariance
from regress_gui.core.covariance.series import (
    ENTRY_ORDER,
    ResidualSeries,
)
from regress_gui.core.covariance.series_reader import SeriesReader
from regress_gui.core.data.arrays import RowIndices
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.table import Table
from regress_gui.core.document.model import CovarianceType, ModelSpec
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr


def needs_residuals(fit: FitResult, model: ModelSpec) -> bool:
    """Return whether the covariance of `fit` depends on a pass over the rows."""
    if fit.method != LEAST_SQUARES or not fit.df_residual or fit.is_exact:
        return False
    if model.covariance is CovarianceType.AUTO:
        return not model.weighting.is_absolute
    return model.covariance is not CovarianceType.CLASSICAL


def estimate_covariance(
    fit: FitResult, design: Design, table: Table, progress: Progress
) -> FitResult:
    """Return the classical `fit`, and each of its groups, with the model's covariance."""
    model = design.model
    reader = SeriesReader(table, design, fit.n, progress)
    if model.group_column is None:
        return _estimate_series(fit, design, reader)
    needs_rows = any(needs_residuals(group, model) for group in fit.groups.values())
    rows_by_group = dict(reader.read_all().iterate_groups()) if needs_rows else {}
    groups = {}
    for name, group in fit.groups.items():
        progress(1.0)
        observations = reader.read_all().take_rows(rows_by_group[name]) if needs_rows else None
        group_reader = SeriesReader(table, design, group.n, progress, observations)
        groups[name] = _estimate_series(group, design, group_reader)
    types = {group.covariance_type for group in groups.values()}
    # The pooled residuals follow the groups, so they are no evidence of autocorrelation.
    pooled_type = next((t for t in (CovarianceType.HAC, CovarianceType.HC3) if t in types), None)
    if model.covariance is not CovarianceType.AUTO or model.weighting.is_absolute:
        fit = _estimate_series(fit, design, reader)
    elif pooled_type is not None and needs_residuals(fit, model):
        fit = _apply_selection(fit, design, reader, Selection(pooled_type))
    if types - {CovarianceType.CLASSICAL} and fit.equal_slopes is not None:
        fit = replace(fit, equal_slopes=compare_slopes_by_wald(list(groups.values())))
    return replace(fit, groups=groups)


def _estimate_series(fit: FitResult, design: Design, reader: SeriesReader) -> FitResult:
    model = design.model
    if model.covariance is CovarianceType.AUTO and has_excess_scatter(fit):
        return scale_by_chi_square(fit, design)
    if not needs_residuals(fit, model):
        return fit
    with np.errstate(all="ignore"):
        selection = Selection(model.covariance)
        if model.covariance is CovarianceType.AUTO:
            series = ResidualSeries.from_observations(reader.read_sample(), fit)
            if not np.isfinite(series.residuals).all():
                return fit
            selection = select_covariance(series, design, partial(_read_label_codes, reader.table))
        if selection.covariance_type is CovarianceType.CLASSICAL:
            return fit
        return _apply_selection(fit, design, reader, selection)


def _apply_selection(
    fit: FitResult, design: Design, reader: SeriesReader, selection: Selection
) -> FitResult:
    model, covariance_type, df = design.model, selection.covariance_type, fit.df_residual
    term_count = len(fit.curve.independent_root)
    is_serial = covariance_type in (CovarianceType.HAC, CovarianceType.NEWEY_WEST)
    order = reader.find_order(selection.order_index) if is_serial else ENTRY_ORDER

    def read_chunks() -> Iterator[ResidualSeries]:
        return (
            ResidualSeries.from_observations(rows, fit) for rows in reader.iterate_chunks(order)
        )

    match covariance_type:
        case CovarianceType.HAC:
            adjusted = apply_covariance(
                fit, design, covariance_type, *estimate_hac(read_chunks, fit.n)
            )
            return replace(adjusted, order_index=selection.order_index)
        case CovarianceType.NEWEY_WEST:
            max_lag = choose_max_lag(fit.n) if model.max_lag is None else model.max_lag
            covariance = estimate_newey_west(read_chunks(), fit.n, term_count, max_lag)
            return apply_covariance(fit, design, covariance_type, covariance, df)
        case CovarianceType.HC3:
            if (hc3 := estimate_hc3(read_chunks())) is not None:
                return apply_covariance(fit, design, covariance_type, hc3, df)
            reason = tr("HC3 errors are undefined: one point decides a coefficient alone.")
            return remove_errors(fit, covariance_type, reason)
    parts = LackOfFit.from_series(ResidualSeries.from_observations(reader.read_all(), fit))
    if parts is None:
        return fit
    covariance = np.eye(term_count) * (parts.between / parts.between_df)
    return apply_covariance(
        fit, design, covariance_type, covariance, parts.between_df, parts.shared_fraction
    )


def _read_label_codes(table: Table, rows: RowIndices) -> Iterator[RowIndices]:
    indices = table.text_columns
    for cells in map(table.take_rows(rows).cells.__getitem__, indices) if indices else ():
        if cells.codes is not None:
            yield cells.codes.astype(np.intp)
