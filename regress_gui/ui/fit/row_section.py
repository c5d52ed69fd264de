"""The options of the model form that say which rows are fitted, and in which groups."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFormLayout

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.fits import has_several_responses
from regress_gui.core.document.model import LastRows, LastSpan, SteepestWindow
from regress_gui.core.document.recent_range import format_recent_range, parse_recent_range
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.ui.commands.fit_commands import set_row_filter
from regress_gui.ui.fit.form_section import FormSection, create_entry_row
from regress_gui.ui.fit.group_field import GroupField
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField, EntryField, create_checkbox
from regress_gui.ui.widgets.labels import create_heading
from regress_gui.ui.widgets.layouts import add_form_rows, set_rows_visible


class RowSection(FormSection):
    def __init__(
        self, workspace: Workspace, form: QFormLayout, refresh_form: Callable[[], None]
    ) -> None:
        super().__init__(workspace, form, refresh_form)
        self._heading = create_heading(tr("Rows to fit"))
        self.group = ChoiceField[int | None](
            tr("Group by"),
            tr("Fit one line for each value of a column."),
            lambda index: self._change_models(tr("Change groups"), group_column=index),
        )
        self.active_group = GroupField(
            workspace, tr("The group that is described, and that clicks add to.")
        )
        self._create_range_fields()
        self.where = EntryField(
            tr("Use rows where"), 'QC == "ok" and T > 20', partial(set_row_filter, workspace)
        )
        form.addRow(self._heading)
        add_form_rows(
            form,
            (tr("Group by"), self.group),
            (tr("Active group"), self.active_group),
            (tr("Fit range"), self._range_row),
            (tr("Steepest points"), self.steepest),
            (tr("Only the last"), self.last),
        )
        form.addRow(self.shared_range)
        form.addRow(tr("Use rows where"), self.where)

    def _create_range_fields(self) -> None:
        self.range = [
            EntryField(tr("Fit range {name}", name=name), name, self._enter_range)
            for name in (tr("from"), tr("to"))
        ]
        self._range_row = create_entry_row(self.range)
        self._range_row.setToolTip(tr("Fit only these x. Ctrl-drag on the plot sets them too."))
        self.steepest = self._create_option_entry(
            "steepest", tr("Steepest points"), tr("How many"), tr("Set steepest window")
        )
        self.steepest.setToolTip(
            tr("Fit the consecutive points with the steepest slope, in place of a range.")
        )
        self.last = EntryField(
            tr("Last rows or minutes"), tr("500 rows, or 10 min"), self._enter_last
        )
        self.last.setToolTip(
            tr(
                "Fit only the end of the data, as it grows. Minutes need a time as x, or "
                "the unit s, min or h."
            )
        )
        self.shared_range = create_checkbox(
            "",
            lambda is_checked: self._workspace.isolate_range(is_isolated=not is_checked),
            tr("Untick this to give the selected fit a range of its own."),
        )

    def refresh_fields(self, *, is_expanded: bool) -> None:
        """Unless `is_expanded`, show only the rows that differ from their defaults or apply."""
        workspace, model = self._workspace, self._model
        self._show_values()
        sharing_count = len(workspace.find_fits_sharing_range())
        self.shared_range.setText(tr("One range for {count:,} fits", count=sharing_count))
        self.shared_range.setChecked(len(workspace.find_range_targets()) > 1)
        has_several_fits = len(workspace.document.fits) > 1
        has_separate_responses = has_several_responses(workspace.document) and not model.replicates
        is_steepest = isinstance(model.fit_range, SteepestWindow)
        set_rows_visible(
            self._form,
            {
                self._heading: is_expanded,
                self.group: is_expanded or model.group_column is not None,
                self.active_group: self.active_group.sync_with_workspace(),
                self._range_row: is_expanded or model.x_range is not None or has_several_fits,
                self.steepest: is_expanded or is_steepest or has_separate_responses,
                self.last: is_expanded or isinstance(model.fit_range, LastRows | LastSpan),
                self.shared_range: len(workspace.series_selection.fit_ids) == 1 < sharing_count,
                self.where: is_expanded or bool(model.where),
            },
        )

    def _show_values(self) -> None:
        model, columns = self._model, self._workspace.document.table.columns
        others = [(c.name, i) for i, c in enumerate(columns) if i not in (*model.x, model.y)]
        x_type = columns[model.x[0]].column_type
        self.group.set_options([(tr("None"), None), *others], model.group_column)
        for entry, bound in zip(self.range, model.x_range or (math.inf,) * 2, strict=True):
            entry.set_value(format_local_cell(bound, x_type) if math.isfinite(bound) else "")
        self._show_option_values()
        self.last.set_value(format_recent_range(model.fit_range, columns[model.x[0]]))
        self.where.set_value(model.where)

    def _set_option(self, label: str, name: str, value: object) -> None:
        """Set an option of the fit range, whose targets may be more than the selected fits."""
        self._workspace.set_option(label, name, value, self._workspace.find_range_targets())
        self._refresh_form()

    def _enter_last(self, text: str) -> None:
        workspace = self._workspace
        try:
            fit_range = parse_recent_range(workspace.document.table.columns[self._model.x[0]], text)
        except Refusal as refusal:
            workspace.error_reported.emit(tr("{refusal} Nothing was changed.", refusal=refusal))
        else:
            change = partial(replace, fit_range=fit_range)
            workspace.update_models(tr("Set fit range"), change, workspace.find_range_targets())
        self._refresh_form()

    def _enter_range(self, _text: str) -> None:
        x_type = self._get_column_type(self._model.x[0])
        texts = [entry.text().strip() for entry in self.range]
        low, high = (
            self._parse_value(text, x_type) if text else unbounded
            for text, unbounded in zip(texts, (-math.inf, math.inf), strict=True)
        )
        if low is not None and high is not None:
            self._set_option(tr("Set fit range"), "x_range", (low, high) if any(texts) else None)
