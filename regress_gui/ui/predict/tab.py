"""The Predict tab: y from x, x from y, and formulas. The results are in the results pane."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from regress_gui.core.document.document import Document, FitSpec
from regress_gui.core.document.figure import AxisSpec
from regress_gui.core.document.fits import update_fits
from regress_gui.i18n.messages import decapitalize_text, tr
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.predict.query_inputs import FormulaInput, PredictionInput
from regress_gui.ui.predict.sample_input import UnknownInput
from regress_gui.ui.predict.trace_cursor import TraceCursor
from regress_gui.ui.widgets.fields import create_checkbox
from regress_gui.ui.widgets.labels import PlainLabel, create_heading, escape_tooltip
from regress_gui.ui.widgets.layouts import Stretch, create_column


class PredictTab(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        workspace = self._workspace = canvas.workspace
        self._placeholder_key: object = None
        self.cursor_panel = TraceCursor(canvas)
        self.error_label = PlainLabel(tone="warning", wrap=True)
        self.x_values, self.unknowns = PredictionInput(workspace), UnknownInput(workspace)
        self.formulas = FormulaInput(workspace)
        self.trace_checkbox = QCheckBox(tr("Trace"))
        self.trace_checkbox.setToolTip(escape_tooltip(tr("Drag it along the line to read off y.")))
        self.trace_checkbox.toggled.connect(self.cursor_panel.setVisible)
        self.differences = create_checkbox(
            tr("Bland-Altman plot"),
            self._set_differences_plot,
            tr("Plot the differences against the means."),
        )
        self.percent = create_checkbox(
            tr("Differences in percent"),
            self._set_percent,
            tr("Give each difference as a percentage of the mean of the two methods."),
        )
        self._query_checkboxes: dict[str, QCheckBox] = {}  # by the name of their field in Queries
        self._create_query_checkboxes()
        self._build_layout()
        workspace.changed.connect(self._sync_with_workspace)

    def showEvent(self, event: QShowEvent) -> None:
        self._sync_with_workspace()

    def _create_query_checkboxes(self) -> None:
        def create_toggle(name: str, text: str, description: str) -> QCheckBox:
            self._query_checkboxes[name] = create_checkbox(
                text,
                lambda is_checked: self._set_query(name, text, is_shown=is_checked),
                description,
            )
            return self._query_checkboxes[name]

        self.limits = create_toggle(
            "limits",
            tr("Detection limits and standards"),
            tr("The limits of detection and quantification, and the back-calculated standards."),
        )
        self.x_intercept = create_toggle(
            "x_intercept", tr("x-intercept"), tr("Where the line crosses y = 0.")
        )
        self.compare_weights = create_toggle(
            "compare_weights",
            tr("Compare weights"),
            tr("No weights, 1/x and 1/x², by the error of the back-calculated standards."),
        )
        self.agreement = create_toggle(
            "agreement",
            tr("Bias and limits of agreement"),
            tr("The identity line, and the bias and limits of agreement of y − x."),
        )

    def _build_layout(self) -> None:
        self._calibration, self._comparison = QWidget(), QWidget()
        create_column(
            self._calibration,
            create_heading(tr("Calibrate: x from y")),
            self.unknowns,
            self.limits,
            self.compare_weights,
        )
        create_column(
            self._comparison,
            create_heading(tr("Method comparison")),
            self.agreement,
            self.percent,
            self.differences,
        )
        create_column(
            self,
            self.error_label,
            create_heading(tr("Predict: y from x")),
            self.x_values,
            self.trace_checkbox,
            self.cursor_panel,
            self._calibration,
            create_heading(tr("Derived quantities")),
            self.formulas,
            self.x_intercept,
            self._comparison,
            Stretch(),
            margins=(14, 8, 14, 8),
        )
        self.cursor_panel.hide()

    def _sync_with_workspace(self) -> None:
        if not self.isVisible():
            return
        workspace, document = self._workspace, self._workspace.document
        model, queries, scene = workspace.model, workspace.active_fit.queries, workspace.scene
        for name, checkbox in self._query_checkboxes.items():
            checkbox.setChecked(getattr(queries, name))
        has_single_x = len(model.x) == 1
        self._comparison.setVisible(has_single_x or queries.agreement)
        self.differences.setChecked(document.figure.shows_differences)
        self.differences.setVisible(queries.agreement)
        self.percent.setChecked(queries.percent_differences)
        self.percent.setVisible(queries.agreement)
        reason = workspace.series.error_message if workspace.series.fit is None else ""
        self.error_label.show_text(reason and tr("There is no fit yet. {reason}", reason=reason))
        if (key := (document.table.columns, model)) != self._placeholder_key:
            self._placeholder_key = key
            for query_input in (self.x_values, self.unknowns, self.formulas):
                query_input.update_placeholder()
        can_trace = scene.predictor_index is not None and not scene.is_by_level
        self.trace_checkbox.setChecked(self.trace_checkbox.isChecked() and can_trace)
        self.trace_checkbox.setVisible(can_trace)
        self._calibration.setVisible(has_single_x or queries.limits or bool(queries.unknowns))
        self.x_intercept.setVisible(has_single_x or queries.x_intercept)

    def _set_percent(self) -> None:
        is_percent, fit_ids = self.percent.isChecked(), self._workspace.series_selection.fit_ids

        def set_query(fit: FitSpec) -> FitSpec:
            return replace(fit, queries=replace(fit.queries, percent_differences=is_percent))

        def change_document(document: Document) -> Document:
            figure = document.figure
            if figure.shows_differences:  # its y axis gets another unit
                figure = replace(figure, y_label="", y_axis=AxisSpec())
            return update_fits(replace(document, figure=figure), fit_ids, set_query)

        self._workspace.apply_edit(tr("Change differences"), change_document)
        self._sync_with_workspace()  # in case the edit was refused

    def _set_differences_plot(self) -> None:
        figure = replace(
            self._workspace.document.figure,
            shows_differences=self.differences.isChecked(),
            x_label="",
            y_label="",
            x_axis=AxisSpec(),
            y_axis=AxisSpec(),
        )
        self._workspace.set_figure(tr("Change plot"), figure)
        self._sync_with_workspace()  # in case the edit was refused

    def _set_query(self, name: str, text: str, *, is_shown: bool) -> None:
        """Set the field `name` of the queries, whose check box is labelled `text`."""
        subject = decapitalize_text(text)
        label = tr("Show {name}", name=subject) if is_shown else tr("Hide {name}", name=subject)
        self._workspace.update_queries(label, partial(replace, **{name: is_shown}))
        self._sync_with_workspace()  # in case the edit was refused
