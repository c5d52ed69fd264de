from PySide6.QtTest import QTest

from regress_gui.ui.plot.format_target import FormatTarget
from tests.user import LEFT


def open_series_page(user):
    """Open the dialog from the toolbar, and return the fields of its Series page."""
    toolbar = user.window.bars.toolbar
    (action,) = (action for action in toolbar.actions() if action.iconText() == "Format")
    user.click_button(toolbar.widgetForAction(action))
    dialog = user.window.format_dialog
    user.wait_until(dialog.isActiveWindow)
    bar = dialog.tabs.tabBar()
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(FormatTarget.SERIES).center())
    return dialog.tabs.currentWidget().fields


def list_radii(user):
    scene = user.workspace.scene
    return [scene.get_series_style(k, user.canvas.theme).radius for k in range(len(scene.series))]


def test_marker_size_of_a_lone_series_is_part_of_the_style(user):
    user.open_example("A spring")
    user.fill_field(open_series_page(user)["Marker size"], "12")
    assert user.workspace.document.figure.style.marker_size == 12


def test_marker_size_of_one_group_can_be_given_to_all(user):
    user.open_example("Three fertilisers")
    fields, radius = open_series_page(user), list_radii(user)[0]
    user.fill_field(fields["Marker size"], f"{2 * fields['Marker size'].value():g}")
    assert list_radii(user) == [2 * radius, radius, radius]
    user.click_button(fields["Use these sizes for every series"])
    assert list_radii(user) == [2 * radius] * 3
