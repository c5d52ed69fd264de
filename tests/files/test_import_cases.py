"""The sample of each kind of import failure, and other files of the same kinds."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import regress_gui
from regress_gui.cli import main
from regress_gui.core.data.refusal import Refusal
from regress_gui.files.options import AmbiguousInputError, ReadOptions
from regress_gui.files.paste import read_pasted
from regress_gui.files.reader import read_table
from tests.files.tables import get_block_rows, get_names, get_points, get_rows, read_text

SAMPLES = Path(__file__).parent / "samples"
CASES = json.loads((SAMPLES / "import_cases.json").read_text("utf-8"))
POINTS = [(1, 2.5), (2, 4.5), (4, 8.25), (7, 13), (8, 16.5), (11, 21)]


def format_rows(template):
    return "".join(
        template.format(x=x, y=y, n=n, k=n % 3) + "\n" for n, (x, y) in enumerate(POINTS)
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_sample_gives_expected_line(case, capsys):
    arguments = [str(SAMPLES / case["file"]), "--json", *case.get("arguments", [])]
    arguments += [f"--{axis}={case[axis]}" for axis in "xy" if case[axis]]
    if case.get("or_refuse"):
        assert main(arguments) == 2
        assert "--no-row-names" in capsys.readouterr().err
        arguments.append("--no-row-names")
    assert main(arguments) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["n"] == case["n"]
    for key in case.keys() & {"slope", "intercept"}:
        assert result[key] == pytest.approx(case[key], rel=1e-9)


SAME_POINTS = {
    "settings table first": "Gain,Offset\n2,0.5\nx,y\n" + format_rows("{x},{y}"),
    "wider settings table": "A,B,C\n1,2,3\n4,5,6\n\nx,y\n" + format_rows("{x},{y}"),
    "numeric settings": "Sweep\n0,3,1,100\n6\n" + format_rows("{x},{y}"),
    "count above": "6\n" + format_rows("{x} {y}"),
    "settings beside": "Length,6,,1,2.5\nGain,10,,2,4.5\n,,,4,8.25\n,,,7,13\n,,,8,16.5\n,,,11,21\n",
    "text settings beside": "Model,TDS,,1,2.5\nLength,6,,2,4.5\nGain,10,,4,8.25\nUnit,V,,7,13\n"
    "Scale,2,,8,16.5\n,,,11,21\n",
    "years as names": "Region,1990,2000\n" + format_rows("r{n},{x},{y}"),
    "wavelengths as names": "Sample,450,620\n" + format_rows("s{n},{x},{y}"),
    "row names": "x y\n" + format_rows("plot{n} {x} {y}"),
    "rows": "x,1,2,4,7,8,11\ny,2.5,4.5,8.25,13,16.5,21\n",
    "unlabelled rows": "1 2 4 7 8 11\n2.5 4.5 8.25 13 16.5 21\n",
    "rows below a title": "Run 5\n\nx;1;2;4;7;8;11\ny;2,5;4,5;8,25;13;16,5;21\nT;3;3;4;3;3;3\n",
    "rows with cycles": "Cycle Nr.,1,2,3,4,5,6\nTime [s],1,2,4,7,8,11\n"
    "A1,2.5,4.5,8.25,13,16.5,21\n" + "".join(f"B{n},1,2,3,4,5,7\n" for n in range(9)),
    "constant": "x,T,y\n" + format_rows("{x},37,{y}"),
    "suffix": "x,x_err,y\n" + format_rows("{x},0.{n}1,{y}"),
    "prefix": "I (A),dI (A),V\n" + format_rows("{x},0.{n}1,{y}"),
    "function": "T,u(T),R\n" + format_rows("{x},0.{n}1,{y}"),
    "plus-minus": "x,±,y,±\n" + format_rows("{x},0.{n}1,{y},0.1"),
    "uncertainty in": "Mass,Uncertainty in mass,y\n" + format_rows("{x},0.{n}1,{y}"),
    "counter": "Seq,x,y\n" + format_rows("1{n},{x},{y}"),
    "identifier": "x,Plate,y\n" + format_rows("{x},96WEL00{k},{y}"),
    "second time": "Time (s),Time (ms),y\n" + format_rows("{x},{x}000,{y}"),
    "plus-minus cells": "x,y\n" + format_rows("{x} +/- 0.1,{y}±0.2"),
    "concise cells": format_rows("{x}\t{y}(3)"),
    "declared code": "Missing value code: 0\nx,y\n3,0\n" + format_rows("{x},{y}"),
    "code in a footer": "x,y\n3,-999\n" + format_rows("{x},{y}") + "-999 = no data\n",
    "counted missing": "# 13 missing rows in 1958-1974\nx,y\n" + format_rows("{x},{y}"),
    "SCPI": "x,y\n3,9.91E+37\n5,-9.9e37\n" + format_rows("{x},{y}"),
    "flags": "x,y\n1,2.5\n2,4.5 e\n4,8.25*\n7,13 (p)\n8,16.5\n11,21\n",
    "other unit": "x,Mass (kg)\n3,600 g\n" + format_rows("{x},{y}"),
    "multiplier": "x,R\n3,4.7k\n" + format_rows("{x},{y}"),
}
NOTATIONS = {
    "pairs": format_rows("({x}, {y})"),
    "pairs with a header": "(x, y)\n" + format_rows("({x};{y}),"),
    "pairs on one line": str(POINTS),
    "nested lists": "data = " + json.dumps(POINTS),
    "assignments": format_rows("x = {x}, y = {y}"),
    "labels": format_rows("ch1:{x},ch2:{y}"),
    "labels with units": "Booting...\n" + format_rows("Load: {x} N Sag: {y} mm"),
    "one label a line": format_rows("Load: {x}\nSag: {y}"),
    "JSON lines": format_rows('{{"x": {x}, "y": {y}}}'),
    "serial monitor": "09:41:07.212 -> ms,y\n" + format_rows("09:41:1{n}.500 -> {x},{y}"),
    "serial labels": format_rows("[09:41:1{n}.500] t={x} y={y}"),
    "LaTeX": "\\begin{tabular}{cc}\n\\hline\n$x$ & $y$ \\\\ \\hline\n"
    + format_rows("{x} & ${y}$ \\\\")
    + "\\end{tabular}\n",
    "full-width": format_rows("{x}，{y}"),
    "full-width pairs": format_rows("（{x}，{y}）"),
    "lists": "x = [1, 2, 4, 7, 8, 11]\ny = [2.5, 4.5, 8.25, 13, 16.5, 21]",
    "arrays": "import numpy as np\nx = np.array([1,2,4,\n  7,8,11])\ny = "
    "np.array([2.5,4.5,8.25,13,16.5,21])",
    "R vectors": "x <- c(1, 2, 4, 7, 8, 11)\ny <- c(2.5, 4.5, 8.25, 13, 16.5, 21)",
    "JSON columns": json.dumps(dict(zip("xy", zip(*POINTS, strict=True), strict=True))),
    "named rows": "x: 1 2 4 7 8 11\ny: 2,5 4,5 8,25 13 16,5 21",
}


@pytest.mark.parametrize("name", SAME_POINTS | NOTATIONS)
def test_default_columns_hold_the_points(name):
    assert get_points(read_text((SAME_POINTS | NOTATIONS)[name])) == POINTS


@pytest.mark.parametrize("name", NOTATIONS)
def test_pasted_notation_gives_the_points(name):
    rows = get_block_rows(read_pasted(NOTATIONS[name])[2])
    assert [tuple(row[:2]) for row in rows if row[0] != ""] == POINTS


def test_long_settings_table_is_skipped_and_offered():
    text = "Gain,Offset\n" + "2,0.5\n" * 100 + "\nx,y\n" + "1,2\n3,5\n" * 1000
    result = read_table(text.encode())
    assert (get_names(result.document.table), len(result.document.table)) == (["x", "y"], 2000)
    assert [header.line for header in result.table_headers] == [1, 103]
    assert len(read_text(text, header_row=1).table) == 100


def test_timestamp_is_x_unless_the_log_has_its_own_time():
    document = read_text(format_rows("09:41:1{n}.500 -> {y},{x}"))
    assert get_points(document)[:2] == [(34_870.5, 2.5), (34_871.5, 4.5)]


def test_transposition_can_be_overridden():
    assert len(read_text(SAME_POINTS["rows"], transpose=False).table) < 3
    assert get_points(read_text("1,2,4\n3,5,9\n", transpose=True)) == [(1, 3), (2, 5), (4, 9)]


def test_stacked_runs_get_a_run_column():
    table = read_text("Run 1\nx,y\n1,2\n2,4\n\nRun 2\nx,y\n1,3\n2,6\n").table
    assert get_names(table) == ["x", "y", "Run"]
    assert get_rows(table) == [[1, 2, 1], [2, 4, 1], [1, 3, 2], [2, 6, 2]]


def test_unnamed_last_column_keeps_the_names_in_position():
    assert get_names(read_text("Sample;x\n" + format_rows("s{n};{x};{y}")).table)[:2] == [
        "Sample",
        "x",
    ]


@pytest.mark.parametrize(
    ("cell", "sigma"),
    [
        ("5.2 ± 0.1", 0.1),
        ("5.2(1)", 0.1),
        ("5.20(12)", 0.12),
        ("5.2 ± 2%", 0.104),
        ("(52 ± 3)e-1", 0.3),
        ("5,2 ± 0,1", 0.1),
        ("5.2 cm ± 0.1 cm", 0.1),
    ],
)
def test_uncertainty_in_a_cell_goes_to_the_last_column(cell, sigma):
    table = read_text(f"x\ty\tz\n1\t{cell}\t7\n2\t{cell}\t8\n").table
    assert get_rows(table) == [[1, 5.2, 7, sigma], [2, 5.2, 8, sigma]]


GRID = "," + ",".join(map(str, range(1, 13))) + "\n"
GRID += "".join(f"{row},{','.join(['0.25', '0.5'] * 6)}\n" for row in "ABCDEFGH")
REFUSALS = {
    "XML": ('<?xml version="1.0"?>\n<a>\n<p x="1" y="2"/>\n<p> 1 2 </p>\n</a>', "XML"),
    "plate grids": (f"Read 1\n{GRID}\nRead 2\n{GRID}", "plate grid"),
    "long preamble": (
        "Some setting\n" * 4000 + "x,y\n1,2\n3,4\n",
        "first 3,000 lines.*--header-row",
    ),
    "unequal lists": ("x = [1, 2, 3]\ny = [2, 4]", "“x” has 3 values and “y” has 2"),
}


@pytest.mark.parametrize(("text", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_refusal_names_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_text(text)


def test_table_below_a_plate_layout_is_read():
    assert get_points(read_text(f"{GRID}\nx,y\n" + format_rows("{x},{y}"))) == POINTS


def test_specified_code_is_missing():
    assert get_points(read_text("x,y\n3,-1\n" + format_rows("{x},{y}"), missing=("-1",))) == POINTS


@pytest.mark.parametrize(
    ("name", "times", "second_value"),
    [
        ("Time (min:sec)", "00:30 01:00 01:30", 60),
        ("Time (hh:mm)", "00:30 01:00 01:30", 3600),
        ("Time", "59:00 59:30 1:00:00", 3570),
        ("Time", "0:58.5 0:59 1:01.5", 59),
        ("Time", "09:00 09:00:30 09:01", 32_430),
        ("Time", "08:00 08:30 09:00", 30_600),
    ],
)
def test_two_part_times_follow_the_evidence(name, times, second_value):
    text = f"{name},y\n" + "".join(f"{time},{n}.5\n" for n, time in enumerate(times.split()))
    assert get_points(read_text(text))[1][0] == second_value


def test_two_part_times_without_evidence_offer_both_readings():
    data = b"Time,y\n0:00,1.5\n0:30,2.5\n1:00,3\n"
    with pytest.raises(AmbiguousInputError, match=r"0:30 on line 3.*--time-format mm:ss") as caught:
        read_table(data)
    values = [read_table(data, o).document.table.get_cell(1, 0) for _, o in caught.value.choices]
    assert values == [1800, 30]


@pytest.mark.parametrize("method", ["least-squares", "theil-sen", "huber"])
def test_timestamps_one_microsecond_apart_keep_their_slope(method):
    x = np.datetime64("2025-06-01T14:03:07.2", "ns") + np.arange(5) * np.timedelta64(1, "us")
    result = regress_gui.fit(x, [0, 3, 6, 9, 12], method=method, time_unit="second")
    assert result.slope == pytest.approx(3e6, rel=1e-12)
    noisy = regress_gui.fit(x, [0, 4, 6, 8, 12], time_unit="second")
    assert noisy.slope == float(Fraction(28, 10) * 10**6)
    assert noisy.influence.residual == pytest.approx([-0.4, 0.8, 0, -0.8, 0.4], abs=1e-9)


@pytest.mark.parametrize(
    "labels",
    [("1.10", "1.1"), ("1E2", "1D2"), ("12345678901234568", "12345678901234567"), ("010", "007")],
)
@pytest.mark.parametrize("row_count", [3, 400])
def test_group_labels_stay_as_written_and_in_order(labels, row_count, tmp_path, capsys):
    rows = [
        f"{x},{m * x},{label}"
        for label, m in zip(labels, (2, 5), strict=True)
        for x in range(row_count)
    ]
    (tmp_path / "a.csv").write_text("\n".join(["x,y,lot", *rows]))
    for source, target in (("a.csv", "b.csv"), ("b.csv", "c.xlsx"), ("c.xlsx", "d.csv")):
        assert (
            main([str(tmp_path / source), "--group=lot", "--json", f"--report={tmp_path / target}"])
            == 0
        )
        groups = json.loads(capsys.readouterr().out)["groups"]
        assert [(name, group["slope"]) for name, group in groups.items()] == [
            (labels[0], 2),
            (labels[1], 5),
        ]


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1251", "Время;Длина"),
        ("cp932", "時間;温度"),
        ("gb18030", "时间;温度"),
        ("cp1252", "Länge;Área (m²)"),
    ],
)
def test_encoding_is_detected_above_many_numbers(encoding, header):
    data = (f"{header}\n" + format_rows("{x};{y}") * 40).encode(encoding)
    assert get_names(read_table(data, ReadOptions()).document.table) == header.split(";")


@pytest.mark.parametrize("separator", [",", " "])
def test_header_of_many_brackets_is_read(separator):
    name = "(" * 30_000
    assert (
        get_names(read_text(f"{name}{separator}y\n1{separator}2\n3{separator}5\n").table)[0] == name
    )
