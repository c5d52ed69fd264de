"""The rows of the model form that choose the fitted shape."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QSpinBox

from regress_gui.core.data.column import ColumnType
from regress_gui.core.document.model import (
    LINE,
    MAX_DEGREE,
    ORIGIN,
    Constraint,
    FixedPoint,
    FixedSlope,
    ModelSpec,
    Polynomial,
    Segmented,
    Shape,
    Transform,
    Transformed,
)
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.ui.fit.form_section import FormSection, create_entry_row
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField, EntryField, create_checkbox
from regress_gui.ui.widgets.layouts import add_form_rows, set_rows_visible

_POINT = FixedPoint(0.0, 1.0)
_CHOICES: list[tuple[str, tuple[Shape, Constraint]]] = [
    (tr("Straight line"), (LINE, None)),
    (tr("Through the origin"), (LINE, ORIGIN)),
    (tr("Through a point"), (LINE, _POINT)),
    (tr("With a fixed slope"), (LINE, FixedSlope(1.0))),
    (tr("Polynomial"), (Polynomial(2), None)),
    (tr("Two joined segments"), (Segmented(), None)),
    (tr("Exponential (ln y)"), (Transformed(Transform.EXPONENTIAL), None)),
    (tr("Power law (ln y, ln x)"), (Transformed(Transform.POWER), None)),
    (tr("Logarithmic (ln x)"), (Transformed(Transform.LOGARITHMIC), None)),
]
"""Each entry of the Model field, with the shape and the constraint that it starts with."""


class ShapeSection(FormSection):
    def __init__(
        self, workspace: Workspace, form: QFormLayout, refresh_form: Callable[[], None]
    ) -> None:
        super().__init__(workspace, form, refresh_form)
        self.choice = ChoiceField(tr("Model"), tr("The shape that is fitted."), self._choose_shape)
        self.degree = QSpinBox(minimum=2, maximum=MAX_DEGREE)
        self.degree.setAccessibleName(tr("Degree"))
        self.degree.setKeyboardTracking(False)
        self.origin = create_checkbox(tr("Through the origin"), self._on_origin_toggled)
        self.point = [
            EntryField(tr("Fixed point's {name}", name=name), name, self._enter_point)
            for name in "xy"
        ]
        self.slope = self._create_option_entry(
            "fixed_slope", tr("Fixed slope"), "m", tr("Set slope")
        )
        self._point_row = create_entry_row(self.point)
        add_form_rows(
            form,
            (tr("Model"), self.choice),
            (tr("Degree"), self.degree),
            (tr("Point"), self._point_row),
            (tr("Slope"), self.slope),
        )
        form.addRow(self.origin)
        self.degree.valueChanged.connect(partial(self._set_option, tr("Change degree"), "degree"))

    def refresh_fields(self) -> None:
        model = self._model
        self.choice.set_options(
            _CHOICES if len(model.x) == 1 else [(tr("Linear"), (LINE, None)), _CHOICES[1]],
            _get_choice(model),
        )
        with QSignalBlocker(self.degree):
            self.degree.setValue(model.degree)
        self.origin.setChecked(model.fixed_point == (0, 0))
        for entry, value, column_type in zip(
            self.point, model.fixed_point or (0, 0), self._get_column_types(), strict=True
        ):
            entry.set_value(format_local_cell(value, column_type))
        self._show_option_values()
        set_rows_visible(
            self._form,
            {
                self.degree: model.degree > 1,
                self.origin: model.degree > 1,
                self._point_row: model.fixed_point not in (None, (0, 0)),
                self.slope: not model.has_free_slope,
            },
        )

    def _get_column_types(self) -> tuple[ColumnType, ColumnType]:
        return self._get_column_type(self._model.x[0]), self._get_column_type(self._model.y)

    def _choose_shape(self, choice: tuple[Shape, Constraint]) -> None:
        model, (shape, constraint) = self._model, choice
        if choice == _get_choice(model):
            return
        if constraint == _POINT:
            table = self._workspace.document.table
            first = [table.get_cell(0, i) if len(table) else "" for i in (model.x[0], model.y)]
            x, y = (1.0 if isinstance(cell, str) else cell for cell in first)
            constraint = FixedPoint(x, y) if x or y else _POINT
        self._change_models(tr("Change model"), shape=shape, constraint=constraint)

    def _on_origin_toggled(self) -> None:
        self._change_models(
            tr("Change model"), constraint=ORIGIN if self.origin.isChecked() else None
        )

    def _enter_point(self, _text: str) -> None:
        texts = [entry.text() for entry in self.point]
        x, y = map(self._parse_value, texts, self._get_column_types(), strict=True)
        if x is not None and y is not None:
            self._set_option(tr("Set fixed point"), "through", (x, y))


def _get_choice(model: ModelSpec) -> tuple[Shape, Constraint]:
    """Return the entry of the Model field that stands for `model`."""
    if not model.has_free_slope:
        return LINE, FixedSlope(1.0)
    if model.shape != LINE:
        return Polynomial(2) if model.degree > 1 else model.shape, None
    return LINE, model.constraint if model.constraint in (None, ORIGIN) else _POINT
