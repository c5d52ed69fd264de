"""The options of the model form that say how the line and its errors are computed."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtWidgets import QFormLayout

from regress_gui.core.data.column import ColumnType
from regress_gui.core.document.model import CovarianceType, Weighting
from regress_gui.core.estimators.deming import DEMING
from regress_gui.core.estimators.registry import ESTIMATORS
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.present.results.covariance import COVARIANCE_LABELS
from regress_gui.ui.fit.band_fields import LevelEntry
from regress_gui.ui.fit.error_bar_section import ErrorBars, ErrorBarSection
from regress_gui.ui.fit.form_section import FormSection
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField, EntryField
from regress_gui.ui.widgets.labels import create_heading
from regress_gui.ui.widgets.layouts import add_form_rows, set_rows_visible

type _Blank = float | Literal["standards"] | None

_WEIGHTINGS = [
    (tr("None"), Weighting.NONE),
    (tr("By error bars"), Weighting.SIGMA_Y),
    ("1/x", Weighting.INVERSE_X),
    ("1/x²", Weighting.INVERSE_X_SQUARED),
    (tr("From a column"), Weighting.WEIGHTS),
]


class MethodSection(FormSection):
    def __init__(
        self,
        workspace: Workspace,
        form: QFormLayout,
        refresh_form: Callable[[], None],
        error_bars: ErrorBarSection,
    ) -> None:
        super().__init__(workspace, form, refresh_form)
        self._error_bars, self._heading = error_bars, create_heading(tr("Method"))
        self._create_estimator_fields()
        self._create_error_fields()
        self.blank = ChoiceField[_Blank](
            tr("Subtract blank"),
            tr("Subtracted from the y of the standards and the samples."),
            self._choose_blank,
        )
        self.blank_value = EntryField(tr("Value of the blank"), "", self._enter_blank)
        form.addRow(self._heading)
        add_form_rows(
            form,
            (tr("Weighting"), self.weighting),
            (tr("Weights"), self.weights),
            (tr("Regression"), self.estimator),
            (tr("Variance ratio"), self.ratio),
            (tr("Standard errors"), self.covariance),
            (tr("Maximum lag"), self.max_lag),
            (tr("Confidence level"), self.level),
            (tr("Subtract blank"), self.blank),
            ("", self.blank_value),
        )

    def _create_estimator_fields(self) -> None:
        self.weighting = ChoiceField(
            tr("Weighting"),
            tr("How much each point counts. Error bars give it the weight 1/σ²."),
            self._choose_weighting,
        )
        self.weights = ChoiceField[int | None](
            tr("Weights"),
            tr("The column of weights."),
            lambda index: self._change_models(tr("Choose weights"), weight_column=index),
        )
        self.estimator = ChoiceField(
            tr("Regression"),
            tr("What the line minimises."),
            partial(self._set_option, tr("Change method"), "method"),
        )
        self.ratio = self._create_option_entry(
            "ratio", tr("Variance ratio"), tr("var y / var x"), tr("Change ratio")
        )

    def _create_error_fields(self) -> None:
        self.covariance = ChoiceField(
            tr("Standard errors"),
            tr(
                "Automatic allows for autocorrelation or non-constant variance where the "
                "residuals show it."
            ),
            partial(self._set_option, tr("Change standard errors"), "covariance"),
        )
        self.max_lag = self._create_option_entry(
            "max_lag", tr("Maximum lag"), tr("From n"), tr("Change lag")
        )
        self.level = LevelEntry(self._workspace)

    def refresh_fields(self, *, is_expanded: bool) -> None:
        """Unless `is_expanded`, show only the rows that differ from their defaults or apply."""
        model = self._model
        self._show_values()
        is_weighted = model.weighting is not Weighting.NONE
        has_bars = self._error_bars.bars is not ErrorBars.NONE
        set_rows_visible(
            self._form,
            {
                self._heading: is_expanded,
                self.weighting: is_expanded or is_weighted or has_bars,
                self.weights: model.weighting is Weighting.WEIGHTS,
                self.estimator: is_expanded or model.method != LEAST_SQUARES,
                self.ratio: model.method == DEMING,
                self.covariance: is_expanded or model.covariance is not CovarianceType.AUTO,
                self.max_lag: model.covariance is CovarianceType.NEWEY_WEST,
                self.level: is_expanded,
                self.blank: is_expanded or model.blank is not None,
                self.blank_value: model.blank not in (None, "standards"),
            },
        )

    def _show_values(self) -> None:
        model, columns = self._model, self._workspace.document.table.columns
        weighting = Weighting.SIGMA_Y if model.weighting.is_absolute else model.weighting
        self.weighting.set_options(_WEIGHTINGS, weighting)
        numbers = [(c.name, i) for i, c in enumerate(columns) if c.column_type is ColumnType.NUMBER]
        self.weights.set_options(numbers, model.weight_column)
        labels = {name: method.label for name, method in ESTIMATORS.items()}
        if model.weighting is Weighting.SIGMA_XY:
            labels[LEAST_SQUARES] = tr("York")
        self.estimator.set_options([(label, name) for name, label in labels.items()], model.method)
        self.covariance.set_options(
            [(label, name) for name, label in COVARIANCE_LABELS.items()], model.covariance
        )
        self.level.sync_with_workspace()
        self._show_option_values()
        value = 0.0 if model.blank is None or model.blank == "standards" else model.blank
        self.blank.set_options(
            [(tr("None"), None), (tr("Mean at x = 0"), "standards"), (tr("A value"), value)],
            model.blank,
        )
        self.blank_value.set_value(format_local_cell(value))

    def _choose_weighting(self, weighting: Weighting) -> None:
        bars = self._error_bars.bars
        if weighting.is_absolute and bars is ErrorBars.NONE:
            bars = ErrorBars.Y
        self._error_bars.apply_change(tr("Change weighting"), bars, weighting)

    def _choose_blank(self, blank: _Blank) -> None:
        self._set_option(tr("Set blank"), "blank", blank)
        if self.blank_value.isVisible():
            self.blank_value.setFocus()
            self.blank_value.selectAll()

    def _enter_blank(self, text: str) -> None:
        if not text:
            self._set_option(tr("Set blank"), "blank", None)
        elif (value := self._parse_value(text)) is not None:
            self._set_option(tr("Set blank"), "blank", value)
