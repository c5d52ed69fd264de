"""One short job for each feature. Each returns what the window shows, for its test to check."""

from pathlib import Path

import numpy as np
from dialogs import click_ok, complete_dialogs, print_to_file
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QComboBox, QTableView
from window_user import CTRL, Key, get_label

CALIBRATION_MARKS = {(255, 0, 255): 0, (0, 255, 255): 10, (255, 255, 0): 0, (128, 0, 255): 20}
"""The value of each axis mark of the picture, by its colour: two on x, then two on y."""


def read_table(user, name="table"):
    return user.read_columns(user.find_widget(name, QTableView))


def grab_pixels(widget):
    image = widget.grab().toImage().scaled(widget.size())
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    shape = image.height(), image.width(), 4
    return np.frombuffer(image.constBits(), np.uint8).reshape(shape)[..., :3].astype(int)


async def raise_in_slot(user):
    QTimer.singleShot(0, user.window, lambda: 1 / 0)
    await user.wait_until(lambda: user.notice)


async def open_examples(user):
    await user.choose_entry("File", "Examples")
    titles = list(map(get_label, QApplication.activePopupWidget().actions()))
    await user.close_menus()
    screens = {}
    for title in titles:
        await user.choose_entry("File", "Examples", title)
        screens[title] = {"equation": user.equation, "tabs": await user.visit_tabs()}
    return screens


async def click_points(user):
    canvas = user.find_widget("canvas").viewport()
    for x, y in ((0.3, 0.7), (0.5, 0.55), (0.8, 0.2), (0.6, 0.8)):
        await user.click_plot(x * canvas.width(), y * canvas.height())
    await user.press_key(Key.Key_Z, CTRL)
    await user.choose_entry("File", "Save as CSV")
    await user.enter_path("points.csv")
    return user.equation


async def edit_and_save(user):
    await user.press_key(Key.Key_O, CTRL)
    await user.enter_path("data.csv")
    equations = [user.equation]
    await user.click_cell(user.find_widget("table"), 0, "y")
    await user.type_text("5\n")
    await user.press_key(Key.Key_S, CTRL)
    await user.enter_path("work.regress")
    return [*equations, user.equation]


async def read_equation(user):
    return user.equation


async def fit_two_columns(user):
    await user.click_cell(user.find_widget("table"), 0, "z")
    await user.choose_entry("Data", "This column", "Use as another y")
    results = read_table(user, "results")
    await user.open_tab("Comparisons")
    await user.click_button("Export…")
    await user.enter_path("comparisons.csv")
    return results


async def calibrate_samples(user):
    await user.open_tab("Predict")
    await user.click_widget(user.find_widget("Readings of y"))
    QApplication.clipboard().setText("Sample\ty\tDilution\nSerum\t8.0\t20\n")
    await user.press_key(Key.Key_V, CTRL)
    await user.click_button("Copy")
    return QApplication.clipboard().text()


async def digitize_picture(user):
    """Calibrate the picture, click one of its green markers, and find the others."""
    canvas = user.find_widget("canvas").viewport()
    pixels = grab_pixels(canvas)
    for colour, value in CALIBRATION_MARKS.items():
        y, x = np.argwhere((pixels == colour).all(axis=2)).mean(axis=0).round()
        await user.click_plot(x, y)
        await user.type_text(f"{value}\n")
    red, green, blue = grab_pixels(canvas).transpose(2, 0, 1)
    positions = np.argwhere((green - red > 60) & (green - blue > 60))
    distances = abs(positions - positions[positions[:, 1].argmax()]).max(axis=1)
    y, x = positions[distances < canvas.width() / 40].mean(axis=0).round()
    await user.click_plot(x, y)
    await user.click_button("Find similar")
    await user.choose_entry("File", "Save as CSV")
    await user.enter_path("points.csv")


async def follow_file(user):
    first_equation = user.equation
    with Path("data.csv").open("a") as file:
        file.write("9,30,9,a\n")
    await user.wait_until(lambda: user.equation != first_equation)
    await user.wait_until_idle()
    return user.equation


async def format_figure(user):
    await user.choose_entry("Graph", "Format figure")
    await user.open_tab("X axis")
    await user.fill_field("Title", "Load (kN)\n")
    await user.fill_field("Maximum", "500\n")
    await user.press_key(Key.Key_Escape)
    await user.choose_entry("File", "Export figure")
    await user.choose_option("Format", "Drawing (SVG)")
    await click_ok(user)
    await user.enter_path("figure.svg")


async def export_formats(user):
    """Export in each format that the two dialogs and the Export as menu offer."""
    for entry in ("Export report", "Export figure"):
        await user.choose_entry("File", entry)
        combo = user.find_widget("Format", QComboBox)
        labels = list(map(combo.itemText, range(combo.count())))
        await user.press_key(Key.Key_Escape)
        for label in labels:
            await user.choose_entry("File", entry)
            await user.choose_option("Format", label)
            await complete_dialogs(user)
    await user.choose_entry("File", "Export as")
    labels = list(map(get_label, QApplication.activePopupWidget().actions()))
    await user.close_menus()
    for label in labels:
        await user.choose_entry("File", "Export as", label)
        await complete_dialogs(user)


async def print_pages(user):
    for noun in ("figure", "report"):
        await user.choose_entry("File", f"Print {noun}")
        await click_ok(user)  # the preview
        await print_to_file(user, f"{noun}.pdf")


async def choose_german(user):
    await user.choose_entry("View", "Language", "Deutsch")
    return user.notice


async def tour_window(user):
    """Open each menu and tab, and export a report, without relying on any label."""
    menu_titles = list(map(get_label, user.window.menuBar().actions()))
    for title in menu_titles:
        await user.open_menu(title)
        await user.close_menus()
    tab_titles = await user.visit_tabs()
    await user.press_key(Key.Key_E, CTRL)
    await complete_dialogs(user)
    return {"menus": menu_titles, "tabs": tab_titles}
