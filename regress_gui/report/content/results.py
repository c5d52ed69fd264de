"""A fit's coefficients and statistics at full precision, as spreadsheet rows."""

import math

from regress_gui.core.analysis.series import iterate_fitted_series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_percent
from regress_gui.present.results.tables import list_coefficient_labels

Value = float | str
"""The empty string represents an undefined value."""


def build_results_table(snapshot: Snapshot) -> tuple[list[str], list[list[Value]]]:
    """Return a header and one row per coefficient and statistic of each series.

    Columns that would be empty are omitted.
    """
    level = format_percent(snapshot.document.model.level)
    series = list(iterate_fitted_series(snapshot))
    is_normal = all(math.isinf(fit.curve.df) for _, _, fit in series)
    header = [
        tr("Series") if snapshot.members else tr("Group"),
        tr("Quantity"),
        tr("Value"),
        tr("Standard error"),
        tr("Unit"),
        tr("Scaled standard error"),
    ]
    header += [
        tr("{level} low", level=level),
        tr("{level} high", level=level),
        "tz"[is_normal],
        "p",
        "VIF",
    ]
    header += [tr("Classical standard error"), tr("Covariance")]
    records = [
        (name, *row) for name, design, fit in series for row in _build_series_rows(design, fit)
    ]
    if not snapshot.members and (test := snapshot.fit and snapshot.fit.equal_slopes):
        records += [
            ("", tr("Equal-slopes F"), test.f),
            ("", tr("Equal-slopes p-value"), test.p_value),
        ]
    rows = [[*map(_to_cell_value, row), *[""] * (len(header) - len(row))] for row in records]
    nonempty_columns = [k for k in range(len(header)) if any(row[k] != "" for row in rows)]
    return [header[k] for k in nonempty_columns], [
        [row[k] for k in nonempty_columns] for row in rows
    ]


def _build_series_rows(design: Design, fit: FitResult) -> list[tuple[Value | None, ...]]:
    labels = list_coefficient_labels(design, fit)
    rows: list[tuple[Value | None, ...]] = [
        (
            name,
            tr("dropped") if term.estimate is None else term.estimate,
            term.std_error,
            unit,
            term.scaled_std_error,
            *(term.interval or (None, None)),
            term.t,
            term.p_value,
            term.vif,
            *((term.classical_std_error, str(fit.covariance_type)) if fit.classical else ()),
        )
        for term, (name, unit) in zip(fit.coefficients, labels, strict=True)
    ]
    absolute_sigma = fit.chi_square is not None
    statistics = {
        "n": fit.n,
        tr("Degrees of freedom"): fit.df_residual,
        "R²" if design.fixed_point is None else tr("R² (uncentred)"): fit.r_squared,
        tr("Pearson's r"): fit.correlation,
        tr("Adjusted R²"): fit.adj_r_squared,
        tr("Residual SD"): None if absolute_sigma else fit.residual_sd,
        "χ²" if absolute_sigma else "SSE": fit.sse,
        tr("χ²/dof"): fit.reduced_chi_square,
        tr("χ² p-value"): fit.chi_square_p_value,
        "F": fit.f,
        tr("p-value"): fit.f_p_value,
    }
    return rows + [(name, value) for name, value in statistics.items() if value is not None]


def _to_cell_value(value: Value | None) -> Value:
    return "" if value is None or not (isinstance(value, str) or math.isfinite(value)) else value
