"""The record that describes an estimator to the window, the command line and the reports."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from regress_gui.core.data.progress import Progress
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.least_squares import LEAST_SQUARES, fit_least_squares
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.sums import Sums
from regress_gui.i18n.messages import tr

Refit = Callable[[Observations, Design, FitResult, Progress], FitResult]
"""Fits the used rows, given their least-squares fit to start from."""


@dataclass(frozen=True, kw_only=True)
class Estimator:
    """`refit` is None if `fit_sums` suffices. Up to `max_synchronous_rows`, it takes about 3 ms.

    The `supports` flags say what it combines with: several x columns or a higher degree, weights
    or uncertainties, and a fixed point. `explanation`, and `formula` in the notation of the
    derivation, replace the steps of least squares, under `title` if that is not empty. `script` is
    the Jinja source of an exported script's `solve_design`, for up to `max_script_rows` rows.
    `tie_remedy` has the label and name of the method to offer if ties decide the interval.
    """

    name: str
    label: str
    objective: str
    fit_sums: Callable[[Sums, Design], FitResult] = fit_least_squares
    refit: Refit | None = None
    max_synchronous_rows: int = 300
    supports_terms: bool = True
    supports_weights: bool = True
    supports_fixed_point: bool = True
    title: str = ""
    formula: str = ""
    explanation: str = ""
    script: str = ""
    max_script_rows: float = math.inf
    tie_remedy: tuple[str, str] | None = None


LEAST_SQUARES_ESTIMATOR = Estimator(
    name=LEAST_SQUARES,
    label=tr("Least squares"),
    objective=tr("the sum of squared vertical distances to the line"),
)
