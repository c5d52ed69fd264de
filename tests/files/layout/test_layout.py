import pytest

from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.files.options import AmbiguousInputError, ReadOptions
from regress_gui.files.reader import preview_table, read_table
from tests.files.tables import (
    get_line_numbers,
    get_names,
    get_points,
    get_rows,
    read_text,
    to_timestamp,
)

POINTS = [(1, 2.5), (2, 4.5), (4, 8.25)]
BODY = "1,2.5\n2,4.5\n4,8.25\n"

SAME_TABLE = {
    "title": "Run 3 at 20 C\n\nx,y\n" + BODY,
    "settings": "Gain,10\nDate,2024-01-05\nOperator,Ann\nx,y\n" + BODY,
    "many settings": "".join(f"Setting {n},{n}\n" for n in range(500)) + "\nx,y\n" + BODY,
    "many comments": "# a remark, of 2 parts\n" * 500 + "x,y\n" + BODY,
    "settings with two numbers": "Range,0,10\n\nx,y\n" + BODY,
    "group names": "Inputs,Outputs\nx,y\n" + BODY,
    "gap under header": "x,y\n\n" + BODY,
    "commented header": "# made by a script\n# x,y\n" + BODY,
    "comments inside": "x,y\n1,2.5\n# paused, then resumed\n2,4.5\n4,8.25\n",
    "other comments": "% from a script\n% x y\n1 2.5\n2 4.5\n4 8.25\n",
    "code fence": "```csv\nx,y\n" + BODY + "```\n",
    "markdown": "| x | y |\n|---|--:|\n| 1 | 2.5 |\n| 2 | 4.5 |\n| 4 | 8.25 |\n",
    "ruled": "x    y\n---  ----\n1    2.5\n2    4.5\n4    8.25\n",
    "offset": ",,\n,x,y\n,1,2.5\n,2,4.5\n,4,8.25\n,,\n",
    "padded and quoted": '"x" , "y"\n "1" , "2.5"\n2 , 4.5\n4,"8.25" \n',
    "tabs to align": "x\t\ty\n1\t\t2.5\n2\t\t4.5\n4\t\t8.25\n",
    "comma and tab": "x,\ty\n1,\t2.5\n2,\t4.5\n4,\t8.25\n",
    "spaces and decimal commas": "x y\n1,0 2,5\n2,0 4,5\n4,0 8,25\n",
    "declared separator": "sep=:\nx:y\n1:2.5\n2:4.5\n4:8.25\n",
    "repeated header": "x,y\n" + BODY + "\nx,y\n",
    "second table": "x,y\n" + BODY + "\nLoad,Sag\n7,7\n8,9\n",
    "unlabelled in one column": "x,y\n" + BODY + "Total,15.25\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_table_is_detected_in_each_layout(text):
    table = read_text(text).table
    assert get_names(table) == ["x", "y"]
    assert get_rows(table) == [list(point) for point in POINTS]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("t,v\n[ms],(m/s)\n" + BODY, ["t (ms)", "v (m/s)"]),
        ("t,v\n-,kg\n" + BODY, ["t", "v (kg)"]),
        ("m,V\n" + BODY, ["m", "V"]),
        ('"Mass\n(g)","Length\n(mm)"\n' + BODY, ["Mass (g)", "Length (mm)"]),
        ("Wavelength,400\n" + BODY, ["Wavelength", "400"]),
        ("A title\n" + BODY, ["Column 1", "Column 2"]),
        ("Time (s) Path (m)\n1 2.5\n2 4.5\n4 8.25\n", ["Time (s)", "Path (m)"]),
        ("Wire length   Total load\n1 2.5\n2 4.5\n4 8.25\n", ["Wire length", "Total load"]),
        ("Mass,Length\n1 g,2.5mm\n2 g,4.5mm\n4 g,8.25mm\n", ["Mass (g)", "Length (mm)"]),
        (",0,1\n0,1,2.5\n1,2,4.5\n2,4,8.25\n", ["Column 1", "0", "1"]),
        ('"a" "b"\n"1" 1 2.5\n"2" 2 4.5\n"3" 4 8.25\n', ["Column 1", "a", "b"]),
        ("  speed b\n1     1  2.5\n2     2  4.5\n3     4  8.25\n", ["Column 1", "speed", "b"]),
        (
            "  speed mass\n7     1  2.5\n3     2  4.5\n9     4  8.25\n",
            ["Column 1", "speed", "mass"],
        ),
        ("   a     b\n0  1  2.50\n1  2  4.50\n2  4  8.25\n", ["Column 1", "a", "b"]),
        (
            "     a  Wet mass\nAnn  1   2.5\nBo   2   4.5\nCy   4  8.25\n",
            ["Column 1", "a", "Wet mass"],
        ),
        ("a\tb\n0\t1\t2.5\n1\t2\t4.5\n2\t4\t8.25\n", ["Column 1", "a", "b"]),
        ("speed mass\n    1  2.5\n    2  4.5\n    4  8.25\n", ["speed", "mass"]),
        ("Run a b\n1   1  2.5\n2   2  4.5\n3   4  8.25\n", ["Run", "a", "b"]),
        ("The first run\n1   2.5\n2   4.5\n4   8.25\n", ["Column 1", "Column 2"]),
        ('"#","a","b","Event"\n1,1,2.5,On\n2,2,4.5,\n3,4,8.25,\n', ["#", "a", "b", "Event"]),
        (
            "Logger,Hut\nRECORD,U,T\nRN,Volts,Deg C\n,Min,Avg\n0,1,2.5\n1,2,4.5\n2,4,8.25\n",
            ["RECORD", "U (Volts)", "T (Deg C)"],
        ),
        ("#,a,b\n1,1,2.5\n2,2,4.5\n3,4,8.25\n", ["#", "a", "b"]),
        ("id,a,b\n#1,1,2.5\n#2,2,4.5\n#3,4,8.25\n", ["id", "a", "b"]),
        ("Town,2019,2020\nA,1,2.5\nB,2,4.5\nC,4,8.25\n", ["Town", "2019", "2020"]),
        ("10 mM,20 mM\n" + BODY, ["10 mM", "20 mM"]),
        ("Run,y\n" + BODY, ["Run", "y"]),
        ("Trial No.,a,b\n1,1,2.5\n2,2,4.5\n3,4,8.25\n", ["Trial No.", "a", "b"]),
    ],
)
def test_header_gives_names_and_default_columns(text, names):
    document = read_text(text)
    assert (get_names(document.table), get_points(document)) == (names, POINTS)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Conc (mM),Abs,,\n,1,2,3", "Conc (mM),Abs 1,Abs 2,Abs 3"),
        ("Conc,Abs,,\n(mM),1,2,3", "Conc (mM),Abs 1,Abs 2,Abs 3"),
        ("Conc,Abs,,\nmM,1,2,3", "Conc (mM),Abs 1,Abs 2,Abs 3"),
        ("Conc,Abs\n(mM),1,2,3", "Conc (mM),Abs 1,Abs 2,Abs 3"),
        ("Conc,Abs,,\n(mM),1,2,3\n", "Conc (mM),Abs 1,Abs 2,Abs 3"),
        ("Conc,Abs,Abs,Abs\n(mM),1,2,3", "Conc (mM),Abs 1,Abs 2,Abs 3"),
        ("Conc,Abs,Abs,Abs\n,1,2,3", "Conc,Abs 1,Abs 2,Abs 3"),
        ("Conc,Abs,,\n[mM],A,B,C", "Conc (mM),Abs A,Abs B,Abs C"),
        ("Load,Sag (mm),,\nkg,a,b,c", "Load (kg),Sag a (mm),Sag b (mm),Sag c (mm)"),
        ("Conc,Abs,,\n,450 nm,500 nm,550 nm", "Conc,Abs 450 nm,Abs 500 nm,Abs 550 nm"),
        ("Load,Sag,,\n(kg),(mm),(mm),(mm)", "Load (kg),Sag (mm),Sag 2 (mm),Sag 3 (mm)"),
        ("Time,Voltage,,\ns,V,mV,kV", "Time (s),Voltage (V),Voltage (mV),Voltage (kV)"),
        ("Load,Sag,,\n(kg),(mm),,", "Load (kg),Sag (mm),Column 3,Column 4"),
        ("Operator,Ann,,\nm,x,y,z", "m,x,y,z"),
        ("Temperature,Resistance,Error,Run\nT,R,dR,no", "T,R,dR,no"),
    ],
)
def test_header_on_two_rows_gives_joined_names_and_no_data_row(header, names):
    rows = "".join(f"{x},{y},{y + 0.1},{y - 0.1}\n" for x, y in POINTS)
    table = read_text(f"{header}\n{rows}").table
    assert get_names(table) == names.split(",")
    assert [tuple(row[:2]) for row in get_rows(table)] == POINTS


