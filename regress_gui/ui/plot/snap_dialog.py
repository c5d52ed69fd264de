"""The dialog that sets the steps of the snap grid."""

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit

from regress_gui.files.parsing.cell import parse_entry
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.widgets.fields import create_dialog_buttons
from regress_gui.ui.widgets.labels import PlainLabel


class SnapStepDialog(QDialog):
    """Stays open while a step is invalid. A blank one is automatic."""

    def __init__(self, plot: PointPlot) -> None:
        super().__init__(plot)
        self.setWindowTitle(tr("Snap step"))
        self.setMinimumWidth(280)
        self._workspace = plot.workspace
        self._error_label = PlainLabel(tone="warning", wrap=True)
        self.fields: list[QLineEdit] = []
        form = QFormLayout(self)
        labels, axes = (tr("Step in &x"), tr("Step in &y")), (plot.x_axis, plot.y_axis)
        for label, axis, step in zip(labels, axes, plot.workspace.snap_steps, strict=True):
            field = QLineEdit("" if step is None else format_local_cell(step))
            field.setPlaceholderText(tr("Automatic"))
            field.setToolTip(tr("For dates and times, in seconds."))
            field.setEnabled(not axis.is_log)
            form.addRow(label, field)
            self.fields.append(field)
        form.addRow(self._error_label)
        form.addRow(create_dialog_buttons(self))
        self._error_label.hide()

    def accept(self) -> None:
        steps: list[float | None] = []
        for field in self.fields:
            step = parse_entry(text) if (text := field.text().strip()) else None
            if isinstance(step, str) or (step is not None and step <= 0):
                self._error_label.show_text(tr("“{text}” is not a number above zero.", text=text))
                self.adjustSize()
                return
            steps.append(step)
        self._workspace.set_snap_steps((steps[0], steps[1]))
        super().accept()


def edit_snap_steps(plot: PointPlot) -> None:
    dialog = SnapStepDialog(plot)
    dialog.exec()
    dialog.deleteLater()
