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
from regress_gui.core.covariance.blank import propagate_blank
from regress_gui.core.covariance.drift import estimate_drift
from regress_gui.core.covariance.observation_reader import ObservationReader
from regress_gui.core.covariance.replicates import LackOfFit
from regress_gui.core.covariance.sandwich import (
    Covariance,
    choose_max_lag,
    estimate_hac,
    estimate_hc3,
    estimate_newey_west,
)
from regress_gui.core.covariance.scatter import compute_least_df, fit_scatter
from regress_gui.core.covariance.selection import (
    Selection,
    could_be_chance,
    extend_majority,
    select_covariance,
)
from regress_gui.core.covariance.selection_effects import profile_breakpoint, remove_window_tests
from regress_gui.core.covariance.series import ENTRY_ORDER, ResidualSeries, RowOrder
from regress_gui.core.covariance.variances import can_pool_scatter
from regress_gui.core.data.arrays import RowIndices
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.table import Table
from regress_gui.core.document.model import CovarianceType, SteepestWindow
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult, ReadingError
from regress_gui.i18n.messages import tr

_CLASSICAL = Selection(CovarianceType.CLASSICAL)
_MAX_COSINE_TERMS = 2


def needs_residuals(fit: FitResult, model: ResolvedModel) -> bool:
    """Return whether the covariance of `fit` depends on a pass over the rows."""
    if fit.method != LEAST_SQUARES or not fit.df_residual or fit.is_exact:
        return False
    if model.covariance is CovarianceType.AUTO:
        return not model.weighting.is_absolute
    return model.covariance is not CovarianceType.CLASSICAL


def uses_cosines(model: ResolvedModel) -> bool:
    """Return whether the HAC errors of single coefficients are those of the cosines.

    These cannot resolve many terms, nor a level or a segment that fills a short stretch of rows.
    """
    return (
        model.coding is None and not model.has_breakpoint and model.term_count <= _MAX_COSINE_TERMS
    )


def estimate_covariance(
    fit: FitResult, design: Design, table: Table, cache: AnalysisCache, progress: Progress
) -> FitResult:
    """Return the classical `fit`, and each of its groups, with the model's covariance."""
    model = design.model
    reader = ObservationReader(table, design, fit.n, progress)
    if model.group_column is None:
        return estimate_series_covariance(fit, design, reader, cache)
    groups = _estimate_groups(fit.groups, design, reader, cache, progress)
    if model.covariance is not CovarianceType.AUTO or model.weighting.is_absolute:
        selection = _select_for_series(fit, design, reader, cache)
    else:
        # The pooled residuals follow the groups, so they are no evidence of autocorrelation.
        types = {group.covariance_type for group in groups.values()}
        robust = (Selection(t) for t in (CovarianceType.HAC, CovarianceType.HC3) if t in types)
        selection = next(robust, _CLASSICAL) if needs_residuals(fit, model) else _CLASSICAL
    fit = replace(_finish_series(fit, design, reader, selection), groups=groups)
    has_shifted_slopes = design.fixed_point and any(g.has_blank_error for g in groups.values())
    if fit.equal_slopes is None or (
        can_pool_scatter(groups.values(), model) and not has_shifted_slopes
    ):
        return fit
    if test := compare_slopes_by_wald(list(groups.values()), design):
        return replace(fit, equal_slopes=test)
    reason = tr("Equal slopes cannot be tested: each group needs its own errors, and one has none.")
    return replace(fit, equal_slopes=None, undefined=fit.undefined | {"equal_slopes": reason})


def estimate_series_covariance(
    fit: FitResult, design: Design, reader: ObservationReader, cache: AnalysisCache | None = None
) -> FitResult:
    """Return the classical `fit` of the rows of `reader` with the model's covariance."""
    selection = _select_for_series(fit, design, reader, cache or AnalysisCache())
    return _finish_series(fit, design, reader, selection)


def _estimate_groups(
    groups: dict[str, FitResult],
    design: Design,
    reader: ObservationReader,
    cache: AnalysisCache,
    progress: Progress,
) -> dict[str, FitResult]:
    """If no more groups show a fault than chance would give, each needs stronger evidence."""
    model = design.model
    needs_rows = (
        model.has_breakpoint
        or model.blanks
        or any(needs_residuals(g, model) for g in groups.values())
    )
    rows_by_group = dict(reader.read_all().iterate_groups()) if needs_rows else {}

    def create_reader(name: str) -> ObservationReader:
        progress(1.0)
        observations = reader.read_all().take_rows(rows_by_group[name]) if needs_rows else None
        return ObservationReader(reader.table, design, groups[name].n, progress, observations)

    def select_for_group(name: str, group_count: int = 1) -> Selection:
        return _select_for_series(groups[name], design, create_reader(name), cache, group_count)

    selections = {
        name: selection for name in groups if (selection := select_for_group(name)) != _CLASSICAL
    }
    if could_be_chance(len(selections), len(groups)):
        selections = {name: select_for_group(name, len(groups)) for name in selections}
    elif model.covariance is CovarianceType.AUTO:
        selections = extend_majority(selections, groups)
    return {
        name: _finish_series(group, design, create_reader(name), selections.get(name, _CLASSICAL))
        if name in selections or model.has_breakpoint or model.blanks
        else group
        for name, group in groups.items()
    }


def _select_for_series(
    fit: FitResult,
    design: Design,
    reader: ObservationReader,
    cache: AnalysisCache,
    group_count: int = 1,
) -> Selection:
    model = design.model
    if model.covariance is CovarianceType.AUTO and has_excess_scatter(fit, group_count):
        return Selection(CovarianceType.SCALED)
    if not needs_residuals(fit, model):
        return _CLASSICAL
    if model.covariance is not CovarianceType.AUTO:
        return Selection(model.covariance)
    with np.errstate(all="ignore"):
        series = ResidualSeries.from_observations(reader.read_sample(), fit)
        if not np.isfinite(series.residuals).all():
            return _CLASSICAL
        read_labels = partial(_read_label_codes, reader.table)
        return select_covariance(series, design, read_labels, cache, group_count)


