"""The input fields for unknown samples, whose x is found from readings of y."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QMessageBox, QSizePolicy, QWidget

from regress_gui.core.data.column import Column
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Queries, UnknownSample
from regress_gui.core.document.model import Weighting
from regress_gui.files.parsing.cell import parse_entry
from regress_gui.files.queries import (
    AmbiguousDilutionError,
    SampleColumns,
    read_sample_file,
    read_unknowns,
)
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.results.names import describe_responses
from regress_gui.ui.files.dialogs import ask_open_paths
from regress_gui.ui.predict.field import QueryField
from regress_gui.ui.predict.query_inputs import Parser, QueryEdit, QueryInput, Submission
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton, escape_mnemonics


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
        columns, model = _get_sample_columns(self._workspace), self._workspace.model
        quantity = _get_shared_quantity(columns.y, *columns.replicates)
        self.field.setPlaceholderText(tr("Type or paste {quantity}", quantity=quantity))
        self.raw_checkbox.setVisible(columns.raw is not None)
        if columns.raw is not None:
            quantity = _get_shared_quantity(columns.raw, *columns.raw_replicates)
            text = tr("Raw readings of {quantity}", quantity=quantity)
            self.raw_checkbox.setText(escape_mnemonics(text))
        self.sigma_field.setPlaceholderText("σ" if model.weighting.is_absolute else tr("Weight"))
        self.sigma_field.setVisible(
            model.weighting.is_absolute or model.weighting is Weighting.WEIGHTS
        )

    def _create_parser(self, submission: Submission) -> Parser:
        columns = _get_sample_columns(self._workspace)
        return self._create_sample_parser(
            lambda: read_unknowns(
                submission.text, columns, submission.options, has_dilution=submission.has_dilution
            ),
            is_typed=submission.is_typed,
        )

    def _handle_refusal(self, submission: Submission, refusal: Refusal) -> None:
        if not isinstance(refusal, AmbiguousDilutionError):
            super()._handle_refusal(submission, refusal)
        elif (has_dilution := _ask_about_dilution(self)) is not None:
            self._submit_text(replace(submission, has_dilution=has_dilution))

    def _load_samples(self) -> None:
        columns = _get_sample_columns(self._workspace)
        if paths := ask_open_paths(self, tr("Load samples")):
            parse_file = self._create_sample_parser(
                lambda: read_sample_file(paths[0], columns), is_typed=False
            )
            self._workspace.jobs.start(
                object(), lambda _: parse_file(), self._apply_edit, on_error=self._show_error
            )

    def _create_sample_parser(
        self, read_samples: Callable[[], tuple[list[UnknownSample], list[str]]], *, is_typed: bool
    ) -> Parser:
        y = self._workspace.document.table.columns[self._workspace.model.y]
        is_raw = self.raw_checkbox.isVisible() and self.raw_checkbox.isChecked()
        name = self.name.text().strip() if is_typed else ""
        sigma_or_weight = (
            parse_entry(self.sigma_field.text()) if self.sigma_field.isVisible() else ""
        )

        def parse_text() -> QueryEdit:
            if isinstance(sigma_or_weight, str) and sigma_or_weight:
                raise Refusal(
                    tr(
                        "“{sigma_or_weight}” is not a number. Nothing was added.",
                        sigma_or_weight=sigma_or_weight,
                    )
                )
            samples, ignored_names = read_samples()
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
            return _create_sample_edit(samples, ignored_names, defaults)

        return parse_text


def _ask_about_dilution(parent: QWidget) -> bool | None:
    """Ask whether the last column is the dilution; return None if the user cancels."""
    box = QMessageBox(
        QMessageBox.Icon.Question,
        tr("Samples"),
        tr("Is the last column the dilution, or a reading?"),
        QMessageBox.StandardButton.Cancel,
        parent,
    )
    answers: dict[object, bool] = {
        box.addButton(text, QMessageBox.ButtonRole.AcceptRole): answer
        for text, answer in ((tr("&Dilution"), True), (tr("&Reading"), False))
    }
    box.exec()
    box.deleteLater()
    return answers.get(box.clickedButton())


def _create_sample_edit(
    samples: list[UnknownSample], ignored_names: list[str], defaults: UnknownSample
) -> QueryEdit:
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
    status = tr(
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
    return QueryEdit(lambda q: _add_unknowns(q, valid_samples), status, warning if skipped else "")


def _add_unknowns(queries: Queries, samples: list[UnknownSample]) -> Queries:
    """Append `samples`. A repeated name replaces the earlier sample, so none counts twice."""
    by_name = {s.name or index: s for index, s in enumerate((*queries.unknowns, *samples))}
    return replace(queries, unknowns=tuple(by_name.values()))


def _get_sample_columns(workspace: Workspace) -> SampleColumns:
    return SampleColumns.from_model(workspace.document.table.columns, workspace.model)


def _get_shared_quantity(*replicates: Column) -> str:
    """Return `Abs` for the columns `Abs 1 (AU)` and `Abs 2 (AU)`, as the y axis does."""
    name = describe_responses(replicates, range(len(replicates)))
    return replace(replicates[0], name=name).quantity
