"""The rows of the model form that choose the fitted shape."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox

from regress_gui.core.data.column import ColumnType
from regress_gui.core.document.model import (
    MAX_DEGREE,
    ModelSpec,
    Transform,
)
from regress_gui.core.document.options import apply_options
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.ui.fit.form_section import FormSection, create_entry_row
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField, EntryField

_LINE, _ORIGIN, _POINT, _POLYNOMIAL = "line", "origin", "point", "polynomial"
_SEGMENTED, _FIXED_SLOPE = "segmented", "slope"
_SHAPES = [
    (tr("Straight line"), _LINE),
    (tr("Through the origin"), _ORIGIN),
    (tr("Through a point"), _POINT),
    (tr("With a fixed slope"), _FIXED_SLOPE),
    (tr("Polynomial"), _POLYNOMIAL),
    (tr("Two joined segments"), _SEGMENTED),
    (tr("Exponential (ln y)"), Transform.EXPONENTIAL.value),
    (tr("Power law (ln y, ln x)"), Transform.POWER.value),
    (tr("Logarithmic (ln x)"), Transform.LOGARITHMIC.value),
]


class ShapeSection(FormSection):
    def __init__(
        self, workspace: Workspace, form: QFormLayout, refresh_form: Callable[[], None]
    ) -> None:
        super().__init__(workspace, form, refresh_form)
        self.choice = ChoiceField(tr("Model"), tr("The shape that is fitted."), self._choose_shape)
        self.degree = QSpinBox(minimum=2, maximum=MAX_DEGREE)
        self.degree.setAccessibleName(tr("Degree"))
        self.degree.setKeyboardTracking(False)
        self.origin = QCheckBox(tr("Through the origin"))
        self.point = [
            EntryField(tr("Fixed point's {name}", name=name), name, self._enter_point)
            for name in "xy"
        ]
        self.slope = EntryField(tr("Fixed slope"), "m", self._enter_slope)
        self._point_row = create_entry_row(self.point)
        form.addRow(tr("Model"), self.choice)
        form.addRow(tr("Degree"), self.degree)
        form.addRow("", self.origin)
        form.addRow(tr("Point"), self._point_row)
        form.addRow(tr("Slope"), self.slope)
        self.degree.valueChanged.connect(self._choose_degree)
        self.origin.clicked.connect(self._on_origin_toggled)

    def refresh_fields(self) -> None:
        model = self._model
        self.choice.set_options(
            _SHAPES if len(model.x) == 1 else [(tr("Linear"), _LINE), _SHAPES[1]], _get_shape(model)
        )
        self.degree.blockSignals(True)
        self.degree.setValue(model.degree)
        self.degree.blockSignals(False)
        self.origin.setChecked(model.fixed_point == (0, 0))
        for entry, value, column_type in zip(
            self.point, model.fixed_point or (0, 0), self._get_column_types(), strict=True
        ):
            entry.set_value(format_local_cell(value, column_type))
        self.slope.set_value(format_local_cell(model.fixed_slope or 0.0))
        self._set_rows_visible(
            {
                self.degree: model.degree > 1,
                self.origin: model.degree > 1,
                self._point_row: model.fixed_point not in (None, (0, 0)),
                self.slope: model.fixed_slope is not None,
            }
        )

    def _get_column_types(self) -> tuple[ColumnType, ColumnType]:
        return self._get_column_type(self._model.x[0]), self._get_column_type(self._model.y)

    def _choose_shape(self, shape: str) -> None:
        if shape == _get_shape(self._model):
            return
        model = replace(
            self._model,
            degree=1,
            transform=Transform.NONE,
            fixed_point=None,
            segmented=shape == _SEGMENTED,
            fixed_slope=1.0 if shape == _FIXED_SLOPE else None,
        )
        if shape == _ORIGIN:
            model = replace(model, fixed_point=(0.0, 0.0))
        elif shape == _POINT:
            table = self._workspace.document.table
            first = [table.get_cell(0, i) if len(table) else "" for i in (model.x[0], model.y)]
            x, y = (1.0 if isinstance(cell, str) else cell for cell in first)
            model = replace(model, fixed_point=(x, y) if x or y else (0.0, 1.0))
        elif shape == _POLYNOMIAL:
            model = replace(model, degree=2)
        elif shape not in (_LINE, _SEGMENTED, _FIXED_SLOPE):
            model = replace(model, transform=Transform(shape))
        self._apply_model(tr("Change model"), model)

    def _choose_degree(self, degree: int) -> None:
        self._apply_model(tr("Change degree"), apply_options(self._model, {"degree": degree}))

    def _on_origin_toggled(self, is_checked: bool) -> None:
        self._apply_model(
            tr("Change model"), replace(self._model, fixed_point=(0.0, 0.0) if is_checked else None)
        )

    def _enter_point(self, _text: str) -> None:
        texts = [entry.text() for entry in self.point]
        x, y = map(self._parse_value, texts, self._get_column_types(), strict=True)
        if x is not None and y is not None:
            self._apply_model(tr("Set fixed point"), replace(self._model, fixed_point=(x, y)))

    def _enter_slope(self, text: str) -> None:
        if (slope := self._parse_value(text)) is not None:
            self._apply_model(tr("Set slope"), replace(self._model, fixed_slope=slope))


def _get_shape(model: ModelSpec) -> str:
    if model.segmented or model.fixed_slope is not None:
        return _SEGMENTED if model.segmented else _FIXED_SLOPE
    if model.transform is not Transform.NONE:
        return model.transform.value
    if model.degree > 1:
        return _POLYNOMIAL
    return (
        _LINE if model.fixed_point is None else _ORIGIN if model.fixed_point == (0, 0) else _POINT
    )
