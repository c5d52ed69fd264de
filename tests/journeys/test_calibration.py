"""Twenty unknowns from six simulated standards in triplicate, weighted 1/x, from typing to PDF."""

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtWidgets import QApplication
from scipy import stats

from tests.result_pane import get_displayed_rows, get_section, open_result_tab

AMOUNTS = np.repeat([1.0, 2, 5, 10, 20, 50], 3)
AREAS = [21.8, 22.5, 21.1, 40.4, 42.8, 41.4, 99.6, 101.9, 102.6]
AREAS += [202.1, 201.3, 205.6, 413.1, 408.6, 406.5, 1024.0, 1026.1, 1019.6]
READINGS = np.round(np.geomspace(25, 1150, 20)[:, None] * [0.99, 1.01], 1)


def test_calibration_of_six_standards_gives_twenty_unknowns(user, tmp_path):
    user.click_cell(0, 1)
    user.paste_text("Nitrate (mg/L)\tPeak area\n1\t21.8\n")
    user.click_cell(1, 1)
    user.type_text("".join(f"{x:g}\t{y}\n" for x, y in zip(AMOUNTS[1:], AREAS[1:], strict=True)))
    user.click_button(user.open_tab("Fit").form.more_link)
    user.choose_option(user.form.method.weighting, "1/x")
    tab = user.open_tab("Predict")
    tab.unknowns.field.setFocus()
    lines = (f"Well {k}\t{a}\t{b}\n" for k, (a, b) in enumerate(READINGS, 1))
    user.paste_text("Sample\tRep 1\tRep 2\n" + "".join(lines).replace(".", ","))
    user.click_button(tab.limits)
    open_result_tab(user, "Samples")
    user.click_button(user.window.tables.copy_link)
    user.wait_until_idle()

    oracle = sm.WLS(AREAS, sm.add_constant(AMOUNTS), 1 / AMOUNTS).fit()
    b, m = oracle.params
    x = (READINGS.mean(axis=1) - b) / m
    of_line = oracle.get_prediction(sm.add_constant(x), weights=1 / x).var_pred_mean
    error = np.sqrt(oracle.scale * x / 2 + of_line) / m
    half = stats.t.ppf(0.975, 16) * error
    rows = [line.split("\t") for line in QApplication.clipboard().text().splitlines()[1:]]
    actual = np.array([row[4:8] for row in rows], float)
    assert actual == pytest.approx(np.column_stack([x, error, x - half, x + half]), rel=1e-9)
    assert [row[0] for row in rows if row[-1]] == ["Well 20"]
    assert get_displayed_rows(user)[19][-1] == "out of range"
    assert not get_section(user).view.horizontalScrollBar().isVisible()

    report = user.export_pdf(tmp_path / "calibration.pdf")
    assert f"{x[19]:.2f}±{error[19]:.2f}" in report
    assert f"LOD{3.3 * (oracle.scale / oracle.model.weights.max()) ** 0.5 / m:.4g}mg/L" in report
    assert report.count("outofrange") == 1
    assert "Back-calculatedstandards" in report
    assert "weightedby1/x" in report
