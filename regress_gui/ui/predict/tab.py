"""The Predict tab: y from x, x from y, and what follows from the coefficients."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QScrollArea, QWidget

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.series import Series
from regress_gui.core.data.progress import Progress
from regress_gui.core.document.document import SeriesId
from regress_gui.core.document.figure import AxisSpec
from regress_gui.core.inference.queries import QueryResults, evaluate_queries_with_coverage
from regress_gui.i18n.messages import decapitalize_text, tr
from regress_gui.present.plot.scene import Scene
from regress_gui.ui.fit.band_fields import BandChoice, LevelEntry
from regress_gui.ui.fit.group_field import GroupField
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.predict import query_types
from regress_gui.ui.predict.markers import QueryMarkers
from regress_gui.ui.predict.query_inputs import FormulaInput, PredictionInput, UnknownInput
from regress_gui.ui.predict.query_types import QUERY_TYPES, QueryType
from regress_gui.ui.predict.result_view import FormattedResult, QueryResultView
from regress_gui.ui.predict.trace_cursor import TraceCursor
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.widgets.fields import create_checkbox, create_form_layout
from regress_gui.ui.widgets.labels import PlainLabel, escape_tooltip
from regress_gui.ui.widgets.layouts import Stretch, create_column, create_row
from regress_gui.ui.widgets.title_row import TitleRow

_MARGIN = 14


@dataclass(frozen=True, eq=False)
class _SeriesResults:
    """The query results of one series."""

    series: Series
    query_results: QueryResults
    formatted: dict[QueryType, FormattedResult | None]


class PredictTab(QWidget):
    def __init__(self, canvas: Canvas, request_width: Callable[[int], None]) -> None:
        """Create the tab; `request_width` receives the width that its tables prefer."""
        super().__init__()
        workspace = self._workspace = canvas.workspace
        self._request_width = request_width
        self._results: dict[SeriesId, _SeriesResults] = {}
        self._displayed_state: object = None
        self._displayed_id: SeriesId | None = None
        self._scroll_target: QueryResultView | None = None
        self._titles: list[tuple[TitleRow, QueryResultView]] = []
        self.views = {
            query_type: QueryResultView(workspace, query_type) for query_type in QUERY_TYPES
        }
        self.markers, self.cursor_panel = QueryMarkers(canvas), TraceCursor(canvas)
        self.error_label = PlainLabel(tone="warning", wrap=True)
        self.group = GroupField(workspace, tr("The group whose line is used."))
        self.band, self.level = BandChoice(workspace), LevelEntry(workspace)
        self.x_values, self.unknowns = PredictionInput(workspace), UnknownInput(workspace)
        self.formulas = FormulaInput(workspace)
        self.trace_checkbox = QCheckBox(tr("Trace"))
        self.trace_checkbox.setToolTip(escape_tooltip(tr("Drag it along the line to read off y.")))
        self.differences = create_checkbox(
            tr("Bland-Altman plot"),
            self._show_differences,
            tr("Plot the differences against the means."),
        )
        self._query_checkboxes: dict[str, QCheckBox] = {}  # by the name of their field in Queries
        self._create_query_checkboxes()
        self._build_layout()
        self._connect_signals()

    def _create_query_checkboxes(self) -> None:
        def create_toggle(
            name: str, query_type: QueryType, text: str, description: str
        ) -> QCheckBox:
            self._query_checkboxes[name] = create_checkbox(
                text,
                lambda is_checked: self._set_query(name, query_type, text, is_shown=is_checked),
                description,
            )
            return self._query_checkboxes[name]

        self.limits = create_toggle(
            "limits",
            query_types.LIMITS,
            tr("Detection limits and standards"),
            tr("The limits of detection and quantification, and the back-calculated standards."),
        )
        self.x_intercept = create_toggle(
            "x_intercept",
            query_types.DERIVED,
            tr("x-intercept"),
            tr("Where the line crosses y = 0."),
        )
        self.extreme_lines = create_toggle(
            "extreme_lines",
            query_types.EXTREME_LINES,
            tr("Max/min slope"),
            tr("The extreme lines that pass through every error bar."),
        )
        self.compare_weights = create_toggle(
            "compare_weights",
            query_types.WEIGHTINGS,
            tr("Compare weights"),
            tr("No weights, 1/x and 1/x², by the error of the back-calculated standards."),
        )
        self.agreement = create_toggle(
            "agreement",
            query_types.AGREEMENT,
            tr("Method comparison"),
            tr("The identity line, and the bias and limits of agreement of y − x."),
        )

    def _connect_signals(self) -> None:
        workspace = self._workspace
        self.trace_checkbox.toggled.connect(self.cursor_panel.setVisible)
        for query_input, query_type in (
            (self.x_values, query_types.PREDICTIONS),
            (self.unknowns, query_types.UNKNOWNS),
            (self.formulas, query_types.DERIVED),
        ):
            query_input.submitted.connect(
                partial(self._scroll_to_when_ready, self.views[query_type])
            )
            self.views[query_type].table.paste_requested.connect(query_input.field.paste_clipboard)
            self.views[query_type].emptied.connect(query_input.field.setFocus)
        samples = self.views[query_types.UNKNOWNS].table
        samples.selectionModel().selectionChanged.connect(
            lambda: self.markers.select_unknowns(samples.selected_rows)
        )
        samples.model().modelReset.connect(lambda: self.markers.select_unknowns([]))
        BackgroundQuery(
            self,
            workspace,
            lambda: workspace.analysis,
            _compute_results,
            self._set_results,
            self._mark_stale,
        )
        workspace.changed.connect(self._sync_with_workspace)

    def showEvent(self, event: QShowEvent) -> None:
        self._sync_with_workspace()
        if self._results:
            self._show_results()

    def hideEvent(self, event: QHideEvent) -> None:
        self.markers.show_results(None, QueryResults())

    def _build_layout(self) -> None:
        self._form = create_form_layout(top := QWidget())
        self._form.addRow(tr("Group"), self.group)
        self._form.addRow(
            tr("Band"), create_row(None, Stretch(self.band, 3), Stretch(self.level), spacing=6)
        )
        self._inverse = QWidget()
        create_column(
            self._inverse,
            *self._create_section(tr("Calibrate: x from y"), query_types.UNKNOWNS, self.unknowns),
            self.limits,
            *self._create_section(tr("Limits"), query_types.LIMITS),
            *self._create_section(tr("Back-calculated standards"), query_types.STANDARDS),
            self.compare_weights,
            *self._create_section(tr("Weights compared"), query_types.WEIGHTINGS),
        )
        create_column(
            self,
            top,
            self.error_label,
            *self._create_section(tr("Predict: y from x"), query_types.PREDICTIONS, self.x_values),
            self.trace_checkbox,
            self.cursor_panel,
            self._inverse,
            *self._create_section(
                tr("Derived quantities"), query_types.DERIVED, self.formulas, self.x_intercept
            ),
            self.extreme_lines,
            *self._create_section(tr("Through the error bars"), query_types.EXTREME_LINES),
            self.agreement,
            self.differences,
            *self._create_section(tr("Agreement"), query_types.AGREEMENT),
            Stretch(),
            margins=(_MARGIN, 12, _MARGIN, 12),
        )
        self.error_label.hide()
        self.cursor_panel.hide()

    def _create_section(
        self, title: str, query_type: QueryType, *controls: QWidget
    ) -> list[QWidget]:
        """Create a section's widgets. One with no `controls` is hidden until it has results."""
        view = self.views[query_type]
        row = TitleRow(title, *view.links)
        self._titles.append((row, view))
        if not controls:
            row.hide()
        return [row, *controls, view]

    def _sync_with_workspace(self) -> None:
        if not self.isVisible():
            return
        workspace, document = self._workspace, self._workspace.document
        model, queries, scene = workspace.model, workspace.active_fit.queries, workspace.scene
        for name, checkbox in self._query_checkboxes.items():
            checkbox.setChecked(getattr(queries, name))
        self.agreement.setVisible(len(model.x) == 1 or queries.agreement)
        self.differences.setChecked(document.figure.shows_differences)
        self.differences.setVisible(queries.agreement)
        if workspace.series.id != self._displayed_id and workspace.series.id in self._results:
            self._show_results()
        state = document.table.columns, model, document.figure, scene.groups, workspace.series.id
        if (controls := (state, scene.predictor_index, id(queries))) == self._displayed_state:
            return
        self._displayed_state, has_single_x = controls, len(model.x) == 1
        self.band.sync_with_workspace()
        self.level.sync_with_workspace()
        self._form.setRowVisible(self.group, self.group.sync_with_workspace())
        for query_input in (self.x_values, self.unknowns, self.formulas):
            query_input.update_placeholder()
        can_trace = scene.predictor_index is not None and not scene.is_by_level
        self.trace_checkbox.setChecked(self.trace_checkbox.isChecked() and can_trace)
        self.trace_checkbox.setVisible(can_trace)
        self._inverse.setVisible(has_single_x or queries.limits or bool(queries.unknowns))
        self.x_intercept.setVisible(has_single_x or queries.x_intercept)
        self.extreme_lines.setVisible(model.is_line or queries.extreme_lines)

    def _show_differences(self) -> None:
        figure = replace(
            self._workspace.document.figure,
            shows_differences=self.differences.isChecked(),
            x_label="",
            y_label="",
            x_axis=AxisSpec(),
            y_axis=AxisSpec(),
        )
        self._workspace.set_figure(tr("Change plot"), figure)

    def _set_query(self, name: str, query_type: QueryType, text: str, *, is_shown: bool) -> None:
        """Set the field `name` of the queries, whose check box is labelled `text`."""
        if is_shown:
            self._scroll_to_when_ready(self.views[query_type])
        self._workspace.update_queries(
            tr("Show {name}", name=decapitalize_text(text))
            if is_shown
            else tr("Hide {name}", name=decapitalize_text(text)),
            partial(replace, **{name: is_shown}),
        )
        self._sync_with_workspace()  # in case the edit was refused

    def _scroll_to_when_ready(self, view: QueryResultView) -> None:
        """Scroll to `view` once its results arrive."""
        self._scroll_target = view

    def _mark_stale(self) -> None:
        self._results = {}
        self.markers.show_results(None, QueryResults())
        self.cursor_panel.mark_stale()
        for title, view in self._titles:
            title.set_updating(updating=not view.isHidden() or view is self._scroll_target)
            view.table.mark_stale()

    def _set_results(self, _analysis: FitAnalysis, results: dict[SeriesId, _SeriesResults]) -> None:
        self._results = results
        self._show_results()

    def _show_results(self) -> None:
        """Show the results of the active series; while they are computed, those of the first."""
        series_results = self._results.get(self._workspace.series.id) or next(
            iter(self._results.values())
        )
        series = series_results.series
        self._displayed_id = series.id
        self.error_label.setText(tr("There is no fit yet. {reason}", reason=series.error_message))
        self.error_label.setVisible(series.fit is None)
        for title, view in self._titles:
            view.show_results(series.analysis, series_results.formatted[view.query_type])
            title.set_updating(updating=False)
            if view.query_type.remove_rows is None:
                title.setVisible(not view.isHidden() and not view.table.isHidden())
        self.markers.show_results(
            series.model if self.isVisible() else None, series_results.query_results
        )
        self.cursor_panel.set_fit(series.design, series.fit, series_results.query_results)
        widths = [
            view.table.preferred_width for view in self.views.values() if view.table.isVisible()
        ]
        self._request_width(max(widths, default=0) + 2 * _MARGIN)
        if self._scroll_target is not None:
            QTimer.singleShot(30, self, partial(self._scroll_to, self._scroll_target))
            self._scroll_target = None

    def _scroll_to(self, view: QueryResultView) -> None:
        viewport = self.parentWidget()
        if view.isVisible() and viewport and isinstance(area := viewport.parent(), QScrollArea):
            if view.query_type.remove_rows is not None:
                view.table.scrollToBottom()
            top = view.mapTo(self, view.rect().topLeft()).y()
            area.ensureVisible(0, top + view.height(), 0, 8)
            area.ensureVisible(0, top - 70, 0, 0)


def _compute_results(analysis: FitAnalysis, progress: Progress) -> dict[SeriesId, _SeriesResults]:
    all_results, results = evaluate_queries_with_coverage(analysis, progress), {}
    for series in Scene.from_analysis(analysis).series:
        progress(1.0)
        design, query_results = series.design, all_results.for_series(series)
        formatted = {
            query_type: FormattedResult.from_results(query_type, design, query_results)
            if design
            else None
            for query_type in QUERY_TYPES
        }
        results[series.id] = _SeriesResults(series, query_results, formatted)
    return results
