import json
from pathlib import Path

import numpy as np
import pytest

from regress_gui.files.options import AmbiguousInputError
from regress_gui.files.reader import read_table
from tests.files.tables import get_names

SAMPLES = Path(__file__).parent / "samples"
ENTRIES = json.loads((SAMPLES / "manifest.json").read_text("utf-8"))


def assert_matches_manifest(directory, entry):
    document = read_table(directory / entry["file"]).document
    x_index = entry["x"] - 1 if entry["x"] else document.models[0].x[0]
    y_index = entry["y"] - 1 if entry["y"] else document.models[0].y
    x, y = document.table.get_values(x_index), document.table.get_values(y_index)
    used = ~np.isnan(x + y)
    x, y = x[used] / (86_400 if document.table.columns[x_index].is_time else 1), y[used]
    slope = np.polyfit(x - x[0], y, 1)[0]
    assert len(x) == entry["n"]
    assert slope == pytest.approx(entry["slope"], rel=1e-9)
    if "intercept" in entry:
        assert y.mean() - slope * x.mean() == pytest.approx(entry["intercept"], rel=1e-9)


@pytest.mark.parametrize("entry", [e for e in ENTRIES if "n" in e], ids=lambda e: e["file"])
def test_sample_gives_manifests_line(entry):
    assert_matches_manifest(SAMPLES, entry)


def test_published_files_give_manifests_lines(shared):
    for entry in json.loads((shared / "public" / "manifest.json").read_text("utf-8")):
        assert_matches_manifest(shared / "public", entry)


def test_certified_data_is_read_to_last_bit(shared):
    for path in (shared / "reference" / "nist").glob("*.csv"):
        expected = np.loadtxt(path, delimiter=",", skiprows=1)
        table = read_table(path).document.table
        assert np.array_equal(
            [table.get_values(position) for position in range(len(table.columns))], expected.T
        )


@pytest.mark.parametrize(
    ("start", "names"),
    [
        ("g05", ["Temperature (°C)", "EMF (mV)"]),
        ("g06", ["Wire length (cm)", "Resistance (Ω)"]),
        ("g07", ["Temperature (°C)", "Conductivity (µS/cm)"]),
        ("g08", ["浓度(mg/L)", "吸光度"]),
        ("g09", ["Time (s)", "CH1 (V)"]),
        ("g10", ["year", "level", "unc"]),
        ("g13", ["Time (s)", "Position (m)", "Velocity (m/s)"]),
        ("g20", ["Time (min)", "Temp (C)", "Time 2 (min)", "Temp 2 (C)"]),
    ],
)
def test_sample_has_its_names(start, names):
    assert get_names(read_table(next(SAMPLES.glob(f"{start}*"))).document.table) == names


def test_samples_that_have_no_line_still_open():
    assert set(read_table(SAMPLES / "g22_all_x_equal.csv").document.table.get_values(0)) == {0.1}
    assert len(read_table(SAMPLES / "g23_one_row.csv").document.table) == 1


def test_ambiguous_sample_offers_both_readings():
    path = SAMPLES / "g24_ambiguous_comma.tsv"
    with pytest.raises(
        AmbiguousInputError, match=r"1,137 on line 2.*thousands.*--decimal"
    ) as caught:
        read_table(path)
    firsts = {
        read_table(path, options).document.table.get_cell(0, 0)
        for _, options in caught.value.choices
    }
    assert firsts == {1137, 1.137}
