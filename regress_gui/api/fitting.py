"""`fit` and `fit_many`: convert keyword arguments to a document, and return its result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from numbers import Real
from typing import Any

import numpy as np

from regress_gui.api import inputs
from regress_gui.api.inputs import Data, NamedCells
from regress_gui.api.result import Result
from regress_gui.api.results import Results
from regress_gui.core.analysis.snapshot import Snapshot, analyze_document
from regress_gui.core.data.column import Column, format_cell
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, FitSpec, Queries, UnknownSample
from regress_gui.core.document.fits import set_fits
from regress_gui.core.document.model import Factor, ModelSpec, Sigma, Weighting
from regress_gui.core.document.options import (
    apply_options,
    parse_constant_sigma,
    parse_weighting_rule,
)
from regress_gui.core.inference.queries import require_answers
from regress_gui.core.regression.categories import list_numeric_x


def fit(
    x: Data,
    y: Data,
    *,
    degree: int = 1,
    through_origin: bool = False,
    through: tuple[Data, float] | None = None,
    transform: str | None = None,
    weights: Data = None,
    sigma_y: Data = None,
    sigma_x: Data = None,
    method: str = "least-squares",
    ratio: float | None = None,
    group: Data = None,
    x_range: tuple[Data, Data] | None = None,
    steepest: int | None = None,
    last_rows: int | None = None,
    last_span: float | None = None,
    segmented: bool = False,
    replicates: bool = False,
    categorical: str | Sequence[str] | Mapping[str, object] = (),
    interaction: bool = False,
    where: Data = None,
    fixed_slope: float | None = None,
    blank: float | str | None = None,
    level: float = 0.95,
    time_unit: str = "day",
    covariance: str = "auto",
    max_lag: int | None = None,
    predict: Data = None,
    inverse: Data = None,
    inverse_spread: Data = None,
    dilution: Data = None,
    formulas: str | Sequence[str] = (),
    x_intercept: bool = False,
    limits: bool = False,
    extreme_lines: bool = False,
    compare_weights: bool = False,
    agreement: bool = False,
) -> Result:
    """Fit y as a function of x. Raises Refusal, a ValueError, if no fit is possible.

    Rows with None, NaN, inf or a masked value are counted as unused.

    x: one column of numbers or dates; or several, as a 2-D array, dict or data frame.
    degree: of a polynomial in x.
    through_origin, through: force the line through (0, 0), or through a point (x, y).
    transform: "exponential", "power" or "logarithmic".
    weights: one for each row, or "1/x" or "1/x^2". Errors are scaled by the scatter.
    sigma_y, sigma_x: standard uncertainties, for each row, as one number, or such as "5%".
        Errors are then absolute. With both, the fit is York's.
    method: "least-squares", "deming", "huber", "theil-sen" or "passing-bablok".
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
    level: of all intervals.
    time_unit: what the slope is per, for dates: "second" to "year".
    covariance: "auto", "classical", "hc3", "hac" or "newey-west". The first allows for
        autocorrelation, non-constant variance and shared errors where the residuals show them.
    max_lag: for Newey-West; chosen from n by default.
    predict: values of x to find y at.
    inverse: samples to find x for: each a reading of y or a list of replicates; by name, in a dict.
    inverse_spread: the σ or weight of one reading, for all samples or for each.
    dilution: the factor of all samples or of each.
    compare_weights: compare no weights, 1/x and 1/x² by the back-calculated standards.
    agreement: compare x and y as two methods, by Bland and Altman and against the identity.
    formulas: of m and b, such as "4*pi^2/m".
    x_intercept, limits, extreme_lines: compute the x-intercept; the limits of detection and
        back-calculated standards; the max/min slope lines through the error bars.
    """
    options = dict(locals())
    responses = (
        inputs.convert_predictors(y, "y") if replicates else [inputs.convert_numbers(y, "y")]
    )
    return Result(_analyze_request(_build_document(x, responses, options)))


def fit_many(x: Data, columns: Data, **options: Any) -> Results:
    """Fit each of `columns`, a dict or a data frame, as a function of `x`.

    The options are those of `fit`. `degree` and `x_range` may also be lists, which give one fit
    each. Raises Refusal if no column can be fitted.
    """
    defaults = fit.__kwdefaults__ or {}
    if unknown := options.keys() - defaults.keys():
        raise TypeError(f"fit_many() got an unexpected keyword argument {min(unknown)!r}")
    return Results(
        _analyze_request(
            _build_document(x, inputs.convert_predictors(columns, "y"), defaults | options, True)
        )
    )


def _analyze_request(document: Document) -> Snapshot:
    snapshot, queries = analyze_document(document), document.queries
    require_answers(snapshot, compare_weights=queries.compare_weights, agreement=queries.agreement)
    return snapshot


def _build_document(
    x: Data, responses: list[NamedCells], options: dict[str, Any], allows_lists: bool = False
) -> Document:
    columns = inputs.convert_predictors(x, allows_labels=True)
    names, y_columns = (
        [column.name for column, _ in columns],
        range(len(columns), len(columns) + len(responses)),
    )
    if not (columns and responses):
        raise Refusal(f"Give at least one {'y' if columns else 'x'} column.")
    columns += responses
    model = ModelSpec(x=tuple(range(len(names))), y=y_columns[0])
    model = _apply_weighting(
        model, columns, options["weights"], options["sigma_y"], options["sigma_x"]
    )
    if options["group"] is not None:
        model = replace(
            model,
            group_column=_append_column(columns, inputs.convert_labels(options["group"], "group")),
        )
    model = replace(model, factors=_parse_factors(options["categorical"], names))
    if not isinstance(options["where"], str | None):
        _append_column(
            columns, (Column("where"), inputs.convert_numbers(options["where"], "where")[1])
        )
        options = options | {"where": "where != 0"}
    table = _build_table(columns)
    names = [names[index] for index in list_numeric_x(Document(table, model))]
    predict, inverse, formulas = options["predict"], options["inverse"], options["formulas"]
    queries = Queries(
        ()
        if predict is None
        else tuple(map(tuple, inputs.convert_points(predict, names, "predict").T.tolist())),
        ()
        if inverse is None
        else _parse_unknowns(inverse, options["inverse_spread"], options["dilution"]),
        (formulas,) if isinstance(formulas, str) else tuple(formulas),
        options["x_intercept"],
        options["limits"],
        options["extreme_lines"],
        options["compare_weights"],
        options["agreement"],
    )
    through, ranges, degrees = options["through"], [options["x_range"]], [options["degree"]]
    if allows_lists and np.ndim(ranges[0]) == 2:
        ranges = ranges[0]
    if allows_lists and np.ndim(degrees[0]) == 1:
        degrees = degrees[0]
    options = options | {"through": None if through is None else _parse_pair(through, "through")}
    variants = [
        apply_options(
            model,
            options
            | {"degree": degree, "x_range": None if bounds is None else _parse_range(bounds)},
        )
        for bounds in ranges
        for degree in degrees
    ]
    if options["replicates"]:
        models = [replace(variant, replicates=tuple(y_columns[1:])) for variant in variants]
    else:
        models = [
            variant.for_response(y, shares_sigma_column=True)
            for y in y_columns
            for variant in variants
        ]
    return set_fits(Document(table), [FitSpec(model, queries) for model in models])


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


def _parse_range(bounds: Data) -> tuple[float, float]:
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
