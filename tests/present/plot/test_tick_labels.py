"""Tick labels never overlap, on the screen or in an export."""

from itertools import combinations
from pathlib import Path
from xml.etree.ElementTree import fromstring

import matplotlib
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import ImageFont
from PySide6.QtCore import QEvent, QRectF
from PySide6.QtGui import QFontMetricsF

from regress_gui.core.data.column import ColumnType
from regress_gui.core.document.figure import FigureStyle
from regress_gui.present.plot.axes import Axis
from regress_gui.present.plot.display import TextItem
from regress_gui.present.plot.theme import LIGHT
from regress_gui.report.figure.page import get_page_size
from regress_gui.report.figure.panel import lay_out_panels
from regress_gui.report.settings import FigureSettings
from regress_gui.ui.plot.chart import Chart
from regress_gui.ui.plot.painter import create_text_metrics

# The widest of the fonts that an export names.
EXPORT_FONT = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 120)
ANCHOR_FRACTIONS = {"middle": 0.5, "end": 1.0}
FONT_SIZES = st.integers(4, 48)
STEPPED = Axis("", tick_step=1000.0), (-1e6, -9.6e5)


@st.composite
def draw_axes(draw):
    """Draw an axis of any scale, and its range."""
    scale = draw(st.sampled_from(["number", "stepped", "log", "date", "time"]))
    width = 10 ** draw(st.floats(-3, 10))
    if scale == "log":
        low = draw(st.floats(-12, 12))
        return Axis("", is_log=True), (low, low + 10 ** draw(st.floats(-3, 2)))
    if scale in ("date", "time"):
        low = draw(st.floats(0, 2e9 if scale == "date" else 86_400))
        return Axis("", ColumnType(scale)), (low, low + width)
    low = draw(st.sampled_from([-1, 1])) * width * (10 ** draw(st.floats(0, 10)) - 1.5)
    step = float(f"{width / draw(st.integers(2, 150)):.1e}") if scale == "stepped" else None
    return Axis("", tick_step=step), (low, low + width)


@pytest.fixture(scope="module")
def chart(qapp):
    """One chart for all examples: PySide can crash if the garbage collector destroys one."""
    yield (chart := Chart())
    chart.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def assert_disjoint(labels):
    for (first, first_box), (second, second_box) in combinations(labels, 2):
        assert not first_box.intersects(second_box), (first, second)


@settings(max_examples=150)
@example(STEPPED, STEPPED, (700, 400), 9)
@given(
    draw_axes(), draw_axes(), st.tuples(st.integers(200, 2000), st.integers(70, 1100)), FONT_SIZES
)
def test_labels_on_screen_are_disjoint(chart, x, y, size, font_size):
    chart.resize(*size)
    chart.viewport().resize(*size)
    chart.set_figure_style(FigureStyle(font_size=font_size))
    chart.set_axes(x[0], y[0])
    chart.set_ranges(x[1], y[1])
    metrics, font = create_text_metrics(chart.font(), chart.zoom), QFontMetricsF(chart.font())
    labels = []
    for item in chart.axes_layout.build_axes(metrics, LIGHT, "", "").items:
        if isinstance(item, TextItem) and item.text:
            width, height = font.horizontalAdvance(item.text), font.capHeight()
            left = item.x - ANCHOR_FRACTIONS[item.anchor] * width
            labels.append((item.text, QRectF(left, item.y - height / 2, width, height)))
    assert labels or not chart.axes_layout.y_ticks
    assert_disjoint(labels)


@settings(max_examples=150)
@example(STEPPED, STEPPED, STEPPED, (160, 110), 9)
@given(draw_axes(), draw_axes(), draw_axes(), st.tuples(*[st.integers(50, 300)] * 2), FONT_SIZES)
def test_labels_in_export_are_disjoint(x, y, residual, size, font_size):
    style = FigureStyle(font_size=font_size)
    axes = [(x[0], axis, x[1], bounds) for axis, bounds in (y, residual)]
    (main, lower), _ = lay_out_panels(axes, 0, *get_page_size(FigureSettings(*size), style))
    svg = main.render([], style, LIGHT, "a", has_x_labels=False) + lower.render(
        [], style, LIGHT, "b"
    )
    labels = []
    for element in fromstring(f"<g>{svg}</g>").iter("text"):
        if element.text:
            left, top, right, bottom = (
                v / 10 for v in EXPORT_FONT.getbbox(element.text, anchor="ls")
            )
            box = QRectF(left, top, right - left, bottom - top)
            shift = ANCHOR_FRACTIONS[element.get("text-anchor")] * right
            box.translate(float(element.get("x")) - shift, float(element.get("y")))
            labels.append((element.text, box))
    assert labels or not main.y_ticks
    assert_disjoint(labels)


def test_crowded_tick_step_labels_every_few_ticks_from_zero(chart):
    chart.set_figure_style(FigureStyle())
    chart.viewport().resize(700, 400)
    chart.set_axes(Axis("", tick_step=1000.0), Axis(""))
    chart.set_ranges((-3000.0, 37000.0))
    items = chart.axes_layout.build_axes(create_text_metrics(chart.font()), LIGHT, "", "").items
    values = [int(i.text.replace("−", "-")) for i in items[1:] if i.text and i.anchor == "middle"]
    assert len(chart.axes_layout.x_ticks) == 41
    assert 0 in values
    assert 3 <= len(values) < 41
    assert values == list(range(values[0], values[-1] + 1, values[1] - values[0]))
