"""Results and free text on the figure, in the window."""

import re
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtTest import QTest

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.document.document import Queries, ViewState
from regress_gui.core.document.figure import FigureLabel, FigureSpec, LabelSubject, SubjectType
from regress_gui.core.document.ids import SeriesId
from regress_gui.present.plot import scene
from regress_gui.present.plot.display import TextItem
from regress_gui.ui.plot import result_updater
from tests.documents import make_document, set_fit
from tests.result_pane import click_row, copy_results, get_section, open_result_tab
from tests.user import CTRL, LEFT, PLAIN, Key

RELEASE_DIRECTORY = Path(__file__).parents[1] / "released" / "0.2.0"


def list_boxes(user):
    user.wait_until_idle()
    user.canvas.grab()
    return [box for box in user.canvas.boxes if isinstance(box.source, FigureLabel)]


def list_label_texts(user):
    return [
        " ".join(item.text for item in box.item.items if isinstance(item, TextItem))
        for box in list_boxes(user)
    ]


def read_number(text, caption):
    return float(re.search(re.escape(caption) + r" (\S+)", text)[1].replace("−", "-"))


def get_label_pixel(user, index=0):
    centre = QRectF(*list_boxes(user)[index].rectangle).center()
    return (centre + QPointF(user.canvas.view_box.pos())).toPoint()


def edit_label(user, text):
    position = get_label_pixel(user)
    user.click_plot(position)
    QTest.mouseDClick(user.canvas.viewport(), LEFT, PLAIN, position)
    user.press_key(Key.Key_Delete)
    user.type_text(text + "\n")


def test_free_text_is_added_dragged_edited_and_removed(user):
    user.click_points((1, 1), (5, 4))
    start = user.to_pixel(2, 8)
    user.right_click(user.canvas.viewport(), start, "Add text")
    user.type_text("\\it{pH} <b>7\n")
    assert list_label_texts(user) == [r"\it{pH} <b>7"]
    corner = QPointF(*list_boxes(user)[0].rectangle[:2]) + QPointF(user.canvas.view_box.pos())
    assert (corner.toPoint() - start).manhattanLength() <= 4

    QTest.qWait(200)  # the menu closed, and a click just after the activation is ignored
    before, offset = get_label_pixel(user), QPoint(60, 40)
    user.drag_plot(before, before + offset)
    assert (get_label_pixel(user) - before - offset).manhattanLength() <= 2
    user.press_key(Key.Key_Z, CTRL)
    assert get_label_pixel(user) == before

    edit_label(user, "25 °C")
    assert list_label_texts(user) == ["25 °C"]
    assert len(user.get_rows()) == 2
    user.right_click(user.canvas.viewport(), get_label_pixel(user), "Remove label")
    assert list_label_texts(user) == []
    user.press_key(Key.Key_Z, CTRL)
    assert list_label_texts(user) == ["25 °C"]
    edit_label(user, "")
    assert user.workspace.document.figure.labels == ()


@pytest.mark.parametrize("shows_differences", [False, True])
def test_results_of_large_table_are_computed_on_a_worker(user, monkeypatch, shows_differences):
    module, name = (
        (scene, "compute_agreement")
        if shows_differences
        else (result_updater, "compute_label_texts")
    )
    compute, threads = getattr(module, name), []

    def record_thread(*arguments):
        threads.append(threading.current_thread())
        return compute(*arguments)

    monkeypatch.setattr(module, name, record_thread)
    x = np.linspace(1, 2, 60_000)
    y = 2 * x + np.random.default_rng(1).normal(0, 0.1, len(x))
    document = set_fit(make_document({"x": x, "y": y}), Queries(((1.5,),), agreement=True))
    subject = LabelSubject(SubjectType.PREDICTION, (SeriesId(document.fits[0].id),), x=(1.5,))
    figure = FigureSpec(shows_differences=shows_differences, labels=(FigureLabel("", subject),))
    view = ViewState((0, 4), (0, 5))
    user.workspace.load_snapshot(analyze_document(replace(document, figure=figure)), view)
    user.canvas.grab()
    texts = list_label_texts(user)
    if shows_differences:
        assert user.workspace.scene.agreement.bias == pytest.approx(np.mean(y - x))
    else:
        assert read_number(texts[0], "y(1.5) =") == pytest.approx(y.mean(), abs=1e-5)
    assert threads
    assert threading.main_thread() not in threads


