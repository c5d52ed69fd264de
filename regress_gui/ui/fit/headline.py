"""The equation and the main statistics, above the plot."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from regress_gui.core.inference.factors import list_input_columns
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.text import truncate_text
from regress_gui.present.results import descriptions, summary
from regress_gui.present.results.equation import format_equation
from regress_gui.present.results.names import get_response_column
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import escape_tooltip
from regress_gui.ui.widgets.layouts import Stretch, create_column
from regress_gui.ui.widgets.math_label import GAP, MathLabel

_LEFT, _TOP, _RIGHT = 20, 8, 12
_EQUATION_SCALE, _MANY_TERMS_SCALE, _STATISTICS_SCALE = 2.1, 1.5, 1.15
_MAX_EQUATION_LINES = 2
_EQUATION_TERM = r"(?:[+−] )?[^\s=]+(?: (?![+−=] )[^\s=]+)*"
_STATISTIC = r"\S+(?: \S+)*"
_NUMBER = r"(?:\S+ = )?\S*\d\S*(?: ± \S+)?"


class Headline(QWidget):
    """Its text wraps. Lines are kept in reserve, and it never gets shorter during the work on one
    document, so that the plot below stays still under the mouse.
    """

    height_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._zoom = workspace, 1.0
        self._outline = ""  # replaces an overlong equation that has a table of its terms
        self._has_many_terms = False
        self.equation, self.statistics = MathLabel(_EQUATION_TERM), MathLabel(_STATISTIC)
        self.remark = MathLabel(_NUMBER)
        self.equation.setObjectName("equation")
        self.statistics.setObjectName("figures")
        self.remark.setObjectName("remark")
        self.remark.set_tone("muted")
        labels = self.equation, self.statistics, self.remark
        create_column(self, *labels, Stretch(), margins=(_LEFT, _TOP, _RIGHT, 0), spacing=0)
        workspace.changed.connect(self.sync_with_workspace)
        workspace.loaded.connect(lambda _view: self._wrap_lines(may_shrink=True))
        self.sync_with_workspace()

    @property
    def accessible_text(self) -> str:
        """The fit in a few sentences, for a screen reader."""
        lines = (self.equation.text(), *self.statistics.text().split(GAP), self.remark.text())
        text = ". ".join(line.rstrip(".") for line in lines if line)
        return text.replace("±", tr("plus or minus")).replace("R²", tr("R squared")) + "."

    def set_zoom(self, zoom: float) -> None:
        self._zoom = zoom
        self._wrap_lines(may_shrink=True)

    def sync_with_workspace(self) -> None:
        design, fit = self._workspace.series.design, self._workspace.fit
        self._outline, self._has_many_terms = "", False
        if design is None or fit is None:
            self._show_missing_fit()
        else:
            self._show_fit(design, fit)
        self._wrap_lines(may_shrink=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._wrap_lines(may_shrink=True)

    def _wrap_lines(self, *, may_shrink: bool) -> None:
        equation, statistics, remark = self.equation, self.statistics, self.remark
        width = self.width() - _LEFT - _RIGHT
        scale = _MANY_TERMS_SCALE if self._has_many_terms else _EQUATION_SCALE
        equation.set_scale(self._zoom * scale)
        statistics.set_scale(self._zoom * _STATISTICS_SCALE)
        remark.set_scale(self._zoom)
        if equation.wrap_text(equation.text(), width) > _MAX_EQUATION_LINES and self._outline:
            equation.wrap_text(self._outline, width)
        for label in (statistics, remark):
            label.wrap_text(label.text(), width)
        reserve = equation.line_height + 2 * statistics.line_height + remark.line_height
        height = _TOP + max(equation.height() + statistics.height() + remark.height(), reserve)
        if height > self.minimumHeight() or (may_shrink and height < self.minimumHeight()):
            self.setFixedHeight(height)
            self.height_changed.emit()

    def _show_missing_fit(self) -> None:
        workspace, series = self._workspace, self._workspace.series
        row_count, statistics = len(series.analysis.table), series.analysis.statistics
        reason = tr("Updating…") if workspace.is_updating else series.error_message
        if series.analysis.fit is not None and series.fit is None:
            reason = f"{series.name}: {series.error_message}"
        if workspace.is_line_hidden and not reason:
            reason = tr("The best-fit line is hidden. Where do you think it goes?")
        elif row_count == 1 and statistics is not None and statistics.n == 1 and not series.group:
            reason = tr("One point is not enough for a line. Add a second.")
        tone = "warning" if row_count > 1 and not workspace.is_line_hidden else "muted"
        first, stop, rest = reason.partition(". ")
        self._show_lines(
            "y = m x + b", "muted", first + stop.strip() if row_count else "", tone, rest
        )
        self.statistics.setToolTip(escape_tooltip(reason))

    def _show_fit(self, design: Design, fit: FitResult) -> None:
        workspace, analysis = self._workspace, self._workspace.analysis
        statistics, remarks = summary.build_headline(analysis, fit), []
        if workspace.series.group or len(workspace.scene.series) > 1:
            remarks.append(f"{workspace.scene.active_series.name}.")
        if fit.method != LEAST_SQUARES or descriptions.list_method_options(design):
            remarks.append(f"{descriptions.describe_method(design)}.")
        remarks += descriptions.list_remarks(design, fit)
        tone = "muted" if workspace.is_updating else "text"
        if not design.model.is_line:
            self._outline, self._has_many_terms = _format_outline(design), len(fit.slopes) > 1
        self._show_lines(
            format_equation(
                fit, design, analysis.table, uses_symbols=workspace.document.figure.uses_symbols
            ),
            tone,
            GAP.join(f"{statistic.name} = {statistic.value}" for statistic in statistics),
            tone,
            tr("Updating…") if workspace.is_updating else "  ".join(remarks),
        )
        self.statistics.setToolTip(
            "<br>".join(escape_tooltip(f"{f.name}: {f.description}") for f in statistics)
        )

    def _show_lines(
        self, formula: str, tone: str, statistics_text: str, statistics_tone: str, remark: str
    ) -> None:
        self.equation.set_tone(tone)
        self.statistics.set_tone(statistics_tone)
        for line, text in (
            (self.equation, formula),
            (self.statistics, statistics_text),
            (self.remark, remark),
        ):
            line.setText(text)
            line.setToolTip(escape_tooltip(text))


def _format_outline(design: Design) -> str:
    """Name the variables of an equation, and refer to the table of its terms."""
    x = ", ".join(column.quantity for column in list_input_columns(design))
    y = get_response_column(design).quantity
    return tr("{y} = f({x}): see Coefficients", y=truncate_text(y, 20), x=truncate_text(x, 40))
