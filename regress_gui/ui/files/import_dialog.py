"""The import options dialog, with a preview."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QRadioButton,
    QSizePolicy,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from regress_gui.core.data.refusal import Refusal
from regress_gui.files.options import (
    DATE_ORDERS,
    SEPARATORS,
    TIME_FORMATS,
    AmbiguousInputError,
    ReadOptions,
)
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.present.formatting.text import truncate_text
from regress_gui.present.results.tables import TextTable
from regress_gui.ui.state.jobs import JobRunner
from regress_gui.ui.widgets.labels import PlainLabel, escape_mnemonics
from regress_gui.ui.widgets.text_table_view import TextTableView
lazy from regress_gui.files.reader import ReadResult, preview_table

_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5", "shift_jis")
_AUTOMATIC = tr("Automatic")
_SKIP_OR_USE = {tr("skip"): True, tr("use"): False}
_FIELDS: dict[str, tuple[str, Mapping[str, object]]] = {  # the label and the items, by option
    "separator": (tr("Separator"), {name: mark for mark, name in SEPARATORS.items()}),
    "decimal": (tr("Decimal mark"), {tr("point: 1.5"): ".", tr("comma: 1,5"): ","}),
    "encoding": (tr("Encoding"), {name: name for name in _ENCODINGS}),
    "date_order": (tr("Dates"), {name: order for order, name in DATE_ORDERS.items()}),
    "time_format": (tr("Times"), {name: name for name in TIME_FORMATS}),
    "transpose": (tr("Variables"), {tr("in columns"): False, tr("in rows (transpose)"): True}),
    "skip_columns": (tr("Counters and flags"), _SKIP_OR_USE),
    "skip_summaries": (tr("Totals and means"), _SKIP_OR_USE),
    "skip_hidden": (tr("Hidden rows"), _SKIP_OR_USE),
    "skip_codes": (tr("Declared codes"), _SKIP_OR_USE),
    "sheet": (tr("Sheet"), {}),
}
_Button = QDialogButtonBox.StandardButton


class ImportDialog(QDialog):
    """With an `ambiguity`, each of its interpretations is previewed side by side."""

    def __init__(
        self,
        parent: QWidget,
        jobs: JobRunner,
        source: Path | bytes,
        options: ReadOptions,
        ambiguity: AmbiguousInputError | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Import options"))
        self.resize(780, 540)
        self._jobs, self._source = jobs, source
        self._choices = ambiguity.choices if ambiguity else (("", options),)
        self.choices = [QRadioButton(escape_mnemonics(label)) for label, _ in self._choices]
        self.previews = [TextTableView(label or tr("Preview")) for label, _ in self._choices]
        self._note = PlainLabel(tone="muted", wrap=True)
        self.buttons = QDialogButtonBox(_Button.Open | _Button.Cancel)
        self._create_fields(options)
        self._build_layout(ambiguity.question if ambiguity else "")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(lambda: jobs.cancel("previewing"))
        # No choice is preselected, so that Enter cannot resolve the ambiguity by accident.
        self.choices[0].setChecked(ambiguity is None)
        (open_button := self.buttons.button(_Button.Open)).setEnabled(ambiguity is None)
        for choice in self.choices:
            choice.toggled.connect(
                lambda: open_button.setEnabled(any(c.isChecked() for c in self.choices))
            )
        self._refresh_previews()

    @property
    def options(self) -> ReadOptions:
        return self._build_options(
            next(i for i, choice in enumerate(self.choices) if choice.isChecked())
        )

    def _build_options(self, index: int) -> ReadOptions:
        values = {name: field.currentData() for name, field in self._fields.items()}
        encoding = self._fields["encoding"].currentText().strip()
        values["encoding"] = None if encoding in ("", _AUTOMATIC) else encoding
        values["header_row"] = None if self.header.value() < 0 else self.header.value()
        values["missing"] = tuple(filter(None, map(str.strip, self.missing.text().split(";"))))
        if len(self._choices) > 1:
            values = {name: value for name, value in values.items() if value is not None}
        return replace(self._choices[index][1], **values)

    def _create_fields(self, options: ReadOptions) -> None:
        self._fields = {name: _create_combo_box(items) for name, (_, items) in _FIELDS.items()}
        self._fields["encoding"].setLineEdit(QLineEdit())
        for name, field in self._fields.items():
            if (value := getattr(options, name)) is not None:
                if field.findData(value) < 0:
                    field.addItem(value, value)
                field.setCurrentIndex(field.findData(value))
            field.currentTextChanged.connect(self._refresh_previews)
        self.header = QSpinBox(
            minimum=-1,
            maximum=1000000,
            value=-1 if options.header_row is None else options.header_row,
        )
        self.header.setSpecialValueText(_AUTOMATIC)
        self.header.setToolTip(tr("The line that holds the columns' names; 0 for none."))
        self.header.valueChanged.connect(self._refresh_previews)
        self.missing = QLineEdit(
            "; ".join(options.missing), placeholderText=tr("Such as -999; 9999")
        )
        self.missing.textChanged.connect(self._refresh_previews)
        self.table = _create_combo_box({})
        self.table.activated.connect(lambda: self.header.setValue(self.table.currentData() or -1))
        self._fields["sheet"].activated.connect(lambda: self.header.setValue(-1))

    def _build_layout(self, question: str) -> None:
        column, sides, settings = QVBoxLayout(self), QGridLayout(), QGridLayout()
        if question:
            column.addWidget(PlainLabel(question, wrap=True))
        for index, choice in enumerate(self.choices):
            sides.addWidget(choice, 0, index)
            sides.addWidget(self.previews[index], 1, index)
        column.addLayout(sides, 1)
        self.choices[0].setVisible(bool(question))
        fields: dict[str, QWidget] = {_FIELDS[name][0]: box for name, box in self._fields.items()}
        fields |= {tr("Table"): self.table, tr("Header line"): self.header}
        for index, (label, field) in enumerate(
            [*fields.items(), (tr("Missing values"), self.missing)]
        ):
            field.setAccessibleName(label)
            settings.addWidget(PlainLabel(label), index // 3, index % 3 * 2)
            settings.addWidget(field, index // 3, index % 3 * 2 + 1)
            settings.setColumnStretch(index % 3 * 2 + 1, 1)
        column.addWidget(self._note)
        column.addLayout(settings)
        column.addWidget(self.buttons)

    def _refresh_previews(self) -> None:
        source, all_options = self._source, [*map(self._build_options, range(len(self._choices)))]
        self._jobs.start(
            "previewing",
            lambda _progress: [preview_table(source, options) for options in all_options],
            self._show_previews,
            on_error=self._show_error,
        )

    def _show_previews(self, read_results: list[ReadResult]) -> None:
        for view, read_result in zip(self.previews, read_results, strict=True):
            columns = (table := read_result.document.table).columns[:30]
            texts = tuple(
                tuple(
                    c
                    if isinstance(c := table.get_cell(row, i), str)
                    else format_local_cell(c, column.column_type)
                    for i, column in enumerate(columns)
                )
                for row in range(len(table))
            )
            view.show_table(TextTable(tuple(column.name for column in columns), texts))
        source, sheet = read_results[0].document.source, self._fields["sheet"]
        self._note.set_tone("muted")
        self._note.setText(
            tr("Read as: {description}", description=source.description)
            if source and len(read_results) == 1
            else ""
        )
        for name in read_results[0].sheets:
            if sheet.findData(name) < 0:
                sheet.addItem(name, name)
        sheet.setEnabled(sheet.count() > 1)
        self.table.clear()
        self.table.addItem(_AUTOMATIC, None)
        for header in read_results[0].table_headers:
            names = truncate_text(", ".join(filter(None, header.cells)), 24)
            text = tr("Line {header_line:,}: {names}", header_line=header.line, names=names)
            self.table.addItem(text, header.line)
        self.table.setCurrentIndex(max(self.table.findData(self.header.value()), 0))
        self.table.setEnabled(self.table.count() > 2)

    def _show_error(self, refusal: Refusal) -> None:
        for view in self.previews:
            view.show_table(TextTable((), ()))
        self._note.set_tone("warning")
        self._note.setText(str(refusal))


def _create_combo_box(options: Mapping[str, object]) -> QComboBox:
    combo = QComboBox()
    combo.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    combo.addItem(_AUTOMATIC, None)
    for label, value in options.items():
        combo.addItem(label, value)
    return combo
