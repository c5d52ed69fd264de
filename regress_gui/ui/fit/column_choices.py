"""The fields that select the x and y columns."""

from collections.abc import Callable, Container
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFormLayout

from regress_gui.core.document.document import Document
from regress_gui.core.document.fits import has_several_responses, update_models
from regress_gui.core.document.ids import FitId
from regress_gui.core.document.model import (
    LINE,
    TIME_UNITS,
    ModelSpec,
    select_x_column,
    select_y_column,
)
from regress_gui.core.regression.categories import list_factors, list_numeric_x
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.units import TIME_UNIT_LABELS
from regress_gui.ui.commands import column_commands
from regress_gui.ui.commands.fit_commands import (
    choose_responses,
    choose_x,
    choose_y,
    list_possible_responses,
)
from regress_gui.ui.fit.column_list import ColumnList
from regress_gui.ui.fit.factor_fields import FactorFields
from regress_gui.ui.fit.response_list import ResponseList
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField
from regress_gui.ui.widgets.layouts import add_form_rows, set_rows_visible

_SEVERAL, _FORMULA = -1, -2


class ColumnChoices:
    """Rows of the Fit tab's form."""

    def __init__(self, workspace: Workspace, form: QFormLayout) -> None:
        self._workspace, self._form = workspace, form
        self._is_multiple = self._lists_responses = False
        self.x = ChoiceField(
            "x", tr("The column or columns that y is predicted from."), self._choose_x
        )
        self.y = ChoiceField("y", tr("The column that is predicted."), self._choose_y)
        self.predictor_list = ColumnList(tr("x columns"), 7, self._choose_predictors)
        self.factors = FactorFields(workspace)
        self.responses = ResponseList(workspace)
        self.plotted_predictor = ChoiceField(
            tr("Plot"),
            tr("What lies along the plot's horizontal axis."),
            self._choose_plotted_predictor,
        )
        self.time_unit = ChoiceField(
            tr("Slope per"),
            tr("The unit of time in the slope."),
            partial(workspace.set_option, tr("Change unit of time"), "time_unit"),
        )
        form.addRow("x", self.x)
        form.addRow("", self.predictor_list)
        form.addRow(tr("Reference"), self.factors)
        form.addRow(self.factors.interaction)
        form.addRow("y", self.y)
        form.addRow(self.responses)
        add_form_rows(
            form,
            (tr("Plot"), self.plotted_predictor),
            (tr("Slope per"), self.time_unit),
        )

    def sync_with_workspace(self) -> None:
        document, model = self._workspace.document, self._workspace.model
        columns = document.table.columns
        every_column = [(column.name, i) for i, column in enumerate(columns)]
        is_multiple = len(model.x) > 1 or (self._is_multiple and len(columns) > 2)
        self.x.set_options(
            _add_choices(every_column, len(every_column)), _SEVERAL if is_multiple else model.x[0]
        )
        self._list_responses(every_column)
        self.predictor_list.set_options(
            [item for item in every_column if is_multiple and item[1] != model.y], model.x
        )
        plot_options: list[tuple[str, int | None]] = [(tr("Observed vs. fitted"), None)]
        plot_options += [
            (tr("y vs. {column}", column=columns[i].name), position)
            for position, i in enumerate(model.x)
        ]
        self.plotted_predictor.set_options(plot_options, document.figure.predictor_index)
        self.time_unit.set_options(
            [(TIME_UNIT_LABELS[unit], unit) for unit in TIME_UNITS], model.time_unit
        )
        self.factors.sync_with_workspace()
        has_factors = bool(list_factors(columns, model))
        set_rows_visible(
            self._form,
            {
                self.predictor_list: is_multiple,
                self.plotted_predictor: len(model.x) > 1 and not has_factors,
                self.factors: has_factors,
                self.factors.interaction: model.interaction
                or (has_factors and bool(list_numeric_x(columns, model))),
                self.time_unit: any(columns[i].is_time for i in model.x),
            },
        )

    def _list_responses(self, every_column: list[tuple[str, int]]) -> None:
        document, model = self._workspace.document, self._workspace.model
        text_columns = set(document.table.text_columns) - {*model.x, model.y}
        numeric = [item for item in every_column if item[1] not in text_columns]
        is_multiple = has_several_responses(document) or (
            self._lists_responses and len(numeric) > 2
        )
        options = _add_choices(numeric, 0 if len(numeric) > 12 else len(numeric))
        self.y.set_options(options, _SEVERAL if is_multiple else model.y)
        self._form.setRowVisible(self.responses, is_multiple)
        if is_multiple:
            self.responses.sync_with_workspace()

    def reset_mode(self) -> None:
        self._is_multiple = self._lists_responses = False
        self.sync_with_workspace()

    def _choose_predictors(self, x: tuple[int, ...]) -> None:
        self._is_multiple = True
        if x:
            changes = {"x": x, "shape": LINE} if len(x) > 1 else {"x": x}
            self._workspace.update_models(tr("Choose x"), partial(replace, **changes))
        else:
            self._workspace.status_message.emit(tr("At least one x column must stay ticked."))
        self.sync_with_workspace()

    def _choose_x(self, index: int) -> None:
        self._is_multiple = index == _SEVERAL
        if index == _FORMULA:
            column_commands.add_column(
                self._workspace,
                self.x,
                by_formula=True,
                apply_after=partial(
                    _use_last_column, select_x_column, self._workspace.series_selection.fit_ids
                ),
            )
        elif index != _SEVERAL:
            choose_x(self._workspace, index)
        self.sync_with_workspace()

    def _choose_y(self, index: int) -> None:
        self._lists_responses = index == _SEVERAL
        if index == _FORMULA:
            column_commands.add_column(
                self._workspace,
                self.y,
                by_formula=True,
                apply_after=partial(
                    _use_last_column, select_y_column, {self._workspace.active_fit.id}
                ),
            )
        elif index in list_possible_responses(self._workspace) and has_several_responses(
            self._workspace.document
        ):
            choose_responses(self._workspace, [index])
        elif index != _SEVERAL:
            choose_y(self._workspace, index)
        self.sync_with_workspace()

    def _choose_plotted_predictor(self, position: int | None) -> None:
        self._workspace.set_figure(
            tr("Change plot"),
            replace(
                self._workspace.document.figure, predictor_index=position, x_label="", y_label=""
            ),
        )


def _use_last_column(
    select_column: Callable[[ModelSpec, int], ModelSpec],
    fit_ids: Container[FitId],
    document: Document,
) -> Document:
    index = len(document.table.columns) - 1
    return update_models(document, fit_ids, lambda model: select_column(model, index))


def _add_choices(options: list[tuple[str, int]], position: int) -> list[tuple[str, int]]:
    """Add Formula to `options`, and at `position`, Several columns if there are enough."""
    several = [(tr("Several columns…"), _SEVERAL)] if len(options) > 2 else []
    return [*options[:position], *several, *options[position:], (tr("Formula…"), _FORMULA)]
