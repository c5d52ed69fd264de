import json

import numpy as np
import pytest
from PIL import Image

import regress_gui
from tests.charts import draw_chart


def assert_found(found, expected, units_per_pixel):
    distances = np.linalg.norm((np.transpose(found)[:, None] - expected) / units_per_pixel, axis=2)
    assert (distances.min(axis=0) <= 1.5).sum() >= 19
    assert (distances.min(axis=1) > 3).sum() <= 1


@pytest.mark.parametrize("index", range(3))
def test_shared_charts(shared, index):
    case = json.loads((shared / "charts/manifest.json").read_text())[index]
    x, y = regress_gui.digitize(
        shared / "charts" / case["file"],
        **{key: case[key] for key in ("x_axis", "y_axis", "marker", "log_y")},
    )
    scale = np.log10 if case["log_y"] else np.asarray
    assert_found(
        (x, scale(y)),
        np.column_stack([case["x"], scale(case["y"])]),
        np.array([20 / 545.6, (4 if case["log_y"] else 12) / 406.56]),
    )


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("png", {"marker": "D", "size": 5, "colour": "k"}),
        ("png", {"marker": "v", "size": 10, "colour": "C2"}),
        ("png", {"marker": "*", "size": 12, "colour": "C4"}),
        ("png", {"marker": "o", "size": 4.5}),
        ("png", {"is_hollow": True, "colour": "k"}),
        ("png", {"marker": "s", "is_hollow": True, "seed": 3}),
        ("png", {"marker": "X", "size": 9}),
        ("jpg", {"quality": 40, "colour": "C3"}),
        ("jpg", {"marker": "^", "quality": 60, "colour": "C2", "seed": 2}),
        ("tiff", {"marker": "p", "size": 9, "angle": 2}),
        ("jpg", {"marker": "s", "colour": "0.4", "angle": -1.5, "seed": 5}),
    ],
    ids=str,
)
def test_other_markers_sizes_and_qualities(tmp_path, suffix, options):
    arguments, expected, _ = draw_chart(tmp_path / f"a.{suffix}", **options)
    assert_found(
        regress_gui.digitize(tmp_path / f"a.{suffix}", **arguments),
        expected,
        np.array([20 / 545.6, 12 / 406.56]),
    )


def test_search_is_limited_to_a_box(tmp_path):
    arguments, expected, _ = draw_chart(tmp_path / "a.png")
    x, _ = regress_gui.digitize(tmp_path / "a.png", **arguments, box=(0, 0, 360, 528))
    assert x == pytest.approx(expected[:10, 0], abs=0.05)


def test_more_markers_than_the_limit_are_refused_and_all_found_in_a_box(tmp_path):
    cell = np.where(np.hypot(*(np.indices((14, 14)) - 6.5)) < 3.6, 0, 255).astype(np.uint8)
    Image.fromarray(np.tile(cell, (80, 80))).save(path := tmp_path / "grid.png")
    arguments = {
        "x_axis": [(7, 7, 0), (21, 7, 1)],
        "y_axis": [(7, 7, 0), (7, 21, 1)],
        "marker": (567, 567),
    }
    with pytest.raises(regress_gui.Refusal, match=r"6,400 such markers.*5,000"):
        regress_gui.digitize(path, **arguments)
    x, y = regress_gui.digitize(path, **arguments, box=(0, 280, 1120, 1120))
    assert sorted(zip(x.round(1), y.round(1), strict=True)) == [
        (column, row) for column in range(80) for row in range(20, 80)
    ]


def test_bad_pictures_and_arguments_are_refused(tmp_path):
    arguments, _, _ = draw_chart(path := tmp_path / "a.png")
    for change, cause in (
        ({"marker": (20, 20)}, "no marker"),
        ({"log_x": True}, "above zero"),
        ({"y_axis": [1]}, "y_axis must"),
    ):
        with pytest.raises(regress_gui.Refusal, match=cause):
            regress_gui.digitize(path, **arguments | change)
    path.write_bytes(path.read_bytes()[:3_000])
    with pytest.raises(regress_gui.Refusal, match="damaged"):
        regress_gui.digitize(path, **arguments)
    Image.new("1", (16_000, 12_000)).save(path)
    with pytest.raises(regress_gui.Refusal, match="pixels, which is the limit"):
        regress_gui.digitize(path, **arguments)


@pytest.mark.parametrize("form", ["gif", "bmp", "webp", "12-bit", "float", "reduced"])
def test_other_forms_of_a_picture_give_its_points(shared, tmp_path, monkeypatch, form):
    case = json.loads((shared / "charts/manifest.json").read_text())[0]
    with Image.open(shared / "charts" / case["file"]) as file:
        image, grey = file.convert("RGB"), np.asarray(file.convert("L"))
    arguments = {key: np.array(case[key], float) for key in ("x_axis", "y_axis", "marker")}
    if form == "12-bit":
        image = Image.fromarray(grey.astype(np.uint16) * 16)
    elif form == "float":
        image = Image.fromarray(grey.astype(np.float32) / 255)
    elif form == "reduced":
        monkeypatch.setattr("regress_gui.files.images._MAX_PIXELS", grey.size)
        image = image.resize((2 * image.width, 2 * image.height))
        for pixels in arguments.values():
            pixels[..., :2] *= 2
    image.save(path := tmp_path / f"chart.{form if len(form) < 5 else 'tiff'}")
    expected = np.column_stack([case["x"], case["y"]])
    assert_found(regress_gui.digitize(path, **arguments), expected, [20 / 545.6, 12 / 406.56])