def show_on_figure(user, row=0):
    position = click_row(user, row)
    user.right_click(get_section(user).view.viewport(), position, "Show on figure")


def test_intersection_label_follows_edits_and_returns_with_its_fit(user):
    user.drop_file(RELEASE_DIRECTORY / "two_ranges.regress")
    x, y = np.array(user.get_rows()).T

    def compute_intersection(first_row):
        lines = np.polyfit(x[first_row:9], y[first_row:9], 1), np.polyfit(x[12:], y[12:], 1)
        return pytest.approx(np.roots(lines[0] - lines[1])[0], abs=5e-4)

    open_result_tab(user, "Comparisons")
    show_on_figure(user)
    assert read_number(list_label_texts(user)[0], "Intersection at") == compute_intersection(0)
    edit_label(user, "V_{eq} =")
    user.right_click(user.canvas.viewport(), user.get_row_pixel(0), "Exclude")
    assert read_number(list_label_texts(user)[0], "V_{eq} =") == compute_intersection(1)

    view = open_result_tab(user, "Results").view
    position = view.visualRect(view.model().index(0, 1)).center()
    QTest.mouseClick(view.viewport(), LEFT, PLAIN, position)
    user.right_click(view.viewport(), position, "Delete")
    assert list_label_texts(user) == []
    user.press_key(Key.Key_Z, CTRL)
    assert read_number(list_label_texts(user)[0], "V_{eq} =") == compute_intersection(1)


def test_prediction_beyond_the_data_is_brought_into_view_and_toggled_off(user):
    user.paste_text("t (s)\td (m)\n1\t2.1\n2\t3.9\n3\t6.2\n4\t7.9\n")
    tab = user.open_tab("Predict")
    user.fill_field(tab.x_values.field, "9")
    show_on_figure(user)
    (text,) = list_label_texts(user)
    expected = np.polyval(np.polyfit([1, 2, 3, 4], [2.1, 3.9, 6.2, 7.9], 1), 9)
    assert read_number(text, "d(9 s) =") == pytest.approx(expected, abs=0.006)
    assert text.endswith(" m (extrapolated)")
    assert user.canvas.plot_viewport.contains_points(np.array(9), np.array(expected))
    user.workspace.set_line_hidden(hidden=True)
    assert list_label_texts(user) == []
    user.workspace.set_line_hidden(hidden=False)
    show_on_figure(user)
    assert user.workspace.document.figure.labels == ()


def test_differences_in_percent_change_table_and_plot(user):
    user.open_example("Two methods compared")
    x, y = np.array([row[:2] for row in user.get_rows()]).T
    tab, expected = user.open_tab("Predict"), 200 * (y - x) / (y + x)
    user.click_button(tab.differences)
    user.click_button(tab.percent)
    open_result_tab(user, "Agreement")
    columns = copy_results(user)
    assert columns["Quantity"][0] == "Bias (%)"
    assert float(columns["Value"][0]) == pytest.approx(expected.mean())
    assert float(columns["95% low"][3]) < float(columns["Value"][3]) < float(columns["95% high"][3])
    assert user.canvas.markers.y == pytest.approx(expected)  # all are in view
    assert user.canvas.y_axis.label.endswith("(% of mean)")

    user.click_cell(0, 1)
    user.type_text("-100\n")
    assert "changes sign" in get_section(user).notes.text()
    assert user.workspace.scene.agreement is None
