"""The menu entries that lead to the fields of the Predict tab, and Paste in a result table."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtWidgets import QCheckBox

from regress_gui.i18n.messages import tr
from regress_gui.ui.fit import page_specs
from regress_gui.ui.fit.result_tables import ResultTables
from regress_gui.ui.shell.actions import ActionSpec, MenuSpec
from regress_gui.ui.shell.side_panel import PREDICT_TAB, SidePanel
lazy from regress_gui.ui.predict.field import QueryField
lazy from regress_gui.ui.predict.tab import PredictTab


def create_query_actions(panel: SidePanel, tables: ResultTables) -> MenuSpec:
    workspace = panel.canvas.workspace

    def use_control(get_control: Callable[[PredictTab], QueryField | QCheckBox]) -> None:
        """Focus a control of the Predict tab, and check it if it is a check box."""
        tables.set_maximized(is_maximized=False)
        control = get_control(_open_predict_tab(panel))
        control.setFocus()
        if isinstance(control, QCheckBox) and not control.isChecked():
            control.click()

    def is_available() -> bool:
        return not (workspace.is_line_hidden or workspace.is_presenting)

    def has_one_x() -> bool:
        return is_available() and len(workspace.model.x) == 1

    entries: list[
        tuple[str, Callable[[PredictTab], QueryField | QCheckBox], Callable[[], bool]]
    ] = [
        (tr("&Predict y from x"), lambda tab: tab.x_values.field, is_available),
        (tr("&Calibrate: find x from y"), lambda tab: tab.unknowns.field, has_one_x),
        (tr("Detection &limits and standards"), lambda tab: tab.limits, has_one_x),
        (tr("Compare two &methods"), lambda tab: tab.agreement, has_one_x),
        (tr("&Derive a quantity from the slope"), lambda tab: tab.formulas.field, is_available),
    ]
    return [
        ActionSpec(text, partial(use_control, get_control), is_enabled=is_enabled)
        for text, get_control, is_enabled in entries
    ]


def paste_queries(panel: SidePanel, page: page_specs.PageSpec) -> None:
    """Paste into the field that adds rows to `page`, if it has one."""
    if page is page_specs.PREDICTIONS:
        _open_predict_tab(panel).x_values.field.paste_clipboard()
    elif page is page_specs.SAMPLES:
        _open_predict_tab(panel).unknowns.field.paste_clipboard()
    elif page is page_specs.QUANTITIES:
        _open_predict_tab(panel).formulas.field.paste_clipboard()


def _open_predict_tab(panel: SidePanel) -> PredictTab:
    return cast("PredictTab", panel.open_tab(PREDICT_TAB))
