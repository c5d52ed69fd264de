"""The figure alone: where things are drawn, and at what size."""

import io
import re
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.column import Column
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import create_document
from regress_gui.core.document.figure import FigureSpec
from regress_gui.report.export import export_snapshot
from regress_gui.report.settings import ExportSettings, FigureSettings
from tests.report.cases import SPRING, open_case

SVG = "{http://www.w3.org/2000/svg}"


def render_svg(tmp_path, x, y, look=None, **figure):
    table = Table.from_columns([Column("x"), Column("y")], [np.array(x, float), np.array(y, float)])
    snapshot = analyze_document(replace(create_document(table), figure=look or FigureSpec()))
    export_snapshot(snapshot, tmp_path / "a.svg", ExportSettings(figure=FigureSettings(**figure)))
    return ElementTree.parse(tmp_path / "a.svg").getroot()


def test_points_and_line_match_tick_positions(tmp_path):
    root = render_svg(tmp_path, [0, 10, 20, 30], [100, 320, 480, 700])
    ticks = {text.text: text for text in root.iter(f"{SVG}text")}
    left, right = (float(ticks[label].get("x")) for label in ("10", "20"))
    low, high = (float(ticks[label].get("y")) - 4 for label in ("200", "600"))

    def to_axis_value(pixel_x, down):
        x = 10 + 10 * (float(pixel_x) - left) / (right - left)
        return x, 200 + 400 * (float(down) - low) / (high - low)

    points = [to_axis_value(dot.get("cx"), dot.get("cy")) for dot in root.iter(f"{SVG}circle")]
    assert np.allclose(points, [(0, 100), (10, 320), (20, 480), (30, 700)], atol=0.1)
    line = next(path for path in root.iter(f"{SVG}path") if path.get("stroke-width") == "2")
    x, y = np.transpose(
        [to_axis_value(*pair) for pair in re.findall(r"[ML](\S+) ([\d.]+)", line.get("d"))]
    )
    assert np.allclose(y, 19.6 * x + 106, atol=0.2)


def test_figure_contains_title_labels_and_equation(tmp_path):
    figure = FigureSpec(title="A <b> & B", x_label="Load", y_label="长度")
    texts = {text.text for text in render_svg(tmp_path, [1, 2], [2, 3], figure).iter(f"{SVG}text")}
    assert {"A <b> & B", "Load", "长度", "y = 1.000 x + 1.000"} <= texts
    bare = render_svg(tmp_path, [1, 2], [2, 3], equation=False)
    assert not any("=" in text.text for text in bare.iter(f"{SVG}text"))


def test_isolated_point_is_visible_in_density_image(tmp_path):
    x, y = np.random.default_rng(0).random((2, 5_000))
    x[0], y[0] = 0.5, 10
    root = render_svg(tmp_path, x, y, dpi=96)
    (image,) = root.iter(f"{SVG}image")
    data = b64decode(image.get("{http://www.w3.org/1999/xlink}href").partition(",")[2])
    pixels = np.asarray(Image.open(io.BytesIO(data)))
    top = pixels[: len(pixels) // 2]
    rows, columns = np.nonzero(top[..., 3] == 255)
    assert 25 < len(rows) < 50
    assert columns.mean() == pytest.approx(pixels.shape[1] / 2, abs=2)
    assert top[rows[0], columns[0]].tolist() == [0x00, 0x72, 0xB2, 0xFF]


def test_figure_has_requested_size_and_resolution(tmp_path):
    snapshot, _ = open_case(tmp_path, SPRING)
    settings = ExportSettings(figure=FigureSettings(127, 76.2, dpi=200), figure_only=True)
    for name in ("a.png", "a.pdf", "a.svg"):
        export_snapshot(snapshot, tmp_path / name, settings)
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (1000, 600)
        assert image.info["dpi"] == pytest.approx((200, 200), abs=0.01)
        assert len(image.convert("RGB").getcolors(1 << 24)) > 100
    (page,) = PdfReader(tmp_path / "a.pdf").pages
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((360, 216), abs=0.01)
    assert "Mass (g)" in page.extract_text()
    assert ElementTree.parse(tmp_path / "a.svg").getroot().get("width") == "127mm"


@pytest.mark.parametrize("figure", [{"width": 5}, {"dpi": 0}, {"width": 500, "dpi": 1200}])
def test_out_of_range_size_is_rejected(tmp_path, figure):
    with pytest.raises(Refusal):
        render_svg(tmp_path, [1, 2], [2, 3], **figure | {"height": 500})


def test_excluded_outlier_does_not_widen_axes(tmp_path):
    snapshot, _ = open_case(tmp_path, SPRING + "550,23000,Ada\n", "--leave-out 11")
    export_snapshot(snapshot, tmp_path / "a.svg", ExportSettings())
    texts = {text.text for text in ElementTree.parse(tmp_path / "a.svg").iter(f"{SVG}text")}
    assert {"not in the fit, some off the scale", "100", "200"} <= texts


def test_residual_range_covers_error_bars(tmp_path):
    snapshot, _ = open_case(tmp_path, "x,y,s\n1,1.1,40\n2,1.9,40\n3,3.1,40\n", "--sigma-y s")
    export_snapshot(
        snapshot, tmp_path / "a.svg", ExportSettings(figure=FigureSettings(residuals=True))
    )
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    axes = [path for path in root.iter(f"{SVG}path") if path.get("stroke-width") == "0.8"]
    assert len(axes) == 2
    area = root.find(f"{SVG}clipPath[@id='plot1']/{SVG}rect")
    bars = root.find(f"{SVG}g[@clip-path='url(#plot1)']/{SVG}path")
    ends = [
        float(y) - float(area.get("y")) for y in re.findall(r"[ML]\S+ (-?[\d.]+)", bars.get("d"))
    ]
    assert 0 < min(ends) < 0.2 * float(area.get("height"))
    assert 0.8 * float(area.get("height")) < max(ends) < float(area.get("height"))


def render_case(tmp_path, text, options):
    snapshot = open_case(tmp_path, text, options)[0]
    export_snapshot(snapshot, tmp_path / "a.svg", ExportSettings())
    return ElementTree.parse(tmp_path / "a.svg").getroot()


def test_ten_series_have_ten_colours(tmp_path):
    rows = "".join(f"{x},{x * x + 9 * k},g{k}\n" for k in range(10) for x in range(3))
    root = render_case(tmp_path, f"x,y,g\n{rows}", "--x x --y y --group g")
    assert len({g.get("fill") for g in root.iter(f"{SVG}g") if len(g) == 3 and g.get("fill")}) == 10


def test_only_readings_outside_every_range_are_hollow(tmp_path):
    root = render_case(tmp_path, SPRING, "--range 0,200 --range 350,500")
    hollow = [marker for g in root.iter(f"{SVG}g") if g.get("fill") == "#ffffff" for marker in g]
    assert len(hollow) == 2  # at 250 g and 300 g


def test_caps_of_short_error_bars_reach_beyond_the_markers(tmp_path):
    root = render_case(tmp_path, SPRING, "--sigma-y 0.1 --style slide")
    radius = max(float(circle.get("r")) for circle in root.iter(f"{SVG}circle"))
    bars = next(d for p in root.iter(f"{SVG}path") if (d := p.get("d")).count("M") == 30)
    x0, _, x1, _ = map(float, re.findall(r"[\d.]+", bars.rpartition("M")[2]))
    assert (x1 - x0) / 2 > radius + 1
