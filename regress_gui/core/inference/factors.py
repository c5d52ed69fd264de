"""What a fit with categorical x says about its factors: F tests, and a line for each level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from regress_gui.core.data.column import Column
from regress_gui.core.regression.categories import MAX_LEVELS
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult, FTest


@dataclass(frozen=True)
class FactorTest:
    term: str
    test: FTest


def compute_factor_tests(fit: FitResult, design: Design) -> list[FactorTest]:
    """Test each factor, and its interaction, given all other terms that do not contain it."""
    coding, curve = design.model.coding, fit.curve
    if coding is None or not curve.error_scale or fit.is_exact:
        return []
    root = curve.error_root * curve.error_scale
    indicator_count = sum(len(levels) - 1 for levels in coding.levels)
    start = 1 + coding.numeric_count
    tests, interactions = [], []

    def compute_statistic(terms: list[int]) -> float:
        scales = np.linalg.norm(root[:, terms], axis=0)
        whitened = np.linalg.lstsq((root[:, terms] / scales).T, curve.coefficients[terms] / scales)[
            0
        ]
        return float(whitened @ whitened)

    for column, levels in zip(coding.columns, coding.levels, strict=True):
        name, own = design.columns[column].name, range(start, start + len(levels) - 1)
        products = [
            k + indicator_count * (j + 1)
            for j in range(coding.numeric_count * coding.has_interaction)
            for k in own
        ]
        main, products = ([k for k in terms if root[:, k].any()] for terms in (own, products))
        product_statistic = compute_statistic(products) if products else 0.0
        if main and (
            test := FTest.from_statistic(
                (compute_statistic(main + products) - product_statistic) / len(main),
                len(main),
                curve.df,
            )
        ):
            tests.append(FactorTest(name, test))
        if products and (
            test := FTest.from_statistic(product_statistic / len(products), len(products), curve.df)
        ):
            x_names = ", ".join(
                design.columns[i].name for i in design.model.x[: coding.numeric_count]
            )
            interactions.append(FactorTest(f"{x_names}:{name}", test))
        start += len(own)
    return tests + interactions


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
        line = replace(
            curve,
            centres=curve.centres[:1],
            scales=curve.scales[:1],
            date_flags=curve.date_flags[:1],
            coefficients=matrix @ curve.coefficients,
            root=curve.root @ matrix.T,
            covariance_root=curve.error_root @ matrix.T,
        )
        lines[level] = replace(fit, curve=line, least_squares=None)
    return lines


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
