import pytest

from regress_gui.core.data.column import SECONDS_PER_DAY, Column, ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.column_edits import add_column
from regress_gui.core.document.document import UnknownSample
from regress_gui.files.queries import (
    MAX_LINES,
    SampleColumns,
    read_prediction_inputs,
    read_unknowns,
)
from tests.documents import make_document, make_model

AREA = Column("Area (mV)")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("100 200", [100, 200]),
        ("1, 2, 3,", [1, 2, 3]),
        ("1,2,3", [1, 2, 3]),
        ("1,5", [1.5]),
        ("1,5; -2,5", [1.5, -2.5]),
        ("12,5\n13,25\n", [12.5, 13.25]),
        ("Mass\n1\n\n2\n", [1, 2]),
        ("1\t2\n", [1, 2]),
        ("Name\tx\nA\t3\nB\t4\n", [3, 4]),
    ],
)
def test_x_values_are_list_row_or_column(text, values):
    assert read_prediction_inputs(text, [Column("x")]) == [(value,) for value in values]


def test_date_inputs_keep_time_of_day():
    actual = read_prediction_inputs(
        "1970-01-02 12:00, 1970-01-04", [Column("When", ColumnType.DATE)]
    )
    assert actual == [(1.5 * SECONDS_PER_DAY,), (3 * SECONDS_PER_DAY,)]


@pytest.mark.parametrize(
    ("text", "count"),
    [("1\t2\n3\t4\n", 1), ("2024-03-01", 1), ("1 2 3", 2), ("1\t2\n3\t\n", 2), ("\n", 1)],
)
def test_x_values_of_wrong_shape_or_kind_are_rejected(text, count):
    with pytest.raises(Refusal):
        read_prediction_inputs(text, [Column("a"), Column("b")][:count])


@pytest.mark.parametrize(
    "text",
    [
        "A\t1,5\t2,5\nB\t3,5\t\n",
        "A\t1.5\t2.5\nB\tn.d.\t3.5\n",
        "Sample\tArea\nA\t1.5\nB\t3.5\nA\t2.5\n",
        "Sample\tRep\tSignal\nA\t1\t1.5\nA\t2\t2.5\nB\t1\t3.5\n",
        "Sample\tRT\tArea\tComment\nA\t7\t1.5\tok\nA\t7\t2.5\tok\nB\t8\t3.5\tlate\n",
        "Sample\tRep 1\tRep 2\tMean\tDilution\nA\t1.5\t2.5\t2\t1\nB\t3.5\t\t3.5\t1\n",
        "Sample\t1\t2\nA\t1.5\t2.5\nB\t3.5\t\n",
        "Sample\tRun A\tRun B\nA\t1.5\t2.5\nB\t3.5\t\n",
        "A,1.5\nA,2.5\nB,3.5\n",
        "A;1,5\nA;2,5\nB;3,5\n",
        "A 1,5\nA 2,5\nB 3,5\n",
    ],
)
def test_replicates_parse_from_columns_or_repeated_names(text):
    assert read_unknowns(text, SampleColumns(AREA))[0] == [
        UnknownSample((1.5, 2.5), "A"),
        UnknownSample((3.5,), "B"),
    ]


@pytest.mark.parametrize(
    ("header", "model", "expected"),
    [
        ("Abs 1,Abs 2,Abs 3", {"replicates": (2, 3)}, (1, 2, 4)),
        ("Abs 3,Abs 2,Abs 4", {"replicates": (2, 3)}, (1, 2, 4)),  # a further reading
        ("Abs 1,Abs 2,Abs 3", {"replicates": (2,)}, (1, 2)),  # the standards' Abs 3 is not fitted
        ("Abs 1,Abs 2,Abs 3", {"y": 2}, (2,)),
        ("Abs 1,Volume,Repeat", {"replicates": (4,)}, (1, 4)),
    ],
)
def test_samples_have_a_reading_under_each_replicate_of_the_standards(header, model, expected):
    names = ("c", "Abs 1", "Abs 2", "Abs 3", "Repeat")
    document = make_document({name: [1.0, 2.0] for name in names}, **model)
    samples, _ = read_unknowns(
        f"Sample,{header}\nS,1,2,4\n",
        SampleColumns.from_model(document.table.columns, document.models[0]),
    )
    assert samples == [UnknownSample(expected, "S")]


def test_raw_readings_omit_another_column_with_a_similar_name():
    document = make_document({"c": [1.0, 2.0], "A260": [1.0, 2.0], "A280": [1.0, 2.0]}, y=1)
    document = add_column(document, "y", "2*A260")
    columns = SampleColumns.from_model(document.table.columns, make_model(y=3))
    assert read_unknowns("Sample,A260,A280\nS,1,2\n", columns) == (
        [UnknownSample((1,), "S", is_raw=True)],
        ["A280"],
    )


def test_numbers_that_name_samples_are_not_readings():
    assert read_unknowns("ID\tSignal\n101\t5\n107\t6\n", SampleColumns(AREA))[0][
        1
    ] == UnknownSample((6,), "107")
    assert read_unknowns("1\t5\n1\t6\n2\t7\n", SampleColumns(AREA))[0][0] == UnknownSample(
        (5, 6), "1"
    )
    assert read_unknowns("4\t5\n6\t7\n", SampleColumns(AREA))[0] == [
        UnknownSample((4, 5)),
        UnknownSample((6, 7)),
    ]


def test_skipped_columns_are_reported_and_sigma_column_is_used():
    text = "Sample\tSignal\tu\tSD\nA\t5\t0.5\t9\n"
    assert read_unknowns(text, SampleColumns(AREA, sigma=Column("u"))) == (
        [UnknownSample((5,), "A", 0.5)],
        ["SD"],
    )


@pytest.mark.parametrize(
    "text",
    ["A\t1\t<0.5\nB\t2\t3\n", "Sample\tRT\tHeight\nA\t1\t2\n", "A\nB\n", "1\n" * (MAX_LINES + 1)],
)
def test_readings_that_cannot_be_used_are_rejected(text):
    with pytest.raises(Refusal):
        read_unknowns(text, SampleColumns(AREA))
