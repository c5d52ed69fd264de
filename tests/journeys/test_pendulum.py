"""g from eight simulated timings with uncertainties, from typing to PDF, as in the manual."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from scipy.optimize import linprog

from tests.result_pane import get_displayed_rows
from tests.user import LEFT, PLAIN, enter_text

L = np.arange(3, 11) / 10
T = np.array([1.111, 1.268, 1.424, 1.553, 1.675, 1.798, 1.910, 2.004])
SIGMA = 2 * T * 0.008


def test_pendulum_data_give_g(user, tmp_path):
    user.click_cell(0, 1)
    user.type_text("".join(f"{length}\t{period}\n" for length, period in zip(L, T, strict=True)))
    header = user.table.horizontalHeader()
    for section, name in ((1, "L (m)"), (2, "T (s)")):
        user.expect_dialogs(enter_text(name))
        position = QPoint(header.sectionViewportPosition(section) + 20, 10)
        QTest.mouseDClick(header.viewport(), LEFT, PLAIN, position)
    form = user.open_tab("Fit").form
    user.expect_dialogs(enter_text("T^2"))
    user.choose_option(form.columns.y, "Formula…")
    user.choose_option(form.error_bars.choice, "In y")
    user.choose_option(form.method.weighting, "By error bars")
    user.type_text("0.008\n")
    tab = user.open_tab("Predict")
    tab.formulas.field.setFocus()
    user.type_text("g = 4*pi^2/m\tm/s²\n")
    user.workspace.update_queries("", lambda queries: replace(queries, extreme_lines=True))
    user.wait_until_idle()

    (m, _), covariance = np.polyfit(L, T**2, 1, w=1 / SIGMA, cov="unscaled")
    g = 4 * np.pi**2 / m
    result = f"{g:.3f} ± {g * np.sqrt(covariance[0, 0]) / m:.3f}"
    assert result == "9.866 ± 0.094"
    assert get_displayed_rows(user)[0][1] == f"{result} m/s²"
    line = np.column_stack([L, np.ones(8)])
    bars = np.vstack([line, -line]), np.concatenate([T**2 + SIGMA, SIGMA - T**2])
    slopes = [linprog([sign, 0], *bars, bounds=(None, None)).x[0] for sign in (-1, 1)]
    shown = [row[1] for row in get_displayed_rows(user, 1)[:2]]
    assert [float(text.split()[0]) for text in shown] == pytest.approx(slopes, abs=5e-4)
    user.open_tab("Fit")
    drawn = [
        np.diff(curve.evaluate_at([np.array([0.0, 1])]))[0]
        for curve in user.window.extreme_lines.lines
    ]
    assert drawn == pytest.approx(slopes)

    report = user.export_pdf(tmp_path / "pendulum.pdf")
    for text in (f"g = 4*pi^2/m {result} m/s²", f"Steepest {shown[0]}", "through every error bar"):
        assert text.replace(" ", "") in report