def _finish_series(
    fit: FitResult, design: Design, reader: ObservationReader, selection: Selection
) -> FitResult:
    """Apply `selection`, then allow for whatever else the model took from the same data."""
    model = design.model
    is_textbook = model.covariance is CovarianceType.CLASSICAL
    with np.errstate(all="ignore"):
        fit = _apply_selection(fit, design, reader, selection)
        has_errors = fit.curve.error_scale and (not fit.is_exact or model.weighting.is_absolute)
        if fit.blank.count and has_errors and not is_textbook:
            fit = propagate_blank(fit, design, reader.read_all(), fit.blank.count)
        if model.has_breakpoint:
            fit = profile_breakpoint(fit, design, reader.read_all())
    return (
        fit
        if not isinstance(model.fit_range, SteepestWindow) or is_textbook
        else remove_window_tests(fit)
    )


def _apply_selection(
    fit: FitResult, design: Design, reader: ObservationReader, selection: Selection
) -> FitResult:
    match selection.covariance_type:
        case CovarianceType.SCALED:
            return scale_by_chi_square(fit, design)
        case CovarianceType.HAC:
            return _apply_hac(fit, design, reader, selection.order_index)
        case CovarianceType.NEWEY_WEST:
            return _apply_newey_west(fit, design, reader)
        case CovarianceType.HC3:
            return _apply_hc3(fit, design, reader)
        case CovarianceType.LACK_OF_FIT:
            return _apply_lack_of_fit(fit, design, reader)
    return fit


def _apply_hac(
    fit: FitResult, design: Design, reader: ObservationReader, order_index: int
) -> FitResult:
    read_chunks = partial(_iterate_series, reader, fit, reader.find_order(order_index))
    hac = estimate_hac(read_chunks, fit.n)
    drift = estimate_drift(read_chunks(), fit.n, hac.autoregressive)
    single = hac.cosine if uses_cosines(design.model) else drift.covariance
    # The line absorbs part of the scatter, and the more so the more correlated that is.
    variance = (fit.df_residual + float(drift.covariance.matrix.trace())) / fit.n
    reading_error = ReadingError(
        variance=variance * ((fit.residual_sd or 1.0) / (fit.curve.error_scale or 1.0)) ** 2,
        df=max(fit.df_residual * (1 - hac.rho**2) / (1 + hac.rho**2), hac.cosine.df),
        rho=hac.rho,
        shared_fraction=min(drift.variance / variance, hac.rho / (drift.decay or 1.0), 1.0),
        decay=drift.decay,
    )
    adjusted = apply_covariance(fit, design, CovarianceType.HAC, single, drift.covariance)
    return replace(adjusted, order_index=order_index, reading_error=reading_error)


def _apply_newey_west(fit: FitResult, design: Design, reader: ObservationReader) -> FitResult:
    max_lag = choose_max_lag(fit.n) if design.model.max_lag is None else design.model.max_lag
    chunks = _iterate_series(reader, fit, reader.find_order(0))
    matrix = estimate_newey_west(chunks, fit.n, len(fit.curve.independent_root), max_lag)
    covariance = Covariance(matrix, fit.df_residual)
    return apply_covariance(fit, design, CovarianceType.NEWEY_WEST, covariance)


def _apply_hc3(fit: FitResult, design: Design, reader: ObservationReader) -> FitResult:
    matrix = estimate_hc3(_iterate_series(reader, fit, ENTRY_ORDER))
    is_automatic = design.model.covariance is CovarianceType.AUTO
    if matrix is None and not is_automatic:
        reason = tr("HC3 errors are undefined: one point decides a coefficient alone.")
        return remove_errors(fit, CovarianceType.HC3, reason)
    sample = ResidualSeries.from_observations(reader.read_sample(), fit)
    reading_error, df = fit_scatter(sample, fit.curve, fit.residual_sd or 1.0), fit.df_residual
    if matrix is None:
        return replace(fit, reading_error=reading_error)
    if design.model.coding and is_automatic:
        df = min(df, compute_least_df(sample, fit, reading_error))  # a small level decides it
    adjusted = apply_covariance(fit, design, CovarianceType.HC3, Covariance(matrix, df))
    return replace(adjusted, reading_error=reading_error)


def _apply_lack_of_fit(fit: FitResult, design: Design, reader: ObservationReader) -> FitResult:
    parts = LackOfFit.from_series(ResidualSeries.from_observations(reader.read_all(), fit))
    if parts is None:
        return fit
    matrix = np.eye(len(fit.curve.independent_root)) * (parts.between / parts.between_df)
    covariance = Covariance(matrix, parts.between_df)
    return replace(
        apply_covariance(fit, design, CovarianceType.LACK_OF_FIT, covariance),
        reading_error=ReadingError(shared_fraction=parts.shared_fraction),
    )


def _iterate_series(
    reader: ObservationReader, fit: FitResult, order: RowOrder
) -> Iterator[ResidualSeries]:
    return (ResidualSeries.from_observations(rows, fit) for rows in reader.iterate_chunks(order))


def _read_label_codes(table: Table, rows: RowIndices) -> Iterator[RowIndices]:
    indices = table.text_columns
    for cells in map(table.take_rows(rows).cells.__getitem__, indices) if indices else ():
        if cells.codes is not None:
            yield cells.codes.astype(np.intp)
