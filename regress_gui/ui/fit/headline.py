"""The equation and the main statistics, above the plot."""

import re

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from regress_gui.core.regression.design import Design
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.results import descriptions, summary
from regress_gui.present.results.equation import format_equation
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.appearance import create_scaled_font
from regress_gui.ui.widgets.labels import ElidedLabel, escape_tooltip
from regress_gui.ui.widgets.layouts import create_column

_GAP = "      "
_SYMBOLS = re.compile(
    rf"((?:^|(?<={_GAP}))[ymbnRr](?=²| =)|(?<= )x(?![^\W²³⁴-⁹¹])|(?<== )m(?= x)|(?<=\+ )b$)"
)
_CUT_NUMBER = re.compile(r"\d\S*…$")
_MIN_SCALE = 0.72


class MathLine(ElidedLabel):
    """One line of plain text with its symbols in italics, which shrinks rather than resizes.

    Its height never changes, so the plot below it stays still under the mouse.
    """

    def __init__(self, size: float) -> None:
        super().__init__()
        self._size = size
        self.set_zoom(1)

    def set_zoom(self, zoom: float) -> None:
        self.setFont(create_scaled_font(self, self._size * zoom))
        self.setFixedHeight(self.fontMetrics().height() + 2)

    def fit_to_width(self) -> tuple[QFont, str]:
        """Return the font and text that fit the width, never truncating a number."""
        font, text, available_width = QFont(self.font()), self.text(), max(self.width() - 6, 1)
        min_point_size = font.pointSizeF() * _MIN_SCALE / self._size
        # Sizes are rounded to whole pixels, so one step may not be enough.
        while (width := QFontMetricsF(font).horizontalAdvance(text)) > available_width:
            if font.pointSizeF() <= min_point_size + 0.01:
                elided = QFontMetricsF(font).elidedText(
                    text, Qt.TextElideMode.ElideRight, available_width
                )
                return font, _CUT_NUMBER.sub("…", elided)
            font.setPointSizeF(
                max(font.pointSizeF() * 0.97 * available_width / width, min_point_size)
            )
        return font, text

    def paintEvent(self, event: QPaintEvent) -> None:
        font, text = self.fit_to_width()
        position = QPointF(1, self.fontMetrics().ascent() + 1)
        with QPainter(self) as painter:
            for index, run in enumerate(_SYMBOLS.split(text)):
                font.setItalic(bool(index % 2))
                painter.setFont(font)
                painter.drawText(position, run)
                position += QPointF(QFontMetricsF(font).horizontalAdvance(run) + index % 2, 0)


class Headline(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.equation, self.statistics, self.remark = MathLine(2.1), MathLine(1.15), MathLine(1)
        self.equation.setObjectName("equation")
        self.statistics.setObjectName("figures")
        self.remark.setObjectName("remark")
        self.remark.set_tone("muted")
        create_column(
            self, self.equation, self.statistics, self.remark, margins=(20, 10, 12, 0), spacing=1
        )
        workspace.changed.connect(self.sync_with_workspace)
        self.sync_with_workspace()

    @property
    def accessible_text(self) -> str:
        """The fit in a few sentences, for a screen reader."""
        lines = (self.equation.text(), *self.statistics.text().split(_GAP), self.remark.text())
        text = ". ".join(line.rstrip(".") for line in lines if line)
        return text.replace("±", tr("plus or minus")).replace("R²", tr("R squared")) + "."

    def set_zoom(self, zoom: float) -> None:
        for line in (self.equation, self.statistics, self.remark):
            line.set_zoom(zoom)

    def sync_with_workspace(self) -> None:
        design, fit = self._workspace.series.design, self._workspace.fit
        if design is None or fit is None:
            self._show_missing_fit()
        else:
            self._show_fit(design, fit)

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
        self._show_lines(
            format_equation(
                fit, design, analysis.table, uses_symbols=workspace.document.figure.uses_symbols
            ),
            tone,
            _GAP.join(f"{statistic.name} = {statistic.value}" for statistic in statistics),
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
