"""The fields that select the x and y columns."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem, QSizePolicy

from regress_gui.core.data.column import ColumnType
from regress_gui.core.document.column_edits import select_x_column, select_y_column, set_model
from regress_gui.core.document.document import Document
from regress_gui.core.document.fits import has_several_responses
from regress_gui.core.document.model import TIME_UNITS, Transform
from regress_gui.core.regression.categories import list_factors
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.units import TIME_UNIT_LABELS
from regress_gui.ui.commands import column_commands
from regress_gui.ui.commands.fit_commands import choose_responses, list_possible_responses
from regress_gui.ui.fit.factor_fields import FactorFields
from regress_gui.ui.fit.response_list import ResponseList
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField

_SEVERAL, _FORMULA = -1, -2


class ColumnChoices:
    """Rows of the Fit tab's form."""

    def __init__(self, workspace: Workspace, form: QFormLayout) -> None:
        self._workspace, self._form = workspace, form
        self._is_multiple = self._lists_responses = False
        self._listed: list[tuple[str, int]] = []
        self.x = ChoiceField(
            "x", tr("The column or columns that y is predicted from."), self._choose_x
        )
        self.y = ChoiceField("y", tr("The column that is predicted."), self._choose_y)
        self.predictor_list = QListWidget()
        self.predictor_list.setAccessibleName(tr("x columns"))
        self.predictor_list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.predictor_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.predictor_list.itemChanged.connect(
            self._on_predictor_toggled, Qt.ConnectionType.QueuedConnection
        )
        self.factors = FactorFields(workspace)
        self.responses = ResponseList(workspace)
        self.plotted_predictor = ChoiceField(
            tr("Plot"),
            tr("What lies along the plot's horizontal axis."),
            self._choose_plotted_predictor,
        )
        self.time_unit = ChoiceField(
            tr("Slope per"), tr("The unit of time in the slope."), self._choose_unit
        )
        form.addRow("x", self.x)
        form.addRow("", self.predictor_list)
        form.addRow(tr("Reference"), self.factors)
        form.addRow("y", self.y)
        form.addRow("", self.responses)
        form.addRow(tr("Plot"), self.plotted_predictor)
        form.addRow(tr("Slope per"), self.time_unit)

    def refresh(self) -> None:
        document = self._workspace.document
        columns, model = document.table.columns, document.model
        numeric = [
            (column.name, i)
            for i, column in enumerate(columns)
            if column.column_type is not ColumnType.TEXT or i in (*model.x, model.y)
        ]
        every_column = [(column.name, i) for i, column in enumerate(columns)]
        is_multiple = len(model.x) > 1 or (self._is_multiple and len(columns) > 2)
        multiple_option = [(tr("Several columns…"), _SEVERAL)] * (len(numeric) > 2)
        self.x.set_options(
            [
                *every_column,
                *[(tr("Several columns…"), _SEVERAL)] * (len(columns) > 2),
                (tr("Formula…"), _FORMULA),
            ],
            _SEVERAL if is_multiple else model.x[0],
        )
        lists_responses = has_several_responses(document) or (
            self._lists_responses and len(numeric) > 2
        )
        self.y.set_options(
            [
                *multiple_option * (len(numeric) > 12),
                *numeric,
                *multiple_option * (len(numeric) <= 12),
                (tr("Formula…"), _FORMULA),
            ],
            _SEVERAL if lists_responses else model.y,
        )
        self._form.setRowVisible(self.responses, lists_responses)
        if lists_responses:
            self.responses.refresh()
        self._list_predictors(
            [option for option in every_column if option[1] != model.y] if is_multiple else []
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
        self._form.setRowVisible(self.predictor_list, is_multiple)
        self._form.setRowVisible(
            self.plotted_predictor, len(model.x) > 1 and not list_factors(columns, model)
        )
        self.factors.refresh()
        self._form.setRowVisible(
            self.factors, bool(list_factors(columns, model)) or model.interaction
        )
        self._form.setRowVisible(self.time_unit, any(columns[i].is_time for i in model.x))

    def reset_mode(self) -> None:
        self._is_multiple = self._lists_responses = False
        self.refresh()

    def _list_predictors(self, options: list[tuple[str, int]]) -> None:
        self.predictor_list.blockSignals(True)
        if options != self._listed:
            self._listed = options
            self.predictor_list.clear()
            self.predictor_list.addItems([name for name, _ in options])
        for position, (_, index) in enumerate(options):
            is_checked = index in self._workspace.document.model.x
            self.predictor_list.item(position).setCheckState(
                Qt.CheckState.Checked if is_checked else Qt.CheckState.Unchecked
            )
        self.predictor_list.setFixedHeight(
            max(self.predictor_list.sizeHintForRow(0), 1) * min(len(options), 7) + 6
        )
        self.predictor_list.blockSignals(False)

    def _on_predictor_toggled(self, _item: QListWidgetItem) -> None:
        model = self._workspace.document.model
        x = tuple(
            index
            for position, (_, index) in enumerate(self._listed)
            if self.predictor_list.item(position).checkState() == Qt.CheckState.Checked
        )
        self._is_multiple = True
        if x:
            linear_model = (
                replace(model, degree=1, transform=Transform.NONE) if len(x) > 1 else model
            )
            self._workspace.set_model(tr("Choose x"), replace(linear_model, x=x))
        else:
            self._workspace.status_message.emit(tr("At least one x column must stay ticked."))
        self.refresh()

    def _choose_x(self, index: int) -> None:
        self._is_multiple = index == _SEVERAL
        if index == _FORMULA:
            column_commands.add_column(self._workspace, self.x, True, _use_last_column_as_x)
        elif index != _SEVERAL:
            self._workspace.set_model(
                tr("Choose x"), select_x_column(self._workspace.document.model, index)
            )
        self.refresh()

    def _choose_y(self, index: int) -> None:
        self._lists_responses = index == _SEVERAL
        if index == _FORMULA:
            column_commands.add_column(self._workspace, self.y, True, _use_last_column_as_y)
        elif index in list_possible_responses(self._workspace.document) and has_several_responses(
            self._workspace.document
        ):
            choose_responses(self._workspace, [index])
        elif index != _SEVERAL:
            self._workspace.set_model(
                tr("Choose y"), select_y_column(self._workspace.document.model, index)
            )
        self.refresh()

    def _choose_plotted_predictor(self, position: int | None) -> None:
        self._workspace.set_figure(
            tr("Change plot"),
            replace(
                self._workspace.document.figure, predictor_index=position, x_label="", y_label=""
            ),
        )

    def _choose_unit(self, unit: str) -> None:
        model = replace(self._workspace.document.model, time_unit=unit)
        self._workspace.set_model(tr("Change unit of time"), model)


def _use_last_column_as_x(document: Document) -> Document:
    return set_model(document, select_x_column(document.model, len(document.table.columns) - 1))


def _use_last_column_as_y(document: Document) -> Document:
    return set_model(document, select_y_column(document.model, len(document.table.columns) - 1))
