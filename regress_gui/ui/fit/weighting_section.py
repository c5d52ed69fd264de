"""The rows of the model form that give the error bars or weights."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFormLayout, QWidget

from regress_gui.core.data.column import ColumnType
from regress_gui.core.document.fits import update_models
from regress_gui.core.document.formula_columns import find_input_columns
from regress_gui.core.document.model import (
    Weighting,
)
from regress_gui.core.document.uncertainty_columns import suggest_error_bars
from regress_gui.i18n.messages import tr
from regress_gui.ui.fit.form_section import FormSection
from regress_gui.ui.fit.sigma_field import SigmaField
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel
from regress_gui.ui.widgets.layouts import add_form_rows, set_rows_visible

_WEIGHTINGS = [
    (tr("None"), Weighting.NONE),
    (tr("Shown, not weighted"), None),
    (tr("Uncertainty in y"), Weighting.SIGMA_Y),
    (tr("In x and y (York)"), Weighting.SIGMA_XY),
    (tr("Weights 1/x"), Weighting.INVERSE_X),
    (tr("Weights 1/x²"), Weighting.INVERSE_X_SQUARED),
    (tr("Weights from a column"), Weighting.WEIGHTS),
]


class WeightingSection(FormSection):
    def __init__(
        self, workspace: Workspace, form: QFormLayout, refresh_form: Callable[[], None]
    ) -> None:
        super().__init__(workspace, form, refresh_form)
        self.choice = ChoiceField(
            tr("Error bars"), tr("What is known of each point's scatter."), self._choose_weighting
        )
        self.error_bars_link = LinkButton(on_clicked=self._use_suggested_error_bars)
        self.weights = ChoiceField(
            tr("Weights"), tr("The column of weights."), self._choose_weights
        )
        self._sigmas: list[tuple[PlainLabel, SigmaField]] = []
        add_form_rows(
            form,
            (tr("Error bars"), self.choice),
            ("", self.error_bars_link),
            (tr("Weights"), self.weights),
        )
        self._first_sigma_row = form.rowCount()

    @property
    def _has_unweighted_bars(self) -> bool:
        return (
            self._workspace.document.figure.shows_error_bars
            and self._model.weighting is Weighting.NONE
        )

    def refresh_fields(self) -> None:
        model, columns = self._model, self._workspace.document.table.columns
        self.choice.set_options(_WEIGHTINGS, None if self._has_unweighted_bars else model.weighting)
        numbers = [(c.name, i) for i, c in enumerate(columns) if c.column_type is ColumnType.NUMBER]
        self.weights.set_options(numbers, model.weight_column)
        self._refresh_sigmas()
        if suggestion := suggest_error_bars(columns, model):
            names = (columns[s.column].name for s in suggestion.sigmas if s.column is not None)
            self.error_bars_link.setText(tr("Use {items}", items=tr(" and ").join(names)))
        set_rows_visible(
            self._form,
            {
                self.error_bars_link: suggestion is not None,
                self.weights: model.weighting is Weighting.WEIGHTS,
            },
        )

    def _refresh_sigmas(self) -> None:
        """Show a σ field for each input column of y (and x), and for any other that has a σ."""
        model, columns = self._model, self._workspace.document.table.columns
        model_columns = (
            (model.y, model.x[0]) if self._has_unweighted_bars else model.uncertain_columns
        )
        columns_with_sigma = [sigma.target_column for sigma in model.sigmas]
        inputs = (
            [i] if i in columns_with_sigma else find_input_columns(columns, i)
            for i in model_columns
        )
        sigma_columns = list(dict.fromkeys(index for indices in inputs for index in indices))
        while len(self._sigmas) < len(sigma_columns):
            self._sigmas.append((PlainLabel(), SigmaField(self._workspace)))
            self._form.insertRow(self._first_sigma_row + len(self._sigmas) - 1, *self._sigmas[-1])
            previous = self._sigmas[-2][1] if len(self._sigmas) > 1 else self.weights
            QWidget.setTabOrder(previous, self._sigmas[-1][1])
        for position, (label, field) in enumerate(self._sigmas):
            self._form.setRowVisible(field, position < len(sigma_columns))
            if position < len(sigma_columns):
                name = columns[sigma_columns[position]].quantity
                label.setText(f"± {name if len(name) < 10 else name[:8] + '…'}")
                field.show_sigma(sigma_columns[position])

    def _choose_weighting(self, weighting: Weighting | None) -> None:
        """Set `weighting`; None shows the error bars of an unweighted fit."""
        workspace, fit_ids = self._workspace, self._workspace.series_selection.fit_ids
        figure = replace(workspace.document.figure, shows_error_bars=weighting is None)
        change = partial(replace, weighting=weighting or Weighting.NONE)
        workspace.apply_edit(
            tr("Change weighting"),
            lambda document: update_models(
                document if figure == document.figure else replace(document, figure=figure),
                fit_ids,
                change,
            ),
        )
        if (weighting is None or weighting.is_absolute) and not self._model.sigmas:
            self._sigmas[0][1].setFocus()

    def _use_suggested_error_bars(self) -> None:
        columns = self._workspace.document.table.columns
        self._workspace.update_models(
            tr("Use error bars"), lambda model: suggest_error_bars(columns, model) or model
        )

    def _choose_weights(self, index: int | None) -> None:
        self._change_models(tr("Choose weights"), weight_column=index)
