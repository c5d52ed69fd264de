"""The plain reading wins unless the values contradict it. All tables here are simulated."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from regress_gui.cli import main
from regress_gui.files.options import AUTOMATIC, AmbiguousInputError
from regress_gui.files.paste import read_pasted
from regress_gui.files.reader import read_table
from tests.files.tables import get_block_rows, get_names, get_points, get_rows, read_text

SAMPLES = Path(__file__).parent / "samples" / "plain"
CASES = json.loads((SAMPLES / "manifest.json").read_text("utf-8"))
POINTS = [(2, 2.5), (5, 4.5), (10, 8.25), (20, 13.5), (40, 26.5), (60, 41)]
XS, YS = (",".join(map(str, values)) for values in zip(*POINTS, strict=True))


def format_rows(template, extras=None):
    rows = enumerate(zip(POINTS, extras or POINTS, strict=True), 1)
    return "".join(template.format(x=x, y=y, n=n, e=e) + "\n" for n, ((x, y), e) in rows)


def format_unknowns(template):
    return "".join(template.format(n=n, y=n / 4 + 3) + "\n" for n in range(1, 21))


def run_fit(arguments, capsys):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_sample_gives_expected_line(case, capsys):
    axes = [f"--{axis}={case[axis]}" for axis in "xy" if case[axis]]
    result = run_fit([SAMPLES / case["file"], *axes, *case.get("arguments", [])], capsys)
    expected = {key: case[key] for key in ("n", "slope", "intercept")}
    assert {key: result[key] for key in expected} == pytest.approx(expected, rel=1e-9)


def generate_column(rng, row_count):
    scale, digits = 10 ** rng.randint(0, 4), rng.choice([0, 0, 1, 2, 4])
    step = rng.choice([1, 1, 2, 5, 10, 50])
    values = rng.choice(
        [
            [rng.uniform(0, scale) for _ in range(row_count)],
            [rng.uniform(-scale, scale) for _ in range(row_count)],
            sorted(rng.uniform(0, scale) for _ in range(row_count)),
            [scale / 2**n for n in range(row_count)],
            [step * (n + 1) for n in range(row_count)],
        ]
    )
    return [f"{value:.{digits}f}" for value in values]


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "|", ", "])
def test_clean_table_reads_back_whole(separator):
    names = ["Mass", "Length", "a", "b", "Signal", "Time", "Dose", "rep1", "rep2", "Height", "y"]
    label_sets = [
        [f"S{n}" for n in range(1, 31)],
        [chr(ord("A") + n % 26) + "x" * (n // 26) for n in range(30)],
        [a + b for a in ("Ka", "Lo", "Mi", "Ne", "Pu") for b in ("ra", "to", "ven", "x", "s", "m")],
    ]
    for seed in range(40):
        rng = random.Random(f"{separator} {seed}")
        width, row_count = rng.randint(2, 8), rng.choice([3, 3, 4, 5, rng.randint(3, 30)])
        columns = [generate_column(rng, row_count) for _ in range(width)]
        expected, header = (
            [list(map(float, column)) for column in columns],
            rng.sample(names, width),
        )
        if rng.random() < 0.5:
            labels = rng.choice(label_sets)[:row_count]
            columns, expected, header = [labels, *columns], [labels, *expected], ["Name", *header]
        has_header = rng.random() < 0.5
        rows = list(zip(*columns, strict=True))
        text = "".join(
            separator.join(row) + "\n" for row in ([header, *rows] if has_header else rows)
        )
        table = read_text(text).table
        assert get_rows(table) == list(map(list, zip(*expected, strict=True))), text
        assert (get_names(table) == header) == has_header, text


@pytest.mark.parametrize(
    "name",
    [
        "Tube",
        "Test tube",
        "Standard",
        "Std.",
        "Flask",
        "Vial #",
        "Lfd. Nr.",
        "次数",
        "实验次数",
        "序号",
        "管号",
        "Sl. No.",
        "S.No",
        "S/N",
        "NO",
        "ID",
        "Cuvette No.",
        "PatientID",
        "sample_id",
        "Widget number",
        "No. of trial",
        "Messung",
        "Essai",
        "Nº",
        "№",
        "Index",
    ],
)
def test_counter_is_skipped_while_two_columns_remain(name):
    assert get_points(read_text(f"{name},a,b\n" + format_rows("{n},{x},{y}"))) == POINTS
    assert get_points(read_text(f"{name},b\n" + format_rows("{n},{y}")))[-1] == (6, 41)


@pytest.mark.parametrize(
    "name",
    [
        "Concentration",
        "Dose",
        "Order",
        "Dose No.",
        "Standard (mg/L)",
        "Reading (V)",
        "No. of turns",
        "Harmonic number",
        "Day",
        "x",
        "n",
        "Week number",
        "Coils",
        "浓度",
    ],
)
def test_counting_quantity_is_x(name):
    assert get_points(read_text(f"{name},a,b\n" + format_rows("{n},{y},{x}")))[-1] == (6, 41)


STANDARDS = "Conc,Abs\n" + format_rows("{x},{y}")
SAME_POINTS = {
    "price index": "Index,Sales,Staff\n" + format_rows("{x},{y},{n}"),
    "inner diameter": "ID,Flow,T\n" + format_rows("{x},{y},{n}"),
    "standards by amount": "Standard,A1,A2\n" + format_rows("{x},{y},{y}"),
    "shuffled runs": "Run,a,b\n" + format_rows("{e},{x},{y}", [4, 1, 6, 3, 5, 2]),
    "replicates": "Rep,a,b\n" + format_rows("{e},{x},{y}", [1, 2, 3, 1, 2, 3]),
    "arbitrary identifiers": "Patient ID,a,b\n"
    + format_rows("{e},{x},{y}", [71, 9, 305, 44, 18, 6]),
    "rise without units": "t,ΔT,U\n" + format_rows("{x},{y},1{n}"),
    "extension in another unit": "L (m),ΔL (mm),F\n" + format_rows("{x},{y},1{n}"),
    "rise as large as its quantity": "T (K),ΔT (K),P\n" + format_rows("{x},{y},1{n}"),
    "uncertainty in another unit": "L (m),L_err (mm),T\n" + format_rows("{x},{n}0,{y}"),
    "two measured times": "Set (s),Measured (s),T\n" + format_rows("{x},{y},1{n}"),
    "rounded copy of the time": "Time (s),Time (min),y\n"
    + format_rows("{x},{e},{y}", [0.03, 0.08, 0.17, 0.33, 0.67, 1]),
    "incubator": "Time,T° 600,A1\n" + format_rows("{x},{e},{y}", [36.9, 36.9, 37, 37, 37, 37]),
    "room": "Room (°C),a,b\n" + format_rows("{e},{x},{y}", [21.2, 20.9, 21.4, 21, 21.3, 21.1]),
    "flags": "valve,a,ok,b\n" + format_rows("{e},{x},{e},{y}", [0, 1, 1, 0, 0, 1]),
    "named unknowns": STANDARDS + "\nSample,Abs\n" + format_unknowns("U{n},{y}"),
    "wider unknowns": STANDARDS + "\nUnknowns\nName,A,B,C\n" + format_unknowns("U{n},{y},{y},{y}"),
    "unknowns under a title": STANDARDS + "\nUnknowns\n" + format_unknowns("{n},{y}"),
    "unknowns under one name": STANDARDS + "\n,Abs\n" + format_unknowns("U{n},{y}"),
    "merged header of letters": "Conc,Abs,,\n,A,B,C\n" + format_rows("{x},{y},1,2"),
    "long list of readings": STANDARDS + "\nDay 2\n,OD\n" + format_unknowns("U{n},{y}"),
    "adjoining unknowns": STANDARDS + "Sample,Abs\n" + format_unknowns("{n},{y}"),
    "labelled standards": "Std,Conc,Abs\n"
    + format_rows("S{n},{x},{y}")
    + ",,\nSample,Dilution,Abs\n"
    + format_unknowns("U{n},10,{y}"),
    "standards without header": format_rows("{x},{y}") + "\nId,A\n" + format_unknowns("U{n},{y}"),
    "three wide settings": "a,b,c,d,e\n1,2,3,4,5\n2,2,3,4,5\n3,2,3,4,6\n\n" + STANDARDS,
    "merged header": "Name,Mass,Period,,\n,,first,second,third\n" + format_rows("s{n},{x},{y},1,2"),
    "merged header of numbers": "Mass,Period,\n,1,2\n" + format_rows("{x},{y},{y}"),
    "merged header first": "Load,,Length\nset,read,\n" + format_rows("{x},{y},{n}"),
    "wavelengths with spaces": "Sample, 260, 280\n" + format_rows("Sample {n}, {x}, {y}"),
    "descending wavelengths": "Extrakt;665;649\n" + format_rows("Blatt {n};{x};{y}"),
    "quantities in rows": f"Mass (g),{XS}\nStretch (mm),{YS}\nError (mm),1,2,1,1,2,1\n",
    "replicates in rows": f",A,B,C,D,E,F\nDose,{XS}\nTrial 1,{YS}\nTrial 2,{YS}\n",
    "two unknown labels": f"Stufe,I,II,III,IV,V,VI\nFoo,{XS}\nBar,{YS}\n",
    "range in a comment": "# from 2 to 60; missing: none, invalid at 60\n" + STANDARDS,
    "count in a comment": "# Missing values: 2\n" + STANDARDS,
}
NOTATIONS = {
    "decimal commas": format_rows("{x}.0, {y}").replace(".", ","),
    "decimal commas with a header": "x, y\n" + format_rows("{x}, {y}").replace(".", ","),
    "uneven spaces": "a,b, c\n" + format_rows("{x},{y}, {n}"),
    "two lists": f"[{XS}], [{YS}]".replace(",", ", "),
    "nested lists": f"[[{XS}],\n [{YS}]]",
    "lists with decimal commas": f"x = [{XS}]\ny = [{YS}]".replace(",", "; ").replace(".", ","),
    "pairs with decimal commas": format_rows("({x}.0; {y})").replace(".", ","),
    "pairs with bars": format_rows("P{n}({x}|{y})").replace(".", ",").replace("\n", " "),
    "some full-width commas": "x,y\n" + format_rows("{x}{e}{y}", ",,，,,,"),
    "wavelengths": "Sample, 260, 280\n" + format_rows("Liver {n}, {x}, {y}"),
}


@pytest.mark.parametrize("name", SAME_POINTS | NOTATIONS)
def test_default_columns_hold_the_points(name):
    assert get_points(read_text((SAME_POINTS | NOTATIONS)[name])) == POINTS


@pytest.mark.parametrize("name", NOTATIONS)
def test_pasted_notation_gives_the_points(name):
    rows = get_block_rows(read_pasted(NOTATIONS[name])[2])
    assert [tuple(cell for cell in row if isinstance(cell, float))[:2] for row in rows] == POINTS


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("1,0.5,7\n2,0.7,9\n3,1.1,8\n", [(1, 0.5), (2, 0.7), (3, 1.1)]),
        (",a,b\n20,1.5,2\n40,2.5,3\n60,4,5\n", [(20, 1.5), (40, 2.5), (60, 4)]),
        (
            "t,Temp,U\n0,21,5\n1,21.2,7\n2,21.4,6\n3,21.5,8\n",
            [(0, 21), (1, 21.2), (2, 21.4), (3, 21.5)],
        ),
        ("Stock,1000,1980\nTenth,100,170\nLast,10,17\n", [(1000, 1980), (100, 170), (10, 17)]),
        ("Sample 1,400,800\nSample 2,4,8\nSample 3,2,4\n", [(400, 800), (4, 8), (2, 4)]),
        ("Well,485,520\nA1,900,1700\nA2,450,880\n", [(900, 1700), (450, 880)]),
        ("Low,1,2,3,5\nMid,2,4,5,7\nHigh,4,9,8,9\n", [(1, 2), (2, 4), (4, 9)]),
        ("Std,Conc,A,B,C\nLow,1,2,3,5\nHigh,4,9,8,9\n", [(1, 2), (4, 9)]),
        ("[1, 2, 3, 4], [2, 4, 5, 9]", [(1, 2), (2, 4), (3, 5), (4, 9)]),
        ("0 2 4 6 8\n1 4 9 7 3\n5 5 6 2 1\n", [(0, 1), (2, 4), (4, 9), (6, 7), (8, 3)]),
        ("c,A\n1,2\n2,4\n4,9\n\nNo,A\n" + format_unknowns("{n},{y}"), [(1, 2), (2, 4), (4, 9)]),
        (
            "t,Index,z\n1,100,5\n3,101,7\n5,102,8\n7,104,1\n",
            [(1, 100), (3, 101), (5, 102), (7, 104)],
        ),
        ("# Offset = -5 for invalid sensors\nT,R\n-5,92\n0,100\n", [(-5, 92), (0, 100)]),
        ("# -20 to 0 C; no data above 0\nT,R\n-20,92\n0,100\n", [(-20, 92), (0, 100)]),
        ("# Invalid run at -20 repeated\nT,R\n-20,92\n0,100\n", [(-20, 92), (0, 100)]),
        ("# 0 to 999 V, none missing\nU,I\n0,1\n999,5\n", [(0, 1), (999, 5)]),
    ],
)
def test_short_table_gives_expected_points(text, points):
    assert get_points(read_text(text)) == points


@pytest.mark.parametrize(
    "comment",
    [
        "Missing values: -99.9",
        "Missing months are denoted by -99.9.",
        "missing data are indicated by a value of -99.9",
        "Gaps (-99.9 if missing)",
        "-99.9 means that there is no reading",
        "Invalid readings were set to -999 or -99.9",
        "_FillValue = -99.9",
        "Fehlwerte sind mit -99.9 gekennzeichnet",
        "缺测值为-99.9",
    ],
)
def test_declared_code_is_missing(comment):
    assert get_points(read_text(f"# {comment}\n{STANDARDS}70,-99.9\n")) == POINTS


@pytest.mark.parametrize(
    ("last_rows", "row_count"),
    [
        ("Average,4,5.03\n", 3),
        ("Average,2.3,9.9\n", 3),
        ("Total,99,15.1\n", 3),
        ("Slope,1.9,0.1\nIntercept,0.6,0.2\n", 3),
        ("Average,3,5.10\n", 4),
        ("Average,4,8.1\n", 4),
        ("Total,120,310\n", 4),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\n\n"])
def test_label_is_a_summary_if_one_column_agrees(last_rows, row_count, line_end):
    text = "k,x,y\na,1,2.5\nb,2,4.5\nc,4,8.1\n" + last_rows
    assert len(read_text(text.replace("\n", line_end)).table) == row_count


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "d (cm),Time (s),\n,Run 1,Run 2\n1,2,3\n2,4,5\n",
            ["d (cm)", "Time Run 1 (s)", "Time Run 2 (s)"],
        ),
        (";a;b\n1;2\n2;5\n", ["a", "b"]),
        ("\tname\ta\tb\nx\t1\t2\ny\t2\t5\n", ["name", "a", "b"]),
    ],
)
def test_header_gives_names_also_when_its_row_is_specified(text, names):
    assert (
        get_names(read_text(text).table) == get_names(read_text(text, header_row=1).table) == names
    )


@pytest.mark.parametrize("cell", ["1.06:00:00", "1 day, 6:00:00", "1 days 06:00:00", "1d 06:00:00"])
@pytest.mark.parametrize("row_count", [2, 400])
def test_duration_with_days_is_read(cell, row_count):
    points = get_points(
        read_text("t\ty\n" + "23:00:00\t1\n" * row_count + f"{cell}\t2\n" * row_count)
    )
    assert points[row_count - 1 :] == [(23 * 3600, 1), *[(30 * 3600, 2)] * row_count]


@pytest.mark.parametrize("labels", [("Caf\u00e9", "Cafe\u0301"), ("5 \u03bcM a", "5 \u00b5M a")])
def test_two_spellings_of_a_label_are_one_group(labels, tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text(
        "x,y,k\n" + format_rows("{x},{y},{e}", labels * 3), "utf-8"
    )
    groups = run_fit([path, "--group=k"], capsys)["groups"]
    assert {name: group["n"] for name, group in groups.items()} == {labels[0]: 6}


def test_long_rows_without_evidence_offer_both_readings():
    data = b"".join(b" ".join(b"%d" % (n * n % k) for n in range(12)) + b"\n" for k in (7, 11, 13))
    with pytest.raises(AmbiguousInputError, match="--no-transpose") as caught:
        read_table(data)
    assert [len(read_table(data, o).document.table) for _, o in caught.value.choices] == [12, 3]


OTHER_READINGS = {
    "“Tube” skipped as it numbers the rows": ("Tube,a,b\n" + format_rows("{n},{x},{y}"), (6, 60)),
    "“Gizmo” used as x although it counts": ("Gizmo,a,b\n" + format_rows("{n},{x},{y}"), (60, 41)),
    "table on line 9 skipped": (STANDARDS + "\nu,v\n7,7\n8,9\n", (8, 9)),
    "table on line 1 skipped": ("u,v\n7,7\n8,9\n\n" + STANDARDS, (8, 9)),
    "(transposed)": (f"{XS}\n{YS}\n", (2.5, 4.5)),
    "one point in each row": ("1,2,4,9\n2,3,7,8\n5,1,1,2\n", (9, 8)),
    "line 8 skipped as a total": (STANDARDS + "\n137,96.25\n".lstrip(), (137, 96.25)),
    "line 5 kept": ("k,x,y\na,1,2\nb,2,5\nc,4,9\nAverage,7,7\n", (4, 9)),
    "-9 read as missing": (f"# -9 = no data\n{STANDARDS}70,-9\n", (70, -9)),
    "numbers on line 1 read as names": ("Sample,260,280\nA,1,2\nB,3,4\n", (3, 4)),
}


@pytest.mark.parametrize("phrase", OTHER_READINGS)
def test_note_is_printed_and_leads_to_the_other_reading(phrase, tmp_path, capsys):
    text, last_point = OTHER_READINGS[phrase]
    (path := tmp_path / "a.csv").write_text(text)
    assert phrase in run_fit([path], capsys)["reading"]
    (note,) = (result := read_table(path)).notes
    points = get_points(read_table(path, replace(AUTOMATIC, **note.changes)).document)
    assert points[-1] == last_point
    assert points != get_points(result.document)


def test_clean_file_has_no_notes():
    assert read_table(STANDARDS.encode()).notes == ()


def test_one_column_is_refused_with_the_cause(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text("Length\n1.5\n2.5\n4\n")
    assert main([str(path)]) == 2
    assert "only one column" in capsys.readouterr().err


def test_option_gives_the_other_reading(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text("No,a,b\n1,2,7\n2,4,1\n3,6,5\nTotal,12,13\n")
    assert run_fit([path, "--no-skip-columns"], capsys)["slope"] == 2
    assert run_fit([path, "--no-skip-summaries"], capsys)["n"] == 4
