"""A column of headings, sentences and formulas, computed and typeset on a worker."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFontInfo
from PySide6.QtWidgets import QWidget

from regress_gui.present.explain.notation import Node, Step
from regress_gui.report.writers.formula_images import (
    FormulaImage,
    FormulaStyle,
    render_formula_images,
)
from regress_gui.ui.explain.formula_view import FormulaView
from regress_gui.ui.state.jobs import JobRunner
from regress_gui.ui.widgets.appearance import get_current_theme, set_bold
from regress_gui.ui.widgets.labels import PlainLabel
from regress_gui.ui.widgets.layouts import Stretch, create_column
from regress_gui.ui.widgets.timers import create_timer

_FORMULA_SCALE = 1.3  # relative to the text font, whose letters are larger at equal size
_DELAY_MS = 15  # so that the edit itself is painted before the worker competes for the GIL
_RESTYLE_EVENTS = (
    QEvent.Type.Show,
    QEvent.Type.Resize,
    QEvent.Type.PaletteChange,
    QEvent.Type.FontChange,
    QEvent.Type.DevicePixelRatioChange,
)


class _Sentence(PlainLabel):
    def __init__(self) -> None:
        super().__init__(wrap=True)


class _Title(_Sentence):
    def __init__(self) -> None:
        super().__init__()
        self.setContentsMargins(0, 10, 0, 0)
        set_bold(self, bold=True)


_View = _Sentence | FormulaView
_StepBuilder = Callable[[], list[Step]]


@dataclass(frozen=True)
class _RenderedSteps:
    """Unless `is_complete`, some formulas outside the visible area have no image yet."""

    view_types: list[type[_View]]
    contents: list[str | Node]
    style: FormulaStyle
    images: dict[Node, FormulaImage]
    is_complete: bool


class StepsView(QWidget):
    """Does no work while hidden.

    A running job is allowed to finish, so that a drag shows progress. Visible formulas come first.
    """

    term_hovered = Signal(str)

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self._build_steps: _StepBuilder = list
        self._started: tuple[_StepBuilder, FormulaStyle] | None = None
        self._rendered: _RenderedSteps | None = None
        self._views: list[_View] = []
        self._delay_timer = create_timer(self, self._start_rendering, _DELAY_MS)
        self._column = create_column(self, Stretch(), spacing=3)

    def show_steps(self, build_steps: _StepBuilder) -> None:
        """Show the steps that `build_steps` returns. It is called on a worker."""
        self._build_steps = build_steps
        if not self._delay_timer.isActive():
            self._delay_timer.start()

    def event(self, event: QEvent) -> bool:
        if event.type() in _RESTYLE_EVENTS:
            self._start_rendering()
        return super().event(event)

    def _start_rendering(self) -> None:
        if not self.isVisible() or self._jobs.is_active(self):
            return
        size = _FORMULA_SCALE * QFontInfo(self.font()).pixelSize()
        style = FormulaStyle(
            max(self.width(), 120), size, self.devicePixelRatioF(), get_current_theme()
        )
        build_steps, before, deferrable = self._build_steps, self._rendered, []
        if (build_steps, style) != self._started:
            visible_rectangle = self.visibleRegion().boundingRect()
            deferrable = [
                k
                for k, v in enumerate(self._views)
                if not visible_rectangle.intersects(v.geometry())
            ]
        elif before is None or before.is_complete:
            return
        self._started = build_steps, style
        self._jobs.start(
            self,
            lambda _: _render_steps(build_steps(), style, before, deferrable),
            self._show_rendered,
        )

    def _show_rendered(self, rendered: _RenderedSteps) -> None:
        self._rendered = rendered
        for index, (view_type, content) in enumerate(
            zip(rendered.view_types, rendered.contents, strict=True)
        ):
            view = self._get_or_create_view(index, view_type)
            if isinstance(content, str):
                view.setText(content)
            elif isinstance(view, FormulaView) and content in rendered.images:
                view.show_formula(content, rendered.images[content], rendered.style)
        self._discard_from(len(rendered.view_types))
        self._start_rendering()

    def _get_or_create_view(self, index: int, view_type: type[_View]) -> _View:
        if index < len(self._views) and type(self._views[index]) is view_type:
            return self._views[index]
        self._discard_from(index)
        self._views.append(view := view_type())
        if isinstance(view, FormulaView):
            view.term_hovered.connect(self.term_hovered)
        self._column.insertWidget(index, view)
        return view

    def _discard_from(self, index: int) -> None:
        for view in self._views[index:]:
            self._column.removeWidget(view)
            view.hide()
            view.deleteLater()
        del self._views[index:]


def _render_steps(
    steps: list[Step],
    style: FormulaStyle,
    before: _RenderedSteps | None,
    deferrable: Collection[int],
) -> _RenderedSteps:
    """Render `steps`, reusing the images of unchanged formulas."""
    view_types: list[type[_View]] = []
    contents: list[str | Node] = []
    for step in steps:
        for index, content in enumerate([step.title, *step.parts]):
            if content:
                view_types.append(
                    FormulaView if isinstance(content, Node) else _Sentence if index else _Title
                )
                contents.append(content)
    cached_images = before.images if before is not None and before.style == style else {}
    if before is None or (before.view_types, before.style) != (view_types, style):
        deferrable = ()
    formulas = {k: content for k, content in enumerate(contents) if isinstance(content, Node)}
    images = {
        formula: cached_images[formula] for formula in formulas.values() if formula in cached_images
    }
    if new := [f for k, f in formulas.items() if f not in images and k not in deferrable]:
        images |= zip(new, render_formula_images(new, style), strict=True)
    return _RenderedSteps(
        view_types, contents, style, images, images.keys() >= set(formulas.values())
    )