def test_rows_keep_their_text_and_their_line_numbers():
    text = 'T\n\nx,y,note\nabout 1,2,"two\nlines"\n\n2,#N/A,\n#N/A,5,007\n3,1e999,5" pipe\n4,8,ok\n'
    table = read_text(text).table
    assert get_rows(table) == [
        ["about 1", 2, "two\nlines"],
        [2, "#N/A", ""],
        ["#N/A", 5, "007"],
        [3, "1e999", '5" pipe'],
        [4, 8, "ok"],
    ]
    assert get_line_numbers(table) == [4, 7, 8, 9, 10]
    assert table.columns[2].column_type is ColumnType.TEXT


def test_ditto_marks_do_not_merge_rows():
    assert get_points(read_text('x,y,by\n1,2.5,"\n2,4.5,"\n4,8.25,Ann\n')) == POINTS


def test_blank_in_fixed_width_row_does_not_shift_cells():
    table = read_text("a    b    c\n1.5  2.5  3.5\n4.5       6.5\n7.5  8.5  9.5\n").table
    assert get_rows(table)[1] == [4.5, "", 6.5]


def test_note_beside_row_gets_column():
    assert get_rows(read_text("x,y\n1,2.5\n2,4.5,redone\n4,8.25\n").table)[1] == [2, 4.5, "redone"]


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("x,y\n1,2.5\n3,6,5\n2,4.5\n4,8.25\n", 3, "3 cells"),
        ("x y z\n1 2.5 0\n3 6\n2 4.5 0\n4 8.25 0\n", 3, "2 cells"),
        ("3,6,overload\n1,2.5,0\n2,4.5,0\n4,8.25,0\n", 1, "above the table"),
        ("x,y,z\n1,2.5,0\n2,4.5,0\n4,8.25,0\n5,1\n,,\n# end\n", 5, "cut off"),
        ("x,y\ns,V\n,Avg\n" + BODY, 3, "part of the header"),
        ("x,y\n1,2.5\n#3,6\n2,4.5\n4,8.25\n", 3, "comment"),
        ("x,y,z\n1,2.5,0\n2,4.5,0\n4,8.25,0\n5,1\n\n", 5, "cut off"),
        ('x,y\n"1","2.5"\n"2","4.5"\n"4","8.25"\n"5","1', 5, "cut off"),
        ("k,x,y\na,1,2.5\nb,2,4.5\nMean,1.5,3.5\nc,4,8.25\n", 4, "summary"),
        ("k,x,y\na,1,2.5\nb,2,4.5\nc,4,8.25\nStd. dev.,1.5,2.9\n", 5, "summary"),
        ("x,y,k\n1,2.5,a\n2,4.5,b\n4,8.25,c\n7,15.25,Summe\n", 5, "summary"),
        ("k,x,y\na,1,2.5\nb,2,4.5\nc,4,8.25\n,2.33,5.08\n", 5, "summary"),
        ("x,y\n" + BODY + "\n2.33,5.08\n", 6, "summary"),
        ("k,x,y\nMean,2.33,5.08\na,1,2.5\nb,2,4.5\nc,4,8.25\n", 2, "summary"),
        ("x,y\n" + BODY + "\nu,v\n7,7\n", 6, "another table"),
    ],
)
def test_malformed_line_is_reported(text, line, reason):
    document = read_text(text)
    (skipped,) = document.source.skipped
    assert (get_points(document), skipped.line) == (POINTS, line)
    assert reason in skipped.reason


