"""The fields of the export dialog: those of a report, and those of a figure."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from regress_gui.i18n.catalogs import list_languages
from regress_gui.i18n.conventions import get_conventions
from regress_gui.i18n.messages import tr
from regress_gui.i18n.selection import get_language_name
from regress_gui.report.formats import EXPORT_FORMATS
from regress_gui.report.settings import (
    DPI_RANGE,
    SECTION_LABELS,
    SIDE_MM_RANGE,
    ExportSettings,
    FigureSettings,
    Paper,
)
from regress_gui.ui.widgets.labels import PlainLabel
from regress_gui.ui.widgets.layouts import create_column


class ExportForm(QWidget):
    """Edits some fields of `settings`, and passes the others through.

    `formats` names each suffix. If `suffix` is None, the form is for printing.
    """

    changed = Signal()

    def __init__(
        self, settings: ExportSettings, formats: dict[str, str], suffix: str | None
    ) -> None:
        super().__init__()
        self._initial_settings, self.is_printing = settings, suffix is None
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.format = self._add_combo_box(tr("&Format"), formats, suffix or "")
        self.rows.setRowVisible(self.format, not self.is_printing)

    @property
    def settings(self) -> ExportSettings:
        figure = self._initial_settings.figure
        return replace(
            self._initial_settings,
            paper=Paper(self.paper.currentData()),
            language=self.language.currentData(),
            figure=replace(figure, view=None) if self.fits_data.isChecked() else figure,
        )

    @property
    def suffix(self) -> str:
        return str(self.format.currentData())

    def _add_common_fields(self) -> None:
        papers: dict[str, str] = {Paper.A4: "A4", Paper.LETTER: tr("Letter")}
        self.paper = self._add_combo_box(tr("&Paper"), papers, self._initial_settings.paper)
        (self.fits_data,) = self._add_checkboxes(tr("Axes"), {tr("Fit to the data"): False})
        names = {language: get_language_name(language) for language in list_languages()}
        self.language = self._add_combo_box(tr("&Language"), names, get_conventions().language)

    def _add_row(self, label: str, field: QWidget) -> None:
        field.setAccessibleName(label.replace("&", ""))
        self.rows.addRow(label, field)

    def _add_combo_box(self, label: str, names: dict[str, str], selected: str) -> QComboBox:
        box = QComboBox()
        for key, name in names.items():
            box.addItem(name, str(key))
        box.setCurrentIndex(max(box.findData(str(selected)), 0))
        box.currentIndexChanged.connect(self.changed)
        self._add_row(label, box)
        return box

    def _add_checkboxes(self, label: str, checked_by_label: dict[str, bool]) -> list[QCheckBox]:
        boxes = [QCheckBox(name) for name in checked_by_label]
        for box, is_checked in zip(boxes, checked_by_label.values(), strict=True):
            box.setChecked(is_checked)
            box.toggled.connect(self.changed)
        self.rows.addRow(label, create_column(None, *boxes))
        return boxes


class ReportForm(ExportForm):
    def __init__(self, settings: ExportSettings, suffix: str | None, default_title: str) -> None:
        formats = {key: entry.label for key, entry in EXPORT_FORMATS.items() if entry.holds_report}
        super().__init__(settings, formats, suffix)
        self.title = QLineEdit(settings.title, placeholderText=default_title)
        self.author = QLineEdit(settings.author, placeholderText=tr("Optional"))
        self.notes = QPlainTextEdit(tabChangesFocus=True)
        self.notes.setPlainText(settings.notes)
        self.notes.setSizePolicy(self.title.sizePolicy())
        self.notes.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        for label, field in (
            (tr("&Title"), self.title),
            (tr("&Author"), self.author),
            (tr("&Notes"), self.notes),
        ):
            field.textChanged.connect(self.changed)
            self._add_row(label, field)
        checked_by_label = {
            label: section in settings.sections for section, label in SECTION_LABELS.items()
        }
        self.section_boxes = dict(
            zip(SECTION_LABELS, self._add_checkboxes(tr("Sections"), checked_by_label), strict=True)
        )
        self._add_common_fields()
        self.changed.connect(self._update_paper_field)
        self._update_paper_field()
        self.setFocusProxy(self.title)

    @property
    def settings(self) -> ExportSettings:
        return replace(
            super().settings,
            title=self.title.text(),
            author=self.author.text(),
            notes=self.notes.toPlainText(),
            sections=frozenset(
                section for section, box in self.section_boxes.items() if box.isChecked()
            ),
        )

    def _update_paper_field(self) -> None:
        self.paper.setEnabled(self.suffix == ".pdf")


class FigureForm(ExportForm):
    def __init__(self, settings: ExportSettings, suffix: str | None) -> None:
        formats = {key: entry.label for key, entry in EXPORT_FORMATS.items() if entry.holds_figure}
        super().__init__(settings, formats, suffix)
        figure_settings = settings.figure
        self.width_field = self._add_spin_box(
            tr("&Width"), SIDE_MM_RANGE, figure_settings.width, " mm"
        )
        self.height_field = self._add_spin_box(
            tr("&Height"), SIDE_MM_RANGE, figure_settings.height, " mm"
        )
        self.dpi = self._add_spin_box(tr("&Resolution"), DPI_RANGE, figure_settings.dpi, " dpi")
        checked_by_label = {
            tr("Equation"): figure_settings.equation,
            tr("Residuals"): figure_settings.residuals,
        }
        self.equation, self.residuals = self._add_checkboxes(tr("Show"), checked_by_label)
        self._add_common_fields()
        self.rows.setRowVisible(self.paper, self.is_printing)
        for field in (self.width_field, self.height_field, self.dpi):
            self.rows.setRowVisible(field, not self.is_printing)
        hint = tr(
            "The figure is the plot as it is on screen. Double-click a part of the plot to "
            "format it."
        )
        self.rows.addRow(PlainLabel(hint, "muted", wrap=True))
        self.setFocusProxy(self.equation if self.is_printing else self.format)

    @property
    def settings(self) -> ExportSettings:
        initial = super().settings.figure
        size = self.width_field.value(), self.height_field.value(), self.dpi.value()
        figure_settings = FigureSettings(
            *size,
            self.equation.isChecked(),
            self.residuals.isChecked(),
            initial.view,
            initial.active_series,
        )
        return replace(super().settings, figure=figure_settings, figure_only=True)

    def _add_spin_box(
        self, label: str, bounds: tuple[int, int], value: float, unit: str
    ) -> QSpinBox:
        box = QSpinBox(minimum=bounds[0], maximum=bounds[1], singleStep=10, suffix=unit)
        box.setValue(round(value))
        box.valueChanged.connect(self.changed)
        self._add_row(label, box)
        return box
