"""The rows of the model form that give the error bars, and the max/min lines through them."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from functools import partial

from PySide6.QtWidgets import QFormLayout, QWidget

from regress_gui.core.document.document import Document
from regress_gui.core.document.fits import update_models
from regress_gui.core.document.formula_columns import find_input_columns
from regress_gui.core.document.model import ModelSpec, Weighting
from regress_gui.core.document.uncertainty_columns import suggest_error_bars
from regress_gui.core.regression.error_bars import has_error_bars
from regress_gui.i18n.messages import tr
from regress_gui.ui.fit.form_section import FormSection
from regress_gui.ui.fit.sigma_field import SigmaField
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField, create_checkbox
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel
from regress_gui.ui.widgets.layouts import add_form_rows, set_rows_visible


class ErrorBars(Enum):
    NONE = auto()
    Y = auto()
    XY = auto()


_OPTIONS = [
    (tr("None"), ErrorBars.NONE),
    (tr("In y"), ErrorBars.Y),
    (tr("In x and y"), ErrorBars.XY),
]
_WEIGHTINGS_BY_BARS = {
    ErrorBars.NONE: Weighting.NONE,
    ErrorBars.Y: Weighting.SIGMA_Y,
    ErrorBars.XY: Weighting.SIGMA_XY,
}


class ErrorBarSection(FormSection):
    def __init__(
        self, workspace: Workspace, form: QFormLayout, refresh_form: Callable[[], None]
    ) -> None:
        super().__init__(workspace, form, refresh_form)
        self._lists_x_sigma = False  # x bars were chosen, but may have no σ yet
        self.choice = ChoiceField(
            tr("Error bars"),
            tr("What is known of each point's scatter."),
            partial(self.apply_change, tr("Change error bars")),
        )
        self.suggestion_link = LinkButton(on_clicked=self._use_suggestion)
        self.extreme_lines = create_checkbox(
            tr("Max/min lines"),
            self._show_extreme_lines,
            tr("The extreme lines that pass through every error bar."),
        )
        self._sigmas: list[tuple[PlainLabel, SigmaField]] = []
        add_form_rows(form, (tr("Error bars"), self.choice), ("", self.suggestion_link))
        self._first_sigma_row = form.rowCount()
        form.addRow("", self.extreme_lines)

    @property
    def bars(self) -> ErrorBars:
        """The error bars of the active fit."""
        model = self._model
        if model.weighting.is_absolute:
            return ErrorBars.XY if model.weighting is Weighting.SIGMA_XY else ErrorBars.Y
        if not self._workspace.document.figure.shows_error_bars:
            return ErrorBars.NONE
        has_x_sigma = self._remove_x_sigmas(model) != model
        return ErrorBars.XY if has_x_sigma or self._lists_x_sigma else ErrorBars.Y

    def refresh_fields(self) -> None:
        model, document, bars = self._model, self._workspace.document, self.bars
        columns, queries = document.table.columns, self._workspace.active_fit.queries
        self.choice.set_options(_OPTIONS, bars)
        self._refresh_sigmas(bars)
        if suggestion := suggest_error_bars(columns, model):
            names = (columns[s.column].name for s in suggestion.sigmas if s.column is not None)
            self.suggestion_link.setText(tr("Use {items}", items=tr(" and ").join(names)))
        self.extreme_lines.setChecked(queries.extreme_lines)
        has_bars = bars is not ErrorBars.NONE or has_error_bars(document.figure, columns, model)
        set_rows_visible(
            self._form,
            {
                self.suggestion_link: suggestion is not None and bars is ErrorBars.NONE,
                self.extreme_lines: queries.extreme_lines or (has_bars and model.is_line),
            },
        )

    def reset_mode(self) -> None:
        self._lists_x_sigma = False
        self.refresh_fields()

    def apply_change(self, label: str, bars: ErrorBars, weighting: Weighting | None = None) -> None:
        """Give the selected fits `bars` and `weighting` (by default, each its own) as one edit.

        Either absolute weighting stands for the one that uses all of `bars`.
        """
        fit_ids = self._workspace.series_selection.fit_ids
        is_weighted_by_bars = (weighting or self._model.weighting).is_absolute
        shows_error_bars = bars is not ErrorBars.NONE and not is_weighted_by_bars

        def change_model(model: ModelSpec) -> ModelSpec:
            model = self._remove_x_sigmas(model) if bars is ErrorBars.Y else model
            chosen = weighting or model.weighting
            return replace(
                model, weighting=_WEIGHTINGS_BY_BARS[bars] if chosen.is_absolute else chosen
            )

        def change_document(document: Document) -> Document:
            if document.figure.shows_error_bars != shows_error_bars:
                figure = replace(document.figure, shows_error_bars=shows_error_bars)
                document = replace(document, figure=figure)
            return update_models(document, fit_ids, change_model)

        self._lists_x_sigma = bars is ErrorBars.XY
        self._workspace.apply_edit(label, change_document)
        self._refresh_form()
        for _, field in self._sigmas:
            if field.isVisible() and not field.currentText():
                field.setFocus()
                break

    def _remove_x_sigmas(self, model: ModelSpec) -> ModelSpec:
        """Return `model` without each σ that only its first x depends on."""
        columns = self._workspace.document.table.columns
        x_inputs, y_inputs = (
            {index, *find_input_columns(columns, index)} for index in (model.x[0], model.y)
        )
        sigmas = (s for s in model.sigmas if s.target_column not in x_inputs - y_inputs)
        return replace(model, sigmas=tuple(sigmas))

    def _refresh_sigmas(self, bars: ErrorBars) -> None:
        """Show a σ field for each column with `bars`, or if it has no σ, for each of its inputs."""
        model, columns = self._model, self._workspace.document.table.columns
        model_columns = {ErrorBars.Y: [model.y], ErrorBars.XY: [model.y, model.x[0]]}.get(bars, [])
        columns_with_sigma = [sigma.target_column for sigma in model.sigmas]
        inputs = (
            [i] if i in columns_with_sigma else find_input_columns(columns, i)
            for i in model_columns
        )
        sigma_columns = list(dict.fromkeys(index for indices in inputs for index in indices))
        while len(self._sigmas) < len(sigma_columns):
            self._sigmas.append((PlainLabel(), SigmaField(self._workspace)))
            self._form.insertRow(self._first_sigma_row + len(self._sigmas) - 1, *self._sigmas[-1])
            previous = self._sigmas[-2][1] if len(self._sigmas) > 1 else self.suggestion_link
            QWidget.setTabOrder(previous, self._sigmas[-1][1])
        for position, (label, field) in enumerate(self._sigmas):
            self._form.setRowVisible(field, position < len(sigma_columns))
            if position < len(sigma_columns):
                name = columns[sigma_columns[position]].quantity
                label.setText(f"± {name if len(name) < 10 else name[:8] + '…'}")
                field.show_sigma(sigma_columns[position])

    def _use_suggestion(self) -> None:
        columns = self._workspace.document.table.columns
        self._workspace.update_models(
            tr("Use error bars"), lambda model: suggest_error_bars(columns, model) or model
        )

    def _show_extreme_lines(self) -> None:
        is_shown = self.extreme_lines.isChecked()
        self._workspace.update_queries(
            tr("Change max/min lines"), lambda queries: replace(queries, extreme_lines=is_shown)
        )
