"""Drift per hour, from a simulated log with timestamps."""

from datetime import datetime, timedelta

import numpy as np
import pytest


def test_log_gives_its_drift_with_one_choice_after_opening(user, tmp_path):
    seconds = np.arange(60_000) * 5
    volts = np.round(
        2 + 0.012 * seconds / 3600 + np.random.default_rng(0).normal(0, 0.1, 60_000), 4
    )
    start = datetime(2025, 3, 29, 22)
    lines = (
        f"{start + timedelta(seconds=t)},{v}\n"
        for t, v in zip(seconds.tolist(), volts, strict=True)
    )
    (tmp_path / "log.csv").write_text("Time,Offset (mV)\n" + "".join(lines))
    user.drop_file(tmp_path / "log.csv")
    assert "mV/day" in user.statistics
    user.choose_option(user.window.panel.get_page(0).form.columns.time_unit, "hour")
    user.wait_until_idle()
    assert user.fit.slope == pytest.approx(np.polyfit(seconds / 3600, volts, 1)[0], rel=1e-11)
    assert "mV/hour" in user.statistics
    assert user.window.headline.remark.text() == "x is hours since 2025-03-29."