@pytest.mark.parametrize(
    "text",
    [
        "grade,x,y\nAverage,1,2.5\nGood,2,4.5\nAverage,4,8.25\n",
        "x,y,note\n1,2.5,min\n2,4.5,\n4,8.25,max\n",
        "level,x,y\nMin,1,2.5\nMid,2,4.5\nMax,4,8.25\n",
        "site,x,y\nL,1,2.5\nM,2,4.5\nN,4,8.25\n",
        "x,y,note\n1,2.5,wet\n2,4.5\n4,8.25\n",
    ],
)
def test_measurements_are_not_taken_for_summaries_or_cut_off_lines(text):
    assert get_points(read_text(text)) == POINTS


def test_decimal_commas_between_commas_are_rejected():
    with pytest.raises(Refusal, match="Line 2 has 4 cells, but the header has 2"):
        read_text("x,y\n1,5,2,5\n2,5,4,5\n3,5,6,5\n")


def test_one_column_of_decimal_commas_is_not_two_columns():
    assert get_rows(read_text("Length\n1,5\n2,25\n3\n4,05\n").table) == [
        [1.5, ""],
        [2.25, ""],
        [3, ""],
        [4.05, ""],
    ]


def test_one_name_over_two_whole_numbers_raises_ambiguity_error():
    with pytest.raises(AmbiguousInputError, match="1,5 on line 2 one number or two"):
        read_text("Length\n1,5\n2,25\n")


