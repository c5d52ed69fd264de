"""The labels on the figure, as boxes: free text, and results with a mark at their point."""

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.figure import FigureLabel, LabelSubject
from regress_gui.core.document.markup import extract_characters
from regress_gui.present.formatting.text import get_display_width, wrap_markup
from regress_gui.present.plot.boxes import (
    BoxRow,
    BoxSpec,
    Point,
    get_max_text_width,
    measure_markup,
)
from regress_gui.present.plot.display import TextMetrics
from regress_gui.present.plot.projection import Projection
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.viewport import Viewport
from regress_gui.present.results.label_texts import LabelText, LabelTexts

_MAX_LINES = 12
_MAX_REASON_WIDTH = 320


def list_label_specs(
    projection: Projection, texts: LabelTexts, viewport: Viewport, metrics: TextMetrics
) -> list[BoxSpec]:
    """Return a box for each free text, and for each of `texts` whose series are on the plot."""
    scene, specs = projection.scene, []
    max_width = get_max_text_width(viewport, metrics.zoom)
    for label in scene.document.figure.labels:
        if label.subject is None:
            lines, mark = _wrap_markup(label.text, max_width, metrics), None
        elif (text := texts.get(label.subject)) and _is_on_plot(label.subject, scene):
            lines = _list_result_lines(label, text, max_width, metrics)
            mark = _to_visible_pixel(_locate_mark(projection, text), viewport)
        else:
            continue
        specs.append(BoxSpec(label, list(map(BoxRow, lines)), label.position, mark))
    return specs


def locate_marks(projection: Projection, texts: LabelTexts) -> FloatArray:
    """Return a row of x and a row of y, in plot coordinates, for the labelled results."""
    marks = [
        _locate_mark(projection, text)
        for subject, text in texts.items()
        if _is_on_plot(subject, projection.scene)
    ]
    return np.hstack([np.empty((2, 0)), *marks])


def _is_on_plot(subject: LabelSubject, scene: Scene) -> bool:
    fit_ids = {scene.series[index].id.fit_id for index in scene.visible_indices}
    return not scene.shows_differences and all(
        fit_id in fit_ids and not scene.document.get_fit(fit_id).get_style(group).is_hidden
        for fit_id, group in subject.series
    )


def _locate_mark(projection: Projection, text: LabelText) -> FloatArray:
    """Return a column of x and y; none if the result has no point, or the axes are not x and y."""
    if text.point is None or not projection.scene.is_direct:
        return np.empty((2, 0))
    x, y = np.reshape(text.point, (2, 1))
    return np.array([projection.x_axis.to_plot(x), projection.y_axis.to_plot(y)])


def _to_visible_pixel(mark: FloatArray, viewport: Viewport) -> Point | None:
    if not viewport.contains_points(*mark).any():
        return None
    x, y = viewport.to_pixels(*mark)
    return x.item(), y.item()


def _list_result_lines(
    label: FigureLabel, text: LabelText, max_width: float, metrics: TextMetrics
) -> list[str]:
    """Return the caption and the value, on separate lines if one is too short, and any reason."""
    caption = label.text or text.caption
    lines = [f"{caption} {text.value}"]
    if measure_markup(lines[0], metrics) > max_width:
        lines = [
            line
            for part in (caption, text.value)
            for line in _wrap_markup(part, max_width, metrics)
        ]
    if text.reason:
        lines += _wrap_markup(
            text.reason, min(max_width, _MAX_REASON_WIDTH * metrics.zoom), metrics
        )
    return lines


def _wrap_markup(markup: str, max_width: float, metrics: TextMetrics) -> list[str]:
    """Wrap `markup` to lines of `max_width` pixels."""
    lines, cell_count = [markup], get_display_width(extract_characters(markup))
    while cell_count > 4 and (width := max(measure_markup(s, metrics) for s in lines)) > max_width:
        cell_count = max(min(int(cell_count * max_width / width), cell_count - 1), 4)
        lines = wrap_markup(markup, cell_count, _MAX_LINES)
    return lines
