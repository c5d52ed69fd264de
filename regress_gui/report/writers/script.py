"""Export a standalone Python script that reproduces the fit and the plot without regress_gui."""

import textwrap
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.groups import get_group_fits
from regress_gui.core.analysis.series import Series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.covariance.estimation import uses_cosines
from regress_gui.core.covariance.sandwich import choose_max_lag
from regress_gui.core.covariance.series import ResidualSeries, find_series_order
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.progress import Progress, scale_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.markup import to_plain_text
from regress_gui.core.document.model import CovarianceType, FixedSlope, Weighting
from regress_gui.core.estimators.estimator import Estimator
from regress_gui.core.estimators.registry import get_estimator
from regress_gui.core.estimators.york import YORK
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.observations import Observations, read_used_observations
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.weights import compute_y_weights
from regress_gui.files.atomic import write_atomically
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.units import describe_time_origins
from regress_gui.present.plot.projection import build_main_projection, get_residual_name
from regress_gui.present.plot.scene import Scene
from regress_gui.present.results import descriptions
from regress_gui.report.writers.templates import compile_fragment, load_template
from regress_gui.version import VERSION

MAX_INLINE = 10_000
"""Above this number of values, the data is saved in an .npz file next to the script."""

_CENTRING_THRESHOLD = 30  # distance of the centre of x from its origin, in units of its scale


@dataclass(frozen=True, eq=False)
class _SeriesData:
    name: str
    fit: FitResult
    arrays: dict[str, FloatArray]


@dataclass(frozen=True)
class _ScriptSeries:
    """One series of the script. `expressions` maps each array name to its Python source."""

    name: str
    terms: list[str]
    expressions: dict[str, str]


def write_script(snapshot: Snapshot, path: Path, progress: Progress) -> None:
    """Write one script. Fits that differ only in their data share its code."""
    batches: dict[ResolvedModel, list[tuple[str, FitAnalysis]]] = {}
    for name, analysis in snapshot.list_fitted():
        batches.setdefault(
            replace(analysis.model.without_range(), y=0, sigmas=(), blank_value=0.0, blanks=()),
            [],
        ).append((name, analysis))
    all_series = [
        [
            series
            for name, analysis in batch
            for series in _iterate_series(name, analysis, scale_progress(progress, 0, 0.6))
        ]
        for batch in batches.values()
    ]
    arrays = {
        f"{key}{index}": array
        for index, series in enumerate(chain.from_iterable(all_series))
        for key, array in series.arrays.items()
    }
    archive_path = (
        _build_archive_path(path, arrays)
        if sum(a.size for a in arrays.values()) > MAX_INLINE
        else None
    )
    indices = count()
    sources = [
        _render_batch([analysis for _, analysis in batch], batch_series, archive_path, indices)
        for batch, batch_series in zip(batches.values(), all_series, strict=True)
    ]
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("\n\n".join(sources), "utf-8")
        progress(0.8)
        if archive_path is not None:
            with (
                write_atomically(archive_path) as temporary_archive,
                temporary_archive.open("wb") as file,
            ):
                np.savez(file, allow_pickle=False, **arrays)
                progress(1.0)


def _render_batch(
    analyses: list[FitAnalysis],
    series: list[_SeriesData],
    archive_path: Path | None,
    archive_indices: Iterator[int],
) -> str:
    """Render the code that fits `series`, each of which takes the next of `archive_indices`."""
    (design, fit), template = analyses[0].require_fit(), load_template("script.py.jinja")
    return template.render(
        _build_model_context(design, fit, [item.fit for item in series])
        | _build_label_context(analyses, design),
        estimator_script=compile_fragment(template, get_estimator(design.model).script),
        version=VERSION,
        all_series=[
            _describe_series(item, design.model, next(archive_indices) if archive_path else None)
            for item in series
        ],
        archive=archive_path and archive_path.name,
        grouped=bool(series[0].name),
    )


def _iterate_series(
    fit_name: str, analysis: FitAnalysis, progress: Progress
) -> Iterator[_SeriesData]:
    design, fit = analysis.require_fit()
    fits = get_group_fits(fit)
    _validate_fits(get_estimator(design.model), fits)
    observations = read_used_observations(analysis.table, design.model, progress)
    selectors = dict(observations.iterate_groups())
    for group, group_fit in fits.items():
        arrays = _extract_arrays(observations.take_rows(selectors[group]), design, group_fit)
        yield _SeriesData(": ".join(filter(None, (fit_name, group))), group_fit, arrays)


def _describe_series(
    series: _SeriesData, model: ResolvedModel, archive_index: int | None
) -> _ScriptSeries:
    fit = series.fit
    expressions = {
        key: _format_array_literal(array)
        if archive_index is None
        else f'archive["{key}{archive_index}"]'
        for key, array in series.arrays.items()
    }
    expressions["covariance"] = f'"{fit.covariance_type}"'
    if model.covariance is CovarianceType.NEWEY_WEST:
        expressions["max_lag"] = str(
            choose_max_lag(fit.n) if model.max_lag is None else model.max_lag
        )
    if fit.has_blank_error:
        expressions["blank_error"] = repr(fit.blank_std_error)
    if model.has_breakpoint:
        expressions["breakpoint"] = repr(fit.slopes[-1].estimate)
    terms = [term.term for term in fit.coefficients if term.estimate is not None]
    return _ScriptSeries(series.name or "all rows", terms, expressions)


