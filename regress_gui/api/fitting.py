"""`fit` and `fit_many`: convert keyword arguments to a document, and return its result."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import cycle, product
from numbers import Real
from typing import Unpack

import numpy as np

from regress_gui.api import inputs
from regress_gui.api.inputs import Data, NamedCells
from regress_gui.api.options import FitOptions, validate_keywords
from regress_gui.api.result import Result
from regress_gui.api.results import Results
from regress_gui.core.analysis.snapshot import Snapshot, analyze_document
from regress_gui.core.data.column import Column, format_cell
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, FitSpec, Queries, UnknownSample
from regress_gui.core.document.fits import set_fits, validate_series_count
from regress_gui.core.document.model import Factor, ModelSpec, Sigma, Weighting, map_columns
from regress_gui.core.document.options import (
    apply_options,
    parse_constant_sigma,
    parse_weighting_rule,
)
from regress_gui.core.inference.queries import require_answers
from regress_gui.core.regression.categories import list_numeric_x


def fit(x: Data, y: Data, **options: Unpack[FitOptions]) -> Result:
    """Fit y as a function of x. Raises Refusal, a ValueError, if no fit is possible.

    Rows with None, NaN, inf or a masked value are counted as unused.

    x: one column of numbers or dates; or several, as a 2-D array, dict or data frame.
    degree: of a polynomial in x.
    through_origin, through: force the line through (0, 0), or through a point (x, y).
    transform: "exponential", "power" or "logarithmic".
    weights: one for each row, or "1/x" or "1/x^2". Errors are scaled by the scatter.
    sigma_y, sigma_x: standard uncertainties, for each row, as one number, or such as "5%".
        Errors are then absolute. With both, the fit is York's.
    method: the name of an estimator, as the manual lists them; "least-squares" by default.
    ratio: for Deming, the variance of y's errors over that of x's; 1 by default.
    group: a label for each row; each group gets its own line.
    x_range: fit only from low to high, ends included. None leaves an end open.
    steepest: fit the window of this many x values in which y changes fastest.
    last_rows, last_span: fit only the last rows, or this much of x before its end.
    segmented: fit two joined lines, and their breakpoint.
    replicates: y is several columns of readings of one response.
    categorical: names of x columns to take as categories, as text columns are; in a dict, each
        with its reference level. With `interaction`, each level has its own slopes.
    where: a condition on the named columns, such as "x > 2", or a boolean for each row.
    fixed_slope: fit only the intercept.
    blank: a value, or "standards" for the mean y at x = 0; subtracted from y and from samples.
    level: of all intervals; 0.95 by default.
    time_unit: what the slope is per, for dates: "second" to "year"; "day" by default.
    covariance: "auto", "classical", "hc3", "hac" or "newey-west". The first allows for
        autocorrelation, non-constant variance and shared errors where the residuals show them.
    max_lag: for Newey-West; chosen from n by default.
    predict: values of x to find y at.
    inverse: samples to find x for: each a reading of y or a list of replicates; by name, in a dict.
    inverse_spread: the σ or weight of one reading, for all samples or for each.
    dilution: the factor of all samples or of each.
    compare_weights: compare no weights, 1/x and 1/x² by the back-calculated standards.
    agreement: compare x and y as two methods, by Bland and Altman and against the identity.
    percent_differences: the same, with each difference as a percentage of the mean of x and y.
    formulas: of m and b, such as "4*pi^2/m".
    x_intercept, limits, extreme_lines: compute the x-intercept; the limits of detection and
        back-calculated standards; the max/min slope lines through the error bars.
    """
    validate_keywords("fit", options)
    responses = (
        inputs.convert_predictors(y, "y")
        if options.get("replicates")
        else [inputs.convert_numbers(y, "y")]
    )
    variants = [(options.get("x_range"), options.get("degree"))]
    return Result(_analyze_request(x, responses, options, variants).get_analysis())


def fit_many(x: Data, columns: Data, **options: Unpack[FitOptions]) -> Results:
    """Fit each of `columns`, a dict or a data frame, as a function of `x`.

    The options are those of `fit`. `degree` and `x_range` may also be lists, which give one fit
    each. Raises Refusal if no column can be fitted.
    """
    validate_keywords("fit_many", options)
    x_range: Data = options.get("x_range")
    degree: Data = options.get("degree")
    variants = product(
        x_range if np.ndim(x_range) == 2 else [x_range],
        degree if np.ndim(degree) == 1 else [degree],
    )
    responses = inputs.convert_predictors(columns, "y")
    return Results(_analyze_request(x, responses, options, list(variants)))


def _analyze_request(
    x: Data, responses: list[NamedCells], options: FitOptions, variants: list[tuple[Data, Data]]
) -> Snapshot:
    """Fit each of `responses` with each range and degree of `variants`."""
    validate_series_count(len(variants) * (1 if options.get("replicates") else len(responses)))
    table, model, y_columns = _build_base_model(x, responses, options)
    names = [table.columns[index].name for index in list_numeric_x(table.columns, model)]
    queries, through, where = (
        _build_queries(options, names),
        options.get("through"),
        options.get("where"),
    )
    settings = dict(options) | {
        "through": None if through is None else _parse_pair(through, "through"),
        "where": where if isinstance(where, str | None) else "where != 0",
    }
    models = [
        apply_options(model, settings | {"degree": degree, "x_range": _parse_range(bounds)})
        for bounds, degree in variants
    ]
    if options.get("replicates"):
        models = [replace(variant, replicates=tuple(y_columns[1:])) for variant in models]
    else:
        models = [m.for_response(y, shares_sigma_column=True) for y in y_columns for m in models]
    fits = [FitSpec(map_columns(variant, table.column_ids), queries) for variant in models]
    snapshot = analyze_document(set_fits(Document(table, ()), fits))
    require_answers(snapshot, compare_weights=queries.compare_weights, agreement=queries.agreement)
    return snapshot


def _build_base_model(
    x: Data, responses: list[NamedCells], options: FitOptions
) -> tuple[Table, ModelSpec, range]:
    """Return the table, a model of the first response, and the columns of all `responses`."""
    columns = inputs.convert_predictors(x, allows_labels=True)
    if not (columns and responses):
        raise Refusal(f"Give at least one {'y' if columns else 'x'} column.")
    names = [column.name for column, _ in columns]
    y_columns = range(len(columns), len(columns) + len(responses))
    factors = _parse_factors(options.get("categorical", ()), names)
    columns += responses
    model = _apply_weighting(
        ModelSpec(tuple(range(len(names))), y_columns[0], factors=factors),
        columns,
        options.get("weights"),
        options.get("sigma_y"),
        options.get("sigma_x"),
    )
    if (group := options.get("group")) is not None:
        labels = inputs.convert_labels(group, "group")
        model = replace(model, group_column=_append_column(columns, labels))
    if not isinstance(where := options.get("where"), str | None):
        columns.append((Column("where"), inputs.convert_numbers(where, "where")[1]))
    return _build_table(columns), model, y_columns


def _build_queries(options: FitOptions, x_names: list[str]) -> Queries:
    predict, inverse, formulas = (
        options.get("predict"),
        options.get("inverse"),
        options.get("formulas", ()),
    )
    points = (
        [] if predict is None else inputs.convert_points(predict, x_names, "predict").T.tolist()
    )
    return Queries(
        tuple(map(tuple, points)),
        ()
        if inverse is None
        else _parse_unknowns(inverse, options.get("inverse_spread"), options.get("dilution")),
        (formulas,) if isinstance(formulas, str) else tuple(formulas),
        x_intercept=options.get("x_intercept", False),
        limits=options.get("limits", False),
        extreme_lines=options.get("extreme_lines", False),
        compare_weights=options.get("compare_weights", False),
        agreement=options.get("agreement", False) or options.get("percent_differences", False),
        percent_differences=options.get("percent_differences", False),
    )


def _build_table(columns: list[NamedCells]) -> Table:
    first, row_count = columns[0][0].name, len(columns[0][1])
    for column, cells in columns:
        if len(cells) != row_count:
            raise Refusal(
                f"{first} has {row_count:,} values and {column.name} has {len(cells):,}. "
                "Give one of each for every row."
            )
    return Table.from_columns(*zip(*columns, strict=True))


def _append_column(columns: list[NamedCells], column: NamedCells) -> int:
    columns.append(column)
    return len(columns) - 1


def _apply_weighting(
    model: ModelSpec, columns: list[NamedCells], weights: Data, sigma_y: Data, sigma_x: Data
) -> ModelSpec:
    if weights is not None:
        if sigma_y is not None or sigma_x is not None:
            raise Refusal("Give either weights or uncertainties: they cannot be combined.")
        if not isinstance(weights, str):
            index = _append_column(columns, inputs.convert_numbers(weights, "weights"))
            return replace(model, weighting=Weighting.WEIGHTS, weight_column=index)
        if (rule := parse_weighting_rule(weights)) is None:
            raise Refusal('weights must be a value for each row, "1/x" or "1/x^2".')
        return replace(model, weighting=rule)
    arguments = [(model.y, "sigma_y", sigma_y), (0, "sigma_x", sigma_x)]
    sigmas = tuple(
        _parse_sigma(target_column, name, data, columns)
        for target_column, name, data in arguments
        if data is not None
    )
    if not sigmas:
        return model
    weighting = Weighting.SIGMA_Y if sigma_x is None else Weighting.SIGMA_XY
    return replace(model, weighting=weighting, sigmas=sigmas)


def _parse_sigma(target_column: int, name: str, data: Data, columns: list[NamedCells]) -> Sigma:
    if not isinstance(data, str | Real):
        return Sigma(target_column, _append_column(columns, inputs.convert_numbers(data, name)))
    return parse_constant_sigma(target_column, str(data), name)


def _parse_factors(categorical: Data, names: list[str]) -> tuple[Factor, ...]:
    references = (
        categorical
        if isinstance(categorical, Mapping)
        else dict.fromkeys([categorical] if isinstance(categorical, str) else categorical, "")
    )
    if unknown := [name for name in references if name not in names]:
        raise Refusal(f"categorical names “{unknown[0]}”, which is not one of: {', '.join(names)}.")
    return tuple(
        Factor(names.index(name), level if isinstance(level, str) else format_cell(level))
        for name, level in references.items()
    )


def _parse_pair(pair: Data, name: str) -> tuple[float, float]:
    try:
        first, second = (inputs.convert_scalars(value, name).item() for value in pair)
    except TypeError, ValueError:
        raise Refusal(f"{name} must be a pair of numbers or dates.") from None
    return first, second


def _parse_range(bounds: Data) -> tuple[float, float] | None:
    if bounds is None:
        return None
    low, high = _parse_pair(bounds, "x_range")
    return -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high


def _parse_unknowns(
    samples: Data, sigma_or_weight: Data, dilution: Data
) -> tuple[UnknownSample, ...]:
    if isinstance(samples, Mapping):
        named = [(str(name), readings) for name, readings in samples.items()]
    else:
        is_collection = hasattr(samples, "__iter__") and not isinstance(samples, str)
        named = [("", readings) for readings in (samples if is_collection else [samples])]
    sigmas_or_weights = (
        [None]
        if sigma_or_weight is None
        else inputs.convert_scalars(sigma_or_weight, "inverse_spread").tolist()
    )
    dilutions = [1.0] if dilution is None else inputs.convert_scalars(dilution, "dilution").tolist()
    for option, values in (("inverse_spread", sigmas_or_weights), ("dilution", dilutions)):
        if len(values) not in (1, len(named)):
            raise Refusal(f"{option} must be one value, or one for each sample.")
    return tuple(
        UnknownSample(
            tuple(inputs.convert_scalars(readings, "inverse").tolist()), name, sample_sigma, factor
        )
        for (name, readings), sample_sigma, factor in zip(
            named, cycle(sigmas_or_weights), cycle(dilutions)
        )
    )
