"""The result of a fit, whose attributes at every depth are the keys of its JSON."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from regress_gui.api import inputs
from regress_gui.api.record import Record, make_record, serialize, to_json
from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.unusable_rows import list_unusable_rows
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.column import ColumnType, format_cell
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.diagnostics.check import Check
from regress_gui.core.diagnostics.checks import run_checks
from regress_gui.core.diagnostics.residuals import (
    Influence,
    compute_durbin_watson,
    compute_influence,
    compute_lack_of_fit,
)
from regress_gui.core.document.options import MODEL_OPTIONS
from regress_gui.core.estimators.deming import DEMING
from regress_gui.core.inference.calibration import InversePrediction
from regress_gui.core.inference.factors import (
    compute_factor_tests,
    decode_point,
    list_input_columns,
)
from regress_gui.core.inference.information import InformationCriteria, compute_information_criteria
from regress_gui.core.inference.prediction import Prediction, predict_values
from regress_gui.core.inference.queries import QueryResults, evaluate_queries
from regress_gui.core.inference.segments import get_breakpoint, list_segments
from regress_gui.core.inference.slope_comparisons import compare_slope_pairs, compute_intercept_test
from regress_gui.core.regression.observations import Observations, RowStatus, iterate_observations
from regress_gui.core.regression.resolved_model import Coding
from regress_gui.core.regression.statistics import SufficientStatistics


class Result:
    """A fit as plain data. Undefined values are None, and rows are numbered from 1.

    Anything that takes a pass over the rows, such as `checks`, is computed on first access. `fit`,
    `answers` and `findings` hold the same results in the core's types.
    """

    def __init__(
        self, analysis: FitAnalysis, name: str | None = None, *, is_file: bool = False
    ) -> None:
        """Wrap `analysis`, which has a `name` among several; raise Refusal if it has no fit.

        With `is_file`, the result also tells how its file was read.
        """
        self._name = name
        self._keys = _ALL_KEYS if name is None else _NAMED_KEYS
        if is_file:
            self._keys = self._keys | _FILE_KEYS
        self._design, self.fit = analysis.require_fit()
        self.analysis, self._statistics = analysis, analysis.statistics or SufficientStatistics()
        self._pooled: Result | None = None
        self._group = ""

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key not in self._keys:
            raise AttributeError(f"This result has no “{key}”.")
        value = self._keys[key](self)
        vars(self)[key] = value = value if key == "groups" else serialize(value)
        return value

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._keys})

    def __repr__(self) -> str:
        terms = (
            f"{c.term}: "
            + ("dropped" if c.estimate is None else f"{c.estimate:.10g}")
            + ("" if c.std_error is None else f" ± {c.std_error:.2g}")
            for c in self.fit.coefficients
        )
        notes = [f"n = {self.fit.n}"]
        if self._pooled is None and (
            unused := self._statistics.statuses.total() - self._statistics.n
        ):
            notes.append(f"{unused} unused")
        if self.fit.r_squared is not None:
            notes.append(f"R² = {self.fit.r_squared:.6g}")
        if self.fit.groups:
            notes.append(f"{len(self.fit.groups)} groups")
        return f"<Result {self.fit.method} | {', '.join(terms)} | {', '.join(notes)}>"

    def to_dict(self) -> dict[str, Any]:
        """Return all results as strict JSON data, as `regress-fit --json` prints them."""
        data = {key: to_json(getattr(self, key)) for key in self._keys}
        if "groups" in data:
            data["groups"] = {name: result.to_dict() for name, result in self.groups.items()}
        return data

    def predict(self, x: inputs.Data) -> float | FloatArray:
        """Return the fitted y: a number for a single point, else an array. NaN where undefined."""
        if self._design.model.coding:
            raise Refusal(
                "With a categorical x, give `predict` to the fit, which answers for each level."
            )
        values = inputs.convert_points(x, self.x_columns, "x")
        y = predict_values(self.fit, self._design, list(values))
        is_scalar = not isinstance(x, dict) and np.ndim(x) == (len(values) > 1)
        return float(y[0]) if is_scalar else y

    @cached_property
    def influence(self) -> Influence:
        """Arrays with a value for every row of the data, used or not: `residual`, `leverage`, …"""
        if self._pooled is not None:
            return self._pooled.influence
        parts = iterate_observations(self.analysis.table, self.analysis.model)
        observations = Observations.concatenate(list(parts))
        return compute_influence(observations, self.fit)

    @cached_property
    def answers(self) -> QueryResults:
        if self._pooled is None:
            return evaluate_queries(self.analysis)
        return self._pooled.answers.groups.get(self._group, QueryResults())

    @cached_property
    def findings(self) -> tuple[Check, ...]:
        if self._pooled is None:
            return run_checks(self.analysis)
        return tuple(check for check in self._pooled.findings if check.group == self._group)

    @cached_property
    def _criteria(self) -> dict[str, InformationCriteria]:
        return (
            self._pooled._criteria if self._pooled else compute_information_criteria(self.analysis)
        )

    def _create_group_result(self, name: str) -> Result:
        result = Result(self.analysis)
        result.fit, result._pooled, result._group = self.fit.groups[name], self, name
        result._keys = _SERIES_KEYS
        return result

    def _format_date_key(self, x: float | None) -> dict[str, str | None]:
        """Return the `date` key for `x` if the only predictor is a date column."""
        first, *others = (self._design.columns[index] for index in self._design.model.x)
        if others or first.column_type is not ColumnType.DATE:
            return {}
        return {"date": None if x is None else format_cell(x, ColumnType.DATE)}

    def _serialize_prediction(self, prediction: Prediction) -> Record:
        items = vars(serialize(prediction)) | self._format_date_key(prediction.x[0])
        return make_record(
            **items
            | ({"x": decode_point(self._design, prediction.x)} if self._design.model.coding else {})
        )

    def _serialize_inverse(self, inverse: InversePrediction | None) -> Record | None:
        if inverse is None:
            return None
        return make_record(**vars(serialize(inverse)), **self._format_date_key(inverse.x))


_Getter = Callable[[Result], object]


def _serialize_least_squares(result: Result) -> Record | None:
    fit = result.fit.least_squares
    if fit is None:
        return None
    return make_record(slope=fit.slope, intercept=fit.intercept, coefficients=fit.coefficients)


def _serialize_segments(result: Result) -> list[Record]:
    return [
        make_record(
            slope=line.slope,
            intercept=line.intercept,
            slope_std_error=line.slopes[0].std_error,
            intercept_std_error=line.constant.std_error,
        )
        for line in list_segments(result.fit, result._design)
    ]


def _serialize_checks(result: Result) -> list[Record]:
    return [
        make_record(
            kind=check.kind,
            message=check.message,
            rows=[row + 1 for row in check.remedy.rows_to_exclude] if check.remedy else [],
            remedy=check.remedy and check.remedy.label,
            group=check.group or None,
        )
        for check in result.findings
    ]


def _serialize_unused(result: Result) -> Record:
    counts = result._statistics.statuses
    return make_record(
        total=counts.total() - counts[RowStatus.USED],
        missing=counts[RowStatus.MISSING],
        out_of_domain=counts[RowStatus.OUT_OF_DOMAIN],
        out_of_range=counts[RowStatus.OUT_OF_RANGE],
        filtered=counts[RowStatus.FILTERED],
        blank=counts[RowStatus.BLANK],
        left_out=counts[RowStatus.EXCLUDED],
        skipped_lines=len(result.analysis.document.skipped_lines),
    )


def _serialize_times(result: Result) -> list[Record]:
    design = result._design
    columns = (design.columns[index] for index in design.model.x)
    return [
        make_record(
            column=column.name,
            origin=format_cell(origin, column.column_type),
            unit=design.model.time_unit,
        )
        for column, origin in zip(columns, design.origins, strict=True)
        if column.is_time
    ]


def _serialize_model(result: Result) -> Record:
    model, columns = result._design.model, result._design.columns
    coding = model.coding or Coding(0, (), (), has_interaction=False)
    return make_record(
        **{name: option.get_value(model) for name, option in MODEL_OPTIONS.items()}
        | {
            "weighting": model.weighting,
            "absolute_errors": model.weighting.is_absolute,
            "ratio": model.ratio if model.method == DEMING else None,
            "x_range": model.x_range,
            "replicates": [columns[index].name for index in model.responses if model.replicates],
            "where": model.where or None,
            "levels": dict(
                zip((columns[i].name for i in coding.columns), coding.levels, strict=True)
            ),
        }
    )


_SERIES_KEYS: dict[str, _Getter] = {
    "method": lambda r: r.fit.method,
    "n": lambda r: r.fit.n,
    "x_columns": lambda r: [column.name for column in list_input_columns(r._design)],
    "y_column": lambda r: r._design.columns[r._design.model.y].name,
    "slope": lambda r: r.fit.slope,
    "intercept": lambda r: r.fit.intercept,
    "coefficients": lambda r: r.fit.coefficients,
    "level": lambda r: r.fit.level,
    "covariance": lambda r: r.fit.covariance,
    "covariance_type": lambda r: r.fit.covariance_type,
    "covariance_df": lambda r: r.fit.curve.df,
    "f_df": lambda r: r.fit.f_df,
    "blank": lambda r: (
        r.fit.blank.value if r._design.model.blank is not None or r.fit.blank.value else None
    ),
    "blank_std_error": lambda r: r.fit.blank_std_error,
    "df_residual": lambda r: r.fit.df_residual,
    "r": lambda r: r.fit.correlation,
    "r_squared": lambda r: r.fit.r_squared,
    "adj_r_squared": lambda r: r.fit.adj_r_squared,
    "residual_sd": lambda r: r.fit.residual_sd,
    "sse": lambda r: r.fit.sse,
    "aic": lambda r: r._criteria[r._group].aic,
    "bic": lambda r: r._criteria[r._group].bic,
    "breakpoint": lambda r: get_breakpoint(r.fit, r._design),
    "segments": _serialize_segments,
    "f": lambda r: r.fit.f,
    "f_p_value": lambda r: r.fit.f_p_value,
    "anova": lambda r: r.fit.anova,
    "chi_square": lambda r: r.fit.chi_square,
    "reduced_chi_square": lambda r: r.fit.reduced_chi_square,
    "chi_square_p_value": lambda r: r.fit.chi_square_p_value,
    "undefined": lambda r: r.fit.undefined,
    "dropped": lambda r: r.fit.dropped,
    "least_squares": _serialize_least_squares,
    "predictions": lambda r: [r._serialize_prediction(item) for item in r.answers.predictions],
    "inverse": lambda r: [r._serialize_inverse(item) for item in r.answers.inverse],
    "x_intercept": lambda r: r._serialize_inverse(r.answers.x_intercept),
    "formulas": lambda r: r.answers.formulas,
    "standards": lambda r: r.answers.standards,
    "limits": lambda r: r.answers.limits,
    "extreme_lines": lambda r: r.answers.extreme_lines,
    "weightings": lambda r: r.answers.weightings,
    "agreement": lambda r: r.answers.agreement,
    "identity_test": lambda r: r.answers.identity_test,
    "unanswered": lambda r: r.answers.unanswered,
    "factor_tests": lambda r: compute_factor_tests(r.fit, r._design),
    "checks": _serialize_checks,
}
"""The keys of a pooled or group result, each with its getter."""

_ALL_KEYS: dict[str, _Getter] = {
    **_SERIES_KEYS,
    "durbin_watson": lambda r: compute_durbin_watson(r.analysis),
    "lack_of_fit": lambda r: compute_lack_of_fit(r.analysis),
    "model": _serialize_model,
    "unused": _serialize_unused,
    "times": _serialize_times,
    "groups": lambda r: {name: r._create_group_result(name) for name in r.fit.groups},
    "unfitted_groups": lambda r: r.fit.unfitted_groups,
    "equal_slopes": lambda r: r.fit.equal_slopes,
    "equal_intercepts": lambda r: compute_intercept_test(r.analysis),
    "slope_comparisons": lambda r: compare_slope_pairs(r.fit.groups, r._design),
}

_NAMED_KEYS: dict[str, _Getter] = {"name": lambda r: r._name, **_ALL_KEYS}


_FILE_KEYS: dict[str, _Getter] = {
    "reading": lambda r: source.description if (source := r.analysis.document.source) else "",
    "unused_rows": lambda r: [
        make_record(line=line or None, row=row or None, reason=reason)
        for line, row, reason in list_unusable_rows(r.analysis)
    ],
}