def _validate_fits(estimator: Estimator, fits: dict[str, FitResult]) -> None:
    method = estimator.name
    if estimator.refit and not estimator.script:
        raise Refusal(tr("Script export does not support the method “{method}”.", method=method))
    if not fits:
        raise Refusal(tr("No group could be fitted, so there is no fit to export as a script."))
    if max(fit.n for fit in fits.values()) > estimator.max_script_rows:
        raise Refusal(
            tr(
                "A script for the method “{method}” supports up to {limit:,} points per fit. "
                "Export the data as CSV, and fit that with regress_gui.fit.",
                method=method,
                limit=estimator.max_script_rows,
            )
        )


def _extract_arrays(
    observations: Observations, design: Design, fit: FitResult
) -> dict[str, FloatArray]:
    """Return the arrays that the method needs: x in coefficient units, without dropped columns."""
    if fit.covariance_type in (CovarianceType.HAC, CovarianceType.NEWEY_WEST):
        order = find_series_order(observations, design, fit.order_index)
        observations = order.take_rows(observations, slice(None))
    predictors = zip(observations.x, design.origins, design.units, strict=True)
    x = [(values - origin) / unit for values, origin, unit in predictors]
    if len(x) > 1:
        retained_indices = [k for k, term in enumerate(fit.slopes) if term.estimate is not None]
        x = [np.column_stack([x[k] for k in retained_indices])]
    arrays = {"x": x[0], "y": observations.y}
    if observations.sigma_x is not None:
        arrays["sigma_x"] = observations.sigma_x / design.units[0]
        slope = fit.slopes[0]
        arrays["bracket"] = (slope.estimate or 0) + (slope.std_error or 0) * np.array([-0.1, 0.1])
    if observations.sigma_y is not None:
        arrays["sigma_y"] = observations.sigma_y
    if observations.weights is not None:
        arrays["weights"] = compute_y_weights(observations, fit)
    if observations.correlation is not None:
        arrays["correlation"] = observations.correlation
    if fit.curve.knot is not None:
        arrays["is_right"] = fit.curve.compute_terms(observations.u)[-1]
    if fit.covariance_type is CovarianceType.LACK_OF_FIT:
        levels = ResidualSeries.from_observations(observations, fit).level_indices
        arrays["levels"] = levels.astype(np.float64)
    return arrays


def _build_model_context(
    design: Design, fit: FitResult, series_fits: list[FitResult]
) -> dict[str, object]:
    model, anchor = design.model, design.fixed_point
    has_multiple_predictors, fit_intercept = len(model.x) > 1, anchor is None
    is_poorly_scaled = any(
        abs(centre - origin) > _CENTRING_THRESHOLD * scale or not 1e-6 < scale / unit < 1e6
        for series_fit in series_fits
        for centre, scale, origin, unit in zip(
            series_fit.curve.centres,
            series_fit.curve.scales,
            design.origins,
            design.units,
            strict=True,
        )
    )
    centred = (is_poorly_scaled or model.degree > 2) if fit_intercept else fit.has_intercept
    fixed_point = anchor and ((anchor[0][0] - design.origins[0]) / design.units[0], anchor[1])
    is_perfect_fit = all(series_fit.is_exact for series_fit in series_fits) and fit.method != YORK
    return {
        "method": LEAST_SQUARES if is_perfect_fit else fit.method,
        "degree": model.degree,
        "has_multiple_predictors": has_multiple_predictors,
        "fit_intercept": fit_intercept,
        "centred": centred,
        "scaled": centred and not model.is_line,
        "anchor": fixed_point and ", ".join(repr(float(value)) for value in fixed_point),
        "ratio": float(model.ratio),
        "log_transform_x": model.transform.is_log_x,
        "log_transform_y": model.transform.is_log_y,
        "weighted": model.weighting is not Weighting.NONE,
        "absolute_sigma": model.weighting.is_absolute,
        "covariances": {str(series_fit.covariance_type) for series_fit in series_fits},
        "uses_cosines": uses_cosines(model),
        "has_blank_error": any(series_fit.has_blank_error for series_fit in series_fits),
        "segmented": model.has_breakpoint,
        "fixed_slope": isinstance(model.constraint, FixedSlope) and repr(model.constraint.slope),
    }


def _build_label_context(analyses: list[FitAnalysis], design: Design) -> dict[str, object]:
    analysis, figure = analyses[0], analyses[0].document.figure
    if figure.predictor_index is not None:  # the script plots observed against fitted
        analysis = analysis.with_figure(
            replace(figure, predictor_index=None, x_label="", y_label="")
        )
    series = (*Scene.from_analysis(analysis).series, *map(Series.from_analysis, analyses[1:]))
    projection, origins = (
        build_main_projection(Scene(analysis, series)),
        describe_time_origins(design),
    )
    return {
        "description": "; ".join(
            [
                descriptions.describe_method(design),
                *origins,
                *descriptions.describe_row_counts(analysis),
            ]
        ),
        "title": to_plain_text(figure.title),
        "x_label": origins[0]
        if origins and len(design.model.x) == 1
        else to_plain_text(projection.x_axis.label),
        "y_label": to_plain_text(projection.y_axis.label),
        "log_axis_x": projection.x_axis.is_log,
        "log_axis_y": projection.y_axis.is_log,
        "residual_label": get_residual_name(design.model),
    }


def _format_array_literal(array: FloatArray) -> str:
    items = ", ".join(map(repr, array.tolist()))
    if len(items) < 68:
        return f"np.array([{items}])"
    lines = textwrap.wrap(f"{items},", 86, break_on_hyphens=False)
    return "np.array([\n" + "".join(f"{' ' * 12}{line}\n" for line in lines) + f"{' ' * 8}])"


def _build_archive_path(script_path: Path, arrays: dict[str, FloatArray]) -> Path:
    """Name the archive after the checksum of `arrays`, so that it never overwrites other data."""
    checksum = 0
    for array in arrays.values():
        checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
    return script_path.with_name(f"{script_path.stem}-{checksum:08x}.npz")
