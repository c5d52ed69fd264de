"""The Explain tab: the derivation step by step, its matrix form, and the manual fit."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QPalette, QShowEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QWidget,
)

from regress_gui.core.analysis.series import Series
from regress_gui.i18n.messages import tr
from regress_gui.present.explain.derivation import build_derivation, build_matrix_derivation
from regress_gui.present.explain.notation import Step, Term
from regress_gui.ui.explain.handles import ManualLineOverlay
from regress_gui.ui.explain.manual_fit_page import ManualFitPage
from regress_gui.ui.explain.manual_line import ManualLine
from regress_gui.ui.explain.steps_view import StepsView
from regress_gui.ui.explain.term_highlight import TermHighlight
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.widgets.appearance import create_scaled_font, set_bold
from regress_gui.ui.widgets.fields import create_checkbox
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel
from regress_gui.ui.widgets.layouts import Stretch, create_column, create_row

_PRESENTING_ZOOM = 1.3
_PAGES = (tr("Step by step"), tr("Matrix form"), tr("Manual fit"))
_MANUAL_FIT_PAGE = 2


class ExplainTab(QWidget):
    def __init__(self, canvas: Canvas, is_panel_hidden: Callable[[], bool]) -> None:
        super().__init__()
        workspace = self._workspace = canvas.workspace
        self._is_panel_hidden = is_panel_hidden
        self._step_index: int | None = None  # of the only step shown, in a presentation
        self.manual_line = ManualLine(self, workspace)
        self.term_highlight, self.handles = (
            TermHighlight(canvas),
            ManualLineOverlay(canvas, self.manual_line),
        )
        canvas.overlays += [self.term_highlight, self.handles]
        self.steps, self.matrices = StepsView(workspace.jobs), StepsView(workspace.jobs)
        self.manual_fit_page = ManualFitPage(self.manual_line)
        self.hide_line_checkbox = create_checkbox(
            tr("Hide best-fit line"),
            lambda is_checked: workspace.set_line_hidden(hidden=is_checked),
        )
        self.present_link = LinkButton(tr("Present"), on_clicked=workspace.toggle_presenting)
        self.buttons, self.pages = QButtonGroup(self), QStackedWidget()
        self._build_layout()
        for steps_view in (self.steps, self.matrices, self.manual_fit_page.gradient_view):
            steps_view.term_hovered.connect(self.term_highlight.set_term)
        self.buttons.idToggled.connect(self._switch_page)
        workspace.presenting_changed.connect(self._sync_with_presentation)
        workspace.loaded.connect(self._highlight_step)
        workspace.changed.connect(self._sync_with_workspace)
        self._sync_with_presentation()

    def toggle_manual_fit(self) -> None:
        self.buttons.button(0 if self.manual_line.is_active else _MANUAL_FIT_PAGE).click()

    def move_step(self, offset: int) -> None:
        """Show only one step of the derivation: the first, then `offset` steps further."""
        last = len(_list_titled_steps(build_derivation(self._workspace.series))) - 1
        self._step_index = (
            0 if self._step_index is None else min(max(self._step_index + offset, 0), last)
        )
        self.buttons.button(0).click()
        self._update_overlays()

    def showEvent(self, event: QShowEvent) -> None:
        self._update_overlays()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._update_overlays()

    def _build_layout(self) -> None:
        create_bar = partial(create_row, None, margins=(14, 0, 14, 0), spacing=2)
        choices = create_bar()
        pages = (self.steps, self.matrices, self.manual_fit_page)
        for index, (title, page) in enumerate(zip(_PAGES, pages, strict=True)):
            button = QPushButton(title)
            button.setCheckable(True)
            button.toggled.connect(lambda on, button=button: set_bold(button, bold=on))
            button.setChecked(not index)
            self.buttons.addButton(button, index)
            button.setMinimumWidth(1)  # a narrow panel may cut a title, but never the maths
            choices.addWidget(button)
            self.pages.addWidget(_wrap_in_scroll_area(page, title))
        self.hide_line_checkbox.setMinimumWidth(1)
        options = create_bar(Stretch(self.hide_line_checkbox), self.present_link)
        create_column(self, choices, options, Stretch(self.pages), margins=(0, 10, 0, 0))

    def _switch_page(self, index: int) -> None:
        if self.buttons.button(index).isChecked():
            self.pages.setCurrentIndex(index)
            self._update_overlays()

    def _sync_with_presentation(self) -> None:
        presenting, self._step_index = self._workspace.is_presenting, None
        zoom = _PRESENTING_ZOOM if presenting else 1.0
        self.setFont(create_scaled_font(self, zoom))
        self.present_link.setText(tr("Stop presenting") if presenting else tr("Present"))
        self._update_overlays()

    def _update_overlays(self) -> None:
        """Update the overlays.

        In a presentation, the manual line stays while the panel is hidden.
        """
        in_use = self.isVisible() or (self._workspace.is_presenting and self._is_panel_hidden())
        self.manual_line.set_active(active=in_use and self.pages.currentIndex() == _MANUAL_FIT_PAGE)
        self.term_highlight.set_term("")
        self._highlight_step()
        self._sync_with_workspace()

    def _highlight_step(self) -> None:
        """Show on the plot the step that is displayed alone, if there is one."""
        term, label, index = "", "", self._step_index
        if index is not None and self.isVisible() and self.pages.currentIndex() == 0:
            steps = _list_titled_steps(build_derivation(self._workspace.series))
            if index < len(steps):
                term = steps[index].term or Term.LINE
                label = tr("Step {number} of {count}", number=index + 1, count=len(steps))
        self.term_highlight.set_step(term, label)

    def _sync_with_workspace(self) -> None:
        if not self.isVisible():
            return
        workspace = self._workspace
        self.hide_line_checkbox.setChecked(workspace.is_line_hidden)
        self.pages.setEnabled(not workspace.is_updating)
        for steps_view, build_steps in (
            (self.steps, partial(_build_shown_steps, self._step_index)),
            (self.matrices, build_matrix_derivation),
        ):
            steps_view.show_steps(
                partial(
                    build_steps,
                    workspace.series,
                    hide_result=workspace.is_line_hidden,
                )
            )


def _build_shown_steps(index: int | None, series: Series, *, hide_result: bool) -> list[Step]:
    steps = build_derivation(series, hide_result=hide_result)
    return steps if index is None else _list_titled_steps(steps)[index : index + 1] or steps


def _list_titled_steps(steps: list[Step]) -> list[Step]:
    return [step for step in steps if step.title]


def _wrap_in_scroll_area(page: QWidget, title: str) -> QScrollArea:
    """Wrap `page` with a permanent scroll bar, so that its width never depends on its length."""
    container, area = QWidget(), QScrollArea(widgetResizable=True)
    column = create_column(container, margins=(14, 8, 6, 12))
    if isinstance(page, StepsView):
        hint = PlainLabel(tr("Point at a symbol to see it on the plot."), "muted", wrap=True)
        hint.setForegroundRole(QPalette.ColorRole.WindowText)
        column.addWidget(hint)
    column.addWidget(page, 1)
    area.setWidget(container)
    area.setBackgroundRole(QPalette.ColorRole.Base)
    container.setBackgroundRole(QPalette.ColorRole.Base)
    area.setAccessibleName(title)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    return area
