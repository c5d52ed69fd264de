"""The rows behind More options. A row that differs from its default is always visible."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFormLayout, QWidget

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.fits import has_several_responses
from regress_gui.core.document.model import (
    CovarianceType,
    LastRows,
    LastSpan,
    SteepestWindow,
    Weighting,
)
from regress_gui.core.document.recent_range import format_recent_range, parse_recent_range
from regress_gui.core.estimators.deming import DEMING
from regress_gui.core.estimators.registry import ESTIMATORS
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.present.results.covariance import COVARIANCE_LABELS
from regress_gui.ui.commands.fit_commands import set_row_filter
from regress_gui.ui.fit.band_fields import LevelEntry
from regress_gui.ui.fit.form_section import FormSection, create_entry_row
from regress_gui.ui.fit.group_field import GroupField
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField, EntryField
from regress_gui.ui.widgets.labels import LinkButton
from regress_gui.ui.widgets.layouts import add_form_rows, set_rows_visible


class OptionsSection(FormSection):
    def __init__(
        self, workspace: Workspace, form: QFormLayout, refresh_form: Callable[[], None]
    ) -> None:
        super().__init__(workspace, form, refresh_form)
        self._is_expanded = False
        self.level = LevelEntry(workspace)
        self.method = ChoiceField(
            tr("Method"),
            tr("What the line minimises."),
            partial(self._set_option, tr("Change method"), "method"),
        )
        self.ratio = self._create_option_entry(
            "ratio", tr("Variance ratio"), tr("var y / var x"), tr("Change ratio")
        )
        self.covariance = ChoiceField(
            tr("Standard errors"),
            tr(
                "Automatic allows for autocorrelation or non-constant variance where the "
                "residuals show it."
            ),
            partial(self._set_option, tr("Change standard errors"), "covariance"),
        )
        self.max_lag = self._create_option_entry(
            "max_lag", tr("Maximum lag"), tr("From n"), tr("Change lag")
        )
        self._create_row_fields()
        self._add_rows()

    def _create_row_fields(self) -> None:
        workspace = self._workspace
        self.group = ChoiceField[int | None](
            tr("Groups"),
            tr("Fit one line for each value of a column."),
            lambda index: self._change_models(tr("Change groups"), group_column=index),
        )
        self.active_group = GroupField(
            workspace, tr("The group that is described, and that clicks add to.")
        )
        self.range = [
            EntryField(tr("Fit range {name}", name=name), name, self._enter_range)
            for name in (tr("from"), tr("to"))
        ]
        self.steepest = self._create_option_entry(
            "steepest", tr("Steepest window"), tr("Number of points"), tr("Set steepest window")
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
        self.where = EntryField(
            tr("Use rows where"),
            'QC == "ok" and T > 20',
            lambda text: set_row_filter(workspace, text),
        )
        self.blank = EntryField(tr("Blank"), tr("A value, or standards"), self._enter_blank)
        self.blank.setToolTip(
            tr(
                "Subtracted from the standards and the samples. Type standards for the "
                "mean y at x = 0."
            )
        )
        self._range_row = create_entry_row(self.range)
        self._range_row.setToolTip(tr("Fit only these x. Ctrl-drag on the plot sets them too."))

    def _add_rows(self) -> None:
        self.more_link = LinkButton(tr("More options"), on_clicked=self._toggle_expanded)
        add_form_rows(
            self._form,
            (tr("Confidence level"), self.level),
            (tr("Method"), self.method),
            (tr("Ratio"), self.ratio),
            (tr("Standard errors"), self.covariance),
            (tr("Maximum lag"), self.max_lag),
            (tr("Groups"), self.group),
            (tr("Group"), self.active_group),
            (tr("Fit range"), self._range_row),
            (tr("Steepest"), self.steepest),
            (tr("Last"), self.last),
            (tr("Use rows where"), self.where),
            (tr("Blank"), self.blank),
            ("", self.more_link),
        )

    def refresh_fields(self) -> None:
        self._refresh_method()
        self._refresh_row_selection()
        self._refresh_visibility()

    def _refresh_method(self) -> None:
        model = self._model
        self.level.sync_with_workspace()
        labels = {name: method.label for name, method in ESTIMATORS.items()}
        if model.weighting is Weighting.SIGMA_XY:
            labels[LEAST_SQUARES] = tr("York")
        self.method.set_options([(label, name) for name, label in labels.items()], model.method)
        self.covariance.set_options(
            [(label, name) for name, label in COVARIANCE_LABELS.items()], model.covariance
        )
        self._show_option_values()
        self.blank.set_value(
            format_local_cell(model.blank) if isinstance(model.blank, float) else model.blank or ""
        )

    def _refresh_row_selection(self) -> None:
        workspace, model = self._workspace, self._model
        columns = workspace.document.table.columns
        others = [(c.name, i) for i, c in enumerate(columns) if i not in (*model.x, model.y)]
        x_type = columns[model.x[0]].column_type
        self.group.set_options([(tr("None"), None), *others], model.group_column)

        for entry, bound in zip(self.range, model.x_range or (math.inf,) * 2, strict=True):
            entry.set_value(format_local_cell(bound, x_type) if math.isfinite(bound) else "")
        self.last.set_value(format_recent_range(model.fit_range, columns[model.x[0]]))
        self.where.set_value(model.where)

    def _refresh_visibility(self) -> None:
        document, model = self._workspace.document, self._model
        has_separate_responses = has_several_responses(document) and not model.replicates
        is_relevant: dict[QWidget, bool] = {
            self.level: False,
            self.method: model.method != LEAST_SQUARES,
            self.covariance: model.covariance is not CovarianceType.AUTO,
            self.group: model.group_column is not None,
            self._range_row: model.x_range is not None or len(document.fits) > 1,
            self.steepest: isinstance(model.fit_range, SteepestWindow) or has_separate_responses,
            self.last: isinstance(model.fit_range, LastRows | LastSpan),
            self.where: bool(model.where),
            self.blank: model.blank is not None,
        }
        set_rows_visible(
            self._form,
            {
                **(dict.fromkeys(is_relevant, True) if self._is_expanded else is_relevant),
                self.ratio: model.method == DEMING,
                self.max_lag: model.covariance is CovarianceType.NEWEY_WEST,
                self.active_group: self.active_group.sync_with_workspace(),
            },
        )
        self.more_link.setText(tr("Fewer options") if self._is_expanded else tr("More options"))

    def _toggle_expanded(self) -> None:
        self._is_expanded = not self._is_expanded
        self._refresh_form()

    def _enter_last(self, text: str) -> None:
        x_column = self._workspace.document.table.columns[self._model.x[0]]
        try:
            self._change_models(tr("Set fit range"), fit_range=parse_recent_range(x_column, text))
        except Refusal as refusal:
            self._workspace.error_reported.emit(
                tr("{refusal} Nothing was changed.", refusal=refusal)
            )
            self._refresh_form()

    def _enter_blank(self, text: str) -> None:
        if not text or "standards".startswith(text.lower()):
            self._set_option(tr("Set blank"), "blank", "standards" if text else None)
        elif (value := self._parse_value(text)) is not None:
            self._set_option(tr("Set blank"), "blank", value)

    def _enter_range(self, _text: str) -> None:
        x_type = self._get_column_type(self._model.x[0])
        texts = [entry.text().strip() for entry in self.range]
        low, high = (
            self._parse_value(text, x_type) if text else unbounded
            for text, unbounded in zip(texts, (-math.inf, math.inf), strict=True)
        )
        if low is not None and high is not None:
            self._set_option(tr("Set fit range"), "x_range", (low, high) if any(texts) else None)
