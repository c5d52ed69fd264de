"""Input fields for queries: values of x, unknown samples, and formulas."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QCheckBox, QMessageBox, QSizePolicy, QWidget

from regress_gui.core.data.column import Column
from regress_gui.core.data.formula import normalize_decimal_marks
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Queries, UnknownSample
from regress_gui.core.document.model import Weighting
from regress_gui.core.inference.quantities import compute_derived_quantity
from regress_gui.core.regression.categories import list_numeric_x
from regress_gui.files.options import AUTOMATIC, AmbiguousInputError, ReadOptions
from regress_gui.files.parsing.cell import parse_entry
from regress_gui.files.queries import AmbiguousDilutionError, SampleColumns, read_sample_file
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.ui.files.dialogs import ask_open_paths
from regress_gui.ui.fit.quantity_commands import set_formula_unit
from regress_gui.ui.predict.field import QueryField
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel, escape_mnemonics
from regress_gui.ui.widgets.layouts import create_column, create_row
lazy from regress_gui.files.paste import apply_locale
lazy from regress_gui.files.queries import read_prediction_inputs, read_unknowns


@dataclass(frozen=True)
class _Addition:
    change: Callable[[Queries], Queries]
    remark: str = ""
    warning: str = ""


_Parser = Callable[[ReadOptions], _Addition]


class QueryInput(QWidget):
    """Enter submits `field`. Invalid text stays there, with the error under it."""

    def __init__(self, workspace: Workspace, label: str, field: QueryField) -> None:
        super().__init__()
        self._workspace, self._label = workspace, label
        self.field, self.error_label = field, PlainLabel(tone="warning", wrap=True)
        self._fields: list[QueryField] = []
        self._has_dilution: bool | None = None  # the answer, while the text is submitted again
        self._row = create_row(None)
        self._column = create_column(self, self._row, self.error_label, spacing=3)
        self.error_label.hide()
        self._add_field(field, 0, 2)
        self._error_document = workspace.document
        workspace.changed.connect(self._hide_outdated_error)

    def update_placeholder(self) -> None:
        """Adapt the placeholders to the model."""

    def create_parser(self, text: str, *, is_typed: bool) -> _Parser:
        """Return a function that parses `text` on a worker. It may raise Refusal."""
        raise NotImplementedError

    def _ask_about_dilution(self, submit_again: Callable[[], None]) -> None:
        box = QMessageBox(
            QMessageBox.Icon.Question,
            tr("Samples"),
            tr("Is the last column the dilution, or a reading?"),
            QMessageBox.StandardButton.Cancel,
            self,
        )
        answers: dict[object, bool] = {
            box.addButton(text, QMessageBox.ButtonRole.AcceptRole): answer
            for text, answer in ((tr("&Dilution"), True), (tr("&Reading"), False))
        }
        box.exec()
        box.deleteLater()
        self._has_dilution = answers.get(box.clickedButton())
        if self._has_dilution is not None:
            submit_again()
        self._has_dilution = None

    def _add_field(self, field: QueryField, index: int, stretch: int) -> None:
        self._fields.insert(index, field)
        self._row.insertWidget(index, field, stretch)
        field.returnPressed.connect(self._on_return_pressed)
        field.cells_pasted.connect(lambda text: self._submit_text(text, is_typed=False))
        field.textEdited.connect(self.error_label.hide)

    def _apply_addition(self, addition: _Addition) -> None:
        self._workspace.update_queries(self._label, addition.change)
        self._workspace.status_message.emit(addition.remark)
        self._show_error(addition.warning)

    def _show_error(self, error: Refusal | str) -> None:
        """Show `error` until the field or the document is edited."""
        self._error_document = self._workspace.document
        self.error_label.show_text(str(error))

    def _hide_outdated_error(self) -> None:
        if self._workspace.document is not self._error_document:
            self._error_document = self._workspace.document
            self.error_label.hide()

    def _on_return_pressed(self) -> None:
        if self.field.text().strip():
            self._submit_text(self.field.text().strip(), is_typed=True)
        else:
            self.field.setFocus()

    def _submit_text(self, text: str, options: ReadOptions = AUTOMATIC, *, is_typed: bool) -> None:
        options = apply_locale(text, options)
        workspace, parse_text = self._workspace, self.create_parser(text, is_typed=is_typed)
        model = workspace.model

        def on_success(addition: _Addition) -> None:
            if (model.x, model.y) != (workspace.model.x, workspace.model.y):
                return
            if is_typed:
                for field in self._fields:
                    field.clear()
                self._fields[0].setFocus()
            self._apply_addition(addition)

        def on_error(refusal: Refusal) -> None:
            if isinstance(refusal, AmbiguousDilutionError):
                self._ask_about_dilution(
                    lambda: self._submit_text(text, options, is_typed=is_typed)
                )
            elif isinstance(refusal, AmbiguousInputError):
                workspace.ambiguity_found.emit(
                    text.encode(),
                    refusal,
                    lambda selected: self._submit_text(text, selected, is_typed=is_typed),
                )
            else:
                self._show_error(refusal)

        workspace.jobs.start(
            object(),
            lambda _: parse_text(options),
            on_success,
            on_error=on_error,
            is_synchronous=is_typed,
        )


class PredictionInput(QueryInput):
    def __init__(self, workspace: Workspace) -> None:
        description = tr("Type values with spaces between them and press Enter, or paste cells.")
        super().__init__(workspace, tr("Predict"), QueryField(tr("x to predict at"), description))

    def update_placeholder(self) -> None:
        names = ", ".join(column.quantity for column in _get_x_columns(self._workspace))
        self.field.setPlaceholderText(tr("Type or paste {names}", names=names))

    def create_parser(self, text: str, *, is_typed: bool) -> _Parser:
        columns = _get_x_columns(self._workspace)

        def parse_text(options: ReadOptions) -> _Addition:
            values = read_prediction_inputs(text, columns, options)
            return _Addition(lambda queries: add_prediction_points(queries, values))

        return parse_text


class UnknownInput(QueryInput):
    def __init__(self, workspace: Workspace) -> None:
        description = tr(
            "Type one sample's readings with spaces between them and press Enter, or paste "
            "cells: names, then replicates side by side or on lines of the same name."
        )
        super().__init__(
            workspace, tr("Add unknowns"), QueryField(tr("Readings of y"), description)
        )
        self.name = QueryField(
            tr("Sample name"), tr("Optional; a name that is already listed is replaced.")
        )
        self.name.setPlaceholderText(tr("Name"))
        self.sigma_field = QueryField(
            tr("Uncertainty or weight"), tr("That of one reading, which this fit needs.")
        )
        self._add_field(self.name, 0, 1)
        self._add_field(self.sigma_field, 2, 1)
        QWidget.setTabOrder(self.name, self.field)
        self.raw_checkbox = QCheckBox()
        self.load_link = LinkButton(tr("Load samples…"), on_clicked=self._load_samples)
        self.raw_checkbox.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.raw_checkbox.setToolTip(
            tr("The readings pass through the formula of y, as those of the standards do.")
        )
        self._column.insertWidget(1, self.raw_checkbox)
        self._column.insertWidget(2, self.load_link)

    def update_placeholder(self) -> None:
        document, model = self._workspace.document, self._workspace.model
        self.field.setPlaceholderText(
            tr("Type or paste {quantity}", quantity=document.table.columns[model.y].quantity)
        )
        raw = _get_sample_columns(self._workspace).raw
        self.raw_checkbox.setVisible(raw is not None)
        self.raw_checkbox.setText(
            escape_mnemonics(tr("Raw readings of {quantity}", quantity=raw.quantity)) if raw else ""
        )
        self.sigma_field.setPlaceholderText("σ" if model.weighting.is_absolute else tr("Weight"))
        self.sigma_field.setVisible(
            model.weighting.is_absolute or model.weighting is Weighting.WEIGHTS
        )

    def create_parser(self, text: str, *, is_typed: bool) -> _Parser:
        columns, has_dilution = (
            _get_sample_columns(self._workspace),
            self._has_dilution,
        )
        return self._create_sample_parser(
            lambda options: read_unknowns(text, columns, options, has_dilution=has_dilution),
            is_typed=is_typed,
        )

    def _load_samples(self) -> None:
        columns = _get_sample_columns(self._workspace)
        if paths := ask_open_paths(self, tr("Load samples")):
            parse_file = self._create_sample_parser(
                lambda _: read_sample_file(paths[0], columns), is_typed=False
            )
            self._workspace.jobs.start(
                object(),
                lambda _: parse_file(AUTOMATIC),
                self._apply_addition,
                on_error=self._show_error,
            )

    def _create_sample_parser(
        self,
        read_samples: Callable[[ReadOptions], tuple[list[UnknownSample], list[str]]],
        *,
        is_typed: bool,
    ) -> _Parser:
        y = self._workspace.document.table.columns[self._workspace.model.y]
        is_raw = self.raw_checkbox.isVisible() and self.raw_checkbox.isChecked()
        name = self.name.text().strip() if is_typed else ""
        sigma_or_weight = (
            parse_entry(self.sigma_field.text()) if self.sigma_field.isVisible() else ""
        )

        def parse_text(options: ReadOptions) -> _Addition:
            if isinstance(sigma_or_weight, str) and sigma_or_weight:
                raise Refusal(
                    tr(
                        "“{sigma_or_weight}” is not a number. Nothing was added.",
                        sigma_or_weight=sigma_or_weight,
                    )
                )
            samples, ignored_names = read_samples(options)
            if is_typed and samples[0].name:
                raise Refusal(
                    tr(
                        "“{samples}” is not a {column_type}. A name goes on the left.",
                        samples=samples[0].name,
                        column_type=y.column_type.label,
                    )
                )
            default_sigma = None if isinstance(sigma_or_weight, str) else sigma_or_weight
            defaults = UnknownSample((), name, default_sigma, is_raw=is_raw)
            return _create_sample_addition(samples, ignored_names, defaults)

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
        example = "g = 4*pi^2/m" if self._workspace.model.is_line else "-b1/(2*b2)"
        self.field.setPlaceholderText(tr("A formula, such as {example}", example=example))

    def create_parser(self, text: str, *, is_typed: bool) -> _Parser:
        design, fit = self._workspace.analysis.design, self._workspace.fit
        text = normalize_decimal_marks(text)
        formulas = [line.strip() for line in text.splitlines() if line.strip()]
        unit = self.unit.text().strip() if is_typed else ""

        def add_formulas(queries: Queries) -> Queries:
            texts = tuple(dict.fromkeys([*queries.formulas, *formulas]))
            queries = replace(queries, formulas=texts)
            return set_formula_unit(queries, formulas[0], unit) if unit else queries

        def parse_text(_options: ReadOptions) -> _Addition:
            for formula in formulas:
                if (
                    design
                    and fit
                    and (result := compute_derived_quantity(fit, design, formula)).value is None
                ):
                    raise Refusal(result.message)
            return _Addition(add_formulas)

        return parse_text


def add_prediction_points(queries: Queries, values: list[tuple[float, ...]]) -> Queries:
    """Append `values`. Duplicates within one paste are kept, so the results align with its rows."""
    is_duplicate = len(values) == 1 and values[0] in queries.predict_at
    return queries if is_duplicate else replace(queries, predict_at=(*queries.predict_at, *values))


def _create_sample_addition(
    samples: list[UnknownSample], ignored_names: list[str], defaults: UnknownSample
) -> _Addition:
    """Add the `samples` that have readings. `defaults` has what the other fields give."""
    valid_samples = [
        replace(
            s,
            name=defaults.name or s.name,
            sigma_or_weight=(defaults if s.sigma_or_weight is None else s).sigma_or_weight,
            is_raw=s.is_raw or defaults.is_raw,
        )
        for s in samples
        if s.readings
    ]
    reading_count = sum(len(sample.readings) for sample in valid_samples)
    remark = tr(
        "Read {readings} of {samples}.",
        readings=tr_plural("{count:,} reading", "{count:,} readings", reading_count),
        samples=tr_plural("{count:,} sample", "{count:,} samples", len(valid_samples)),
    )
    skipped = [*ignored_names, *(s.name for s in samples if not s.readings)]
    warning = tr(
        "Skipped: {items}{ending}",
        items=", ".join(skipped[:12]),
        ending="…" if skipped[12:] else ".",
    )
    return _Addition(lambda q: _add_unknowns(q, valid_samples), remark, warning if skipped else "")


def _add_unknowns(queries: Queries, samples: list[UnknownSample]) -> Queries:
    """Append `samples`.

    A repeated name replaces the earlier sample, so its readings do not count twice.
    """
    by_name = {s.name or index: s for index, s in enumerate((*queries.unknowns, *samples))}
    return replace(queries, unknowns=tuple(by_name.values()))


def _get_x_columns(workspace: Workspace) -> list[Column]:
    columns, model = workspace.document.table.columns, workspace.model
    return [columns[index] for index in list_numeric_x(columns, model) or model.x]


def _get_sample_columns(workspace: Workspace) -> SampleColumns:
    return SampleColumns.from_model(workspace.document.table.columns, workspace.model)
