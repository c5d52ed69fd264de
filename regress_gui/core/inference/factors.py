"""What a fit with categorical x says about its factors: F tests, and a line for each level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from regress_gui.core.covariance.adjustment import compute_wald_test
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.column import Column
from regress_gui.core.regression.categories import MAX_LEVELS
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult, FTest


@dataclass(frozen=True)
class FactorTest:
    term: str
    test: FTest


def compute_factor_tests(fit: FitResult, design: Design) -> list[FactorTest]:
    """Test each factor, and its interaction, given all other terms that do not contain it."""
    coding = design.model.coding
    if coding is None or not fit.curve.error_scale or fit.is_exact:
        return []
    effects, factor_count = design.effects[coding.numeric_count :], len(coding.columns)
    x_names = ", ".join(design.columns[i].name for i in design.model.x[: coding.numeric_count])
    tests, interactions = [], []
    for index, (name, own) in enumerate(effects[:factor_count]):
        products = [k for _, terms in effects[factor_count + index :: factor_count] for k in terms]
        if test := _test_terms(fit, own, products):
            tests.append(FactorTest(name, test))
        if test := _test_terms(fit, products, []):
            interactions.append(FactorTest(f"{x_names}:{name}", test))
    return tests + interactions


def _test_terms(fit: FitResult, terms: Sequence[int], absent: Sequence[int]) -> FTest | None:
    """Test `terms` as they would be estimated in the model without the terms of `absent`."""
    curve = fit.curve
    terms, absent = ([k for k in part if curve.root[:, k].any()] for part in (terms, absent))
    if not terms:
        return None
    gradients = np.eye(len(curve.coefficients))[terms]
    if absent:
        gradients[:, absent] = -np.linalg.lstsq(curve.root[:, absent], curve.root[:, terms])[0].T
    return compute_wald_test(fit, gradients, gradients @ curve.coefficients)


def list_level_lines(fit: FitResult, design: Design) -> dict[str, FitResult]:
    """Return the line of each level; nothing unless there is one numeric x and one factor."""
    coding, curve = design.model.coding, fit.curve
    if coding is None or (coding.numeric_count, len(coding.levels)) != (1, 1):
        return {}
    lines, x = {}, curve.centres[0] + np.array([0, curve.scales[0]])
    for index, level in enumerate(coding.levels[0]):
        points = np.array(
            [
                coding.encode_point([value], [index])
                for value in ((x - design.origins[0]) / design.units[0]).tolist()
            ]
        )
        points[:, 0] = x
        basis = np.array([np.ones(2), *curve.compute_terms(list(points.T))])
        matrix = np.array([basis[:, 0], basis[:, 1] - basis[:, 0]])
        reading = fit.reading_error
        reading = replace(
            reading, sd_curve=reading.sd_curve and _restrict_curve(reading.sd_curve, matrix)
        )
        line = _restrict_curve(curve, matrix)
        lines[level] = replace(fit, curve=line, reading_error=reading, least_squares=None)
    return lines


def _restrict_curve(curve: Curve, matrix: FloatArray) -> Curve:
    """Return the line in the first x whose coefficients `matrix` takes from those of `curve`."""
    return replace(
        curve,
        centres=curve.centres[:1],
        scales=curve.scales[:1],
        date_flags=curve.date_flags[:1],
        coefficients=matrix @ curve.coefficients,
        root=curve.root @ matrix.T,
        covariance_root=curve.error_root @ matrix.T,
    )


def expand_points(points: Sequence[tuple[float, ...]], design: Design) -> list[tuple[float, ...]]:
    """Return each of `points`, which give the numeric x, at every combination of levels."""
    if (coding := design.model.coding) is None:
        return list(points)
    combinations = list(
        islice(product(*(range(len(levels)) for levels in coding.levels)), MAX_LEVELS)
    )
    expanded = []
    for point in points:
        if len(point) != coding.numeric_count:
            expanded += [point] * len(combinations)
            continue
        scaled = [
            (x - origin) / unit
            for x, origin, unit in zip(point, design.origins, design.units, strict=False)
        ]
        expanded += [
            (*point, *coding.encode_point(scaled, indices)[len(point) :])
            for indices in combinations
        ]
    return expanded


def list_input_columns(design: Design) -> list[Column]:
    """Return the x columns as the user knows them: each factor in place of its indicators."""
    x, coding = design.model.x, design.model.coding
    return [
        design.columns[index]
        for index in (x if coding is None else (*x[: coding.numeric_count], *coding.columns))
    ]


def decode_point(design: Design, x: Sequence[float]) -> list[float | str]:
    """Return the value of each of `list_input_columns` at the point `x` of the model."""
    return (
        list(x)
        if design.model.coding is None or len(x) != len(design.model.x)
        else design.model.coding.decode_point(x)
    )
