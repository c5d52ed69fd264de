"""Input fields for queries: their base class, values of x, and formulas."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QWidget

from regress_gui.core.data.column import Column
from regress_gui.core.data.formula import normalize_decimal_marks
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Queries
from regress_gui.core.inference.quantities import compute_derived_quantity
from regress_gui.core.regression.categories import list_numeric_x
from regress_gui.files.options import AUTOMATIC, AmbiguousInputError, ReadOptions
from regress_gui.files.queries import (
    read_prediction_inputs,
)
from regress_gui.i18n.messages import tr
from regress_gui.ui.fit.quantity_commands import set_formula_unit
from regress_gui.ui.predict.field import QueryField
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import PlainLabel
from regress_gui.ui.widgets.layouts import create_column, create_row
lazy from regress_gui.files.paste import apply_locale


@dataclass(frozen=True)
class Submission:
    """Typed or pasted text, with the user's answers to any questions on how to read it."""

    text: str
    is_typed: bool
    options: ReadOptions = AUTOMATIC
    has_dilution: bool | None = None


@dataclass(frozen=True)
class QueryEdit:
    """`status` goes in the status bar, and `warning` under the field."""

    change: Callable[[Queries], Queries]
    status: str = ""
    warning: str = ""


type Parser = Callable[[], QueryEdit]


class QueryInput(QWidget):
    """Enter submits `field`. Invalid text stays there, with the error under it."""

    def __init__(self, workspace: Workspace, label: str, field: QueryField) -> None:
        super().__init__()
        self._workspace, self._label = workspace, label
        self.field, self.error_label = field, PlainLabel(tone="warning", wrap=True)
        self._fields: list[QueryField] = []
        self._row = create_row(None)
        self._column = create_column(self, self._row, self.error_label, spacing=3)
        self.error_label.hide()
        self._add_field(field, 0, 2)
        self._error_document = workspace.document
        workspace.changed.connect(self._hide_outdated_error)

    def update_placeholder(self) -> None:
        """Adapt the placeholders to the model."""

    def _create_parser(self, submission: Submission) -> Parser:
        """Return a function that parses `submission` on a worker. It may raise Refusal."""
        raise NotImplementedError

    def _add_field(self, field: QueryField, index: int, stretch: int) -> None:
        self._fields.insert(index, field)
        self._row.insertWidget(index, field, stretch)
        field.returnPressed.connect(self._on_return_pressed)
        field.cells_pasted.connect(lambda text: self._submit_text(Submission(text, is_typed=False)))
        field.textEdited.connect(self.error_label.hide)

    def _apply_edit(self, edit: QueryEdit) -> None:
        self._workspace.update_queries(self._label, edit.change)
        self._workspace.status_message.emit(edit.status)
        self._show_error(edit.warning)

    def _show_error(self, error: Refusal | str) -> None:
        """Show `error` until the field or the document is edited."""
        self._error_document = self._workspace.document
        self.error_label.show_text(str(error))

    def _hide_outdated_error(self) -> None:
        if self._workspace.document is not self._error_document:
            self._error_document = self._workspace.document
            self.error_label.hide()

    def _on_return_pressed(self) -> None:
        if text := self.field.text().strip():
            self._submit_text(Submission(text, is_typed=True))
        else:
            self.field.setFocus()

    def _submit_text(self, submission: Submission) -> None:
        submission = replace(submission, options=apply_locale(submission.text, submission.options))
        workspace, parse_text = self._workspace, self._create_parser(submission)
        model = workspace.model

        def on_success(edit: QueryEdit) -> None:
            if (model.x, model.y) != (workspace.model.x, workspace.model.y):
                return
            if submission.is_typed:
                for field in self._fields:
                    field.clear()
                self._fields[0].setFocus()
            self._apply_edit(edit)

        workspace.jobs.start(
            object(),
            lambda _: parse_text(),
            on_success,
            on_error=lambda refusal: self._handle_refusal(submission, refusal),
            is_synchronous=submission.is_typed,
        )

    def _handle_refusal(self, submission: Submission, refusal: Refusal) -> None:
        if isinstance(refusal, AmbiguousInputError):
            self._workspace.ambiguity_found.emit(
                submission.text.encode(),
                refusal,
                lambda options: self._submit_text(replace(submission, options=options)),
            )
        else:
            self._show_error(refusal)


class PredictionInput(QueryInput):
    def __init__(self, workspace: Workspace) -> None:
        description = tr("Type values with spaces between them and press Enter, or paste cells.")
        super().__init__(workspace, tr("Predict"), QueryField(tr("x to predict at"), description))

    def update_placeholder(self) -> None:
        names = ", ".join(column.quantity for column in _get_x_columns(self._workspace))
        self.field.setPlaceholderText(tr("Type or paste {names}", names=names))

    def _create_parser(self, submission: Submission) -> Parser:
        columns = _get_x_columns(self._workspace)

        def parse_text() -> QueryEdit:
            values = read_prediction_inputs(submission.text, columns, submission.options)
            return QueryEdit(lambda queries: add_prediction_points(queries, values))

        return parse_text


class FormulaInput(QueryInput):
    def __init__(self, workspace: Workspace) -> None:
        description = tr(
            "A formula of m and b, or of b0, b1, b2…, with a name if you like: g = 4*pi^2/m."
        )
        super().__init__(
            workspace, tr("Add formula"), QueryField(tr("Formula of the coefficients"), description)
        )
        self.unit = QueryField(tr("Unit"), tr("Optional: the unit of the result, such as m/s²."))
        self.unit.setPlaceholderText(tr("Unit"))
        self._add_field(self.unit, 1, 1)
        self._row.setStretch(0, 4)

    def update_placeholder(self) -> None:
        model = self._workspace.model
        example = "g = 4*pi^2/m" if model.is_line else "-b1/(2*b2)" if model.degree > 1 else "b2/b1"
        self.field.setPlaceholderText(tr("A formula, such as {example}", example=example))

    def _create_parser(self, submission: Submission) -> Parser:
        design, fit = self._workspace.analysis.design, self._workspace.fit
        lines = normalize_decimal_marks(submission.text).splitlines()
        formulas = [line.strip() for line in lines if line.strip()]
        unit = self.unit.text().strip() if submission.is_typed else ""

        def add_formulas(queries: Queries) -> Queries:
            texts = tuple(dict.fromkeys([*queries.formulas, *formulas]))
            queries = replace(queries, formulas=texts)
            return set_formula_unit(queries, formulas[0], unit) if unit else queries

        def parse_text() -> QueryEdit:
            if design and fit:
                for formula in formulas:
                    if (result := compute_derived_quantity(fit, design, formula)).value is None:
                        raise Refusal(result.message)
            return QueryEdit(add_formulas)

        return parse_text


def add_prediction_points(queries: Queries, values: list[tuple[float, ...]]) -> Queries:
    """Append `values`. Duplicates within one paste are kept, so the results align with its rows."""
    is_duplicate = len(values) == 1 and values[0] in queries.predict_at
    return queries if is_duplicate else replace(queries, predict_at=(*queries.predict_at, *values))


def _get_x_columns(workspace: Workspace) -> list[Column]:
    columns, model = workspace.document.table.columns, workspace.model
    return [columns[index] for index in list_numeric_x(columns, model) or model.x]