def test_quantity_with_counters_name_is_x():
    assert read_text("Run,Rise,Angle\n3,1,18\n7,2,16\n12,4,18\n").models[0].x == (0,)


def test_header_alone_is_empty_table():
    table = read_text("x,y\n").table
    assert (get_names(table), len(table)) == (["x", "y"], 0)


def test_options_override_detection():
    assert get_names(read_text("10,20\n" + BODY, header_row=1).table) == ["10", "20"]
    assert get_names(read_text("x,y\n" + BODY, header_row=0).table) == ["Column 1", "Column 2"]
    assert get_points(read_text("x,y\n" + BODY + "\nu,v\n7,7\n", header_row=6)) == [(7, 7)]
    assert get_points(read_text("1~2\n3~4\n", separator="~")) == [(1, 2), (3, 4)]


def test_adjacent_date_and_time_merge_into_timestamp():
    document = read_text("Date,Time,Level\n2024-03-01,23:30,5\n2024-03-02,00:30,6\n")
    assert get_points(document) == [
        (to_timestamp(2024, 3, 1, 23, 30), 5),
        (to_timestamp(2024, 3, 2, 0, 30), 6),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Date Time Level\n2024-03-01 23:30 5\n2024-03-02 00:30 6\n",
        "When Level\n2024-03-01 23:30 5\n2024-03-02 00:30 6\n",
        "When              Level\n2024-03-01 23:30  5\n2024-03-02 00:30  6\n",
        "Level,When\n5,2024-03-01 23:30\n6,2024-03-02 00:30\n",
    ],
)
def test_time_column_is_x_in_any_position(text):
    expected = [(to_timestamp(2024, 3, 1, 23, 30), 5), (to_timestamp(2024, 3, 2, 0, 30), 6)]
    assert get_points(read_text(text)) == expected


def test_time_of_day_is_unwrapped_at_midnight():
    document = read_text("t,y\n23:40,1\n23:50,2\n00:00,3\n00:10,4\n")
    assert [x for x, _ in get_points(document)] == [85_200, 85_800, 86_400, 87_000]
    assert "midnight" in document.source.description


def test_eight_digit_numbers_parse_as_dates():
    document = read_text("Date,y\n20240131,1\n20240201,2\n")
    assert get_points(document) == [(to_timestamp(2024, 1, 31), 1), (to_timestamp(2024, 2, 1), 2)]


def test_detected_options_are_described_and_reproducible():
    data = "Titel\n\nLänge;Tag\n1,5;18.03.2024\n2,5;19.03.2024\n".encode("cp1252")
    read_result = read_table(data, name="a.csv")
    assert read_result.document.source.description == (
        "semicolons, decimal commas, dates day first, windows-1252 text, header on line 3"
    )
    assert get_rows(read_table(data, read_result.options).document.table) == get_rows(
        read_result.document.table
    )


def test_preview_reads_first_rows_without_raising():
    data = b"x\ty\n" + b"1,234\t5,678\n" * 500_000 + b"\xff\0" * 1000
    assert len(preview_table(data, row_limit=7).document.table) == 7


@pytest.mark.parametrize(("cell", "cause"), [("", "has no values"), ("7", "is mostly text")])
def test_column_skipped_as_y_is_named(cell, cause):
    rows = "".join(f"{x},{cell and 'wet'},{x * x}\n" for x in range(2, 20))
    document = read_text(f"x,y,z\n1,{cell},1\n{rows}")
    assert (document.models[0].x, document.models[0].y) == ((0,), 2)
    assert f"“y” skipped as it {cause}" in document.source.description


def test_truncated_utf16_file_is_refused():
    with pytest.raises(Refusal, match="The file is not utf-16 text"):
        read_table(f"x,y\n{BODY}".encode("utf-16")[:-1], ReadOptions(encoding="utf-16"))
