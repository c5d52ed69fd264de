"""The Explain tab, the hidden line and presentation mode, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

from regress_gui.ui.explain.formula_view import FormulaView
from tests.ui.explain.driver import drag_handle, find_formula, hover_term, open_page, read_page
from tests.user import CTRL, LEFT, PLAIN, Key

POINTS = ((1, 2), (3, 7), (8, 6))


@pytest.fixture
def tab(user):
    user.click_points(*POINTS)
    return user.open_tab("Explain")


@pytest.fixture
def page(user, tab):
    open_page(user, tab, "Manual fit")
    return tab.manual_fit_page


def grab_pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()


def has_colour(widget, colour):
    return bool((grab_pixels(widget) == QColor(colour).rgb()).any())


def load_points(user, tmp_path, text):
    (tmp_path / "data.csv").write_text(text, "utf-8")
    user.drop_file(tmp_path / "data.csv")
    user.wait_until_idle()


def test_derivation_updates_during_drag(user, tab):
    assert "nΣxy − ΣxΣy = 3 × 71 − 12 × 15 = 33" in read_page(user, tab.steps)
    user.drag_plot(user.to_pixel(8, 6), user.to_pixel(9, 9), release=False)
    assert "nΣxy − ΣxΣy = 3 × 104 − 13 × 18 = 78" in read_page(user, tab.steps)
    user.release_mouse(user.to_pixel(9, 9))


def test_hidden_tab_does_no_work_and_catches_up(user, tab):
    user.open_tab("Fit")
    user.click_points((9, 9))
    user.wait_until_idle()
    assert "74m + 12b = 71" in [view.accessibleName() for view in tab.findChildren(FormulaView)]
    user.open_tab("Explain")
    assert "155m + 21b = 152" in read_page(user, tab.steps)


def test_hovering_term_or_row_highlights_it_on_plot(user, tab):
    before, light = grab_pixels(user.canvas), user.canvas.theme.selection
    hover_term(user, find_formula(user, tab, "[i, x, y"), "1")
    rows, columns = np.nonzero(grab_pixels(user.canvas) == QColor(light).rgb())
    assert (
        QPoint(round(columns.mean()), round(rows.mean())) - user.to_pixel(3, 7)
    ).manhattanLength() < 3
    pictures = set()
    for view in tab.steps.findChildren(FormulaView):
        for term in dict(view.get_regions()).keys() - {term for term, _ in pictures}:
            hover_term(user, find_formula(user, tab, view.accessibleName()), term)
            pictures.add((term, grab_pixels(user.canvas).tobytes()))
    assert len({picture for _, picture in pictures} - {before.tobytes()}) == len(pictures) == 13
    user.hover_plot(QPoint(2, 2))
    assert (grab_pixels(user.canvas) == before).all()


def test_arrow_keys_go_through_formulas_terms(user, tab):
    find_formula(user, tab, "ŷ = mx + b").setFocus()
    for expected in "ŷmxb":
        user.press_key(Key.Key_Right)
        assert tab.term_highlight.term == expected
    user.press_key(Key.Key_Tab)
    assert tab.term_highlight.term == ""


@pytest.mark.parametrize("title", ["Step by step", "Matrix form"])
def test_long_numbers_wrap_within_panel(user, tmp_path, title):
    load_points(
        user, tmp_path, "<b>t,y\n1700000000.123,1.5\n1700000061.456,2.25\n1700000127.789,7.125\n"
    )
    tab = user.open_tab("Explain")
    open_page(user, tab, title)
    sheet = tab.pages.currentWidget()
    assert "Here x is “<b>t”." in read_page(user, sheet)
    for view in sheet.findChildren(FormulaView):
        picture = grab_pixels(view)
        assert view.mapTo(sheet, view.rect().topRight()).x() < sheet.viewport().width()
        assert len(np.unique(picture)) > 1
        assert len(np.unique([*picture[:, -1], *picture[0], *picture[-1]])) == 1


def test_narrowed_panel_still_holds_all_of_each_page(user, tab):
    panes = user.window.panes
    grip = panes.handle(2)
    QTest.mousePress(grip, LEFT, PLAIN, QPoint(0, 50))
    QTest.mouseMove(grip, QPoint(140, 50))
    QTest.mouseRelease(grip, LEFT, PLAIN, QPoint(0, 50))
    for button in tab.buttons.buttons():
        open_page(user, tab, button.text())
        area = tab.pages.currentWidget()
        assert tab.width() <= user.window.panel.width() < 300
        assert area.widget().width() <= area.viewport().width()


def test_maths_follows_dark_theme(user, tab):
    user.choose_menu_entry("View", "Appearance", "Dark")
    lightness = grab_pixels(find_formula(user, tab, "R²")) & 0xFF
    assert np.median(lightness) < 60
    assert lightness.max() > 180


def test_handle_rotates_line_and_escape_cancels(user, tab, page):
    fixed = tab.handles.get_positions()[0]
    drag_handle(user, tab, 1, 9, 9)
    m, b = float(page.m.text()), float(page.b.text())
    assert [m * 9 + b, m * fixed[0] + b] == pytest.approx([9, fixed[1]], abs=0.08)
    sse = sum((y - m * x - b) ** 2 for x, y in POINTS)
    assert f"Your SSE is {sse:#.4g}. The minimum SSE is 9.346." == page.sse_bars.accessibleName()
    drag_handle(user, tab, 0, 2, 1, release=False)
    user.press_key(Key.Key_Escape)
    user.release_mouse(user.to_pixel(2, 1))
    assert (float(page.m.text()), float(page.b.text())) == (m, b)
    assert len(user.get_rows()) == 3


def test_typed_values_give_derivatives_and_way_to_move(user, page):
    user.fill_field(page.m, "1")
    user.fill_field(page.b, "0")
    assert read_page(user, page.gradient_view) == [
        "∂SSE/∂m = −2Σxᵢrᵢ = 6",
        "Positive: lower m, and SSE falls.",
        "∂SSE/∂b = −2Σrᵢ = −6",
        "Negative: raise b, and SSE falls.",
    ]
    user.fill_field(page.m, "steep")
    assert (user.notice, page.m.text()) == ("Give m as a number, such as 1.5.", "1")


def test_dragging_on_contour_plot_moves_line_not_axes(user, tab, page):
    plot, frame = page.plot, page.plot.plot_viewport
    user.drag_plot(user.to_pixel(0, 5, plot), user.to_pixel(0.8, 1, plot), plot=plot)
    assert plot.plot_viewport == frame
    for x, y in tab.handles.get_positions():
        assert y == pytest.approx(0.8 * x + 1, abs=0.15)
    m = float(page.m.text())
    user.press_key(Key.Key_Right)
    assert float(page.m.text()) > m


def test_manual_line_is_hidden_with_its_page(user, tab, page):
    green = user.canvas.theme.get_colour(2)
    assert has_colour(user.canvas, green)
    user.open_tab("Fit")
    assert not has_colour(user.canvas, green)


def test_hidden_line_is_hidden_everywhere_until_revealed(user, tab, page):
    window, orange = user.window, user.canvas.theme.line
    user.choose_menu_entry("View", "Coefficient table")
    user.click_button(tab.hide_line_checkbox)
    user.hover_plot(user.to_pixel(5, 2))
    user.wait_until_idle()
    assert not any(has_colour(plot, orange) for plot in (user.canvas, window.residuals, page.plot))
    assert window.residuals.markers is None
    assert not window.tables.isVisible()
    assert user.equation == "y = m x + b"
    assert "hidden" in user.canvas.accessibleDescription()
    assert "9.346" not in page.sse_bars.accessibleName()
    assert not user.table.model().index(0, 3).data()
    assert [window.panel.isTabEnabled(k) for k in range(4)] == [True, False, False, True]
    open_page(user, tab, "Step by step")
    assert "0.423" not in " ".join(read_page(user, tab.steps))
    assert not user.open_tab("Fit").results.isVisible()
    user.press_key(Key.Key_R, CTRL)
    assert user.equation == "y = 0.4231 x + 3.308"
    assert has_colour(user.canvas, orange)
    assert user.table.model().index(0, 3).data()


def test_leaving_presentation_restores_layout(user):
    window = user.window
    user.click_points(*POINTS)
    sizes, small = window.panes.sizes(), window.headline.equation.height()
    user.press_key(Key.Key_F5)
    assert not any(pane.isVisible() for pane in (user.table, window.panel, window.residuals))
    assert window.headline.equation.height() > 1.5 * small
    user.type_text("e")
    assert window.panel.isVisible()
    assert window.panel.width() > sizes[2]
    user.press_key(Key.Key_Escape)
    user.open_tab("Fit")
    assert (window.panes.sizes(), window.headline.equation.height()) == (sizes, small)
    user.canvas.setFocus()
    user.type_text("c")
    assert len(user.get_rows()) == 3


def test_clearing_is_one_undo_step_and_respects_lock(user):
    user.click_points(*POINTS)
    user.press_key(Key.Key_F5)
    user.type_text("c")
    assert user.get_rows() == []
    user.press_key(Key.Key_Z, CTRL)
    user.press_key(Key.Key_L, CTRL)
    user.type_text("c")
    assert user.get_rows() == list(POINTS)


def test_dragging_manual_line_shifts_it_without_rotation(user, tab, page):
    user.fill_field(page.m, "0.5")
    user.fill_field(page.b, "1")
    viewport = user.canvas.plot_viewport
    user.drag_plot(user.to_pixel(5, 3.5), user.to_pixel(6, 6))
    assert page.m.text() == "0.5"
    assert float(page.b.text()) == pytest.approx(3, abs=0.08)
    assert (user.canvas.plot_viewport, user.get_rows()) == (viewport, list(POINTS))


def test_point_on_manual_line_is_still_dragged(user, tab, page):
    user.fill_field(page.m, "0")
    user.fill_field(page.b, "7")
    user.drag_plot(user.to_pixel(3, 7), user.to_pixel(3, 5))
    assert (page.b.text(), user.get_rows()[1]) == ("7", (3, 5))


def test_each_step_of_presentation_draws_on_plot_with_its_numbers(user, tab):
    user.click_button(tab.present_link)
    headings, pictures = [], set()
    for _ in range(6):
        user.press_key(Key.Key_Right)
        user.wait_until_idle()
        headings.append(" ".join(tab.term_highlight.captions[0].split()))
        pixels = grab_pixels(user.canvas)
        pictures.add(pixels[len(pixels) // 4 :].tobytes())  # below the captions
    assert len(pictures) == 6
    assert headings[:5] == [
        "Step 1 of 6 · SSE = 9.346",
        "Step 2 of 6 · SSE = 9.346",
        "Step 3 of 6 · m = 0.4231 b = 3.308",
        "Step 4 of 6 · n = 3",
        "Step 5 of 6 · m = 0.4231 b = 3.308",
    ]
    user.type_text("r")
    assert tab.term_highlight.captions[0] == "Step 6 of 6"
    user.press_key(Key.Key_Escape)
    assert tab.term_highlight.captions == []
