"""The import options dialog, with a preview."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QRadioButton,
    QSizePolicy,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from regress_gui.core.data.progress import Progress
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
        self.resize(780, 500)
        self._jobs, self._source = jobs, source
        self._choices = ambiguity.choices if ambiguity else (("", options),)
        self._fields = {
            "separator": _create_combo_box({name: mark for mark, name in SEPARATORS.items()}),
            "decimal": _create_combo_box({tr("point: 1.5"): ".", tr("comma: 1,5"): ","}),
            "encoding": _create_combo_box({name: name for name in _ENCODINGS}),
            "date_order": _create_combo_box({name: order for order, name in DATE_ORDERS.items()}),
            "time_format": _create_combo_box({name: name for name in TIME_FORMATS}),
            "transpose": _create_combo_box(
                {tr("in columns"): False, tr("in rows (transpose)"): True}
            ),
            "sheet": _create_combo_box({}),
        }
        self._fields["encoding"].setEditable(True)
        self.header = QSpinBox(minimum=-1, maximum=1000000, value=-1)
        self.header.setSpecialValueText(_AUTOMATIC)
        self.header.setToolTip(tr("The line that holds the columns' names; 0 for none."))
        self.table = _create_combo_box({})
        self.table.setEnabled(False)
        self.missing = QLineEdit(placeholderText=tr("Such as -999; 9999"))
        self._row_names = options.row_names
        self.choices = [QRadioButton(escape_mnemonics(label)) for label, _ in self._choices]
        self.previews = [TextTableView(label or tr("Preview")) for label, _ in self._choices]
        self._note = PlainLabel(tone="muted", wrap=True)
        buttons = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(buttons.Open | buttons.Cancel)
        self._build_layout(ambiguity.question if ambiguity else "")
        self._set_fields(options)
        for field in self._fields.values():
            field.currentTextChanged.connect(self._refresh_previews)
        self.header.valueChanged.connect(self._refresh_previews)
        self.missing.textChanged.connect(self._refresh_previews)
        self.table.activated.connect(lambda: self.header.setValue(self.table.currentData() or -1))
        self._fields["sheet"].activated.connect(lambda: self.header.setValue(-1))
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(lambda: jobs.cancel("previewing"))
        # No choice is preselected, so that Enter cannot resolve the ambiguity by accident.
        self.choices[0].setChecked(ambiguity is None)
        self.buttons.button(buttons.Open).setEnabled(ambiguity is None)
        for choice in self.choices:
            choice.toggled.connect(lambda: self.buttons.button(buttons.Open).setEnabled(True))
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
        if len(self._choices) == 1:
            return ReadOptions(**values, row_names=self._row_names)
        specified = {name: value for name, value in values.items() if value is not None}
        return replace(self._choices[index][1], **specified)

    def _set_fields(self, options: ReadOptions) -> None:
        for name, field in self._fields.items():
            if (value := getattr(options, name)) is not None:
                if field.findData(value) < 0:
                    field.addItem(value, value)
                field.setCurrentIndex(field.findData(value))
        self.header.setValue(-1 if options.header_row is None else options.header_row)
        self.missing.setText("; ".join(options.missing))

    def _build_layout(self, question: str) -> None:
        column, sides, settings = QVBoxLayout(self), QHBoxLayout(), QGridLayout()
        if question:
            column.addWidget(PlainLabel(question, wrap=True))
        for choice, table_view in zip(self.choices, self.previews, strict=True):
            side = QVBoxLayout()
            side.addWidget(choice)
            side.addWidget(table_view)
            sides.addLayout(side)
        column.addLayout(sides, 1)
        self.choices[0].setVisible(bool(question))
        labels: tuple[str, ...] = (
            tr("Separator"),
            tr("Decimal mark"),
            tr("Encoding"),
            tr("Dates"),
            tr("Times"),
            tr("Variables"),
        )
        labels += (tr("Sheet"), tr("Table"), tr("Header line"), tr("Missing values"))
        for index, (label, field) in enumerate(
            zip(
                labels, [*self._fields.values(), self.table, self.header, self.missing], strict=True
            )
        ):
            field.setAccessibleName(label)
            settings.addWidget(PlainLabel(label), index // 3, index % 3 * 2)
            settings.addWidget(field, index // 3, index % 3 * 2 + 1)
            settings.setColumnStretch(index % 3 * 2 + 1, 1)
        column.addWidget(self._note)
        column.addLayout(settings)
        column.addWidget(self.buttons)

    def _refresh_previews(self) -> None:
        source = self._source
        all_options = [self._build_options(i) for i in range(len(self._choices))]

        def read_previews(_progress: Progress) -> list[ReadResult]:
            return [preview_table(source, options) for options in all_options]

        self._jobs.start(
            "previewing", read_previews, self._show_previews, on_error=self._show_error
        )

    def _show_previews(self, read_results: list[ReadResult]) -> None:
        for view, read_result in zip(self.previews, read_results, strict=True):
            table = read_result.document.table
            columns = table.columns[:30]
            rows = (
                [table.get_cell(row, i) for i in range(len(columns))] for row in range(len(table))
            )
            texts = tuple(
                tuple(
                    c if isinstance(c, str) else format_local_cell(c, column.column_type)
                    for c, column in zip(row, columns, strict=True)
                )
                for row in rows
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
        for candidate in read_results[0].tables:
            names = truncate_text(", ".join(candidate.names), 24)
            self.table.addItem(
                tr("Line {header_line:,}: {names}", header_line=candidate.header_line, names=names),
                candidate.header_line,
            )
        self.table.setCurrentIndex(max(self.table.findData(self.header.value()), 0))
        self.table.setEnabled(len(read_results[0].tables) > 1)

    def _show_error(self, refusal: Refusal) -> None:
        for view in self.previews:
            view.show_table(TextTable((), ()))
        self._note.set_tone("warning")
        self._note.setText(str(refusal))


def _create_combo_box(options: dict[str, object]) -> QComboBox:
    combo = QComboBox()
    combo.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    combo.addItem(_AUTOMATIC, None)
    for label, value in options.items():
        combo.addItem(label, value)
    return combo
