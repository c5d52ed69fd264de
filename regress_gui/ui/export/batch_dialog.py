"""Ask where Apply to files writes its results and reports."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QPushButton, QWidget

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.formatting.text import truncate_text
from regress_gui.report.batch import NAME_PLACEHOLDER, BatchOutput
from regress_gui.ui.files.dialogs import ask_directory
from regress_gui.ui.widgets.fields import create_dialog_buttons, create_form_layout
from regress_gui.ui.widgets.labels import PlainLabel
from regress_gui.ui.widgets.layouts import Stretch, add_form_rows, create_column, create_row


class BatchDialog(QDialog):
    def __init__(self, parent: QWidget, paths: Sequence[Path], template: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Apply to files"))
        self._paths, self._template = paths, template
        self.directory = QLineEdit(str(paths[0].absolute().parent))
        self.results = QLineEdit("results.csv", placeholderText=tr("Not written"))
        self.reports = QLineEdit(f"{NAME_PLACEHOLDER}.pdf", placeholderText=tr("Not written"))
        self.directory.setAccessibleName(tr("Output folder"))
        browse = QPushButton(tr("Choose…"), autoDefault=False)
        browse.clicked.connect(self._choose_directory)
        add_form_rows(
            create_form_layout(fields := QWidget()),
            (tr("Output folder"), create_row(None, self.directory, browse)),
            (tr("Results table"), self.results),
            (tr("Report of each file"), self.reports),
        )
        summary = tr_plural(
            "This document's fits will be applied to {count:,} file: {names}",
            "This document's fits will be applied to {count:,} files: {names}",
            len(paths),
            names=truncate_text(", ".join(path.name for path in paths), 160),
        )
        hint = tr(
            "{placeholder} stands for the name of each data file.", placeholder=NAME_PLACEHOLDER
        )
        self.note, self.buttons = PlainLabel(tone="warning", wrap=True), create_dialog_buttons(self)
        labels = PlainLabel(hint, tone="muted", wrap=True), self.note
        create_column(
            self,
            PlainLabel(summary, wrap=True),
            fields,
            *labels,
            Stretch(),
            self.buttons,
            margins=None,
            spacing=10,
        )
        self.resize(540, 230)
        for field in (self.directory, self.results, self.reports):
            field.textChanged.connect(self._validate_outputs)
        self._validate_outputs()

    @property
    def output_directory(self) -> Path:
        return Path(self.directory.text().strip())

    def create_output(self) -> BatchOutput:
        directory, results, reports = (
            self.output_directory,
            self.results.text().strip(),
            self.reports.text().strip(),
        )
        patterns = [str(directory / reports)] if reports else []
        return BatchOutput(self._paths, patterns, directory / results if results else None)

    def _choose_directory(self) -> None:
        if path := ask_directory(self, tr("Output folder"), self.directory.text()):
            self.directory.setText(str(path))

    def _validate_outputs(self) -> None:
        """Show why the outputs cannot be written, or which of them exist."""
        output, button = (
            self.create_output(),
            self.buttons.button(QDialogButtonBox.StandardButton.Ok),
        )
        try:
            if not (self.output_directory.is_absolute() and self.output_directory.is_dir()):
                raise Refusal(tr("The output folder does not exist."))
            output.validate_outputs([])
            output.check_source_names(self._template)
        except Refusal as refusal:
            self.note.show_text(str(refusal))
            button.setEnabled(False)
            return
        existing = [path.name for path in output.list_outputs() if path.exists()]
        warning = tr(
            "These files will be overwritten: {names}",
            names=truncate_text(", ".join(existing), 160),
        )
        self.note.show_text(warning if existing else "")
        button.setText(tr("Overwrite") if existing else tr("Apply"))
        button.setEnabled(bool(output.list_outputs()))
